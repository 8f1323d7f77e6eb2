//! What a `tpl` may render where its text could not be followed.

use bstr::ByteSlice;
use chart::render::is_instance_template;
use chart::{Resolved, Sources};
use values::{Node, Span, Step, ValuePath};

use super::Flow;

/// The files and strings that hold an action, each with the charts whose context it may be given.
pub fn loose_texts(sources: &Sources, resolved: &Resolved, flow: &Flow) -> Vec<(ValuePath, Span)> {
    if flow.unfollowed_texts.is_empty() {
        return Vec::new();
    }
    let (charts, mut texts) = (resolved.charts(), Vec::new());
    let has_groups = !resolved.target.environment.groups.is_empty();
    let is_followed = |name: &str| has_groups && is_instance_template(name);
    let is_prose = |name: &str| name.ends_with(".md") || name.ends_with(".md.gotmpl");
    for (mount, chart) in &charts {
        let files = chart.files.iter().filter(|file| {
            !is_followed(&file.name) && !is_prose(&file.name) && !file.name.starts_with("ci/")
        });
        let whole = files
            .filter_map(|file| file.read(sources).ok())
            .filter(|file| file.text().contains_str("{{"))
            .map(|file| Span::new(file.id, 0..file.text().len()));
        texts.extend(whole.chain(flow.quoted_actions.clone()).map(|span| (mount.clone(), span)));
    }
    for layer in &resolved.layers {
        with_actions(&layer.values, &mut layer.mount.clone(), &mut |key, span| {
            let is_global = key.first() == Some(&Step::key("global"));
            let above = charts.iter().filter(|(mount, _)| is_global || key.starts_with(mount));
            texts.extend(above.map(|(mount, _)| (mount.clone(), span)));
        });
    }
    texts
}

/// The strings with an action that any layer has at or below `key`.
pub fn strings_at(resolved: &Resolved, key: &ValuePath) -> Vec<Span> {
    let mut found = Vec::new();
    let layers = resolved.layers.iter();
    let own = layers.filter_map(|layer| Some((&layer.values, key.strip_prefix(&layer.mount[..])?)));
    for (values, pattern) in own.chain([(&resolved.values, &key[..])]) {
        for node in values.expand(pattern).iter().filter_map(|path| values.at(path)) {
            with_actions(node, &mut key.clone(), &mut |_, span| found.push(span));
        }
    }
    crate::show::distinct(found)
}

/// Visits the strings at and below `node` that hold an action.
fn with_actions(node: &Node, key: &mut ValuePath, see: &mut impl FnMut(&ValuePath, Span)) {
    if node.as_text().is_some_and(|text| text.contains_str("{{")) {
        see(key, node.origin.value_span());
    }
    for (step, child) in node.children() {
        key.0.push(step);
        with_actions(child, key, see);
        key.0.pop();
    }
}
