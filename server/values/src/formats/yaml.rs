//! YAML as Helm reads and writes it: version 1.1, by way of JSON.

mod anchors;
mod compose;
mod detour;
mod documents;
mod emit;
mod events;
mod fault;
mod key_order;
#[allow(unsafe_code)]
mod libyaml;
mod page;
mod plain;
mod quoting;
mod scalar;
mod source;
mod syntax_error;
#[cfg(test)]
mod tests;
mod timestamp;

use std::borrow::Cow;

use compose::Keep;
use source::Source;

use crate::{FileId, Node, Result};

pub use documents::{read_documents, read_values};
pub use emit::{write, write_pretty};

/// The Go type that numbers get.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numbers {
    /// `float64`, as in a chart's `values.yaml`.
    Float,
    /// `json.Number`, as in a group's files.
    Json,
    /// `int64`, `uint64` or `float64`, whichever the spelling calls for.
    Exact,
    /// As `Exact`, for a Go struct with text fields at these paths, in which `*` is any key or
    /// index. A number there becomes text before it meets JSON, so it may be `.inf` or `.nan`.
    TextAt(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reading {
    pub numbers: Numbers,
    /// Otherwise the later of two equal keys wins.
    pub refuses_duplicates: bool,
    /// Whether [`read_values`] merges all documents; otherwise it reads the first.
    pub merges_documents: bool,
}

impl Reading {
    /// How Helm reads text that is not a values file.
    const RENDERED: Reading =
        Reading { numbers: Numbers::Float, refuses_duplicates: false, merges_documents: false };
}

/// A file's text without its byte order mark, and as UTF-8 if the mark says UTF-16.
/// All spans count in this text.
pub fn decode(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
    }
}

/// The first document, or null if there is none. Whatever follows it is not checked.
pub fn read(file: FileId, text: &[u8], reading: Reading) -> Result<Node> {
    Ok(compose::document(Source::new(file, text, 0), reading, Keep::All)?)
}

/// As [`read`], for a template's `fromYaml`, which hands Helm's wording of an error to the chart.
pub fn read_rendered(text: &[u8]) -> Result<Node, String> {
    compose::document(Source::new(FileId::NONE, text, 0), Reading::RENDERED, Keep::All)
        .map_err(|fault| fault.helm_wording())
}

/// Accepts what [`read`] accepts, but of a map builds only `apiVersion`, `kind` and `metadata`,
/// in any letter case.
pub fn check_manifest(text: &[u8]) -> Result<Node> {
    let numbers =
        Numbers::TextAt(&["apiVersion", "kind", "metadata.name", "metadata.annotations.*"]);
    let reading = Reading { numbers, ..Reading::RENDERED };
    Ok(compose::document(Source::new(FileId::NONE, text, 0), reading, Keep::Head)?)
}
