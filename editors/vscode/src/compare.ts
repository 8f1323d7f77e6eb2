// Shows one page in two environments, in the diff editor.

import * as vscode from 'vscode';

import { fromUri } from './convert';
import type { Pages } from './pages';
import type { PageKind, Targets } from './protocol';
import { asLabel, asNotification } from './text';

export async function compare(
  pages: Pages,
  source: vscode.Uri,
  kind: PageKind,
  { environment: current, environments }: Targets,
): Promise<void> {
  const others = environments.filter((name) => name !== current);
  if (current === null || others.length === 0) {
    throw new Error('This chart has only one environment, so there is nothing to compare.');
  }
  const other = await vscode.window.showQuickPick(
    others.map((name) => ({ label: asLabel(name), name })),
    { placeHolder: `Compare ${current} with…` },
  );
  if (!other) return;
  const side = async (environment: string) => {
    const { uri, page } = await pages.prepare({ textDocument: fromUri(source), kind, environment });
    // The diff editor hides code lenses, where a page shows its error.
    if (page.error !== undefined) {
      void vscode.window.showWarningMessage(asNotification(`In ${environment}: ${page.error}`));
    }
    return { uri, name: page.name };
  };
  const [left, right] = await Promise.all([side(current), side(other.name)]);
  const title = `${left.name}: ${current} ↔ ${other.name}`;
  await vscode.commands.executeCommand('vscode.diff', left.uri, right.uri, title, {
    preview: false,
  });
}
