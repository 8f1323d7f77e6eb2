-- A page is a read-only buffer whose text the server writes: a preview, or effective values.

local server = require('helm_layers.server')
local status = require('helm_layers.status')

local api = vim.api
local namespace = api.nvim_create_namespace('helm_layers.stale')

---@alias helm_layers.PageKind 'preview'|'values'

---@class helm_layers.Address
---@field textDocument lsp.TextDocumentIdentifier
---@field kind helm_layers.PageKind
---@field environment? string

---@class helm_layers.Content
---@field target? string
---@field name? string
---@field text string
---@field error? string
---@field notes string[]

---@class helm_layers.Source
---@field markdown string
---@field source? lsp.Location
---@field via lsp.Location[]
---@field definition lsp.Location[]

---@class helm_layers.Part
---@field range lsp.Range
---@field condition boolean

---@class helm_layers.Page
---@field buf integer
---@field address helm_layers.Address
---@field content helm_layers.Content
---@field request_parts helm_layers.Request
---@field private request_content helm_layers.Request
local Page = {}
Page.__index = Page

local TITLES = { preview = 'Preview', values = 'Values' }

---@type table<integer, helm_layers.Page>
local pages = {}

---@param address helm_layers.Address
---@return helm_layers.Page
function Page.new(address)
  local buf = api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = 'wipe'
  vim.bo[buf].modeline = false
  vim.bo[buf].modifiable = false
  vim.bo[buf].undolevels = -1
  local page = setmetatable({
    buf = buf,
    address = address,
    content = { text = '', notes = {} },
    request_parts = server.one_at_a_time(),
    request_content = server.one_at_a_time(),
  }, Page)
  pages[buf] = page
  api.nvim_create_autocmd('BufWipeout', {
    buffer = buf,
    callback = function()
      pages[buf] = nil
    end,
  })
  -- `:edit` empties the buffer and drops its highlighting.
  api.nvim_create_autocmd('BufReadCmd', {
    buffer = buf,
    nested = true,
    callback = function()
      vim.bo[buf].filetype = vim.bo[buf].filetype
      page:show(page.content)
    end,
  })
  return page
end

---@param buf integer
---@return helm_layers.Page?
function Page.of(buf)
  return pages[buf == 0 and api.nvim_get_current_buf() or buf]
end

--- The pages of one kind in this tab page, by window.
---@param kind helm_layers.PageKind
---@return table<integer, helm_layers.Page>
function Page.visible(kind)
  local found = {}
  for _, win in ipairs(api.nvim_tabpage_list_wins(0)) do
    local page = pages[api.nvim_win_get_buf(win)]
    found[win] = page and page.address.kind == kind and page or nil
  end
  return found
end

--- The file that a buffer stands for: its own, or a page's source. It tells the user if there is none.
---@param buf? integer
---@return lsp.TextDocumentIdentifier?
function Page.document(buf)
  buf = buf or 0
  local page = Page.of(buf)
  if page then
    return page.address.textDocument
  elseif vim.bo[buf].buftype == '' and api.nvim_buf_get_name(buf) ~= '' then
    return { uri = vim.uri_from_bufnr(buf) }
  end
  server.tell('this buffer is not a file', vim.log.levels.ERROR)
end

---@return helm_layers.Page[]
function Page.all()
  return vim.tbl_values(pages)
end

---@param more table
---@return table
function Page:params(more)
  return vim.tbl_extend('error', self.address, more)
end

function Page:is_open()
  return api.nvim_buf_is_loaded(self.buf)
end

---@param on_shown fun()
function Page:refresh(on_shown)
  self.request_content('helmLayers/page', self.address, function(content, problem)
    self:show(content or { target = self.content.target, text = '', error = problem, notes = {} })
    on_shown()
  end)
end

--- The error, if any, and then the notes.
---@return string[]
function Page:messages()
  return vim.list_extend({ self.content.error }, self.content.notes)
end

--- Touches only the lines that differ, so that cursors, views, marks and folds stay with their text.
---@param buf integer
---@param lines string[]
local function patch(buf, lines)
  local old = table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), '\n') .. '\n'
  local hunks = vim.text.diff(old, table.concat(lines, '\n') .. '\n', { result_type = 'indices' })
  vim.bo[buf].modifiable = true
  for hunk in vim.iter(hunks):rev() do
    local from, removed, to, added = unpack(hunk)
    local start = removed == 0 and from or from - 1
    api.nvim_buf_set_lines(buf, start, start + removed, true, vim.list_slice(lines, to, to + added - 1))
  end
  vim.bo[buf].modifiable = false
end

---@param content helm_layers.Content
function Page:show(content)
  if not self:is_open() then
    return
  end
  -- A failure that brings no text leaves the last one in place, unless that was another target's.
  if content.error and content.text == '' and content.target == self.content.target then
    content.text, content.name = self.content.text, self.content.name
  end
  self.content = content
  local is_blank = not content.text:find('%S')
  local text = is_blank and table.concat(self:messages(), '\n') or content.text
  -- Positions count lines as the protocol does.
  patch(self.buf, vim.split((text:gsub('\r\n?', '\n'):gsub('\n$', '')), '\n'))
  api.nvim_buf_clear_namespace(self.buf, namespace, 0, -1)
  if content.error or is_blank then
    local all = { end_row = api.nvim_buf_line_count(self.buf), hl_group = 'HelmLayersStale' }
    api.nvim_buf_set_extmark(self.buf, namespace, 0, 0, all)
  end
  if content.name then
    self:rename(content.name)
  end
  self:draw_title()
end

---@private
---@param file_name string
function Page:rename(file_name)
  local old, new = api.nvim_buf_get_name(self.buf), ('helm-layers://%d/%s'):format(self.buf, file_name)
  if old == new then
    return
  end
  api.nvim_buf_set_name(self.buf, new)
  if old ~= '' then
    -- Renaming leaves a buffer with the old name behind.
    api.nvim_buf_delete(vim.fn.bufadd(old), {})
  end
  -- The slash keeps the current folder, which may be a chart's `templates/`, out of the detection.
  local filetype, on_detect = vim.filetype.match({ buf = self.buf, filename = '/' .. file_name })
  if on_detect then
    on_detect(self.buf)
  end
  vim.bo[self.buf].filetype = filetype or ''
end

--- The window bar is always there, so an error that comes and goes moves no line.
function Page:draw_title()
  local content = self.content
  local parts = { ('%%#HelmLayersTitle# %s%%*'):format(TITLES[self.address.kind]) }
  parts[#parts + 1] = content.target and status.escape(content.target)
  local message = content.text:find('%S') and self:messages()[1]
  if message then
    -- A message starts with its place, which is the part to cut in a narrow window.
    local label = content.error and '%#HelmLayersError#stale:' or '%#HelmLayersNote#note:'
    parts[#parts + 1] = label .. ' %<' .. status.escape(message:match('[^\n]*'))
  end
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    vim.wo[win][0].winbar = table.concat(parts, '  ') .. '%*'
  end
end

return Page
