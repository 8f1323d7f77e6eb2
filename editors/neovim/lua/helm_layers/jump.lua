-- Jumps from a source to its output, and from a page back.

local Page = require('helm_layers.page')
local server = require('helm_layers.server')
local split = require('helm_layers.split')

local api = vim.api
local M = {}

--- Enters a window for a file: one that shows it, else the last used one, else any, else a new one.
---@param uri string
local function enter_window_for(uri)
  local windows = vim.list_extend({ vim.fn.win_getid(vim.fn.winnr('#')) }, api.nvim_tabpage_list_wins(0))
  local path = vim.uri_to_fname(uri)
  local function shows_it(win)
    return api.nvim_buf_get_name(api.nvim_win_get_buf(win)) == path
  end
  local function is_free(win)
    return vim.bo[api.nvim_win_get_buf(win)].buftype == ''
      and vim.fn.win_gettype(win) == ''
      and not vim.wo[win].winfixbuf
  end
  local win = vim.iter(windows):find(shows_it) or vim.iter(windows):find(is_free)
  if win then
    api.nvim_set_current_win(win)
  else
    vim.cmd('aboveleft vsplit')
  end
end

---@param page helm_layers.Page
---@param to_template? boolean
local function to_source(page, to_template)
  ---@param found helm_layers.Source?
  server.ask('helmLayers/pageSource', page:params({ position = server.cursor().position }), function(found)
    local location = found and (not to_template and found.definition[1] or found.source)
    if not location then
      return server.tell(page.content.error and 'this text is stale' or 'this place has no source')
    end
    enter_window_for(location.uri)
    vim.lsp.util.show_document(location, server.encoding())
  end)
end

---@param win integer
---@param page helm_layers.Page
---@param cursor lsp.TextDocumentPositionParams
local function to_output_in(win, page, cursor)
  -- A page that was just opened has no text yet to put the cursor in.
  server.ask('helmLayers/page', page.address, function(content)
    page:show(content)
    ---@param parts helm_layers.Part[]
    server.ask('helmLayers/pageRanges', page:params({ at = cursor }), function(parts)
      if Page.visible('preview')[win] ~= page then
        return
      elseif not parts[1] then
        return server.tell(content.error and 'the preview is stale' or 'nothing in the preview comes from here')
      end
      local place = server.place(page.buf, parts[1].range.start)
      api.nvim_set_current_win(win)
      vim.cmd("normal! m'")
      api.nvim_win_set_cursor(win, { place[1] + 1, place[2] })
      vim.cmd('normal! zv')
    end)
  end)
end

--- A template leads to its own preview. A layer or a helper leads to the one that is open.
local function to_output()
  local buf, document = api.nvim_get_current_buf(), Page.document()
  if not document then
    return
  end
  local cursor = server.cursor()
  server.ask('helmLayers/targets', { textDocument = document }, function(targets)
    local win, page = next(Page.visible('preview'))
    if not page or targets.isTemplate then
      win, page = split.open('preview', { buf = buf, environment = page and page.address.environment })
    end
    if win and page then
      to_output_in(win, page, cursor)
    end
  end)
end

---@param options { template?: boolean }
function M.across(options)
  local page = Page.of(0)
  if page then
    to_source(page, options.template)
  else
    to_output()
  end
end

return M
