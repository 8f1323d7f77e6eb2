-- The server's configuration, in the format of `vim.lsp.enable` and nvim-lspconfig.

---@type vim.lsp.Config
return {
  cmd = { 'helm-layers', 'serve' },
  filetypes = { 'helm', 'yaml', 'yaml.helm-values' },
  -- Groups lie beside the charts, so a chart is the root only where nothing wider is marked.
  root_markers = { 'helm-layers.yaml', '.git', 'Chart.yaml' },
  -- One server answers for every file, also for those of packaged charts, which lie outside any repository.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  settings = { helmLayers = vim.empty_dict() },
  capabilities = { experimental = { helmLayersChanged = true } },
  handlers = {
    ['helmLayers/changed'] = function()
      vim.api.nvim_exec_autocmds('User', { pattern = 'HelmLayersChanged', modeline = false })
    end,
  },
  -- The server's code actions and lenses lead to the plugin's split and picker.
  commands = {
    ['helmLayers.showPreview'] = function(_, context)
      require('helm_layers').preview({ buf = context.bufnr })
    end,
    ['helmLayers.selectEnvironment'] = function(_, context)
      require('helm_layers').select({ buf = context.bufnr, only = 'environment' })
    end,
    ['helmLayers.selectInstance'] = function(_, context)
      require('helm_layers').select({ buf = context.bufnr, only = 'instance' })
    end,
  },
}
