//! Which targets a file matters to. Its path tells its role.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chart::groups::{DEPLOY_YAML, service_name};
use chart::render::is_instance_template;
use chart::workspace::{CONFIG_FILE, charts_around, has_release};
use chart::{Chart, Environment, Loading, LocalDependencies, Sources, Target, Workspace};
use values::{Dialect, Result};

use crate::show;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Under a chart's `templates/`.
    ReleaseTemplate,
    InstanceTemplate,
    /// A template that belongs to no chart, of which only the syntax is known.
    LoneTemplate,
    Deploy,
    /// `Chart.yaml` or `helm-layers.yaml`.
    Settings,
    /// Any other YAML file; it may be a layer.
    Values,
    Other,
}

/// A chart that reads a file, in the environment in which it does.
#[derive(Clone)]
pub struct Use {
    pub workspace: Arc<Workspace>,
    pub chart: PathBuf,
    pub environment: Arc<Environment>,
}

pub fn role(sources: &Sources, path: &Path) -> Role {
    let inside_chart =
        charts_around(sources, path).next().and_then(|chart| path.strip_prefix(chart).ok());
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match inside_chart {
        Some(inside) if inside.starts_with("templates") => Role::ReleaseTemplate,
        Some(_) if is_instance_template(&name) => Role::InstanceTemplate,
        None if name.ends_with(".gotmpl") || name.ends_with(".tpl") => Role::LoneTemplate,
        _ if name == "Chart.yaml" || name == CONFIG_FILE => Role::Settings,
        None if name == DEPLOY_YAML => Role::Deploy,
        _ if [".yaml", ".yml", ".json"].iter().any(|ending| name.ends_with(ending)) => Role::Values,
        _ => Role::Other,
    }
}

impl Role {
    pub fn is_template(self) -> bool {
        matches!(self, Role::ReleaseTemplate | Role::InstanceTemplate | Role::LoneTemplate)
    }
}

/// The charts that read `path`, each in the `preferred` environment if that reads it, else in the
/// first that does. `path` may also be a group or a folder in one.
pub fn uses(
    sources: &Sources,
    workspaces: &[Arc<Workspace>],
    path: &Path,
    preferred: &str,
) -> Vec<Use> {
    let home = charts_around(sources, path).last();
    let library = home.filter(|home| is_library(sources, home));
    let mut found: Vec<Use> = Vec::new();
    for workspace in workspaces {
        let declaring = workspace
            .declared
            .environments
            .iter()
            .filter(|it| it.paths().any(|own| own.starts_with(path)));
        let declared: Vec<&PathBuf> =
            declaring.filter_map(|it| Some(&it.declaration()?.chart)).collect();
        let has_outside_layers = |chart: &Path| {
            workspace.config.has_environments()
                || declared.iter().any(|declared| *declared == chart)
                || (home.is_none() && workspace.group_set(chart).is_some())
        };
        for chart in home.into_iter().chain(workspace.charts.iter().map(PathBuf::as_path)) {
            let holds_it = home == Some(chart)
                || library.is_some_and(|library| depends_on(sources, chart, library));
            if !(holds_it || has_outside_layers(chart))
                || is_library(sources, chart)
                || found.iter().any(|known| known.chart == chart)
            {
                continue;
            }
            let all = workspace.environments(sources, chart);
            let (layered, others): (Vec<_>, Vec<_>) = all
                .into_iter()
                .partition(|environment| is_layer_of(sources, path, chart, environment));
            // One file may serve several releases of a chart, which are then shown side by side.
            let reading = match layered.is_empty() && holds_it {
                true => vec![others],
                false => show::group_by(layered, |it| it.label().map(String::from)),
            };
            // Where `deploy.yaml` leaves the chart out, there may be nothing to show.
            let is_deployed = |environment: &Arc<Environment>| {
                let has_instances = workspace
                    .instances(sources, chart, environment)
                    .map_or(true, |instances| !instances.is_empty());
                has_instances
                    || (role(sources, path) != Role::InstanceTemplate
                        && has_release(sources, chart))
            };
            let rank = |it: &Arc<Environment>| {
                (holds_it && !is_deployed(it), it.name != preferred, !it.answers_to(preferred))
            };
            let best = reading.into_iter().filter_map(|same| same.into_iter().min_by_key(rank));
            found.extend(best.map(|environment| Use {
                workspace: workspace.clone(),
                chart: chart.into(),
                environment,
            }));
        }
    }
    found
}

fn is_layer_of(sources: &Sources, path: &Path, chart: &Path, environment: &Environment) -> bool {
    let is_read_in = |group: &PathBuf| {
        let Ok(inside) = path.strip_prefix(group) else { return false };
        let is_service_file = || {
            // A chart that does not load is taken to go by its folder, so that its error gets reported.
            let name = load(sources, chart).and_then(|chart| service_name(sources, &chart)).ok();
            name.or_else(|| Some(chart.file_name()?.to_str()?.into()))
                .is_some_and(|name| inside == Path::new(&format!("{name}.yaml")))
        };
        let is_module = inside.starts_with("modules")
            && inside.extension().is_some_and(|extension| extension == "yaml");
        inside == Path::new("global.yaml")
            || is_module
            || inside.ends_with(DEPLOY_YAML)
            || sources.is_folder(path)
            || is_service_file()
    };
    let holds_set = environment.set.is_some() && environment.config_file.as_deref() == Some(path);
    // A declaration may name the chart's own defaults, which every environment has anyway.
    let mut declaring = environment.release.iter().flat_map(|release| &release.files);
    holds_set
        || (path != chart.join("values.yaml") && declaring.any(|file| file.starts_with(path)))
        || environment.files.iter().any(|file| file == path)
        || environment.groups.iter().any(is_read_in)
}

pub(crate) fn load(sources: &Sources, chart: &Path) -> Result<Arc<Chart>> {
    Chart::load(
        sources,
        chart,
        Loading { dialect: Dialect::ATDTOOL, local_dependencies: LocalDependencies::Always },
    )
}

pub(crate) fn is_library(sources: &Sources, chart: &Path) -> bool {
    chart::Metadata::of_folder(sources, chart).is_ok_and(|metadata| metadata.is_library())
}

/// Whether `chart` has the chart in `folder` as a `file://` dependency, at any depth.
fn depends_on(sources: &Sources, chart: &Path, folder: &Path) -> bool {
    let mut pending = vec![chart.to_path_buf()];
    let mut next = 0;
    while let Some(chart) = pending.get(next).cloned() {
        let metadata = chart::Metadata::of_folder(sources, &chart);
        for source in metadata
            .iter()
            .flat_map(|metadata| metadata.dependencies())
            .filter_map(|dependency| dependency.source_folder(&chart))
        {
            if !pending.contains(&source) {
                pending.push(source);
            }
        }
        next += 1;
    }
    pending[1..].iter().any(|source| source == folder)
}

impl Use {
    /// The chart's release and first instance in each of its environments.
    pub fn everywhere(&self, sources: &Sources) -> Vec<Result<Target>> {
        let targets = |environment| match (Use { environment, ..self.clone() }).targets(
            sources,
            Role::Other,
            None,
        ) {
            Ok(targets) => targets.into_iter().map(Ok).collect(),
            Err(problem) => vec![Err(problem)],
        };
        self.workspace.environments(sources, &self.chart).into_iter().flat_map(targets).collect()
    }

    /// The target that is most like `target` in each of the chart's other environments, `ci/` aside.
    pub fn counterparts(&self, sources: &Sources, target: &Target) -> Vec<Target> {
        let role = if target.instance().is_some() {
            Role::InstanceTemplate
        } else {
            Role::ReleaseTemplate
        };
        let address = target.instance().map(|instance| instance.address());
        let environments = self.workspace.environments(sources, &self.chart).into_iter();
        let others = environments.filter(|it| {
            !it.is_ci
                && it.name != self.environment.name
                && it.is_for_the_release_of(&self.environment)
        });
        let counterpart = |environment| {
            Use { environment, ..self.clone() }
                .targets(sources, role, address.as_deref())
                .ok()?
                .into_iter()
                .next()
        };
        others
            .filter_map(counterpart)
            .filter(|other| other.kind_name() == target.kind_name())
            .collect()
    }

    /// The chart's release, and the instance at `address` or else its first. The one that a file
    /// with `role` shows comes first.
    pub fn targets(
        &self,
        sources: &Sources,
        role: Role,
        address: Option<&str>,
    ) -> Result<Vec<Target>> {
        let Use { workspace, chart, environment } = self;
        let instances = match workspace.instances(sources, chart, environment) {
            Err(_) if role == Role::ReleaseTemplate => Vec::new(),
            instances => instances?,
        };
        let instance =
            instances.iter().find(|target| target.is_at(address)).or(instances.first()).cloned();
        let release = (instance.is_none() || has_release(sources, chart))
            .then(|| workspace.release(chart, environment));
        let both =
            if role == Role::ReleaseTemplate { [release, instance] } else { [instance, release] };
        Ok(both.into_iter().flatten().collect())
    }
}
