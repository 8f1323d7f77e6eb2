-- Drives the plugin in headless Neovim, with `helm-layers` on the PATH, from the repository's root:
--   nvim --clean --headless --cmd 'set rtp^=editors/neovim' -l editors/neovim/tests/run.lua

local arena = vim.fs.abspath('fixtures/arena')
vim.cmd('filetype plugin on | runtime! ftdetect/*.lua')
vim.o.hidden = true
vim.o.swapfile = false
vim.lsp.enable('helm_layers')

local function wait_for(what, condition)
  assert(vim.wait(10000, condition, 10), 'timed out waiting for ' .. what)
end

local function open(path)
  vim.cmd.edit(arena .. '/' .. path)
  wait_for('the server', function()
    return #vim.lsp.get_clients({ name = 'helm_layers', bufnr = 0 }) == 1
  end)
end

local function request(method, params)
  local client = vim.lsp.get_clients({ name = 'helm_layers' })[1]
  local response = client:request_sync(method, params(client.offset_encoding), 10000, vim.api.nvim_get_current_buf())
  assert(response and not response.err, vim.inspect(response.err))
  return response.result
end

local function at(word)
  vim.cmd('normal! gg0')
  assert(vim.fn.search(word, 'c') > 0, word .. ' is not in the buffer')
  return function(encoding)
    return vim.lsp.util.make_position_params(0, encoding)
  end
end

local function preview()
  return request('helmLayers/preview', function()
    return { textDocument = vim.lsp.util.make_text_document_params() }
  end)
end

local function assert_has(text, part)
  assert(text:find(part, 1, true), part .. ' is missing from\n' .. text)
end

local function assert_same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. ' is not ' .. vim.inspect(expected))
end

local function buffer_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), '\n')
end

local tests = {}

function tests.only_a_chart_s_templates_get_the_helm_file_type()
  for path, expected in pairs({
    ['charts/lobby/templates/workload.yaml'] = 'helm',
    ['charts/lobby/cfg/lobby.yaml.tpl'] = 'helm',
    ['charts/kit/templates/_process.tpl'] = 'helm',
    ['charts/lobby/values.yaml'] = 'yaml',
    ['values/dev/global.yaml'] = 'yaml',
    ['docs/templates/page.yaml'] = 'yaml',
  }) do
    local found = vim.filetype.match({ filename = arena .. '/' .. path })
    assert(found == expected, ('%s is %s'):format(path, found))
  end
end

function tests.hover_opens_a_window_with_each_chart_s_winner()
  open('values/default/global.yaml')
  at('level')
  vim.lsp.buf.hover()
  wait_for('the hover', function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  local text = buffer_text(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
  assert_has(text, 'is **overridden** for lobby, and **wins** for gateway and leaderboard')
  assert_has(text, '| **wins** | chart default | `info` | lobby/values.yaml:6 |')
end

function tests.definition_jumps_to_the_winner_of_the_chosen_environment()
  open('charts/gateway/cfg/gateway.yaml.tpl')
  local client = vim.lsp.get_clients({ name = 'helm_layers' })[1]
  client:notify('workspace/didChangeConfiguration', { settings = { helmLayers = { environment = 'prod' } } })
  at([[\.\zsmax_connections]])
  vim.lsp.buf.definition()
  wait_for('the jump', function()
    return vim.api.nvim_buf_get_name(0) == arena .. '/values/prod/gateway.yaml'
  end)
  assert_same(vim.api.nvim_get_current_line(), 'max_connections: 40000')
  client:notify('workspace/didChangeConfiguration', { settings = { helmLayers = { environment = '' } } })
end

function tests.an_unsaved_edit_to_a_layer_changes_the_preview()
  open('values/default/global.yaml')
  vim.api.nvim_buf_set_text(0, 0, #'region: ', 0, #'region: local', { 'größe-東' })
  assert_has(request('textDocument/hover', at('region')).contents.value, '= `größe-東`')
  open('charts/lobby/cfg/lobby.yaml.tpl')
  assert_has(preview().outputs[1].text, 'region: größe-東\n')
end

function tests.a_syntax_error_is_marked_and_the_preview_goes_stale()
  open('charts/leaderboard/cfg/leaderboard.yaml.tpl')
  local good = preview()
  vim.api.nvim_buf_set_lines(0, 1, 1, false, { '{{ uper .Values.region }}' })
  wait_for('a diagnostic', function()
    return #vim.diagnostic.get(0) > 0
  end)
  local diagnostic = vim.diagnostic.get(0)[1]
  assert_same({ diagnostic.lnum, diagnostic.col }, { 1, 3 })
  assert_has(diagnostic.message, 'did you mean `upper`?')
  local stale = preview()
  assert_same({ stale.stale, stale.outputs }, { true, good.outputs })
end

function tests.the_code_action_opens_the_preview()
  open('charts/gateway/bin/start.sh.tpl')
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, 'Render preview')
    end,
  })
  wait_for('the preview', function()
    return vim.fs.basename(vim.api.nvim_buf_get_name(0)) == 'start_1.1.12.1.sh'
  end)
  assert_has(buffer_text(0), 'exec bin/gateway --config cfg/gateway_1.1.12.1.yaml')
  assert_same(vim.bo.filetype, 'sh')
end

local passed, failed = 0, 0
for name, test in vim.spairs(tests) do
  local ok, message = pcall(test)
  io.write(('%s %s %s\n'):format(ok and 'ok' or 'FAILED', name, message or ''))
  passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
  vim.cmd('silent! %bwipeout!')
end
io.write(('%d passed, %d failed\n'):format(passed, failed))
vim.cmd(failed == 0 and 'qall!' or 'cquit!')
