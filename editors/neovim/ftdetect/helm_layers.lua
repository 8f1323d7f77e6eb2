-- Gives a chart's templates the file type `helm`, which keeps YAML tools away from them.

--- A file is a template if it lies under its chart's `templates/`, or is one for instances.
---@param path string
---@return string?
local function detect(path)
  local chart = vim.fs.root(path, 'Chart.yaml')
  local inside = chart and vim.fs.relpath(chart, path)
  if inside and (vim.startswith(inside, 'templates/') or inside:match('%.tpl$') or inside:match('%.template$')) then
    return 'helm'
  end
end

local rule = { detect, { priority = 10 } }
vim.filetype.add({
  pattern = { ['.*/templates/.*'] = rule, ['.*%.tpl'] = rule, ['.*%.template'] = rule },
})
