//! What the rules look at together: the charts that share layers, in all their environments.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chart::render::Rendered;
use chart::workspace::has_release;
use chart::{Environment, Resolved, Sources, Target, Workspace};
use rayon::prelude::*;
use values::{Problem, Span};

use crate::blame::Traced;
use crate::flow::{Flow, flow};
use crate::{Snapshot, salvage, usage};

pub struct Family<'a> {
    pub snapshot: &'a Snapshot,
    pub sources: &'a Sources,
    pub workspace: Arc<Workspace>,
    pub charts: Vec<PathBuf>,
    /// Each chart with each of its environments, whether or not it has a target there.
    pub environments: Vec<(PathBuf, Arc<Environment>)>,
    /// The releases, and the first instance of each entry in `deploy.yaml`.
    pub members: Vec<Member>,
    /// Why other targets do not load. A rule that needs to know every reader must then stay quiet.
    pub failures: Vec<(Problem, Option<Target>)>,
    /// Library charts, which have no targets and so are not among `charts`.
    pub libraries: Vec<PathBuf>,
    pub is_checked: &'a (dyn Fn(&Target) -> bool + Sync),
}

pub struct Member {
    pub resolved: Arc<Resolved>,
    /// The others are there only so that a rule knows all that reads a layer.
    pub is_checked: bool,
}

/// What the user asked about.
pub struct Scope<'a> {
    pub is_checked: &'a (dyn Fn(&Target) -> bool + Sync),
    /// Stands in for each chart's own environments.
    pub environment: Option<Arc<Environment>>,
}

impl<'a> Family<'a> {
    /// `chart`, and every chart that is tied to it by groups or by values files outside the charts.
    pub fn charts_with(sources: &Sources, workspace: &Workspace, chart: &Path) -> Vec<PathBuf> {
        let shared = |chart: &Path| -> Vec<(Option<PathBuf>, Span)> {
            let environments = workspace.environments(sources, chart);
            let layers = environments.iter().flat_map(|environment| environment.shared_layers());
            let outside =
                layers.filter(|(path, _)| path.is_none_or(|path| !path.starts_with(chart)));
            outside.map(|(path, place)| (path.map(PathBuf::from), place)).collect()
        };
        let (mut charts, mut layers) =
            (vec![chart.to_path_buf()], HashSet::<_>::from_iter(shared(chart)));
        let others = workspace.charts.iter().filter(|other| !layers.is_empty() && *other != chart);
        let mut others: Vec<_> = others.map(|other| (other, shared(other))).collect();
        while let Some(next) =
            others.iter().position(|(_, own)| own.iter().any(|it| layers.contains(it)))
        {
            let (next, own) = others.swap_remove(next);
            layers.extend(own);
            charts.push(next.clone());
        }
        charts.sort();
        charts
    }

    pub fn new(
        snapshot: &'a Snapshot,
        workspace: Arc<Workspace>,
        charts: Vec<PathBuf>,
        scope: &Scope<'a>,
    ) -> Family<'a> {
        let sources = &snapshot.sources;
        let (libraries, charts): (Vec<_>, Vec<_>) =
            charts.into_iter().partition(|chart| usage::is_library(sources, chart));
        let of_chart = |chart: &PathBuf| {
            let own = scope
                .environment
                .clone()
                .map_or_else(|| workspace.environments(sources, chart), |given| vec![given]);
            own.into_iter().map(|environment| (chart.clone(), environment)).collect::<Vec<_>>()
        };
        let environments: Vec<_> = charts.iter().flat_map(of_chart).collect();
        let (mut targets, mut failures) = (Vec::new(), Vec::new());
        for (chart, environment) in &environments {
            let instances = workspace.instances(sources, chart, environment);
            let mut instances =
                instances.map_err(|problem| failures.push((problem, None))).unwrap_or_default();
            instances.dedup_by_key(|target| {
                ((scope.is_checked)(target), target.instance().map(|instance| instance.entry.span))
            });
            let has_release = has_release(sources, chart)
                || (instances.is_empty() && environment.groups.is_empty());
            targets.extend(
                instances
                    .into_iter()
                    .chain(has_release.then(|| workspace.release(chart, environment))),
            );
        }
        // A file in ci/ belongs to its one target, and a declared release's layers mostly do.
        let checked: Vec<_> = targets
            .iter()
            .filter(|it| (scope.is_checked)(it))
            .map(|it| it.environment.clone())
            .collect();
        let layers: HashSet<_> = checked.iter().flat_map(|it| it.shared_layers()).collect();
        targets.retain(|target| {
            let environment = &target.environment;
            let shares = || environment.shared_layers().iter().any(|it| layers.contains(it));
            (scope.is_checked)(target)
                || (!environment.is_ci && (environment.release.is_none() || shares()))
        });
        let resolved: Vec<_> = targets.par_iter().map(|target| snapshot.resolve(target)).collect();
        let guesses = targets.iter().filter(|it| it.environment.is_guess && (scope.is_checked)(it));
        let with_guesses: Vec<PathBuf> = guesses.map(|target| target.chart.clone()).collect();
        // Only the defaults tell whether a fault in a guessed environment is one of its own.
        let is_checked = |target: &Target| {
            (scope.is_checked)(target)
                || (target.environment.name == Environment::DEFAULT
                    && with_guesses.contains(&target.chart))
        };
        let mut members = Vec::new();
        for (target, outcome) in targets.into_iter().zip(resolved) {
            match outcome {
                Ok(resolved) => members.push(Member { resolved, is_checked: is_checked(&target) }),
                Err(problem) => failures.push((problem, Some(target))),
            }
        }
        Family {
            snapshot,
            sources,
            workspace,
            charts,
            environments,
            members,
            failures,
            libraries,
            is_checked: scope.is_checked,
        }
    }

    /// The entries of `environments` that the user asked about.
    pub fn checked_environments(&self) -> impl Iterator<Item = &(PathBuf, Arc<Environment>)> {
        self.environments.iter().filter(|(chart, environment)| {
            let instances =
                || self.workspace.instances(self.sources, chart, environment).unwrap_or_default();
            (self.is_checked)(&self.workspace.release(chart, environment))
                || instances().iter().any(self.is_checked)
        })
    }

    pub fn checked(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| member.is_checked)
    }

    /// What `check` finds in each checked target, with that target named. They run in parallel.
    pub fn in_each(
        &self,
        check: impl Fn(&Member) -> Vec<super::Finding> + Sync,
    ) -> Vec<super::Finding> {
        let of_member = |member: &Member| {
            check(member)
                .into_iter()
                .map(|finding| finding.in_target(&member.resolved.target))
                .collect::<Vec<_>>()
        };
        self.members
            .par_iter()
            .filter(|member| member.is_checked && !self.snapshot.is_cancelled())
            .flat_map(of_member)
            .collect()
    }

    /// These three are computed once per target. After a cancellation they are empty.
    pub fn rendered(&self, member: &Member) -> Arc<Rendered> {
        salvage::rendered(self.snapshot, &member.resolved.target)
    }

    /// It costs a second render, so a rule asks only once it has something to trace.
    pub fn traced(&self, member: &Member) -> Arc<Traced> {
        salvage::traced(self.snapshot, &member.resolved.target)
    }

    pub fn flow(&self, member: &Member) -> Arc<Flow> {
        flow(self.snapshot, &member.resolved.target).unwrap_or_default()
    }
}
