-- Drives the plugin in headless Neovim, with `helm-layers` on the PATH, from the repository's root:
--   nvim --clean --headless --cmd 'set rtp^=editors/neovim' -l editors/neovim/tests/run.lua [PART OF A NAME]

package.path = vim.fs.abspath('editors/neovim/tests/?.lua') .. ';' .. package.path
local editor = require('editor')

vim.o.swapfile = false
vim.o.showmode = false
vim.o.report = 10000
vim.lsp.enable('helm_layers')

local passed, failed = 0, 0
for _, suite in ipairs({ 'editing', 'pages', 'targets', 'setup' }) do
  for name, test in vim.spairs(require(suite)) do
    if name:find(arg[1] or '', 1, true) then
      local ok, message = xpcall(editor.run, debug.traceback, test)
      io.write(('%s %s %s\n'):format(ok and 'ok' or 'FAILED', name, message or ''))
      passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
      editor.reset()
    end
  end
end
io.write(('%d passed, %d failed\n'):format(passed, failed))
vim.cmd(failed == 0 and passed > 0 and 'qall!' or 'cquit!')
