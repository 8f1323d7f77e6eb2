// A VS Code window, seen from two sides: its page, as a user has it, and its extension API.

import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import type * as net from 'node:net';
import * as path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import type { Locator, Page } from 'playwright-core';
import type * as vscode from 'vscode';

const PATIENCE_MS = 30_000;

export interface Editor {
  scheme: string;
  path: string;
  language: string;
  text: string;
  column: number | undefined;
  topLine: number;
  cursorLine: number;
  isActive: boolean;
}

/** Repeats `check` until it passes, and fails with its last error. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(50);
    }
  }
}

export class Window {
  private socket: net.Socket | undefined;
  private readonly replies = new EventEmitter();

  constructor(
    readonly page: Page,
    readonly folder: string,
    private readonly driver: net.Server,
    readonly close: () => Promise<void>,
  ) {
    page.setDefaultTimeout(PATIENCE_MS);
  }

  /** Waits for the extension host that `navigate` starts. */
  async load(navigate: () => Promise<unknown>): Promise<void> {
    const connected = once(this.driver, 'connection', {
      signal: AbortSignal.timeout(3 * PATIENCE_MS),
    });
    const [[socket]] = (await Promise.all([connected, navigate()])) as [[net.Socket], unknown];
    this.socket = socket.unref();
    createInterface(socket)
      .on('error', () => socket.destroy())
      .on('line', (line) => {
        const reply = JSON.parse(line) as { id: string };
        this.replies.emit(reply.id, reply);
      });
  }

  /** Runs `code` in the extension host. It sees nothing but its parameters. */
  async evaluate<T, A>(
    code: (api: typeof vscode, argument: A) => T,
    argument?: A,
  ): Promise<Awaited<T>> {
    const id = randomUUID();
    const replied = once(this.replies, id, { signal: AbortSignal.timeout(PATIENCE_MS) });
    this.socket?.write(`${JSON.stringify({ id, code: code.toString(), argument })}\n`);
    const [{ value, error }] = (await replied) as [{ value: Awaited<T>; error?: string }];
    if (error) throw new Error(error);
    return value;
  }

  async run(...command: [string, ...unknown[]]): Promise<void> {
    await this.evaluate(async (api, args) => {
      await api.commands.executeCommand(...args);
    }, command);
  }

  /** For a command that waits for the user, or never returns. */
  async begin(command: string): Promise<void> {
    await this.evaluate((api, name) => void api.commands.executeCommand(name), command);
  }

  async configure(key: string, value: unknown): Promise<void> {
    await this.evaluate(
      (api, it) => api.workspace.getConfiguration().update(it.key, it.value, true),
      { key, value },
    );
  }

  /** Opens a file on the left, with the cursor after the first `text`. */
  async open(file: string, text = ''): Promise<void> {
    await this.evaluate(
      async (api, it) => {
        const document = await api.workspace.openTextDocument(it.file);
        const editor = await api.window.showTextDocument(document, api.ViewColumn.One);
        const start = document.getText().indexOf(it.text);
        if (start < 0) throw new Error(`${it.file} lacks ${it.text}`);
        const cursor = document.positionAt(start + it.text.length);
        editor.selection = new api.Selection(cursor, cursor);
        editor.revealRange(editor.selection, api.TextEditorRevealType.InCenterIfOutsideViewport);
      },
      { file: path.join(this.folder, file), text },
    );
  }

  editors(): Promise<Editor[]> {
    return this.evaluate((api) =>
      api.window.visibleTextEditors.map((editor) => ({
        scheme: editor.document.uri.scheme,
        path: editor.document.uri.path,
        language: editor.document.languageId,
        text: editor.document.getText(),
        column: editor.viewColumn,
        topLine: editor.visibleRanges[0]?.start.line ?? 0,
        cursorLine: editor.selection.active.line,
        isActive: editor === api.window.activeTextEditor,
      })),
    );
  }

  async active(): Promise<Editor> {
    return (await this.editors()).find((it) => it.isActive) ?? assert.fail('no editor is active');
  }

  /** Waits for a visible page whose text matches. */
  pageWith(pattern: RegExp): Promise<Editor> {
    return eventually(async () => {
      const pages = (await this.editors()).filter((it) => it.scheme === 'helm-layers');
      const texts = pages.map((it) => it.text).join('\n\n');
      return (
        pages.find((it) => pattern.test(it.text)) ??
        assert.fail(`no ${pattern.source} in:\n${texts}`)
      );
    });
  }

  /** An editor group, counted from 1. */
  group(column: number): Locator {
    return this.page.locator('.editor-group-container').nth(column - 1);
  }

  /** Clicks on the start of `text`, where the editor has drawn it. */
  async click(column: number, text: string, modifier?: 'Control'): Promise<void> {
    const token = this.group(column).locator('.view-line').getByText(text).first();
    // Lines are redrawn as their colours arrive.
    const point = await eventually(() =>
      token.evaluate((element, wanted) => {
        const node = element.firstChild as Text;
        const start = node.data.replaceAll('\u00a0', ' ').indexOf(wanted);
        const range = new Range();
        range.setStart(node, start);
        range.setEnd(node, start + 1);
        const { x, y, width, height } = range.getBoundingClientRect();
        if (width === 0) throw new Error(`${wanted} is not drawn`);
        return { x: x + width, y: y + height / 2 };
      }, text),
    );
    if (modifier) await this.page.keyboard.down(modifier);
    await this.page.mouse.click(point.x, point.y);
    if (modifier) await this.page.keyboard.up(modifier);
  }

  async pick(label: string): Promise<void> {
    const picker = this.page.locator('.quick-input-widget:visible');
    await picker.locator('.quick-input-box input').fill(label);
    await picker.locator('.monaco-list-row.focused', { hasText: label }).waitFor();
    await this.page.keyboard.press('Enter');
    await picker.waitFor({ state: 'detached' });
  }

  get status(): Locator {
    return this.page.locator('[id="helm-layers.helm-layers.target"]');
  }

  /** Shows the hover at the cursor, once it holds `text`. */
  hover(text: string): Promise<Locator> {
    return eventually(async () => {
      await this.page.keyboard.press('Escape');
      await this.run('editor.action.showHover');
      const hover = this.page.locator('.monaco-hover:visible', { hasText: text });
      await hover.waitFor({ timeout: 3000 });
      return hover;
    });
  }

  /** Drops unsaved edits, and closes every editor and notification. */
  async reset(): Promise<void> {
    await this.page.keyboard.press('Escape');
    await this.evaluate(async (api) => {
      for (const document of api.workspace.textDocuments.filter((it) => it.isDirty)) {
        await api.window.showTextDocument(document, api.ViewColumn.One);
        await api.commands.executeCommand('workbench.action.files.revert');
      }
      await api.commands.executeCommand('workbench.action.closeAllGroups');
      await api.commands.executeCommand('notifications.clearAll');
    });
  }
}
