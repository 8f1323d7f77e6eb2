//! Finds a field by indentation alone, in text that need not be valid or even rendered.

use std::ops::Range;

use bstr::ByteSlice;
use chart::File;
use chart::sources::Storage;
use values::{FileId, Step};

use super::Field;
use crate::completion::in_yaml::Cursor;
use crate::layout::Layout;

/// Stands for what an action prints.
const FILLER: u8 = b'~';

/// The template's own YAML, with every offset kept. Gives `None` if `offset` is in an action.
pub fn without_actions(template: &[u8], offset: usize) -> Option<Vec<u8>> {
    let mut text = template.to_vec();
    for action in actions(template) {
        if action.start < offset && offset < action.end {
            return None;
        }
        let line_start = text[..action.start].rfind_byte(b'\n').map_or(0, |at| at + 1);
        let inside = template[action.clone()].trim_start_with(|it| "{- ".contains(it));
        let word = inside.fields_with(|it| !it.is_alphabetic()).next().unwrap_or_default();
        let is_silent = inside.starts_with(b"/*")
            || ["if", "else", "end", "with", "range"].iter().any(|it| it.as_bytes() == word);
        let starts_line = text[line_start..action.start].trim().is_empty()
            && !template[action.end..].starts_with(b":");
        let filler = if is_silent || starts_line { b' ' } else { FILLER };
        text[action.clone()].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = filler);
        // What a define holds has nothing to do with the text above it.
        if inside.starts_with(b"define ") && line_start == action.start {
            text[action.start..action.start + 3].fill(b'-');
        }
    }
    Some(text)
}

/// An action that is not closed ends with its line.
fn actions(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let next = move |from: usize| {
        let start = from + text[from..].find("{{")?;
        let rest = &text[start + 2..];
        let length = match rest.trim_start_with(|it| "- ".contains(it)).starts_with(b"/*") {
            true => rest.find("*/").and_then(|at| Some(at + rest[at..].find("}}")? + 2)),
            false => {
                rest.find("}}").filter(|at| !rest[..*at].contains_str("\n{{")).map(|at| at + 2)
            }
        };
        Some(start..start + 2 + length.or(rest.find_byte(b'\n')).unwrap_or(rest.len()))
    };
    std::iter::successors(next(0), move |last| next(last.end))
}

/// What is being typed at `offset`, and in which field. The cursor's range is one in `text`.
pub fn field_at(text: &[u8], offset: usize) -> Option<(Field, Cursor)> {
    let start = text[..offset].rfind("\n---").map_or(0, |at| at + 1);
    let end = text[offset..].find("\n---").map_or(text.len(), |at| offset + at);
    let document = &text[start..end];
    let file = File::new(FileId::NONE, Default::default(), Storage::Argument, document.into());
    let mut cursor = Cursor::at(&file, offset - start)?;
    cursor.range = cursor.range.start + start..cursor.range.end + start;

    let layout = Layout::of(document);
    let word = |parent: Option<usize>, key: &str| {
        let entry = &layout.0[layout.child(parent, &Step::key(key))?];
        let value = document[entry.key.end..entry.end].fields().nth(1)?;
        let is_known = !value.contains(&FILLER);
        is_known.then(|| value.trim_with(|it| "\"'".contains(it)).to_str_lossy().into_owned())
    };
    let (resource, path) = match &cursor.path[..] {
        [items, index @ Step::Index(_), rest @ ..] if word(None, "kind")?.ends_with("List") => {
            (Some(layout.child(Some(layout.child(None, items)?), index)?), rest)
        }
        path => (None, path),
    };
    let [api_version, kind] =
        ["apiVersion", "kind"].map(|it| word(resource, it).unwrap_or_default());
    Some((Field { api_version, kind, path: path.into() }, cursor))
}
