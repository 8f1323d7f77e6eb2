//! `explain`: a key's effective value and every layer that sets it.

use analysis::explain::{Explanation, Row, elsewhere, explain, leaves};
use analysis::show;
use chart::{Resolved, Sources};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::value::RawValue;
use values::merge::Outcome as Fate;
use values::{Problem, ValuePath};

use super::arguments::{Explain, Format};
use super::selection::{Reach, Selection};
use super::terminal::{self, Style, styled};
use super::{Failure, Outcome};

#[derive(Serialize)]
struct Item {
    target: String,
    key: String,
    value: Box<RawValue>,
    layers: Vec<Layer>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Layer {
    kind: &'static str,
    file: String,
    line: usize,
    value: Box<RawValue>,
    outcome: &'static str,
    /// The key that the layer sets, where that is a parent of the one explained.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
}

pub fn run(sources: &Sources, arguments: &Explain) -> Outcome {
    let written = arguments
        .key
        .strip_prefix(".Values")
        .filter(|rest| rest.is_empty() || rest.starts_with('.'))
        .unwrap_or(&arguments.key);
    let key: ValuePath = written.parse().map_err(|reason| {
        Failure::Usage(Problem::new(format!("`{written}` is not a key: {reason}")))
    })?;
    let selection = Selection::new(sources, &arguments.shared, Reach::AllEnvironments)?;
    let all: Vec<Resolved> = selection
        .targets()?
        .par_iter()
        .map(|target| selection.resolve(target))
        .collect::<values::Result<_>>()?;
    let explained = all.iter().flat_map(|resolved| {
        let keys = resolved.values.expand(&key).into_iter().flat_map(|key| leaves(resolved, &key));
        keys.map(move |leaf| (resolved, explain(resolved, &leaf)))
    });
    match arguments.shared.format {
        Format::Json => terminal::print_json(
            &explained
                .map(|(resolved, explanation)| item(sources, resolved, &explanation))
                .collect::<Vec<_>>(),
        ),
        Format::Text => terminal::print(text(sources, &selection, explained.collect())),
    }
}

fn item(sources: &Sources, resolved: &Resolved, explanation: &Explanation) -> Item {
    let layer = |row: &Row| {
        let (file, line) = sources.locate(row.node.origin.key).unwrap_or_default();
        let value = terminal::json_value(Some(&row.node));
        Layer {
            kind: row.kind.name(),
            file,
            line,
            value,
            outcome: row.outcome.name(),
            at: row.parent.as_ref().map(ValuePath::to_string),
        }
    };
    Item {
        target: resolved.target.name(),
        key: explanation.key.to_string(),
        value: terminal::json_value(explanation.value.as_ref()),
        layers: explanation.rows.iter().map(layer).collect(),
        notes: explanation.reasons.iter().map(|reason| reason.plain(sources)).collect(),
    }
}

/// Targets for which a key reads the same share one block.
fn text(
    sources: &Sources,
    selection: &Selection,
    mut explained: Vec<(&Resolved, Explanation)>,
) -> String {
    explained.sort_by(|a, b| a.1.key.cmp(&b.1.key));
    let mut others = std::collections::HashMap::new();
    let mut said = std::collections::HashSet::new();
    let mut blocks = Vec::new();
    for same_key in explained.chunk_by(|a, b| a.1.key == b.1.key) {
        for same in show::group_by(same_key, |(resolved, explanation)| {
            (&resolved.target.chart, explanation.gist())
        }) {
            let (resolved, explanation) = same[0];
            let others: &Vec<Resolved> = others
                .entry(resolved.target.identity())
                .or_insert_with(|| other_environments(sources, selection, resolved));
            let value = explanation
                .value
                .as_ref()
                .map_or(" is not set".into(), |node| format!(" = {}", show::brief(node)));
            let targets = show::targets(same.iter().map(|(resolved, _)| &resolved.target));
            let mut block = format!(
                "{}  {}\n",
                styled(&format!("{}{value}", explanation.key), Style::Strong),
                styled(&format!("({targets})"), Style::Faint)
            );
            block += &terminal::table(
                &explanation.rows.iter().map(|row| table_row(sources, row)).collect::<Vec<_>>(),
            );
            // What holds for every leaf of a map, such as a module's state, is said once.
            let fresh = explanation
                .reasons
                .iter()
                .filter(|reason| said.insert((resolved.target.identity(), *reason)));
            for sentence in fresh.cloned().chain(elsewhere(explanation, others)) {
                block += &format!("  {}\n", styled(&sentence.plain(sources), Style::Plain));
            }
            blocks.push(block);
        }
    }
    blocks.join("\n")
}

fn table_row(sources: &Sources, row: &Row) -> (Style, [String; 4]) {
    let style = match row.outcome {
        Fate::Wins => Style::Good,
        Fate::Merged | Fate::Deletes => Style::Plain,
        Fate::Overridden | Fate::Inactive => Style::Faint,
    };
    (
        style,
        [
            row.outcome.name().into(),
            row.kind.name().into(),
            row.shown_value(),
            show::place(sources, row.node.origin.key),
        ],
    )
}

fn other_environments(
    sources: &Sources,
    selection: &Selection,
    resolved: &Resolved,
) -> Vec<Resolved> {
    let chosen =
        selection.uses.iter().filter(|chosen| chosen.chart == resolved.target.chart).take(1);
    let targets = chosen.flat_map(|chosen| chosen.counterparts(sources, &resolved.target));
    targets.filter_map(|target| selection.resolve(&target).ok()).collect()
}
