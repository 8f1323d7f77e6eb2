//! Reads what the client sends.

use std::path::PathBuf;

use analysis::Settings;
use serde_json::Value as Json;
use tower_lsp_server::gen_lsp_types::{
    InitializeParams, RootPath, TextDocumentPositionParams, Uri, WorkspaceFolders,
};
use tower_lsp_server::jsonrpc;
use values::Dialect;

use super::state::View;

/// Only `file:` URIs have one.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let url = url::Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?;
    Some(chart::sources::normalize(&url.to_file_path().ok()?))
}

pub fn offset(view: &View, at: &TextDocumentPositionParams) -> Option<(PathBuf, usize)> {
    let path = path(&at.text_document.uri)?;
    let mut position = at.position;
    position.character = position.character.saturating_sub(view.mark_width(&path, position.line));
    let offset = view.encoding.offset(view.snapshot.sources.read(&path).ok()?.lines(), position);
    Some((path, offset))
}

#[expect(deprecated, reason = "some clients name their one folder only in these fields")]
pub fn folders(params: &InitializeParams) -> Vec<PathBuf> {
    match (
        &params.workspace_folders_initialize_params.workspace_folders,
        &params.root_uri,
        &params.root_path,
    ) {
        (Some(WorkspaceFolders::WorkspaceFolderList(folders)), ..) if !folders.is_empty() => {
            folders.iter().filter_map(|folder| path(&folder.uri)).collect()
        }
        (_, Some(root), _) => path(root).into_iter().collect(),
        (_, _, Some(RootPath::String(root))) => vec![root.into()],
        _ => Vec::new(),
    }
}

/// Takes the keys that `section` has; null or an empty string resets one.
pub fn update_settings(settings: &mut Settings, section: &Json) {
    let text = |key: &str| {
        section.get(key).map(|value| match value {
            Json::String(text) => Some(text.clone()).filter(|text| !text.is_empty()),
            Json::Number(number) => Some(number.to_string()),
            _ => None,
        })
    };
    if let Some(environment) = text("environment") {
        settings.environment = environment;
    }
    if let Some(instance) = text("instance") {
        settings.instance = instance;
    }
    if let Some(version) = text("helmVersion") {
        settings.helm = version.as_deref().and_then(Dialect::of_helm);
    }
}

/// For a request that has no answer without one.
pub fn file(uri: &Uri) -> jsonrpc::Result<PathBuf> {
    path(uri).ok_or_else(|| jsonrpc::Error::invalid_params("the document must be a file"))
}
