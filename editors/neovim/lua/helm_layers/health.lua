-- `:checkhealth helm_layers`

local server = require('helm_layers.server')

local health = vim.health
local M = {}

local TIMEOUT_MS = 5000

local function check_program()
  local cmd = vim.lsp.config[server.NAME].cmd
  if type(cmd) ~= 'table' then
    return health.info('`cmd` is a function, so the program is not checked')
  elseif vim.fn.executable(cmd[1]) == 0 then
    return health.error(('`%s` is not found'):format(cmd[1]), {
      'Run `cargo install --locked --path .` in the helm-layers repository.',
      'Or set `cmd`: :help helm-layers-settings',
    })
  end
  local path = vim.fn.exepath(cmd[1])
  local ran, result = pcall(function()
    return vim.system({ path, '--version' }, { text = true }):wait(TIMEOUT_MS)
  end)
  if ran and result.code == 0 then
    health.ok(('%s (%s)'):format(vim.trim(result.stdout), path))
  else
    health.error(('`%s --version` fails: %s'):format(path, ran and result.stderr or result))
  end
end

local function check_file_type()
  if #vim.fn.getscriptinfo({ name = [[ftdetect.helm_layers\.lua$]] }) > 0 then
    health.ok('Templates get the file type `helm`')
  else
    health.warn('File type detection is not loaded', "Add the plugin to 'runtimepath' before `:filetype on` runs.")
  end
end

---@param client vim.lsp.Client
---@param buf integer
local function check_buffer(client, buf)
  local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ':~:.')
  local params = { textDocument = { uri = vim.uri_from_bufnr(buf) }, kind = 'preview' }
  ---@diagnostic disable-next-line: param-type-mismatch (Neovim's types list only the standard methods.)
  local response = client:request_sync('helmLayers/page', params, TIMEOUT_MS, buf)
  if not response then
    health.error(name .. ': the server does not answer', 'See its log: ' .. vim.lsp.log.get_filename())
  elseif response.err then
    health.error(name .. ': ' .. response.err.message, 'Install the server and the plugin from the same version.')
  elseif type(response.result.target) ~= 'string' then
    health.info(name .. ': no chart uses it')
  elseif response.result.error then
    health.warn(('%s: %s does not render'):format(name, response.result.target), response.result.error)
  else
    health.ok(('%s: %s'):format(name, response.result.target))
  end
end

function M.check()
  health.start('Set-up')
  if vim.fn.has('nvim-0.12') == 0 then
    return health.error('The plugin needs Neovim 0.12 or later')
  end
  check_program()
  check_file_type()
  if vim.lsp.is_enabled(server.NAME) then
    health.ok('The server is enabled')
  else
    health.warn('The server is not enabled', "Add `vim.lsp.enable('helm_layers')` to your configuration.")
  end

  health.start('Open files')
  local client = server.client()
  if not client then
    return health.info('The server is not running. It starts with the first template or YAML file.')
  end
  for buf in vim.spairs(client.attached_buffers) do
    check_buffer(client, buf)
  end
end

return M
