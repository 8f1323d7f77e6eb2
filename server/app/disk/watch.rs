//! A disk that watches every folder that it is asked about, and reports what changes there.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use chart::sources::{Change, Disk, Entry, EntryKind, HelmCache, Stat};
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::RealDisk;

/// How often folders are looked at again when the system has no watches left for them.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub struct WatchedDisk(Mutex<Watches>);

struct Watches {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    polled: BTreeSet<PathBuf>,
    /// Keeps the channel open where no watcher could be made.
    _events: mpsc::Sender<notify::Result<Event>>,
}

/// Batches of changes; each `next` waits for one.
pub struct Changes {
    disk: Arc<WatchedDisk>,
    events: Receiver<notify::Result<Event>>,
}

impl WatchedDisk {
    pub fn new() -> (Arc<WatchedDisk>, Changes) {
        let (sender, events) = mpsc::channel();
        let watcher = RecommendedWatcher::new(
            sender.clone(),
            Config::default().with_event_kinds(EventKindMask::CORE),
        )
        .ok();
        let watches =
            Watches { watcher, watched: BTreeSet::new(), polled: BTreeSet::new(), _events: sender };
        let disk = Arc::new(WatchedDisk(Mutex::new(watches)));
        (disk.clone(), Changes { disk, events })
    }

    fn watches(&self) -> MutexGuard<'_, Watches> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Watches `folder`, or the nearest one above it that exists, where it would appear.
    fn watch(&self, folder: &Path) {
        let mut watches = self.watches();
        for folder in folder.ancestors() {
            if watches.watched.contains(folder) || watches.polled.contains(folder) {
                return;
            }
            if folder.is_dir() {
                let outcome = watches
                    .watcher
                    .as_mut()
                    .map(|watcher| watcher.watch(folder, RecursiveMode::NonRecursive));
                let list = if matches!(outcome, Some(Ok(()))) {
                    &mut watches.watched
                } else {
                    &mut watches.polled
                };
                list.insert(folder.into());
                return;
            }
        }
    }

    /// A watch follows its folder when that moves, so one at or below `path` no longer tells about `path`.
    fn forget(&self, path: &Path) {
        let mut watches = self.watches();
        let below = watches
            .watched
            .range(path.to_path_buf()..)
            .take_while(|folder| folder.starts_with(path));
        for folder in below.cloned().collect::<Vec<_>>() {
            watches.watched.remove(&folder);
            // The system has already dropped the watch of a folder that was deleted.
            _ = watches.watcher.as_mut().map(|watcher| watcher.unwatch(&folder));
        }
    }
}

impl Disk for WatchedDisk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        RealDisk.read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        self.watch(&resolve(folder));
        let mut entries = RealDisk.list(folder)?;
        // Emacs locks a file that has unsaved edits with such a link, which would fail the chart.
        entries.retain(|entry| {
            entry.kind != EntryKind::Dangling || !entry.name.as_encoded_bytes().starts_with(b".#")
        });
        Ok(entries)
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        RealDisk.stat(path)
    }

    /// Every look at a path starts here, so this is where its folder gets watched.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = resolve(path);
        self.watch(real.parent()?);
        if real != path {
            self.watch(&resolve(path.parent()?));
        }
        Some(real)
    }

    fn helm_cache(&self) -> Option<HelmCache> {
        RealDisk.helm_cache()
    }
}

/// Resolves the links in as much of `path` as exists.
fn resolve(path: &Path) -> PathBuf {
    let resolved = path.ancestors().find_map(|existing| {
        let rest = path.strip_prefix(existing).ok()?;
        Some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
    });
    resolved.unwrap_or_else(|| path.into())
}

impl Iterator for Changes {
    type Item = Vec<Change>;

    fn next(&mut self) -> Option<Vec<Change>> {
        let mut paths = BTreeSet::new();
        while paths.is_empty() {
            let first = match self.events.recv_timeout(POLL_INTERVAL) {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return None,
            };
            if first.is_none() {
                paths.extend(self.disk.watches().polled.iter().cloned());
            }
            for event in first.into_iter().chain(self.events.try_iter()) {
                match event {
                    Ok(event) if !event.need_rescan() => {
                        if matches!(
                            event.kind,
                            EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))
                        ) {
                            event.paths.iter().for_each(|path| self.disk.forget(path));
                        }
                        paths.extend(event.paths);
                    }
                    // Events were lost, so anything may have changed.
                    _ => paths.extend(self.disk.watches().watched.iter().cloned()),
                }
            }
        }
        Some(paths.into_iter().map(Change::OnDisk).collect())
    }
}
