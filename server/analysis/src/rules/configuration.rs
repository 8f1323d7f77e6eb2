//! Names of rules that do not exist, in `helm-layers.yaml` and in silencing comments.

use std::collections::BTreeSet;

use chart::groups::Deploy;
use chart::render::members;
use chart::sources::Storage;
use values::{Problem, Span};

use super::{Check, Family, Finding, Rule, Severity};
use crate::diagnostics::silenced_names;

pub const CHECKS: &[Check] = &[Check { rules: &[&UNKNOWN_RULE], run }];

const UNKNOWN_RULE: Rule = Rule {
    name: "unknown-rule",
    severity: Severity::Warning,
    summary: "`helm-layers.yaml` or a silencing comment names a rule that does not exist, and so has no effect.",
    example: "-- helm-layers.yaml\nrules:\n$0  nil-derefrence: warning",
    near_miss: ["derefrence", "dereference"],
};

fn run(family: &Family) -> Vec<Finding> {
    let sources = family.sources;
    let mut files = BTreeSet::new();
    for resolved in family.checked().map(|member| &member.resolved) {
        let templates = members(resolved).into_iter().map(|member| member.file.read(sources));
        let read = templates.chain([sources.read(&resolved.target.chart.join("Chart.yaml"))]);
        files.extend(read.flatten().map(|file| file.id));
        files.extend(resolved.layers.iter().map(|layer| layer.file()));
        let deploy = Deploy::find(sources, &resolved.target.environment.groups).ok().flatten();
        files.extend(deploy.iter().flat_map(|deploy| &deploy.entries).map(|entry| entry.span.file));
    }
    let mut names: Vec<(String, Span)> =
        family.workspace.config.rules.iter().map(|(name, span, _)| (name.clone(), *span)).collect();
    for file in files
        .into_iter()
        .filter_map(|id| sources.file(id))
        .filter(|file| file.storage == Storage::Disk)
    {
        let spans = silenced_names(file.text()).into_iter().map(|range| Span::new(file.id, range));
        names.extend(spans.map(|span| (String::from_utf8_lossy(file.slice(span)).into(), span)));
    }
    let known = || super::all().map(|rule| rule.name);
    let report = |(name, span): (String, Span)| {
        let help = template::closest(&name, known())
            .map_or("docs/rules.md lists them".into(), |likely| {
                format!("did you mean `{likely}`?")
            });
        UNKNOWN_RULE.found(Problem::at(span, format!("there is no rule `{name}`")).help(help))
    };
    names.into_iter().filter(|(name, _)| known().all(|known| known != name)).map(report).collect()
}
