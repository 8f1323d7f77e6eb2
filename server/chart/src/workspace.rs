//! Finds a repository's charts, groups and environments, and from them its targets.

mod config;
mod group_sets;
mod scan;
mod values_files;

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use values::{Problem, Result};

pub use config::{CONFIG_FILE, Config, SCHEMA as CONFIG_SCHEMA, Severity};
pub use group_sets::GroupSet;
pub use scan::{has_instance_templates, scan};

use crate::declared::{self, Declared, Repository};
use crate::groups::{Deploy, Instance};
use crate::sources::normalize;
use crate::{Environment, Metadata, Sources, Target, TargetKind};

#[derive(Clone)]
pub struct Workspace {
    pub root: PathBuf,
    pub config: Config,
    /// Their folders, in order. Subcharts are not among them.
    pub charts: Vec<PathBuf>,
    neighbouring_charts: Vec<PathBuf>,
    /// The folder names that several of its own charts have.
    repeated_names: BTreeSet<OsString>,
    pub group_sets: Vec<GroupSet>,
    pub declared: Declared,
    /// Those of the charts that are there only because a release is declared of them.
    pub borrowed_charts: BTreeSet<PathBuf>,
}

/// The command line's workspace for `path`: the nearest folder with a configuration, else the git
/// root, else the current folder if `path` is inside it, else `path` or the chart that holds it.
pub fn root_for(sources: &Sources, path: &Path, current: Option<&Path>) -> PathBuf {
    let holding =
        |name: &str| path.ancestors().find(|folder| sources.stat(&folder.join(name)).is_some());
    let outer_chart = || charts_around(sources, path).last();
    let inside_current = || {
        current.filter(|current| path.starts_with(current)).map(|current| {
            outer_chart().filter(|chart| current.starts_with(chart)).unwrap_or(current)
        })
    };
    let own = || if sources.is_folder(path) { path } else { path.parent().unwrap_or(path) };
    holding(CONFIG_FILE)
        .or_else(|| holding(".git"))
        .or_else(inside_current)
        .or_else(outer_chart)
        .unwrap_or_else(own)
        .into()
}

pub fn is_chart(sources: &Sources, folder: &Path) -> bool {
    sources.is_file(&folder.join("Chart.yaml"))
}

/// The chart that holds `path`, then each chart that has the one before as a subchart.
pub fn charts_around<'p>(sources: &Sources, path: &'p Path) -> impl Iterator<Item = &'p Path> {
    let parent_chart = |chart: &&'p Path| {
        chart
            .parent()
            .filter(|folder| folder.ends_with("charts"))?
            .parent()
            .filter(|parent| is_chart(sources, parent))
    };
    std::iter::successors(path.ancestors().find(|folder| is_chart(sources, folder)), parent_chart)
}

impl Workspace {
    /// Groups in the `neighbours`, an editor's other folders, can apply to the charts in `root`.
    pub fn discover(
        sources: &Sources,
        root: &Path,
        neighbours: &[PathBuf],
    ) -> Result<Arc<Workspace>> {
        sources.memo(&format!("{root:?} {neighbours:?}"), |sources| {
            let config = Config::load(sources, root)?;
            let mut found = scan::scan(sources, root);
            if let Some(roots) = &config.chart_roots {
                found.charts =
                    roots.iter().flat_map(|folder| scan::scan(sources, folder).charts).collect();
                found.charts.sort();
                found.charts.dedup();
            }
            let mut charts = found.charts.clone();
            let files = &scan::for_deployment_tools(sources, root, &found);
            let declared =
                declared::discover(&Repository { sources, root, config: &config, files });
            let mut roots = vec![root];
            for neighbour in neighbours.iter().filter(|neighbour| *neighbour != root) {
                found.add(scan::scan(sources, neighbour));
                roots.push(neighbour);
            }
            let group_sets = group_sets::find(sources, &roots, &found);
            let neighbouring_charts = found.charts.split_off(charts.len());
            let mut names = BTreeSet::new();
            let repeated =
                charts.iter().filter_map(|it| it.file_name()).filter(|name| !names.insert(*name));
            let repeated_names = repeated.map(OsString::from).collect();
            let of_releases =
                declared.environments.iter().filter_map(|it| Some(&it.declaration()?.chart));
            let borrowed =
                BTreeSet::from_iter(of_releases.filter(|chart| !charts.contains(chart)).cloned());
            charts.extend(borrowed.iter().cloned());
            Ok(Arc::new(Workspace {
                root: root.into(),
                config,
                neighbouring_charts,
                repeated_names,
                charts,
                group_sets,
                declared,
                borrowed_charts: borrowed,
            }))
        })
    }

    /// A workspace that is enough for the `default` environment of one chart. The repository is
    /// searched only if something suggests groups: an instance template, or a `default` folder near by.
    pub fn around_chart(sources: &Sources, root: &Path, chart: &Path) -> Result<Arc<Workspace>> {
        if has_instance_templates(sources, chart)
            || scan::has_default_folder_near(sources, root, chart)
        {
            return Workspace::discover(sources, root, &[]);
        }
        let config = Config::load(sources, root)?;
        Ok(Arc::new(Workspace {
            root: root.into(),
            config,
            charts: vec![chart.into()],
            neighbouring_charts: Vec::new(),
            repeated_names: BTreeSet::new(),
            group_sets: Vec::new(),
            declared: Declared::default(),
            borrowed_charts: BTreeSet::new(),
        }))
    }

    /// A chart's environments. The first is `default`, unless the chart is a borrowed one.
    pub fn environments(&self, sources: &Sources, chart: &Path) -> Vec<Arc<Environment>> {
        let mut found = match self.group_set(chart) {
            Some(set) => set.environments(),
            None => values_files::environments(sources, chart),
        };
        let of_chart = |it: &&Environment| it.declaration().is_some_and(|it| it.chart == chart);
        let mut declared: Vec<Environment> =
            self.declared.environments.iter().filter(of_chart).cloned().collect();
        if self.borrowed_charts.contains(chart) {
            return declared.into_iter().map(|it| Arc::new(self.config.complete(it))).collect();
        }
        // A guess gives way to the releases that use its file, and lends them its name.
        found.retain(|guess| {
            let is_user = |it: &&mut Environment| {
                guess.is_guess
                    && (it.name == guess.name || it.paths().any(|path| guess.files.contains(path)))
            };
            declared
                .iter_mut()
                .filter(is_user)
                .map(|it| it.aliases.push(guess.name.clone()))
                .count()
                == 0
        });
        let before_guesses = found.iter().position(|it| it.is_guess).unwrap_or(found.len());
        found.splice(before_guesses..before_guesses, declared);
        let configured: Vec<Environment> = self.config.environments_for(chart).cloned().collect();
        if !configured.is_empty() {
            found.truncate(usize::from(
                configured.iter().all(|environment| environment.name != Environment::DEFAULT),
            ));
            found.extend(configured);
            found.sort_by_key(|environment| environment.name != Environment::DEFAULT);
        }
        found.into_iter().map(|environment| Arc::new(self.config.complete(environment))).collect()
    }

    pub fn group_set(&self, chart: &Path) -> Option<&GroupSet> {
        let applying = self
            .group_sets
            .iter()
            .filter(|set| set.chart_root.as_ref().is_some_and(|root| chart.starts_with(root)));
        applying.max_by_key(|set| group_sets::nearness(&set.folder, chart))
    }

    /// Every target of a chart in one environment: its instances, then its release.
    pub fn targets(
        &self,
        sources: &Sources,
        chart: &Path,
        environment: &Arc<Environment>,
    ) -> Result<Vec<Target>> {
        let instances = self.instances(sources, chart, environment)?;
        Ok(instances
            .into_iter()
            .chain(
                (environment.release.is_some() || has_release(sources, chart))
                    .then(|| self.release(chart, environment)),
            )
            .collect())
    }

    pub fn release(&self, chart: &Path, environment: &Arc<Environment>) -> Target {
        Target {
            chart: chart.into(),
            label: environment.label().map_or_else(|| self.label(chart), String::from),
            environment: environment.clone(),
            kind: TargetKind::Release,
        }
    }

    pub fn instances(
        &self,
        sources: &Sources,
        chart: &Path,
        environment: &Arc<Environment>,
    ) -> Result<Vec<Target>> {
        let Some(deploy) = Deploy::find(sources, &environment.groups)? else {
            return Ok(Vec::new());
        };
        let release = self.release(chart, environment);
        let entries = deploy.entries.iter().filter(|entry| names_chart(&entry.chart_name, chart));
        let target =
            |instance: Instance| Target { kind: TargetKind::Instance(instance), ..release.clone() };
        Ok(entries.flat_map(|entry| deploy.instances_of(entry)).map(target).collect())
    }

    /// The entries of an environment's `deploy.yaml` that name no chart.
    pub fn missing_charts(&self, sources: &Sources, environment: &Environment) -> Vec<Problem> {
        let deploy = Deploy::find(sources, &environment.groups).ok().flatten();
        let charts = self.charts.iter().chain(&self.neighbouring_charts);
        let is_missing = |name: &str| !charts.clone().any(|chart| names_chart(name, chart));
        let entries = deploy.iter().flat_map(|deploy| &deploy.entries);
        let report = |name: &str, span| {
            let problem = Problem::at(span, format!("there is no chart named `{name}`"));
            match template::closest(
                name,
                charts.clone().filter_map(|chart| chart.file_name()?.to_str()),
            ) {
                Some(likely) => problem.help(format!("did you mean `{likely}`?")),
                None => problem.help("`chart_name` is a folder below the chart root"),
            }
        };
        let missing = entries.filter(|entry| entry.count > 0 && is_missing(&entry.chart_name));
        missing.map(|entry| report(&entry.chart_name, entry.chart_name_span)).collect()
    }

    /// The folder's name, or its path where another chart's folder has the same name.
    fn label(&self, chart: &Path) -> String {
        if self.borrowed_charts.contains(chart) {
            return declared::name_of(chart);
        }
        let has_namesake = chart.file_name().is_some_and(|name| self.repeated_names.contains(name));
        let path =
            chart.strip_prefix(&self.root).ok().filter(|_| has_namesake).map(Path::as_os_str);
        path.or(chart.file_name())
            .unwrap_or_default()
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/")
    }
}

/// Whether a `chart_name` of `deploy.yaml` means the chart in this folder.
pub fn names_chart(chart_name: &str, chart: &Path) -> bool {
    let name = normalize(chart_name.as_ref());
    name.file_name().is_some() && chart.ends_with(name)
}

/// Helm prints something for a chart that is no library and has templates, its own or a subchart's.
pub fn has_release(sources: &Sources, chart: &Path) -> bool {
    // An archive, or a chart that does not load, is given the chance to say what is wrong with it.
    let Ok(metadata) = Metadata::of_folder(sources, chart) else { return true };
    let has_subcharts =
        || !metadata.dependencies().is_empty() || sources.is_folder(&chart.join("charts"));
    let is_umbrella = || has_subcharts() && !has_instance_templates(sources, chart);
    !metadata.is_library() && (sources.is_folder(&chart.join("templates")) || is_umbrella())
}
