//! The real file system.

mod helm_cache;
mod revision;
mod watch;
mod write;

use std::fs::{self, Metadata};
use std::io::{self, Read};
use std::path::Path;

use chart::sources::{Disk, Entry, EntryKind, HelmCache, Stat};

pub use revision::Revision;
pub use watch::WatchedDisk;
pub use write::{write_file, write_files};

/// A values file or an archive larger than this is taken for a mistake.
const MAX_FILE: u64 = 100 << 20;

pub struct RealDisk;

impl Disk for RealDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = fs::File::open(path)?;
        let size = file.metadata()?.len();
        let bytes = read_within_limit(&file, size)?;
        // Such as /proc/self/environ, to which a repository may hold a link.
        let is_made_up = |it: Metadata| it.is_file() && it.len() == 0;
        if size == 0 && !bytes.is_empty() && is_made_up(file.metadata()?) {
            return Err(io::Error::other("it is a view of the running system, not a stored file"));
        }
        Ok(bytes)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let describe = |entry: io::Result<fs::DirEntry>| {
            let entry = entry?;
            let own = entry.file_type()?;
            let followed = if own.is_symlink() {
                fs::metadata(entry.path()).ok().as_ref().map(Metadata::file_type)
            } else {
                Some(own)
            };
            Ok(Entry {
                name: entry.file_name(),
                kind: followed.map_or(EntryKind::Dangling, kind_of),
                is_link: own.is_symlink(),
            })
        };
        fs::read_dir(folder)?.map(describe).collect()
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        fs::metadata(path)
            .ok()
            .map(|metadata| Stat::of(kind_of(metadata.file_type()), metadata.len()))
    }

    fn leads_out(&self, link: &Path, folder: &Path) -> bool {
        let real = link.canonicalize().ok().zip(folder.canonicalize().ok());
        real.is_some_and(|(target, folder)| !target.starts_with(folder))
    }

    fn helm_cache(&self) -> Option<HelmCache> {
        helm_cache::HELM_CACHE.clone()
    }
}

pub fn read_within_limit(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected.min(MAX_FILE) as usize + 1);
    match source.take(MAX_FILE + 1).read_to_end(&mut bytes)? as u64 {
        ..=MAX_FILE => Ok(bytes),
        _ => {
            Err(io::Error::other(format!("it is larger than the limit of {} MiB", MAX_FILE >> 20)))
        }
    }
}

fn kind_of(file_type: fs::FileType) -> EntryKind {
    match (file_type.is_file(), file_type.is_dir()) {
        (true, _) => EntryKind::File,
        (_, true) => EntryKind::Folder,
        _ => EntryKind::Special,
    }
}
