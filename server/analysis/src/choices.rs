//! The environments and instances that an editor can offer for a file.

use std::path::{Path, PathBuf};

use chart::render::is_partial;
use chart::{Environment, Target};
use values::Result;

use crate::preview::target_for;
use crate::usage::{self, Use};
use crate::{Snapshot, show};

pub struct Choices {
    /// What the file is shown through now.
    pub current: Option<Target>,
    pub environments: Vec<String>,
    /// In the current environment.
    pub instances: Vec<Target>,
}

pub fn choices(snapshot: &Snapshot, path: &Path) -> Choices {
    let sources = &snapshot.sources;
    let uses = snapshot.uses(path).unwrap_or_default();
    let names = uses
        .iter()
        .flat_map(|chosen| chosen.workspace.environments(sources, &chosen.chart))
        .map(|environment| environment.name.clone());
    let instances = |Use { workspace, chart, environment }: &Use| {
        workspace.instances(sources, chart, environment).unwrap_or_default()
    };
    Choices {
        current: target_for(snapshot, path).ok(),
        environments: show::distinct([Environment::DEFAULT.to_string()].into_iter().chain(names)),
        instances: uses.iter().flat_map(instances).collect(),
    }
}

/// Every target of the open folders, by environment: `default` first, and those in `ci/` last.
pub fn environments(snapshot: &Snapshot) -> Vec<Vec<Target>> {
    let sources = &snapshot.sources;
    let workspaces = snapshot.folders.first().and_then(|folder| snapshot.workspaces(folder).ok());
    let mut targets = Vec::new();
    for workspace in workspaces.unwrap_or_default() {
        for chart in &workspace.charts {
            for environment in workspace.environments(sources, chart) {
                // Diagnostics say why a `deploy.yaml` gives no instances.
                targets.extend(workspace.targets(sources, chart, &environment).unwrap_or_default());
            }
        }
    }
    targets.sort_by_cached_key(|Target { environment, .. }| {
        (environment.name != Environment::DEFAULT, environment.is_ci, environment.name.clone())
    });
    show::group_by(targets, |target| target.environment.name.clone())
}

/// The release, or the instance at `address`, of the chart that has this `Chart.yaml`.
pub fn target_named(
    snapshot: &Snapshot,
    manifest: &Path,
    environment: &str,
    label: Option<&str>,
    address: Option<&str>,
) -> Result<Target> {
    let (sources, chart) = (&snapshot.sources, manifest.parent().unwrap_or(manifest));
    for workspace in snapshot.workspaces(manifest)? {
        let environments =
            workspace.environments(sources, chart).into_iter().filter(|it| it.name == environment);
        let targets: Vec<_> =
            environments.map(|it| workspace.targets(sources, chart, &it)).collect::<Result<_>>()?;
        let is_it = |it: &Target| {
            it.instance().map(|it| it.address()).as_deref() == address
                && label.is_none_or(|label| it.label == label)
        };
        if let Some(target) = targets.into_iter().flatten().find(is_it) {
            return Ok(target);
        }
    }
    Err(format!("{} has no such target in `{environment}`", sources.display(chart)).into())
}

/// A file whose pages are those of `target`, once its environment and instance are selected.
pub fn file_that_shows(snapshot: &Snapshot, target: &Target) -> PathBuf {
    let sources = &snapshot.sources;
    let declaring = target.environment.declaration().and_then(|it| sources.file(it.place.file));
    // `Chart.yaml` shows an instance where there is one, and a helper's page has the whole release.
    let template = || {
        let chart = usage::load(sources, &target.chart).ok()?;
        Some(chart.templates.iter().min_by_key(|it| !is_partial(&it.name))?.path().into())
    };
    let has_instances = target.instance().is_none() && !target.environment.groups.is_empty();
    let other =
        declaring.map(|file| file.path.clone()).or_else(|| has_instances.then(template).flatten());
    other.unwrap_or_else(|| target.chart.join("Chart.yaml"))
}
