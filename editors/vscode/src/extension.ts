// Puts the parts together. The server decides; they only show its answers.

import type * as vscode from 'vscode';

import { registerCommands } from './commands';
import { Highlights } from './highlights';
import { TemplateLanguage } from './language';
import { log } from './log';
import { PageLinks } from './pageLinks';
import { PageMarks } from './pageMarks';
import { Pages } from './pages';
import { Pane } from './pane';
import { Server } from './server';
import { Settings } from './settings';
import { StatusBar } from './statusBar';
import { Tree } from './tree';

let server: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const settings = new Settings(context.workspaceState);
  server = new Server(context.extensionPath, settings);
  const started = server.restart();
  const pages = new Pages(server);
  const links = new PageLinks(server);
  const panes = {
    preview: new Pane('preview', server, pages, links),
    values: new Pane('values', server, pages, links),
  };
  context.subscriptions.push(
    log,
    settings,
    server,
    pages,
    links,
    ...Object.values(panes),
    new PageMarks(pages),
    new Highlights(server, links),
    new TemplateLanguage(server, context.workspaceState),
    new StatusBar(server, settings),
    new Tree(server, settings),
    ...registerCommands(server, settings, pages, panes),
  );
  await started;
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
