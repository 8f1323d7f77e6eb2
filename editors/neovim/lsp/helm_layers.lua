-- The server's configuration, in the format of `vim.lsp.enable` and nvim-lspconfig.

---@type vim.lsp.Config
return {
  cmd = { 'helm-layers', 'serve' },
  filetypes = { 'helm', 'yaml', 'yaml.helm-values' },
  -- Groups lie beside the charts, so a chart is the root only where nothing wider is marked.
  root_markers = { 'helm-layers.yaml', '.git', 'Chart.yaml' },
  -- One server answers for every file, also for its previews, which lie outside any repository.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  settings = { helmLayers = vim.empty_dict() },
}
