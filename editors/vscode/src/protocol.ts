// The server's own requests, as docs/protocol.md describes them.

import {
  type Location,
  NotificationType,
  type Position,
  type Range,
  RequestType,
  type TextDocumentIdentifier,
  type TextDocumentPositionParams,
} from 'vscode-languageclient/node';

export type PageKind = 'preview' | 'values';

export interface PageParams {
  textDocument: TextDocumentIdentifier;
  kind: PageKind;
  environment?: string;
}

export interface Page {
  target: string | null;
  name: string;
  text: string;
  stale: boolean;
  error?: string;
  notes: string[];
}

export interface PageSource {
  markdown: string;
  source: Location | null;
  via: Location[];
  definition: Location[];
}

export interface Targets {
  target: string | null;
  environment: string | null;
  instance: string | null;
  isTemplate: boolean;
  environments: string[];
  instances: { chart: string; address: string }[];
}

export interface Environment {
  name: string;
  isCi: boolean;
  targets: Target[];
}

export interface Target {
  label: string;
  kind: 'release' | 'instance';
  address: string | null;
  /** The URI of its `Chart.yaml`. */
  chart: string;
  source: string;
}

export interface LayersParams {
  chart: string;
  environment: string;
  label: string;
  address: string | null;
}

export interface Layer {
  kind: string;
  label: string;
  location: Location | null;
  active: boolean;
}

const request = <Params, Result>(name: string) =>
  new RequestType<Params, Result, void>(`helmLayers/${name}`);

export const requests = {
  page: request<PageParams, Page>('page'),
  pageSource: request<PageParams & { position: Position }, PageSource | null>('pageSource'),
  pageRanges: request<
    PageParams & { at: TextDocumentPositionParams },
    { range: Range; condition: boolean }[]
  >('pageRanges'),
  targets: request<{ textDocument: TextDocumentIdentifier }, Targets>('targets'),
  environments: request<object, Environment[]>('environments'),
  layers: request<LayersParams, Layer[]>('layers'),
};

export const changed = new NotificationType<unknown>('helmLayers/changed');
