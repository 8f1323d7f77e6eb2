//! atdtool's layering: folders of `global.yaml`, service files, `modules/` and `deploy.yaml`.

mod address;
mod deploy;
mod prefixed;
pub mod set_notes;
mod stack;

use std::path::{Path, PathBuf};

use values::formats::yaml::{Numbers, Reading};
use values::{Dialect, Node, Result};

pub use address::Id;
pub use deploy::{DEPLOY_YAML, Deploy, DeployEntry, Instance, deploy_files};
pub use prefixed::PrefixedSet;
pub use stack::{Module, NAMING_KEYS, Switch, merge_values, service_name};
pub(crate) use stack::{Stack, switch_modules};

use crate::overrides::Stacked;
use crate::sources::EntryKind;
use crate::{Overrides, Sources};

/// How every file of a group is read.
pub const READING: Reading =
    Reading { numbers: Numbers::Json, refuses_duplicates: true, merges_documents: false };

/// The files below `folder` that `wanted` accepts by name, depth first in name order. No symbolic
/// link to a folder is entered, not even the one at the start.
fn walk(sources: &Sources, folder: &Path, wanted: &dyn Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    if !is_link(sources, folder) && sources.is_folder(folder) {
        walk_into(sources, folder, wanted, &mut found)?;
    }
    Ok(found)
}

pub fn is_link(sources: &Sources, path: &Path) -> bool {
    let siblings = path.parent().and_then(|parent| sources.list(parent).ok()).unwrap_or_default();
    siblings.iter().any(|entry| entry.is_link && path.ends_with(&entry.name))
}

/// The files and the links to folders below `folder`, as far as it can be read.
pub fn all_below(sources: &Sources, folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    _ = walk_into(sources, folder, &|_| true, &mut found);
    found
}

fn walk_into(
    sources: &Sources,
    folder: &Path,
    wanted: &dyn Fn(&str) -> bool,
    found: &mut Vec<PathBuf>,
) -> Result<()> {
    for entry in sources.list(folder)?.iter() {
        let path = folder.join(&entry.name);
        if entry.kind == EntryKind::Folder && !entry.is_link {
            walk_into(sources, &path, wanted, found)?;
        } else if wanted(&entry.name.to_string_lossy()) {
            found.push(path);
        }
    }
    Ok(())
}

/// All `--set` flags as one map.
fn read_set(sources: &Sources, flags: &Overrides) -> Result<Node> {
    let mut given = Stacked::empty();
    flags.stack_on(&mut given, sources, Dialect::ATDTOOL)?;
    Ok(given.values)
}

/// Refuses a group that is not a folder.
fn check_groups(sources: &Sources, groups: &[PathBuf]) -> Result<()> {
    match groups.iter().find(|group| !sources.is_folder(group)) {
        None => Ok(()),
        Some(group) => {
            let reason =
                if sources.stat(group).is_some() { "is not a folder" } else { "does not exist" };
            let problem =
                values::Problem::new(format!("the group {} {reason}", sources.display(group)));
            Err(problem.help("a group is a folder that may hold global.yaml, service files, modules/ and deploy.yaml"))
        }
    }
}
