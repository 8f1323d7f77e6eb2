-- Asks the server, and converts between its positions and Neovim's.

local M = {}

M.NAME = 'helm_layers'

---@alias helm_layers.Handler fun(result: any, problem: string?)
---@alias helm_layers.Request fun(method: string, params: table, handler: helm_layers.Handler)

---@param buf? integer Only a client that is attached to this buffer.
---@return vim.lsp.Client?
function M.client(buf)
  return vim.iter(vim.lsp.get_clients({ name = M.NAME, bufnr = buf })):find(function(client)
    return not client:is_stopped()
  end)
end

--- JSON's null arrives as `vim.NIL`, which is true in a condition.
local function without_nulls(value)
  if type(value) == 'table' then
    return vim.tbl_map(without_nulls, value)
  elseif value ~= vim.NIL then
    return value
  end
end

--- The answer reflects every edit so far, since Neovim first sends those that it holds back.
---@type helm_layers.Request
function M.request(method, params, handler)
  local client = M.client()
  ---@diagnostic disable-next-line: param-type-mismatch (Neovim's types list only the standard methods.)
  local sent = client
    and client:request(method, params, function(problem, result)
      handler(without_nulls(result), problem and problem.message)
    end)
  if not sent then
    handler(nil, 'the server is not running; see :checkhealth helm_layers')
  end
end

--- Like `request`, for what the user asked for: a failure is shown, and `handler` is not called.
---@param method string
---@param params table
---@param handler fun(result: any)
function M.ask(method, params, handler)
  M.request(method, params, function(result, problem)
    if problem then
      M.tell(problem, vim.log.levels.ERROR)
    else
      handler(result)
    end
  end)
end

--- Makes a `request` that sends one at a time and keeps only the newest waiting, so typing builds no backlog.
---@return helm_layers.Request
function M.one_at_a_time()
  -- A server that exits never answers, so only the same client counts as busy.
  local busy, waiting
  local function request(method, params, handler)
    if busy and busy == M.client() then
      waiting = { method, params, handler }
      return
    end
    busy, waiting = M.client(), nil
    M.request(method, params, function(result, problem)
      busy = nil
      if waiting then
        request(unpack(waiting))
      end
      handler(result, problem)
    end)
  end
  return request
end

--- Calls back whenever earlier answers may be out of date.
---@param group integer
---@param callback fun()
function M.on_change(group, callback)
  -- A client that detaches is still listed during the event.
  local later = vim.schedule_wrap(callback)
  vim.api.nvim_create_autocmd('User', { group = group, pattern = 'HelmLayersChanged', callback = later })
  vim.api.nvim_create_autocmd('LspDetach', { group = group, callback = later })
end

---@param message string
---@param level? integer
function M.tell(message, level)
  vim.notify('helm-layers: ' .. message, level or vim.log.levels.INFO)
end

---@return 'utf-8'|'utf-16'|'utf-32'
function M.encoding()
  local client = M.client()
  return client and client.offset_encoding or 'utf-16'
end

---@return lsp.TextDocumentPositionParams
function M.cursor()
  return vim.lsp.util.make_position_params(0, M.encoding())
end

--- The row and byte column of a position, both from 0, kept inside the buffer.
---@param buf integer
---@param position lsp.Position
---@return [integer, integer]
function M.place(buf, position)
  local row = math.min(position.line, vim.api.nvim_buf_line_count(buf) - 1)
  local line = vim.api.nvim_buf_get_lines(buf, row, row + 1, true)[1]
  return { row, row < position.line and #line or vim.str_byteindex(line, M.encoding(), position.character, false) }
end

return M
