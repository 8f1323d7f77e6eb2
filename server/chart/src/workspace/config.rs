//! `helm-layers.yaml`, which overrides what discovery would find.

use std::path::{Path, PathBuf};

use values::formats::yaml::Reading;
use values::merge::{Nulls, Rule};
use values::{Content, Dialect, Node, Origin, Problem, Result, Span, Step, ValuePath};

use crate::fields::{EXACT, Fields, mismatch, text_of};
use crate::sources::normalize;
use crate::{Environment, File, Sources};

pub const CONFIG_FILE: &str = "helm-layers.yaml";
pub const SCHEMA: &str = include_str!("../../../../docs/helm-layers.schema.json");

const TOP_KEYS: [&str; 6] =
    ["charts", "environments", "helmVersion", "remoteCharts", "repositories", "rules"];
const ENVIRONMENT_KEYS: [&str; 4] = ["charts", "groups", "files", "set"];
/// These may stand at the top, for every environment, and in one.
const CLUSTER_KEYS: [&str; 9] = [
    "releaseName",
    "namespace",
    "kubeVersion",
    "apiVersions",
    "openapi",
    "crds",
    "nodes",
    "live",
    "fieldManager",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
    Info,
    Hint,
}

impl Severity {
    pub const ALL: [Severity; 4] =
        [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];

    pub fn name(self) -> &'static str {
        ["error", "warning", "info", "hint"][self as usize]
    }
}

#[derive(Clone, Default)]
pub struct Config {
    /// Where charts are looked for, in place of the whole workspace.
    pub chart_roots: Option<Vec<PathBuf>>,
    /// Where copies of remote charts are looked for, before Helm's cache.
    pub remote_charts: Vec<PathBuf>,
    /// The URLs of git repositories, each with the folder that it is checked out in.
    pub repositories: Vec<(String, PathBuf)>,
    /// Each with the folders of the charts that it is for; none means all.
    environments: Vec<(Vec<PathBuf>, Environment)>,
    pub everywhere: Environment,
    /// Each rule's name and where that is written, with its severity, or none if it is off.
    pub rules: Vec<(String, Span, Option<Severity>)>,
}

impl Config {
    pub fn load(sources: &Sources, root: &Path) -> Result<Config> {
        let path = root.join(CONFIG_FILE);
        let mut config = Config::default();
        if sources.is_file(&path) {
            let file = sources.read(&path)?;
            config = Reader { sources, root, file: &file }
                .config(&file.values(Reading { refuses_duplicates: true, ..EXACT })?)?;
        } else if sources.list(root).is_ok_and(|all| all.iter().any(|it| it.name == CONFIG_FILE)) {
            let shown = sources.display(&path);
            return Err(format!("cannot read {shown}: it is no file, nor a link to one").into());
        }
        config.everywhere.config_file = Some(path);
        Ok(config)
    }

    /// `Some(None)` for a rule that is off.
    pub fn severity_of(&self, rule: &str) -> Option<Option<Severity>> {
        self.rules.iter().find(|(name, ..)| name == rule).map(|(.., severity)| *severity)
    }

    pub fn has_environments(&self) -> bool {
        !self.environments.is_empty()
    }

    pub(super) fn environments_for(&self, chart: &Path) -> impl Iterator<Item = &Environment> {
        let covers = |charts: &[PathBuf]| {
            charts.is_empty() || charts.iter().any(|folder| chart.starts_with(folder))
        };
        let mut seen = Vec::new();
        let applying = self
            .environments
            .iter()
            .filter(move |(charts, _)| covers(charts))
            .map(|(_, environment)| environment);
        // Of several entries with one name, the first that covers the chart counts.
        applying.filter(move |environment| {
            !seen.contains(&&environment.name) && {
                seen.push(&environment.name);
                true
            }
        })
    }

    /// Fills in what the top of the file sets for every environment.
    pub fn complete(&self, own: Environment) -> Environment {
        let shared = self.everywhere.clone();
        Environment {
            release_name: own.release_name.or(shared.release_name),
            namespace: own.namespace.or(shared.namespace),
            kube_version: own.kube_version.or(shared.kube_version),
            api_versions: [shared.api_versions, own.api_versions].concat(),
            openapi: own.openapi.or(shared.openapi),
            crds: [shared.crds, own.crds].concat(),
            nodes: own.nodes.or(shared.nodes),
            live: own.live.or(shared.live),
            field_manager: own.field_manager.or(shared.field_manager),
            helm: shared.helm,
            config_file: shared.config_file,
            ..own
        }
    }
}

struct Reader<'a> {
    sources: &'a Sources,
    root: &'a Path,
    file: &'a File,
}

impl Reader<'_> {
    fn config(&self, document: &Node) -> Result<Config> {
        let top = Fields(document);
        top.refuse_unknown(&[&TOP_KEYS[..], &CLUSTER_KEYS].concat())?;
        let helm = self.text(top, "helmVersion")?.map(|version| {
            Dialect::of_helm(&version)
                .ok_or_else(|| Problem::at(top.span("helmVersion"), "`helmVersion` must be 3 or 4"))
        });
        let mut named: Vec<&Node> = top
            .map("environments")?
            .into_iter()
            .flat_map(|map| map.0.entries())
            .map(|(_, node)| node)
            .collect();
        named.sort_by_key(|node| node.origin.key);
        let mut environments = Vec::new();
        for node in named {
            let name = String::from_utf8_lossy(self.file.slice(node.origin.key))
                .trim_matches(['"', '\''])
                .to_string();
            for entry in node.as_list().unwrap_or(std::slice::from_ref(node)) {
                environments.push(self.environment(&name, entry)?);
            }
        }
        let chart_roots = top.get("charts").map(|_| self.paths(top, "charts")).transpose()?;
        let everywhere = Environment { helm: helm.transpose()?, ..self.cluster(top)? };
        let rules = top
            .map("rules")?
            .into_iter()
            .flat_map(|map| map.0.entries())
            .map(|(name, node)| self.rule(name.to_string(), node));
        // These are often ignored by git, and so missing until a chart is pulled.
        let remote_charts = top
            .list("remoteCharts")?
            .unwrap_or_default()
            .iter()
            .map(|node| self.any_path(node, "remoteCharts"));
        let repositories = top
            .map("repositories")?
            .into_iter()
            .flat_map(|map| map.0.entries())
            .map(|(url, node)| Ok((url.to_string(), self.path(node, "repositories")?)));
        Ok(Config {
            chart_roots,
            remote_charts: remote_charts.collect::<Result<_>>()?,
            repositories: repositories.collect::<Result<_>>()?,
            environments,
            everywhere,
            rules: rules.collect::<Result<_>>()?,
        })
    }

    fn rule(&self, name: String, node: &Node) -> Result<(String, Span, Option<Severity>)> {
        let written = self.spelling(node, &name)?;
        match Severity::ALL.into_iter().find(|severity| severity.name() == written) {
            None if written != "off" => Err(Problem::at(
                node.origin.value_span(),
                format!("`{name}` must be error, warning, info, hint or off"),
            )),
            severity => Ok((name, node.origin.key, severity)),
        }
    }

    fn environment(&self, name: &str, node: &Node) -> Result<(Vec<PathBuf>, Environment)> {
        let fields = if node.is_null() { Fields(node) } else { Fields::of(node, name)? };
        fields.refuse_unknown(&[&ENVIRONMENT_KEYS[..], &CLUSTER_KEYS].concat())?;
        let environment = Environment {
            name: name.into(),
            groups: self.paths(fields, "groups")?,
            files: self.paths(fields, "files")?,
            set: fields.map("set")?.map(|set| self.set(set.0)).transpose()?,
            ..self.cluster(fields)?
        };
        Ok((self.paths(fields, "charts")?, environment))
    }

    fn cluster(&self, fields: Fields) -> Result<Environment> {
        let live = fields
            .get("live")
            .map(|node| self.path(node, "live").map(|path| (path, node.origin.key)));
        Ok(Environment {
            release_name: self.text(fields, "releaseName")?,
            namespace: self.text(fields, "namespace")?,
            kube_version: self.text(fields, "kubeVersion")?,
            api_versions: fields.texts("apiVersions")?.unwrap_or_default(),
            openapi: fields.get("openapi").map(|node| self.path(node, "openapi")).transpose()?,
            crds: self.paths(fields, "crds")?,
            nodes: fields.get("nodes").map(|node| self.path(node, "nodes")).transpose()?,
            live: live.transpose()?,
            field_manager: self.text(fields, "fieldManager")?,
            ..Environment::default()
        })
    }

    /// Spreads keys that are paths, such as `image.tag`, into maps.
    fn set(&self, written: &Node) -> Result<Node> {
        let mut entries: Vec<_> = written.entries().iter().collect();
        entries.sort_by_key(|(_, node)| node.origin.key);
        entries.into_iter().try_fold(
            Node::empty_map(Origin::at(Span::start_of(self.file.id))),
            |earlier, (key, node)| {
                let refuse = |reason: &str| {
                    Problem::at(node.origin.key, format!("cannot set `{key}`: {reason}"))
                };
                let path: ValuePath =
                    key.lossy().parse().map_err(|reason: String| refuse(&reason))?;
                let nest = |inner: Node, step: &Step| match step {
                    Step::Key(key) => Ok(Node::new(
                        inner.nested_under(key.clone()).content,
                        Origin::at(node.origin.key),
                    )),
                    _ => Err(refuse("a list can only be set whole")),
                };
                let mut later = Some(path.iter().rev().try_fold(node.clone(), nest)?)
                    .filter(Node::is_map)
                    .ok_or_else(|| refuse("it names no key"))?;
                later.merge_over(&earlier, Nulls::Keep, Rule::SameFile);
                Ok(later)
            },
        )
    }

    fn paths(&self, fields: Fields, name: &str) -> Result<Vec<PathBuf>> {
        fields.list(name)?.unwrap_or_default().iter().map(|node| self.path(node, name)).collect()
    }

    fn any_path(&self, node: &Node, name: &str) -> Result<PathBuf> {
        Ok(normalize(&self.root.join(self.spelling(node, name)?)))
    }

    fn path(&self, node: &Node, name: &str) -> Result<PathBuf> {
        let path = self.any_path(node, name)?;
        if self.sources.stat(&path).is_none() {
            let missing = Problem::at(
                node.origin.value_span(),
                format!("{} does not exist", self.sources.display(&path)),
            );
            return Err(missing.help("paths start from the folder of helm-layers.yaml"));
        }
        Ok(path)
    }

    fn text(&self, fields: Fields, name: &str) -> Result<Option<String>> {
        fields.get(name).map(|node| self.spelling(node, name)).transpose()
    }

    /// A scalar as it is written, so that `1.30` stays Kubernetes 1.30 and `no` stays Norway.
    fn spelling(&self, node: &Node, name: &str) -> Result<String> {
        match node.content {
            Content::Null => Err(mismatch(node, name, "text")),
            Content::Bool(_) | Content::Int(_) | Content::Float(_) => {
                Ok(String::from_utf8_lossy(self.file.slice(node.origin.value_span())).into())
            }
            _ => text_of(node, name),
        }
    }
}
