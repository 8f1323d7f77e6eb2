// Packs a .vsix for one platform, with the server inside.

import { createVSIX } from '@vscode/vsce';
import { build, type Metafile } from 'esbuild';
import * as fs from 'node:fs/promises';
import { tmpdir } from 'node:os';
import * as path from 'node:path';
import { parseArgs } from 'node:util';

const USAGE = 'usage: npm run package -- --server PROGRAM [--target linux-x64] [--out FILE.vsix]';
const EXTENSION = path.resolve(__dirname, '..');
const REPOSITORY = path.resolve(EXTENSION, '../..');

async function main(): Promise<void> {
  const text = { type: 'string' } as const;
  const { values } = parseArgs({ options: { server: text, target: text, out: text } });
  if (!values.server) throw new Error(USAGE);
  const target = values.target ?? `${process.platform}-${process.arch}`;
  // npm runs scripts in the extension's folder, wherever it was called.
  const fromCaller = (file: string) => path.resolve(process.env.INIT_CWD ?? '', file);
  const packagePath = fromCaller(values.out ?? `helm-layers-${target}.vsix`);
  const cwd = await fs.mkdtemp(path.join(tmpdir(), 'helm-layers-vsix-'));
  try {
    await stage(cwd, fromCaller(values.server), target);
    await fs.mkdir(path.dirname(packagePath), { recursive: true });
    await createVSIX({
      cwd,
      target,
      packagePath,
      dependencies: false,
      allowMissingRepository: true,
    });
  } finally {
    await fs.rm(cwd, { recursive: true });
  }
}

async function stage(folder: string, server: string, target: string): Promise<void> {
  const program = target.startsWith('win32') ? 'dist/helm-layers.exe' : 'dist/helm-layers';
  const copies = {
    [program]: server,
    'dist/helm-layers.schema.json': path.join(REPOSITORY, 'docs/helm-layers.schema.json'),
    'dist/kubernetes-schema-license.txt': path.join(REPOSITORY, 'server/kube/schema/LICENSE'),
    LICENSE: path.join(REPOSITORY, 'LICENSE'),
    'README.md': 'README.md',
    'language-configuration.json': 'language-configuration.json',
    icons: 'icons',
    syntaxes: 'syntaxes',
  };
  for (const [to, from] of Object.entries(copies)) {
    const options = { recursive: true, dereference: true };
    await fs.cp(path.resolve(EXTENSION, from), path.join(folder, to), options);
  }
  await fs.chmod(path.join(folder, program), 0o755);
  const { metafile } = await build({
    absWorkingDir: EXTENSION,
    entryPoints: ['src/extension.ts'],
    outfile: path.join(folder, 'dist/extension.js'),
    bundle: true,
    minify: true,
    metafile: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
  });
  await fs.writeFile(path.join(folder, 'dist/third-party-licenses.txt'), await licenses(metafile));
  const files = await fs.readdir(folder);
  await fs.writeFile(path.join(folder, 'package.json'), await manifest(files));
}

/** The extension takes the version of the server that it is released with. */
async function manifest(files: string[]): Promise<string> {
  const own = JSON.parse(await fs.readFile(path.join(EXTENSION, 'package.json'), 'utf8')) as object;
  const cargo = await fs.readFile(path.join(REPOSITORY, 'Cargo.toml'), 'utf8');
  const version = /^\[workspace\.package\][^[]*?^version = "(.+)"/m.exec(cargo)?.[1];
  if (!version) throw new Error('Cargo.toml has no version under [workspace.package]');
  const forDevelopment = { scripts: undefined, prettier: undefined, devDependencies: undefined };
  return JSON.stringify({ ...own, ...forDevelopment, version, files }, null, 2);
}

/** The licences of the bundled libraries ask to be passed on. */
async function licenses({ inputs }: Metafile): Promise<string> {
  const folders = Object.keys(inputs).flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].sort().map(async (folder) => {
    const names = await fs.readdir(path.join(EXTENSION, folder));
    const name = names.find((it) => /^licen[cs]e/i.test(it));
    if (!name) throw new Error(`${folder} has no licence file`);
    return `${path.basename(folder)}\n\n${await fs.readFile(path.join(EXTENSION, folder, name), 'utf8')}`;
  });
  return (await Promise.all(notices)).join('\n\n');
}

main().catch((error: unknown) => {
  console.error(error instanceof Error ? error.message : error);
  process.exitCode = 1;
});
