// Starts the language server, keeps it told of the settings, and asks it questions.

import * as vscode from 'vscode';
import * as lsp from 'vscode-languageclient/node';

import { fromUri } from './convert';
import { Owner } from './lifetime';
import { log } from './log';
import { findProgram, PATH_SETTING } from './program';
import { changed, requests, type Targets } from './protocol';
import { SECTION, type Settings } from './settings';
import { toMarkdown } from './tables';
import { asNotification, messageOf } from './text';

/** Only files, which keeps previews and effective values from being taken for sources. */
const DOCUMENTS = [
  { scheme: 'file', language: 'helm' },
  { scheme: 'file', language: 'yaml' },
  { scheme: 'file', pattern: '**/*.{yaml,yml,tpl,gotmpl}' },
];

const STOPPED = 'The Helm Layers server has stopped. Its log may say why.';

class Client extends lsp.LanguageClient {
  /** The extension has commands of the same names as the server's, with VS Code's own views. */
  override registerFeature(feature: lsp.StaticFeature | lsp.DynamicFeature<unknown>): void {
    const method = 'registrationType' in feature && feature.registrationType.method;
    if (method !== lsp.ExecuteCommandRequest.method) super.registerFeature(feature);
  }

  protected override fillInitializeParams(params: lsp.InitializeParams): void {
    super.fillInitializeParams(params);
    params.capabilities.experimental = { helmLayersChanged: true };
  }
}

export class Server extends Owner {
  private readonly changed = this.own(new vscode.EventEmitter<void>());
  /** Any answer may be different now. */
  readonly onDidChange = this.changed.event;
  private client: Promise<Client | undefined> = Promise.resolve(undefined);
  private watch: lsp.Disposable | undefined;
  /** Why there is no server. */
  failure: string | undefined;

  constructor(
    private readonly extensionPath: string,
    private readonly settings: Settings,
  ) {
    super();
    this.own(settings.onDidChange(() => this.sendSettings()));
    this.own(vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()));
    this.own(
      vscode.workspace.onDidChangeConfiguration(async (event) => {
        if (event.affectsConfiguration(PATH_SETTING)) await this.restart();
      }),
    );
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
    this.changed.fire();
  }

  async stop(): Promise<void> {
    const client = await this.client;
    this.watch?.dispose();
    await client?.dispose().catch((error: unknown) => log.appendLine(messageOf(error)));
  }

  /** Waits for a start that is under way, and rejects if there is no server. */
  async ask<P, R>(type: lsp.RequestType<P, R, void>, params: P): Promise<R> {
    const client = await this.running();
    if (!client) throw new Error(this.failure ?? STOPPED);
    return client.sendRequest(type, params);
  }

  async targets(file: vscode.Uri): Promise<Targets | undefined> {
    if (file.scheme !== 'file' || !(await this.running())) return undefined;
    return this.ask(requests.targets, { textDocument: fromUri(file) });
  }

  private async running(): Promise<Client | undefined> {
    const client = await this.client;
    return client?.isRunning() ? client : undefined;
  }

  private async sendSettings(): Promise<void> {
    const client = await this.running();
    const settings = { [SECTION]: this.settings.current };
    await client?.sendNotification(lsp.DidChangeConfigurationNotification.type, { settings });
  }

  private async start(): Promise<Client | undefined> {
    try {
      const { command, cwd, version } = await findProgram(this.extensionPath);
      log.appendLine(`Starting ${version} from ${command}`);
      const run = { command, args: ['serve'], options: { cwd } };
      const client = new Client(SECTION, 'Helm Layers', run, this.clientOptions());
      client.onNotification(changed, () => this.changed.fire());
      await client.start();
      this.failure = undefined;
      // After a crash the client starts the server again, but only a few times.
      this.watch = client.onDidChangeState(({ newState }) => {
        this.failure = newState === lsp.State.Running ? undefined : STOPPED;
        this.changed.fire();
      });
      return client;
    } catch (error) {
      this.failure = `Helm Layers cannot start its server: ${messageOf(error)}`;
      void this.reportFailure(this.failure);
      return undefined;
    }
  }

  private clientOptions(): lsp.LanguageClientOptions {
    return {
      documentSelector: DOCUMENTS,
      outputChannel: log,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      initializationOptions: () => this.settings.current,
      middleware: {
        // The settings alone would undo the remembered choice, and `sendSettings` tells the server both.
        workspace: { configuration: ({ items }) => items.map(() => ({})) },
        provideHover: async (document, position, token, next) => {
          const hover = await next(document, position, token);
          const parts = hover?.contents.map((it) =>
            it instanceof vscode.MarkdownString ? toMarkdown(it.value) : it,
          );
          return parts && new vscode.Hover(parts, hover?.range);
        },
        // The preview and the pickers have buttons here. As actions they would put a light bulb on every line.
        provideCodeActions: async (document, range, context, token, next) => {
          const actions = await next(document, range, context, token);
          return actions?.filter((action) => action instanceof vscode.CodeAction && action.edit);
        },
        // The server's own notice waits for a pause in typing.
        didChange: async (event, next) => {
          await next(event);
          this.changed.fire();
        },
      },
    };
  }

  private async reportFailure(message: string): Promise<void> {
    log.appendLine(message);
    const [setPath, retry] = ['Set Server Path', 'Retry'];
    const picked = await vscode.window.showErrorMessage(asNotification(message), setPath, retry);
    if (picked === retry) await this.restart();
    if (picked === setPath) {
      await vscode.commands.executeCommand('workbench.action.openSettings', PATH_SETTING);
    }
  }
}
