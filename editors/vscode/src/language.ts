// Gives the language `helm` to the files that the server calls templates. The manifest has no file
// patterns, since none can tell a chart's `templates/` from any other folder of that name.

import * as vscode from 'vscode';

import { coalesced, Owner } from './lifetime';
import type { Server } from './server';

const HELM = 'helm';
const DECLINED = 'filesInAnotherLanguage';

export class TemplateLanguage extends Owner {
  /** Open documents that have been seen as `helm`. */
  private readonly claimed = new WeakSet<vscode.TextDocument>();
  /** URIs that the user took out of `helm`. As in VS Code, that outlasts a reload but not closing the file. */
  private readonly declined: Set<string>;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    super();
    this.declined = new Set(memory.get<string[]>(DECLINED));
    const claimVisible = coalesced(async () => {
      await Promise.all(vscode.window.visibleTextEditors.map((it) => this.claim(it.document)));
    });
    // A file becomes a template when a `Chart.yaml` appears above it.
    this.own(server.onDidChange(claimVisible));
    this.own(vscode.window.onDidChangeVisibleTextEditors(claimVisible));
    this.own(vscode.workspace.onDidOpenTextDocument((document) => this.opened(document)));
    this.own(
      vscode.workspace.onDidCloseTextDocument((document) => {
        if (document.isClosed) this.setDeclined(document, false);
      }),
    );
    for (const document of vscode.workspace.textDocuments) void this.opened(document);
  }

  /** A change of language opens the same document again. */
  private async opened(document: vscode.TextDocument): Promise<void> {
    if (document.languageId === HELM) {
      this.claimed.add(document);
      this.setDeclined(document, false);
    } else if (this.claimed.has(document)) {
      this.setDeclined(document, true);
    } else {
      await this.claim(document);
    }
  }

  private async claim(document: vscode.TextDocument): Promise<void> {
    if (!this.isFree(document)) return;
    const targets = await this.server.targets(document.uri);
    if (targets?.isTemplate && this.isFree(document)) {
      await vscode.languages.setTextDocumentLanguage(document, HELM);
    }
  }

  private isFree(document: vscode.TextDocument): boolean {
    return (
      !document.isClosed &&
      document.languageId !== HELM &&
      !this.declined.has(document.uri.toString()) &&
      !isAssociated(document)
    );
  }

  private setDeclined({ uri }: vscode.TextDocument, isDeclined: boolean): void {
    const key = uri.toString();
    if (this.declined.has(key) === isDeclined) return;
    if (isDeclined) this.declined.add(key);
    else this.declined.delete(key);
    void this.memory.update(DECLINED, [...this.declined]);
  }
}

/** Whether the document has its language from `files.associations`. */
function isAssociated(document: vscode.TextDocument): boolean {
  const associations = vscode.workspace.getConfiguration('files').get('associations', {});
  return Object.entries<string>(associations).some(([glob, language]) => {
    const pattern = glob.includes('/') ? glob : `**/${glob}`;
    return vscode.languages.match({ language, pattern }, document) > 0;
  });
}
