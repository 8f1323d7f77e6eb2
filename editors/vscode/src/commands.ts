// The commands of the palette, the menus, the tree, and the server's lenses and code actions.

import * as vscode from 'vscode';

import { pageParams, sourceOf } from './address';
import { compare } from './compare';
import { log } from './log';
import type { Pages } from './pages';
import type { Pane } from './pane';
import { environmentItems, instanceItems, pick } from './pickers';
import type { PageKind } from './protocol';
import type { Server } from './server';
import { type Choice, SECTION, type Settings } from './settings';
import { asNotification, messageOf } from './text';
import type { Node } from './tree';

/** A menu passes a URI, the server its text, and the palette nothing. */
type Subject = vscode.Uri | string | undefined;

export function registerCommands(
  server: Server,
  settings: Settings,
  pages: Pages,
  panes: Record<PageKind, Pane>,
): vscode.Disposable[] {
  const resolve = async (subject: Subject) => {
    const uri =
      typeof subject === 'string'
        ? vscode.Uri.parse(subject)
        : (subject ?? vscode.window.activeTextEditor?.document.uri);
    const targets = uri && (await server.targets(sourceOf(uri)));
    if (!targets?.target || !uri) {
      throw new Error(server.failure ?? 'Open a template or a values file of a chart first.');
    }
    return { source: sourceOf(uri), targets, kind: pageParams(uri)?.kind };
  };
  const choose = (choice?: Choice) => {
    if (choice) settings.choose(choice);
  };
  const show = (kind: PageKind) => async (subject: Subject) => {
    await panes[kind].show((await resolve(subject)).source);
  };
  const showNode = (kind: PageKind) => async (node: Node) => {
    choose(node.choice);
    await show(kind)(node.source);
  };
  const compareIn = (fixed?: PageKind) => async (subject: Subject) => {
    const { source, targets, kind } = await resolve(subject);
    await compare(pages, source, fixed ?? kind ?? 'preview', targets);
  };

  const commands: Record<string, (...args: never[]) => unknown> = {
    showPreview: show('preview'),
    showValues: show('values'),
    compareEnvironments: compareIn(),
    compareValues: compareIn('values'),
    async selectTarget(subject: Subject) {
      const { targets } = await resolve(subject);
      const prompt = `Select the environment${targets.instance ? ' or instance' : ''}`;
      choose(await pick(prompt, [...environmentItems(targets), ...instanceItems(targets)]));
    },
    async selectEnvironment(subject: Subject, environment?: string) {
      const items = async () => environmentItems((await resolve(subject)).targets);
      choose(environment ? { environment } : await pick('Select the environment', await items()));
    },
    async selectInstance(subject: Subject, instance?: string) {
      const items = async () => instanceItems((await resolve(subject)).targets);
      choose(instance ? { instance } : await pick('Select the instance', await items()));
    },
    restartServer: () => server.restart(),
    showLog: () => log.show(),
    'tree.select': (node: Node) => choose(node.choice),
    'tree.showPreview': showNode('preview'),
    'tree.showValues': showNode('values'),
  };
  return Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`${SECTION}.${name}`, async (...args: never[]) => {
      try {
        await run(...args);
      } catch (error) {
        void vscode.window.showWarningMessage(asNotification(messageOf(error)));
      }
    }),
  );
}
