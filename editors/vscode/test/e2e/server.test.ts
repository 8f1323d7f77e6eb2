// Which program is run as the server, in a workspace that is not trusted.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import * as path from 'node:path';
import { after, before, test } from 'node:test';

import { launch, REPOSITORY } from './codeServer';
import { eventually, type Window } from './window';

const SETTING = 'helmLayers.server.path';

let window: Window;

before(async () => {
  window = await launch({
    folder: path.join(REPOSITORY, 'fixtures/shop'),
    isTrusted: false,
    files: { 'tools/server': '#!/bin/sh\ntouch "$0.ran"\n', '.vscode/settings.json': '{}' },
  });
  await window.open('values-prod.yaml');
});
after(() => window.close());

async function runsBundledServer(): Promise<void> {
  await window.run('helmLayers.restartServer');
  await window.status.getByText('prod / shop').waitFor();
  assert.equal(existsSync(path.join(window.folder, 'tools/server.ran')), false);
}

test('the workspace cannot choose the program', async () => {
  assert.equal(await window.evaluate((api) => api.workspace.isTrusted), false);
  await window.evaluate(
    (api, it) => api.workspace.getConfiguration().update(it.key, it.value, false),
    { key: SETTING, value: path.join(window.folder, 'tools/server') },
  );
  await runsBundledServer();
});

test('nor can it supply the file behind a relative path', async () => {
  await window.configure(SETTING, 'tools/server');
  await runsBundledServer();
});

test('a program that is missing is named, and mending the setting starts the server', async () => {
  const missing = path.join(window.folder, 'missing');
  await window.configure(SETTING, missing);
  const message = `cannot start its server: ${missing} was not found.`;
  await window.page.locator('.notification-toast', { hasText: message }).waitFor();
  await window.status.getByText('Helm Layers').waitFor();
  await window.configure(SETTING, '');
  await window.status.getByText('prod / shop').waitFor();
});

test("the user's own program runs, and the preview outlives its crash", async () => {
  const extension = await window.evaluate(
    (api) => api.extensions.getExtension('helm-layers.helm-layers')?.extensionPath,
  );
  const program = path.join(window.folder, '../own-server');
  const script = `#!/bin/sh\n[ "$1" = serve ] && echo $$ >"$0.pid"\nexec "${extension ?? ''}/dist/helm-layers" "$@"\n`;
  writeFileSync(program, script, { mode: 0o755 });
  await window.configure(SETTING, program);
  const pid = await eventually(() => {
    const written = Number(readFileSync(`${program}.pid`, 'utf8'));
    assert.ok(written > 0);
    return written;
  });
  await window.open('values-prod.yaml', 'replicas: 4');
  await window.run('helmLayers.showPreview');
  await window.pageWith(/replicas: 4$/m);
  process.kill(pid, 'SIGKILL');
  await window.run('type', { text: '2' });
  await window.pageWith(/replicas: 42$/m);
});
