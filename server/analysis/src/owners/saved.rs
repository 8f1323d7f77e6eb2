//! Reads saved output of `kubectl get --show-managed-fields`.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use chart::{File, Sources};
use kube::LiveObject;
use values::formats::json;
use values::formats::yaml::{self, Reading};
use values::{Problem, Result};

use crate::symbol::LENIENT;

const HOW: &str = "save the objects with `kubectl get … -o yaml --show-managed-fields`";

pub fn live_at(sources: &Sources, path: &Path) -> Result<Arc<Vec<LiveObject>>> {
    sources.memo(&format!("live objects in {path:?}"), |sources| {
        live_in(&*sources.read(path)?, &sources.display(path)).map(Arc::new)
    })
}

/// A problem names its line in words and has no span, since a snippet might show a Secret's data.
pub fn live_in(file: &File, name: &str) -> Result<Vec<LiveObject>> {
    let mut objects = Vec::new();
    for range in documents(file.text()) {
        let found = objects_in(file, &file.text()[range.clone()]).map_err(|problem| {
            let offset = range.start + problem.span.map_or(0, |span| span.start as usize);
            let line = file.lines().number_of(offset) + 1;
            Problem::new(format!("{name}:{line}: {}", problem.message)).help(HOW)
        });
        objects.extend(found?);
    }
    let lack = match objects.iter().any(|object| !object.managers.is_empty()) {
        true => return Ok(objects),
        false if objects.is_empty() => "holds no objects",
        false => "has no `managedFields`, which kubectl prints only with --show-managed-fields",
    };
    Err(Problem::new(format!("{name} {lack}")).help(HOW))
}

fn objects_in(file: &File, text: &[u8]) -> Result<Vec<LiveObject>> {
    let mut document = match text.trim_start().first() {
        Some(b'{' | b'[') => json::read(file.id, text)?,
        _ => yaml::read(file.id, text, Reading { refuses_duplicates: true, ..LENIENT })?,
    };
    document.make_numbers_floats();
    if document.is_null() { Ok(Vec::new()) } else { LiveObject::all_in(&document) }
}

/// Outputs that were appended with `>>` have no `---` between them.
fn documents(text: &[u8]) -> Vec<Range<usize>> {
    let (mut starts, mut offset, mut has_version) = (vec![0], 0, false);
    let is_json_list = text.trim_start().starts_with(b"[");
    for line in text.lines_with_terminator().filter(|_| !is_json_list) {
        let is_version = line.starts_with(b"apiVersion:");
        if line.starts_with(b"---") || line.starts_with(b"{") || (is_version && has_version) {
            starts.push(offset);
            has_version = false;
        }
        has_version |= is_version;
        offset += line.len();
    }
    starts.push(text.len());
    starts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}
