//! A disk that watches every folder that it is asked about, and reports what changes there.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::fs::{DirEntry, Permissions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use chart::sources::{Change, Disk, Entry, EntryKind, HelmCache, Stat};
use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use super::RealDisk;

/// How often folders are looked at again when the system has no watches left for them.
const POLL_INTERVAL: Duration = Duration::from_secs(2);

pub struct WatchedDisk {
    watches: Mutex<Watches>,
    reads_pipes: bool,
}

struct Watches {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    polled: BTreeMap<PathBuf, Stamps>,
    /// The parts of every path that was looked at, and the folders that were listed. No other change
    /// is reported: a log that grows beside a chart would cancel its diagnostics again and again.
    names: HashSet<OsString>,
    listed: HashSet<PathBuf>,
    /// Keeps the channel open where no watcher could be made.
    _events: mpsc::Sender<notify::Result<Event>>,
}

/// The size, time and permissions of each entry of a folder.
type Stamps = BTreeMap<PathBuf, (u64, Option<SystemTime>, Permissions)>;

/// Batches of changes; each `next` waits for one.
pub struct Changes {
    disk: Arc<WatchedDisk>,
    events: Receiver<notify::Result<Event>>,
    next_poll: Instant,
}

impl WatchedDisk {
    pub fn new() -> (Arc<WatchedDisk>, Changes) {
        WatchedDisk::start(true)
    }

    /// For the server, whose own messages a link to `/dev/stdin` would take away.
    pub fn without_pipes() -> (Arc<WatchedDisk>, Changes) {
        WatchedDisk::start(false)
    }

    fn start(reads_pipes: bool) -> (Arc<WatchedDisk>, Changes) {
        let (sender, events) = mpsc::channel();
        let watcher = RecommendedWatcher::new(
            sender.clone(),
            Config::default().with_event_kinds(EventKindMask::CORE),
        )
        .ok();
        let watches = Watches {
            watcher,
            watched: BTreeSet::new(),
            polled: BTreeMap::new(),
            names: HashSet::new(),
            listed: HashSet::new(),
            _events: sender,
        };
        let disk = Arc::new(WatchedDisk { watches: Mutex::new(watches), reads_pipes });
        (disk.clone(), Changes { disk, events, next_poll: Instant::now() + POLL_INTERVAL })
    }

    fn watches(&self) -> MutexGuard<'_, Watches> {
        self.watches.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Watches `folder`, or the nearest one above it that exists, where it would appear.
    fn watch(&self, folder: &Path) {
        let mut watches = self.watches();
        for folder in folder.ancestors() {
            if watches.watched.contains(folder) || watches.polled.contains_key(folder) {
                return;
            }
            if folder.is_dir() {
                let outcome = watches
                    .watcher
                    .as_mut()
                    .map(|watcher| watcher.watch(folder, RecursiveMode::NonRecursive));
                if matches!(outcome, Some(Ok(()))) {
                    watches.watched.insert(folder.into());
                } else {
                    watches.polled.insert(folder.into(), stamps(folder));
                }
                return;
            }
        }
    }

    fn note(&self, path: &Path) {
        let names = &mut self.watches().names;
        for name in path {
            if !names.contains(name) {
                names.insert(name.into());
            }
        }
    }

    fn matters(&self, path: &Path, is_only_written: bool) -> bool {
        let watches = self.watches();
        path.file_name().is_none_or(|name| watches.names.contains(name))
            || !is_only_written
                && path.parent().is_some_and(|folder| watches.listed.contains(folder))
    }

    /// The paths that an event puts in doubt.
    fn reached_by(&self, event: notify::Result<Event>) -> Vec<PathBuf> {
        let are_lost = event.as_ref().is_ok_and(Event::need_rescan);
        match event {
            Ok(Event { kind, mut paths, .. }) if !are_lost => {
                if matches!(kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_))) {
                    paths.iter().for_each(|path| self.forget(path));
                }
                let is_only_written = matches!(
                    kind,
                    EventKind::Modify(ModifyKind::Data(_) | ModifyKind::Metadata(_))
                );
                paths.retain(|path| self.matters(path, is_only_written));
                paths
            }
            // Events were lost, so anything may have changed, and any folder may be a new one.
            _ => {
                let folders = Vec::from_iter(self.watches().watched.iter().cloned());
                folders.iter().for_each(|folder| self.forget(folder));
                folders
            }
        }
    }

    /// What has changed in the folders that have no watch.
    fn poll(&self) -> Vec<PathBuf> {
        let folders = Vec::from_iter(self.watches().polled.keys().cloned());
        let mut changed = Vec::new();
        for folder in folders {
            let now = stamps(&folder);
            let before = self.watches().polled.insert(folder, now.clone()).unwrap_or_default();
            let has_changed = |path: &&PathBuf| {
                let (old, new) = (before.get(*path), now.get(*path));
                old != new && self.matters(path, old.is_some() && new.is_some())
            };
            changed.extend(before.keys().chain(now.keys()).filter(has_changed).cloned());
        }
        changed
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
        self.note(path);
        if !self.reads_pipes && path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir()) {
            return Err(io::Error::other("it is not a regular file"));
        }
        RealDisk.read(path)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let real = resolve(folder);
        self.note(folder);
        self.watches().listed.insert(real.clone());
        self.watch(&real);
        let mut entries = RealDisk.list(folder)?;
        // Emacs locks a file that has unsaved edits with such a link, which would fail the chart.
        entries.retain(|entry| {
            entry.kind != EntryKind::Dangling || !entry.name.as_encoded_bytes().starts_with(b".#")
        });
        Ok(entries)
    }

    fn stat(&self, path: &Path) -> Option<Stat> {
        self.note(path);
        RealDisk.stat(path)
    }

    /// Every look at a path starts here, so this is where its folder gets watched.
    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        let real = resolve(path);
        self.watch(real.parent()?);
        if real != path {
            self.note(&real);
            self.watch(&resolve(path.parent()?));
        }
        Some(real)
    }

    fn leads_out(&self, link: &Path, folder: &Path) -> bool {
        RealDisk.leads_out(link, folder)
    }

    fn helm_cache(&self) -> Option<HelmCache> {
        RealDisk.helm_cache()
    }
}

fn stamps(folder: &Path) -> Stamps {
    let stamp = |entry: DirEntry| {
        let metadata = entry.metadata().ok()?;
        Some((entry.path(), (metadata.len(), metadata.modified().ok(), metadata.permissions())))
    };
    folder.read_dir().into_iter().flatten().flatten().filter_map(stamp).collect()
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
            let patience = self.next_poll.saturating_duration_since(Instant::now());
            let first = match self.events.recv_timeout(patience) {
                Ok(event) => Some(event),
                Err(RecvTimeoutError::Timeout) => None,
                Err(RecvTimeoutError::Disconnected) => return None,
            };
            let events = first.into_iter().chain(self.events.try_iter());
            paths.extend(events.flat_map(|event| self.disk.reached_by(event)));
            if self.next_poll <= Instant::now() {
                paths.extend(self.disk.poll());
                self.next_poll = Instant::now() + POLL_INTERVAL;
            }
        }
        Some(paths.into_iter().map(Change::OnDisk).collect())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use notify::event::Flag;

    use super::*;

    #[test]
    fn without_watches_a_poll_reports_just_what_changed_and_was_read() {
        let folder = tempfile::tempdir().unwrap();
        let root = resolve(folder.path());
        let [values, log, new] =
            ["values.yaml", "build.log", "new.yaml"].map(|name| root.join(name));
        let write = |text: &str| [&values, &log].map(|path| fs::write(path, text).unwrap());
        write("a: 1");
        let (disk, _changes) = WatchedDisk::new();
        disk.watches().watcher = None;
        disk.list(&root).unwrap();
        disk.read(&values).unwrap();
        assert!(disk.poll().is_empty());
        write("a: 22");
        fs::write(&new, "").unwrap();
        assert_eq!(BTreeSet::from_iter(disk.poll()), [new, values].into());
        assert!(disk.poll().is_empty());
    }

    #[test]
    fn after_lost_events_no_watch_is_trusted() {
        let folder = tempfile::tempdir().unwrap();
        let (disk, _changes) = WatchedDisk::new();
        disk.list(folder.path()).unwrap();
        let overflow = Event::new(EventKind::Other).set_flag(Flag::Rescan);
        assert_eq!(disk.reached_by(Ok(overflow)), [resolve(folder.path())]);
        assert!(disk.watches().watched.is_empty());
    }
}
