-- Opens pages beside their source, gives them their keys, and keeps them live.

local Page = require('helm_layers.page')
local matches = require('helm_layers.matches')
local server = require('helm_layers.server')

local api = vim.api
local M = {}

local HIGHLIGHTS = {
  HelmLayersTitle = 'Title',
  HelmLayersError = 'DiagnosticError',
  HelmLayersNote = 'DiagnosticWarn',
  HelmLayersStale = 'Comment',
  HelmLayersMatch = 'LspReferenceText',
  HelmLayersCondition = 'CursorLine',
}
for name, link in pairs(HIGHLIGHTS) do
  api.nvim_set_hl(0, name, { link = link, default = true })
end

--- Highlights come second, since they are places in the new text.
local function refresh_all()
  for _, page in ipairs(Page.all()) do
    page:refresh(matches.update)
  end
end

local group = api.nvim_create_augroup('helm_layers.split', {})
server.on_change(group, refresh_all)
-- The server's notice would come only after Neovim's delay in sending edits, and then its own.
api.nvim_create_autocmd({ 'TextChanged', 'TextChangedI' }, {
  group = group,
  callback = function(event)
    if server.client(event.buf) then
      refresh_all()
    end
  end,
})
api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'BufEnter', 'WinClosed' }, {
  group = group,
  callback = vim.schedule_wrap(function(event)
    matches.update({ reveal = vim.startswith(event.event, 'CursorMoved') })
  end),
})

--- Shows why the place under the cursor is there, below whatever the window bar has no room for.
---@param page helm_layers.Page
local function hover(page)
  local cursor = server.cursor()
  server.request('helmLayers/pageSource', page:params({ position = cursor.position }), function(found, problem)
    if not vim.deep_equal(cursor, server.cursor()) then
      return
    end
    local paragraphs = vim.tbl_map(function(message)
      return (message:gsub('[^\n]+', '    %0'))
    end, page:messages())
    paragraphs[#paragraphs + 1] = found and found.markdown
    if #paragraphs == 0 then
      return server.tell(problem or 'nothing is known about this place')
    end
    local lines = vim.split(table.concat(paragraphs, '\n\n'), '\n')
    vim.lsp.util.open_floating_preview(lines, 'markdown', { focus_id = 'helm_layers.hover' })
  end)
end

---@param page helm_layers.Page
local function map_keys(page)
  local function map(keys, action, description)
    vim.keymap.set('n', keys, action, { buffer = page.buf, desc = description })
  end
  for _, keys in ipairs({ '<CR>', '<C-]>', 'gd' }) do
    map(keys, '<Cmd>HelmLayersJump<CR>', 'Go to the value, or else the template')
  end
  map('g<CR>', '<Cmd>HelmLayersJump!<CR>', 'Go to the template')
  map('q', '<Cmd>quit<CR>', 'Close')
  map('K', function()
    hover(page)
  end, 'Explain this place')
end

--- The window of this tab page that shows such a page for any source.
---@param address helm_layers.Address
---@return integer? win
---@return helm_layers.Page?
local function find(address)
  for win, page in pairs(Page.visible(address.kind)) do
    if page.address.environment == address.environment then
      return win, page
    end
  end
end

---@param mods vim.api.keyset.cmd.mods
---@return integer win
local function new_window(mods)
  local origin = api.nvim_get_current_win()
  local placed = { tab = mods.tab, split = mods.split, vertical = not mods.horizontal, keepalt = true }
  if (mods.split or '') == '' then
    placed.split = 'belowright'
  end
  api.nvim_cmd({ cmd = 'split', mods = placed }, {})
  local win = api.nvim_get_current_win()
  if api.nvim_win_get_tabpage(origin) == api.nvim_get_current_tabpage() then
    api.nvim_set_current_win(origin)
  end
  return win
end

--- Opens a page, in the window of an earlier one if there is one. The cursor stays in the source.
---@param kind helm_layers.PageKind
---@param options helm_layers.OpenOptions
---@return integer? win
---@return helm_layers.Page?
function M.open(kind, options)
  local document = Page.document(options.buf)
  if not document then
    return
  end
  local address = { textDocument = document, kind = kind, environment = options.environment }
  local mods = options.mods or {}
  local win, page
  if (mods.tab or -1) < 0 then
    win, page = find(address)
  end
  if not (page and vim.deep_equal(page.address, address)) then
    win, page = win or new_window(mods), Page.new(address)
    map_keys(page)
    api.nvim_win_set_buf(win, page.buf)
    vim.wo[win][0].spell = false
    if kind == 'values' then
      -- Wrapped, the column of origins would run in between the keys.
      vim.wo[win][0].wrap = false
    end
    page:draw_title()
  end
  page:refresh(function()
    matches.update({ reveal = true })
  end)
  return win, page
end

return M
