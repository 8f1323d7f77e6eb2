//! Layers that lie inside a deployment tool's file, among other things.

use std::path::Path;

use chart::declared::Given;
use chart::sources::Storage;
use chart::{Environment, File, Layer, LayerKind};
use values::{Node, Span, ValuePath};

use crate::keys::key_at;
use crate::layout::Layout;
use crate::symbol::Home;
use crate::usage::{Role, Use, role};
use crate::{Snapshot, show};

/// The layers in the file that hold `offset`, or all of them, each with the top of a target that has it.
/// Of one release's environments, the selected one counts.
pub fn layers(snapshot: &Snapshot, path: &Path, offset: Option<usize>) -> Vec<(Layer, Home)> {
    let sources = &snapshot.sources;
    let (Ok(file), Ok(workspaces)) = (sources.read(path), snapshot.workspaces(path)) else {
        return Vec::new();
    };
    // A template of values is no YAML as it stands, so it is found by its layer too.
    let is_template = role(sources, path) == Role::LoneTemplate;
    let is_hit =
        |span: Span| span.file == file.id && offset.is_none_or(|offset| span.touches(offset));
    let has_key = |values: &Node| {
        values.origin.file() == file.id
            && offset.is_none_or(|offset| key_at(values, offset).is_some())
    };
    let selected = snapshot.settings.environment.as_deref().unwrap_or(Environment::DEFAULT);

    let mut places = Vec::new();
    for workspace in workspaces {
        let reading =
            workspace.declared.environments.iter().filter(|it| it.paths().any(|own| own == path));
        for chart in show::distinct(reading.filter_map(|it| Some(&it.declaration()?.chart))) {
            for environment in workspace.environments(sources, chart) {
                let given = environment.declaration().into_iter().flat_map(|it| &it.layers);
                let hit = given.filter(|given| match given {
                    Given::Values(_, values) => has_key(values),
                    Given::Assignment { name, value, .. } => is_hit(*name) || is_hit(*value),
                    _ => false,
                });
                let chosen = Use {
                    workspace: workspace.clone(),
                    chart: chart.clone(),
                    environment: environment.clone(),
                };
                places.extend(hit.map(|given| (given.place(), chosen.clone())));
            }
        }
    }
    let alike = show::group_by(places, |(place, it)| {
        (*place, it.chart.clone(), it.environment.label().map(String::from))
    });
    let home = |same: Vec<(Span, Use)>| {
        let (place, chosen) =
            same.into_iter().min_by_key(|(_, it)| !it.environment.answers_to(selected))?;
        let resolved =
            snapshot.resolve(&chosen.workspace.release(&chosen.chart, &chosen.environment)).ok()?;
        let is_it = |it: &&Layer| it.values.origin.key == place && it.kind != LayerKind::Unknown;
        let layer = resolved
            .layers
            .iter()
            .find(is_it)
            .filter(|it| it.is_embedded() || is_template)?
            .clone();
        Some((layer, Home { chosen, resolved, key: ValuePath::default() }))
    };
    alike.into_iter().filter_map(home).collect()
}

/// The key under the cursor, in each target that has it.
pub fn key(snapshot: &Snapshot, path: &Path, offset: usize) -> Option<(Span, Vec<Home>)> {
    let in_layer = |(layer, home): (Layer, Home)| {
        let (span, key) = match layer.is_assignment() {
            true => assigned(&layer.values, offset),
            false => key_at(&layer.values, offset)?,
        };
        Some((span, Home { key, ..home }))
    };
    let (spans, homes): (Vec<_>, Vec<_>) =
        layers(snapshot, path, Some(offset)).into_iter().filter_map(in_layer).unzip();
    Some((*spans.first()?, homes))
}

/// An assignment's name spells a whole path.
fn assigned(mut node: &Node, offset: usize) -> (Span, ValuePath) {
    let mut key = ValuePath::default();
    while let Some((step, child)) = node.children().last() {
        key.0.push(step);
        node = child;
    }
    (if node.origin.key.touches(offset) { node.origin.key } else { node.origin.value_span() }, key)
}

/// The file with all but the block under the key at `holder` blanked, so that it reads as a values file.
pub fn isolated(file: &File, holder: Span) -> Option<File> {
    let layout = Layout::of(file.text());
    let entry = &layout.0[layout.last_before(holder.start as usize)?];
    let start = file.lines().range(file.lines().number_of(entry.key.start)).end;
    let end = file.lines().range(file.lines().number_of(entry.end)).end;
    let blank = |(at, byte): (usize, &u8)| {
        if (start..end).contains(&at) || b"\r\n".contains(byte) { *byte } else { b' ' }
    };
    let text: Vec<u8> = file.text().iter().enumerate().map(blank).collect();
    Some(File::new(file.id, file.path.clone(), Storage::Disk, text.into()))
}
