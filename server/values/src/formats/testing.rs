//! What the tests of all formats share.

use super::json::{self, Style};
use super::yaml::{self, Numbers, Reading};
use crate::cause::Link;
use crate::{Cause, Draft, FileId, Node, Result, Value};

pub const FILE: FileId = FileId(0);

pub const CHART: Reading =
    Reading { numbers: Numbers::Float, refuses_duplicates: false, merges_documents: false };

type Writer = fn(&Value, &mut Draft) -> Result<()>;

pub fn node(text: &str) -> Node {
    yaml::read(FILE, text.as_bytes(), CHART).unwrap()
}

pub fn value(text: &str) -> Value {
    Value::thaw(&node(text), None)
}

pub fn written(write: Writer, value: &Value) -> Result<String> {
    let mut out = Draft::default();
    write(value, &mut out).map(|()| String::from_utf8(out.bytes).unwrap())
}

pub fn as_json(node: &Node) -> String {
    written(|value, out| json::write(value, out, Style::Raw), &Value::thaw(node, None)).unwrap()
}

/// The key and the value that a node's origin points at.
pub fn source<'a>(text: &'a str, node: &Node) -> (&'a str, &'a str) {
    (&text[node.origin.key.range()], &text[node.origin.value_span().range()])
}

/// Each attributed part of the output, as `text <- path`, with `@offset` if it is a copy.
pub fn attributions(write: Writer, text: &str) -> Vec<String> {
    let (node, mut out) = (node(text), Draft::default());
    write(&Value::thaw(&node, Some(Cause::root(&node))), &mut out).unwrap();
    let (bytes, cause) = out.finish();
    let Some(Link::Pieces(pieces)) = cause.as_ref().map(Cause::link) else { return Vec::new() };
    let described = pieces.iter().map(|piece| {
        let part = bytes[piece.range.start as usize..piece.range.end as usize].escape_ascii();
        let offset = piece.offset.map(|offset| format!(" @{offset}")).unwrap_or_default();
        format!("{part} <- {}{offset}", piece.cause.subject().path().unwrap())
    });
    described.collect()
}
