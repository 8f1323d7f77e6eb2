# With no `apiVersion`, this one file serves Helm 3 and Helm 4.
name: layers
version: 0.1.0
usage: show which value wins, from which layer, and what it renders to
description: Explain, preview and check charts and their layered values
platformCommand:
  - command: sh
    args: [$HELM_PLUGIN_DIR/run.sh]
  # Windows' shells would take the quotes out of the arguments, so none stands between.
  - os: windows
    command: $HELM_PLUGIN_DIR/bin/helm-layers.exe
platformHooks:
  install:
    - command: sh
      args: [$HELM_PLUGIN_DIR/install.sh]
    - os: windows
      command: powershell
      args: [-NoProfile, -ExecutionPolicy, Bypass, -File, $HELM_PLUGIN_DIR/install.ps1]
