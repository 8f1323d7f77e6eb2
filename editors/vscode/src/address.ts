// The URI of a page: a preview or the effective values, as a read-only document.

import * as vscode from 'vscode';

import type { PageKind, PageParams } from './protocol';

export const SCHEME = 'helm-layers';

const TITLES: Record<PageKind, string> = { preview: 'Preview', values: 'Effective' };

/** The path gives the page its language, and the manifest shows `title` on its tab. */
export function pageUri(params: PageParams, name: string): vscode.Uri {
  const query = JSON.stringify({ title: `${TITLES[params.kind]} ${name}`, params });
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
}

/** Undefined for any document that is not a page. */
export function pageParams(uri: vscode.Uri): PageParams | undefined {
  if (uri.scheme !== SCHEME) return undefined;
  return (JSON.parse(uri.query) as { params: PageParams }).params;
}

/** The file that a page shows, or else the document itself. */
export function sourceOf(uri: vscode.Uri): vscode.Uri {
  const params = pageParams(uri);
  return params ? vscode.Uri.parse(params.textDocument.uri) : uri;
}

export function visiblePages(): { editor: vscode.TextEditor; params: PageParams }[] {
  return vscode.window.visibleTextEditors.flatMap((editor) => {
    const params = pageParams(editor.document.uri);
    return params ? [{ editor, params }] : [];
  });
}
