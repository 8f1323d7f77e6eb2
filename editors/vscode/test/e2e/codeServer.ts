// Runs real VS Code (code-server, in Chromium) with the packaged extension, on a copy of a folder.
// CODE_SERVER is the prefix that code-server is installed in, and VSIX the package.

import { build } from 'esbuild';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import * as net from 'node:net';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';

import { Window } from './window';

export const REPOSITORY = path.resolve(__dirname, '../../../..');

export interface Options {
  folder: string;
  settings?: Record<string, unknown>;
  /** Files to add to the copy. */
  files?: Record<string, string>;
  isTrusted?: boolean;
  viewport?: { width: number; height: number };
}

const QUIET = {
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'workbench.enableExperiments': false,
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'json.schemaDownload.enable': false,
  'chat.disableAIFeatures': true,
  'security.workspace.trust.startupPrompt': 'never',
  'git.enabled': false,
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
};

const OFFLINE = [
  '--disable-background-networking',
  '--disable-component-update',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
];

export async function launch(options: Options): Promise<Window> {
  const root = fs.mkdtempSync(path.join(tmpdir(), 'helm-layers-e2e-'));
  const cleanups: (() => unknown)[] = [() => fs.rmSync(root, { recursive: true, maxRetries: 5 })];
  const close = async () => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };
  try {
    const folder = await prepare(root, options);
    const driver = net.createServer().listen(path.join(root, 'driver.sock')).unref();
    const url = await serve(root, options, cleanups);
    const browser = await chromium.launch({ executablePath: onPath('chromium'), args: OFFLINE });
    cleanups.push(() => browser.close());
    const page = await browser.newPage({
      viewport: options.viewport ?? { width: 1400, height: 800 },
    });
    const window = new Window(page, folder, driver, close);
    url.searchParams.set('folder', folder);
    await window.load(() => page.goto(url.href));
    return window;
  } catch (error) {
    await close();
    throw error;
  }
}

/** Writes the workspace, the user's settings and the driver, and returns the workspace's path. */
async function prepare(root: string, { folder, files = {}, settings }: Options): Promise<string> {
  const write = (file: string, text: string) => {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  };
  const workspace = path.join(root, path.basename(folder));
  fs.cpSync(folder, workspace, { recursive: true });
  for (const [name, text] of Object.entries(files)) write(path.join(workspace, name), text);
  write(path.join(root, 'data/User/settings.json'), JSON.stringify({ ...QUIET, ...settings }));
  write(path.join(root, 'config.yaml'), 'auth: none\n');
  await build({
    entryPoints: ['extension.ts', 'package.json'].map((name) =>
      path.join(__dirname, 'driver', name),
    ),
    outdir: path.join(root, 'extensions/test.driver-0.0.0'),
    loader: { '.json': 'copy' },
    format: 'cjs',
  });
  return workspace;
}

async function serve(root: string, options: Options, cleanups: (() => unknown)[]): Promise<URL> {
  const prefix = variable('CODE_SERVER');
  const node = path.join(prefix, 'bin/node');
  const common = [
    path.join(prefix, 'share/code-server/out/node/entry.js'),
    `--config=${root}/config.yaml`,
    `--user-data-dir=${root}/data`,
    `--extensions-dir=${root}/extensions`,
  ];
  const env = {
    PATH: process.env.PATH,
    HOME: root,
    TMPDIR: root,
    EXTENSIONS_GALLERY: '{}',
    DRIVER_SOCKET: path.join(root, 'driver.sock'),
  };
  await promisify(execFile)(node, [...common, '--install-extension', variable('VSIX')], { env });
  const flags = [
    '--bind-addr=127.0.0.1:0',
    '--disable-telemetry',
    '--disable-update-check',
    '--disable-proxy',
    '--reconnection-grace-time=1',
    ...(options.isTrusted === false ? [] : ['--disable-workspace-trust']),
  ];
  // In a process group of its own, so that the extension hosts end with it.
  const server = spawn(node, [...common, ...flags], {
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(server, 'exit');
  const kill = () => {
    if (server.pid && server.exitCode === null && !server.signalCode)
      process.kill(-server.pid, 'SIGKILL');
  };
  process.once('exit', kill);
  cleanups.push(() => exited, kill);
  for await (const line of createInterface(server.stdout)) {
    const address = /HTTP server listening on (\S+)/.exec(line)?.[1];
    if (!address) continue;
    server.stdout.resume();
    return new URL(address);
  }
  throw new Error('code-server ended before it listened');
}

function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; .ci/vscode sets it`);
  return path.resolve(value);
}

function onPath(program: string): string {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  const found = folders.map((folder) => path.join(folder, program)).find(fs.existsSync);
  if (!found) throw new Error(`${program} is not on PATH`);
  return found;
}
