//! The requests that help to change text: completion, signature help, rename and code actions.

use std::collections::HashMap;

use analysis::{CompletionKind, Edit};
use serde_json::json;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, Result};
use values::{Problem, Span};

use super::capabilities::ACTION_LITERALS;
use super::state::View;
use super::{fixes, from_lsp, to_lsp};

pub fn completions(view: &View, at: &TextDocumentPositionParams) -> Option<CompletionResponse> {
    let (path, offset) = from_lsp::offset(view, at)?;
    let file = view.snapshot.sources.read(&path).ok()?.id;
    let takes_snippets = view.client.has("/textDocument/completion/completionItem/snippetSupport");
    // Other clients know only the kinds of the protocol's first version.
    let takes_any_kind = view.client.has("/textDocument/completion/completionItemKind/valueSet");
    let convert = |(position, found): (usize, analysis::Completion)| {
        let is_snippet = found.kind == CompletionKind::Snippet;
        let documentation = Some(found.documentation).filter(|text| !text.is_empty());
        // The protocol wants one line, and for it a lone CR ends a line too.
        let range = to_lsp::range(view, Span::new(file, found.range))
            .filter(|range| range.start.line == range.end.line)?;
        let item = CompletionItem {
            label: found.label,
            kind: Some(match found.kind {
                CompletionKind::Key => CompletionItemKind::Field,
                CompletionKind::Object if takes_any_kind => CompletionItemKind::Struct,
                CompletionKind::Object => CompletionItemKind::Class,
                CompletionKind::Variable => CompletionItemKind::Variable,
                CompletionKind::Function => CompletionItemKind::Function,
                CompletionKind::Define => CompletionItemKind::Reference,
                CompletionKind::File => CompletionItemKind::File,
                CompletionKind::Value => CompletionItemKind::Value,
                CompletionKind::Snippet => CompletionItemKind::Snippet,
            }),
            detail: Some(found.detail).filter(|text| !text.is_empty()),
            documentation: documentation.map(|text| {
                to_lsp::markup(
                    view,
                    "/textDocument/completion/completionItem/documentationFormat",
                    text,
                )
                .into()
            }),
            sort_text: Some(format!("{position:05}")),
            filter_text: found.filter,
            insert_text_format: is_snippet.then_some(InsertTextFormat::Snippet),
            text_edit: Some(TextEdit { range, new_text: found.text }.into()),
            ..Default::default()
        };
        (takes_snippets || !is_snippet).then_some(item)
    };
    Some(
        analysis::completions(&view.snapshot, &path, offset)
            .into_iter()
            .enumerate()
            .filter_map(convert)
            .collect::<Vec<_>>()
            .into(),
    )
}

pub fn signature(view: &View, at: &TextDocumentPositionParams) -> Option<SignatureHelp> {
    let (path, offset) = from_lsp::offset(view, at)?;
    let found = analysis::signature(&view.snapshot, &path, offset)?;
    let takes = |feature: &str| {
        view.client.has(&format!("/textDocument/signatureHelp/signatureInformation/{feature}"))
    };
    let parameter =
        |range: &std::ops::Range<usize>| match takes("parameterInformation/labelOffsetSupport") {
            true => json!({"label": [range.start, range.end]}),
            false => json!({"label": found.label[range.clone()]}),
        };
    // Any number would mark a parameter, since one out of range means the first.
    let parameters: Option<Vec<_>> =
        found.active.map(|_| found.parameters.iter().map(parameter).collect());
    let signature =
        json!({"label": found.label, "documentation": found.summary, "parameters": parameters});
    let help = json!({"signatures": [signature], "activeSignature": 0, "activeParameter": found.active.unwrap_or(0)});
    serde_json::from_value(help).ok()
}

fn refusal(view: &View, problem: &Problem) -> Error {
    let message =
        format!("Cannot rename: {}", analysis::show::problem(&view.snapshot.sources, problem));
    to_lsp::refusal(message)
}

pub fn prepare_rename(
    view: &View,
    at: &TextDocumentPositionParams,
) -> Result<Option<PrepareRenameResult>> {
    let Some((path, offset)) = from_lsp::offset(view, at) else { return Ok(None) };
    let span = analysis::renamable(&view.snapshot, &path, offset)
        .map_err(|problem| refusal(view, &problem))?;
    Ok(span.and_then(|span| to_lsp::range(view, span)).map(Into::into))
}

pub fn rename(
    view: &View,
    at: &TextDocumentPositionParams,
    name: &str,
) -> Result<Option<WorkspaceEdit>> {
    let Some((path, offset)) = from_lsp::offset(view, at) else { return Ok(None) };
    let edits = analysis::rename(&view.snapshot, &path, offset, name)
        .map_err(|problem| refusal(view, &problem))?;
    Ok(workspace_edit(view, edits))
}

pub fn actions(view: &View, params: &CodeActionParams) -> Option<Vec<CodeActionResponse>> {
    let at = TextDocumentPositionParams {
        text_document: params.text_document.clone(),
        position: params.range.start,
    };
    let (path, offset) =
        from_lsp::offset(view, &at).filter(|_| view.client.has(ACTION_LITERALS))?;
    let is_wanted = |kind: &str| {
        params.context.only.as_ref().is_none_or(|kinds| {
            kinds
                .iter()
                .any(|wanted| json!(wanted).as_str().is_some_and(|wanted| is_within(kind, wanted)))
        })
    };
    let convert = |action: analysis::Action| {
        let kind = Some(if action.is_fix { "quickfix" } else { "refactor.rewrite" })
            .filter(|kind| is_wanted(kind))?;
        serde_json::from_value::<CodeAction>(json!({"title": action.title, "kind": kind, "edit": workspace_edit(view, vec![action.edit])?})).ok().map(Into::into)
    };
    let fix = |offer: &fixes::Offer| {
        let edit = workspace_edit(view, offer.fix.edits.clone())?;
        let action = json!({"title": offer.fix.title, "kind": "quickfix", "edit": edit, "diagnostics": [offer.diagnostic]});
        serde_json::from_value::<CodeAction>(action).ok().filter(|_| is_wanted("quickfix"))
    };
    let fixes: Vec<CodeAction> = fixes::offered(view, params).into_iter().filter_map(fix).collect();
    let mut others = analysis::actions(&view.snapshot, &path, offset);
    others.retain(|action| fixes.iter().all(|fix| fix.title != action.title));
    Some(fixes.into_iter().map(Into::into).chain(others.into_iter().filter_map(convert)).collect())
}

/// Kinds form a tree, with dots between its levels and the empty kind at its root.
fn is_within(kind: &str, wanted: &str) -> bool {
    wanted.is_empty() || format!("{kind}.").starts_with(&format!("{wanted}."))
}

/// With versions where the client takes them, so that it refuses edits to text that has moved on.
/// Gives `None` if a file is missing and the client cannot create one.
fn workspace_edit(view: &View, edits: Vec<Edit>) -> Option<WorkspaceEdit> {
    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    let mut operations = Vec::new();
    let mut needs_operations = view.client.has("/workspace/workspaceEdit/documentChanges");
    for same in analysis::show::group_by(edits, |edit| edit.path.clone()) {
        let file = view.snapshot.sources.read(&same[0].path).ok();
        let uri = file
            .as_ref()
            .map_or_else(|| to_lsp::uri(&same[0].path), |file| to_lsp::file_uri(view, file))?;
        let convert = |edit: Edit| {
            let range = file
                .as_ref()
                .and_then(|file| to_lsp::range(view, Span::new(file.id, edit.range)))
                .unwrap_or_default();
            TextEdit { range, new_text: edit.text }
        };
        let edits: Vec<TextEdit> = same.into_iter().map(convert).collect();
        let version = view
            .documents
            .values()
            .find(|document| document.uri == uri)
            .map(|document| document.version);
        if file.is_none() {
            if !view.client.lists("/workspace/workspaceEdit/resourceOperations", "create") {
                return None;
            }
            needs_operations = true;
            operations
                .push(json!({"kind": "create", "uri": uri, "options": {"ignoreIfExists": true}}));
        }
        operations.push(json!({"textDocument": {"uri": uri, "version": version}, "edits": edits}));
        changes.insert(uri, edits);
    }
    match needs_operations {
        true => serde_json::from_value(json!({"documentChanges": operations})).ok(),
        false => Some(WorkspaceEdit { changes: Some(changes), ..Default::default() }),
    }
}
