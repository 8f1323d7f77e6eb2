// What every part of the extension needs in order to listen, and to stop.

import type * as vscode from 'vscode';

import { log } from './log';
import { messageOf } from './text';

export abstract class Owner implements vscode.Disposable {
  private readonly owned: vscode.Disposable[] = [];

  protected own<T extends vscode.Disposable>(disposable: T): T {
    this.owned.push(disposable);
    return disposable;
  }

  dispose(): void {
    for (const disposable of this.owned.splice(0).reverse()) disposable.dispose();
  }
}

/**
 * Runs `task` in the background, one run at a time. Calls during a run lead to a single further run,
 * so answers never overtake each other and fast typing builds no queue.
 */
export function coalesced(task: () => Promise<void>): () => void {
  let isRunning = false;
  let isDue = false;
  const run = async () => {
    isRunning = true;
    while (isDue) {
      isDue = false;
      await task().catch((error: unknown) => log.appendLine(messageOf(error)));
    }
    isRunning = false;
  };
  return () => {
    isDue = true;
    if (!isRunning) void run();
  };
}
