//! What differs between two renders of the same targets, and why.

mod causes;
mod differences;
pub(crate) mod fields;
pub(crate) mod masking;
mod pairing;
pub(crate) mod rendering;

use std::path::PathBuf;

use chart::Target;
use chart::render::manifests::Framing;
use rayon::prelude::*;
use values::{FileId, Node, Problem, Value};

use crate::{Diagnostic, Snapshot, show};
use causes::Causes;
use differences::differences;
use masking::Mask;
use rendering::Rendering;

pub struct Side {
    pub snapshot: Snapshot,
    pub targets: Vec<Target>,
}

#[derive(Default)]
pub struct Request {
    pub framing: Framing,
    /// Keeps to the output of this template.
    pub only: Option<FileId>,
    pub shows_secrets: bool,
    /// The files that may differ between the sides.
    pub changed_files: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Diff {
    pub changes: Vec<Change>,
    pub failures: Vec<Failure>,
    pub notes: Vec<Problem>,
}

/// What fails to render is left out of the comparison.
pub struct Failure {
    pub target: Target,
    pub is_in_new: bool,
    /// The other side fails the same way.
    pub is_shared: bool,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    Resource {
        kind: String,
        namespace: String,
        name: String,
    },
    /// An instance's file. Its path may differ between instances, but not its template.
    File {
        path: String,
        template: FileId,
    },
}

pub struct Change {
    pub targets: Vec<Target>,
    pub subject: Subject,
    /// As in `spec.containers[name=web].image` or `line 3`. It is empty for the whole subject.
    pub field: String,
    pub old: Option<Node>,
    pub new: Option<Node>,
    /// Each with its `-` or `+`. There are none where both sides are one short value.
    pub lines: Vec<String>,
    /// The new value is made anew by each deployment, so what shows is a stand-in.
    pub is_generated: bool,
    pub causes: Vec<Cause>,
}

/// A changed value of the layers, or without `key` a line of a template or another file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cause {
    pub key: Option<String>,
    /// In short, where the key stands for the same thing on both sides.
    pub values: Option<[String; 2]>,
    pub place: Option<Place>,
    /// On the old side, if that is another file or there is no such line any more.
    pub was: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

pub fn diff(old: &Side, new: &Side, request: &Request) -> Diff {
    let mut pairs: Vec<[Option<Rendering>; 2]> = pairing::targets(&old.targets, &new.targets)
        .into_par_iter()
        .map(|(before, after)| {
            [(old, before), (new, after)]
                .map(|(side, target)| Some(Rendering::exact(&side.snapshot, target?)))
        })
        .collect();
    let mut notes: Vec<_> = pairs.iter().flat_map(rendering::unknown_packages).collect();
    for resolved in pairs.iter().filter_map(|[_, new]| new.as_ref()?.resolved.as_ref().ok()) {
        let is_edited =
            |path| request.changed_files.is_empty() || request.changed_files.contains(path);
        if resolved.absent.is_none() && resolved.target.environment.paths().any(is_edited) {
            notes.extend(resolved.doubts());
        }
    }
    pairs.retain(|pair| !rendering::is_quiet(pair, request));

    let of_chart = |pairs: Vec<[Option<Rendering>; 2]>| {
        let mask = Mask::of(&pairs, request.shows_secrets);
        let of_pair = |pair| (changes(pair, request, &mask), mask.failures(pair));
        pairs.par_iter().map(of_pair).collect::<Vec<_>>()
    };
    let charts = show::group_by(pairs, |pair| target_of(pair).chart.clone());
    let (changes, failures): (Vec<_>, Vec<_>) = charts.into_par_iter().flat_map(of_chart).unzip();
    let failures = failures.into_iter().flatten().collect();
    Diff { changes: grouped(changes.into_iter().flatten()), failures, notes }
}

fn target_of([old, new]: &[Option<Rendering>; 2]) -> &Target {
    &new.as_ref().or(old.as_ref()).expect("a pair has a side").target
}

fn changes(pair: &[Option<Rendering>; 2], request: &Request, mask: &Mask) -> Vec<Change> {
    let [old, new] = pair.each_ref().map(Option::as_ref);
    let causes = Causes::new(old, new, request, mask);
    let describe = |difference: differences::Difference| {
        let shown = [&difference.old, &difference.new].map(|spot| Some(mask.node(spot.as_ref()?)));
        Change {
            targets: vec![target_of(pair).clone()],
            lines: differences::lines(&difference, &shown),
            is_generated: difference.new.as_ref().is_some_and(|spot| spot.is_generated()),
            causes: causes.of(&difference),
            old: shown[0].clone(),
            new: shown[1].clone(),
            field: [&difference.old, &difference.new]
                .into_iter()
                .flatten()
                .fold(difference.field.clone(), |field, spot| mask.field(field, spot)),
            subject: difference.subject,
        }
    };
    differences(old, new, request).into_iter().map(describe).collect()
}

/// One change for all targets that have it, and those of the same targets together.
fn grouped(changes: impl Iterator<Item = Change>) -> Vec<Change> {
    let (mut kept, mut positions) = (Vec::<Change>::new(), std::collections::HashMap::new());
    for mut change in changes {
        let subject = match &change.subject {
            Subject::File { template, .. } => {
                Subject::File { path: String::new(), template: *template }
            }
            resource => resource.clone(),
        };
        let values = [&change.old, &change.new].map(|node| node.as_ref().map(as_yaml));
        let identity = (subject, change.field.clone(), values, change.causes.clone());
        let position = *positions.entry(identity).or_insert(kept.len());
        match kept.get_mut(position) {
            Some(same) => same.targets.append(&mut change.targets),
            None => kept.push(change),
        }
    }
    let by_targets = show::group_by(kept, |it| Vec::from_iter(it.targets.iter().map(Target::name)));
    by_targets.into_iter().flatten().collect()
}

fn as_yaml(node: &Node) -> String {
    show::as_yaml(&Value::thaw(node, None))
}

impl Subject {
    /// As in `Deployment/web`, with the namespace if the manifest has one.
    pub fn title(&self) -> String {
        match self {
            Subject::Resource { kind, namespace, name } if namespace.is_empty() => {
                format!("{kind}/{name}")
            }
            Subject::Resource { kind, namespace, name } => format!("{kind}/{name} in {namespace}"),
            Subject::File { path, .. } => path.clone(),
        }
    }
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
