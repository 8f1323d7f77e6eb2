//! Derives the next view after edits in an editor or changes on disk.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use values::{FileId, Text};

use super::{Answer, Disk, File, Probe, Sources, View, lock};

pub enum Change {
    /// An editor holds this text for the file, saved or not.
    Edited(PathBuf, Text),
    /// The file is read from disk again.
    Closed(PathBuf),
    /// The file or folder, or anything below it, may have changed on disk.
    OnDisk(PathBuf),
}

impl Sources {
    /// The view after `changes`. Old handles keep seeing what they saw.
    pub fn updated(&self, changes: impl IntoIterator<Item = Change>) -> Sources {
        let old = &self.view;
        let mut buffers = old.buffers.clone();
        let mut touched = FxHashSet::<Arc<Path>>::default();
        // The folders above something that may have appeared or gone.
        let mut above = FxHashSet::<PathBuf>::default();
        for change in changes {
            let (Change::Edited(path, _) | Change::Closed(path) | Change::OnDisk(path)) = &change;
            let paths: [Arc<Path>; 2] = [
                old.disk.real_path(path).as_ref().unwrap_or(path).as_path().into(),
                path.as_path().into(),
            ];
            let only_text_changed = match change {
                Change::Edited(_, text) => buffers.insert(paths[0].clone(), text).is_some(),
                Change::Closed(_) => buffers.remove(&paths[0]).is_none(),
                Change::OnDisk(_) => false,
            };
            if !only_text_changed {
                above.extend(paths.iter().flat_map(|path| path.ancestors()).map(Path::to_path_buf));
            }
            touched.extend(paths);
        }

        let is_reached = |probe: Probe, path: &Path| match above.is_empty() {
            true => touched.contains(path),
            false => {
                path.ancestors().any(|folder| touched.contains(folder))
                    || (probe != Probe::Read && above.contains(path))
            }
        };
        self.derived(old.disk.clone(), buffers, old.latest.clone(), is_reached)
    }

    /// The same paths on another disk. A result is kept if all that it read is the same there.
    pub fn seen_on(&self, disk: Arc<dyn Disk>) -> Sources {
        self.derived(disk, self.view.buffers.clone(), Arc::default(), |_, _| true)
    }

    /// Asks again each question that `is_reached`.
    fn derived(
        &self,
        disk: Arc<dyn Disk>,
        buffers: FxHashMap<Arc<Path>, Text>,
        latest: Arc<Mutex<FxHashMap<FileId, Arc<File>>>>,
        is_reached: impl Fn(Probe, &Path) -> bool,
    ) -> Sources {
        let old = &self.view;
        // Results are copied first: whatever one of them read is then among the answers.
        let memos = lock(&old.memos).clone();
        let mut answers = lock(&old.answers).clone();
        let mut view = View {
            disk,
            base: old.base.clone(),
            ids: old.ids.clone(),
            latest,
            buffers,
            answers: Mutex::default(),
            files: Mutex::new(lock(&old.files).clone()),
            memos: Mutex::default(),
            computing: Mutex::default(),
            leftovers: old.leftovers.clone(),
        };
        let mut changed = FxHashSet::default();
        for (question, pinned) in &mut answers {
            let linked = pinned.real.as_os_str() != question.1.as_os_str();
            if !(is_reached(question.0, &question.1)
                || (linked && is_reached(question.0, &pinned.real)))
            {
                continue;
            }
            let fresh = view.probe(question);
            if fresh.answer != pinned.answer {
                if let Answer::File(file) = &fresh.answer {
                    lock(&view.files).insert(file.id, file.clone());
                }
                *pinned = fresh;
                changed.insert(question.clone());
            }
        }
        view.answers = Mutex::new(answers);
        view.memos = Mutex::new(memos.surviving(&changed));
        Sources { view: Arc::new(view), footprint: None }
    }
}
