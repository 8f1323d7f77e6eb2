-- The choice of environment and instance, and the status line.

local plugin = require('helm_layers')
local t = require('editor')

local LOBBY = 'charts/lobby/cfg/lobby.yaml.tpl'
local tests = {}

--- Picks the item with this label, and gives all labels.
local function pick(label, action)
  local select, labels = vim.ui.select, nil
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, options, on_choice)
    vim.ui.select, labels = select, vim.tbl_map(options.format_item, items)
    on_choice(items[vim.fn.index(labels, label) + 1])
  end
  action()
  t.wait_for('the picker', function()
    return labels ~= nil
  end)
  return labels
end

function tests.the_picker_changes_the_preview_and_the_status_line()
  t.open(LOBBY)
  local win = t.page('RenderPreview', 'region: local')
  t.expect(plugin.status, 'default / lobby 1.1.11.1')
  t.assert_same(pick('environment  prod', vim.cmd.HelmLayersTarget), {
    'environment  default (current)',
    'environment  dev',
    'environment  prod',
    'instance     lobby 1.1.11.1 (current)',
    'instance     lobby 1.1.11.2',
  })
  t.expect_in(t.text, win, 'region: eu-west')
  t.expect(plugin.status, 'prod / lobby 2.1.11.1')
  pick('instance     lobby 2.1.11.3', vim.cmd.HelmLayersTarget)
  t.expect_in(t.text, win, 'address: 2.1.11.3')
  pick('cancel', vim.cmd.HelmLayersTarget)
  t.expect(plugin.status, 'prod / lobby 2.1.11.3')
end

function tests.the_code_action_opens_the_picker()
  t.open(LOBBY)
  local labels = pick('dev', function()
    vim.lsp.buf.code_action({
      apply = true,
      filter = function(action)
        return vim.startswith(action.title, 'Choose environment')
      end,
    })
  end)
  t.assert_same(labels, { 'default (current)', 'dev', 'prod' })
  t.expect(plugin.status, 'dev / lobby 1.1.11.1')
end

function tests.a_name_is_completed_and_checked()
  t.open(LOBBY)
  t.assert_same(vim.fn.getcompletion('HelmLayersTarget 1', 'cmdline'), { '1.1.11.1', '1.1.11.2' })
  t.assert_same(vim.fn.getcompletion('RenderPreview ', 'cmdline'), { 'default', 'dev', 'prod' })
  vim.cmd('HelmLayersTarget prd')
  t.expect_notice('`prd` is not one of default, dev, prod')
  vim.cmd('RenderPreview stage')
  t.expect_notice('`stage` is not one of default, dev, prod')
  t.assert_same(#vim.api.nvim_list_wins(), 1)
end

function tests.the_choice_outlasts_a_restart()
  t.open(LOBBY)
  vim.cmd('HelmLayersTarget prod')
  local win, first = t.page('RenderPreview', 'region: eu-west'), t.client().id
  vim.cmd('lsp restart helm_layers')
  t.wait_for('a new server', function()
    return t.client() ~= nil and t.client().id ~= first
  end)
  t.type('Gonew: 1<Esc>')
  t.expect_in(t.text, win, 'new: 1')
  t.assert_same(t.title(win), ' Preview  prod / lobby 2.1.11.1')
end

function tests.the_status_line_never_waits_and_keeps_text_literal()
  t.assert_same(plugin.status(), '')
  t.open_chart({ { 'templates/a.yaml', { 'a: 1' } }, { 'values.yaml', {} }, { 'values-5%f.yaml', { 'a: 1' } } })
  t.assert_same(plugin.status(), '')
  vim.cmd('HelmLayersTarget 5%f')
  t.expect(function()
    return vim.api.nvim_eval_statusline("%{%v:lua.require'helm_layers'.status()%}", {}).str
  end, '5%f / web')
  t.assert_same(plugin.target(), '5%f / web')
end

return tests
