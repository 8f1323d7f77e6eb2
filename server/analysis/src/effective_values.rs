//! All effective values of a target as YAML, with the origin of each.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use chart::Resolved;
use values::cause::Link;
use values::formats::yaml;
use values::{Cause, Draft, Result, Span, Value, ValuePath};

pub struct ValuesLine {
    /// Without its line end.
    pub text: String,
    /// The first key that it spells, or whose value it holds.
    pub key: Option<ValuePath>,
    /// Where the value is set, on the one line of each that can take a comment.
    pub origin: Option<Span>,
}

/// Keys and origins are only found if `is_traced`.
pub fn values_lines(resolved: &Resolved, is_traced: bool) -> Result<Vec<ValuesLine>> {
    let mut draft = Draft::default();
    let cause = is_traced.then(|| Cause::root(&resolved.values));
    yaml::write(&Value::thaw(&resolved.values, cause), &mut draft)?;
    let (text, cause) = draft.finish();
    let pieces = match cause.as_ref().map(Cause::link) {
        Some(Link::Pieces(pieces)) => &pieces[..],
        _ => &[],
    };
    let line_end = |offset: usize| {
        text[offset..].find_byte(b'\n').map_or(text.len(), |length| offset + length)
    };

    // Both are by the end of their line.
    let (mut keys, mut origins) = (BTreeMap::new(), BTreeMap::new());
    for same in pieces.chunk_by(|a, b| a.cause.subject().path() == b.cause.subject().path()) {
        let Some(key) = same[0].cause.subject().path() else { continue };
        let first = line_end(same[0].range.start as usize);
        let last = line_end(same[same.len() - 1].range.end as usize - 1);
        let leaf = resolved.values.at(&key).filter(|node| node.children().next().is_none());
        keys.entry(first).or_insert(key);
        // A comment may follow a leaf's last line, or the header of a literal block, and nothing else.
        let Some(leaf) = leaf else { continue };
        let is_block = leaf.as_text().is_some_and(|text| text.contains(&b'\n'))
            && text[..first].trim_end_with(|last| "+-0123456789".contains(last)).ends_with(b"|");
        origins.insert(if is_block { first } else { last }, leaf.origin.key);
    }
    let mut start = 0;
    let line = |line: &[u8]| {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        let end = start + line.len();
        start = end + 1;
        ValuesLine {
            text: line.to_str_lossy().into(),
            key: keys.range(..=end).next_back().map(|(_, key)| key.clone()),
            origin: origins.get(&end).copied().filter(|origin| *origin != Span::NONE),
        }
    };
    Ok(text.lines_with_terminator().map(line).collect())
}
