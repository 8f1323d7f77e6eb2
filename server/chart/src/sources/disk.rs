//! All that the libraries ask of a file system.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::MAX_CHART_FILE;

pub trait Disk: Send + Sync {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>>;

    /// Follows symbolic links.
    fn stat(&self, path: &Path) -> Option<Stat>;

    /// The path without symbolic links, where it matters that two paths are one file.
    fn real_path(&self, _path: &Path) -> Option<PathBuf> {
        None
    }

    /// Whether a symbolic link ends outside `folder`.
    fn leads_out(&self, _link: &Path, _folder: &Path) -> bool {
        false
    }

    /// Where Helm keeps the charts that it has downloaded. The folders need not exist.
    fn helm_cache(&self) -> Option<HelmCache> {
        None
    }
}

#[derive(Clone)]
pub struct HelmCache {
    /// Helm 3 keeps archives here, by name and version.
    pub repository: PathBuf,
    /// Helm 4 keeps them here, by digest.
    pub content: PathBuf,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: OsString,
    /// For a symbolic link, the kind of what it leads to.
    pub kind: EntryKind,
    pub is_link: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    /// A socket, a device or a pipe.
    Special,
    /// A symbolic link that leads nowhere, or in a circle.
    Dangling,
}

/// It holds no size, so that editing a file does not change it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    pub kind: EntryKind,
    pub too_large_for_a_chart: bool,
    pub too_large_to_search: bool,
}

/// A larger file that nothing names is taken for data, and is not searched for releases or CRDs.
const MAX_SEARCHED: u64 = 16 << 20;

impl Stat {
    pub fn of(kind: EntryKind, size: u64) -> Stat {
        Stat {
            kind,
            too_large_for_a_chart: size > MAX_CHART_FILE,
            too_large_to_search: size > MAX_SEARCHED,
        }
    }
}

impl Entry {
    /// The entry that the first part of a file's relative path names.
    pub(super) fn leading_to(relative: &Path) -> Option<Entry> {
        let mut parts = relative.iter();
        let name = parts.next()?.into();
        let kind = if parts.next().is_some() { EntryKind::Folder } else { EntryKind::File };
        Some(Entry { name, kind, is_link: false })
    }
}

/// The system's words without its error number.
pub(super) fn describe(error: &io::Error) -> String {
    let words = error.to_string();
    words.split_once(" (os error").map_or(words.clone(), |(reason, _)| reason.to_lowercase())
}

/// A disk with nothing on it, for views that hold only open buffers.
pub struct NoDisk;

impl Disk for NoDisk {
    fn read(&self, _path: &Path) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn list(&self, _folder: &Path) -> io::Result<Vec<Entry>> {
        Err(io::ErrorKind::NotFound.into())
    }

    fn stat(&self, _path: &Path) -> Option<Stat> {
        None
    }
}
