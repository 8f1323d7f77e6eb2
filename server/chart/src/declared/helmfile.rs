//! helmfile's releases, in each of its environments.

mod files;
mod output;
mod outside;
mod partial;
mod release;
mod rendering;
mod state;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashSet;
use values::{Problem, ProblemKind, Result, Span};

use super::{Declaration, Found, Remote, Repository};
use crate::Sources;
use partial::{Doubt, Partial, STAND_IN};
use release::{Chart, Release};
use rendering::{Failure, Scope};
use state::{DEFAULT, Loader, Merged, State};

/// Nested helmfiles in one environment of one helmfile.
const MAX_NESTED: usize = 2000;

/// What one helmfile and those nested in it declare.
#[derive(Default)]
struct Tree {
    /// Each with the environment that helmfile is given for it.
    releases: Vec<(String, Declaration, Option<Remote>)>,
    unread: Vec<Problem>,
    /// The names of releases that an environment switches off.
    off: Vec<Span>,
    bases: Vec<PathBuf>,
    nested: Vec<(PathBuf, String)>,
}

pub fn find(repository: &Repository, found: &mut Found) {
    let read = |path: &Path| {
        repository
            .sources
            .memo(&format!("helmfile {path:?}"), |sources| Arc::new(tree(sources, path)))
    };
    let paths = repository.files.iter().filter(|path| is_helmfile(repository.sources, path));
    let trees = Vec::from_iter(paths.map(|path| (path, read(path))));
    let bases = FxHashSet::from_iter(trees.iter().flat_map(|(_, it)| &it.bases));
    let nested = trees.iter().flat_map(|(_, it)| &it.nested);
    let nested = FxHashSet::from_iter(nested.map(|(path, environment)| (path, environment)));
    let children = FxHashSet::from_iter(nested.iter().map(|it| it.0));
    for (path, tree) in trees.iter().filter(|(path, _)| !bases.contains(path)) {
        // On its own a nested helmfile lacks what its parent passes down, so it counts only for
        // the environments that no parent has. One in a cycle has no parent that would speak for it.
        let is_child = children.contains(path) && tree.nested.iter().all(|it| it.0 != **path);
        for (environment, declaration, remote) in &tree.releases {
            if is_child && (environment == DEFAULT || nested.contains(&(*path, environment))) {
                continue;
            }
            let mut declaration = declaration.clone();
            if let Some(remote) = remote {
                repository.set_chart(&mut declaration, remote.clone());
            }
            found.declarations.push(declaration);
        }
        found.unread.extend(tree.unread.iter().filter(|_| !is_child).cloned());
    }
}

fn is_helmfile(sources: &Sources, path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_named =
        name.contains("helmfile") || path.parent().is_some_and(|it| it.ends_with("helmfile.d"));
    let declares = |line: &[u8]| {
        ["releases:", "helmfiles:", "bases:"]
            .iter()
            .any(|it| line.starts_with_str(it) || (line.starts_with(b"{") && line.contains_str(it)))
    };
    is_named
        && (name == "helmfile.yaml.gotmpl"
            || sources.read(path).is_ok_and(|it| it.text().lines().any(declares)))
}

fn tree(sources: &Sources, path: &Path) -> Tree {
    let scope = |name: &str| Scope { environment: name.into(), ..Scope::default() };
    // Many helmfiles fail without `--environment`, but only after they have named the choices.
    let mut first = Loader::new(sources, path, None);
    let _ = first.load(path, scope(DEFAULT));
    let has_environments = !first.environments.is_empty();
    let names = if has_environments { first.environments } else { [DEFAULT.into()].into() };
    let mut tree = Tree::default();
    for name in names {
        let mut walk =
            Walk { sources, tree: &mut tree, has_environments, parents: Vec::new(), count: 0 };
        walk.helmfile(path, scope(&name), None, Merged::default());
    }
    let on = FxHashSet::from_iter(tree.releases.iter().map(|it| it.1.place));
    let off = tree.off.iter().filter(|place| !on.contains(place));
    tree.unread.extend(
        off.map(|place| Problem::at(*place, "this release is switched off in every environment")),
    );
    tree
}

/// Visits a helmfile and those nested in it, for one environment.
struct Walk<'a> {
    sources: &'a Sources,
    tree: &'a mut Tree,
    has_environments: bool,
    /// Each with the files that had a say in it.
    parents: Vec<(PathBuf, Vec<PathBuf>)>,
    count: usize,
}

impl Walk<'_> {
    fn helmfile(
        &mut self,
        path: &Path,
        scope: Scope,
        overrides: Option<&Partial>,
        inherited: Merged,
    ) {
        let environment = scope.environment.clone();
        let mut loader = Loader::new(self.sources, path, overrides);
        let loaded = loader.load(path, scope);
        self.tree.bases.extend(loader.bases.iter().cloned());
        self.tree.unread.append(&mut loader.notes);
        let mut state = match loaded {
            Ok(Some(state)) => state,
            Ok(None) => return,
            Err(Failure::Broken(problem)) => return self.note_broken(problem, &environment),
            Err(Failure::Unknown(doubt)) => {
                return self.note(&doubt, "this helmfile cannot be read without");
            }
        };
        state.spec.0.splice(0..0, inherited.0);
        self.parents.push((path.into(), [&loader.bases[..], &loader.values_files].concat()));
        for doubt in ["helmfiles", "releases"].iter().filter_map(|it| state.spec.doubt(it)) {
            self.note(&doubt, "which releases there are depends on");
        }
        for entry in state.spec.items("helmfiles") {
            if let Err(problem) = self.nested(&mut loader, &state, &entry) {
                self.note_broken(problem, &environment);
            }
        }
        for entry in state.spec.items("releases") {
            if let Err(problem) = self.release(loader.folder, &state, &entry) {
                self.note_broken(problem.or_at(entry.place()), &environment);
            }
        }
        self.parents.pop();
    }

    fn note(&mut self, doubt: &Doubt, start: &str) {
        self.tree.unread.push(Problem::at(doubt.place, format!("{start} {}", doubt.what)));
    }

    fn note_broken(&mut self, mut problem: Problem, environment: &str) {
        if self.has_environments {
            problem = problem.note(format!("in the environment {environment}"));
        }
        problem.kind = ProblemKind::BrokenDeclaration;
        self.tree.unread.push(problem);
    }

    fn nested(&mut self, loader: &mut Loader, state: &State, entry: &Partial) -> Result<()> {
        let name = if entry.node.is_map() { entry.get("path") } else { entry.clone() };
        let handler = state.spec.last("missingFileHandler");
        let (paths, doubt) = files::named(self.sources, loader.folder, &name, &handler)?;
        doubt.iter().for_each(|it| self.note(it, "which releases there are depends on"));

        let mut scope = Scope { environment: state.scope.environment.clone(), ..Scope::default() };
        loader.values_files.clear();
        let values = loader.values(&Merged(vec![entry.clone()]), &Partial::default(), &scope)?;
        self.parents.last_mut().expect("it is being read").1.append(&mut loader.values_files);
        let fields = Vec::from_iter(entry.get("inherits").items().iter().map(Partial::text));
        let inherits_values = fields.iter().any(|it| it == "environments");
        if inherits_values {
            scope = state.scope.clone();
        }
        let overrides =
            (inherits_values || !entry.get("values").items().is_empty()).then_some(&values);
        let inherited = |part: &Partial| {
            let entries =
                part.node.entries().iter().filter(|(key, _)| fields.iter().any(|it| key == it));
            let content = values::Content::Map(entries.cloned().collect());
            Partial::from(values::Node::new(content, part.node.origin))
        };
        let within = |path: PathBuf| match self.sources.is_folder(&path) {
            true => ["*.y*ml", "*.y*ml.gotmpl"]
                .map(|it| files::matching(self.sources, &path, it))
                .concat(),
            false => vec![path],
        };
        for path in Vec::from_iter(paths.into_iter().flat_map(within)) {
            self.count += 1;
            self.tree.nested.push((path.clone(), scope.environment.clone()));
            if self.parents.iter().any(|it| it.0 == path) {
                return Err(Problem::at(
                    name.place(),
                    "this leads back to a helmfile that is being read",
                ));
            }
            if self.count > MAX_NESTED {
                return Err(Problem::at(
                    name.place(),
                    format!("this passes the limit of {MAX_NESTED} nested helmfiles"),
                ));
            }
            let inherited = Merged(state.spec.0.iter().map(inherited).collect());
            values::deeper(|| self.helmfile(&path, scope.clone(), overrides, inherited));
        }
        Ok(())
    }

    fn release(&mut self, folder: &Path, state: &State, entry: &Partial) -> Result<()> {
        let release = Release::new(self.sources, folder, state, entry)?;
        let name = release.rendered("Name");
        for (field, it) in [("name", &name), ("chart", &release.rendered("Chart"))] {
            if it.text().is_empty() && it.own_doubt().is_none() {
                return Err(Problem::at(entry.place(), format!("this release has no `{field}`")));
            }
        }
        // A name that a template gives is the same place for all who inherit it.
        let place = entry.node.get("name").unwrap_or(&entry.node).origin.value_span();
        if !release.is_on()? {
            self.tree.off.push(place);
            return Ok(());
        }
        let Ok(chart) = release.chart().map_err(|problem| self.tree.unread.push(problem)) else {
            return Ok(());
        };
        let shown = name.text().replace(STAND_IN, "").trim_matches(['-', '.']).to_string();
        let shown = if shown.is_empty() { "release".into() } else { shown };
        let environment = &state.scope.environment;
        let own = if self.has_environments { environment } else { &shown };
        let mut it = Declaration::new("helmfile", place, own.clone(), folder.into());
        it.label = self.has_environments.then(|| shown.clone());
        it.aliases.push(shown);
        it.release_name = name.known_text();
        it.namespace = release.rendered("Namespace").known_text();
        it.kube_version = release
            .field("kubeVersion")
            .known_text()
            .or(state.spec.last("kubeVersion").known_text());
        let api_versions = [&release.spec, &state.spec].map(|it| it.items("apiVersions"));
        let api_versions = api_versions.iter().find(|it| !it.is_empty()).into_iter().flatten();
        it.api_versions = api_versions.filter_map(Partial::known_text).collect();
        let skips = [
            release.field("skipSchemaValidation"),
            state.spec.all("helmDefaults").last("skipSchemaValidation"),
        ];
        it.skips_schema = skips.iter().any(|it| it.flag() == Some(true));
        it.layers = release.layers();
        it.more_files = self
            .parents
            .iter()
            .flat_map(|(path, files)| files.iter().chain([path]))
            .cloned()
            .collect();
        for field in
            ["jsonPatches", "strategicMergePatches", "transformers", "dependencies", "postRenderer"]
        {
            let used =
                release.spec.0.iter().find_map(|it| it.node.get(field).filter(|it| !it.is_null()));
            let note = |it: &values::Node| {
                Problem::at(
                    it.origin.key,
                    format!("`{field}` is not applied to what this release renders"),
                )
            };
            self.tree.unread.extend(used.map(note));
        }
        let remote = match chart {
            Chart::Local(path) => {
                it.chart = path;
                None
            }
            Chart::Remote(remote) => Some(remote),
        };
        self.tree.releases.push((environment.clone(), it, remote));
        Ok(())
    }
}
