//! Merges the files of groups with a chart's defaults. A null is used up by the first key it
//! deletes, so the order of these steps is part of the result.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use values::merge::{Nulls, Outcome, Rule};
use values::{Dialect, Node, Origin, Problem, Result, Text, ValuePath};

use super::{READING, check_groups, read_set, walk};
use crate::sources::normalize;
use crate::{Chart, Layer, LayerKind, Loading, LocalDependencies, Overrides, Sources};

/// The first of these that a chart's own values have names its service files.
pub const NAMING_KEYS: [&str; 2] = ["type_name", "func_name"];

/// What all instances of one chart share in one environment.
pub struct Stack {
    /// Service files over the chart's defaults over the globals.
    pub values: Node,
    /// Every module under its name, on or off.
    pub modules: Node,
    /// Highest first.
    pub layers: Vec<Layer>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub name: Text,
    pub is_on: bool,
    pub switch: Switch,
}

/// The `enabled` that decides whether a module is on.
#[derive(Clone, Debug)]
pub enum Switch {
    /// In a layer above the modules.
    Above(Origin),
    /// In the module's own files.
    Own(Origin),
    /// No `enabled` is a boolean; this is one that is something else, if there is any.
    Missing(Option<Node>),
}

impl Stack {
    pub fn load(
        sources: &Sources,
        chart: &Path,
        loading: Loading,
        groups: &[PathBuf],
    ) -> Result<Arc<Stack>> {
        // Whichever Helm renders a release later, it is atdtool that reads the chart for this step.
        let loading = Loading { dialect: Dialect::ATDTOOL, ..loading };
        sources.memo(&format!("{chart:?} {loading:?} {groups:?}"), |sources| {
            check_groups(sources, groups)?;
            let chart = &Chart::load(sources, chart, loading)?;
            let defaults = chart.values(sources)?;
            let service_file = format!("{}.yaml", service_name(sources, chart)?);
            let services = read_each(sources, groups, &service_file, LayerKind::ServiceFile)?;
            let globals = read_each(sources, groups, "global.yaml", LayerKind::Global)?;
            let modules = read_modules(sources, groups)?;

            let mut values = pile(services.iter().map(|layer| layer.values.clone()));
            values.merge_over(&defaults, Nulls::Delete, Rule::Precedence);
            values.merge_over(
                &pile(globals.iter().map(|layer| layer.values.clone())),
                Nulls::Delete,
                Rule::Precedence,
            );
            let mounted =
                modules.iter().map(|(name, layer)| layer.values.clone().nested_under(name.clone()));
            let merged_modules = pile(mounted);

            let own = Some(Layer::new(LayerKind::ChartDefault, defaults))
                .filter(|layer| layer.values.origin != Origin::NONE);
            let lowest_first = modules
                .into_iter()
                .map(|(_, layer)| layer)
                .chain(globals)
                .chain(own)
                .chain(services);
            Ok(Arc::new(Stack {
                values,
                modules: merged_modules,
                layers: lowest_first.rev().collect(),
            }))
        })
    }
}

/// The name of a chart's service files. Only the chart's own values can change it.
pub fn service_name(sources: &Sources, chart: &Chart) -> Result<String> {
    let defaults = chart.values(sources)?;
    let Some((key, node)) = NAMING_KEYS.into_iter().find_map(|key| Some((key, defaults.get(key)?)))
    else {
        return Ok(chart.metadata.name.clone());
    };
    node.as_text().map(Text::to_string).ok_or_else(|| {
        let message = format!(
            "`{key}` names the chart's service file, so it must be text, but is {}",
            node.described()
        );
        Problem::at(node.origin.key, message)
            .help("give it a name, or remove it to use the chart's")
    })
}

/// Each one over those before it.
fn pile(layers: impl Iterator<Item = Node>) -> Node {
    layers.fold(Node::empty_map(Origin::NONE), |lower, mut higher| {
        higher.merge_over(&lower, Nulls::Delete, Rule::Precedence);
        higher
    })
}

fn read_each(
    sources: &Sources,
    groups: &[PathBuf],
    name: &str,
    kind: LayerKind,
) -> Result<Vec<Layer>> {
    let paths = groups.iter().map(|group| normalize(&group.join(name.trim_start_matches('/'))));
    paths
        .filter(|path| sources.is_file(path))
        .map(|path| Ok(Layer::new(kind, sources.read(&path)?.values(READING)?)))
        .collect()
}

fn read_modules(sources: &Sources, groups: &[PathBuf]) -> Result<Vec<(Text, Layer)>> {
    let mut modules = Vec::new();
    for group in groups {
        for path in walk(sources, &group.join("modules"), &|name| name.ends_with(".yaml"))? {
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let name = Text::new(file_name.strip_suffix(".yaml").unwrap_or(&file_name));
            let values = sources.read(&path)?.values(READING)?;
            modules.push((
                name.clone(),
                Layer {
                    mount: ValuePath::of_keys([name]),
                    ..Layer::new(LayerKind::Module, values)
                },
            ));
        }
    }
    Ok(modules)
}

/// Decides which of `modules` are on, given the values above them. Gives those, and every verdict.
pub fn switch_modules(above: &Node, modules: &Node) -> (Node, Vec<Module>) {
    let mut active = modules.clone();
    let decide = |(name, own): &(Text, Node)| {
        let (outer, inner) =
            (above.get(name).and_then(|section| section.get("enabled")), own.get("enabled"));
        let flag = |node: Option<&Node>| Some((node?.as_bool()?, node?.origin));
        let (is_on, switch) = match (flag(outer), flag(inner)) {
            (Some((is_on, origin)), _) => (is_on, Switch::Above(origin)),
            (None, Some((is_on, origin))) => (is_on, Switch::Own(origin)),
            (None, None) => (false, Switch::Missing(outer.or(inner).cloned())),
        };
        if !is_on {
            active.as_table_mut().expect("modules are a map").remove(name);
            active.lose(name.clone(), own.clone(), Outcome::Inactive, Rule::ModuleOff);
        }
        Module { name: name.clone(), is_on, switch }
    };
    let verdicts = modules.entries().iter().map(decide).collect();
    (active, verdicts)
}

/// What atdtool's `merge-values` writes.
pub fn merge_values(
    sources: &Sources,
    chart: &Path,
    groups: &[PathBuf],
    set: &Overrides,
) -> Result<Node> {
    let mut values = read_set(sources, set)?;
    let loading = Loading {
        dialect: Dialect::ATDTOOL,
        local_dependencies: LocalDependencies::WhenNotPackaged,
    };
    for subchart in Chart::load(sources, chart, loading)?.with_subcharts() {
        subchart.values(sources)?;
    }
    let stack = Stack::load(sources, chart, loading, groups)?;
    values.merge_over(&stack.values, Nulls::Delete, Rule::Precedence);
    values.merge_over(&switch_modules(&values, &stack.modules).0, Nulls::Delete, Rule::Precedence);
    Ok(values)
}
