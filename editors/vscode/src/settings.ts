// What the server is told: the user's settings, and the choice that this workspace remembers.

import * as vscode from 'vscode';

import { Owner } from './lifetime';

export const SECTION = 'helmLayers';
const CHOICES = ['environment', 'instance'] as const;

export type Choice = Partial<Record<(typeof CHOICES)[number], string>>;

export class Settings extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChange = this.changed.event;

  constructor(private readonly memory: vscode.Memento) {
    super();
    this.own(
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (!event.affectsConfiguration(SECTION)) return;
        // Editing a setting is a newer choice than the remembered one.
        for (const key of CHOICES) {
          if (event.affectsConfiguration(`${SECTION}.${key}`)) void memory.update(key, undefined);
        }
        this.changed.fire();
      }),
    );
  }

  get current(): { environment: string; instance: string; helmVersion: string } {
    const configured = vscode.workspace.getConfiguration(SECTION);
    const chosen = (key: keyof Choice) => this.memory.get(key, configured.get(key, ''));
    return {
      environment: chosen('environment') || 'default',
      instance: chosen('instance'),
      helmVersion: configured.get('helmVersion', ''),
    };
  }

  choose(choice: Choice): void {
    for (const key of CHOICES) {
      if (choice[key] !== undefined) void this.memory.update(key, choice[key]);
    }
    this.changed.fire();
  }
}
