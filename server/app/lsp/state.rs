//! What the server knows now, and the frozen view of it that a request works on.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use analysis::Snapshot;
use chart::File;
use chart::sources::Change;
use tower_lsp_server::gen_lsp_types::Range;
use values::FileId;

use super::capabilities::OfClient;
use super::documents::Document;
use super::position::{Encoding, Ruler};
use super::preview_files::Mirror;
use super::publish::Published;

/// Cloning it is cheap, and gives a view that later edits do not touch.
#[derive(Clone)]
pub struct View {
    pub snapshot: Snapshot,
    pub documents: Arc<BTreeMap<PathBuf, Document>>,
    pub encoding: Encoding,
    pub client: Arc<OfClient>,
    pub mirror: Arc<Mirror>,
    pub published: Arc<Published>,
    pub rulers: Rulers,
}

/// For the files that an answer has placed something in. A clone starts empty, as its files may change.
#[derive(Default)]
pub struct Rulers(Mutex<HashMap<FileId, (Arc<File>, Ruler)>>);

impl Clone for Rulers {
    fn clone(&self) -> Rulers {
        Rulers::default()
    }
}

pub struct State {
    pub view: View,
    /// Stops the background work on the view before this one.
    pub superseded: Arc<AtomicBool>,
    pub is_shut_down: bool,
    /// The settings as the client last gave them when it was asked.
    pub pulled: serde_json::Value,
}

impl View {
    pub fn range_in(&self, file: &Arc<File>, range: std::ops::Range<usize>) -> Range {
        let mut rulers = self.rulers.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (file, ruler) =
            rulers.entry(file.id).or_insert_with(|| (file.clone(), self.encoding.ruler()));
        ruler.range(file.text(), file.lines(), range)
    }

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
