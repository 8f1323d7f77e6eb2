-- Declares the commands. Each loads its module when first used.

if vim.g.loaded_helm_layers then
  return
end
vim.g.loaded_helm_layers = true

---@param only? helm_layers.Setting
local function completion(only)
  return function(lead)
    return require('helm_layers.target').complete(lead, only)
  end
end

vim.api.nvim_create_user_command('RenderPreview', function(command)
  require('helm_layers').preview({ environment = command.fargs[1], mods = command.smods })
end, { nargs = '?', bar = true, complete = completion('environment'), desc = 'Show what this file renders to' })

vim.api.nvim_create_user_command('HelmLayersValues', function(command)
  require('helm_layers').values({ environment = command.fargs[1], mods = command.smods })
end, { nargs = '?', bar = true, complete = completion('environment'), desc = 'Show the effective values' })

vim.api.nvim_create_user_command('HelmLayersTarget', function(command)
  require('helm_layers').select({ name = command.fargs[1] })
end, { nargs = '?', bar = true, complete = completion(), desc = 'Choose the environment or instance' })

vim.api.nvim_create_user_command('HelmLayersJump', function(command)
  require('helm_layers').jump({ template = command.bang })
end, { bang = true, bar = true, desc = 'Jump between a source and its preview' })
