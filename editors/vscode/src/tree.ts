// The view of environments, their targets, and each target's layers from the highest down.

import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';

import { toLocation } from './convert';
import { coalesced, Owner } from './lifetime';
import { type Environment, type Layer, type LayersParams, requests, type Target } from './protocol';
import type { Server } from './server';
import type { Choice, Settings } from './settings';
import { messageOf } from './text';

/** Few edits change the tree, so it waits for a pause in typing. */
const PAUSE_MS = 400;
const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

export interface Node extends Partial<vscode.TreeItem> {
  children?: () => Node[] | Promise<Node[]>;
  /** What its buttons select. */
  choice?: Choice;
  /** A file that shows this target, once it is selected. */
  source?: vscode.Uri;
}

export class Tree extends Owner implements vscode.TreeDataProvider<Node> {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = this.own(
    vscode.window.createTreeView('helmLayers.environments', {
      treeDataProvider: this,
      showCollapseAll: true,
    }),
  );
  private environments: Environment[] = [];
  private selected = '';
  /** The layers that the view has shown since it was last drawn. */
  private readonly listed = new Map<LayersParams, Layer[] | string>();

  constructor(
    private readonly server: Server,
    private readonly settings: Settings,
  ) {
    super();
    const refresh = coalesced(() => this.refresh());
    const pause = setTimeout(refresh, PAUSE_MS);
    this.own({ dispose: () => clearTimeout(pause) });
    this.own(server.onDidChange(() => pause.refresh()));
    this.own(settings.onDidChange(refresh));
    this.own(this.view.onDidChangeVisibility(refresh));
  }

  getTreeItem(node: Node): vscode.TreeItem {
    return Object.assign(new vscode.TreeItem(''), node);
  }

  getChildren(node?: Node): vscode.ProviderResult<Node[]> {
    if (node) return node.children?.();
    const nodes = (isCi: boolean) =>
      this.environments.filter((it) => it.isCi === isCi).map((it) => this.environmentNode(it));
    const ci = nodes(true);
    // A chart may have sixty of these.
    const folder: Node = {
      id: 'ci',
      label: 'ci',
      description: String(ci.length),
      tooltip: 'Environments from the values files in ci/',
      iconPath: new vscode.ThemeIcon('beaker'),
      collapsibleState: Collapsed,
      children: () => ci,
    };
    return [...nodes(false), ...(ci.length > 0 ? [folder] : [])];
  }

  private async refresh(): Promise<void> {
    // Without charts the view is absent, and must learn of the first one.
    if (this.server.failure || (!this.view.visible && this.environments.length > 0)) return;
    const environments = await this.server.ask(requests.environments, {});
    const layers = await Promise.all([...this.listed.keys()].map((params) => this.layers(params)));
    const selected = this.settings.current.environment;
    const shown = [this.environments, [...this.listed.values()], this.selected];
    // Drawing the tree again flickers, and can swallow a click.
    if (isDeepStrictEqual([environments, layers, selected], shown)) return;
    this.environments = environments;
    this.selected = selected;
    this.listed.clear();
    this.changed.fire();
    const hasCharts = this.environments.length > 0;
    await vscode.commands.executeCommand('setContext', 'helmLayers.hasCharts', hasCharts);
  }

  /** A string says why there are none. */
  private layers(params: LayersParams): Promise<Layer[] | string> {
    return this.server.ask(requests.layers, params).catch(messageOf);
  }

  private async layerNodes(params: LayersParams): Promise<Node[]> {
    const layers = await this.layers(params);
    this.listed.set(params, layers);
    if (typeof layers !== 'string') return layers.map(layerNode);
    return [{ label: layers, iconPath: new vscode.ThemeIcon('error') }];
  }

  private environmentNode(environment: Environment): Node {
    const { name, targets } = environment;
    const isSelected = name === this.selected;
    return {
      id: JSON.stringify([name]),
      label: name,
      description: isSelected && 'selected',
      iconPath: new vscode.ThemeIcon(isSelected ? 'layers-active' : 'layers'),
      collapsibleState: isSelected ? Expanded : Collapsed,
      contextValue: isSelected ? 'selectedEnvironment' : 'environment',
      choice: { environment: name },
      children: () => targets.map((target) => this.targetNode(environment, target)),
    };
  }

  private targetNode({ name: environment }: Environment, target: Target): Node {
    const { label, kind, address, chart } = target;
    const source = vscode.Uri.parse(target.source);
    return {
      id: JSON.stringify([environment, chart, label, address]),
      label,
      description: address ?? kind,
      tooltip: `${label} ${address ?? kind}, from ${vscode.workspace.asRelativePath(source)}`,
      iconPath: new vscode.ThemeIcon(kind === 'release' ? 'package' : 'server-process'),
      collapsibleState: Collapsed,
      contextValue: 'target',
      choice: { environment, instance: address ?? undefined },
      source,
      children: () => this.layerNodes({ chart, environment, label, address }),
    };
  }
}

function layerNode({ kind, label, location, active }: Layer, rank: number, all: Layer[]): Node {
  const place = location && toLocation(location);
  const dim = new vscode.ThemeColor('disabledForeground');
  return {
    label,
    description: active ? kind : `${kind}, off`,
    tooltip: `${label}\n${kind}, layer ${rank + 1} of ${all.length}. Layers above win over those below.`,
    iconPath: active
      ? new vscode.ThemeIcon('symbol-file')
      : new vscode.ThemeIcon('circle-slash', dim),
    command: place
      ? {
          title: 'Open',
          command: 'vscode.open',
          arguments: [place.uri, { selection: place.range }],
        }
      : undefined,
  };
}
