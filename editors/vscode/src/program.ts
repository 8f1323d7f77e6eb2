// Finds the server's program, and makes sure that it runs.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import * as path from 'node:path';
import { promisify } from 'node:util';
import * as vscode from 'vscode';

import { messageOf } from './text';

export const PATH_SETTING = 'helmLayers.server.path';
const NAME = 'helm-layers';

export interface Program {
  command: string;
  /** Never the workspace, since Windows looks for a bare name in the current folder first. */
  cwd: string;
  version: string;
}

/** Rejects with a sentence for the user. */
export async function findProgram(extensionPath: string): Promise<Program> {
  const [command, cwd] = [configured() ?? bundled(extensionPath) ?? NAME, extensionPath];
  const { stdout } = await promisify(execFile)(command, ['--version'], {
    cwd,
    timeout: 20_000,
  }).catch((error: unknown) => {
    throw new Error(`${command} ${whyNot(error)}`);
  });
  if (!stdout.startsWith(`${NAME} `)) throw new Error(`${command} is not ${NAME}.`);
  return { command, cwd, version: stdout.trim() };
}

/** VS Code leaves out an untrusted workspace's value, as the manifest asks. */
function configured(): string | undefined {
  const setting = vscode.workspace.getConfiguration().get(PATH_SETTING, '').trim();
  if (!setting) return undefined;
  const command = setting.replace(/^~(?=[/\\])/, homedir);
  if (path.isAbsolute(command) || path.basename(command) === command) return command;
  // The user's own relative path would still name a file of the workspace.
  const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
  return folder && path.resolve(folder.uri.fsPath, command);
}

function bundled(extensionPath: string): string | undefined {
  const file = path.join(
    extensionPath,
    'dist',
    process.platform === 'win32' ? `${NAME}.exe` : NAME,
  );
  return existsSync(file) ? file : undefined;
}

function whyNot(error: unknown): string {
  const { code, killed, stderr } = error as { code?: unknown; killed?: boolean; stderr?: string };
  if (code === 'ENOENT') return 'was not found.';
  if (code === 'EACCES') return 'is not executable.';
  if (killed) return 'does not answer.';
  return `does not run: ${stderr?.trim() ? stderr.trim() : messageOf(error).trim()}`;
}
