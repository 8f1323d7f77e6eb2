//! One target as one side renders it.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use chart::render::{Observer, Output, Rendered, members};
use chart::{Options, Resolved, Sources, Target};
use template::Chance;
use values::cause::Link;
use values::{Cause, FileId, Problem, Result, Span};

use super::Request;
use crate::blame::Traced;
use crate::manifests::{self, Manifest};
use crate::{Snapshot, salvage};

pub struct Rendering {
    pub snapshot: Snapshot,
    pub target: Target,
    pub resolved: Result<Arc<Resolved>>,
    pub rendered: Arc<Rendered>,
    is_exact: bool,
    traced: OnceLock<Arc<Traced>>,
    crds: OnceLock<Traced>,
    manifests: OnceLock<Vec<Manifest>>,
    by_other_chance: OnceLock<(Rendered, Vec<Manifest>)>,
}

impl Rendering {
    pub fn of(snapshot: &Snapshot, target: &Target) -> Rendering {
        Rendering {
            snapshot: snapshot.clone(),
            target: target.clone(),
            resolved: snapshot.resolve(target),
            rendered: salvage::rendered(snapshot, target),
            is_exact: false,
            traced: OnceLock::new(),
            crds: OnceLock::new(),
            manifests: OnceLock::new(),
            by_other_chance: OnceLock::new(),
        }
    }

    /// Its manifests keep integers that a float cannot tell apart.
    pub fn exact(snapshot: &Snapshot, target: &Target) -> Rendering {
        Rendering { is_exact: true, ..Rendering::of(snapshot, target) }
    }

    pub fn sources(&self) -> &Sources {
        &self.snapshot.sources
    }

    pub fn traced(&self) -> &Traced {
        once::<Arc<_>>(&self.traced, || salvage::traced(&self.snapshot, &self.target))
    }

    pub fn manifests(&self) -> &[Manifest] {
        once::<Vec<_>>(&self.manifests, || manifests::parse_with(&self.rendered, self.is_exact))
    }

    /// The files in `crds/`, as outputs that are their own cause.
    pub fn crds(&self) -> &Traced {
        once(&self.crds, || {
            let trees = self.resolved.iter().filter(|_| self.target.instance().is_none());
            let files = trees.flat_map(|resolved| chart::render::manifests::crds(&resolved.tree));
            let output = |(path, file): (String, &chart::ChartFile)| {
                let file = file.read(self.sources()).ok()?;
                let cause = Cause::new(Link::File(Span::new(file.id, 0..file.text().len())));
                Some(Output::new(path, file.id, file.text().clone(), Some(cause)))
            };
            Traced::new(Rendered {
                outputs: files.filter_map(output).collect(),
                ..Rendered::default()
            })
        })
    }

    /// What differs from this is random, or depends on the time.
    pub fn by_other_chance(&self) -> &(Rendered, Vec<Manifest>) {
        once(&self.by_other_chance, || {
            let options = self.snapshot.options(&self.target);
            let options = Options { chance: Chance::Uniform(1), keeps_going: true, ..options };
            let render = |it: &Arc<Resolved>| {
                chart::render(self.sources(), it, &options, &mut Observer::default())
            };
            let rendered = self.resolved.as_ref().map(render).unwrap_or_default();
            let manifests = manifests::parse_with(&rendered, self.is_exact);
            (rendered, manifests)
        })
    }

    pub fn errors(&self) -> &[Problem] {
        self.resolved.as_ref().map_or_else(std::slice::from_ref, |_| &self.rendered.errors)
    }

    /// Tells the templates of whose output nothing is known, because they failed.
    pub fn failed(&self) -> impl Fn(FileId) -> bool {
        let Rendered { outputs, documents, .. } = &*self.rendered;
        let is_readable = move |(position, output): &(usize, &Output)| {
            self.target.instance().is_some()
                || output.text.trim().is_empty()
                || documents.iter().any(|document| document.output == *position)
        };
        let failed = LazyCell::new(move || {
            let all = self.resolved.iter().flat_map(|resolved| members(resolved));
            let mut failed: HashSet<FileId> =
                all.filter_map(|member| Some(member.file.read(self.sources()).ok()?.id)).collect();
            for (_, output) in outputs.iter().enumerate().filter(is_readable) {
                failed.remove(&output.template);
            }
            failed
        });
        move |template| {
            self.resolved.is_err() || (!self.errors().is_empty() && failed.contains(&template))
        }
    }

    pub fn namespace(&self) -> String {
        let given = self.snapshot.flags.namespace.clone();
        given.or(self.target.environment.namespace.clone()).unwrap_or("default".into())
    }
}

/// A thread that waits inside rayon may take up work that needs the same cell, so none ever blocks on it.
fn once<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

/// Whether an instance has another address in the same environment, which renames its files.
pub fn has_moved(old: &Rendering, new: &Rendering) -> bool {
    old.target.environment.name == new.target.environment.name
        && old.target.name() != new.target.name()
        && old.target.instance().is_some()
}

/// Whether both sides render, and to the same bytes.
pub fn is_quiet(pair: &[Option<Rendering>; 2], request: &Request) -> bool {
    let [Some(old), Some(new)] = pair else { return false };
    let is_same = |a: &Rendered, b: &Rendered| {
        a.outputs.iter().map(|it| &it.text).eq(b.outputs.iter().map(|it| &it.text))
    };
    if let (Ok(old), Ok(new)) = (&old.resolved, &new.resolved)
        && let Some(absent) = old.absent.as_ref().zip(new.absent.as_ref())
    {
        return absent.0.help == absent.1.help && super::fields::is_same(&old.values, &new.values);
    }
    old.errors().is_empty()
        && new.errors().is_empty()
        && old.rendered.unset.len() == new.rendered.unset.len()
        && !has_moved(old, new)
        && is_same(&old.rendered, &new.rendered)
        && (!request.framing.include_crds || is_same(&old.crds().rendered, &new.crds().rendered))
}

/// A package that git ignores is the same on both sides, even if `Chart.yaml` asked for another.
pub fn unknown_packages(pair: &[Option<Rendering>; 2]) -> Vec<Problem> {
    let [Some(Rendering { resolved: Ok(old), .. }), Some(Rendering { resolved: Ok(new), .. })] =
        pair
    else {
        return Vec::new();
    };
    let (old, new) = (&old.tree.chart, &new.tree.chart);
    let version_in = |chart: &chart::Chart, name: &str| {
        let subchart = chart.subcharts.iter().find(|it| it.metadata.name == name);
        subchart.map(|it| it.metadata.version.clone())
    };
    let unknown = new.metadata.dependencies().iter().filter(|wanted| {
        let mut before = old.metadata.dependencies().iter();
        before.any(|before| before.key() == wanted.key() && before.version != wanted.version)
            && version_in(old, &wanted.name) == version_in(new, &wanted.name)
    });
    let note = |wanted: &chart::Dependency| {
        let message = format!(
            "the version asked of `{}` changed, but both sides have the same copy",
            wanted.name
        );
        Problem::at(wanted.span, message).help("what differs inside it does not show")
    };
    unknown.map(note).collect()
}
