//! Runs the rules, and turns their findings into one diagnostic for each cause.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use chart::sources::Storage;
use chart::{Sources, Target};
use rayon::prelude::*;
use values::{Dialect, Problem, Span};

use crate::preview::{LastGood, target_for};
use crate::rules::{self, AREAS, Family, Finding, Fix, Rule, Scope, Severity};
use crate::usage::{Role, role};
use crate::{Snapshot, show};

const SILENCER: &str = "helm-layers: ignore";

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
}

impl Diagnostic {
    pub fn headline(&self) -> String {
        let extent = self.extent.as_ref().map_or(String::new(), |extent| format!(" ({extent})"));
        format!("{}{extent}", self.problem.message.trim_end())
    }
}

/// For the charts that read the open files, in every environment. Of those in `ci/`, only the ones
/// that are open or selected count.
pub fn diagnostics(snapshot: &Snapshot, last_good: &LastGood, open: &[PathBuf]) -> Vec<Diagnostic> {
    let sources = &snapshot.sources;
    let is_checked = |target: &Target| {
        let environment = &target.environment;
        !environment.is_ci
            || Some(&environment.name) == snapshot.settings.environment.as_ref()
            || environment.files.iter().any(|file| open.contains(file))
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
        let Ok(file) = sources.read(path) else { continue };
        let alone = without_a_target(snapshot, path).into_iter().map(|problem| {
            describe(sources, None, Span::start_of(file.id), &[rules::of_problem(problem)])
        });
        let new: Vec<_> = alone
            .flatten()
            .filter(|new| {
                !found.iter().any(|known| (known.span, known.rule) == (new.span, new.rule))
            })
            .collect();
        found.extend(new);
    }
    found
}

/// What is wrong with a file that no target reaches, such as a library that nothing uses.
fn without_a_target(snapshot: &Snapshot, path: &Path) -> Vec<Problem> {
    match (role(&snapshot.sources, path), snapshot.uses(path), snapshot.sources.read(path)) {
        // A lone template may be written for another tool, with functions of its own.
        (Role::LoneTemplate | Role::Other, ..) => Vec::new(),
        (_, Err(problem), _) => vec![problem],
        (role, _, Ok(file)) if role.is_template() => file.template().problems(Dialect::ATDTOOL),
        _ => Vec::new(),
    }
}

/// In the order of their places.
pub fn check(family: &Family) -> Vec<Diagnostic> {
    let sources = family.sources;
    let checks: Vec<_> = AREAS.iter().flat_map(|(_, checks)| *checks).collect();
    let is_on = |rule: &&Rule| family.workspace.config.severity_of(rule.name) != Some(None);
    let findings: Vec<Finding> = checks
        .par_iter()
        .filter(|check| check.rules.iter().any(is_on))
        .flat_map(|check| (check.run)(family))
        .collect();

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
    same.iter()
        .filter_map(|((_, span, ..), findings)| describe(sources, Some(family), *span, findings))
        .collect()
}

/// The problem's own place, or the nearest one on disk, such as the include of a packaged helper.
fn on_disk(sources: &Sources, problem: &Problem) -> Option<Span> {
    let is_on_disk =
        |span: &Span| sources.file(span.file).is_some_and(|file| file.storage == Storage::Disk);
    problem.span.into_iter().chain(problem.related.iter().map(|(span, _)| *span)).find(is_on_disk)
}

fn describe(
    sources: &Sources,
    family: Option<&Family>,
    fallback: Span,
    same: &[Finding],
) -> Option<Diagnostic> {
    let Finding { rule, problem, fix, .. } = same[0].clone();
    let span = on_disk(sources, &problem).unwrap_or(fallback);
    let targets: Vec<&Target> = same
        .iter()
        .map(|finding| finding.target.as_ref())
        .collect::<Option<_>>()
        .unwrap_or_default();
    let usual = family
        .and_then(|family| family.workspace.config.severity_of(rule.name))
        .unwrap_or(Some(rule.severity))?;
    let severity = same.iter().map(|finding| usual.max(finding.at_most)).min()?;
    let extent = family.and_then(|family| extent(family, span, &targets));
    let targets = show::distinct(targets.iter().map(|target| target.name()));
    (!is_silenced(sources, span, rule)).then_some(Diagnostic {
        rule,
        severity,
        span,
        problem,
        targets,
        extent,
        fix,
    })
}

/// "prod only", "lobby" or "lobby, in prod only". A chart is named where the place does not tell it.
fn extent(family: &Family, span: Span, targets: &[&Target]) -> Option<String> {
    let path = &family.sources.file(span.file)?.path;
    let is_shared =
        family.charts.len() > 1 && !family.charts.iter().any(|chart| path.starts_with(chart));
    let charts = is_shared
        .then(|| show::list(show::distinct(targets.iter().map(|target| &target.label)), 3));
    let affected = show::distinct(targets.iter().map(|target| &target.environment.name));
    let mut spared = family.environments.iter().filter(|(chart, environment)| {
        !environment.is_ci
            && !affected.contains(&&environment.name)
            && targets.iter().any(|target| target.chart == *chart)
    });
    let environments = spared.next().map(|_| format!("{} only", show::list(&affected, 3)));
    Some(charts.into_iter().chain(environments).collect::<Vec<_>>().join(", in "))
        .filter(|extent| !extent.is_empty())
}

/// By a comment on the line, or alone on the line above, that names the rule.
fn is_silenced(sources: &Sources, span: Span, rule: &Rule) -> bool {
    let Some(file) = sources.file(span.file) else { return false };
    let number = file.lines().number_of(span.start as usize);
    let is_comment = |line: &&[u8]| {
        line.trim_start_with(|lead| " \t{-".contains(lead))
            .first()
            .is_some_and(|first| b"#/".contains(first))
    };
    let above = number.checked_sub(1).map(|above| file.lines().text(above)).filter(is_comment);
    let names_rule = |line: &[u8]| {
        line.split_once_str(SILENCER).is_some_and(|(_, names)| {
            names
                .fields_with(|between| !between.is_alphanumeric() && between != '-')
                .any(|name| name == rule.name.as_bytes())
        })
    };
    above.into_iter().chain([file.lines().text(number)]).any(names_rule)
}

#[cfg(test)]
mod tests {
    use crate::LastGood;
    use crate::testing::{GAME, Project};

    /// Opens the files that `changes` lists, and gives each diagnostic's place and first line.
    #[track_caller]
    fn check(changes: &str, expected: &[&str]) {
        let project = Project::new(GAME).edited(changes);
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
        check(GAME, &[]);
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
            "-- values/default/global.yaml\n{}\n",
            &[
                "Error charts/robot/robot.ini.tpl:1 cannot read `.Values.log.level`, because `.Values.log` is not set",
            ],
        );
    }

    #[test]
    fn a_misspelt_chart_name_is_marked() {
        check(
            "-- values/default/deploy.yaml\nproc_desc:\n- {chart_name: lobby, instance_type_id: 1, instance_count: 1}\n- {chart_name: robo, instance_type_id: 2, instance_count: 1}\n",
            &["Error values/default/deploy.yaml:3 there is no chart named `robo`"],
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
    fn files_that_no_chart_reads_stay_quiet() {
        check(
            "-- docs/templates/page.yaml\n{{ if\n-- helmfile.yaml.gotmpl\n{{ env 1 }}\n-- ci/deploy.yaml\nsteps: [\n",
            &[],
        );
    }
}
