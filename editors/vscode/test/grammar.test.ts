// Runs the grammar in the engine that VS Code uses, from this package's folder.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import * as oniguruma from 'vscode-oniguruma';
import * as textmate from 'vscode-textmate';

const grammarPath = 'syntaxes/helm.tmLanguage.json';
const wasm = readFileSync('node_modules/vscode-oniguruma/release/onig.wasm');
const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(new Uint8Array(wasm).buffer).then(() => oniguruma),
  loadGrammar: () =>
    Promise.resolve(textmate.parseRawGrammar(readFileSync(grammarPath, 'utf8'), grammarPath)),
});

/** Checks the innermost scope of the last token with each text. `source` is plain text. */
async function check(template: string, expected: Record<string, string>): Promise<void> {
  const grammar = await registry.loadGrammar('source.helm');
  assert.ok(grammar);
  const scopes = new Map<string, string | undefined>();
  let state = textmate.INITIAL;
  for (const line of template.split('\n')) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    for (const token of tokens) {
      scopes.set(
        line.slice(token.startIndex, token.endIndex).trim(),
        token.scopes.at(-1)?.replace(/\.helm$/, ''),
      );
    }
    state = ruleStack;
  }
  assert.deepEqual(
    Object.fromEntries(Object.keys(expected).map((text) => [text, scopes.get(text)])),
    expected,
  );
  assert.equal(state.depth, 1, 'a rule is still open at the end');
}

test('the parts of an action', () =>
  check('{{- range $i, $port := .Values.end | default (list -1.5 nil .) -}}', {
    '{{-': 'punctuation.section.embedded.begin',
    range: 'keyword.control',
    $port: 'variable.other.readwrite',
    ':=': 'keyword.operator',
    Values: 'support.class.builtin',
    end: 'variable.other.property',
    default: 'support.function',
    '-1.5': 'constant.numeric',
    nil: 'constant.language',
    '.': 'variable.language.dot',
    '-}}': 'punctuation.section.embedded.end',
  }));

test('a minus without a space is a sign', () => check('{{-3}}', { '-3': 'constant.numeric' }));

test('braces in strings and comments end nothing', () =>
  check('{{ printf "a}}%s\\"" `b\n{{c}}` upper }}\n{{- /* d }}\ne: {{ f }}\n*/ -}}\ng: 1', {
    'a}}': 'string.quoted.double',
    '%s': 'constant.other.placeholder',
    '{{c}}': 'string.quoted.other.raw',
    upper: 'support.function',
    'e: {{ f }}': 'comment.block',
    g: 'entity.name.tag',
  }));

test('actions run in keys, quotes and comments', () =>
  check('- app/{{ lower "a: b" }}-id: "x{{ upper "y" }}z" # why {{ trim }}\n{{ title }}.conf: |-', {
    'app/': 'entity.name.tag',
    lower: 'support.function',
    '-id': 'entity.name.tag',
    upper: 'support.function',
    z: 'string.quoted.double',
    why: 'comment.line.number-sign',
    trim: 'support.function',
    '.conf': 'entity.name.tag',
    '|-': 'keyword.control.flow.block-scalar',
  }));

test('half-YAML does not reach the next line', () =>
  check('a: "open\nb: [{{ if .c }}\n  d: \'open\n{{ end }}\n"e: f": true\nport: 80', {
    b: 'entity.name.tag',
    d: 'entity.name.tag',
    end: 'keyword.control',
    '"e: f"': 'entity.name.tag',
    true: 'constant.language',
    '80': 'constant.numeric',
  }));

test('a half-typed action ends at the next one', () =>
  check('a: {{ include "open\nb: {{ .c }}\nd: 1', {
    c: 'variable.other.property',
    d: 'entity.name.tag',
  }));

test('other formats stay calm', () =>
  check('echo don\'t ${#list} http://host:80/#top\n<port id="{{ .id }}"/>\n{"size":{{ .size }}}', {
    "echo don't ${#list} http://host:80/#top": 'source',
    id: 'variable.other.property',
    size: 'variable.other.property',
  }));
