//! Targets: the things to render, and the options that they are rendered with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use template::Chance;
use values::{Dialect, Node, Span};

use crate::declared::{Declaration, Given, Release};
use crate::groups::{Deploy, Instance, PrefixedSet};
use crate::{Loading, LocalDependencies, Overrides, Sources};

/// A name for one ordered choice of layers.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub name: String,
    /// Other names that select it.
    pub aliases: Vec<String>,
    /// Set if a deployment tool declares it. A chart may then have several of one name.
    pub release: Option<Arc<Release>>,
    /// Lowest first, like the files.
    pub groups: Vec<PathBuf>,
    pub files: Vec<PathBuf>,
    pub set: Option<Node>,
    pub release_name: Option<String>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    /// A cluster's saved OpenAPI document, in place of the built-in one.
    pub openapi: Option<PathBuf>,
    /// Files, or folders of files, with CRDs that the cluster has.
    pub crds: Vec<PathBuf>,
    /// Saved output of `kubectl get nodes -o yaml`.
    pub nodes: Option<PathBuf>,
    /// Saved output of `kubectl get --show-managed-fields`, and where the configuration names it.
    pub live: Option<(PathBuf, Span)>,
    /// Who applies the manifests, if not Helm.
    pub field_manager: Option<String>,
    /// The Helm that the configuration names.
    pub helm: Option<&'static Dialect>,
    /// The configuration file that has a say in it, whether or not that exists.
    pub config_file: Option<PathBuf>,
    /// Guessed from a file's name, so it may never be used on its own.
    pub is_guess: bool,
    /// Comes from a file in `ci/`, of which a chart may have dozens.
    pub is_ci: bool,
}

impl Environment {
    pub const DEFAULT: &str = "default";

    /// Groups that were given on the command line go by the name of the last.
    pub fn of_groups(groups: Vec<PathBuf>) -> Environment {
        let name = groups.last().and_then(|group| group.file_name()).unwrap_or_default();
        Environment { name: name.to_string_lossy().into(), groups, ..Environment::default() }
    }

    pub fn answers_to(&self, name: &str) -> bool {
        self.name == name || self.aliases.iter().any(|alias| alias == name)
    }

    pub fn declaration(&self) -> Option<&Declaration> {
        self.release.as_ref().map(|release| &release.declaration)
    }

    /// What tells it from the chart's other releases in the environment.
    pub fn label(&self) -> Option<&str> {
        self.declaration().and_then(|it| it.label.as_deref().or(it.remote_name.as_deref()))
    }

    /// False if the two are known to deploy the chart for different purposes.
    pub fn is_for_the_release_of(&self, other: &Environment) -> bool {
        self.label().zip(other.label()).is_none_or(|(own, other)| own == other)
    }

    pub fn is(&self, other: &Environment) -> bool {
        self.name == other.name && self.label() == other.label()
    }

    /// Its values files and groups, and the files that declare it.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        let declared = self.release.iter().flat_map(|release| &release.files);
        self.groups.iter().chain(&self.files).chain(declared)
    }

    /// The layers that others may share with it: a file or group, or a place in a file.
    pub fn shared_layers(&self) -> Vec<(Option<&Path>, Span)> {
        let given =
            self.declaration().into_iter().flat_map(|it| &it.layers).map(|given| match given {
                Given::File { path, .. } => (Some(path.as_path()), Span::NONE),
                _ => (None, given.place()),
            });
        self.groups
            .iter()
            .chain(&self.files)
            .map(|path| (Some(path.as_path()), Span::NONE))
            .chain(given)
            .collect()
    }

    pub fn named(name: &str) -> Environment {
        Environment { name: name.into(), ..Environment::default() }
    }
}

#[derive(Clone, Debug)]
pub struct Target {
    pub chart: PathBuf,
    /// Tells the chart from the workspace's others.
    pub label: String,
    pub environment: Arc<Environment>,
    pub kind: TargetKind,
}

#[derive(Clone, Debug)]
pub enum TargetKind {
    /// What `helm template` prints.
    Release,
    /// The files of one process in `deploy.yaml`.
    Instance(Instance),
}

impl Target {
    /// As in `dev / lobby 1.1.11.1`.
    pub fn name(&self) -> String {
        let release = format!("{} / {}", self.environment.name, self.label);
        self.instance()
            .map_or(release.clone(), |instance| format!("{release} {}", instance.address()))
    }

    pub fn instance(&self) -> Option<&Instance> {
        if let TargetKind::Instance(instance) = &self.kind { Some(instance) } else { None }
    }

    pub fn is_at(&self, address: Option<&str>) -> bool {
        self.instance().is_some_and(|instance| Some(instance.address().as_str()) == address)
    }

    /// Tells the target from every other, for as long as the files that define it stay the same.
    pub fn identity(&self) -> String {
        let Environment { groups, files, config_file, .. } = &*self.environment;
        format!("{} {:?} {groups:?} {files:?} {config_file:?}", self.name(), self.chart)
    }

    /// Looks at the files that define the target, so that a result for it does not outlive them.
    pub fn depend_on_its_definition(&self, sources: &Sources) {
        if let Some(config_file) = &self.environment.config_file {
            _ = sources.read(config_file);
        }
        _ = Deploy::find(sources, &self.environment.groups);
        for path in self.environment.release.iter().flat_map(|release| &release.files) {
            _ = sources.read(path);
        }
    }

    pub fn kind_name(&self) -> &'static str {
        if self.instance().is_some() { "instance" } else { "release" }
    }
}

/// What the command line or the editor's settings add. These beat the environment's own.
#[derive(Clone, Debug)]
pub struct Options {
    /// The Helm that renders releases. Instances always follow atdtool.
    pub helm: &'static Dialect,
    pub overrides: Overrides,
    pub prefixed_set: Option<PrefixedSet>,
    pub release_name: Option<String>,
    pub namespace: Option<String>,
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
    pub is_upgrade: bool,
    pub skip_schema_validation: bool,
    /// Renders all that it can where the real tool would stop, so that one mistake hides no other.
    pub keeps_going: bool,
    pub chance: Chance,
    /// Keys and password hashes are made only once a run without them has stayed within the limits.
    pub rehearses: bool,
    pub local_dependencies: LocalDependencies,
}

impl Options {
    pub fn dialect_for(&self, target: &Target) -> &'static Dialect {
        if target.instance().is_some() { Dialect::ATDTOOL } else { self.helm }
    }

    pub fn loading(&self, dialect: &'static Dialect) -> Loading {
        Loading { dialect, local_dependencies: self.local_dependencies }
    }
}

impl Default for Options {
    fn default() -> Options {
        Options {
            helm: Dialect::HELM_4,
            overrides: Overrides::default(),
            prefixed_set: None,
            release_name: None,
            namespace: None,
            kube_version: None,
            api_versions: Vec::new(),
            is_upgrade: false,
            skip_schema_validation: false,
            keeps_going: false,
            chance: Chance::Real,
            rehearses: true,
            local_dependencies: LocalDependencies::WhenNotPackaged,
        }
    }
}
