//! Which values end up in a Secret's data, and where the layers write them.

mod followed;

use std::collections::BTreeSet;

use chart::render::manifests::secret_data;
use chart::{LayerKind, Resolved, Sources};
use rayon::prelude::*;
use values::{Content, Node, Span, Step, ValuePath};

use crate::flow::fits;
use crate::rules::{Family, Member};
use crate::{show, usage};

#[derive(Default)]
pub struct SecretValues {
    /// The keys that reach a Secret in any environment, whether or not a layer sets them.
    pub keys: Vec<ValuePath>,
    /// The strings and numbers that any layer writes at or below those keys, winners or not.
    pub scalars: Vec<Node>,
    /// The parts of templates that write a Secret's data or work it out.
    pub code: Vec<Span>,
    /// Where a target finds one of the scalars, which globals, imports and aliases also copy.
    holders: BTreeSet<ValuePath>,
}

impl SecretValues {
    pub fn of(family: &Family) -> SecretValues {
        let sections = data_sections(family);
        let releases =
            family.members.par_iter().filter(|member| member.resolved.target.instance().is_none());
        let (keys, code): (Vec<_>, Vec<_>) = releases
            .map(|member| {
                let (mut keys, code) = followed::from(family, member, &sections);
                keys.extend(in_render(family, member));
                for layer in member.resolved.layers.iter().filter(|it| it.kind == LayerKind::Secret)
                {
                    each_scalar(&layer.values, &mut Vec::new(), &mut |path, _| {
                        keys.push(path.into())
                    });
                }
                // A chart's values as a whole are handed to most helpers.
                let mounts = member.resolved.charts();
                keys.retain(|key| mounts.iter().all(|(mount, _)| mount != key));
                (keys, code)
            })
            .unzip();
        let keys = Vec::from_iter(BTreeSet::from_iter(keys.concat()));
        let code = Vec::from_iter(BTreeSet::from_iter([sections, code.concat()].concat()));

        let mut scalars = Vec::new();
        for member in &family.members {
            for node in keys.iter().flat_map(|key| in_layers(&member.resolved, key)) {
                each_scalar(node, &mut Vec::new(), &mut |_, scalar| scalars.push(scalar.clone()));
            }
        }
        let spans = BTreeSet::from_iter(scalars.iter().map(|node| node.origin.value_span()));
        let mut holders = BTreeSet::new();
        for member in family.members.iter().filter(|_| !spans.is_empty()) {
            each_scalar(&member.resolved.values, &mut Vec::new(), &mut |path, scalar| {
                if spans.contains(&scalar.origin.value_span()) {
                    holders.insert(ValuePath(path.to_vec()));
                }
            });
        }
        SecretValues { keys, scalars, code, holders }
    }

    /// Whether the value at `key` is a Secret's data, or has some inside.
    pub fn holds(&self, key: &ValuePath) -> bool {
        self.holders.range(key..).next().is_some_and(|holder| holder.starts_with(key))
            || (0..key.len()).any(|depth| self.holders.contains(&key[..depth].into()))
    }
}

/// What follows `data:` and `stringData:` in the templates of Secrets.
fn data_sections(family: &Family) -> Vec<Span> {
    let sources: &Sources = family.sources;
    let mut sections = Vec::new();
    for chart in family.charts.iter().filter_map(|chart| usage::load(sources, chart).ok()) {
        let templates = chart.with_subcharts().into_iter().flat_map(|chart| &chart.templates);
        for file in templates.filter_map(|file| file.read(sources).ok()) {
            let ranges = secret_data(file.text()).into_iter();
            // The file's next define is no part of the Secret.
            let own = |range: std::ops::Range<usize>| {
                let around = file.template().defines.iter().find(|it| it.span.touches(range.start));
                Span::new(
                    file.id,
                    range.start..around.map_or(range.end, |it| range.end.min(it.span.end as usize)),
                )
            };
            sections.extend(ranges.map(own));
        }
    }
    sections
}

fn in_render(family: &Family, member: &Member) -> Vec<ValuePath> {
    if family.rendered(member).outputs.iter().all(|output| secret_data(&output.text).is_empty()) {
        return Vec::new();
    }
    let (traced, mut keys) = (family.traced(member), Vec::new());
    for (position, output) in traced.rendered.outputs.iter().enumerate() {
        for data in secret_data(&output.text) {
            let map = traced.map(family.sources, position);
            let values = map.touching(data).flat_map(|segment| map.values(segment));
            keys.extend(values.filter(|source| !source.is_name_only).map(|source| &source.key));
        }
    }
    show::distinct(keys).into_iter().cloned().collect()
}

/// What each layer has at `key`, in which a step may stand for any.
fn in_layers<'r>(resolved: &'r Resolved, key: &ValuePath) -> Vec<&'r Node> {
    // A subchart also sees the globals of the charts above it.
    let global = key.iter().position(|step| *step == Step::key("global")).map(|at| &key[at..]);
    let layers = resolved.layers.iter().map(|layer| (&layer.values, &layer.mount[..]));
    let mut nodes = Vec::new();
    // An import gives a value a key that no layer has.
    for (values, mount) in layers.chain([(&resolved.values, &[][..])]) {
        let shared = mount.len().min(key.len());
        let inside = fits(&key[..shared], &mount[..shared]).then(|| &key[shared..]);
        let paths = inside.into_iter().chain(global).flat_map(|pattern| values.expand(pattern));
        nodes.extend(paths.filter_map(|path| values.at(&path)));
    }
    nodes
}

/// Visits the strings and numbers, apart from empty ones.
fn each_scalar(node: &Node, path: &mut Vec<Step>, visit: &mut dyn FnMut(&[Step], &Node)) {
    match &node.content {
        Content::Map(_) | Content::List(_) => {
            for (step, child) in node.children() {
                path.push(step);
                each_scalar(child, path, visit);
                path.pop();
            }
        }
        Content::Null | Content::Bool(_) => {}
        Content::Str(text) if text.is_empty() => {}
        _ => visit(path, node),
    }
}
