//! Templates that expect of an instance what only a release has, or that are never written.

use std::collections::BTreeMap;
use std::path::Path;

use bstr::ByteSlice;
use chart::groups::all_below;
use chart::render::{is_instance_template, is_partial};
use chart::sources::Storage;
use chart::{ChartFile, Sources};
use values::{FileId, Problem, Span};

use super::start_of;
use crate::flow::Shape;
use crate::outline::Outline;
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&NO_RELEASE, &UNWRITTEN], run };

pub const NO_RELEASE: Rule = Rule {
    name: "release-in-instance",
    severity: Severity::Warning,
    summary: "An instance has no `.Release` or `.Capabilities`, so a branch that reads them fails \
        once it runs; one that runs already is reported as that error. In a helper of a subchart, \
        which releases may share, it is a hint.",
    example: "\
-- charts/lobby/lobby.ini.tpl
{{ if .Values.clustered }}
$0cluster = {{ .Release.Name }}
{{ end }}",
    near_miss: [".Release.Name", ".Chart.Name"],
};

pub const UNWRITTEN: Rule = Rule {
    name: "template-not-written",
    severity: Severity::Warning,
    summary: "An instance gets no rendered file from a template that ends in `.template`, starts with \
        `_`, matches `.helmignore`, is UTF-16, or lies in the chart's `templates/` or \
        outside a subchart's.",
    example: "-- charts/lobby/lobby.ini.template\n$0address = {{ .Values.bus_addr }}",
    near_miss: [".template", ".tpl"],
};

fn run(family: &Family) -> Vec<Finding> {
    let of_instances = |check: fn(&Family, &Member) -> Vec<Finding>| {
        family.in_each(|member| match member.resolved.target.instance() {
            Some(_) => check(family, member),
            None => Vec::new(),
        })
    };
    let unwritten =
        of_instances(unwritten).into_iter().map(|found| Finding { target: None, ..found });
    unwritten.chain(of_instances(release_reads)).collect()
}

fn release_reads(family: &Family, member: &Member) -> Vec<Finding> {
    let flow = family.flow(member);
    let object_at = |span: &Span| {
        flow.others.get(span)?.iter().find_map(|shape| match shape {
            Shape::Object(_, name) => {
                let (object, field) = name.split_once('.').unwrap_or((name, ""));
                matches!(object, "Release" | "Capabilities").then_some((object, field))
            }
            _ => None,
        })
    };
    let files = flow.others.keys().filter(|span| object_at(span).is_some());
    let files: BTreeMap<FileId, _> =
        files.filter_map(|span| Some((span.file, family.sources.file(span.file)?))).collect();
    let (chart, rendered) = (&member.resolved.target.chart, family.rendered(member));
    let mut found = Vec::new();
    for file in files.values().filter(|file| file.storage == Storage::Disk) {
        let outline = Outline::of(file.template());
        let is_own = file.path.starts_with(chart) && !file.path.starts_with(chart.join("charts"));
        for read in &outline.reads {
            let Some((object, field)) = object_at(&read.span) else { continue };
            let holds = |outer: &Span, inner: Span| {
                outer.file == inner.file && outer.touches(inner.start as usize)
            };
            let action = outline.actions.iter().filter(|action| holds(action, read.span));
            let mut tests = read.guards.iter().map(|guard| &guard.condition).chain(action);
            let is_guarded = tests.any(|test| {
                outline.reads.iter().any(|other| {
                    other.is_last
                        && holds(test, other.span)
                        && object_at(&other.span) == Some((object, ""))
                })
            });
            let mut failures = rendered.errors.iter().filter_map(|problem| problem.span);
            let fails_already = failures.any(|span| holds(&span, read.span));
            if field.is_empty() || field.contains('.') || is_guarded || fails_already {
                continue;
            }
            let problem = Problem::at(read.expression, format!("an instance has no `.{object}`"))
                .help(format!("read a value instead, or guard this with `if .{object}`"));
            found.push(NO_RELEASE.found(problem).at_most(if is_own {
                Severity::Warning
            } else {
                Severity::Hint
            }));
        }
    }
    found
}

fn unwritten(family: &Family, member: &Member) -> Vec<Finding> {
    let (sources, chart) = (family.sources, &member.resolved.tree.chart);
    let mut found = Vec::new();
    let mut report = |path: &Path, reason: &str, help: &str, severity| {
        found.extend(start_of(sources, path).map(|start| {
            let problem = Problem::at(
                start,
                format!("instances get no rendered file from this, because {reason}"),
            );
            UNWRITTEN.found(problem.help(help)).at_most(severity)
        }));
    };
    // A file that a template names is likely read through `include` or `.Files`.
    let is_meant_as_output = |file: &ChartFile| {
        let name = file.name.rsplit('/').next().unwrap_or_default();
        let all = chart.with_subcharts().into_iter().flat_map(|chart| {
            chart
                .templates
                .iter()
                .chain(chart.files.iter().filter(|file| is_instance_template(&file.name)))
        });
        has_body(sources, file)
            && !all
                .filter_map(|other| other.read(sources).ok())
                .any(|other| other.bytes.contains_str(name))
    };
    for file in chart.files.iter().filter(|file| is_instance_template(&file.name)) {
        let (reason, help) = if let Ok(read) = file.read(sources)
            && *read.text() != read.bytes
        {
            // It is copied as it stands, which is right for a file without actions.
            if read.text().contains_str("{{") {
                report(file.path(), "it is UTF-16", "save it as UTF-8", Severity::Warning);
            }
            continue;
        } else if is_partial(&file.name) {
            ("its name starts with `_`", "rename it, or keep only defines in it")
        } else if !file.name.ends_with(".tpl") {
            ("its name does not end in `.tpl`", "rename it")
        } else {
            continue;
        };
        if is_meant_as_output(file) {
            report(file.path(), reason, help, Severity::Warning);
        }
    }
    let is_output = |file: &&ChartFile| {
        file.name.ends_with(".tpl") && !is_partial(&file.name) && is_meant_as_output(file)
    };
    for file in chart.templates.iter().filter(is_output) {
        report(
            file.path(),
            "templates/ is for the release",
            "move it out of templates/",
            Severity::Hint,
        );
    }
    let local = chart.subcharts.iter().filter(|subchart| sources.is_folder(&subchart.path));
    for file in local.flat_map(|subchart| &subchart.files).filter(is_output) {
        let reason = "a subchart's files outside templates/ are not run";
        report(file.path(), reason, "move it to the parent chart", Severity::Hint);
    }
    if sources.is_file(&chart.path.join(".helmignore")) {
        let is_hidden = |path: &&std::path::PathBuf| {
            path.extension().is_some_and(|end| end == "tpl")
                && !path.starts_with(chart.path.join("charts"))
                && chart.own_files().all(|file| file.path() != *path)
        };
        for path in all_below(sources, &chart.path).iter().filter(is_hidden) {
            report(path, ".helmignore hides it", "take it out of .helmignore", Severity::Info);
        }
    }
    found
}

/// Whether it has text outside its defines.
fn has_body(sources: &Sources, file: &ChartFile) -> bool {
    file.read(sources).is_ok_and(|file| !file.template().is_blank(&file.template().body))
}
