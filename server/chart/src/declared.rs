//! Releases as deployment tools declare them. Each tool's module turns its files into
//! [`Declaration`]s, and the rest of the program knows none of the tools.

mod argo;
mod flux;
mod given;
mod helmfile;
mod kustomize;
mod naming;
mod overlays;
mod remote;
pub mod repository;
#[cfg(test)]
mod testing;

use std::path::PathBuf;
use std::sync::Arc;

use values::{Problem, ProblemKind, Span};

pub(crate) use given::stack_up;
pub use given::{Given, Unknown};
pub(crate) use remote::name_of;
pub use remote::{Absent, Remote};
pub use repository::Repository;

use crate::Environment;

const TOOLS: &[fn(&Repository, &mut Found)] =
    &[argo::find, flux::find, helmfile::find, kustomize::find];

/// One release.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// As in `Argo CD`.
    pub tool: &'static str,
    /// Where its name is written.
    pub place: Span,
    /// Its folder or archive. For a chart that is not here, a path at which nothing is.
    pub chart: PathBuf,
    /// Set if the chart is not here.
    pub absent: Option<Absent>,
    /// The name of a chart from a Helm repository or a registry, which its path need not show.
    pub remote_name: Option<String>,
    /// A declared environment, an overlay's name, or else the release's.
    pub environment: String,
    /// Tells it from the environment's other releases. Without one, the chart's name does.
    pub label: Option<String>,
    /// Further names that select it.
    pub aliases: Vec<String>,
    /// Tells it from a release whose names are all the same.
    pub folder: PathBuf,
    pub release_name: Option<String>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub skips_schema: bool,
    /// What takes the place of the chart's `values.yaml`, lowest first, if anything does.
    pub defaults: Vec<Given>,
    /// Lowest first.
    pub layers: Vec<Given>,
    /// Files that have a say in it, beyond the one that holds `place` and those of its layers.
    pub more_files: Vec<PathBuf>,
    /// Mistakes that do not stop it from being deployed.
    pub warnings: Vec<Problem>,
}

#[derive(Default)]
pub struct Found {
    pub declarations: Vec<Declaration>,
    /// What looks like a declaration but gives no target, and why.
    pub unread: Vec<Problem>,
}

/// A declaration as part of an environment.
#[derive(Debug)]
pub struct Release {
    pub declaration: Declaration,
    /// Every file that has a say in it.
    pub files: Vec<PathBuf>,
    /// Differs whenever its values or their places do.
    pub fingerprint: u64,
}

#[derive(Clone, Default)]
pub struct Declared {
    /// Each with its release.
    pub environments: Vec<Environment>,
    pub unread: Vec<Problem>,
}

impl Declaration {
    pub fn new(
        tool: &'static str,
        place: Span,
        environment: String,
        folder: PathBuf,
    ) -> Declaration {
        Declaration {
            tool,
            place,
            chart: PathBuf::new(),
            absent: None,
            remote_name: None,
            environment,
            label: None,
            aliases: Vec::new(),
            folder,
            release_name: None,
            namespace: None,
            kube_version: None,
            api_versions: Vec::new(),
            skips_schema: false,
            defaults: Vec::new(),
            layers: Vec::new(),
            more_files: Vec::new(),
            warnings: Vec::new(),
        }
    }
}

pub fn discover(repository: &Repository) -> Declared {
    let mut found = Found::default();
    TOOLS.iter().for_each(|find| find(repository, &mut found));
    naming::tell_apart(&mut found.declarations);
    let environment = |declaration: Declaration| Environment {
        name: declaration.environment.clone(),
        aliases: (declaration
            .label
            .iter()
            .map(|label| format!("{}/{label}", declaration.environment)))
        .chain(declaration.aliases.clone())
        .collect(),
        release_name: declaration.release_name.clone(),
        namespace: declaration.namespace.clone(),
        kube_version: declaration.kube_version.clone(),
        api_versions: declaration.api_versions.clone(),
        release: Some(Arc::new(release(repository, declaration))),
        ..Environment::default()
    };
    let mut seen = rustc_hash::FxHashSet::default();
    found.unread.retain(|problem| seen.insert((problem.span, problem.message.clone())));
    for problem in found.unread.iter_mut().filter(|it| it.kind != ProblemKind::BrokenDeclaration) {
        problem.kind = ProblemKind::UnreadDeclaration;
    }
    Declared {
        environments: found.declarations.into_iter().map(environment).collect(),
        unread: found.unread,
    }
}

fn release(repository: &Repository, declaration: Declaration) -> Release {
    use std::hash::{Hash, Hasher};

    let Declaration { place, absent, release_name, namespace, kube_version, api_versions, .. } =
        &declaration;
    let mut hasher = rustc_hash::FxHasher::default();
    (place, absent, release_name, namespace, kube_version, api_versions, declaration.skips_schema)
        .hash(&mut hasher);
    (&declaration.defaults, &declaration.layers).hash(&mut hasher);

    let holding = |span: Span| repository.sources.file(span.file).map(|file| file.path.clone());
    let mut files =
        Vec::from_iter(holding(*place).into_iter().chain(declaration.more_files.clone()));
    for given in declaration.defaults.iter().chain(&declaration.layers) {
        files.extend(holding(given.place()));
        if let Given::File { path, .. } = given {
            files.push(path.clone());
        }
    }
    files.sort();
    files.dedup();
    Release { files, fingerprint: hasher.finish(), declaration }
}
