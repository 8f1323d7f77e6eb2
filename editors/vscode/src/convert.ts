// Converts between the protocol's places and VS Code's.

import * as vscode from 'vscode';
import type * as lsp from 'vscode-languageclient/node';

export function toRange({ start, end }: lsp.Range): vscode.Range {
  return new vscode.Range(start.line, start.character, end.line, end.character);
}

export function toLocation({ uri, range }: lsp.Location): vscode.Location {
  return new vscode.Location(vscode.Uri.parse(uri), toRange(range));
}

export function fromPosition({ line, character }: vscode.Position): lsp.Position {
  return { line, character };
}

export function fromUri(uri: vscode.Uri): lsp.TextDocumentIdentifier {
  return { uri: uri.toString() };
}
