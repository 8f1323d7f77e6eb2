//! Keeps the data of Secrets out of a diff, wherever else it lands too.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use chart::render::Rendered;
use template::source_map::Segment;
use values::{Content, Node, Problem, Span, Step, Table, ValuePath};

use super::Failure;
use super::differences::{Spot, Within};
use super::rendering::Rendering;
use crate::diagnostics::with_secrets_hidden;
use crate::manifests::Manifest;
use crate::rules::{Family, Scope};
use crate::{Diagnostic, SecretValues, show};

/// It has a part for each side, and none if secrets may show.
pub struct Mask(Option<Vec<SecretValues>>);

impl Mask {
    /// For some targets of one chart.
    pub fn of(pairs: &[[Option<Rendering>; 2]], shows_secrets: bool) -> Mask {
        let of_side = |side: usize| {
            let renderings: Vec<_> = pairs.iter().filter_map(|pair| pair[side].as_ref()).collect();
            in_family(&renderings, SecretValues::of)
        };
        Mask((!shows_secrets).then(|| [0, 1].into_iter().filter_map(of_side).collect()))
    }

    pub fn holds(&self, key: &ValuePath) -> bool {
        self.0.iter().flatten().any(|secrets| secrets.holds(key))
    }

    pub fn failures(&self, pair: &[Option<Rendering>; 2]) -> Vec<Failure> {
        // A `required` value that both sides lack comes at deploy time. On one side alone it is a failure.
        let problems = |position: usize| {
            let others = pair[1 - position].as_ref().map(|other| &other.rendered.unset);
            let is_lone = move |it: &&Problem| {
                others.is_some_and(|others| others.iter().all(|other| other.message != it.message))
            };
            pair[position].iter().flat_map(move |side| {
                side.errors().iter().chain(side.rendered.unset.iter().filter(is_lone))
            })
        };
        let is_shared = problems(0).map(|it| &it.message).eq(problems(1).map(|it| &it.message));
        let of_side = |(position, side): (usize, &Option<Rendering>)| {
            let (side, first) = (
                side.as_ref().filter(|_| position == 1 || !is_shared)?,
                problems(position).next()?,
            );
            // Only a trace tells which words of a message were made from which value.
            let Rendered { errors, unset, .. } = &*side.traced().rendered;
            let problem = errors
                .first()
                .or(unset.iter().find(|it| it.message == first.message))
                .unwrap_or(first);
            let diagnostic =
                in_family(&[side], |family| with_secrets_hidden(family, &side.target, problem))?;
            Some(Failure {
                target: side.target.clone(),
                is_in_new: position == 1,
                is_shared,
                diagnostic,
            })
        };
        pair.iter().enumerate().filter_map(of_side).collect()
    }

    /// The parts of `range` in the spot's output that are made from a secret.
    fn secrets_in(&self, spot: &Spot, range: Range<usize>) -> Vec<Range<usize>> {
        let map = spot.map();
        let is_secret =
            |it: &&Segment| map.values(it).any(|it| !it.is_name_only && self.holds(&it.key));
        let parts = map.touching(range.clone()).filter(is_secret);
        parts
            .map(|it| it.range.start.max(range.start)..it.range.end.min(range.end))
            .filter(|it| !it.is_empty())
            .collect()
    }

    /// What may be shown of the spot.
    pub fn node(&self, spot: &Spot) -> Node {
        let mut node = spot.node.clone();
        match &spot.within {
            _ if self.0.is_none() => {}
            Within::Manifest(manifest, path) => {
                let secrets = InManifest { mask: self, manifest, spot };
                secrets.hide(&mut node, path);
            }
            _ => hide(&mut node, spot.text(), self.secrets_in(spot, spot.range.clone())),
        }
        node
    }

    /// A secret may be a key on the way to the spot, or what tells a list's item from the others.
    pub fn field(&self, mut field: String, spot: &Spot) -> String {
        let (Within::Manifest(manifest, path), Some(_)) = (&spot.within, &self.0) else {
            return field;
        };
        let secrets = InManifest { mask: self, manifest, spot };
        for depth in 1..=path.len() {
            let Some(node) = manifest.node.at(&path[..depth]) else { continue };
            if let Step::Index(_) = path[depth - 1] {
                for (_, child) in
                    node.entries().iter().filter(|(_, it)| secrets.overlap(it.origin.value_span()))
                {
                    field = field.replace(
                        &format!("={}", show::brief(child)),
                        &format!("={}", Diagnostic::HIDDEN),
                    );
                }
            } else if secrets.overlap(node.origin.key) {
                field = field.replace(
                    &ValuePath::from(&path[depth - 1..depth]).to_string(),
                    Diagnostic::HIDDEN,
                );
            }
        }
        field
    }
}

struct InManifest<'a> {
    manifest: &'a Manifest,
    mask: &'a Mask,
    spot: &'a Spot<'a>,
}

impl InManifest<'_> {
    fn overlap(&self, span: Span) -> bool {
        let (start, end) =
            (self.manifest.start + span.start as usize, self.manifest.start + span.end as usize);
        !self.mask.secrets_in(self.spot, start..end).is_empty()
    }

    /// `node` is what is shown of the field at `path`.
    fn hide(&self, node: &mut Node, path: &ValuePath) {
        let is_data =
            ["data", "stringData"].iter().any(|key| path.first() == Some(&Step::key(key)));
        let below = |step, child: &Node| {
            let mut child = child.clone();
            values::deeper(|| self.hide(&mut child, &path.child(step)));
            child
        };
        node.content = match &node.content {
            Content::Null => return,
            Content::List(_) => {
                Content::List(Arc::new(node.children().map(|(step, it)| below(step, it)).collect()))
            }
            Content::Map(_) => {
                let mut table = Table::default();
                for (position, (key, child)) in node.entries().iter().enumerate() {
                    let shown = if self.overlap(child.origin.key) {
                        format!("{} {}", Diagnostic::HIDDEN, position + 1).into()
                    } else {
                        key.clone()
                    };
                    table.insert(shown, below(Step::Key(key.clone()), child));
                }
                Content::Map(table)
            }
            _ if is_data && self.manifest.kind() == "Secret" => {
                Content::Str(Diagnostic::HIDDEN.into())
            }
            _ => {
                let written = self.manifest.node.at(path).map(|it| self.manifest.range_of(it));
                let secrets =
                    self.mask.secrets_in(self.spot, written.unwrap_or(self.spot.range.clone()));
                return hide(node, self.spot.text(), secrets);
            }
        };
    }
}

pub fn in_family<T>(renderings: &[&Rendering], work: impl FnOnce(&Family) -> T) -> Option<T> {
    let Rendering { snapshot, target, .. } = renderings.first()?;
    let workspace = snapshot.workspaces(&target.chart).ok()?.into_iter().next()?;
    let own = workspace.environments(&snapshot.sources, &target.chart);
    let is_given = own.iter().all(|it| it.groups != target.environment.groups);
    let names: HashSet<_> = renderings.iter().map(|it| it.target.name()).collect();
    let scope = Scope {
        is_checked: &|other| names.contains(&other.name()),
        environment: is_given.then(|| target.environment.clone()),
    };
    let charts = Family::charts_with(&snapshot.sources, &workspace, &target.chart);
    Some(work(&Family::new(snapshot, workspace, charts, &scope)))
}

/// A text of several lines keeps those without a secret, if every secret can be found in it.
fn hide(leaf: &mut Node, output: &[u8], secrets: Vec<Range<usize>>) {
    let pieces = secrets.into_iter().flat_map(|it| output[it].lines());
    let pieces: Vec<&[u8]> =
        show::distinct(pieces.map(ByteSlice::trim).filter(|it| !it.is_empty()));
    if pieces.is_empty() {
        return;
    }
    let line = |line: &[u8]| match pieces.iter().filter_map(|piece| line.find(piece)).min() {
        Some(start) => [&line[..start], Diagnostic::HIDDEN.as_bytes(), b"\n"].concat(),
        None => line.to_vec(),
    };
    let text = leaf
        .as_text()
        .filter(|text| text.contains(&b'\n') && pieces.iter().all(|it| text.contains_str(it)));
    let kept = text.map(|text| Vec::from_iter(text.lines_with_terminator().flat_map(line)));
    leaf.content = Content::Str(kept.map_or(Diagnostic::HIDDEN.into(), Into::into));
}
