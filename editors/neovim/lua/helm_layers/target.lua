-- Chooses the environment and the instance.

local Page = require('helm_layers.page')
local server = require('helm_layers.server')

local M = {}

local COMPLETION_TIMEOUT_MS = 1000

---@alias helm_layers.Setting 'environment'|'instance'

---@class helm_layers.Targets
---@field target? string
---@field environment? string
---@field instance? string
---@field environments string[]
---@field instances { chart: string, address: string }[]

---@class helm_layers.Choice
---@field setting helm_layers.Setting
---@field value string
---@field label string

---@param targets helm_layers.Targets
---@param only? helm_layers.Setting
---@return helm_layers.Choice[]
local function choices_of(targets, only)
  local choices = {}
  for _, name in ipairs(only ~= 'instance' and targets.environments or {}) do
    choices[#choices + 1] = { setting = 'environment', value = name, label = name }
  end
  -- A file that shows the release is the same for every instance.
  for _, it in ipairs(only ~= 'environment' and targets.instance and targets.instances or {}) do
    choices[#choices + 1] = { setting = 'instance', value = it.address, label = it.chart .. ' ' .. it.address }
  end
  return choices
end

--- The choice goes into the client's settings, so it outlasts a restart and later changes to them.
---@param choice helm_layers.Choice?
local function apply(choice)
  local client = server.client()
  if choice and client then
    local section = client.settings.helmLayers --[[@as table]]
    section[choice.setting] = choice.value
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
end

--- Finds out what can be chosen for a buffer, or tells the user why nothing can.
---@param options helm_layers.SelectOptions
---@param callback fun(choices: helm_layers.Choice[], targets: helm_layers.Targets)
local function with_choices(options, callback)
  local document = Page.document(options.buf)
  if not document then
    return
  end
  server.ask('helmLayers/targets', { textDocument = document }, function(targets)
    if not targets.target then
      return server.tell('no chart uses this file', vim.log.levels.ERROR)
    end
    callback(choices_of(targets, options.only), targets)
  end)
end

--- Calls back with the choice that `options` names. The server would take a misspelt one for `default`.
---@param options helm_layers.SelectOptions
---@param callback fun(choice: helm_layers.Choice)
function M.find(options, callback)
  with_choices(options, function(choices)
    local values = {}
    for _, choice in ipairs(choices) do
      if choice.value == options.name then
        return callback(choice)
      end
      values[#values + 1] = choice.value
    end
    server.tell(('`%s` is not one of %s'):format(options.name, table.concat(values, ', ')), vim.log.levels.ERROR)
  end)
end

---@param options helm_layers.SelectOptions
function M.select(options)
  if options.name then
    return M.find(options, apply)
  end
  with_choices(options, function(choices, targets)
    vim.ui.select(choices, {
      prompt = ('Choose the %s:'):format(options.only or 'target'),
      kind = 'helm_layers.target',
      format_item = function(choice)
        local label = options.only and choice.label or ('%-11s  %s'):format(choice.setting, choice.label)
        return targets[choice.setting] == choice.value and label .. ' (current)' or label
      end,
    }, apply)
  end)
end

--- Completes a command's argument.
---@param lead string
---@param only? helm_layers.Setting
---@return string[]
function M.complete(lead, only)
  local document = (Page.of(0) or server.client(0)) and Page.document()
  local choices
  if document then
    server.request('helmLayers/targets', { textDocument = document }, function(targets)
      choices = targets and choices_of(targets, only) or {}
    end)
    vim.wait(COMPLETION_TIMEOUT_MS, function()
      return choices ~= nil
    end, 5)
  end
  return vim
    .iter(choices or {})
    :map(function(choice)
      return vim.startswith(choice.value, lead) and choice.value or nil
    end)
    :totable()
end

return M
