//! `explain`: a key's effective value and every layer that sets it.

use analysis::blame::Traced;
use analysis::destinations::{Destination, Destinations};
use analysis::explain::{Explanation, Row, elsewhere, explain, leaves};
use analysis::show;
use chart::render::Observer;
use chart::{Options, Resolved, Sources};
use rayon::prelude::*;
use serde::Serialize;
use serde_json::value::RawValue;
use template::Chance;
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
    outputs: Vec<Output>,
}

#[derive(Serialize)]
struct Output {
    path: String,
    line: usize,
    resource: Option<String>,
    field: Option<String>,
    /// `value`, or `condition` if the value only lets the line appear.
    role: &'static str,
}

struct Explained<'r> {
    resolved: &'r Resolved,
    explanation: Explanation,
    destinations: Vec<Destination>,
    /// If not, the destinations are only those of what rendered.
    rendered_whole: bool,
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
    let explained = all.par_iter().flat_map(|resolved| {
        let Resolved { target, values, .. } = resolved;
        let options = Options { chance: Chance::Stable, ..selection.options(target) };
        let traced = Traced::new(chart::render(
            sources,
            resolved,
            &options,
            &mut Observer { trace: Some(sources.trace(None)), cancelled: None },
        ));
        let destinations = Destinations::new(sources, &traced);
        let describe = |leaf: ValuePath| Explained {
            resolved,
            explanation: explain(resolved, &leaf),
            destinations: destinations.of(resolved, &leaf),
            rendered_whole: traced.rendered.is_whole,
        };
        // A pattern that stands for no key is not set, like any other.
        let keys = Some(values.expand(&key)).filter(|keys| !keys.is_empty());
        keys.unwrap_or(vec![key.clone()])
            .into_iter()
            .flat_map(|key| leaves(resolved, &key))
            .map(describe)
            .collect::<Vec<_>>()
    });
    let explained: Vec<Explained> = explained.collect();
    match arguments.shared.format {
        Format::Json => terminal::print_json(
            &explained.iter().map(|one| item(sources, one)).collect::<Vec<_>>(),
        ),
        _ => terminal::print(text(sources, &selection, explained)),
    }
}

fn item(
    sources: &Sources,
    Explained { resolved, explanation, destinations, .. }: &Explained,
) -> Item {
    let output = |Destination { path, line, resource, field, is_condition }| Output {
        path,
        line,
        resource,
        field: field.as_ref().map(ValuePath::to_string),
        role: if is_condition { "condition" } else { "value" },
    };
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
        outputs: destinations.iter().cloned().map(output).collect(),
    }
}

/// Targets for which a key reads the same share one block.
fn text(sources: &Sources, selection: &Selection, mut explained: Vec<Explained>) -> String {
    explained.sort_by(|a, b| a.explanation.key.cmp(&b.explanation.key));
    let mut others = std::collections::HashMap::new();
    let mut said = std::collections::HashSet::new();
    let mut blocks = Vec::new();
    for same_key in explained.chunk_by(|a, b| a.explanation.key == b.explanation.key) {
        for same in
            show::group_by(same_key, |one| (&one.resolved.target.chart, one.explanation.gist()))
        {
            let Explained { resolved, explanation, .. } = same[0];
            let others: &Vec<Resolved> = others
                .entry(resolved.target.identity())
                .or_insert_with(|| other_environments(sources, selection, resolved));
            let value = explanation
                .value
                .as_ref()
                .map_or(" is not set".into(), |node| format!(" = {}", show::brief(node)));
            let targets = show::targets(same.iter().map(|one| &one.resolved.target));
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
            blocks.push(block + &destinations(same[0]));
        }
    }
    blocks.join("\n")
}

fn destinations(explained: &Explained) -> String {
    const MAX_SHOWN: usize = 8;
    let row = |place: &Destination| {
        let file = format!("{}:{}", place.path, place.line);
        let field = place
            .resource
            .iter()
            .cloned()
            .chain(place.field.as_ref().map(ValuePath::to_string))
            .collect::<Vec<_>>()
            .join(" ");
        let (style, verb) = if place.is_condition {
            (Style::Faint, "decides")
        } else {
            (Style::Plain, "ends up in")
        };
        (
            style,
            if field.is_empty() { [verb.into(), file, field] } else { [verb.into(), field, file] },
        )
    };
    let mut text = terminal::table(
        &explained.destinations.iter().take(MAX_SHOWN).map(row).collect::<Vec<_>>(),
    );
    match (explained.destinations.len(), explained.rendered_whole) {
        _ if explained.resolved.absent.is_some() => {}
        (_, false) => text += "  The render fails, so where it ends up is not fully known.\n",
        (0, _) if explained.explanation.value.is_some() => text += "  No output depends on it.\n",
        (count, _) if count > MAX_SHOWN => {
            text += &format!("  and {} more; --format json lists them all\n", count - MAX_SHOWN)
        }
        _ => {}
    }
    text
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
    let chosen = selection.uses.iter().filter(|it| {
        it.chart == resolved.target.chart && it.environment.is(&resolved.target.environment)
    });
    let targets = chosen.flat_map(|chosen| chosen.counterparts(sources, &resolved.target));
    targets.filter_map(|target| selection.resolve(&target).ok()).collect()
}
