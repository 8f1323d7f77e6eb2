//! Which sources of an Application are Helm releases.

use std::path::{Path, PathBuf};

use values::{Node, Problem, ProblemKind, Result};

use super::layers::Source;
use super::patch;
use super::template::FilledValues;
use crate::declared::repository::{READING, at, is_set, list, some_text, text};
use crate::declared::{Declaration, Found, Remote, Repository};
use crate::workspace::is_chart;

const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub struct Application<'a> {
    pub repository: &'a Repository<'a>,
    file: &'a Path,
    pub resource: Node,
    pub filled_values: FilledValues,
    pub more_files: Vec<PathBuf>,
}

impl<'a> Application<'a> {
    pub fn new(repository: &'a Repository<'a>, file: &'a Path, resource: Node) -> Application<'a> {
        let (filled_values, more_files) = (FilledValues::default(), vec![file.into()]);
        Application { repository, file, resource, filled_values, more_files }
    }

    pub fn declare(&self, found: &mut Found) {
        let hydrated = at(&self.resource, "spec.sourceHydrator.drySource");
        let sources = match (hydrated, self.several_sources()) {
            (Some(dry), _) => std::slice::from_ref(dry),
            (None, []) => at(&self.resource, "spec.source").map_or(&[][..], std::slice::from_ref),
            (None, several) => several,
        };
        for source in sources {
            match self.release(source) {
                Ok(release) => found.declarations.extend(release),
                Err(problem) => found.unread.push(problem),
            }
        }
    }

    pub fn several_sources(&self) -> &[Node] {
        list(&self.resource, "spec.sources")
    }

    pub fn name(&self) -> String {
        text(&self.resource, "metadata.name")
    }

    /// Gives none for a source that is not Helm's.
    fn release(&self, written: &Node) -> Result<Option<Declaration>> {
        let unread = |field: &str, message: &str| {
            Err(Problem::at(at(written, field).unwrap_or(written).origin.key, message))
        };
        let has = |field| at(written, field).is_some();
        if has("plugin") {
            return unread("plugin", "a plugin renders this source, and plugins are never run");
        }
        if !has("helm") && (has("kustomize") || has("directory")) {
            return Ok(None);
        }
        let Some(remote) = chart_of(written) else {
            return match has("helm") && !has("ref") {
                true => unread("helm", "this source has neither a `chart` nor a `path`"),
                false => Ok(None),
            };
        };
        let named = ["metadata.name", "metadata.generateName"].map(|it| at(&self.resource, it));
        let Some(named) =
            named.into_iter().flatten().find(|it| !it.as_text().is_some_and(|it| it.is_empty()))
        else {
            return unread("path", "the Application of this source has no name");
        };
        let name = crate::fields::text_of(named, "name")?.trim_end_matches('-').to_string();
        let folder = self.file.parent().unwrap_or(self.file).into();
        let mut it = Declaration::new("Argo CD", named.origin.value_span(), name.clone(), folder);
        let (sources, path) = (self.repository.sources, text(written, "path"));
        if remote.name.contains("{{") {
            let field = if remote.is_git { "path" } else { "chart" };
            return unread(field, "this holds a `{{…}}` that no parameter fills");
        }
        let checkout =
            remote.is_git.then(|| self.repository.checkout_of(&remote.url, &remote.name)).flatten();
        let is_git = remote.is_git;
        self.repository.set_chart(&mut it, remote);

        it.more_files.clone_from(&self.more_files);
        let overrides = self.overrides(&mut it)?;
        let merged = overrides.iter().fold(written.clone(), |all, it| patch::apply(&all, it));
        let is_helm_s = at(&merged, "helm").is_some();
        match (is_git, it.absent.is_some()) {
            (true, true) if !is_helm_s => {
                return unread("path", "this folder is not here, and may not be a chart");
            }
            (true, false) if !is_chart(sources, &it.chart) && is_helm_s => {
                return unread("path", &format!("there is no Chart.yaml in {path}"));
            }
            (true, false) if !is_helm_s => {
                let is_overlay =
                    KUSTOMIZATIONS.iter().any(|name| sources.is_file(&it.chart.join(name)));
                if is_overlay || !is_chart(sources, &it.chart) {
                    return Ok(None);
                }
            }
            _ => {}
        }

        let release_name = some_text(&merged, "helm.releaseName");
        if self.several_sources().iter().filter_map(chart_of).count() > 1 {
            it.label.clone_from(&release_name);
        }
        it.aliases.extend(release_name.clone().filter(|release| *release != name));
        it.release_name = release_name.or(Some(name));
        it.namespace = some_text(&merged, "helm.namespace")
            .or_else(|| some_text(&self.resource, "spec.destination.namespace"));
        it.kube_version = some_text(&merged, "helm.kubeVersion");
        let api_versions = list(&merged, "helm.apiVersions").iter().filter_map(Node::as_text);
        it.api_versions = api_versions.map(ToString::to_string).collect();
        it.skips_schema = is_set(&merged, "helm.skipSchemaValidation");
        Source { application: self, written, overrides: &overrides, merged: &merged, checkout }
            .add_layers(&mut it);
        Ok(Some(it))
    }

    /// The files in a chart's folder that patch its source, lowest first.
    fn overrides(&self, release: &mut Declaration) -> Result<Vec<Node>> {
        let sources = self.repository.sources;
        let names = [".argocd-source.yaml".into(), format!(".argocd-source-{}.yaml", self.name())];
        let paths = names.map(|name| release.chart.join(name));
        let read = |path: PathBuf| {
            let patch = sources.read(&path).and_then(|file| file.values(READING));
            release.more_files.push(path);
            patch.map_err(|it| it.or_at(release.place).of_kind(ProblemKind::BrokenDeclaration))
        };
        paths.into_iter().filter(|path| sources.is_file(path)).map(read).collect()
    }
}

fn chart_of(source: &Node) -> Option<Remote> {
    let (url, version) = (text(source, "repoURL"), text(source, "targetRevision"));
    let remote = |url, name, is_git| Some(Remote { url, name, version, is_git });
    match (some_text(source, "chart"), some_text(source, "path")) {
        // Argo CD takes a registry's address without a scheme.
        (Some(name), _) if !url.is_empty() && !url.contains("://") => {
            remote(format!("oci://{url}"), name, false)
        }
        (Some(name), _) => remote(url, name, false),
        (None, Some(path)) if url.starts_with("oci://") && path == "." => {
            let (registry, name) = url.trim_end_matches('/').rsplit_once('/')?;
            remote(registry.into(), name.into(), false)
        }
        (None, path) => remote(url, path?, true),
    }
}
