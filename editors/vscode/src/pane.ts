// The one tab beside the source that shows a kind of page, and follows the file being edited.

import * as path from 'node:path/posix';
import * as vscode from 'vscode';

import { pageParams, sourceOf, visiblePages } from './address';
import { fromUri } from './convert';
import { coalesced, Owner } from './lifetime';
import type { PageLinks } from './pageLinks';
import type { Pages } from './pages';
import type { PageKind } from './protocol';
import type { Server } from './server';
import { SECTION } from './settings';

interface PageTab {
  tab: vscode.Tab;
  uri: vscode.Uri;
}

export class Pane extends Owner {
  /** Where jumps from the page lead. Following the user there would take away the line that they asked about. */
  private readonly destinations = new Set<string>();

  constructor(
    private readonly kind: PageKind,
    private readonly server: Server,
    private readonly pages: Pages,
    links: PageLinks,
  ) {
    super();
    const keepUp = coalesced(() => this.rename());
    this.own(pages.onDidChangeState(keepUp));
    this.own(vscode.window.onDidChangeActiveTextEditor(coalesced(() => this.follow())));
    this.own(links.onDidOfferJump(({ file }) => this.destinations.add(file.toString())));
  }

  async show(source: vscode.Uri): Promise<void> {
    const { uri } = await this.pages.prepare({ textDocument: fromUri(source), kind: this.kind });
    this.destinations.clear();
    const beside = this.tab() ?? pageTabs()[0];
    if (beside) await this.replace(uri, beside.tab.group);
    else await openBeside(uri);
  }

  /** Tabs are looked up each time, since the user moves and closes them and VS Code restores them. */
  private tab(): PageTab | undefined {
    return pageTabs().find(({ uri }) => pageParams(uri)?.kind === this.kind);
  }

  private async follow(): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !this.wouldFollow(editor)) return;
    const targets = await this.server.targets(editor.document.uri);
    if (!targets?.target) return;
    const params = { textDocument: fromUri(editor.document.uri), kind: this.kind };
    const { uri, page } = await this.pages.prepare(params);
    const shown = this.tab();
    if (!shown || editor !== vscode.window.activeTextEditor || !this.wouldFollow(editor)) return;
    this.destinations.clear();
    // Most files of a chart have the same values, and its layers the same preview.
    const isSame = page.text === this.pages.get(shown.uri)?.text;
    await this.replace(uri, shown.tab.group, isSame ? placeIn(shown) : undefined);
  }

  private wouldFollow({ document, viewColumn }: vscode.TextEditor): boolean {
    const [shown, file] = [this.tab(), document.uri.toString()];
    return (
      shown?.tab.isActive === true &&
      viewColumn !== undefined &&
      viewColumn !== shown.tab.group.viewColumn &&
      sourceOf(shown.uri).toString() !== file &&
      !this.destinations.has(file) &&
      vscode.workspace.getConfiguration(SECTION).get('followActiveEditor', true)
    );
  }

  /** An instance's files are named after it, so another target can mean another name. */
  private async rename(): Promise<void> {
    const shown = this.tab();
    const page = shown && this.pages.get(shown.uri);
    if (!shown?.tab.isActive || !page || page.stale) return;
    if (page.name === path.basename(shown.uri.path)) return;
    const { uri } = await this.pages.prepare({
      textDocument: fromUri(sourceOf(shown.uri)),
      kind: this.kind,
    });
    if (this.tab()?.tab === shown.tab) await this.replace(uri, shown.tab.group, placeIn(shown));
  }

  private async replace(
    uri: vscode.Uri,
    { viewColumn }: vscode.TabGroup,
    place?: vscode.Range,
  ): Promise<void> {
    const options = { viewColumn, preserveFocus: true, preview: false };
    const editor = await vscode.window.showTextDocument(uri, options);
    if (place) editor.revealRange(place, vscode.TextEditorRevealType.InCenter);
    const outdated = pageTabs().filter(
      (other) =>
        pageParams(other.uri)?.kind === this.kind && other.uri.toString() !== uri.toString(),
    );
    await vscode.window.tabGroups.close(
      outdated.map(({ tab }) => tab),
      true,
    );
  }
}

/** The line in the middle of a page's editor, unless that is at its top. */
function placeIn({ uri }: PageTab): vscode.Range | undefined {
  const shown = visiblePages().find(
    ({ editor }) => editor.document.uri.toString() === uri.toString(),
  );
  const visible = shown?.editor.visibleRanges[0];
  if (!visible?.start.line) return undefined;
  const middle = Math.round((visible.start.line + visible.end.line) / 2);
  return new vscode.Range(middle, 0, middle, 0);
}

function pageTabs(): PageTab[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) =>
      tab.input instanceof vscode.TabInputText ? [{ tab, uri: tab.input.uri }] : [],
    )
    .filter(({ uri }) => {
      const params = pageParams(uri);
      // A page with an environment of its own is a side of a comparison.
      return params !== undefined && params.environment === undefined;
    });
}

/** A group of its own is locked, so that jumps and other files open beside the page and not over it. */
async function openBeside(uri: vscode.Uri): Promise<void> {
  const source = vscode.window.activeTextEditor;
  const viewColumn = source ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
  await vscode.window.showTextDocument(uri, { viewColumn, preview: false });
  if (!source) return;
  if (pageTabs()[0]?.tab.group.tabs.length === 1) {
    await vscode.commands.executeCommand('workbench.action.lockEditorGroup');
  }
  // A side of the diff editor has no column, and showing its document would leave the comparison.
  if (source.viewColumn) await vscode.window.showTextDocument(source.document, source.viewColumn);
}
