// Asks the user for an environment or an instance.

import * as vscode from 'vscode';

import type { Targets } from './protocol';
import type { Choice } from './settings';
import { asLabel } from './text';

interface Item extends vscode.QuickPickItem {
  choice?: Choice;
}

function item(label: string, isCurrent: boolean, choice: Choice, description = ''): Item {
  const iconPath = new vscode.ThemeIcon(isCurrent ? 'check' : 'blank');
  return {
    label: asLabel(label),
    description: asLabel(description),
    iconPath,
    picked: isCurrent,
    choice,
  };
}

function section(label: string, items: Item[]): Item[] {
  return items.length > 0 ? [{ label, kind: vscode.QuickPickItemKind.Separator }, ...items] : [];
}

export function environmentItems(targets: Targets): Item[] {
  const items = targets.environments.map((environment) =>
    item(environment, environment === targets.environment, { environment }),
  );
  return section('environments', items);
}

/** Empty for a file that shows a release. */
export function instanceItems(targets: Targets): Item[] {
  const items = (targets.instance ? targets.instances : []).map(({ chart, address }) =>
    item(address, address === targets.instance, { instance: address }, chart),
  );
  return section('instances', items);
}

/** Starts on the current choice, so that Enter changes nothing. */
export function pick(placeholder: string, items: Item[]): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Item>();
  picker.placeholder = placeholder;
  picker.matchOnDescription = true;
  picker.items = items;
  picker.activeItems = items.filter(({ picked }) => picked).slice(0, 1);
  return new Promise((resolve) => {
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.choice);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}
