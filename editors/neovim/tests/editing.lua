-- File types, highlighting, and the features that Neovim's own client brings.

local t = require('editor')

local tests = {}

function tests.only_a_chart_s_templates_get_the_helm_file_type()
  for path, expected in pairs({
    ['charts/lobby/templates/workload.yaml'] = 'helm',
    ['charts/lobby/cfg/lobby.yaml.tpl'] = 'helm',
    ['charts/kit/templates/_process.tpl'] = 'helm',
    ['charts/lobby/values.yaml'] = 'yaml',
    ['values/dev/global.yaml'] = 'yaml',
    ['docs/templates/page.yaml'] = 'yaml',
  }) do
    local found = vim.filetype.match({ filename = t.arena .. '/' .. path })
    assert(found == expected, ('%s is %s'):format(path, found))
  end
end

function tests.hover_opens_a_window_with_each_chart_s_winner()
  t.open('values/default/global.yaml')
  t.at('level')
  vim.lsp.buf.hover()
  local text = t.hover_text()
  t.assert_has(text, 'is **overridden** for lobby, and **wins** for gateway and leaderboard')
  t.assert_has(text, '| **wins** | chart default | `info` | lobby/values.yaml:6 |')
end

function tests.definition_jumps_to_the_winner_of_the_chosen_environment()
  t.open('charts/gateway/cfg/gateway.yaml.tpl')
  t.client():notify('workspace/didChangeConfiguration', { settings = { helmLayers = { environment = 'prod' } } })
  t.at([[\.\zsmax_connections]])
  vim.lsp.buf.definition()
  t.wait_for('the jump', function()
    return vim.api.nvim_buf_get_name(0) == t.arena .. '/values/prod/gateway.yaml'
  end)
  t.assert_same(vim.api.nvim_get_current_line(), 'max_connections: 40000')
end

function tests.hover_counts_columns_in_an_unsaved_edit()
  t.open('values/default/global.yaml')
  t.type('ccregion: größe-東<Esc>0')
  vim.lsp.buf.hover()
  t.assert_has(t.hover_text(), '= `größe-東`')
end

function tests.a_syntax_error_is_marked()
  t.open('charts/leaderboard/cfg/leaderboard.yaml.tpl')
  t.type('o{{ uper .Values.region }}<Esc>')
  t.wait_for('a diagnostic', function()
    return #vim.diagnostic.get(0) > 0
  end)
  local diagnostic = vim.diagnostic.get(0)[1]
  t.assert_same({ diagnostic.lnum, diagnostic.col }, { 1, 3 })
  t.assert_has(diagnostic.message, 'did you mean `upper`?')
end

function tests.highlighting_survives_half_yaml()
  vim.api.nvim_buf_set_lines(0, 0, -1, true, {
    'a: "open {{ upper "}}" .Values.end }} tail',
    '{{- range $item := list 12 nil }}',
    "- x-{{ lower . }}-key: don't # why {{ trim }}",
    '{{/* one }}',
    'two */}}',
    'b: {{ half',
    '{{ else }}',
    'last: true',
  })
  vim.bo.filetype = 'helm'
  for pattern, group in pairs({
    upper = 'helmFunction',
    Values = 'helmBuiltin',
    ['end'] = 'helmField',
    tail = 'helmTextString',
    range = 'helmKeyword',
    item = 'helmVariable',
    ['12'] = 'helmNumber',
    ['nil'] = 'helmConstant',
    lower = 'helmFunction',
    key = 'helmTextKey',
    ["'t"] = '',
    why = 'helmTextComment',
    trim = 'helmFunction',
    two = 'helmComment',
    ['else'] = 'helmKeyword',
    last = 'helmTextKey',
    ['true'] = 'helmTextConstant',
  }) do
    t.at(pattern)
    local found = vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), vim.fn.col('.'), 1), 'name')
    t.assert_same({ pattern, found }, { pattern, group })
  end
end

function tests.percent_moves_through_a_block()
  t.open('charts/kit/templates/_process.tpl')
  t.at([[{{- \zswith]])
  t.type('%')
  t.assert_same(vim.fn.line('.'), 8)
end

return tests
