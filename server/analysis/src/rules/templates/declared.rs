//! What keeps a release that a deployment tool declares from being read, or read in full.

use crate::rules::{Family, Finding, Rule, Severity};

pub const ALL: &[&Rule] = &[&IGNORED_VALUES, &ABSENT_CHART, &BROKEN, &UNREAD];

pub const IGNORED_VALUES: Rule = Rule {
    name: "ignored-values",
    severity: Severity::Warning,
    summary: "A deployment tool passes over these values, as Argo CD does with `values` beside `valuesObject`.",
    example: "\
-- argo.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: shop}
spec:
  source:
    path: app
    helm:
      $0values: 'port: 80'
      valuesObject: {}",
    near_miss: ["valuesObject: {}", "releaseName: shop"],
};

pub const ABSENT_CHART: Rule = Rule {
    name: "chart-not-here",
    severity: Severity::Info,
    summary: "A declared release's chart, or a dependency of it, is not on this machine, so only its layers are checked.",
    example: "\
-- argo.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
$0metadata: {name: shop}
spec:
  source: {repoURL: 'https://charts.example.com', chart: shop}",
    near_miss: ["chart: shop", "path: app"],
};

pub const BROKEN: Rule = Rule {
    name: "broken-declaration",
    severity: Severity::Warning,
    summary: "A deployment tool's file does not load, so its releases are not known.",
    example: "\
-- argo.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
$0metadata: name: shop",
    near_miss: ["name: shop", "{name: shop}"],
};

pub const UNREAD: Rule = Rule {
    name: "declaration-not-read",
    severity: Severity::Info,
    summary: "Releases are declared in a way that cannot be followed offline, such as with a generator that asks a cluster.",
    example: "\
-- argo.yaml
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: shop}
spec:
  generators:
    - $0pullRequest: {}
  template: {metadata: {name: shop}, spec: {source: {path: app}}}",
    near_miss: ["pullRequest: {}", "list: {elements: []}"],
};

/// For the files that the family's releases come from. Others are reported for themselves.
pub fn run(family: &Family) -> Vec<Finding> {
    let is_own = |problem: &&values::Problem| {
        let file = problem.span.and_then(|span| family.sources.file(span.file));
        file.is_some_and(|file| {
            family.checked_environments().any(|(_, it)| it.paths().any(|own| *own == file.path))
        })
    };
    let unread = family.workspace.declared.unread.iter().filter(is_own);
    unread.map(|problem| super::of_problem(family.sources, problem.clone())).collect()
}
