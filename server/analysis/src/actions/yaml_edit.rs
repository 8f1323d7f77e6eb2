//! Adds and removes keys in a YAML file, and leaves the rest of its text as it is.

use std::path::Path;

use bstr::ByteSlice;
use chart::{File, Sources};
use values::formats::{json, yaml};
use values::{Draft, Map, Node, Route, Step, Value, ValuePath};

use crate::edit::Edit;
use crate::layout::Layout;
use crate::show;
use crate::symbol::LENIENT;

/// Gives `None` if the file has the key already, or if anything else in it would change, as it would
/// through an alias of the map.
pub fn insertion(sources: &Sources, path: &Path, key: &ValuePath, value: &Value) -> Option<Edit> {
    let edit = text_of_insertion(sources, path, key, value)?;
    let Ok(file) = sources.read(path) else { return Some(edit) };
    let text =
        [&file.text()[..edit.range.start], edit.text.as_bytes(), &file.text()[edit.range.end..]]
            .concat();
    let (old, new) = (file.values(LENIENT).ok()?, yaml::read_values(file.id, &text, LENIENT).ok()?);
    let shown = |node: &Node| show::as_yaml(&Value::thaw(node, None));
    let beside = |document: &Node, depth: usize| -> Vec<_> {
        let children = document.at(&key[..depth]).into_iter().flat_map(Node::children);
        children
            .filter(|(step, _)| *step != key[depth])
            .map(|(step, child)| (step, shown(child)))
            .collect()
    };
    let keeps_text =
        value.as_text().is_none_or(|text| new.at(key).and_then(Node::as_text) == Some(text));
    (keeps_text && (0..key.len()).all(|depth| beside(&old, depth) == beside(&new, depth)))
        .then_some(edit)
}

fn text_of_insertion(
    sources: &Sources,
    path: &Path,
    key: &ValuePath,
    value: &Value,
) -> Option<Edit> {
    let nested = |from: usize| {
        let nest = |inner: Value, step: &Step| {
            if let Step::Key(name) = step {
                Map::from_iter([(name.clone(), inner)]).into()
            } else {
                inner
            }
        };
        key[from..].iter().rev().fold(value.clone(), nest)
    };
    let Ok(file) = sources.read(path) else {
        return Some(Edit { path: path.into(), range: 0..0, text: show::as_yaml(&nested(0)) });
    };
    let (text, document) = (file.text(), file.values(LENIENT).ok()?);
    let (depth, holder): (usize, &Node) =
        (0..=key.len()).rev().find_map(|depth| Some((depth, document.at(&key[..depth])?)))?;
    if depth == key.len()
        || !(holder.is_map() || holder.is_null())
        || holder.origin.route != Route::Direct
    {
        return None;
    }
    let written = holder.origin.value_span().range();
    let layout = Layout::of(text);
    let entry =
        key[..depth].iter().try_fold(None, |parent, step| layout.child(parent, step).map(Some));
    if text[written.clone()].starts_with(b"{")
        && (!holder.entries().is_empty() || entry.flatten().is_none())
    {
        let mut draft = Draft::default();
        json::write(&nested(depth), &mut draft, json::Style::Raw).ok()?;
        let pair = draft.bytes[1..draft.bytes.len() - 1].to_str_lossy().replacen("\":", "\": ", 1);
        let separator = if holder.entries().is_empty() { "" } else { ", " };
        return Some(Edit {
            path: path.into(),
            range: written.start + 1..written.start + 1,
            text: pair + separator,
        });
    }

    let entry = entry?;
    let newline = if text.contains_str("\r\n") { "\r\n" } else { "\n" };
    let step_of = |child: &crate::layout::Entry| {
        Some(child.column - layout.0[child.parent?].column).filter(|_| {
            matches!(child.step, Step::Key(_))
                && matches!(layout.0[child.parent.unwrap_or(0)].step, Step::Key(_))
        })
    };
    let unit = layout.0.iter().find_map(step_of).unwrap_or(2);
    let column = layout
        .children(entry)
        .next()
        .map(|(_, child)| child.column)
        .or(entry.map(|entry| layout.0[entry].column + unit))
        .unwrap_or(0);
    // Only the keys on the way take the file's indentation; the value's own lines move with the last.
    let levels = key.len() - depth;
    let indent = |(number, line): (usize, &str)| {
        let extra = number.min(levels - 1);
        format!(
            "{newline}{}{}",
            " ".repeat(if line.is_empty() { 0 } else { column + unit * extra }),
            line.get(2 * extra..).unwrap_or_default()
        )
    };
    let block: String = show::as_yaml(&nested(depth)).lines().enumerate().map(indent).collect();

    let (range, text) = match entry.map(|entry| &layout.0[entry]) {
        // `{}` or `null` makes way, and a comment behind it stays.
        Some(entry) if holder.entries().is_empty() && !written.is_empty() => (
            text[..written.start].trim_end().len()..entry.end,
            format!("{}{block}", text[written.end..entry.end].to_str_lossy()),
        ),
        // A block scalar needs its last line break.
        Some(entry) if entry.end == text.len() => (entry.end..entry.end, block + newline),
        Some(entry) => (entry.end..entry.end, block),
        None => {
            let needs_break = !text.is_empty() && !text.ends_with(b"\n");
            (
                text.len()..text.len(),
                format!("{}{newline}", &block[if needs_break { 0 } else { newline.len() }..]),
            )
        }
    };
    Some(Edit { path: path.into(), range, text })
}

/// Removes the key that starts at `offset`. A parent that is left empty would be a null, so it goes too.
pub fn removal(file: &File, offset: usize) -> Option<Edit> {
    let (layout, lines) = (Layout::of(file.text()), file.lines());
    let own = layout.last_before(offset).filter(|entry| layout.0[*entry].key.start == offset)?;
    let is_only_child = |entry: &usize| {
        layout.0[*entry].parent.is_none_or(|parent| layout.children(Some(parent)).count() > 1)
    };
    let outermost = &layout.0[layout.outwards(Some(own)).find(is_only_child)?];
    if layout.outwards(Some(own)).any(|entry| matches!(layout.0[entry].step, Step::Index(_))) {
        return None;
    }
    let (first, last) = (lines.number_of(outermost.key.start), lines.number_of(outermost.end));
    let value = file.values(LENIENT).ok()?.at(&layout.path(Some(own)))?.origin.value_span().range();
    let comment = |number: usize| {
        let line = lines.range(number);
        let start = file.text()[line.clone()]
            .find_iter("#")
            .map(|at| line.start + at)
            .find(|at| !value.contains(at) && (*at == line.start || file.text()[at - 1] == b' '))?;
        let indent = lines.text(number).iter().take_while(|byte| **byte == b' ').count();
        Some(format!(
            "{}{}",
            " ".repeat(indent),
            file.text()[start..lines.range(number + 1).start].to_str_lossy()
        ))
    };
    Some(Edit {
        path: file.path.clone(),
        range: lines.range(first).start..lines.range(last + 1).start,
        text: (first..=last).filter_map(comment).collect(),
    })
}
