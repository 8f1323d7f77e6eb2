//! Keeps the data of Secrets out of a diff, wherever else it lands too.

use std::ops::Range;

use bstr::ByteSlice;
use values::{Content, Node, Step, ValuePath};

use super::Failure;
use super::differences::{Spot, Within};
use super::rendering::Rendering;
use crate::diagnostics::with_secrets_hidden;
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
        let messages = |side: &Option<Rendering>| {
            Vec::from_iter(side.iter().flat_map(Rendering::errors).map(|it| it.message.clone()))
        };
        let is_shared = messages(&pair[0]) == messages(&pair[1]);
        let of_side = |(position, side): (usize, &Option<Rendering>)| {
            let side = side.as_ref().filter(|_| position == 1 || !is_shared)?;
            // Only a trace tells which words of a message were made from which value.
            let problem = side
                .errors()
                .first()
                .map(|first| side.traced().rendered.errors.first().unwrap_or(first))?;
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

    /// What may be shown of the spot.
    pub fn node(&self, spot: &Spot) -> Node {
        let mut node = spot.node.clone();
        if self.0.is_none() {
            return node;
        }
        let secrets = spot.map().outputs_from(|it| !it.is_name_only && self.holds(&it.key));
        let Within::Manifest(manifest, path) = &spot.within else {
            hide(&mut node, spot.text(), &spot.range, &secrets);
            return node;
        };
        let mut leaves = Vec::new();
        collect_leaves(&spot.node, &mut ValuePath::default(), &mut leaves);
        for below in leaves {
            let field = path.join(&below);
            let leaf = node.at_mut(&below).expect("the copy has the same leaves");
            let is_data =
                ["data", "stringData"].iter().any(|key| field.first() == Some(&Step::key(key)));
            if is_data && manifest.kind() == "Secret" && !leaf.is_null() && !leaf.is_map() {
                leaf.content = Content::Str(Diagnostic::HIDDEN.into());
            } else if let Some(written) = manifest.node.at(&field) {
                hide(leaf, spot.text(), &manifest.range_of(written), &secrets);
            }
        }
        node
    }
}

pub fn in_family<T>(renderings: &[&Rendering], work: impl FnOnce(&Family) -> T) -> Option<T> {
    let Rendering { snapshot, target, .. } = renderings.first()?;
    let workspace = snapshot.workspaces(&target.chart).ok()?.into_iter().next()?;
    let own = workspace.environments(&snapshot.sources, &target.chart);
    let is_given = own.iter().all(|it| it.groups != target.environment.groups);
    let scope = Scope {
        is_checked: &|other| renderings.iter().any(|it| it.target.name() == other.name()),
        environment: is_given.then(|| target.environment.clone()),
    };
    let charts = Family::charts_with(&snapshot.sources, &workspace, &target.chart);
    Some(work(&Family::new(snapshot, workspace, charts, &scope)))
}

fn collect_leaves(node: &Node, path: &mut ValuePath, found: &mut Vec<ValuePath>) {
    found.extend(node.children().next().is_none().then(|| path.clone()));
    for (step, child) in node.children() {
        path.0.push(step);
        values::deeper(|| collect_leaves(child, path, found));
        path.0.pop();
    }
}

/// A text of several lines keeps those without a secret, if every secret can be found in it.
fn hide(leaf: &mut Node, output: &[u8], written: &Range<usize>, secrets: &[Range<usize>]) {
    let inside = secrets.iter().map(|it| it.start.max(written.start)..it.end.min(written.end));
    let pieces = inside.filter(|it| !it.is_empty()).flat_map(|it| output[it].lines());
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
