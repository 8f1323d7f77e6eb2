//! Reads what the client sends.

use std::path::{Path, PathBuf};

use analysis::Settings;
use serde_json::Value as Json;
use tower_lsp_server::gen_lsp_types::{
    InitializeParams, Position, RootPath, TextDocumentPositionParams, Uri, WorkspaceFolders,
};
use tower_lsp_server::jsonrpc;
use values::Dialect;

use super::state::View;
use super::windows_uri;

/// Only `file:` URIs have one.
pub fn path(uri: &Uri) -> Option<PathBuf> {
    let path = match cfg!(windows) {
        true => windows_uri::path(&uri.0)?.into(),
        false => url::Url::parse(&uri.0)
            .ok()
            .filter(|url| url.scheme() == "file")?
            .to_file_path()
            .ok()?,
    };
    Some(chart::sources::normalize(&path))
}

/// Clients say "the end" with any huge number. An edit whose range did not fit the protocol's
/// integers would be read as one without a range, and replace the whole text.
pub fn clamp_positions(message: &mut Json) {
    match message {
        Json::Array(items) => items.iter_mut().for_each(clamp_positions),
        Json::Object(fields) => {
            for (name, field) in fields {
                match (name.as_str(), field.as_f64()) {
                    ("line" | "character", Some(number)) => *field = (number as i32).max(0).into(),
                    _ => clamp_positions(field),
                }
            }
        }
        _ => {}
    }
}

pub fn offset(view: &View, at: &TextDocumentPositionParams) -> Option<(PathBuf, usize)> {
    let path = path(&at.text_document.uri)?;
    let offset = offset_in(view, &path, at.position)?;
    Some((path, offset))
}

pub fn offset_in(view: &View, path: &Path, mut position: Position) -> Option<usize> {
    position.character = position.character.saturating_sub(view.mark_width(path, position.line));
    Some(view.encoding.offset(view.snapshot.sources.read(path).ok()?.lines(), position))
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
