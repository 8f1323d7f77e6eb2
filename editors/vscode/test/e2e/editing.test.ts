// The extension at work on fixtures/arena.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import * as path from 'node:path';
import { after, before, beforeEach, test } from 'node:test';

import { launch, REPOSITORY } from './codeServer';
import { eventually, type Window } from './window';

const CONFIG = 'charts/lobby/cfg/lobby.yaml.tpl';
const SERVICE = 'charts/gateway/templates/service.yaml';
const LONG = 'charts/lobby/cfg/long.yaml.tpl';
const NO_CHART = 'site/templates/page.yaml';

let window: Window;

before(async () => {
  const rows = Array.from({ length: 200 }, (_, row) => `row${row}: ${row}\n`).join('');
  window = await launch({
    folder: path.join(REPOSITORY, 'fixtures/arena'),
    settings: { 'editor.formatOnSave': true, 'files.associations': { 'mine.yaml': 'yaml' } },
    files: {
      [LONG]: `first: one\n${rows}last: {{ .Values.base_port }}\n`,
      [NO_CHART]: 'title: {{ title }}\n',
      'charts/gateway/templates/mine.yaml': '# Mine\n',
      'charts/gateway/templates/switched.yaml': '# Switched\n',
    },
  });
});
after(() => window.close());
beforeEach(async () => {
  await window.reset();
  await window.run('helmLayers.selectEnvironment', null, 'default');
  await window.run('helmLayers.selectInstance', null, '1.1.11.1');
});

const hasLanguage = (language: string) =>
  eventually(async () => assert.equal((await window.active()).language, language));

const hasStatus = (text: string) => window.status.getByText(text).waitFor();

async function preview(file: string, cursorAfter?: string): Promise<void> {
  await window.open(file, cursorAfter);
  await hasLanguage('helm');
  await window.run('helmLayers.showPreview');
}

/** The numbers of the lines that are highlighted in a group. */
const isHighlighted = (column: number, lines: number[]) =>
  eventually(async () => {
    const found = await window.group(column).evaluate((group) => {
      const marks = group.querySelectorAll('.view-overlays [class*="TextEditorDecorationType"]');
      const tops = [...marks]
        .filter((mark) => getComputedStyle(mark).borderRadius === '2px')
        .map((mark) => mark.getBoundingClientRect().top);
      return [...group.querySelectorAll('.margin-view-overlays .line-numbers')]
        .filter((number) => tops.includes(number.getBoundingClientRect().top))
        .map((number) => Number(number.textContent))
        .sort((a, b) => a - b);
    });
    assert.deepEqual(found, lines);
  });

test('a hover names the layer that wins', async () => {
  await window.open('values/dev/lobby.yaml', 'lev');
  const text = await (await window.hover('wins')).innerText();
  assert.match(text, /wins\s+service file\s+debug\s+dev\/lobby\.yaml:2/);
  assert.match(text, /overridden\s+chart default\s+info/);
});

test('only templates of charts become Helm, and a chosen language stays', async () => {
  const switched = 'charts/gateway/templates/switched.yaml';
  await window.open(switched);
  await hasLanguage('helm');
  await window.evaluate(async (api) => {
    const editor = api.window.activeTextEditor;
    if (editor) await api.languages.setTextDocumentLanguage(editor.document, 'yaml');
  });
  await window.run('workbench.action.keepEditor');
  for (const file of [
    NO_CHART,
    'charts/lobby/values.yaml',
    'charts/gateway/templates/mine.yaml',
    switched,
  ]) {
    await window.open(file);
    await window.run('workbench.action.keepEditor');
    // A round trip about another file gives a wrong claim the time to happen.
    await window.open('charts/leaderboard/values.yaml');
    await hasStatus('leaderboard');
    await window.open(file);
    assert.equal((await window.active()).language, 'yaml', file);
  }
});

test('a YAML formatter that runs on save leaves templates alone', async () => {
  // As Prettier does, this one goes by the file's name too.
  await window.evaluate((api) => {
    api.languages.registerDocumentFormattingEditProvider(
      [{ language: 'yaml' }, { pattern: '**/*.yaml' }],
      {
        provideDocumentFormattingEdits: (document) => {
          const all = new api.Range(0, 0, document.lineCount, 0);
          return [api.TextEdit.replace(all, document.getText().replaceAll('{{', '{ {'))];
        },
      },
    );
  });
  const read = (file: string) => readFileSync(path.join(window.folder, file), 'utf8');
  const editAndSave = async (file: string, language: string) => {
    await window.open(file);
    await hasLanguage(language);
    await window.run('type', { text: '#\n' });
    await window.run('workbench.action.files.save');
    return read(file);
  };
  const original = read(SERVICE);
  assert.equal(await editAndSave(NO_CHART, 'yaml'), '#\ntitle: { { title }}\n');
  assert.equal(await editAndSave(SERVICE, 'helm'), `#\n${original}`);
});

test('the preview opens beside, in the language of the output, and follows unsaved typing', async () => {
  await preview(CONFIG, 'lobby:');
  const page = await window.pageWith(/^lobby:\n {2}port: 8101$/m);
  assert.deepEqual([page.column, page.language, page.isActive], [2, 'yaml', false]);
  await window.page.keyboard.type(' # typed');
  await window.pageWith(/^lobby: # typed$/m);
  const flagged = await window.evaluate((api) =>
    api.languages
      .getDiagnostics()
      .filter(([uri, found]) => uri.scheme !== 'file' && found.length > 0),
  );
  assert.deepEqual(flagged, []);
});

test('the preview scrolls to the cursor when it opens or the cursor moves, but not on typing', async () => {
  await preview(LONG, '.Values.base');
  await isHighlighted(2, [202]);
  await window.open(LONG, 'first: o');
  await isHighlighted(2, [1]);
  await window.evaluate((api) => {
    const editor = api.window.visibleTextEditors.find((it) => it.viewColumn === api.ViewColumn.Two);
    editor?.revealRange(new api.Range(100, 0, 100, 0), api.TextEditorRevealType.InCenter);
  });
  const top = await eventually(async () => {
    const { topLine } = await window.pageWith(/first/);
    assert.ok(topLine > 50 && topLine <= 100);
    return topLine;
  });
  await window.page.keyboard.type('two');
  assert.equal((await window.pageWith(/first: otwone/)).topLine, top);
  await window.open(LONG, '.Values.base');
  await isHighlighted(2, [202]);
});

test('a broken template marks the last good output as stale, without moving it', async () => {
  await preview(CONFIG, '.Values.motd . | quote');
  const good = await window.pageWith(/motd: "Welcome/);
  const lens = window.group(2).locator('.codelens-decoration');
  await lens.getByText('default / lobby 1.1.11.1').waitFor();
  const firstLine = () =>
    window
      .group(2)
      .locator('.view-line', { hasText: /^node:/ })
      .boundingBox();
  const place = await firstLine();
  await window.run('type', { text: 'x' });
  await lens.getByText(/Stale: .*quotex/).waitFor();
  assert.equal((await window.pageWith(/motd/)).text, good.text);
  assert.equal((await firstLine())?.y, place?.y);
  await window.run('deleteLeft');
  await lens.getByText('Stale').waitFor({ state: 'detached' });
});

test('the cursor highlights the other side, both ways', async () => {
  await preview(CONFIG, '$room.play');
  const lines = (await window.pageWith(/duel/)).text.split('\n');
  await isHighlighted(
    2,
    ['    duel: 2', '    squad: 8'].map((line) => lines.indexOf(line) + 1),
  );
  await window.click(2, 'motd');
  await isHighlighted(1, [4]);
});

test('Ctrl+click on a rendered value opens its layer beside the preview, which stays', async () => {
  await window.run('helmLayers.selectEnvironment', null, 'dev');
  await preview(CONFIG);
  const page = await window.pageWith(/level: debug/);
  await window.click(2, 'debug', 'Control');
  await eventually(async () => {
    const { path: file, cursorLine, column } = await window.active();
    assert.deepEqual(
      [path.relative(window.folder, file), cursorLine, column],
      ['values/dev/lobby.yaml', 1, 1],
    );
  });
  await window.page.keyboard.press('End');
  await window.page.keyboard.type('ging');
  assert.equal((await window.pageWith(/level: debugging/)).path, page.path);
});

test('the preview follows the active file in one tab', async () => {
  await preview(CONFIG);
  await window.open('charts/lobby/bin/start.sh.tpl');
  assert.equal((await window.pageWith(/^#!\/bin\/sh/)).language, 'shellscript');
  await eventually(async () => {
    const tabs = await window.group(2).locator('.tab .label-name').allInnerTexts();
    assert.deepEqual(tabs, ['Preview start_1.1.11.1.sh']);
  });
});

test('effective values name their origins and lead to them', async () => {
  await window.open('values/dev/lobby.yaml');
  await window.run('helmLayers.showValues');
  await window.pageWith(/level: debug +# dev\/lobby\.yaml:2/);
  await window.click(2, '7000', 'Control');
  await eventually(async () => assert.match((await window.active()).path, /lobby\/values\.yaml$/));
});

test('two environments are compared in the diff editor', async () => {
  await window.open(CONFIG);
  await window.begin('helmLayers.compareEnvironments');
  await window.pick('prod');
  await window.page.locator('.tab', { hasText: 'default ↔ prod' }).waitFor();
  await window.pageWith(/level: info/);
  await window.pageWith(/level: error/);
});

test('the tree lists the layers of a target from the highest down, and opens them', async () => {
  await window.page.getByRole('tab', { name: 'Helm Layers' }).click();
  const row = (text: string | RegExp) =>
    window.page
      .getByRole('tree', { name: 'Environments' })
      .getByRole('treeitem')
      .filter({ hasText: text });
  await row(/^default\s*selected/).waitFor();
  await window.run('workbench.actions.treeView.helmLayers.environments.collapseAll');
  await row('lobby').first().waitFor({ state: 'detached' });
  await row(/^dev$/).click();
  await row(/lobby\s*1\.1\.11\.1/).click();
  await eventually(async () => {
    const layers = await row(/(lobby|lobby\/values|dev\/global)\.yaml/)
      .locator('.label-name')
      .allInnerTexts();
    assert.deepEqual(layers, ['dev/lobby.yaml', 'lobby/values.yaml', 'dev/global.yaml']);
  });
  await row('dev/lobby.yaml').click();
  await eventually(async () => assert.match((await window.active()).path, /dev\/lobby\.yaml$/));
  await row(/lobby\s*1\.1\.11\.2/).hover();
  await row(/lobby\s*1\.1\.11\.2/)
    .getByRole('button', { name: 'Effective Values' })
    .click();
  await window.pageWith(/bus_addr: 1\.1\.11\.2[^]*level: debug/);
});

test('quick fixes and refactorings are offered, and no action stands on every line', async () => {
  const titles = (file: string, cursorAfter: string) =>
    window.open(file, cursorAfter).then(() =>
      window.evaluate(async (api) => {
        const editor = api.window.activeTextEditor;
        const command = 'vscode.executeCodeActionProvider';
        const actions = await api.commands.executeCommand<{ title: string }[]>(
          command,
          editor?.document.uri,
          editor?.selection,
        );
        return actions.map(({ title }) => title);
      }),
    );
  await eventually(async () =>
    assert.match((await titles('charts/lobby/values.yaml', 'base_p')).join(), /Override/),
  );
  assert.deepEqual(await titles(CONFIG, 'lobby:'), []);
});

test("the server's lens opens the preview, where markup in an error stays text", async () => {
  await window.open(CONFIG);
  await hasLanguage('helm');
  // A reopened file first shows its old lenses, which do nothing.
  await eventually(async () => {
    await window.group(1).locator('.codelens-decoration a', { hasText: 'Render preview' }).click();
    await window.group(2).waitFor({ timeout: 3000 });
  });
  await window.pageWith(/duel/);
  const message = '$(bug) [link](command:noop) **bold** <b>';
  await window.evaluate(async (api, text) => {
    await api.window.visibleTextEditors
      .find((it) => it.viewColumn === api.ViewColumn.One)
      ?.edit((edit) => edit.insert(new api.Position(0, 0), text));
  }, `{{ fail "${message}" }}`);
  await window.group(2).locator('.codelens-decoration').getByText(message).waitFor();
  await window.click(2, 'duel');
  await window.hover(message);
});

test('the schema of helm-layers.yaml is in the package', async () => {
  const schema = await window.evaluate(async (api) => {
    const extension = api.extensions.getExtension('helm-layers.helm-layers');
    if (!extension) return undefined;
    const { contributes } = extension.packageJSON as {
      contributes: { yamlValidation: [{ url: string }] };
    };
    const file = api.Uri.joinPath(extension.extensionUri, contributes.yamlValidation[0].url);
    return (await api.workspace.openTextDocument(file)).getText();
  });
  assert.equal(schema, readFileSync(path.join(REPOSITORY, 'docs/helm-layers.schema.json'), 'utf8'));
});

test('the status bar picks the environment and instance, and the workspace remembers them', async () => {
  await preview(CONFIG);
  await hasStatus('default / lobby 1.1.11.1');
  await window.status.click();
  await window.pick('prod');
  await window.pageWith(/level: error/);
  await window.status.click();
  await window.pick('2.1.11.3');
  await window.pageWith(/address: 2\.1\.11\.3/);
  await window.load(() => window.begin('workbench.action.reloadWindow'));
  await window.open(CONFIG);
  await hasStatus('prod / lobby 2.1.11.3');
});
