-- The live preview and the effective values.

local t = require('editor')

local api = vim.api
local GATEWAY = 'charts/gateway/cfg/gateway.yaml.tpl'
local tests = {}

local function expect_highlighted(win, group, expected)
  t.expect(function()
    return t.highlighted(win, group)
  end, expected)
end

function tests.the_preview_opens_beside_the_source_in_its_own_language()
  t.open('charts/gateway/bin/start.sh.tpl')
  local win = t.page('RenderPreview', 'exec bin/gateway --config cfg/gateway_1.1.12.1.yaml')
  local options = vim.bo[api.nvim_win_get_buf(win)]
  t.assert_same({ options.filetype, options.modifiable, options.buflisted }, { 'sh', false, false })
  t.assert_same(t.title(win), ' Preview  default / gateway 1.1.12.1')
  t.assert_same(t.cursor()[1], 'start.sh.tpl')
end

function tests.the_preview_follows_unsaved_edits_to_the_template_and_a_layer()
  t.open(GATEWAY)
  local win = t.page('RenderPreview', 'region: local')
  t.type('Goadded: {{ add 1 2 }}<Esc>')
  t.expect_in(t.text, win, 'added: 3')
  t.open('values/default/global.yaml')
  t.type('ccregion: größe-東<Esc>')
  t.expect_in(t.text, win, 'region: größe-東\n')
end

function tests.the_preview_follows_the_disk()
  local root = t.open_chart({ { 'templates/a.yaml', { 'a: {{ .Values.a }}' } }, { 'values.yaml', { 'a: old' } } })
  local win = t.page('RenderPreview', 'a: old')
  vim.fn.writefile({ 'a: newer' }, root .. '/values.yaml')
  t.expect_in(t.text, win, 'a: newer')
end

function tests.the_preview_keeps_its_place_when_lines_come_and_go_above()
  t.open_chart({ { 'templates/a.yaml', { 'first: 1', '{{- range until 200 }}', 'k{{ . }}: 1', '{{- end }}' } } })
  local win = t.page('RenderPreview', 'k199')
  local function view()
    return api.nvim_win_call(win, function()
      return { vim.fn.getline('w0'), vim.fn.getline('.') }
    end)
  end
  t.wait_for('the preview to find the cursor', function()
    return #t.highlighted(win, 'HelmLayersMatch') > 0
  end)
  vim.fn.win_execute(win, 'normal! 100Gzz')
  local before = view()
  api.nvim_buf_set_lines(0, 0, 1, true, { 'one: 1', 'two: 2', 'three: 3' })
  t.expect_in(t.text, win, 'one: 1\ntwo: 2\nthree: 3\nk0: 1')
  t.assert_same(view(), before)
  api.nvim_buf_set_lines(0, 0, 2, true, {})
  t.expect(function()
    return t.text(win):sub(1, 14)
  end, 'three: 3\nk0: 1')
  t.assert_same(view(), before)
end

function tests.stale_output_is_marked_and_no_line_moves()
  t.open(GATEWAY)
  local win = t.page('RenderPreview', 'gateway:')
  local text, height = t.text(win), vim.fn.winheight(win)
  t.type('O{{ uper 1 }}<Esc>')
  t.expect_in(t.title, win, 'stale')
  t.assert_same({ t.text(win), vim.fn.winheight(win) }, { text, height })
  t.assert_same(t.highlighted(win, 'HelmLayersStale'), { text })
  t.type('<C-w>lK')
  t.assert_has(t.hover_text(), 'did you mean `upper`?')
  t.type('<C-w>hdd')
  t.expect(function()
    return { t.title(win), t.highlighted(win, 'HelmLayersStale') }
  end, { ' Preview  default / gateway 1.1.12.1', {} })
end

function tests.an_empty_page_says_why()
  t.open_chart({ { 'templates/a.yaml', { '{{ if false }}a: 1{{ end }}' } } })
  t.page('RenderPreview', 'renders to nothing')
end

function tests.a_stopped_server_leaves_the_page_stale()
  t.open(GATEWAY)
  local win = t.page('RenderPreview', 'gateway:')
  t.client():stop()
  t.expect_in(t.title, win, 'the server is not running')
  t.assert_has(t.text(win), 'gateway:')
end

function tests.the_cursor_highlights_the_other_side()
  t.open(GATEWAY)
  local source, win = api.nvim_get_current_win(), t.page('RenderPreview', 'gateway:')
  t.at([[\.max_connections]])
  expect_highlighted(win, 'HelmLayersMatch', { '5000' })
  t.type('O  above: 1<Esc>')
  t.at([[\.max_connections]])
  t.expect_in(t.text, win, 'above: 1')
  expect_highlighted(win, 'HelmLayersMatch', { '5000' })
  t.type('<C-w>l')
  t.at([[max_connections: \zs]])
  expect_highlighted(win, 'HelmLayersMatch', {})
  expect_highlighted(source, 'HelmLayersMatch', { '{{ .Values.max_connections }}' })
  t.type('q')
  expect_highlighted(source, 'HelmLayersMatch', {})
end

function tests.a_key_that_only_enables_output_marks_it_faintly()
  t.open_chart({
    { 'templates/a.yaml', { 'a: 1', '{{ if .Values.more }}b: 2{{ end }}' } },
    { 'values.yaml', { 'more: true' } },
  })
  local win = t.page('RenderPreview', 'b: 2')
  t.open(vim.fs.root(0, 'Chart.yaml') .. '/values.yaml')
  t.at('more')
  expect_highlighted(win, 'HelmLayersCondition', { 'b: 2' })
end

function tests.modifiers_place_the_split()
  t.open(GATEWAY)
  vim.cmd('horizontal RenderPreview')
  t.assert_same(vim.fn.winlayout()[1], 'col')
  t.expect_in(t.text, vim.fn.win_getid(2), 'gateway:')
  vim.cmd('tab HelmLayersValues')
  t.assert_same({ vim.fn.tabpagenr(), vim.fn.winnr('$') }, { 2, 1 })
  t.expect_in(t.text, 0, 'max_connections: 5000')
end

function tests.the_preview_scrolls_to_the_cursor_s_output()
  t.open_chart({ { 'templates/a.yaml', { '{{ range until 200 }}', 'k{{ . }}: 1', '{{- end }}', 'last: {{ 5 }}' } } })
  local win = t.page('RenderPreview', 'last: 5')
  t.at('5')
  t.expect(function()
    return vim.fn.line('w$', win)
  end, vim.fn.line('$', win))
end

function tests.jumps_go_both_ways()
  t.open(GATEWAY)
  t.at([[\.max_connections]])
  vim.cmd('HelmLayersJump')
  t.expect(t.cursor, { 'gateway_1.1.12.1.yaml', '5000' })
  t.type('<CR>')
  t.expect(t.cursor, { 'values.yaml', 'max_connections: 5000' })
  t.assert_same(#api.nvim_list_wins(), 2)
  t.wait_for('the server', t.client)
  vim.cmd('HelmLayersJump')
  t.expect(t.cursor, { 'gateway_1.1.12.1.yaml', '5000' })
  t.type('g<CR>')
  t.expect(t.cursor, { 'gateway.yaml.tpl', '{{ .Values.max_connections }}' })
end

function tests.jumps_count_wide_characters_and_any_line_ends()
  t.open_chart({
    { 'templates/a.yaml', { '{{ "a: 1\\r\\nb: 2\\rc: 3" }}', 'größe😀: {{ .Values.a }}' } },
    { 'values.yaml', { 'a: here' } },
  })
  t.at('Values')
  vim.cmd('HelmLayersJump')
  t.expect(t.cursor, { 'a.yaml', 'here' })
  vim.cmd('only | HelmLayersJump')
  t.expect(t.cursor, { 'values.yaml', 'a: here' })
  t.assert_same(#api.nvim_list_wins(), 2)
end

function tests.hover_in_the_preview_shows_the_blame()
  t.open(GATEWAY)
  t.page('RenderPreview', 'gateway:')
  t.type('<C-w>l')
  t.at([[region: \zs]])
  t.type('K')
  t.assert_has(t.hover_text(), 'default/global.yaml:1')
end

function tests.the_code_action_and_the_lens_open_the_split()
  t.open(GATEWAY)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return vim.startswith(action.title, 'Render preview')
    end,
  })
  t.expect_in(function()
    return t.title(vim.fn.win_getid(vim.fn.winnr('l')))
  end, nil, 'Preview  default / gateway')
  t.open('charts/lobby/cfg/lobby.yaml.tpl')
  local params = { textDocument = vim.lsp.util.make_text_document_params() }
  t.client()
    :exec_cmd(assert(t.client():request_sync('textDocument/codeLens', params, 10000), 'no lenses').result[1].command)
  t.expect_in(t.text, vim.fn.win_getid(2), 'lobby:')
  t.assert_same(#api.nvim_list_wins(), 2)
end

function tests.a_named_environment_opens_beside_the_selected_one()
  t.open(GATEWAY)
  local selected = t.page('RenderPreview', 'region: local')
  t.page('RenderPreview prod', 'region: eu-west')
  t.assert_has(t.text(selected), 'region: local')
end

function tests.values_show_origins_follow_edits_and_lead_to_the_layer()
  t.open(GATEWAY)
  local win = t.page('HelmLayersValues', '# default/global.yaml:1')
  t.assert_same(t.title(win), ' Values  default / gateway 1.1.12.1')
  t.type('<C-w>l')
  t.at('^region')
  t.type('gd')
  t.expect(t.cursor, { 'global.yaml', 'region: local' })
  t.wait_for('the server', t.client)
  t.type('A-2<Esc>')
  t.expect_in(t.text, win, 'region: local-2')
  t.type('A: [<Esc>')
  t.expect_in(t.title, win, 'stale')
  t.assert_has(t.text(win), 'region: local-2')
end

function tests.users_text_stays_text()
  t.open_chart({ { 'templates/%{1+1} #|$HOME.yaml', { 'a: 1', '# vim: set tabstop=3 :' } } })
  local win = t.page('RenderPreview', 'a: 1')
  local buf = api.nvim_win_get_buf(win)
  t.assert_same(vim.fs.basename(api.nvim_buf_get_name(buf)), '%{1+1} #|$HOME.yaml')
  vim.fn.win_execute(win, 'edit | doautocmd BufEnter')
  t.assert_same({ vim.bo[buf].tabstop, t.text(win) }, { 8, 'a: 1\n# vim: set tabstop=3 :' })
  api.nvim_buf_set_lines(0, 0, 0, true, { '{{ fail "100%{2+2}%" }}' })
  t.expect_in(t.title, win, '100%{2+2}%')
end

function tests.a_closed_page_leaves_nothing_behind()
  t.open(GATEWAY)
  local win = t.page('RenderPreview', 'gateway:')
  vim.cmd('HelmLayersTarget prod')
  t.expect_in(t.text, win, 'eu-west')
  vim.cmd('RenderPreview')
  t.type('<C-w>l')
  t.open(GATEWAY)
  t.assert_same({ #api.nvim_list_bufs(), vim.wo.winbar }, { 1, '' })
end

function tests.a_session_brings_back_no_dead_page()
  t.open(GATEWAY)
  t.page('RenderPreview', 'gateway:')
  local session = vim.fn.tempname()
  vim.cmd.mksession(session)
  vim.cmd('only')
  vim.cmd.source(session)
  t.expect(function()
    return { #api.nvim_list_wins(), t.cursor()[1] }
  end, { 1, 'gateway.yaml.tpl' })
end

function tests.a_buffer_without_a_file_is_refused()
  vim.cmd('RenderPreview')
  t.expect_notice('not a file')
  t.assert_same(#api.nvim_list_wins(), 1)
end

return tests
