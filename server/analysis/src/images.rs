//! The images that a release deploys, and where each is set.

mod origins;

use std::cell::LazyCell;
use std::collections::HashSet;

use chart::render::Observer;
use chart::render::manifests::Framing;
use chart::{Options, Resolved, Target};
use kube::images::{self as in_manifest, ImageUse, is_reference};
use template::Chance;
use values::{FileId, Problem, Span};

use crate::manifests::{self, Manifest};
use crate::{Snapshot, salvage};
pub use origins::Origin;

pub struct Request {
    pub framing: Framing,
    /// Keeps to the output of this template.
    pub only: Option<FileId>,
    /// They cost a traced render.
    pub wants_origins: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub kind: String,
    pub name: String,
    pub container: String,
    pub reference: String,
    /// The reference has a form that can be pulled.
    pub is_valid: bool,
    pub origins: Vec<Origin>,
}

#[derive(Default)]
pub struct Listing {
    pub images: Vec<Image>,
    /// Why images may be missing.
    pub failures: Vec<Problem>,
    pub notes: Vec<Problem>,
}

/// The snapshot's chance must be `Uniform`, so that a template that fails shifts no other's stand-ins.
pub fn images(snapshot: &Snapshot, target: &Target, request: &Request) -> Listing {
    let (resolved, strict) = match snapshot.resolve(target).and_then(|resolved| {
        let strict = snapshot.render(target)?;
        Ok((resolved, strict))
    }) {
        Ok(both) => both,
        Err(problem) => return Listing { failures: vec![problem], ..Listing::default() },
    };
    let rendered = salvage::rendered(snapshot, target);
    let mut listing = Listing {
        images: Vec::new(),
        failures: strict.errors.iter().chain(&rendered.errors).cloned().collect(),
        notes: resolved.notes().cloned().collect(),
    };
    let manifests = manifests::manifests(snapshot, target);
    let is_listed = |manifest: &&Manifest| {
        let output = &rendered.outputs[manifest.output];
        // Where Helm stops at an unset `required`, this render went on with a stand-in.
        let is_real = rendered.unset.is_empty()
            || strict.outputs.iter().any(|it| it.path == output.path && it.text == output.text);
        is_real
            && request.framing.keeps(&rendered.documents[manifest.document])
            && request.framing.shows(&output.path)
            && request.only.is_none_or(|template| template == output.template)
    };
    // Most references are spelled out in the values, which spares the second render.
    let given = LazyCell::new(|| given_parts(&resolved));
    let by_other_chance = LazyCell::new(|| references_by_other_chance(snapshot, &resolved));
    let lasts = |reference: &str| {
        parts(reference).all(|part| given.contains(part)) || by_other_chance.contains(reference)
    };

    for manifest in manifests.iter().filter(is_listed) {
        for found in in_manifest::images(&manifest.node) {
            let ImageUse { container, reference, .. } = &found;
            let origins = || origins::of(snapshot, &resolved, manifest, &found);
            let problem = |fault: &str| {
                let message = format!("the image of `{container}` in {} {fault}", manifest.title());
                let template = Span::start_of(rendered.outputs[manifest.output].template);
                Problem::at(origins().first().map_or(template, |it| it.span), message)
            };
            if reference.trim().is_empty() {
                listing.notes.push(problem("is missing"));
                continue;
            }
            if !lasts(reference) {
                listing.failures.push(problem("is random, or depends on the time"));
                continue;
            }
            let is_valid = is_reference(reference);
            if !is_valid {
                listing.notes.push(problem(&format!("is `{reference}`, which cannot be pulled")));
            }
            let names = ["name", "generateName"].map(|key| manifest.text(&["metadata", key]));
            listing.images.push(Image {
                kind: manifest.kind().into(),
                name: names.into_iter().find(|it| !it.is_empty()).unwrap_or_default().into(),
                container: container.clone(),
                reference: reference.to_string(),
                is_valid,
                origins: if request.wants_origins { origins() } else { Vec::new() },
            });
        }
    }
    listing
}

fn parts(reference: &str) -> impl Iterator<Item = &str> {
    reference.split(['/', ':', '@']).map(|part| part.trim_start_matches('v'))
}

/// The parts of every word among the values, and of each `appVersion`.
fn given_parts(resolved: &Resolved) -> HashSet<&str> {
    let trees = resolved.tree.mounts().into_iter().map(|(_, tree)| tree);
    let mut words = Vec::from_iter(trees.map(|tree| tree.chart.metadata.app_version.as_str()));
    let mut pending = vec![&resolved.values];
    while let Some(node) = pending.pop() {
        words.extend(node.as_text().and_then(|text| str::from_utf8(text).ok()));
        pending.extend(node.children().map(|(_, child)| child));
    }
    words.into_iter().filter(|word| !word.contains(char::is_whitespace)).flat_map(parts).collect()
}

/// A reference that is not among these is random, or depends on the time.
fn references_by_other_chance(snapshot: &Snapshot, resolved: &Resolved) -> HashSet<String> {
    let options = Options {
        chance: Chance::Uniform(1),
        keeps_going: true,
        skip_schema_validation: true,
        ..snapshot.options(&resolved.target)
    };
    let rendered = chart::render(&snapshot.sources, resolved, &options, &mut Observer::default());
    let manifests = manifests::parse(&rendered);
    let all = manifests.iter().flat_map(|manifest| in_manifest::images(&manifest.node));
    all.map(|it| it.reference.into()).collect()
}
