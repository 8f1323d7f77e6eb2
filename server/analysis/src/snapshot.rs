//! Everything that an answer depends on, frozen: files, folders and the user's choices.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use chart::render::{Observer, Rendered};
use chart::workspace::{CONFIG_FILE, has_instance_templates, root_for};
use chart::{Environment, LocalDependencies, Options, Resolved, Sources, Target, Workspace};
use template::Chance;
use values::{Dialect, Result};

use crate::usage::{self, Role, Use};

#[derive(Clone)]
pub struct Snapshot {
    pub sources: Sources,
    /// The folders that the editor has open.
    pub folders: Vec<PathBuf>,
    pub settings: Settings,
    /// What the command line's flags add to every target.
    pub flags: Arc<Options>,
    /// Raised when nobody waits for this snapshot's answers any more.
    pub cancelled: Arc<AtomicBool>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub environment: Option<String>,
    /// An address, such as `1.1.11.1`.
    pub instance: Option<String>,
    pub helm: Option<&'static Dialect>,
}

impl Snapshot {
    pub fn new(sources: Sources, folders: Vec<PathBuf>, settings: Settings) -> Snapshot {
        Snapshot { sources, folders, settings, flags: Arc::default(), cancelled: Arc::default() }
    }

    /// Finds every folder's charts and groups, ahead of the first question.
    pub fn index(&self) {
        if let Some(folder) = self.folders.first() {
            // A broken configuration is reported to whoever asks about a file.
            _ = self.workspaces(folder);
        }
    }

    /// One workspace per folder, and one for `path` if it lies in none. That of `path` comes first.
    pub fn workspaces(&self, path: &Path) -> Result<Vec<Arc<Workspace>>> {
        let mut roots: Vec<PathBuf> =
            self.folders.iter().map(|folder| self.root_of(folder)).collect();
        if !roots.iter().any(|root| path.starts_with(root)) {
            roots.extend(self.root_outside_folders(path));
        }
        // A configuration deeper down makes its folder a workspace of its own.
        roots.extend(self.configured_root(path));
        roots.sort();
        roots.dedup();
        let outermost: Vec<PathBuf> = roots
            .iter()
            .filter(|root| !roots.iter().any(|other| other != *root && root.starts_with(other)))
            .cloned()
            .collect();
        roots.sort_by_key(|root| {
            std::cmp::Reverse(path.starts_with(root).then(|| root.components().count()))
        });

        let mut workspaces = Vec::new();
        for root in &roots {
            let neighbours: Vec<PathBuf> =
                outermost.iter().filter(|other| !root.starts_with(other)).cloned().collect();
            match Workspace::discover(&self.sources, root, &neighbours) {
                Ok(workspace) => workspaces.push(workspace),
                // Another folder's broken configuration is no reason to stop answering here.
                Err(problem) if workspaces.is_empty() => return Err(problem),
                Err(_) => {}
            }
        }
        Ok(workspaces)
    }

    /// A folder that holds only one half of a repository, charts or groups, stands for all of it.
    fn root_of(&self, folder: &Path) -> PathBuf {
        let is_whole = |sources: &Sources| {
            let Ok(workspace) = Workspace::discover(sources, folder, &[]) else { return true };
            let wants_groups =
                || workspace.charts.iter().any(|chart| has_instance_templates(sources, chart));
            !workspace.charts.is_empty() && (!workspace.group_sets.is_empty() || !wants_groups())
        };
        self.configured_root(folder).unwrap_or_else(|| {
            match self.sources.memo(&format!("{folder:?} is whole"), is_whole) {
                true => folder.into(),
                false => root_for(&self.sources, folder, None),
            }
        })
    }

    fn configured_root(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors()
            .find(|folder| self.sources.is_file(&folder.join(CONFIG_FILE)))
            .map(PathBuf::from)
    }

    /// A stray file's own folder could be anything, up to a home folder, and is not searched.
    fn root_outside_folders(&self, path: &Path) -> Option<PathBuf> {
        let root = root_for(&self.sources, path, None);
        [".git", "Chart.yaml"]
            .iter()
            .any(|sign| self.sources.stat(&root.join(sign)).is_some())
            .then_some(root)
    }

    /// The charts that read `path`. That of the selected instance comes first.
    pub fn uses(&self, path: &Path) -> Result<Vec<Use>> {
        let environment = self.settings.environment.as_deref().unwrap_or(Environment::DEFAULT);
        let mut uses = usage::uses(&self.sources, &self.workspaces(path)?, path, environment);
        let rank = |chosen: &Use| {
            let instances = chosen
                .workspace
                .instances(&self.sources, &chosen.chart, &chosen.environment)
                .unwrap_or_default();
            let is_selected =
                instances.iter().any(|target| target.is_at(self.settings.instance.as_deref()));
            let listed_at = instances
                .first()
                .and_then(Target::instance)
                .map_or(u32::MAX, |instance| instance.entry.span.start);
            (!path.starts_with(&chosen.chart), !is_selected, listed_at)
        };
        uses.sort_by_cached_key(rank);
        Ok(uses)
    }

    /// The targets of one chart through which `path` can be shown, the usual one first.
    pub fn targets(&self, chosen: &Use, path: &Path) -> Result<Vec<Target>> {
        // A library keeps the helpers of instances under `templates/` too.
        let role = if path.starts_with(&chosen.chart) {
            usage::role(&self.sources, path)
        } else {
            Role::Other
        };
        chosen.targets(&self.sources, role, self.settings.instance.as_deref())
    }

    pub fn options(&self, target: &Target) -> Options {
        Options {
            helm: self.settings.helm.or(target.environment.helm).unwrap_or(Dialect::HELM_4),
            chance: if self.flags.chance == Chance::Real {
                Chance::Stable
            } else {
                self.flags.chance
            },
            local_dependencies: LocalDependencies::Always,
            ..Options::clone(&self.flags)
        }
    }

    pub fn resolve(&self, target: &Target) -> Result<Arc<Resolved>> {
        self.sources.memo(&self.key(target), |sources| {
            target.depend_on_its_definition(sources);
            chart::resolve(sources, target, &self.options(target)).map(Arc::new)
        })
    }

    pub fn render(&self, target: &Target) -> Result<Arc<Rendered>> {
        self.per_target(target, "", |snapshot, resolved, observer| snapshot.run(resolved, observer))
    }

    /// A render that is not remembered, for use inside [`Snapshot::per_target`].
    pub(crate) fn run(&self, resolved: &Resolved, observer: &mut Observer) -> Rendered {
        chart::render(&self.sources, resolved, &self.options(&resolved.target), observer)
    }

    /// Computes something from a render of `target`, once for as long as what it read stays the same.
    /// `compute` must read only through the snapshot that it gets.
    pub(crate) fn per_target<T: Send + Sync + 'static>(
        &self,
        target: &Target,
        detail: &str,
        compute: impl FnOnce(&Snapshot, &Arc<Resolved>, &mut Observer) -> T,
    ) -> Result<Arc<T>> {
        let result = self.sources.memo_unless_cancelled(
            &format!("{} {detail}", self.key(target)),
            |sources| {
                let observer = &mut Observer { trace: None, cancelled: Some(&self.cancelled) };
                let recording = Snapshot { sources: sources.clone(), ..self.clone() };
                let result = recording
                    .resolve(target)
                    .map(|resolved| Arc::new(compute(&recording, &resolved, observer)));
                (!self.is_cancelled()).then_some(result)
            },
        );
        result.unwrap_or_else(|| Err("the request was cancelled".into()))
    }

    /// For a part that an answer can do without. Its renders are cancelled before a person would wait.
    pub(crate) fn briefly<T>(&self, work: impl FnOnce(&Snapshot) -> T) -> T {
        const PATIENCE: Duration = Duration::from_millis(500);
        let hurried = Snapshot { cancelled: Arc::default(), ..self.clone() };
        let (cancelled, (_working, done)) = (hurried.cancelled.clone(), mpsc::channel::<()>());
        std::thread::spawn(move || {
            cancelled.store(
                done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout),
                Ordering::Relaxed,
            )
        });
        work(&hurried)
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    fn key(&self, target: &Target) -> String {
        let fingerprint = target.environment.release.as_ref().map(|release| release.fingerprint);
        format!("{} {} {fingerprint:?}", target.identity(), self.options(target).helm.name)
    }
}
