//! The copies of a remote chart in the configured folders and in Helm's caches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use template::semver::Version;

use super::Remote;
use crate::declared::Repository;
use crate::sources::EntryKind;
use crate::workspace::is_chart;
use crate::{Metadata, Sources};

/// Deep enough for `<repository>/<name>-<version>/<name>`.
const MAX_DEPTH: usize = 3;

#[derive(Clone)]
pub struct LocalCopy {
    pub path: PathBuf,
    /// Both as its `Chart.yaml` has them, whatever the file is called.
    name: String,
    pub version: Version,
}

#[derive(Default)]
struct Shelf {
    copies: Vec<LocalCopy>,
    /// Helm starts their names with the chart's, so most need never be opened.
    archives: Vec<PathBuf>,
}

/// In every version, those of the configured folders first.
pub fn of(repository: &Repository, remote: &Remote) -> Vec<LocalCopy> {
    let (sources, name) = (repository.sources, remote.chart_name());
    let caches = sources.helm_cache().into_iter().flat_map(|it| [it.repository, it.content]);
    let mut copies = Vec::new();
    for folder in repository.config.remote_charts.iter().cloned().chain(caches) {
        let shelf = sources.memo(&format!("{folder:?}"), |sources| {
            let mut shelf = Shelf::default();
            shelf.add(sources, &folder, 0);
            Arc::new(shelf)
        });
        let is_named = |path: &&PathBuf| {
            path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(name.as_bytes()))
        };
        let opened = Vec::from_iter(
            shelf.archives.iter().filter(is_named).filter_map(|path| packaged(sources, path)),
        );
        let is_it = |it: &&LocalCopy| {
            it.name == name || (remote.url.starts_with("oci://") && it.was_pulled_as(name))
        };
        copies.extend(opened.iter().chain(&shelf.copies).filter(is_it).cloned());
    }
    copies
}

impl LocalCopy {
    /// A registry may hold a chart under another name than its own.
    fn was_pulled_as(&self, name: &str) -> bool {
        self.path.iter().rev().take(2).filter_map(|part| part.to_str()).any(|part| {
            let rest = part.trim_end_matches(".tgz").strip_prefix(name);
            let version = rest.and_then(|rest| Version::parse(rest.strip_prefix('-')?).ok());
            version.as_ref() == Some(&self.version)
        })
    }

    fn new(path: &Path, metadata: &Metadata) -> Option<LocalCopy> {
        let version = Version::parse(&metadata.version).ok()?;
        Some(LocalCopy { path: path.into(), name: metadata.name.clone(), version })
    }
}

impl Shelf {
    fn add(&mut self, sources: &Sources, folder: &Path, depth: usize) {
        if is_chart(sources, folder) {
            let metadata = Metadata::of_folder(sources, folder).ok();
            return self.copies.extend(metadata.and_then(|it| LocalCopy::new(folder, &it)));
        }
        for entry in sources.list(folder).unwrap_or_default().iter() {
            let path = folder.join(&entry.name);
            match (entry.kind, path.extension().and_then(|it| it.to_str())) {
                (EntryKind::Folder, _) if depth < MAX_DEPTH && entry.name != ".git" => {
                    self.add(sources, &path, depth + 1)
                }
                (EntryKind::File, Some("tgz" | "gz")) => self.archives.push(path),
                // Helm 4 names these by their digest.
                (EntryKind::File, Some("chart")) => self.copies.extend(packaged(sources, &path)),
                _ => {}
            }
        }
    }
}

/// A damaged archive is no copy, so the advice is to pull the chart again.
fn packaged(sources: &Sources, path: &Path) -> Option<LocalCopy> {
    sources.memo(&format!("{path:?}"), |sources| {
        let chart_yaml = sources.chart_yaml_in(&*sources.read(path).ok()?)?;
        LocalCopy::new(path, &Metadata::read(&chart_yaml, None).ok()?)
    })
}
