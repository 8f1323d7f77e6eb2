-- The plugin's public functions. See :help helm-layers-api.

local M = {}

---@class helm_layers.OpenOptions
---@field buf? integer The source, by default the current buffer.
---@field environment? string Stands in for the selected one.
---@field mods? vim.api.keyset.cmd.mods Where the split goes.

---@class helm_layers.SelectOptions
---@field buf? integer
---@field only? helm_layers.Setting
---@field name? string Selects this without asking.

---@param kind helm_layers.PageKind
---@param options helm_layers.OpenOptions
local function open(kind, options)
  options = vim.tbl_extend('keep', options, { buf = vim.api.nvim_get_current_buf() })
  local function show()
    require('helm_layers.split').open(kind, options)
  end
  if options.environment then
    require('helm_layers.target').find({ buf = options.buf, only = 'environment', name = options.environment }, show)
  else
    show()
  end
end

--- Shows what a file renders to in a live split.
---@param options? helm_layers.OpenOptions
function M.preview(options)
  open('preview', options or {})
end

--- Shows the effective values of a file's target in a live split.
---@param options? helm_layers.OpenOptions
function M.values(options)
  open('values', options or {})
end

--- Jumps from a source to its output, or from a page to the value or, with `template`, the template.
---@param options? { template?: boolean }
function M.jump(options)
  require('helm_layers.jump').across(options or {})
end

--- Chooses the environment or the instance.
---@param options? helm_layers.SelectOptions
function M.select(options)
  require('helm_layers.target').select(options or {})
end

--- The name of a buffer's target as last heard from the server. It never waits.
---@param buf? integer
---@return string?
function M.target(buf)
  return require('helm_layers.status').target(buf)
end

--- The same, escaped for a status line, and empty without a target.
---@param buf? integer
---@return string
function M.status(buf)
  return require('helm_layers.status').escape(M.target(buf) or '')
end

return M
