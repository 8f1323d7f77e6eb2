if vim.b.did_ftplugin then
  return
end
vim.b.did_ftplugin = 1

vim.bo.commentstring = '{{/* %s */}}'
vim.bo.comments = ':#'
-- Wrapping a line of a template would change its output.
vim.opt_local.formatoptions:remove('t')
vim.bo.expandtab = true
vim.bo.shiftwidth = 2
vim.bo.softtabstop = 2

-- `%` moves between the parts of a block.
local action = [[\%({{-\?\s*\)\@8<=]]
vim.b.match_words = table.concat({
  action .. [[\%(if\|range\|with\|define\|block\)\>]],
  action .. [[else\>]],
  action .. [[end\>]],
}, ':')

vim.b.undo_ftplugin = 'setlocal commentstring< comments< formatoptions< expandtab< shiftwidth< softtabstop<'
  .. ' | unlet! b:match_words'
