//! Syntax and render errors for the files that are open, each at its cause.

use std::path::{Path, PathBuf};

use chart::Target;
use chart::sources::Storage;
use values::{Dialect, Problem, Span};

use crate::preview::{LastGood, target_for};
use crate::usage::{Role, role};
use crate::{Snapshot, show};

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    /// Always in a file that an editor can open.
    pub span: Span,
    pub severity: Severity,
    pub message: String,
    pub related: Vec<(Span, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

struct Finding {
    problem: Problem,
    severity: Severity,
    target: Option<Target>,
}

/// A cause may lie in a file that is not open.
pub fn diagnostics(snapshot: &Snapshot, last_good: &LastGood, open: &[PathBuf]) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for path in open {
        let Ok(file) = snapshot.sources.read(path) else { continue };
        found.extend(
            findings(snapshot, last_good, path).into_iter().map(|finding| {
                (anchor(snapshot, &finding.problem, Span::start_of(file.id)), finding)
            }),
        );
    }
    let describe = |same: Vec<(Span, Finding)>| {
        let (span, Finding { problem, .. }) = &same[0];
        let mut targets: Vec<&Target> =
            same.iter().filter_map(|(_, finding)| finding.target.as_ref()).collect();
        targets.sort_by_key(|target| target.name());
        targets.dedup_by_key(|target| target.name());
        // A syntax error holds for every target alike.
        let is_general = same.iter().any(|(_, finding)| finding.target.is_none());
        let targets =
            if is_general { String::new() } else { format!(" ({})", show::targets(targets)) };
        let cause = problem
            .span
            .filter(|cause| cause != span)
            .map(|cause| format!("in {}", show::place(&snapshot.sources, cause)));
        let lines = [format!("{}{targets}", problem.message.trim_end())]
            .into_iter()
            .chain(cause)
            .chain(problem.notes.clone())
            .chain(problem.help.clone());
        Diagnostic {
            span: *span,
            severity: same
                .iter()
                .map(|(_, finding)| finding.severity)
                .min()
                .unwrap_or(Severity::Error),
            message: lines.collect::<Vec<_>>().join("\n"),
            related: problem.related.clone(),
        }
    };
    show::group_by(found, |(span, finding)| (*span, finding.problem.message.clone()))
        .into_iter()
        .map(describe)
        .collect()
}

/// The problem's own place, or the nearest one on disk, such as the include of a packaged helper.
fn anchor(snapshot: &Snapshot, problem: &Problem, fallback: Span) -> Span {
    let is_on_disk = |span: &Span| {
        snapshot.sources.file(span.file).is_some_and(|file| file.storage == Storage::Disk)
    };
    problem
        .span
        .into_iter()
        .chain(problem.related.iter().map(|(span, _)| *span))
        .find(is_on_disk)
        .unwrap_or(fallback)
}

fn findings(snapshot: &Snapshot, last_good: &LastGood, path: &Path) -> Vec<Finding> {
    let sources = &snapshot.sources;
    let role = role(sources, path);
    let general = |problem| Finding { problem, severity: Severity::Error, target: None };
    let mut findings = Vec::new();
    // It may be written for another tool, with functions of its own.
    if role == Role::LoneTemplate {
        return findings;
    }
    if let (true, Ok(file)) = (role.is_template(), sources.read(path)) {
        findings.extend(file.template().problems(Dialect::ATDTOOL).into_iter().map(general));
    }
    let uses = match snapshot.uses(path) {
        Ok(uses) => uses,
        Err(problem) if role != Role::Other => {
            return findings.into_iter().chain([general(problem)]).collect();
        }
        Err(_) => return findings,
    };
    if let (Role::Deploy, Some(chosen)) = (role, uses.first()) {
        findings.extend(
            chosen.workspace.missing_charts(sources, &chosen.environment).into_iter().map(general),
        );
    }
    let targets = match role.is_template() {
        true => Vec::from_iter(uses.first().map(|_| target_for(snapshot, path))),
        false => {
            uses.iter().map(|chosen| Ok(snapshot.targets(chosen, path)?.swap_remove(0))).collect()
        }
    };
    for target in targets {
        match target {
            Ok(target) => findings.extend(of_target(snapshot, last_good, &target)),
            Err(problem) => findings.push(general(problem)),
        }
    }
    findings
}

fn of_target(snapshot: &Snapshot, last_good: &LastGood, target: &Target) -> Vec<Finding> {
    let (resolved, rendered) = match snapshot
        .resolve(target)
        .and_then(|resolved| Ok((resolved, last_good.render(snapshot, target)?)))
    {
        Ok(both) => both,
        Err(problem) => return vec![Finding { problem, severity: Severity::Error, target: None }],
    };
    // A guessed environment may be only one of several files that are meant to go together.
    let severity = if target.environment.is_guess { Severity::Warning } else { Severity::Error };
    let errors = rendered.errors.iter().map(|problem| Finding {
        problem: problem.clone(),
        severity,
        target: Some(target.clone()),
    });
    let warnings = resolved.warnings().map(|problem| Finding {
        problem: problem.clone(),
        severity: Severity::Warning,
        target: None,
    });
    errors.chain(warnings).collect()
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
            format!(
                "{:?} {} {}",
                found.severity,
                project.place(found.span),
                found.message.lines().next().unwrap()
            )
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
                "Error charts/robot/robot.ini.tpl:1 cannot read `.Values.log.level`, because `.Values.log` is not set (default / robot 1.1.12.1)",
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
            &["Warning web/templates/a.yaml:1 no host (eu / web)"],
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
