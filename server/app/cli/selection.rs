//! Turns a path and the shared flags into targets.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use analysis::usage::{self, Role, Use};
use analysis::{Settings, Snapshot, show};
use chart::workspace::{charts_around, has_release, is_chart, root_for};
use chart::{Environment, Options, Overrides, Resolved, Sources, Target, Workspace};
use values::formats::set::Flag;
use values::{Dialect, Problem, ProblemKind};

use super::arguments::{self, Shared};
use super::{Failure, Outcome, plugin};

pub struct Selection<'a> {
    sources: &'a Sources,
    flags: &'a Shared,
    pub path: PathBuf,
    role: Role,
    pub uses: Vec<Use>,
    /// For each chart, its positions in those.
    by_chart: HashMap<PathBuf, Vec<usize>>,
    pub options: Options,
}

/// Whether a command looks at environments other than the one that was asked for.
#[derive(PartialEq, Eq)]
pub enum Reach {
    OneEnvironment,
    AllEnvironments,
}

impl<'a> Selection<'a> {
    pub fn new(sources: &'a Sources, flags: &'a Shared, reach: Reach) -> Outcome<Selection<'a>> {
        let path = sources.absolute(&flags.path);
        if sources.stat(&path).is_none() {
            return Err(Problem::new(format!("{} does not exist", sources.display(&path))).into());
        }
        let root = root_for(sources, &path, Some(&sources.absolute("")));
        let is_archive = sources.is_file(&path)
            && [".tgz", ".tar.gz"].iter().any(|ending| path.to_string_lossy().ends_with(ending));
        let names_chart = is_archive || is_chart(sources, &path);
        let workspace = match names_chart && flags.env.is_none() && reach == Reach::OneEnvironment {
            true => Workspace::around_chart(sources, &root, &path)?,
            false => Workspace::discover(sources, &root, &[])?,
        };
        let workspace = plugin::with_defaults(workspace);
        let wanted = flags.env.as_deref().unwrap_or(Environment::DEFAULT);
        let mut uses = below(sources, &workspace, &path, names_chart, wanted);
        if uses.is_empty() {
            uses = usage::uses(sources, std::slice::from_ref(&workspace), &path, wanted);
        }
        // A declared release is asked for alone, and not with every other chart's defaults.
        let is_wanted = |it: &Use| it.environment.answers_to(wanted);
        if flags.env.is_some() && uses.iter().any(is_wanted) {
            let is_declared =
                uses.iter().all(|it| !is_wanted(it) || it.environment.release.is_some());
            uses.retain(|it| is_wanted(it) || !(is_declared || it.environment.release.is_some()));
        }
        if !flags.groups.is_empty() {
            let groups = arguments::groups(sources, &flags.groups);
            let environment = Arc::new(workspace.config.complete(Environment::of_groups(groups)));
            uses.iter_mut().for_each(|chosen| chosen.environment = environment.clone());
        }
        let mut by_chart = HashMap::<_, Vec<_>>::new();
        uses.iter()
            .enumerate()
            .for_each(|(at, it)| by_chart.entry(it.chart.clone()).or_default().push(at));
        let role = if names_chart { Role::Other } else { usage::role(sources, &path) };
        let selection = Selection {
            sources,
            flags,
            path,
            role,
            uses,
            by_chart,
            options: options(sources, flags)?,
        };
        selection.check(&workspace).map(|()| selection)
    }

    fn check(&self, workspace: &Workspace) -> Outcome {
        let shown = self.sources.display(&self.path);
        if self.uses.is_empty() {
            let problem = match self.sources.is_folder(&self.path)
                && charts_around(self.sources, &self.path).next().is_none()
            {
                true => Problem::new(format!("there is no Chart.yaml in or below {shown}"))
                    .help("name a chart, or a folder that holds charts"),
                false => Problem::new(format!("no chart reads {shown}")).help(format!(
                    "`{} targets` lists each chart's layers",
                    plugin::program_name()
                )),
            };
            let unread = unread(self.sources, workspace, &self.path).cloned().collect::<Vec<_>>();
            return Err(Failure::Problems(if unread.is_empty() { vec![problem] } else { unread }));
        }
        let Some(wanted) =
            self.flags.env.as_ref().filter(|wanted| {
                self.uses.iter().all(|chosen| !chosen.environment.answers_to(wanted))
            })
        else {
            return Ok(());
        };
        let broken =
            workspace.declared.unread.iter().filter(|it| it.kind == ProblemKind::BrokenDeclaration);
        let may_declare = |it: &Problem| {
            it.clone().note(format!("this file may be the one that declares `{wanted}`"))
        };
        if broken.clone().next().is_some() {
            return Err(Failure::Problems(broken.map(may_declare).collect()));
        }
        let environments =
            self.uses.iter().flat_map(|chosen| workspace.environments(self.sources, &chosen.chart));
        let known = show::distinct(environments.map(|environment| environment.name.clone()));
        Err(Failure::Usage(match known.contains(wanted) {
            true => Problem::new(format!("the environment `{wanted}` does not read {shown}")),
            false => Problem::new(format!("there is no environment `{wanted}`"))
                .help(format!("there are {}", show::list(known, 20))),
        }))
    }

    /// Each chart's instances, or its release if it has none or `--manifests` asks for that.
    pub fn targets(&self) -> Outcome<Vec<Target>> {
        let wants_release = self.flags.manifests
            || (self.role == Role::ReleaseTemplate && self.flags.instance.is_none());
        let mut targets = Vec::new();
        // Unless an environment is named, a folder with charts of its own stands for those.
        let is_plain = |it: &&Use| it.environment.release.is_none();
        let has_plain = self.flags.env.is_none() && self.uses.iter().any(|it| is_plain(&it));
        for Use { workspace, chart, environment } in
            self.uses.iter().filter(|it| !has_plain || is_plain(it))
        {
            let instances = if wants_release {
                Vec::new()
            } else {
                workspace.instances(self.sources, chart, environment)?
            };
            let is_asked_for =
                *chart == self.path && (environment.groups.is_empty() || !self.flags.manifests);
            if instances.is_empty()
                && (environment.release.is_some()
                    || has_release(self.sources, chart)
                    || is_asked_for)
            {
                targets.push(workspace.release(chart, environment));
            }
            targets.extend(instances);
        }
        self.keep_instance(&mut targets)?;
        if targets.is_empty() {
            let problem =
                Problem::new(format!("{} has nothing to render", self.sources.display(&self.path)));
            return Err(problem
                .help("a release needs templates/, and an instance an entry in deploy.yaml")
                .into());
        }
        Ok(targets)
    }

    /// Releases and instances, in all environments unless a flag narrows that, and why others are missing.
    pub fn every_target(&self) -> Outcome<(Vec<Target>, Vec<Problem>)> {
        let (mut targets, mut problems) = (Vec::new(), Vec::new());
        for same in show::group_by(&self.uses, |it| &it.chart) {
            let Use { workspace, chart, environment } = same[0];
            let environments = match self.flags.groups.is_empty() {
                true => workspace.environments(self.sources, chart),
                false => vec![environment.clone()],
            };
            for environment in environments.into_iter().filter(|it| self.covers(chart, it)) {
                match workspace.targets(self.sources, chart, &environment) {
                    Ok(found) => targets.extend(found),
                    Err(problem) => problems.push(problem),
                }
            }
        }
        self.keep_instance(&mut targets)?;
        targets.retain(|target| !self.flags.manifests || target.instance().is_none());
        Ok((targets, problems))
    }

    /// For the commands that look at every environment that PATH and `--env` leave.
    pub fn covers(&self, chart: &Path, environment: &Environment) -> bool {
        let is_narrow = |it: &Use| {
            self.flags.env.is_some()
                || (it.environment.release.is_some() && !self.path.starts_with(chart))
        };
        let mut uses = self.by_chart.get(chart).into_iter().flatten().map(|at| &self.uses[*at]);
        uses.any(|it| !is_narrow(it) || it.environment.is(environment))
    }

    /// What looks like a declaration at or below PATH, but gives no target.
    pub fn unread(&self) -> impl Iterator<Item = &Problem> {
        unread(self.sources, &self.uses[0].workspace, &self.path)
    }

    /// For the commands that render as the editor does, with stand-ins for chance.
    pub fn snapshot(&self) -> Snapshot {
        let helm = self.flags.dialect();
        let folders = vec![self.uses[0].workspace.root.clone()];
        let snapshot =
            Snapshot::new(self.sources.clone(), folders, Settings { helm, ..Settings::default() });
        Snapshot { flags: Arc::new(self.options.clone()), ..snapshot }
    }

    /// Applies `--instance`.
    fn keep_instance(&self, targets: &mut Vec<Target>) -> Outcome {
        let Some(address) = self.flags.instance.as_deref() else { return Ok(()) };
        if !targets.iter().any(|target| target.is_at(Some(address))) {
            let known: Vec<String> =
                targets.iter().filter_map(|target| Some(target.instance()?.address())).collect();
            let help = if known.is_empty() {
                "no deploy.yaml lists this chart".into()
            } else {
                format!("there are {}", show::list(known, 20))
            };
            return Err(Failure::Usage(
                Problem::new(format!("there is no instance at {address}")).help(help),
            ));
        }
        targets.retain(|target| target.is_at(Some(address)));
        Ok(())
    }

    /// Entries of `deploy.yaml` that name no chart. They only matter where more than a chart was asked for.
    pub fn missing_charts(&self) -> Vec<Problem> {
        let is_about_one_chart =
            self.uses.iter().any(|chosen| self.path.starts_with(&chosen.chart));
        let by_groups =
            show::group_by(self.uses.iter().filter(|_| !is_about_one_chart), |chosen| {
                &chosen.environment.groups
            });
        by_groups
            .iter()
            .flat_map(|same| same[0].workspace.missing_charts(self.sources, &same[0].environment))
            .collect()
    }

    pub fn options(&self, target: &Target) -> Options {
        let asked = self.flags.dialect();
        Options {
            helm: asked.or(target.environment.helm).unwrap_or(Dialect::HELM_4),
            ..self.options.clone()
        }
    }

    pub fn resolve(&self, target: &Target) -> values::Result<Resolved> {
        chart::resolve(self.sources, target, &self.options(target))
            .map_err(|problem| in_target(problem, target))
    }
}

/// The charts at or below `path` in the environment that is `wanted`, else in `default`, and the
/// releases of other charts that are declared there.
fn below(
    sources: &Sources,
    workspace: &Arc<Workspace>,
    path: &PathBuf,
    names_chart: bool,
    wanted: &str,
) -> Vec<Use> {
    let is_declared_here =
        |it: &Environment| it.release.is_some() && it.paths().any(|file| file.starts_with(path));
    let declaring = workspace.declared.environments.iter().filter(|it| is_declared_here(it));
    let declared: HashSet<&PathBuf> =
        declaring.filter_map(|it| Some(&it.declaration()?.chart)).collect();
    let is_in_chart = !names_chart
        && charts_around(sources, path).next().is_some_and(|chart| chart != workspace.root);
    let mut uses = Vec::new();
    let others = workspace.charts.iter().filter(|it| *it != path);
    for chart in names_chart.then_some(path).into_iter().chain(others) {
        let is_own = chart == path
            || (!names_chart
                && chart.starts_with(path)
                && !workspace.borrowed_charts.contains(chart));
        if !is_own
            && (is_in_chart
                || (names_chart && *path != workspace.root)
                || !declared.contains(&chart))
        {
            continue;
        }
        let mut all = workspace.environments(sources, chart);
        let has = |all: &[Arc<Environment>], fits: &dyn Fn(&Environment) -> bool| {
            all.iter().any(|it| fits(it))
        };
        match is_own {
            true if has(&all, &|it| it.name == wanted) => all.retain(|it| it.name == wanted),
            true if has(&all, &|it| it.answers_to(wanted)) => {
                all.retain(|it| it.answers_to(wanted))
            }
            true => all.truncate(1),
            false => all.retain(|it| is_declared_here(it)),
        }
        uses.extend(all.into_iter().map(|environment| Use {
            workspace: workspace.clone(),
            chart: chart.clone(),
            environment,
        }));
    }
    uses
}

fn unread<'w>(
    sources: &'w Sources,
    workspace: &'w Workspace,
    path: &'w Path,
) -> impl Iterator<Item = &'w Problem> {
    let file = |problem: &Problem| sources.file(problem.span?.file);
    workspace
        .declared
        .unread
        .iter()
        .filter(move |it| file(it).is_none_or(|file| file.path.starts_with(path)))
}

pub fn in_target(problem: Problem, target: &Target) -> Problem {
    problem.note(format!("target: {}", target.name()))
}

fn options(sources: &Sources, flags: &Shared) -> Outcome<Options> {
    let helm = &flags.helm;
    let families = [
        (Flag::Json, &helm.set_json),
        (Flag::Typed, &helm.set),
        (Flag::String, &helm.set_string),
        (Flag::File, &helm.set_file),
        (Flag::Literal, &helm.set_literal),
    ];
    let files = arguments::items(&helm.values);
    let reads_input = files.iter().any(|file| file == "-")
        || helm.set_file.iter().flat_map(|text| text.split(',')).any(|piece| piece.ends_with("=-"));
    let mut options = Options {
        overrides: Overrides {
            files: files.into_iter().map(PathBuf::from).collect(),
            flags: families
                .into_iter()
                .flat_map(|(flag, texts)| texts.iter().map(move |text| (flag, text.clone())))
                .collect(),
            standard_input: if reads_input { standard_input()? } else { values::Text::EMPTY },
        },
        release_name: helm.release_name.clone(),
        namespace: helm.namespace.clone(),
        kube_version: helm.kube_version.clone(),
        api_versions: arguments::items(&helm.api_versions),
        is_upgrade: helm.is_upgrade,
        skip_schema_validation: helm.skip_schema_validation,
        ..Options::default()
    };
    if let Some(template) = &helm.name_template {
        options.release_name =
            Some(chart::render::name_from_template(sources, template, &options)?);
    }
    Ok(options)
}

/// Read once, since `--watch` asks again.
pub fn standard_input() -> values::Result<values::Text> {
    static INPUT: std::sync::LazyLock<values::Result<values::Text>> =
        std::sync::LazyLock::new(|| {
            let bytes = crate::disk::read_within_limit(std::io::stdin(), 0);
            Ok(bytes.map_err(|error| format!("cannot read standard input: {error}"))?.into())
        });
    INPUT.clone()
}
