//! Writes output so that no file is ever seen half-written.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::TempPath;
use values::{Problem, Result};

/// Writes one file, making its folders. A symbolic link is written through.
pub fn write_file(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        // A pipe or a device cannot be replaced.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return fs::write(path, bytes);
        }
        let path = path.canonicalize().unwrap_or(path.into());
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        Ok(stage(&path, bytes)?.persist(&path)?)
    };
    write().map_err(|error| failure(path, &error))
}

/// Writes `files`, whose paths start below `root`. None is replaced before all are on the disk.
pub fn write_files(root: &Path, files: &BTreeMap<PathBuf, &[u8]>) -> Result<()> {
    let mut folders: BTreeMap<&Path, Vec<(PathBuf, &[u8])>> = BTreeMap::new();
    for (path, bytes) in files {
        folders.entry(path.parent().unwrap_or(path)).or_default().push((root.join(path), bytes));
    }
    for folder in folders.keys() {
        make_folder_inside(root, folder)?;
    }
    // The system changes a folder under a lock, so each thread takes whole folders.
    let stage_folder = |files: Vec<(PathBuf, &[u8])>| -> Result<Vec<_>> {
        files
            .into_iter()
            .map(|(path, bytes)| {
                Ok((stage(&path, bytes).map_err(|error| failure(&path, &error))?, path))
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
fn stage(path: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    let replaced = fs::symlink_metadata(path).ok();
    if replaced.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    let mut staged = tempfile::Builder::new()
        .prefix(".helm-layers")
        .make_in(path.parent().unwrap_or(path), |name| fs::File::create_new(name))?;
    if let Some(replaced) = replaced.filter(fs::Metadata::is_file) {
        staged.as_file().set_permissions(replaced.permissions())?;
    }
    staged.as_file_mut().write_all(bytes)?;
    Ok(staged.into_temp_path())
}

fn failure(path: &Path, error: &io::Error) -> Problem {
    Problem::new(format!("cannot write {}: {error}", path.display()))
}
