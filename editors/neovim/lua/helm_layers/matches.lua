-- Highlights what belongs to the cursor on the other side: its output in previews, or its source.

local Page = require('helm_layers.page')
local server = require('helm_layers.server')

local api = vim.api
local namespace = api.nvim_create_namespace('helm_layers.matches')
local request_source = server.one_at_a_time()
local M = {}

--- The buffers that have highlights.
---@type table<integer, boolean>
local drawn = {}

--- The previews that are yet to scroll to the cursor. A newer request may replace the one that asked for it.
---@type table<integer, boolean>
local behind = {}

---@param buf integer
local function clear(buf)
  if api.nvim_buf_is_valid(buf) then
    api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  end
  drawn[buf] = nil
end

---@param keep? table<integer, boolean>
local function clear_all(keep)
  for buf in pairs(drawn) do
    if not (keep and keep[buf]) then
      clear(buf)
    end
  end
end

---@param buf integer
---@param range lsp.Range
---@param group string
local function draw(buf, range, group)
  local from, to = server.place(buf, range.start), server.place(buf, range['end'])
  api.nvim_buf_set_extmark(buf, namespace, from[1], from[2], {
    end_row = to[1],
    end_col = to[2],
    hl_group = group,
    invalidate = true,
    undo_restore = false,
  })
  drawn[buf] = true
end

--- Scrolls to the first part, unless one is in view already.
---@param win integer
---@param parts helm_layers.Part[]
local function reveal(win, parts)
  local top, bottom = vim.fn.line('w0', win) - 1, vim.fn.line('w$', win) - 1
  local in_view = vim.iter(parts):any(function(part)
    return part.range.start.line <= bottom and part.range['end'].line >= top
  end)
  if parts[1] and not in_view then
    api.nvim_win_call(win, function()
      vim.fn.cursor(parts[1].range.start.line + 1, 1)
      vim.cmd('normal! zvzz')
    end)
  end
end

---@param win integer
---@param page helm_layers.Page
local function show_output(win, page)
  local cursor = server.cursor()
  page.request_parts('helmLayers/pageRanges', page:params({ at = cursor }), function(parts)
    if not (page:is_open() and vim.deep_equal(cursor, server.cursor())) then
      return
    end
    clear(page.buf)
    for _, part in ipairs(page.content.text ~= '' and parts or {}) do
      draw(page.buf, part.range, part.condition and 'HelmLayersCondition' or 'HelmLayersMatch')
    end
    if behind[page.buf] and parts and Page.visible('preview')[win] == page then
      reveal(win, parts)
    end
    behind[page.buf] = nil
  end)
end

---@param page helm_layers.Page
local function show_source(page)
  local cursor = server.cursor()
  request_source('helmLayers/pageSource', page:params({ position = cursor.position }), function(found)
    if not vim.deep_equal(cursor, server.cursor()) then
      return
    end
    clear_all()
    local locations = found and vim.list_extend({ found.source }, found.definition, 1, 1) or {}
    vim.list_extend(locations, found and found.via or {})
    for _, buf in ipairs(vim.fn.tabpagebuflist()) do
      for _, location in ipairs(locations) do
        if api.nvim_buf_get_name(buf) == vim.uri_to_fname(location.uri) then
          draw(buf, location.range, 'HelmLayersMatch')
        end
      end
    end
  end)
end

--- With `reveal`, previews also scroll. A source never does, since that would move its cursor.
---@param options? { reveal?: boolean }
function M.update(options)
  local page = Page.of(0)
  if page then
    behind[page.buf] = nil
    return show_source(page)
  end
  -- A preview keeps its highlights until the answer replaces them, so that they do not flicker.
  local keep = {}
  for win, preview in pairs(server.client(0) and Page.visible('preview') or {}) do
    keep[preview.buf] = true
    behind[preview.buf] = behind[preview.buf] or options and options.reveal
    show_output(win, preview)
  end
  clear_all(keep)
end

return M
