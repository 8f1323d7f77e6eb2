//! Finds on this machine what a declaration names by a URL. Nothing is downloaded.

mod address;
mod advice;
mod checkouts;
mod copies;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use template::semver::{Constraint, Version};
use values::{Problem, ProblemKind};

use super::{Declaration, Repository};
use crate::sources::normalize;
use copies::LocalCopy;

/// A chart in a Helm repository, an OCI registry or another git repository.
#[derive(Clone, Debug, Default, Hash)]
pub struct Remote {
    /// Empty if it is not known. For a registry it starts with `oci://`, and lacks the chart's name.
    pub url: String,
    /// In a git repository, the chart's path.
    pub name: String,
    /// It may be a range, or empty for the newest.
    pub version: String,
    pub is_git: bool,
}

/// A chart that is not on this machine.
#[derive(Clone, Debug, Hash)]
pub struct Absent {
    remote: Remote,
    advice: String,
}

impl Absent {
    pub fn chart_name(&self) -> &str {
        self.remote.chart_name()
    }

    /// How to get it.
    pub fn advice(&self) -> String {
        self.advice.clone()
    }
}

impl Remote {
    pub fn chart_name(&self) -> &str {
        let mut parts = self.name.rsplit('/').chain(self.url.trim_end_matches(".git").rsplit('/'));
        parts.find(|part| !matches!(*part, "" | "." | "..")).unwrap_or("chart")
    }

    /// The version, if only one fits. `1.2` is a range to Helm.
    fn pinned(&self) -> Option<Version> {
        let text = self.version.trim().trim_start_matches('=').trim_start();
        let numbers = text.split(['-', '+']).next()?.split('.').count();
        Version::parse(text).ok().filter(|_| numbers == 3)
    }

    /// Like Helm, it takes no prerelease unless it is asked to.
    fn range(&self) -> Option<Constraint> {
        Constraint::parse(if self.version.trim().is_empty() { "*" } else { &self.version }).ok()
    }

    /// The newest that fits; of equal ones, the first.
    fn best_of<'c>(&self, copies: &'c [LocalCopy]) -> Option<&'c LocalCopy> {
        let range = self.range()?;
        let build = self.pinned().map(|it| it.metadata).filter(|it| !it.is_empty());
        let fits = |it: &&LocalCopy| {
            range.allows(&it.version)
                && build.as_ref().is_none_or(|own| *own == it.version.metadata)
        };
        copies.iter().rev().filter(fits).max_by_key(|it| &it.version)
    }
}

/// The name of the chart in a folder or an archive.
pub fn name_of(chart: &Path) -> String {
    chart.file_name().unwrap_or_default().to_string_lossy().into()
}

impl Repository<'_> {
    /// The top folder of the git repository at `url`, if that is on this machine. `path` is what is
    /// wanted from it.
    pub fn checkout_of(&self, url: &str, path: &str) -> Option<PathBuf> {
        checkouts::find(self, url, path)
    }

    /// Gives `declaration` that chart, or notes that it is not here.
    pub fn set_chart(&self, declaration: &mut Declaration, remote: Remote) {
        let advice = if remote.is_git {
            if let Some(checkout) = self.checkout_of(&remote.url, &remote.name) {
                declaration.chart = normalize(&checkout.join(remote.name.trim_start_matches('/')));
                return;
            }
            advice::to_clone(&remote)
        } else {
            declaration.remote_name = Some(remote.chart_name().into());
            let copies = copies::of(self, &remote);
            if let Some(copy) = remote.best_of(&copies) {
                declaration.chart = copy.path.clone();
                if remote.pinned().is_none() {
                    let note = Problem::at(declaration.place, unpinned(&remote, copy));
                    let help = advice::to_pull(self, &remote, &[]);
                    declaration.warnings.push(note.help(help).of_kind(ProblemKind::AbsentChart));
                }
                return;
            }
            advice::to_pull(self, &remote, &copies)
        };
        declaration.chart = self.root.join("(not here)").join(remote.chart_name());
        declaration.absent = Some(Absent { remote, advice });
    }
}

fn unpinned(remote: &Remote, copy: &LocalCopy) -> String {
    let fitting = match remote.version.trim() {
        "" => String::new(),
        range => format!(" that fits `{range}`"),
    };
    format!(
        "this uses `{}` {}, the newest on this machine{fitting}; a newer one may be deployed",
        remote.chart_name(),
        copy.version
    )
}
