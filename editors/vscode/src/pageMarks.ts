// Shows a page's target, its notes and whether it is stale, without moving any of its lines.

import * as vscode from 'vscode';

import { SCHEME, visiblePages } from './address';
import { Owner } from './lifetime';
import type { Pages } from './pages';
import { asLabel, asMarkdown } from './text';

const TOP = new vscode.Range(0, 0, 0, 0);

/** A lens drops an ordinary space after its icon. */
const titled = (icon: string, text: string) => `$(${icon})\u00a0${asLabel(text)}`;

export class PageMarks
  extends Owner
  implements vscode.CodeLensProvider, vscode.FileDecorationProvider
{
  private readonly dimmed = this.own(
    vscode.window.createTextEditorDecorationType({ opacity: '0.5' }),
  );
  private readonly lensesChanged = this.own(new vscode.EventEmitter<void>());
  readonly onDidChangeCodeLenses = this.lensesChanged.event;
  readonly onDidChangeFileDecorations: vscode.Event<vscode.Uri>;

  constructor(private readonly pages: Pages) {
    super();
    this.onDidChangeFileDecorations = pages.onDidChangeState;
    this.own(vscode.languages.registerCodeLensProvider({ scheme: SCHEME }, this));
    this.own(vscode.window.registerFileDecorationProvider(this));
    // VS Code drops its request for lenses when an editor loses the focus, as a page does on opening.
    this.own(vscode.window.onDidChangeActiveTextEditor(() => this.lensesChanged.fire()));
    this.own(vscode.window.onDidChangeVisibleTextEditors(() => this.dim()));
    this.own(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === SCHEME) this.dim();
      }),
    );
    this.own(
      pages.onDidChangeState(() => {
        this.dim();
        this.lensesChanged.fire();
      }),
    );
  }

  /** An error takes the place of the target's lens, so it needs no row of its own. */
  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const page = this.pages.get(uri);
    if (!page) return [];
    const remark = (icon: string, text: string) => ({
      title: titled(icon, text),
      command: 'workbench.actions.view.problems',
      tooltip: text,
    });
    const target = {
      title: titled('layers', page.target ?? 'No target'),
      command: 'helmLayers.selectTarget',
      tooltip: 'Select the environment or instance',
      arguments: [uri],
    };
    const first = page.error === undefined ? target : remark('warning', `Stale: ${page.error}`);
    const notes = page.notes.map((note) => remark('info', note));
    return [first, ...notes].map((command) => new vscode.CodeLens(TOP, command));
  }

  provideFileDecoration(uri: vscode.Uri): vscode.FileDecoration | undefined {
    if (!this.pages.get(uri)?.stale) return undefined;
    return new vscode.FileDecoration('!', 'Stale', new vscode.ThemeColor('list.warningForeground'));
  }

  private dim(): void {
    for (const { editor } of visiblePages()) {
      const { uri, lineCount } = editor.document;
      const page = this.pages.get(uri);
      const range = new vscode.Range(0, 0, lineCount, 0);
      const hoverMessage = new vscode.MarkdownString(`**Stale:** ${asMarkdown(page?.error ?? '')}`);
      editor.setDecorations(this.dimmed, page?.stale ? [{ range, hoverMessage }] : []);
    }
  }
}
