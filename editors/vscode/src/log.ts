// The output channel that the extension and the server share.

import * as vscode from 'vscode';

export const log = vscode.window.createOutputChannel('Helm Layers');
