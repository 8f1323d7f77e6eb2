//! `owners`: which fields of the live objects stay, go or conflict in the next upgrade.

use std::path::Path;
use std::sync::Arc;

use analysis::owners::{Fate, Prediction, Request, live_at, live_in, owners, releases};
use analysis::{Diagnostic, show};
use annotate_snippets::Level;
use chart::{Environment, Sources, Target};
use serde::Serialize;
use serde_json::value::RawValue;
use values::Problem;

use super::arguments::{self, Format, Shared};
use super::selection::{Reach, Selection, standard_input};
use super::terminal::{self, Style, styled};
use super::{Failure, Outcome, report};

pub fn run(sources: &Sources, arguments: &arguments::Owners) -> Outcome {
    let flags = &arguments.shared;
    // One file shows one cluster, so it is compared with one environment.
    let env = flags.env.clone().or(flags.groups.is_empty().then(|| Environment::DEFAULT.into()));
    let flags = Shared { env, manifests: true, ..flags.clone() };
    let selection = Selection::new(sources, &flags, Reach::OneEnvironment)?;
    let (mut targets, problems) = selection.every_target()?;
    if !problems.is_empty() {
        return Err(Failure::Problems(problems));
    }
    if targets.is_empty() {
        return Err(
            Problem::new(format!("{} has no release", sources.display(&selection.path))).into()
        );
    }
    let given = match arguments.live.as_deref() {
        Some(path) if path == Path::new("-") => {
            let name = "standard input";
            Some(Arc::new(live_in(&sources.adopt(name, standard_input()?), name)?))
        }
        path => path.map(|path| live_at(sources, &sources.absolute(path))).transpose()?,
    };
    targets.retain(|target| given.is_some() || target.environment.live.is_some());
    if targets.is_empty() {
        return Err(Failure::Usage(Problem::new("name the cluster's objects with --live FILE").help(
            "save them with `kubectl get … -o yaml --show-managed-fields`, or pipe them to `--live -`",
        )));
    }

    let snapshot = selection.snapshot();
    let request = Request {
        manager: arguments.field_manager.as_deref(),
        is_server_side: flags.helm.server_side,
    };
    let (mut found, mut matched, mut known, mut fails) = (Vec::new(), 0, Vec::new(), false);
    for mut target in targets {
        let live = match (&given, &target.environment.live) {
            (Some(live), _) => live.clone(),
            (_, Some((path, _))) => live_at(sources, path)?,
            _ => continue,
        };
        let releases = releases(&live);
        assume_release(&mut target, &releases, flags.helm.release_name.as_deref());
        known.extend(releases.iter().map(|[name, namespace]| format!("{name} in {namespace}")));
        match owners(&snapshot, &target, &live, &request) {
            Ok(report) => {
                report::notes(sources, &report.notes);
                matched += report.matched;
                found.push((target, report.predictions));
            }
            Err(failures) => {
                failures.iter().for_each(|failure| report_failure(sources, failure));
                fails = true;
            }
        }
    }
    if matched == 0 {
        return Err(if fails { Failure::Findings } else { no_match(known).into() });
    }
    match flags.format {
        Format::Json => terminal::print_json(&json(sources, &found))?,
        _ => terminal::print(text(sources, &found, matched))?,
    }
    let conflicts = found.iter().flat_map(|it| &it.1).any(|it| it.fate == Fate::Conflicts);
    if fails || conflicts { Err(Failure::Findings) } else { Ok(()) }
}

/// Names depend on the release's name and namespace. If the objects leave no doubt, they tell both.
fn assume_release(target: &mut Target, releases: &[[&str; 2]], asked: Option<&str>) {
    let environment = Arc::make_mut(&mut target.environment);
    let asked = asked.or(environment.release_name.as_deref());
    let fitting = releases.iter().filter(|[name, _]| asked.is_none_or(|asked| asked == *name));
    if let [[name, namespace]] = Vec::from_iter(fitting)[..] {
        environment.release_name.get_or_insert(name.to_string());
        environment.namespace.get_or_insert(namespace.to_string());
    }
}

fn no_match(releases: Vec<String>) -> Problem {
    let problem = Problem::new("none of the live objects can be compared with a rendered resource")
        .help("check --release-name, --namespace and --env");
    match releases.is_empty() {
        true => problem,
        false => {
            problem.note(format!("their releases: {}", show::list(show::distinct(releases), 10)))
        }
    }
}

fn report_failure(sources: &Sources, failure: &Diagnostic) {
    let Diagnostic { problem, hidden, .. } = failure;
    let title = Level::ERROR.primary_title(problem.message.trim_end());
    let has_colour = terminal::has_colour(&std::io::stderr());
    terminal::note(&(report::describe(sources, title, problem, hidden, has_colour) + "\n"));
}

fn text(sources: &Sources, found: &[(Target, Vec<Prediction>)], matched: usize) -> String {
    let mut lines = Vec::new();
    for (target, predictions) in found.iter().filter(|(_, predictions)| !predictions.is_empty()) {
        lines.push(styled(&target.name(), Style::Strong));
        for same in predictions
            .chunk_by(|a, b| (&a.kind, &a.namespace, &a.name) == (&b.kind, &b.namespace, &b.name))
        {
            lines.push(styled(&format!("  {}/{}", same[0].kind, same[0].name), Style::Strong));
            for Prediction { fate, problem, cause, .. } in same {
                let style = if *fate == Fate::Conflicts { Style::Removed } else { Style::Plain };
                lines.push(styled(&format!("    {}", problem.message), style));
                let cause = cause.iter().map(|(key, span)| {
                    let subject = key.as_ref().map_or("the line".into(), ToString::to_string);
                    format!("because of {subject} at {}", show::place(sources, *span))
                });
                let details = cause.chain(problem.help.clone());
                lines.extend(details.map(|line| styled(&format!("      {line}"), Style::Faint)));
            }
        }
    }
    if lines.is_empty() {
        lines.push(format!(
            "nothing found in {matched} object{}",
            if matched == 1 { "" } else { "s" }
        ));
    }
    lines.join("\n") + "\n"
}

#[derive(Serialize)]
struct Item<'p> {
    target: String,
    kind: &'p str,
    namespace: &'p str,
    name: &'p str,
    field: &'p str,
    outcome: &'static str,
    owners: Vec<Owner<'p>>,
    live: Box<RawValue>,
    rendered: Box<RawValue>,
    key: Option<String>,
    file: Option<String>,
    line: Option<usize>,
    advice: Option<&'p str>,
}

#[derive(Serialize)]
struct Owner<'p> {
    manager: &'p str,
    operation: &'static str,
    subresource: Option<&'p str>,
}

fn json<'p>(sources: &Sources, found: &'p [(Target, Vec<Prediction>)]) -> Vec<Item<'p>> {
    let item = |target: &Target, it: &'p Prediction| {
        let (file, line) = it.cause.as_ref().and_then(|(_, span)| sources.locate(*span)).unzip();
        let owners = it.owners.iter().map(|owner| Owner {
            manager: &owner.name,
            operation: owner.operation(),
            subresource: Some(owner.subresource.as_str()).filter(|it| !it.is_empty()),
        });
        Item {
            target: target.name(),
            kind: &it.kind,
            namespace: &it.namespace,
            name: &it.name,
            field: &it.field,
            outcome: it.fate.name(),
            owners: owners.collect(),
            live: terminal::json_value(it.live.as_ref()),
            rendered: terminal::json_value(it.rendered.as_ref()),
            key: it.cause.as_ref().and_then(|(key, _)| Some(key.as_ref()?.to_string())),
            file,
            line,
            advice: it.problem.help.as_deref(),
        }
    };
    found.iter().flat_map(|(target, all)| all.iter().map(move |it| item(target, it))).collect()
}
