//! The layers of one entry: one file that Kustomize makes of `valuesFile` and `valuesInline`, then
//! `additionalValuesFiles`.

use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use values::{Node, Problem, ProblemKind, Result, Span, ValuePath};

use super::inline_merge::{self, Winner};
use super::text;
use crate::declared::repository::READING;
use crate::declared::{Declaration, Given, Repository, Unknown};
use crate::fields::{Fields, text_of};
use crate::sources::normalize;
use crate::{File, LayerKind, Sources};

/// `unpacked` is where Kustomize has the chart, or would put it.
pub fn add(
    repository: &Repository,
    it: &mut Declaration,
    entry: Fields,
    folder: &Path,
    unpacked: &Path,
) -> Result<()> {
    let is_elsewhere = it.chart != unpacked;
    let file = |name: &str, place: Span| {
        let path = normalize(&folder.join(name));
        match path.strip_prefix(unpacked) {
            _ if name.contains("://") => {
                Given::Unknown(Unknown::new(place, "a values file at a URL"))
            }
            Ok(inner) if is_elsewhere => {
                let name = inner.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                Given::InChart { name, place, may_be_missing: false }
            }
            _ => Given::File { path, place, may_be_missing: false },
        }
    };
    let named = text(entry, "valuesFile")?.map(|name| file(&name, entry.span("valuesFile")));
    let inline = entry.map("valuesInline")?.map(|it| it.0).filter(|it| !it.entries().is_empty());
    let winner = match text(entry, "valuesMerge")?.as_deref() {
        None | Some("override") => Some(Winner::Inline),
        Some("merge") => Some(Winner::File),
        Some("replace") => None,
        Some(_) => {
            let message = "`valuesMerge` must be override, merge or replace";
            return Err(Problem::at(entry.span("valuesMerge"), message));
        }
    };
    match (named, inline, winner) {
        (named, Some(inline), None) => {
            it.warnings.extend(named.map(|dead| {
                Problem::at(
                    dead.place(),
                    "Kustomize ignores `valuesFile` with `valuesMerge: replace`",
                )
                .help("list it under `additionalValuesFiles`, which rank above `valuesInline`")
                .of_kind(ProblemKind::IgnoredValues)
            }));
            it.layers.push(Given::Values(LayerKind::Inline, inline.clone()));
        }
        (Some(named), Some(inline), Some(winner)) => {
            over_file(repository.sources, it, named, inline, winner)
        }
        (Some(named), None, _) => it.layers.push(named),
        (None, inline, winner) => over_defaults(repository.sources, it, inline.zip(winner)),
    }
    for node in entry.list("additionalValuesFiles")?.unwrap_or_default() {
        it.layers.push(file(&text_of(node, "additionalValuesFiles")?, node.origin.value_span()));
    }
    Ok(())
}

fn over_file(sources: &Sources, it: &mut Declaration, named: Given, inline: &Node, winner: Winner) {
    let file = match &named {
        Given::File { path, .. } => sources.read(path).ok(),
        Given::InChart { name, .. } => in_chart(sources, it, name),
        _ => None,
    };
    // Why a file does not load is told when its layer is needed.
    let Some((values, file)) = file.and_then(|file| Some((file.values(READING).ok()?, file)))
    else {
        return stack(it, Some(named), inline.clone(), winner);
    };
    match merge(it, &file, named.place(), values, inline, winner) {
        Ok((values, inline)) => {
            stack(it, Some(Given::Values(LayerKind::ValuesFile, values)), inline, winner)
        }
        Err(refusal) => it.layers.push(refusal),
    }
}

/// Without `valuesFile`, Kustomize passes the chart's own values as a file too. Only what that
/// changes becomes a layer.
fn over_defaults(sources: &Sources, it: &mut Declaration, inline: Option<(&Node, Winner)>) {
    let file = in_chart(sources, it, "values.yaml");
    if file.is_none() && sources.is_folder(&it.chart) {
        let reason = "without `valuesFile`, Kustomize needs the chart to have a values.yaml";
        return it.layers.push(Given::Refused(it.place, reason.into()));
    }
    let defaults = file.and_then(|file| Some((file.values(READING).ok()?, file)));
    let layer =
        |values: Option<Node>| values.map(|values| Given::Values(LayerKind::ValuesFile, values));
    match (defaults, inline) {
        (None, None) => {}
        (Some((defaults, _)), None) => it.layers.extend(layer(changes(&defaults, &defaults, None))),
        (None, Some((inline, winner))) => {
            let what = "the chart's own values, which `valuesMerge: merge` lets win";
            let keys = inline.entries().iter().map(|(key, _)| ValuePath::of_keys([key])).collect();
            let unknown = Unknown { keys, ..Unknown::new(it.place, what) };
            let inline = inline_merge::alone(inline, winner, &mut it.warnings);
            stack(it, (winner == Winner::File).then_some(Given::Unknown(unknown)), inline, winner);
        }
        (Some((defaults, file)), Some((inline, winner))) => {
            match merge(it, &file, it.place, defaults.clone(), inline, winner) {
                Ok((values, inline)) => {
                    let beaten = (winner == Winner::File).then_some(&inline);
                    stack(it, layer(changes(&values, &defaults, beaten)), inline, winner)
                }
                Err(refusal) => it.layers.push(refusal),
            }
        }
    }
}

fn merge(
    it: &mut Declaration,
    file: &File,
    place: Span,
    values: Node,
    inline: &Node,
    winner: Winner,
) -> Result<(Node, Node), Given> {
    if file.text().lines().all(|line| matches!(line.trim(), [] | [b'#', ..])) {
        let reason = "Kustomize cannot merge `valuesInline` with an empty file; write `{}` in it";
        return Err(Given::Refused(place, reason.into()));
    }
    inline_merge::prepare(file, values, inline.clone(), winner, &mut it.warnings)
        .map_err(|problem| Given::Refused(problem.span.unwrap_or(place), problem.message.clone()))
}

fn stack(it: &mut Declaration, file: Option<Given>, inline: Node, winner: Winner) {
    let inline = Some(Given::Values(LayerKind::Inline, inline));
    let layers = if winner == Winner::Inline { [file, inline] } else { [inline, file] };
    it.layers.extend(layers.into_iter().flatten());
}

/// The part of `passed` that is more than a default: a null, a value that is now text, or one that
/// wins over `beaten`.
fn changes(passed: &Node, default: &Node, beaten: Option<&Node>) -> Option<Node> {
    if !passed.is_map() || beaten.is_some_and(|it| !it.is_map()) {
        return (passed.is_null() || has_other_text(passed, default) || beaten.is_some())
            .then(|| passed.clone());
    }
    let mut kept = Node::empty_map(passed.origin);
    for (key, node) in passed.entries() {
        if let Some(node) = changes(node, default.get(key)?, beaten.and_then(|it| it.get(key))) {
            kept.as_table_mut()?.insert(key.clone(), node);
        }
    }
    Some(kept).filter(|kept| !kept.entries().is_empty())
}

fn has_other_text(passed: &Node, default: &Node) -> bool {
    let mut pairs = passed.children().zip(default.children());
    passed.as_text() != default.as_text()
        || pairs.any(|(own, other)| has_other_text(own.1, other.1))
}

fn in_chart(sources: &Sources, it: &Declaration, name: &str) -> Option<Arc<File>> {
    if !sources.is_file(&it.chart) {
        return sources.read(&it.chart.join(name)).ok();
    }
    let members = sources.unpack(&*sources.read(&it.chart).ok()?).ok()?;
    members.iter().rfind(|member| member.0 == name).map(|member| member.1.clone())
}
