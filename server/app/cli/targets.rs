//! `targets`: what was found, with each target's layers from the highest down.

use analysis::show;
use chart::{Sources, Target};
use rayon::prelude::*;
use serde::Serialize;

use super::arguments::{Format, Shared};
use super::selection::{Reach, Selection};
use super::terminal::{self, Style, styled};
use super::{Failure, Outcome};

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
    match flags.format {
        Format::Json => terminal::print_json(&items)?,
        _ => terminal::print(text(&targets, &items))?,
    }
    if problems.is_empty() { Ok(()) } else { Err(Failure::Problems(problems)) }
}

fn layers(sources: &Sources, selection: &Selection, target: &Target) -> values::Result<Vec<Layer>> {
    let resolved = selection.resolve(target)?;
    let describe = |layer: &chart::Layer| {
        let file =
            sources.file(layer.file()).map(|file| sources.display(&file.path)).unwrap_or_default();
        Layer { kind: layer.kind.name(), file, active: resolved.is_active(layer) }
    };
    Ok(resolved.layers.iter().map(describe).collect())
}

/// Instances with the same layers share one block.
fn text(targets: &[Target], items: &[Item]) -> String {
    let pairs: Vec<_> = targets.iter().zip(items).collect();
    let alike = pairs.chunk_by(|(_, a), (_, b)| {
        (&a.chart, &a.environment, a.kind, &a.layers)
            == (&b.chart, &b.environment, b.kind, &b.layers)
    });
    let block = |same: &[(&Target, &Item)]| {
        let item = same[0].1;
        let row = |layer: &Layer| match layer.active {
            true => (Style::Plain, [layer.kind.into(), layer.file.clone()]),
            false => (Style::Faint, [format!("{} (off)", layer.kind), layer.file.clone()]),
        };
        let kind =
            if same.len() > 1 { format!("{} instances", same.len()) } else { item.kind.into() };
        let heading = styled(&show::targets(same.iter().map(|(target, _)| *target)), Style::Strong);
        let detail = styled(&format!("({kind} of {})", item.chart), Style::Faint);
        format!(
            "{heading}  {detail}\n{}",
            terminal::table(&item.layers.iter().map(row).collect::<Vec<_>>())
        )
    };
    alike.map(block).collect::<Vec<_>>().join("\n")
}
