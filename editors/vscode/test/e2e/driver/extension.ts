// An extension that runs the tests' functions with VS Code's API. It connects to their private socket.

import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { runInNewContext } from 'node:vm';
import * as vscode from 'vscode';

export function activate(): void {
  const socket = connect(process.env.DRIVER_SOCKET ?? '');
  const answer = async (line: string) => {
    const { id, code, argument } = JSON.parse(line) as {
      id: string;
      code: string;
      argument: unknown;
    };
    const reply = (result: object) => socket.write(`${JSON.stringify({ id, ...result })}\n`);
    try {
      // tsx wraps named functions in `__name`.
      const run = runInNewContext(`(${code})`, { __name: (it: unknown) => it }) as (
        ...args: unknown[]
      ) => unknown;
      reply({ value: await run(vscode, argument) });
    } catch (error) {
      reply({ error: String(error) });
    }
  };
  createInterface(socket).on('line', (line) => void answer(line));
}
