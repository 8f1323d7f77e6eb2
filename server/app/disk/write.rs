//! Writes output so that no file is ever seen half-written.

#[allow(unsafe_code)]
mod signals;

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::{NamedTempFile, TempPath};
use values::{Problem, Result};

use signals::Deferred;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Writes one file, making its folders. A symbolic link is written through.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A pipe or a device cannot be replaced.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, bytes);
        }
        let path = behind_links(path)?;
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let signals = Deferred::new();
        let staged = stage(&path, bytes, &signals)?;
        // It may replace the only copy of a values file, so it must outlast a power cut too.
        staged.as_file().sync_all()?;
        Ok(staged.into_temp_path().persist(&path)?)
    };
    write().map_err(|error| failure(path, &error))
}

/// Unlike `canonicalize`, it also follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let last = std::iter::successors(Some(path.into()), follow).take(MAX_LINKS + 1).last();
    last.filter(|last| !last.is_symlink())
        .ok_or_else(|| io::Error::other("its symbolic links go in a circle"))
}

/// Writes `files`, whose paths start below `root`. None is replaced before all are written,
/// and Ctrl+C leaves either all of the old files or all of the new.
pub fn write_files(root: &Path, files: &BTreeMap<PathBuf, &[u8]>) -> Result<()> {
    let mut folders: BTreeMap<&Path, Vec<(PathBuf, &[u8])>> = BTreeMap::new();
    for (path, bytes) in files {
        folders.entry(path.parent().unwrap_or(path)).or_default().push((root.join(path), bytes));
    }
    for folder in folders.keys() {
        make_folder_inside(root, folder)?;
    }
    let signals = Deferred::new();
    // The system changes a folder under a lock, so each thread takes whole folders.
    let stage_folder = |files: Vec<(PathBuf, &[u8])>| -> Result<Vec<_>> {
        files
            .into_iter()
            .map(|(path, bytes)| {
                let staged = stage(&path, bytes, &signals).map_err(|error| failure(&path, &error));
                Ok((staged?.into_temp_path(), path))
            })
            .collect()
    };
    let staged: Vec<Vec<(TempPath, PathBuf)>> =
        folders.into_par_iter().map(|(_, files)| stage_folder(files)).collect::<Result<_>>()?;
    staged.into_par_iter().flatten_iter().try_for_each(|(temporary, path)| {
        temporary.persist(&path).map_err(|error| failure(&path, &error.error))
    })
}

fn make_folder_inside(root: &Path, folder: &Path) -> Result<()> {
    let path = root.join(folder);
    let make = || {
        fs::create_dir_all(root)?;
        let existing = path.ancestors().find_map(|above| above.canonicalize().ok());
        if !existing.is_some_and(|existing| {
            root.canonicalize().is_ok_and(|root| existing.starts_with(root))
        }) {
            return Err(io::Error::other("a symbolic link leads out of the output folder"));
        }
        fs::create_dir_all(&path)
    };
    make().map_err(|error| failure(&path, &error))
}

/// Puts the bytes beside `path`, with the mode that `path` has or a new file would get.
fn stage(path: &Path, bytes: &[u8], signals: &Deferred) -> io::Result<NamedTempFile> {
    if signals.have_come() {
        return Err(io::ErrorKind::Interrupted.into());
    }
    let replaced = fs::symlink_metadata(path).ok();
    if replaced.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let replaced = replaced.filter(fs::Metadata::is_file);
    let mut staged = tempfile::Builder::new()
        .prefix(".helm-layers")
        .make_in(path.parent().unwrap_or(path), |name| create_like(name, replaced.as_ref()))?;
    staged.as_file_mut().write_all(bytes)?;
    // Last, since a write or a change of owner clears the set-user-ID bit.
    if let Some(replaced) = replaced {
        staged.as_file().set_permissions(replaced.permissions())?;
    }
    Ok(staged)
}

/// Whoever cannot read the replaced file cannot open this one at any moment.
#[cfg(unix)]
fn create_like(path: &Path, replaced: Option<&fs::Metadata>) -> io::Result<fs::File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    let Some(replaced) = replaced else { return fs::File::create_new(path) };
    let file = fs::File::options().write(true).create_new(true).mode(0o600).open(path)?;
    // Only root may give a file away, and others only to a group of their own.
    let group = Some(replaced.gid());
    _ = fchown(&file, Some(replaced.uid()), group).or_else(|_| fchown(&file, None, group));
    Ok(file)
}

#[cfg(not(unix))]
fn create_like(path: &Path, _: Option<&fs::Metadata>) -> io::Result<fs::File> {
    fs::File::create_new(path)
}

fn failure(path: &Path, error: &io::Error) -> Problem {
    Problem::new(format!("cannot write {}: {error}", path.display()))
}
