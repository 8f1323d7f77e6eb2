//! Which kustomizations build on which. An overlay cannot change a chart's values, but it gives
//! its namespace to a chart that has none.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::declared::Repository;
use crate::declared::repository::{list, some_text};
use crate::sources::normalize;

#[derive(Default)]
pub struct Lineage<'a> {
    /// By folder, the files that include it.
    users: FxHashMap<PathBuf, Vec<&'a Path>>,
    namespaces: FxHashMap<&'a Path, String>,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Overlay<'a> {
    pub file: &'a Path,
    /// The one that is set nearest to the chart.
    pub namespace: Option<String>,
}

impl<'a> Lineage<'a> {
    pub fn of(repository: &Repository, files: &[&'a Path]) -> Lineage<'a> {
        let mut lineage = Lineage::default();
        for &file in files {
            let documents = repository.documents(file);
            let (Some(Ok(top)), Some(folder)) = (documents.first(), file.parent()) else {
                continue;
            };
            lineage.namespaces.extend(some_text(top, "namespace").map(|it| (file, it)));
            let named =
                ["resources", "bases", "components"].into_iter().flat_map(|it| list(top, it));
            for name in named.filter_map(|it| it.as_text()) {
                lineage
                    .users
                    .entry(normalize(&folder.join(&*name.lossy())))
                    .or_default()
                    .push(file);
            }
        }
        lineage
    }

    /// The kustomizations that lead to `file` and that nothing includes, or else `file` itself.
    pub fn overlays_of(&self, file: &'a Path) -> Vec<Overlay<'a>> {
        let reach = |file: &'a Path, inner: Option<String>| Overlay {
            file,
            namespace: inner.or_else(|| self.namespaces.get(file).cloned()),
        };
        let own = reach(file, None);
        let (mut waiting, mut seen, mut tops) =
            (vec![own.clone()], FxHashSet::default(), Vec::new());
        while let Some(overlay) = waiting.pop() {
            if !seen.insert(overlay.clone()) {
                continue;
            }
            match overlay.file.parent().and_then(|folder| self.users.get(folder)) {
                Some(users) => {
                    waiting.extend(users.iter().map(|user| reach(user, overlay.namespace.clone())))
                }
                None => tops.push(overlay),
            }
        }
        tops.sort();
        if tops.is_empty() { vec![own] } else { tops }
    }
}
