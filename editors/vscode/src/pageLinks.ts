// Leads from a place in a page to its causes: the hover and the jumps.

import * as vscode from 'vscode';

import { pageParams, SCHEME } from './address';
import { fromPosition, toLocation } from './convert';
import { Owner } from './lifetime';
import { type PageSource, requests } from './protocol';
import type { Server } from './server';
import { toMarkdown } from './tables';

export class PageLinks extends Owner {
  private readonly offered = this.own(
    new vscode.EventEmitter<{ page: vscode.Uri; file: vscode.Uri }>(),
  );
  /** VS Code has asked where a jump would land. It does not tell whether the user takes it. */
  readonly onDidOfferJump = this.offered.event;

  constructor(private readonly server: Server) {
    super();
    const pages = { scheme: SCHEME };
    const jump =
      (pick: (found: PageSource) => PageSource['source'] | undefined) =>
      async (document: vscode.TextDocument, position: vscode.Position) => {
        const found = await this.causes(document, position);
        const place = found && pick(found);
        if (!place) return undefined;
        const location = toLocation(place);
        this.offered.fire({ page: document.uri, file: location.uri });
        return location;
      };
    // With more than one place VS Code would peek instead of jumping. The hover names them all.
    const provideDefinition = jump((found) => found.definition[0]);
    const provideDeclaration = jump((found) => found.source);
    const provideHover = async (document: vscode.TextDocument, position: vscode.Position) => {
      const found = await this.causes(document, position);
      return found && new vscode.Hover(toMarkdown(found.markdown));
    };
    this.own(vscode.languages.registerDefinitionProvider(pages, { provideDefinition }));
    this.own(vscode.languages.registerDeclarationProvider(pages, { provideDeclaration }));
    this.own(vscode.languages.registerHoverProvider(pages, { provideHover }));
  }

  async causes(
    { uri }: vscode.TextDocument,
    position: vscode.Position,
  ): Promise<PageSource | null> {
    const params = pageParams(uri);
    if (!params) return null;
    return this.server.ask(requests.pageSource, { ...params, position: fromPosition(position) });
  }
}
