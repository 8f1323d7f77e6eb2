-- Remembers each buffer's target, so that a status line never waits for the server.

local server = require('helm_layers.server')

local api = vim.api
local M = {}

---@type table<integer, { target?: string, request: helm_layers.Request }>
local known = {}

---@param buf integer
local function refresh(buf)
  local entry = known[buf]
  if not (entry and api.nvim_buf_is_loaded(buf)) then
    return
  end
  entry.request('helmLayers/targets', { textDocument = { uri = vim.uri_from_bufnr(buf) } }, function(targets)
    local target = targets and targets.target
    if target ~= entry.target then
      entry.target = target
      vim.cmd('redrawstatus! | redrawtabline')
    end
  end)
end

server.on_change(api.nvim_create_augroup('helm_layers.status', {}), function()
  for buf in pairs(known) do
    if #vim.fn.win_findbuf(buf) > 0 then
      refresh(buf)
    else
      known[buf] = nil
    end
  end
end)

---@param buf? integer
---@return string?
function M.target(buf)
  buf = (buf or 0) == 0 and api.nvim_get_current_buf() or buf --[[@as integer]]
  if not server.client(buf) then
    return nil
  elseif not known[buf] then
    known[buf] = { request = server.one_at_a_time() }
    -- Sending a request runs autocommands, which must not happen while a status line is drawn.
    vim.schedule_wrap(refresh)(buf)
  end
  return known[buf].target
end

--- Makes text literal in a status line or window bar.
---@param text string
---@return string
function M.escape(text)
  return (text:gsub('%%', '%%%%'):gsub('%c+', ' '))
end

return M
