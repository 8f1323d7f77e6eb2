//! Places that may use a name, though the flow cannot tell. A rename must not pass them by.

use bstr::ByteSlice;
use chart::Sources;
use values::{Problem, Result, Span};

use crate::flow::loose_texts;
use crate::subject::Reader;

pub fn in_unfollowed_text(
    sources: &Sources,
    Reader { resolved, flow }: &Reader,
    name: &[u8],
) -> Result<()> {
    let Some(call) = flow.unfollowed_texts.first() else { return Ok(()) };
    let is_known = |found: &Span| {
        flow.reads.keys().chain(flow.others.keys()).chain(flow.calls.keys()).any(|known| {
            known.file == found.file && known.range().contains(&(found.start as usize))
        })
    };
    let texts = loose_texts(sources, resolved, flow);
    let mut mentions = texts.into_iter().flat_map(|(_, text)| in_actions(sources, text, name));
    match mentions.find(|found| !is_known(found)) {
        Some(found) => Err(Problem::at(found, "this text may be rendered as a template")
            .related(*call, "by this `tpl`")),
        None => Ok(()),
    }
}

/// Where `name` follows a dot or a quote between double braces.
fn in_actions(sources: &Sources, text: Span, name: &[u8]) -> Vec<Span> {
    let Some(file) = sources.file(text.file) else { return Vec::new() };
    let written = file.slice(text);
    let is_use = |at: &usize| {
        let (before, after) = (&written[..*at], written.get(at + name.len()));
        before.last().is_some_and(|byte| b".\"`".contains(byte))
            && after.is_none_or(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_')
            && before.rfind("{{") > before.rfind("}}")
    };
    written
        .find_iter(name)
        .filter(is_use)
        .map(|at| {
            Span::new(file.id, text.start as usize + at..text.start as usize + at + name.len())
        })
        .collect()
}
