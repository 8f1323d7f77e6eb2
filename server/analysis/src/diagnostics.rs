//! Runs the rules, and turns their findings into one diagnostic for each cause.

mod secret_values;
mod secrets;
mod silencing;
mod unknowns;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chart::sources::Storage;
use chart::workspace::Config;
use chart::{Environment, Sources, Target};
use rayon::prelude::*;
use values::{Dialect, Problem, Span};

use crate::preview::{LastGood, target_for};
use crate::rules::{self, AREAS, Family, Finding, Fix, Rule, Scope, Severity, StandIns};
use crate::usage::{Role, role};
use crate::{Snapshot, show};

pub use secret_values::SecretValues;
use secrets::Secrets;
use silencing::is_silenced;
pub(crate) use silencing::silenced_names;

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// Always in a file that an editor can open, which the problem's own place need not be.
    pub span: Span,
    pub problem: Problem,
    /// The names of those that it affects; none if it holds for any.
    pub targets: Vec<String>,
    /// As in "prod only", unless it affects all alike.
    pub extent: Option<String>,
    pub fix: Option<Fix>,
    /// The ends of its lines that may hold a Secret's data, which no snippet may show.
    pub hidden: Vec<Span>,
}

impl Diagnostic {
    /// Stands in for a Secret's data.
    pub const HIDDEN: &str = "<hidden>";

    pub fn headline(&self) -> String {
        let extent = self.extent.as_ref().map_or(String::new(), |extent| format!(" ({extent})"));
        format!("{}{extent}", self.problem.message.trim_end())
    }
}

/// For the charts that read the open files, in every environment. Of those in `ci/`, only the ones
/// that are open or selected count, and a declared release only if its chart or one of its files is open.
pub fn diagnostics(snapshot: &Snapshot, last_good: &LastGood, open: &[PathBuf]) -> Vec<Diagnostic> {
    let sources = &snapshot.sources;
    let is_checked = |target: &Target| {
        let environment = &target.environment;
        let is_selected =
            snapshot.settings.environment.as_ref().is_some_and(|it| environment.answers_to(it));
        match environment.release {
            Some(_) if open.iter().any(|path| path.starts_with(&target.chart)) => true,
            Some(_) => environment.paths().any(|file| open.contains(file)),
            None => {
                !environment.is_ci
                    || is_selected
                    || environment.files.iter().any(|file| open.contains(file))
            }
        }
    };
    let (mut found, mut done) = (Vec::new(), Vec::new());
    for path in open {
        for chosen in snapshot.uses(path).unwrap_or_default() {
            if !done.contains(&chosen.chart) {
                let charts = Family::charts_with(sources, &chosen.workspace, &chosen.chart);
                done.extend(charts.clone());
                found.extend(check(&Family::new(
                    snapshot,
                    chosen.workspace,
                    charts,
                    &Scope { is_checked: &is_checked, environment: None },
                )));
            }
        }
        // So that a preview has something to fall back on, though none was asked for yet.
        _ = target_for(snapshot, path).and_then(|target| last_good.render(snapshot, &target));
    }
    for path in open {
        let mut alone = without_rendering(snapshot, path);
        alone.retain(|new| {
            !found.iter().any(|known| (known.span, known.rule) == (new.span, new.rule))
        });
        found.extend(alone);
    }
    merged(sources, found)
}

/// What shows in the file alone, such as its syntax errors. It takes no time to speak of.
pub fn without_rendering(snapshot: &Snapshot, path: &Path) -> Vec<Diagnostic> {
    let sources = &snapshot.sources;
    let Ok(file) = sources.read(path) else { return Vec::new() };
    let workspaces = snapshot.workspaces(path).unwrap_or_default();
    let config = workspaces.first().map(|workspace| &workspace.config);
    let describe = |problem| {
        describe(sources, config, Span::start_of(file.id), &[rules::of_problem(sources, problem)])
    };
    let mut found: Vec<_> =
        without_a_target(snapshot, path).into_iter().filter_map(describe).collect();
    found.iter_mut().for_each(|diagnostic| Secrets::unknown().hide_in(sources, diagnostic));
    found
}

/// Families that share only a library or the configuration find its mistakes once each.
pub fn merged(sources: &Sources, mut found: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let identity = |diagnostic: &Diagnostic| {
        (diagnostic.span, diagnostic.rule.name, diagnostic.problem.message.clone())
    };
    found.sort_by_cached_key(|diagnostic| {
        (sources.locate(diagnostic.span), identity(diagnostic), diagnostic.severity)
    });
    found.dedup_by(|later, kept| {
        let is_same = identity(later) == identity(kept);
        if is_same {
            kept.targets.append(&mut later.targets);
            kept.hidden.append(&mut later.hidden);
            kept.extent.take_if(|extent| later.extent.as_ref() != Some(extent));
        }
        is_same
    });
    found
}

/// What is wrong with a file that no target reaches, such as a library that nothing uses.
fn without_a_target(snapshot: &Snapshot, path: &Path) -> Vec<Problem> {
    let (file, workspaces) =
        (snapshot.sources.read(path), snapshot.workspaces(path).unwrap_or_default());
    let is_here = |it: &&Problem| {
        it.span.zip(file.as_ref().ok()).is_some_and(|(span, file)| span.file == file.id)
    };
    let unread = workspaces
        .iter()
        .take(1)
        .flat_map(|it| &it.declared.unread)
        .filter(is_here)
        .cloned()
        .collect();
    match (role(&snapshot.sources, path), snapshot.uses(path), file) {
        // A lone template may be written for another tool, with functions of its own.
        (Role::LoneTemplate | Role::Other, ..) => unread,
        (_, Err(problem), _) => vec![problem],
        (role, _, Ok(file)) if role.is_template() => file.template().problems(Dialect::ATDTOOL),
        _ => unread,
    }
}

/// In the order of their places.
pub fn check(family: &Family) -> Vec<Diagnostic> {
    let sources = family.sources;
    let checks: Vec<_> = AREAS.iter().flat_map(|(_, checks)| *checks).collect();
    let is_on = |rule: &&Rule| family.workspace.config.severity_of(rule.name) != Some(None);
    // Checks that run side by side would each render and follow the same target.
    let members = || family.members.par_iter();
    rayon::join(
        || members().filter(|it| it.is_checked).for_each(|member| _ = family.rendered(member)),
        || members().for_each(|member| _ = family.flow(member)),
    );
    let mut findings: Vec<Finding> = checks
        .par_iter()
        .filter(|check| check.rules.iter().any(is_on) && !family.snapshot.is_cancelled())
        .flat_map(|check| (check.run)(family))
        .collect();
    hold_guesses_to_the_defaults(&mut findings);
    unknowns::soften(family, &mut findings);
    let (stand_ins, checked) =
        (StandIns::of(family), Vec::from_iter(family.checked_environments()));
    findings.retain(|finding| {
        is_asked_for(family, &checked, finding) && !stand_ins.explain(sources, finding)
    });

    keep_to_the_limit(&mut findings);

    let start_of = |chart: &Path| {
        sources.read(&chart.join("Chart.yaml")).map_or(Span::NONE, |file| Span::start_of(file.id))
    };
    let mut same: BTreeMap<_, Vec<Finding>> = BTreeMap::new();
    for finding in findings {
        let fallback = || {
            finding
                .target
                .as_ref()
                .map(|target| &target.chart)
                .or(family.charts.first())
                .map_or(Span::NONE, |chart| start_of(chart))
        };
        let span = on_disk(sources, &finding.problem).unwrap_or_else(fallback);
        same.entry((
            sources.locate(span),
            span,
            finding.rule.name,
            finding.problem.message.clone(),
        ))
        .or_default()
        .push(finding);
    }
    let described = same.iter().filter_map(|((_, span, ..), findings)| {
        let diagnostic = describe(sources, Some(&family.workspace.config), *span, findings)?;
        Some(Diagnostic {
            extent: extent(family, &checked, *span, &targets(findings)),
            ..diagnostic
        })
    });
    let mut found: Vec<Diagnostic> = described.collect();
    explain_failures(&mut found);
    found.sort_by_cached_key(|it| (sources.locate(it.span), it.span, it.rule.name));
    if !found.is_empty() {
        let secrets = Secrets::of(family, &found);
        found.iter_mut().for_each(|diagnostic| secrets.hide_in(sources, diagnostic));
    }
    found
}

/// Where a rule tells why a read fails the render, it stands for that failure, at its level.
fn explain_failures(found: &mut Vec<Diagnostic>) {
    let all = std::mem::take(found).into_iter();
    let (failures, others): (Vec<_>, _) =
        all.partition(|it| rules::FAILED_READS.contains(&it.rule));
    *found = others;
    for failure in failures {
        let explains = |reason: &&mut Diagnostic| {
            rules::UNSET_READS.contains(&reason.rule)
                && (reason.span.file, reason.span.start) == (failure.span.file, failure.span.start)
                && failure.targets.iter().all(|target| reason.targets.contains(target))
        };
        match found.iter_mut().find(explains) {
            Some(reason) => {
                reason.severity = reason.severity.min(failure.severity);
                reason.problem.notes.push(format!("the render fails: {}", failure.headline()));
                reason.problem.related.extend(failure.problem.related.iter().cloned());
            }
            None => found.push(failure),
        }
    }
}

/// Nobody reads more of one rule in one file, and each costs a look at its line.
fn keep_to_the_limit(findings: &mut Vec<Finding>) {
    const MAX_ALIKE: usize = 1000;
    if findings.len() <= MAX_ALIKE {
        return;
    }
    let all = show::group_by(findings.drain(..), |it| {
        (it.rule.name, it.problem.span.map(|span| span.file))
    });
    for mut alike in all {
        alike.sort_by_key(|it| (it.at_most, it.problem.span));
        let places = show::distinct(alike.iter().map(|it| it.problem.span));
        let kept: HashSet<_> = places.iter().take(MAX_ALIKE).collect();
        alike.retain(|it| kept.contains(&it.problem.span));
        if let Some(first) = alike.first_mut().filter(|_| places.len() > MAX_ALIKE) {
            let note = format!(
                "this rule finds {} places in the file, of which {MAX_ALIKE} are shown",
                places.len()
            );
            first.problem.notes.push(note);
        }
        findings.extend(alike);
    }
}

/// A guessed environment is no excuse for a fault that the chart has without it.
fn hold_guesses_to_the_defaults(findings: &mut [Finding]) {
    let fault = |it: &Finding| (it.problem.span, it.rule.name, it.problem.message.clone());
    let is_guess = |it: &Finding| it.target.as_ref().is_some_and(|it| it.environment.is_guess);
    let sure = findings.iter().filter(|it| !is_guess(it) && it.at_most == Severity::Error);
    let sure: HashSet<_> = sure.map(fault).collect();
    for finding in findings.iter_mut().filter(|it| is_guess(it) && sure.contains(&fault(it))) {
        finding.at_most = Severity::Error;
    }
}

/// For a failure that kept any chart from loading, such as a broken configuration.
pub fn of_failure(sources: &Sources, problem: Problem) -> Option<Diagnostic> {
    let span = on_disk(sources, &problem)?;
    let mut diagnostic = describe(sources, None, span, &[rules::of_problem(sources, problem)])?;
    Secrets::unknown().hide_in(sources, &mut diagnostic);
    Some(diagnostic)
}

/// For a failure of `target` that is reported whatever the rules' levels are.
pub(crate) fn with_secrets_hidden(
    family: &Family,
    target: &Target,
    problem: &Problem,
) -> Diagnostic {
    let Finding { rule, problem, .. } = rules::of_problem(family.sources, problem.clone());
    let mut found = [Diagnostic {
        rule,
        severity: rule.severity,
        span: problem.span.unwrap_or(Span::NONE),
        problem,
        targets: vec![target.name()],
        extent: None,
        fix: None,
        hidden: Vec::new(),
    }];
    let secrets = Secrets::of(family, &found);
    secrets.hide_in(family.sources, &mut found[0]);
    found.into_iter().next().expect("there is one")
}

type InEnvironment = (PathBuf, Arc<Environment>);

/// Without a target, a finding counts unless its file belongs only to what was not asked about.
fn is_asked_for(family: &Family, checked: &[&InEnvironment], finding: &Finding) -> bool {
    if let Some(target) = &finding.target {
        return (family.is_checked)(target);
    }
    let Some(file) = finding.problem.span.and_then(|span| family.sources.file(span.file)) else {
        return true;
    };
    let is_layer = |(_, environment): &InEnvironment| {
        environment.paths().any(|layer| file.path.starts_with(layer))
    };
    let is_in_chart = |(chart, _): &InEnvironment| file.path.starts_with(chart);
    let owners: [&dyn Fn(&InEnvironment) -> bool; 2] = [&is_layer, &is_in_chart];
    let owns = owners.into_iter().find(|owns| family.environments.iter().any(owns));
    // A chart may also be the dependency of one that was asked about.
    let is_used = || {
        family.checked().any(|member| {
            member
                .resolved
                .charts()
                .iter()
                .skip(1)
                .any(|(_, chart)| file.path.starts_with(&chart.path))
        })
    };
    owns.is_none_or(|owns| checked.iter().copied().any(owns) || is_used())
}

/// None if any of the findings holds for every target.
fn targets(same: &[Finding]) -> Vec<&Target> {
    same.iter().map(|finding| finding.target.as_ref()).collect::<Option<_>>().unwrap_or_default()
}

/// The problem's own place, or the nearest one on disk, such as the include of a packaged helper.
fn on_disk(sources: &Sources, problem: &Problem) -> Option<Span> {
    let is_on_disk =
        |span: &Span| sources.file(span.file).is_some_and(|file| file.storage == Storage::Disk);
    problem.span.into_iter().chain(problem.related.iter().map(|(span, _)| *span)).find(is_on_disk)
}

fn describe(
    sources: &Sources,
    config: Option<&Config>,
    fallback: Span,
    same: &[Finding],
) -> Option<Diagnostic> {
    let Finding { rule, problem, fix, .. } = same[0].clone();
    let span = on_disk(sources, &problem).unwrap_or(fallback);
    let usual =
        config.and_then(|config| config.severity_of(rule.name)).unwrap_or(Some(rule.severity))?;
    let severity = same.iter().map(|finding| usual.max(finding.at_most)).min()?;
    let targets = show::distinct(targets(same).iter().map(|target| target.name()));
    (!is_silenced(sources, span, rule)).then_some(Diagnostic {
        rule,
        severity,
        span,
        problem,
        targets,
        extent: None,
        fix,
        hidden: Vec::new(),
    })
}

/// "prod only", "lobby" or "lobby, in prod only". A chart is named where the place does not tell it.
fn extent(
    family: &Family,
    checked: &[&InEnvironment],
    span: Span,
    targets: &[&Target],
) -> Option<String> {
    let path = &family.sources.file(span.file)?.path;
    let is_shared =
        family.charts.len() > 1 && !family.charts.iter().any(|chart| path.starts_with(chart));
    let charts = is_shared
        .then(|| show::list(show::distinct(targets.iter().map(|target| &target.label)), 3));
    let affected = show::distinct(targets.iter().map(|target| &target.environment.name));
    let mut spared = checked.iter().filter(|(chart, environment)| {
        !environment.is_ci
            && !affected.contains(&&environment.name)
            && targets
                .iter()
                .any(|it| it.chart == *chart && it.environment.is_for_the_release_of(environment))
    });
    let environments = spared.next().map(|_| format!("{} only", show::list(&affected, 3)));
    Some(charts.into_iter().chain(environments).collect::<Vec<_>>().join(", in "))
        .filter(|extent| !extent.is_empty())
}

#[cfg(test)]
mod tests {
    use crate::LastGood;
    use crate::testing::{GAME, Project};

    /// Mends the mistakes that other tests need.
    const SOUND: &str = "-- charts/lobby/values.yaml\nport: 7000\n-- values/default/modules/cache.yaml\nenabled: true\n\
    -- charts/lobby/templates/map.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: p{{ .Values.port }}}}\n";

    /// Opens the files that `changes` lists, and gives each diagnostic's place and first line.
    #[track_caller]
    fn check(changes: &str, expected: &[&str]) {
        let project = Project::new(GAME).edited(SOUND).edited(changes);
        let open: Vec<_> = changes
            .lines()
            .filter_map(|line| Some(project.path(line.strip_prefix("-- ")?)))
            .collect();
        let describe = |found: super::Diagnostic| {
            format!("{:?} {} {}", found.severity, project.place(found.span), found.headline())
        };
        assert_eq!(
            super::diagnostics(&project.snapshot, &LastGood::default(), &open)
                .into_iter()
                .map(describe)
                .collect::<Vec<_>>(),
            expected
        );
    }

    #[test]
    fn a_sound_workspace_has_none() {
        check(&format!("{GAME}{SOUND}"), &[]);
    }

    #[test]
    fn every_syntax_error_is_reported_once() {
        check(
            "-- charts/robot/robot.ini.tpl\n{{ nope }}\n{{ end }}\n",
            &[
                "Error charts/robot/robot.ini.tpl:1 unknown function `nope`",
                "Error charts/robot/robot.ini.tpl:2 this `end` has no block to close",
            ],
        );
    }

    #[test]
    fn an_edit_to_a_layer_marks_the_template_that_it_breaks() {
        check(
            "-- values/default/global.yaml\n{}\n-- charts/lobby/values.yaml\nport: 1\nlog: {level: info}\n",
            &[
                "Error charts/robot/robot.ini.tpl:1 cannot read `.Values.log.level`, because `.Values.log` is not set",
            ],
        );
    }

    #[test]
    fn a_misspelt_chart_name_is_marked() {
        check(
            "-- values/default/deploy.yaml\nworld_id: 1\nzone_id: 1\nproc_desc:\n- {chart_name: lobby, instance_type_id: 1, instance_count: 1}\n- {chart_name: robo, instance_type_id: 2, instance_count: 1}\n",
            &["Error values/default/deploy.yaml:5 there is no chart named `robo`"],
        );
    }

    #[test]
    fn a_guessed_environment_only_warns() {
        check(
            "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n-- web/values-eu.yaml\nstrict: true\n-- web/templates/a.yaml\n{{ if .Values.strict }}{{ fail \"no host\" }}{{ end }}\n",
            &["Warning web/templates/a.yaml:1 no host (eu only)"],
        );
    }

    #[test]
    fn a_value_for_deploy_time_hides_no_invalid_manifest() {
        check(
            "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n-- web/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ required \"name\" .Values.name }}\nimmutable: 3\n",
            &[
                "Info web/templates/a.yaml:4 no layer sets the required `name`, so it must be given at deploy time",
                "Error web/templates/a.yaml:5 `immutable` must be a boolean, not a number",
            ],
        );
    }

    #[test]
    fn files_that_no_chart_reads_stay_quiet() {
        check(
            "-- docs/templates/page.yaml\n{{ if\n-- helmfile.yaml.gotmpl\n# {{ env \"A\" }}\n-- other.gotmpl\n{{ env 1 }}\n-- ci/deploy.yaml\nsteps: [\n",
            &[],
        );
    }
}
