//! Runs one rule on files that are added to the base of the examples.

use super::{EXAMPLE_BASE, Rule};
use crate::Diagnostic;
use crate::edit::applied;
use crate::testing::Project;

fn run(rule: &Rule, files: &str) -> (Project, Vec<Diagnostic>) {
    let project = Project::new(EXAMPLE_BASE).edited(files);
    let open = ["app/Chart.yaml", "charts/lobby/Chart.yaml"].map(|name| project.path(name));
    let mut found = crate::diagnostics(&project.snapshot, &Default::default(), &open);
    found.retain(|diagnostic| diagnostic.rule == rule);
    (project, found)
}

/// Each as `file:line message`, which ends by naming the environments unless all are affected.
pub fn findings(rule: &Rule, files: &str) -> Vec<String> {
    let (project, found) = run(rule, files);
    found
        .iter()
        .map(|diagnostic| format!("{} {}", project.place(diagnostic.span), diagnostic.headline()))
        .collect()
}

/// The file that the first finding's fix changes, afterwards.
pub fn fixed(rule: &Rule, files: &str) -> Option<String> {
    let (project, found) = run(rule, files);
    let edits = &found.first()?.fix.as_ref()?.edits;
    Some(applied(&project.snapshot, edits).sources.read(&edits[0].path).unwrap().text().to_string())
}
