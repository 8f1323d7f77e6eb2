//! An immutable view of the files. The first look at a path pins the answer for that view; an edit
//! gives a new view, which keeps every answer and result that the edit cannot reach.

mod archive;
mod disk;
mod file;
mod lines;
mod memo;
mod update;

use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use rustc_hash::FxHashMap;
use template::Trace;
use template::source_map::Texts;
use values::{FileId, Problem, Result, Span, Text};

pub use disk::{Disk, Entry, EntryKind, HelmCache, NoDisk, Stat};
pub use file::{File, Storage};
pub use lines::Lines;
pub use update::Change;

use memo::{Computing, Footprint, Leftovers, Memos};

/// Helm refuses a chart with a larger file.
pub const MAX_CHART_FILE: u64 = 5 << 20;

/// Clones are handles to the same view.
#[derive(Clone)]
pub struct Sources {
    view: Arc<View>,
    /// Collects what the result being computed depends on.
    footprint: Option<Arc<Mutex<Footprint>>>,
}

struct View {
    disk: Arc<dyn Disk>,
    /// Paths in messages are relative to this folder.
    base: PathBuf,
    /// Shared by all views, so that a file keeps its id across edits.
    ids: Arc<Mutex<FxHashMap<PathBuf, FileId>>>,
    /// The last version of each file that any view read, for spans that were found in a derived view.
    latest: Arc<Mutex<FxHashMap<FileId, Arc<File>>>>,
    /// Text that is open in an editor, by its real path.
    buffers: FxHashMap<Arc<Path>, Text>,
    answers: Mutex<FxHashMap<Question, Pinned>>,
    files: Mutex<FxHashMap<FileId, Arc<File>>>,
    memos: Mutex<Memos>,
    computing: Mutex<Computing>,
    /// Shared by all views.
    leftovers: Arc<Mutex<Leftovers>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    Read,
    List,
    Stat,
}

type Question = (Probe, Arc<Path>);

#[derive(Clone)]
struct Pinned {
    /// The path without symbolic links, under which changes are reported.
    real: Arc<Path>,
    answer: Answer,
}

#[derive(Clone, PartialEq)]
enum Answer {
    File(Arc<File>),
    Listing(Arc<[Entry]>),
    Stat(Option<Stat>),
    Failure(Arc<str>),
}

/// A panic in one request must not take the shared tables down with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

impl Sources {
    pub fn new(disk: Arc<dyn Disk>, base: PathBuf) -> Sources {
        let view = View {
            disk,
            base,
            ids: Arc::default(),
            latest: Arc::default(),
            buffers: FxHashMap::default(),
            answers: Mutex::default(),
            files: Mutex::default(),
            memos: Mutex::default(),
            computing: Mutex::default(),
            leftovers: Arc::default(),
        };
        Sources { view: Arc::new(view), footprint: None }
    }

    pub fn read(&self, path: &Path) -> Result<Arc<File>> {
        match self.ask(Probe::Read, path) {
            Answer::File(file) => Ok(file),
            other => Err(self.failure(path, other)),
        }
    }

    /// A folder's entries, sorted by name.
    pub fn list(&self, folder: &Path) -> Result<Arc<[Entry]>> {
        match self.ask(Probe::List, folder) {
            Answer::Listing(entries) => Ok(entries),
            other => Err(self.failure(folder, other)),
        }
    }

    /// Follows symbolic links; a dangling one counts as absent.
    pub fn stat(&self, path: &Path) -> Option<Stat> {
        if let Answer::Stat(stat) = self.ask(Probe::Stat, path) { stat } else { None }
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.stat(path).is_some_and(|stat| stat.kind == EntryKind::File)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        self.stat(path).is_some_and(|stat| stat.kind == EntryKind::Folder)
    }

    /// The file that a span of this view names.
    pub fn file(&self, id: FileId) -> Option<Arc<File>> {
        let own = lock(&self.view.files).get(&id).cloned();
        own.or_else(|| lock(&self.view.latest).get(&id).cloned())
    }

    pub fn texts(&self) -> Texts {
        let sources = self.clone();
        Arc::new(move |id| Some(sources.file(id)?.text().clone()))
    }

    /// Asks a render for causes, and for what it sees in the file to `watch`.
    pub fn trace(&self, watch: Option<FileId>) -> Trace {
        Trace { texts: self.texts(), watch, sightings: Vec::new() }
    }

    /// Makes a file of text that has none, such as a `--set` argument, so that spans can name it.
    pub fn adopt(&self, label: &str, text: Text) -> Arc<File> {
        let id = self.view.id(Path::new(&format!("{label} {text}")));
        let file = || Arc::new(File::new(id, label.into(), Storage::Argument, text));
        lock(&self.view.files).entry(id).or_insert_with(file).clone()
    }

    /// The files of a packaged chart, by their paths inside the chart.
    pub fn unpack(&self, package: &File) -> Result<archive::Members> {
        let members = package.members.get_or_init(|| {
            let members = archive::unpack(&package.bytes).map_err(|reason| {
                Problem::new(format!("cannot unpack {}: {reason}", self.display(&package.path)))
            })?;
            let member = |(name, bytes): (String, Text)| {
                let path = package.path.join(&name);
                (name, Arc::new(File::new(self.view.id(&path), path, Storage::Packed, bytes)))
            };
            Ok(members.into_iter().map(member).collect())
        });
        let members = members.clone()?;
        for table in [&self.view.files, &*self.view.latest] {
            lock(table).extend(members.iter().map(|(_, file)| (file.id, file.clone())));
        }
        Ok(members)
    }

    /// A packaged chart's `Chart.yaml`, for which the rest is not unpacked. No span can name it.
    pub fn chart_yaml_in(&self, package: &File) -> Option<File> {
        let bytes = archive::first_named(&package.bytes, "Chart.yaml")?;
        Some(File::new(FileId::NONE, package.path.join("Chart.yaml"), Storage::Packed, bytes))
    }

    /// Whether a symbolic link in a git repository ends outside that.
    pub fn leaves_its_repository(&self, link: &Path) -> bool {
        // A submodule's links may lead into the repository around it.
        let roots = link.ancestors().skip(1).filter(|it| self.stat(&it.join(".git")).is_some());
        roots.last().is_some_and(|root| self.view.disk.leads_out(link, root))
    }

    pub fn helm_cache(&self) -> Option<HelmCache> {
        self.view.disk.helm_cache()
    }

    /// `path` as people would type it here.
    pub fn display(&self, path: &Path) -> String {
        let shares_a_folder = self
            .view
            .base
            .ancestors()
            .any(|folder| folder.parent().is_some() && path.starts_with(folder));
        let relative = pathdiff::diff_paths(path, &self.view.base)
            .filter(|_| shares_a_folder || path.starts_with(&self.view.base));
        match relative.as_deref().unwrap_or(path).to_string_lossy() {
            shown if shown.is_empty() => ".".into(),
            shown => shown.replace(std::path::MAIN_SEPARATOR, "/"),
        }
    }

    /// A span's file as [`Sources::display`] shows it, and its line counted from 1.
    pub fn locate(&self, span: Span) -> Option<(String, usize)> {
        let file = self.file(span.file)?;
        Some((self.display(&file.path), file.lines().number_of(span.start as usize) + 1))
    }

    /// `path` from the base folder, without `.` and `..`.
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        normalize(&self.view.base.join(path))
    }

    fn ask(&self, probe: Probe, path: &Path) -> Answer {
        let question = (probe, Arc::from(path));
        if let Some(footprint) = &self.footprint {
            lock(footprint).questions.push(question.clone());
        }
        if let Some(pinned) = lock(&self.view.answers).get(&question) {
            return pinned.answer.clone();
        }
        let fresh = self.view.probe(&question);
        self.view.pin(question, fresh)
    }

    fn failure(&self, path: &Path, answer: Answer) -> Problem {
        let Answer::Failure(reason) = answer else { unreachable!("an answer fits its question") };
        Problem::new(format!("cannot read {}: {reason}", self.display(path)))
    }
}

impl View {
    fn id(&self, real: &Path) -> FileId {
        let mut ids = lock(&self.ids);
        let next = FileId(ids.len() as u32);
        *ids.entry(real.into()).or_insert(next)
    }

    /// Keeps the first answer, even if another thread asked at the same time.
    fn pin(&self, question: Question, fresh: Pinned) -> Answer {
        let answer = lock(&self.answers).entry(question).or_insert(fresh).answer.clone();
        if let Answer::File(file) = &answer {
            lock(&self.files).entry(file.id).or_insert_with(|| file.clone());
            lock(&self.latest).insert(file.id, file.clone());
        }
        answer
    }

    /// Looks at the disk, with open buffers laid over it.
    fn probe(&self, (probe, path): &Question) -> Pinned {
        let real = self.disk.real_path(path).map_or_else(|| path.clone(), Arc::from);
        let buffer = self.buffers.get(&real);
        let mut unsaved = self
            .buffers
            .keys()
            .filter_map(|open| Entry::leading_to(open.strip_prefix(&real).ok()?))
            .peekable();
        let failure = |error: std::io::Error| Answer::Failure(disk::describe(&error).into());
        let answer = match probe {
            Probe::Read => buffer
                .cloned()
                .map_or_else(|| self.disk.read(path).map(Text::from), Ok)
                .map_or_else(failure, |bytes| {
                    Answer::File(Arc::new(File::new(
                        self.id(&real),
                        path.to_path_buf(),
                        Storage::Disk,
                        bytes,
                    )))
                }),
            Probe::Stat => Answer::Stat(match buffer {
                Some(text) => Some(Stat::of(EntryKind::File, text.len() as u64)),
                None => self
                    .disk
                    .stat(path)
                    .or_else(|| unsaved.next().map(|_| Stat::of(EntryKind::Folder, 0))),
            }),
            Probe::List => match self.disk.list(path) {
                Err(error) if unsaved.peek().is_none() => failure(error),
                listed => {
                    let mut entries: Vec<Entry> =
                        listed.into_iter().flatten().chain(unsaved).collect();
                    entries.sort_by(|a, b| a.name.cmp(&b.name));
                    entries.dedup_by(|a, b| a.name == b.name);
                    Answer::Listing(entries.into())
                }
            },
        };
        Pinned { real, answer }
    }
}

/// Removes `.` and `..` without asking the disk, as Helm does.
pub fn normalize(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut clean, component| {
        match (component, clean.components().next_back()) {
            (Component::CurDir, _) | (Component::ParentDir, Some(Component::RootDir)) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(clean.pop()),
            _ => clean.push(component),
        }
        clean
    })
}

#[cfg(test)]
mod tests;
