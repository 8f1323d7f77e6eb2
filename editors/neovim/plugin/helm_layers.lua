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

-- A session brings back only a page's name, as an empty file.
vim.api.nvim_create_autocmd('SessionLoadPost', {
  group = vim.api.nvim_create_augroup('helm_layers.session', {}),
  pattern = 'helm-layers://*',
  callback = vim.schedule_wrap(function(event)
    if vim.api.nvim_buf_is_valid(event.buf) and not require('helm_layers.page').of(event.buf) then
      vim.api.nvim_buf_delete(event.buf, { force = true })
    end
  end),
})
