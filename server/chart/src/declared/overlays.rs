//! Builds a kustomization as Kustomize would, for the few kinds that bear on a release. Every value
//! keeps its origin, and what a patch overrides stays in its history.

mod generators;
mod json_patch;
mod merge_patch;
mod patches;
mod resource;
mod selector;
mod transformers;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use values::{Node, Problem, ProblemKind, Span};

pub use resource::Resource;

use super::Repository;
use super::repository::{at, list, text};
use crate::sources::normalize;

const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
const MAX_NESTING: usize = 64;
/// Overlays that each use the one below twice double their resources at every level.
const MAX_STEPS: usize = 500_000;

#[derive(Clone, Default)]
pub struct Build {
    pub resources: Vec<Resource>,
    /// Whether a `configurations` file lets `valuesFrom` follow a ConfigMap's changed name.
    pub follows_names: bool,
    /// Whether a patch is meant for a HelmRelease, which may be in a base that is not here.
    pub patches_a_release: bool,
    pub problems: Vec<Problem>,
}

pub struct Builder<'a> {
    repository: &'a Repository<'a>,
    /// Resources of other kinds are left out.
    kinds: &'a [&'a str],
    sorted_files: Vec<&'a Path>,
    built: FxHashMap<PathBuf, Rc<Build>>,
    under_way: Vec<PathBuf>,
    steps: usize,
    /// The kustomizations, resource files and patch files of all builds so far.
    pub used: FxHashSet<PathBuf>,
}

/// One kustomization. Flux writes fields of its own into the one that it builds.
struct Overlay<'a> {
    folder: &'a Path,
    own: Node,
    added: Option<&'a Node>,
}

impl Overlay<'_> {
    fn list(&self, field: &'static str) -> impl Iterator<Item = &Node> {
        list(&self.own, field)
            .iter()
            .chain(self.added.into_iter().flat_map(move |it| list(it, field)))
    }

    fn path(&self, name: &Node) -> PathBuf {
        path_in(self.folder, name)
    }
}

fn path_in(folder: &Path, name: &Node) -> PathBuf {
    normalize(&folder.join(&*name.as_text().map(|it| it.lossy()).unwrap_or_default()))
}

pub fn is_kustomization(file: &Path) -> bool {
    FILE_NAMES.iter().any(|name| file.ends_with(name))
}

impl<'a> Builder<'a> {
    pub fn new(repository: &'a Repository<'a>, kinds: &'a [&'a str]) -> Builder<'a> {
        let is_yaml = |path: &&Path| path.extension().is_some_and(|it| it != "gotmpl");
        let mut sorted_files =
            Vec::from_iter(repository.files.iter().map(PathBuf::as_path).filter(is_yaml));
        sorted_files.sort();
        Builder {
            repository,
            kinds,
            sorted_files,
            built: FxHashMap::default(),
            under_way: Vec::new(),
            steps: 0,
            used: FxHashSet::default(),
        }
    }

    /// The kustomization files that are no component and that no other one builds on.
    pub fn tops(&self) -> Vec<&'a Path> {
        let (mut tops, mut bases) = (Vec::new(), FxHashSet::default());
        for &file in self.sorted_files.iter().filter(|file| is_kustomization(file)) {
            let documents = self.repository.documents(file);
            let own = documents.first().and_then(|it| it.as_ref().ok());
            if own.is_none_or(|it| text(it, "kind") != "Component") {
                tops.push(file);
            }
            let names = own.into_iter().flat_map(|it| [list(it, "resources"), list(it, "bases")]);
            bases.extend(names.flatten().filter_map(|it| Some(path_in(file.parent()?, it))));
        }
        tops.retain(|file| file.parent().is_some_and(|folder| !bases.contains(folder)));
        tops
    }

    /// `added` is the `spec` of a Flux Kustomization. Flux takes every manifest below a folder that
    /// has no kustomization.
    pub fn build(&mut self, folder: &Path, added: Option<&Node>) -> Build {
        let mut build = Build::default();
        match self.file_in(folder) {
            Some(file) => self.apply(&file, added, &mut build),
            None => {
                self.gather(folder, &mut build);
                let own = Node::empty_map(values::Origin::NONE);
                self.finish(&Overlay { folder, own, added }, &mut build);
            }
        }
        build
    }

    /// Forgets which files the builds so far have used.
    pub fn start_over(&mut self) {
        self.used.clear();
        self.built.clear();
        self.steps = 0;
    }

    /// The resources in a file, as they are written.
    pub fn read(&self, path: &Path, build: &mut Build) {
        let (repository, kinds) = (self.repository, self.kinds);
        let is_relevant = repository.sources.memo(&format!("{kinds:?} in {path:?}"), |sources| {
            sources.read(path).is_ok_and(|it| kinds.iter().any(|kind| it.text().contains_str(kind)))
        });
        if !is_relevant {
            return;
        }
        for document in repository.documents(path).iter() {
            match document {
                Ok(document) => {
                    let items = document.get("items").and_then(Node::as_list);
                    let all = items.unwrap_or(std::slice::from_ref(document)).iter();
                    let wanted = all.filter(|it| kinds.contains(&&*text(it, "kind")));
                    build.resources.extend(wanted.filter_map(|it| Resource::new(path, it.clone())));
                }
                Err(problem) => build.problems.push(broken(problem)),
            }
        }
    }

    fn file_in(&self, folder: &Path) -> Option<PathBuf> {
        let mut files = FILE_NAMES.iter().map(|name| folder.join(name));
        files.find(|file| self.repository.sources.is_file(file))
    }

    fn gather(&mut self, top: &Path, build: &mut Build) {
        let first = self.sorted_files.partition_point(|file| *file < top);
        let below = self.sorted_files[first..].iter().take_while(|file| file.starts_with(top));
        let files = Vec::from_iter(below.copied());
        let folders = FxHashSet::from_iter(
            files.iter().filter(|file| is_kustomization(file)).filter_map(|file| file.parent()),
        );
        let mut taken = FxHashSet::default();
        for file in files {
            match file.ancestors().filter(|folder| folders.contains(folder)).last() {
                Some(folder) if taken.insert(folder) => self.add(folder, Span::NONE, build),
                Some(_) => {}
                None => self.add(file, Span::NONE, build),
            }
        }
    }

    /// Adds one entry of `resources`.
    fn add(&mut self, path: &Path, place: Span, build: &mut Build) {
        if self.repository.sources.is_file(path) {
            self.used.insert(path.into());
            return self.read(path, build);
        }
        let Some(file) = self.file_in(path) else {
            let message = "this is no file or kustomization here, so releases in it are not read";
            return build.problems.push(Problem::at(place, message));
        };
        if !self.may_enter(&file, place, build) {
            return;
        }
        if !self.built.contains_key(path) {
            let mut base = Build::default();
            self.apply(&file, None, &mut base);
            self.built.insert(path.into(), Rc::new(base));
        }
        let base = self.built[path].clone();
        self.steps += base.resources.len() + base.problems.len();
        build.resources.extend_from_slice(&base.resources);
        build.problems.extend_from_slice(&base.problems);
        build.follows_names |= base.follows_names;
        build.patches_a_release |= base.patches_a_release;
    }

    fn may_enter(&mut self, file: &Path, place: Span, build: &mut Build) -> bool {
        self.steps += 1;
        let obstacle = if self.under_way.iter().any(|it| it == file) {
            "this kustomization includes itself"
        } else if self.under_way.len() > MAX_NESTING || self.steps > MAX_STEPS {
            "these kustomizations are too deep or too many to follow"
        } else {
            return true;
        };
        build.problems.push(Problem::at(place, obstacle));
        false
    }

    /// Applies a kustomization or a component to what `build` holds so far.
    fn apply(&mut self, file: &Path, added: Option<&Node>, build: &mut Build) {
        self.used.insert(file.into());
        let own = match self.repository.documents(file).first() {
            Some(Ok(own)) => own.clone(),
            Some(Err(problem)) => {
                build.doubt_all(
                    problem.span.unwrap_or(Span::NONE),
                    "a component that does not load",
                );
                return build.problems.push(broken(problem));
            }
            None => return,
        };
        let overlay = Overlay { folder: file.parent().unwrap_or(file), own, added };
        self.under_way.push(file.into());
        for name in list(&overlay.own, "resources").iter().chain(list(&overlay.own, "bases")) {
            self.add(&overlay.path(name), name.origin.value_span(), build);
        }
        build.follows_names |= overlay.list("configurations").any(|name| {
            let file = self.repository.sources.read(&overlay.path(name));
            file.is_ok_and(|it| it.text().contains_str("spec/valuesFrom"))
        });
        self.generate(&overlay, build);
        self.finish(&overlay, build);
        self.under_way.pop();

        let (file, is_component) =
            (Rc::<Path>::from(file), text(&overlay.own, "kind") == "Component");
        self.steps += build.resources.len();
        for resource in &mut build.resources {
            let files = if is_component { &mut resource.more_files } else { &mut resource.trail };
            files.push(file.clone());
        }
    }

    /// Components and then transformers, in Kustomize's order.
    fn finish(&mut self, overlay: &Overlay, build: &mut Build) {
        build.drop_repeats();
        for name in overlay.list("components") {
            let place = name.origin.value_span();
            match self.file_in(&overlay.path(name)) {
                Some(file) if self.may_enter(&file, place, build) => self.apply(&file, None, build),
                Some(_) => {}
                None if overlay.added.is_some_and(|it| {
                    at(it, "ignoreMissingComponents").and_then(Node::as_bool) == Some(true)
                }) => {}
                None => build.doubt_all(place, "a component that is not here"),
            }
        }
        for entry in overlay.list("patchesStrategicMerge").chain(overlay.list("patches")) {
            self.patch(overlay, entry, build);
        }
        transformers::set_metadata(overlay, build);
        for entry in overlay.list("patchesJson6902") {
            self.patch(overlay, entry, build);
        }
        self.doubt_the_rest(overlay, build);
    }
}

impl Build {
    /// Kustomize refuses a resource that reaches one build twice under one name.
    fn drop_repeats(&mut self) {
        let mut seen = FxHashSet::default();
        self.resources.retain(|it| {
            let is_new = seen.insert((it.place, it.namespace().to_string(), it.name().to_string()));
            if !is_new {
                let message = "one kustomization includes this twice, which Kustomize refuses";
                self.problems.push(Problem::at(it.place, message));
            }
            is_new
        });
        let mut seen = FxHashSet::default();
        self.problems.retain(|it| seen.insert((it.span, it.message.clone())));
    }

    fn doubt_all(&mut self, place: Span, what: &str) {
        self.resources.iter_mut().for_each(|it| it.doubt(place, what, Vec::new()));
    }
}

fn broken(problem: &Problem) -> Problem {
    let mut problem = problem.clone();
    problem.kind = ProblemKind::BrokenDeclaration;
    problem
}
