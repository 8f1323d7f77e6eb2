// Holds the text of each open page, and keeps the visible ones current.

import * as vscode from 'vscode';

import { pageParams, pageUri, SCHEME, visiblePages } from './address';
import { coalesced, Owner } from './lifetime';
import { type Page, type PageParams, requests } from './protocol';
import type { Server } from './server';
import { messageOf } from './text';

const BLANK: Page = { target: null, name: 'preview.yaml', text: '', stale: false, notes: [] };

export class Pages extends Owner implements vscode.TextDocumentContentProvider {
  private readonly pages = new Map<string, Page>();
  private readonly textChanged = this.own(new vscode.EventEmitter<vscode.Uri>());
  /** VS Code applies the new text as small edits, which keeps the scroll position and the cursor. */
  readonly onDidChange = this.textChanged.event;
  private readonly stateChanged = this.own(new vscode.EventEmitter<vscode.Uri>());
  /** Anything about a page but its text has changed. */
  readonly onDidChangeState = this.stateChanged.event;

  constructor(private readonly server: Server) {
    super();
    const refresh = coalesced(async () => {
      await Promise.all(visiblePages().map((it) => this.load(it.editor.document.uri, it.params)));
    });
    this.own(vscode.workspace.registerTextDocumentContentProvider(SCHEME, this));
    this.own(server.onDidChange(refresh));
    this.own(vscode.window.onDidChangeVisibleTextEditors(refresh));
    this.own(
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => {
        if (isClosed) this.pages.delete(uri.toString());
      }),
    );
  }

  get(uri: vscode.Uri): Page | undefined {
    return this.pages.get(uri.toString());
  }

  /** Renders a page, so that its URI can be shown. */
  async prepare(params: PageParams): Promise<{ uri: vscode.Uri; page: Page }> {
    const page = await this.server.ask(requests.page, params);
    const uri = pageUri(params, page.name);
    this.store(uri, page);
    return { uri, page };
  }

  async provideTextDocumentContent(uri: vscode.Uri): Promise<string | undefined> {
    const params = pageParams(uri);
    // A tab that VS Code restores has not been prepared.
    if (params && !this.get(uri)) await this.load(uri, params);
    return this.get(uri)?.text;
  }

  private async load(uri: vscode.Uri, params: PageParams): Promise<void> {
    const page = await this.server.ask(requests.page, params).catch((error: unknown) => ({
      ...(this.get(uri) ?? BLANK),
      stale: true,
      error: messageOf(error),
    }));
    this.store(uri, page);
  }

  private store(uri: vscode.Uri, page: Page): void {
    const before = this.get(uri);
    this.pages.set(uri.toString(), page);
    if (before && before.text !== page.text) this.textChanged.fire(uri);
    const state = (of?: Page) => JSON.stringify({ ...of, text: undefined });
    if (state(before) !== state(page)) this.stateChanged.fire(uri);
  }
}
