-- What the tests do to the editor, and what they see of it.

local api = vim.api
local M = {}

M.arena = vim.fs.abspath('fixtures/arena')

local notices = {}
---@diagnostic disable-next-line: duplicate-set-field
vim.notify = function(message)
  notices[#notices + 1] = message
end

function M.assert_has(text, part)
  assert(text:find(part, 1, true), part .. ' is missing from\n' .. text)
end

function M.assert_same(found, expected)
  assert(vim.deep_equal(found, expected), vim.inspect(found) .. ' is not ' .. vim.inspect(expected))
end

function M.wait_for(what, condition)
  assert(vim.wait(10000, condition, 10), 'timed out waiting for ' .. what)
end

--- Waits until `read` gives `expected`.
function M.expect(read, expected)
  vim.wait(10000, function()
    return vim.deep_equal(read(), expected)
  end, 10)
  M.assert_same(read(), expected)
end

--- Waits until what `read` gives for `argument` holds `part`.
function M.expect_in(read, argument, part)
  vim.wait(10000, function()
    return read(argument):find(part, 1, true) ~= nil
  end, 10)
  M.assert_has(read(argument), part)
end

function M.expect_notice(part)
  M.expect_in(table.concat, notices, part)
end

function M.client()
  return vim.lsp.get_clients({ name = 'helm_layers', bufnr = 0 })[1]
end

function M.open(path)
  api.nvim_cmd({
    cmd = 'edit',
    args = { vim.fs.abspath(path:find('^/') and path or M.arena .. '/' .. path) },
    magic = { file = false, bar = false },
  }, {})
  M.wait_for('the server', M.client)
end

--- Opens the first of some files of a new chart, given as pairs of a path and lines.
function M.open_chart(files)
  local root = vim.fn.tempname() .. '/web'
  files[#files + 1] = { 'Chart.yaml', { 'apiVersion: v2', 'name: web', 'version: 1.0.0' } }
  for _, file in ipairs(files) do
    local path = vim.fs.joinpath(root, file[1])
    vim.fn.mkdir(vim.fs.dirname(path), 'p')
    vim.fn.writefile(file[2], path)
  end
  M.open(vim.fs.joinpath(root, files[1][1]))
  return root
end

function M.type(keys)
  api.nvim_feedkeys(vim.keycode(keys), 'mtx', false)
end

function M.at(pattern)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search(pattern, 'c') > 0, pattern .. ' is not in the buffer')
  -- A script never reaches the main loop, which sends this event.
  api.nvim_exec_autocmds('CursorMoved', { modeline = false })
end

--- The file's name, and the rest of the line from the cursor.
function M.cursor()
  return { vim.fs.basename(api.nvim_buf_get_name(0)), api.nvim_get_current_line():sub(vim.fn.col('.')) }
end

function M.text(win)
  return table.concat(api.nvim_buf_get_lines(api.nvim_win_get_buf(win), 0, -1, true), '\n')
end

function M.title(win)
  return api.nvim_eval_statusline(vim.wo[win].winbar, { winid = win, use_winbar = true, maxwidth = 500 }).str
end

--- The stretches of a window's text that have one of the plugin's highlights.
function M.highlighted(win, group)
  local buf, found = api.nvim_win_get_buf(win), {}
  for _, mark in ipairs(api.nvim_buf_get_extmarks(buf, -1, 0, -1, { details = true })) do
    local details = assert(mark[4], 'a mark has no details')
    if details.hl_group == group then
      local to = details.end_row < api.nvim_buf_line_count(buf) and { details.end_row, details.end_col } or { -1, -1 }
      local lines = api.nvim_buf_get_text(buf, mark[2], mark[3], to[1], to[2], {})
      found[#found + 1] = table.concat(lines, '\n')
    end
  end
  return found
end

function M.hover_text()
  M.wait_for('the hover', function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  return M.text(vim.b.lsp_floating_preview)
end

--- Runs a command that opens a page on the right, and waits for `part` in it.
function M.page(command, part)
  local windows = #api.nvim_list_wins()
  vim.cmd(command)
  M.wait_for('the split', function()
    return #api.nvim_list_wins() > windows
  end)
  local win = vim.fn.win_getid(vim.fn.winnr('l'))
  M.expect_in(M.text, win, part)
  return win
end

--- An error in a callback only prints a message, so that fails the test too.
function M.run(test)
  vim.v.errmsg = ''
  test()
  vim.wait(50)
  M.assert_same(vim.v.errmsg, '')
end

--- Each test gets a new server, with nothing selected.
function M.reset()
  vim.cmd('silent! tabonly! | silent! only! | silent! %bwipeout!')
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  M.expect(vim.lsp.get_clients, {})
  notices = {}
end

return M
