//! The Kubernetes field that a place in a template or a values file stands for.

mod completion;
mod hover;
mod outline;
#[cfg(test)]
mod tests;
mod toleration;

use std::path::Path;

use chart::Target;
pub use completion::completions;
pub use hover::hover;
use kube::{Schema, Schemas};
use values::ValuePath;

use crate::hover::markdown;
use crate::preview::target_for;
use crate::usage::{Role, role};
use crate::{Snapshot, cluster};

/// A file that many charts share lands alike in most of them, and each costs a render.
const MAX_RELEASES: usize = 3;

struct Field {
    /// Empty if it is not known.
    api_version: String,
    kind: String,
    path: ValuePath,
}

impl Field {
    fn schemas(&self, snapshot: &Snapshot, target: &Target) -> Schemas {
        cluster::schemas(snapshot, target, &[&self.api_version])
    }

    fn schema<'a>(&self, schemas: &'a Schemas) -> Option<Schema<'a>> {
        let served = schemas.kinds().filter(|(_, kind)| *kind == self.kind);
        // The shortest is the stable one, and of those the last is the newest.
        let newest = || served.map(|it| it.0).max_by_key(|it| (std::cmp::Reverse(it.len()), *it));
        let api_version = Some(&*self.api_version).filter(|it| !it.is_empty()).or_else(newest)?;
        schemas.of(api_version, &self.kind)?.at(&self.path)
    }
}

/// The releases whose manifests the file may reach.
fn releases(snapshot: &Snapshot, path: &Path) -> Vec<Target> {
    let targets: Vec<Target> = match role(&snapshot.sources, path) {
        Role::ReleaseTemplate => target_for(snapshot, path).into_iter().collect(),
        Role::Values => {
            let uses = snapshot.uses(path).unwrap_or_default();
            uses.iter().flat_map(|it| snapshot.targets(it, path).unwrap_or_default()).collect()
        }
        _ => Vec::new(),
    };
    targets.into_iter().filter(|target| target.instance().is_none()).take(MAX_RELEASES).collect()
}

/// Its description in Markdown, a paragraph for each line.
fn described(schema: Schema) -> String {
    let lines = schema.description().lines().map(str::trim).filter(|line| !line.is_empty());
    lines.map(markdown::prose).collect::<Vec<_>>().join("\n\n")
}
