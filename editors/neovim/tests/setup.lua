-- The health check and the help file.

local t = require('editor')

local tests = {}

local function health()
  vim.cmd('silent checkhealth helm_layers')
  t.expect_in(t.text, 0, 'Open files')
  return t.text(0)
end

function tests.health_names_the_version_and_each_file_s_target()
  t.open('charts/lobby/cfg/lobby.yaml.tpl')
  local report = health()
  t.assert_has(report, 'OK helm-layers ')
  t.assert_has(report, 'lobby.yaml.tpl: default / lobby 1.1.11.1')
  assert(not report:find('WARNING') and not report:find('ERROR'), report)
end

function tests.health_says_how_to_get_a_missing_server()
  local cmd = vim.lsp.config.helm_layers.cmd
  vim.lsp.config('helm_layers', { cmd = { vim.fn.tempname(), 'serve' } })
  local report = health()
  vim.lsp.config('helm_layers', { cmd = cmd })
  t.assert_has(report, 'is not found')
  t.assert_has(report, 'cargo install')
end

function tests.the_help_tags_are_current_and_cover_every_command()
  local copy = vim.fn.tempname()
  vim.fn.mkdir(copy)
  vim.fn.filecopy('editors/neovim/doc/helm-layers.txt', copy .. '/helm-layers.txt')
  vim.cmd.helptags(copy)
  t.assert_same(vim.fn.readfile('editors/neovim/doc/tags'), vim.fn.readfile(copy .. '/tags'))
  for _, command in ipairs(vim.list_extend({ 'RenderPreview' }, vim.fn.getcompletion('HelmLayers', 'command'))) do
    vim.cmd.help(':' .. command)
    t.assert_has(vim.api.nvim_get_current_line(), '*:' .. command .. '*')
  end
end

return tests
