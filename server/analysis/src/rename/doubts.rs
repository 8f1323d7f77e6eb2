//! Places that may use a name, though the flow cannot tell. A rename must not pass them by.

use bstr::ByteSlice;
use chart::{File, Sources};
use values::{Problem, Result, Span};

use crate::outline::Outline;
use crate::subject::Reader;

/// Where `tpl` renders text that could not be followed, that may be any file of the chart, any
/// string of a layer or any string in a template.
pub fn in_unfollowed_text(
    sources: &Sources,
    Reader { resolved, flow }: &Reader,
    name: &[u8],
) -> Result<()> {
    let Some(call) = flow.unfollowed_texts.first() else { return Ok(()) };
    let whole = |file: &File| vec![Span::new(file.id, 0..file.text().len())];
    let charts = resolved.tree.chart.with_subcharts();
    let read = |file: &chart::ChartFile| {
        file.read(sources).ok().filter(|file| file.text().contains_str(name))
    };
    let files = charts
        .iter()
        .flat_map(|chart| &chart.files)
        .filter(|file| !file.name.ends_with(".md"))
        .filter_map(read);
    let layers = resolved.layers.iter().filter_map(|layer| sources.file(layer.file()));
    let strings = charts
        .iter()
        .flat_map(|chart| &chart.templates)
        .filter_map(read)
        .flat_map(|file| Outline::of(file.template()).strings);
    let is_known = |found: &Span| {
        flow.reads.keys().chain(flow.others.keys()).chain(flow.calls.keys()).any(|known| {
            known.file == found.file && known.range().contains(&(found.start as usize))
        })
    };
    let mut mentions = files
        .chain(layers)
        .flat_map(|file| whole(&file))
        .chain(strings)
        .flat_map(|text| in_actions(sources, text, name));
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
