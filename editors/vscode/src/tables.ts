// VS Code draws a hover's table with centred headings and no gap between its columns.

import * as vscode from 'vscode';

const RULE = /^\|(-+\|)+$/;
const FENCE = /^(`{3,}|~{3,})/;

/** The server's Markdown, untrusted, with its tables aligned left and spaced out. */
export function toMarkdown(markdown: string): vscode.MarkdownString {
  let fence: string | undefined;
  const lines = markdown.split('\n').map((line) => {
    const mark = FENCE.exec(line)?.[0];
    if (fence) {
      if (mark?.startsWith(fence)) fence = undefined;
      return line;
    }
    fence = mark;
    if (RULE.test(line)) return line.replaceAll('|-', '|:-');
    // A bar inside a cell is escaped, so none has a space before it.
    return line.startsWith('|') ? line.replace(/ \|(?!$)/g, ' &ensp;|') : line;
  });
  return new vscode.MarkdownString(lines.join('\n'));
}
