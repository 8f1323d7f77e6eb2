//! Reads of keys that are written down, but in a layer that the target does not get.

use chart::LayerKind;
use template::syntax::Term;
use values::{Kind, Problem, Step};

use super::has_groups;
use super::modules::with_switch;
use super::reads::{Taken, each_taken, found_at};
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&UNGUARDED, &SUBCHART_DEFAULT], run };

pub const UNGUARDED: Rule = Rule {
    name: "unguarded-module-read",
    severity: Severity::Warning,
    summary: "A template reads a key of a module that is off, so it prints nothing. If the render \
        fails there, this is an error and takes the place of that one.",
    example: "\
-- values/default/modules/cache.yaml
size: 64
-- values/default/lobby.yaml
cache: {enabled: false}
-- charts/lobby/lobby.ini.tpl
$0size = {{ .Values.cache.size }}",
    near_miss: [
        "{{ .Values.cache.size }}",
        "{{ if (.Values.cache).enabled }}{{ .Values.cache.size }}{{ end }}",
    ],
};

pub const SUBCHART_DEFAULT: Rule = Rule {
    name: "subchart-default-in-instance",
    severity: Severity::Warning,
    summary: "An instance reads a key that only a subchart's `values.yaml` sets. Unlike a release, it \
        does not get those defaults.",
    example: "\
-- charts/lobby/charts/db/Chart.yaml
{apiVersion: v2, name: db, version: 1.0.0}
-- charts/lobby/charts/db/values.yaml
port: 5432
-- charts/lobby/values.yaml
db: {host: db}
-- charts/lobby/lobby.ini.tpl
$0db = {{ .Values.db.host }}:{{ .Values.db.port }}",
    near_miss: ["host: db", "host: db, port: 5432"],
};

fn run(family: &Family) -> Vec<Finding> {
    family.in_each(|member| {
        let (resolved, mut found) = (&member.resolved, Vec::new());
        if has_groups(member) {
            each_taken(family, member, &mut |taken| {
                if resolved.values.at(taken.key).is_none() {
                    let suspect =
                        of_module(member, &taken).or_else(|| of_subchart(family, member, &taken));
                    found.extend(suspect.filter(|_| does_harm(family, member, &taken)));
                }
            });
        }
        found
    })
}

/// Only a render tells whether a guard, which may stand in a caller, keeps it from the read.
fn does_harm(family: &Family, member: &Member, taken: &Taken) -> bool {
    let read = taken.operand.span;
    let rendered = family.rendered(member);
    let mut failures = rendered.errors.iter().filter_map(|problem| problem.span);
    // `(.Values.cache).size` asks for nothing if there is no cache.
    let is_careful = matches!(taken.operand.term, Term::Group(_));
    failures.any(|span| span.file == read.file && span.start == read.start)
        || (taken.is_printed
            && !is_careful
            && found_at(family, member, read) == Some(Kind::Invalid))
}

fn of_module(member: &Member, taken: &Taken) -> Option<Finding> {
    let (resolved, key) = (&member.resolved, taken.key);
    let (Step::Key(name), inside) = key.split_first()? else { return None };
    let module = resolved.modules.iter().find(|module| module.name == *name && !module.is_on)?;
    let mut files = resolved.layers.iter().filter(|layer| layer.kind == LayerKind::Module);
    files.find(|layer| layer.mount[..] == key[..1] && layer.values.at(inside).is_some())?;
    let problem = Problem::at(
        taken.operand.span,
        format!("`{key}` is read while the module `{name}` is off"),
    )
    .help(format!("guard it with `if (.Values.{name}).enabled`, or turn the module on"));
    Some(UNGUARDED.found(with_switch(problem, module)))
}

fn of_subchart(family: &Family, member: &Member, taken: &Taken) -> Option<Finding> {
    let (resolved, key) = (&member.resolved, taken.key);
    resolved.target.instance()?;
    let default = resolved.tree.mounts().into_iter().skip(1).find_map(|(mount, subchart)| {
        let inside = key.strip_prefix(&mount[..]).filter(|inside| !inside.is_empty())?;
        let defaults = subchart.chart.values(family.sources).ok()?;
        defaults.at(inside).filter(|node| !node.is_null()).map(|node| node.origin.key)
    })?;
    let problem = Problem::at(
        taken.operand.span,
        format!("an instance does not get the subchart's default for `{key}`"),
    )
    .related(default, "only a release gets this")
    .help("set it in the parent chart's values.yaml");
    Some(SUBCHART_DEFAULT.found(problem))
}
