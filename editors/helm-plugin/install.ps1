# Puts helm-layers.exe into bin: the one on PATH, or else a build of the checkout that holds the plugin.
$ErrorActionPreference = 'Stop'

# Helm's plugin folder is a link to the real one.
$link = Get-Item -LiteralPath $PSScriptRoot
$plugin = if ($link.LinkType -eq 'SymbolicLink') { @($link.Target)[0] } else { $link.FullName }
$binary = [IO.Path]::Combine($plugin, 'bin', 'helm-layers.exe')
$checkout = [IO.Path]::GetFullPath([IO.Path]::Combine($plugin, '..', '..'))
$manifest = [IO.Path]::Combine($checkout, 'Cargo.toml')
$isCheckout = (Test-Path -LiteralPath $manifest) -and
    (Select-String -LiteralPath $manifest -Pattern '^name = "helm-layers"' -Quiet)

# An archive brings its own program. In a checkout, a copy from an earlier install may be old.
if ($isCheckout -or -not (Test-Path -LiteralPath $binary)) {
    $source = Get-Command helm-layers.exe -CommandType Application -ErrorAction Ignore |
        Select-Object -First 1 -ExpandProperty Source
    if (-not $source -and $isCheckout -and (Get-Command cargo -ErrorAction Ignore)) {
        Write-Output "Building helm-layers in $checkout; this takes a few minutes."
        Set-Location -LiteralPath $checkout
        cargo build --release --locked --target-dir target
        if ($LASTEXITCODE) { exit $LASTEXITCODE }
        $source = [IO.Path]::Combine($checkout, 'target', 'release', 'helm-layers.exe')
    }
    if ($source) {
        $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($binary))
        [IO.File]::Copy($source, $binary, $true)
    }
}
if (-not (Test-Path -LiteralPath $binary)) {
    [Console]::Error.WriteLine("error: there is no helm-layers.exe on PATH or at $binary")
    [Console]::Error.WriteLine('help: put it on PATH, run `helm plugin uninstall layers`, and install again')
    exit 1
}
& $binary --version
exit $LASTEXITCODE
