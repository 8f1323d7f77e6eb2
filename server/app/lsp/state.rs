//! What the server knows now, and the frozen view of it that a request works on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use analysis::Snapshot;
use chart::sources::Change;

use super::capabilities::OfClient;
use super::documents::Document;
use super::position::Encoding;
use super::preview_files::Mirror;

/// Cloning it is cheap, and gives a view that later edits do not touch.
#[derive(Clone)]
pub struct View {
    pub snapshot: Snapshot,
    pub documents: Arc<BTreeMap<PathBuf, Document>>,
    pub encoding: Encoding,
    pub client: Arc<OfClient>,
    pub mirror: Arc<Mirror>,
}

pub struct State {
    pub view: View,
    /// Stops the background work on the view before this one.
    pub superseded: Arc<AtomicBool>,
    pub is_shut_down: bool,
}

impl View {
    /// The columns that a byte order mark takes on `line`, if the client left one in the text. A file has none.
    pub fn mark_width(&self, path: &Path, line: u32) -> u32 {
        let has_mark = line == 0
            && self
                .documents
                .get(path)
                .is_some_and(|document| document.text.starts_with("\u{feff}".as_bytes()));
        if has_mark { self.encoding.width('\u{feff}') } else { 0 }
    }
}

impl State {
    pub fn apply(&mut self, changes: impl IntoIterator<Item = Change>) {
        self.view.snapshot.sources = self.view.snapshot.sources.updated(changes);
    }

    /// Sets or, with `None`, forgets an open document.
    pub fn set_document(&mut self, path: &Path, document: Option<Document>) {
        let documents = Arc::make_mut(&mut self.view.documents);
        let change = match document {
            Some(document) => Change::Edited(
                path.into(),
                documents.entry(path.into()).insert_entry(document).get().text.clone(),
            ),
            None => {
                documents.remove(path);
                Change::Closed(path.into())
            }
        };
        self.apply([change]);
    }

    pub fn supersede(&mut self) {
        std::mem::take(&mut self.superseded).store(true, Ordering::Relaxed);
    }
}
