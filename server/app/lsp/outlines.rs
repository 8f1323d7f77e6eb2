//! The requests that describe a whole file: symbols, folds, selections, highlights, tokens and hints.

use analysis::TokenKind;
use serde_json::{Value as Json, json};
use tower_lsp_server::gen_lsp_types::*;

use super::state::View;
use super::{from_lsp, to_lsp};

pub const TOKEN_TYPES: [(TokenKind, &str); 8] = [
    (TokenKind::Keyword, "keyword"),
    (TokenKind::Function, "function"),
    (TokenKind::Variable, "variable"),
    (TokenKind::Property, "property"),
    (TokenKind::String, "string"),
    (TokenKind::Number, "number"),
    (TokenKind::Comment, "comment"),
    (TokenKind::Operator, "operator"),
];

fn kind(symbol: &analysis::DocumentSymbol) -> SymbolKind {
    match symbol.kind {
        analysis::SymbolKind::Chart => SymbolKind::Package,
        analysis::SymbolKind::Define => SymbolKind::Function,
        analysis::SymbolKind::Variable => SymbolKind::Variable,
        analysis::SymbolKind::Key => SymbolKind::Property,
    }
}

fn nested(view: &View, symbol: &analysis::DocumentSymbol) -> Json {
    let children: Vec<Json> = symbol.children.iter().map(|child| nested(view, child)).collect();
    let [range, selection] = [symbol.span, symbol.name_span].map(|span| to_lsp::range(view, span));
    json!({"name": symbol.name, "kind": kind(symbol), "range": range, "selectionRange": selection, "children": children})
}

fn flat(view: &View, symbol: &analysis::DocumentSymbol) -> Vec<Json> {
    let own = to_lsp::location(view, symbol.span)
        .map(|location| json!({"name": symbol.name, "kind": kind(symbol), "location": location}));
    own.into_iter().chain(symbol.children.iter().flat_map(|child| flat(view, child))).collect()
}

pub fn document_symbols(view: &View, uri: &Uri) -> Option<DocumentSymbolResponse> {
    let symbols = analysis::document_symbols(&view.snapshot, &from_lsp::path(uri)?);
    let converted =
        match view.client.has("/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
            true => symbols.iter().map(|symbol| nested(view, symbol)).collect(),
            false => symbols.iter().flat_map(|symbol| flat(view, symbol)).collect(),
        };
    serde_json::from_value(converted).ok()
}

pub fn workspace_symbols(view: &View, query: &str) -> Option<WorkspaceSymbolResponse> {
    serde_json::from_value(
        analysis::workspace_symbols(&view.snapshot, query)
            .iter()
            .flat_map(|symbol| flat(view, symbol))
            .collect(),
    )
    .ok()
}

pub fn folds(view: &View, uri: &Uri) -> Option<Vec<FoldingRange>> {
    let fold = |(first, last): (usize, usize)| FoldingRange {
        start_line: first as u32,
        end_line: last as u32,
        ..Default::default()
    };
    Some(analysis::folds(&view.snapshot, &from_lsp::path(uri)?).into_iter().map(fold).collect())
}

pub fn selections(view: &View, params: &SelectionRangeParams) -> Option<Vec<SelectionRange>> {
    let at =
        |position: &Position| {
            let place = TextDocumentPositionParams {
                text_document: params.text_document.clone(),
                position: *position,
            };
            let (path, offset) = from_lsp::offset(view, &place)?;
            let ranges = analysis::selections(&view.snapshot, &path, offset)
                .into_iter()
                .rev()
                .filter_map(|span| to_lsp::range(view, span));
            let innermost = ranges.fold(None, |parent: Option<SelectionRange>, range| {
                Some(SelectionRange { range, parent: parent.map(Box::new) })
            });
            Some(innermost.unwrap_or(SelectionRange {
                range: Range::new(*position, *position),
                parent: None,
            }))
        };
    params.positions.iter().map(at).collect()
}

pub fn highlights(view: &View, at: &TextDocumentPositionParams) -> Option<Vec<DocumentHighlight>> {
    let (path, offset) = from_lsp::offset(view, at)?;
    let spans = analysis::highlights(&view.snapshot, &path, offset).into_iter();
    Some(
        spans
            .filter_map(|span| {
                Some(DocumentHighlight { range: to_lsp::range(view, span)?, kind: None })
            })
            .collect(),
    )
}

pub fn tokens(view: &View, uri: &Uri) -> Option<SemanticTokens> {
    let mut last = Position::new(0, 0);
    let encode = |(span, kind)| {
        let Range { start, end } = to_lsp::range(view, span)?;
        let previous = std::mem::replace(&mut last, start);
        Some(SemanticToken {
            delta_line: start.line - previous.line,
            delta_start: start.character
                - if start.line == previous.line { previous.character } else { 0 },
            length: end.character - start.character,
            token_type: TOKEN_TYPES.iter().position(|(known, _)| *known == kind)? as u32,
            token_modifiers_bitset: 0,
        })
    };
    Some(SemanticTokens {
        result_id: None,
        data: analysis::tokens(&view.snapshot, &from_lsp::path(uri)?)
            .into_iter()
            .filter_map(encode)
            .collect(),
    })
}

pub fn hints(view: &View, params: &InlayHintParams) -> Option<Vec<InlayHint>> {
    let path = from_lsp::path(&params.text_document.uri)?;
    let [start, end] = [params.range.start, params.range.end]
        .map(|position| from_lsp::offset_in(view, &path, position));
    let (start, end) = (start?, end?);
    let convert = |hint: analysis::Hint| {
        serde_json::from_value(json!({"position": to_lsp::range(view, hint.after)?.end, "label": hint.text, "paddingLeft": true})).ok()
    };
    Some(
        analysis::hints(&view.snapshot, &path, start.min(end)..start.max(end))
            .into_iter()
            .filter_map(convert)
            .collect(),
    )
}
