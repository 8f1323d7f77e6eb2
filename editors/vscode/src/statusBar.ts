// Names the active file's target in the status bar, and tells the menus whether it has one.

import * as vscode from 'vscode';

import { sourceOf } from './address';
import { coalesced, Owner } from './lifetime';
import type { Targets } from './protocol';
import type { Server } from './server';
import type { Settings } from './settings';
import { asLabel } from './text';

export class StatusBar extends Owner {
  private readonly item = this.own(
    vscode.window.createStatusBarItem('target', vscode.StatusBarAlignment.Left),
  );

  constructor(
    private readonly server: Server,
    private readonly settings: Settings,
  ) {
    super();
    this.item.name = 'Helm Layers';
    const update = coalesced(() => this.update());
    this.own(server.onDidChange(update));
    this.own(vscode.window.onDidChangeActiveTextEditor(update));
  }

  private async update(): Promise<void> {
    const uri = vscode.window.activeTextEditor?.document.uri;
    const targets = uri && (await this.server.targets(sourceOf(uri)));
    if (this.server.failure) this.showFailure(this.server.failure);
    else if (targets?.target) this.showTarget(targets.target, targets);
    else this.item.hide();
    await Promise.all([
      vscode.commands.executeCommand('setContext', 'helmLayers.hasTarget', !!targets?.target),
      vscode.commands.executeCommand('setContext', 'helmLayers.hasInstance', !!targets?.instance),
    ]);
  }

  private showTarget(target: string, { environment, instance }: Targets): void {
    const selected = this.settings.current.environment;
    const action = instance ? 'Select the environment or instance' : 'Select the environment';
    const detour = `${selected} is selected, but does not use this file.\n`;
    this.item.text = `$(layers) ${asLabel(target)}`;
    this.item.tooltip = environment === selected ? action : detour + action;
    this.item.command = 'helmLayers.selectTarget';
    this.item.backgroundColor = undefined;
    this.item.show();
  }

  private showFailure(failure: string): void {
    this.item.text = '$(error) Helm Layers';
    this.item.tooltip = `${failure}\nClick to try again.`;
    this.item.command = 'helmLayers.restartServer';
    this.item.backgroundColor = new vscode.ThemeColor('statusBarItem.errorBackground');
    this.item.show();
  }
}
