//! `targets`: what was found, with each target's layers from the highest down.

use analysis::show;
use chart::{Sources, Target};
use rayon::prelude::*;
use serde::Serialize;

use super::arguments::{Format, Shared};
use super::selection::{Reach, Selection};
use super::terminal::{self, Style, styled};
use super::{Failure, Outcome, report};

#[derive(Serialize)]
struct Item {
    name: String,
    kind: &'static str,
    environment: String,
    chart: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    address: Option<String>,
    layers: Vec<Layer>,
}

#[derive(PartialEq, Serialize)]
struct Layer {
    kind: &'static str,
    file: String,
    /// False for a module or subchart that is off.
    active: bool,
    /// For a layer that is only a part of its file.
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<usize>,
    /// For an unknown layer, what it is and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

pub fn run(sources: &Sources, flags: &Shared) -> Outcome {
    let selection = Selection::new(sources, flags, Reach::AllEnvironments)?;
    let (targets, unlisted) = selection.every_target()?;
    let mut problems = [selection.missing_charts(), unlisted].concat();

    // A target whose layers do not merge is still listed, without them.
    let mut items = Vec::new();
    for (target, layers) in targets.iter().zip(
        targets.par_iter().map(|target| layers(sources, &selection, target)).collect::<Vec<_>>(),
    ) {
        let layers = layers.map_err(|problem| problems.push(problem)).unwrap_or_default();
        let (environment, chart) =
            (target.environment.name.clone(), sources.display(&target.chart));
        let address = target.instance().map(|instance| instance.address());
        items.push(Item {
            name: target.name(),
            kind: target.kind_name(),
            environment,
            chart,
            address,
            layers,
        });
    }
    report::notes(sources, selection.unread());
    match flags.format {
        Format::Json => terminal::print_json(&items)?,
        _ => terminal::print(text(sources, &targets, &items))?,
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::Problems(problems)) }
}

fn layers(sources: &Sources, selection: &Selection, target: &Target) -> values::Result<Vec<Layer>> {
    let resolved = selection.resolve(target)?;
    let describe = |layer: &chart::Layer| {
        let file =
            sources.file(layer.file()).map(|file| sources.display(&file.path)).unwrap_or_default();
        let line =
            sources.locate(layer.start()).filter(|_| layer.is_embedded()).map(|(_, line)| line);
        let note = layer.unknown.as_ref().map(|it| {
            [Some(it.what.clone()), it.help.clone()]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join("; ")
        });
        Layer { kind: layer.kind.name(), file, active: resolved.is_active(layer), line, note }
    };
    Ok(resolved.layers.iter().map(describe).collect())
}

/// Instances with the same layers share one block.
fn text(sources: &Sources, targets: &[Target], items: &[Item]) -> String {
    let pairs: Vec<_> = targets.iter().zip(items).collect();
    let alike = pairs.chunk_by(|(_, a), (_, b)| {
        a.address.is_some()
            && (&a.chart, &a.environment, a.kind, &a.layers)
                == (&b.chart, &b.environment, b.kind, &b.layers)
    });
    let block = |same: &[(&Target, &Item)]| {
        let item = same[0].1;
        let row = |layer: &Layer| {
            let line = layer.line.map_or(String::new(), |line| format!(":{line}"));
            let note = layer.note.as_ref().map_or(String::new(), |note| format!("  {note}"));
            let place = format!("{}{line}{note}", layer.file);
            match layer.active {
                true => (Style::Plain, [layer.kind.into(), place]),
                false => (Style::Faint, [format!("{} (off)", layer.kind), place]),
            }
        };
        let kind =
            if same.len() > 1 { format!("{} instances", same.len()) } else { item.kind.into() };
        let heading = styled(&show::targets(same.iter().map(|(target, _)| *target)), Style::Strong);
        let declared = same[0].0.environment.declaration();
        let by = declared.map_or(String::new(), |it| {
            format!(", by {} at {}", it.tool, show::place(sources, it.place))
        });
        let chart =
            declared.and_then(|it| it.absent.as_ref()).map_or(&*item.chart, |it| it.chart_name());
        let detail = styled(&format!("({kind} of {chart}{by})"), Style::Faint);
        format!(
            "{heading}  {detail}\n{}",
            terminal::table(&item.layers.iter().map(row).collect::<Vec<_>>())
        )
    };
    alike.map(block).collect::<Vec<_>>().join("\n")
}
