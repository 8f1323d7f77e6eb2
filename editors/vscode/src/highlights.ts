// Marks what the cursor's place matches on the other side of a page.

import * as vscode from 'vscode';

import { pageParams, visiblePages } from './address';
import { fromPosition, fromUri, toLocation, toRange } from './convert';
import { coalesced, Owner } from './lifetime';
import type { PageLinks } from './pageLinks';
import { requests } from './protocol';
import type { Server } from './server';

interface Match {
  editor: vscode.TextEditor;
  range: vscode.Range;
  /** The key under the cursor only lets this text appear. */
  condition: boolean;
}

export class Highlights extends Owner {
  private readonly written = this.own(
    vscode.window.createTextEditorDecorationType({
      backgroundColor: new vscode.ThemeColor('helmLayers.matchBackground'),
      overviewRulerColor: new vscode.ThemeColor('editorOverviewRuler.infoForeground'),
      overviewRulerLane: vscode.OverviewRulerLane.Center,
      borderRadius: '2px',
    }),
  );
  private readonly allowed = this.own(
    vscode.window.createTextEditorDecorationType({
      backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
      isWholeLine: true,
    }),
  );
  /** Each document's version when its cursor last moved, which tells typing from moving. */
  private readonly versions = new WeakMap<vscode.TextDocument, number>();
  /** Previews that have been scrolled to the cursor, as each is when it opens. */
  private readonly placed = new WeakSet<vscode.TextDocument>();
  private shouldReveal = false;

  constructor(
    private readonly server: Server,
    private readonly links: PageLinks,
  ) {
    super();
    const update = coalesced(() => this.update());
    this.own(vscode.window.onDidChangeActiveTextEditor(update));
    this.own(vscode.window.onDidChangeVisibleTextEditors(update));
    this.own(server.onDidChange(update));
    this.own(
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (pageParams(document.uri)) update();
      }),
    );
    this.own(
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
        if (textEditor !== vscode.window.activeTextEditor) return;
        const { document } = textEditor;
        this.shouldReveal = (this.versions.get(document) ?? 1) === document.version;
        this.versions.set(document, document.version);
        update();
      }),
    );
  }

  private async update(): Promise<void> {
    const [active, shouldReveal] = [vscode.window.activeTextEditor, this.shouldReveal];
    this.shouldReveal = false;
    const editors = vscode.window.visibleTextEditors;
    const matches = active ? await this.matches(active) : [];
    for (const editor of editors) {
      const own = matches.filter((match) => match.editor === editor);
      editor.setDecorations(
        this.written,
        own.filter((match) => !match.condition),
      );
      editor.setDecorations(
        this.allowed,
        own.filter((match) => match.condition),
      );
      const isNew = active?.document.uri.scheme === 'file' && !this.placed.has(editor.document);
      if (isNew) this.placed.add(editor.document);
      if (shouldReveal || isNew) reveal(editor, own);
    }
  }

  private matches(active: vscode.TextEditor): Promise<Match[]> {
    return pageParams(active.document.uri) ? this.inSources(active) : this.inPreviews(active);
  }

  private async inPreviews({ document, selection }: vscode.TextEditor): Promise<Match[]> {
    if (document.uri.scheme !== 'file') return [];
    const at = { textDocument: fromUri(document.uri), position: fromPosition(selection.active) };
    const previews = visiblePages().filter(({ params }) => params.kind === 'preview');
    const found = previews.map(async ({ editor, params }) => {
      const parts = await this.server.ask(requests.pageRanges, { ...params, at });
      return parts.map(({ range, condition }) => ({ editor, range: toRange(range), condition }));
    });
    return (await Promise.all(found)).flat();
  }

  private async inSources({ document, selection }: vscode.TextEditor): Promise<Match[]> {
    const found = await this.links.causes(document, selection.active);
    const places = [found?.source, found?.definition[0], ...(found?.via ?? [])].flatMap((it) =>
      it ? [toLocation(it)] : [],
    );
    return vscode.window.visibleTextEditors.flatMap((editor) => {
      const place = places.find(({ uri }) => uri.toString() === editor.document.uri.toString());
      return place ? [{ editor, range: place.range, condition: false }] : [];
    });
  }
}

/** Scrolls only if no match is in sight. */
function reveal(editor: vscode.TextEditor, matches: Match[]): void {
  const first = matches.find((match) => !match.condition) ?? matches[0];
  const isInSight = ({ range }: Match) => editor.visibleRanges.some((it) => it.intersection(range));
  if (first && !matches.some(isInSight)) {
    const start = first.range.start.with({ character: 0 });
    editor.revealRange(new vscode.Range(start, start), vscode.TextEditorRevealType.InCenter);
  }
}
