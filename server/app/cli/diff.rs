//! `diff`: what a change does to every target, and why.

mod formats;

use std::sync::Arc;

use analysis::diff::{Diff, Request, Side, diff};
use analysis::usage::role;
use analysis::{Snapshot, show};
use annotate_snippets::Level;
use chart::render::manifests::Framing;
use chart::{Metadata, Options, Sources};
use rayon::prelude::*;
use template::Chance;
use values::Problem;

use super::arguments::{self, Format, Shared};
use super::selection::{Reach, Selection};
use super::{Failure, Outcome, report, terminal};
use crate::disk::Revision;

pub fn run(sources: &Sources, arguments: &arguments::Diff) -> Outcome {
    let flags = &arguments.shared;
    let is_across = arguments.against_env.is_some();
    let environment =
        flags.env.clone().or((is_across && flags.groups.is_empty()).then(|| "default".into()));
    // A library has no target, but its `Chart.yaml` stands for the charts that use it.
    let is_library = Metadata::of_folder(sources, &sources.absolute(&flags.path))
        .is_ok_and(|it| it.is_library());
    let flags = &Shared {
        path: if is_library { flags.path.join("Chart.yaml") } else { flags.path.clone() },
        ..flags.clone()
    };
    let new_flags = Shared { env: environment, ..flags.clone() };
    let old_flags = match &arguments.against_env {
        Some(name) => Shared { env: Some(name.clone()), groups: Vec::new(), ..flags.clone() },
        None => flags.clone(),
    };
    let path = sources.absolute(&flags.path);
    let (new, lack) = match is_across {
        true => (side(sources, &new_flags)?, None),
        false => side_or_none(sources, &new_flags)?,
    };
    let template = role(sources, &path).is_template().then(|| sources.read(&path).ok()).flatten();
    let is_output =
        |file: &Arc<chart::File>| !chart::render::is_partial(&file.path.to_string_lossy());
    let mut request = Request {
        framing: flags.helm.framing(),
        only: template.filter(is_output).map(|file| file.id),
        shows_secrets: arguments.show_secrets,
        changed_files: Vec::new(),
    };

    let revision = arguments.against.as_deref().or((!is_across).then_some("HEAD"));
    let old = match revision {
        None => side(sources, &old_flags)?,
        Some(name) => {
            let folder = path.ancestors().find(|it| sources.is_folder(it)).unwrap_or(&path);
            let revision = Revision::new(folder, name)?;
            let unread = |path| {
                Problem::new(format!(
                    "the submodule {} is not checked out, so what it held in `{name}` does not show",
                    sources.display(path)
                ))
            };
            report::notes(
                sources,
                &Vec::from_iter(revision.unread_submodules.iter().map(|it| unread(it))),
            );
            request.changed_files.extend(revision.changed_files().cloned());
            // The old side takes over every render that read no changed file.
            new.targets.par_iter().for_each(|target| _ = new.snapshot.render(target));
            in_revision(&sources.seen_on(Arc::new(revision)), &old_flags, name)?
        }
    };
    if let Some(lack) = lack.filter(|_| old.targets.is_empty()) {
        return Err(lack);
    }
    check_patterns(&request.framing, [&new, &old])?;
    let old_name = show::list(revision.into_iter().chain(arguments.against_env.as_deref()), 2);
    let found = diff(&old, &new, &request);
    let fails = report_failures(&found, [&old, &new], &old_name);
    report::notes(sources, &found.notes);
    match flags.format {
        Format::Json => terminal::print_json(&formats::json(&found.changes))?,
        Format::Markdown => terminal::print(formats::markdown(&found, &old_name))?,
        _ => terminal::print(formats::text(&found.changes))?,
    }
    // The process ends here, and freeing every render first would only delay that.
    std::mem::forget((old, new));
    if fails || (arguments.exit_code && !found.changes.is_empty()) {
        Err(Failure::Findings)
    } else {
        Ok(())
    }
}

fn side(sources: &Sources, flags: &Shared) -> Outcome<Side> {
    let selection = Selection::new(sources, flags, Reach::AllEnvironments)?;
    let (targets, problems) = selection.every_target()?;
    let snapshot = selection.snapshot();
    let options = Options { chance: Chance::Uniform(0), ..Options::clone(&snapshot.flags) };
    match problems.is_empty() {
        true => Ok(Side { snapshot: Snapshot { flags: options.into(), ..snapshot }, targets }),
        false => Err(Failure::Problems(problems)),
    }
}

/// Either side may lack the chart, the environment or the instance. It then has no targets, and this says why.
fn side_or_none(sources: &Sources, flags: &Shared) -> Outcome<(Side, Option<Failure>)> {
    match side(sources, flags) {
        Ok(side) => Ok((side, None)),
        Err(Failure::Problems(problems)) if problems.iter().any(|it| it.span.is_some()) => {
            Err(Failure::Problems(problems))
        }
        Err(lack) => {
            let snapshot = Snapshot::new(sources.clone(), Vec::new(), Default::default());
            Ok((Side { snapshot, targets: Vec::new() }, Some(lack)))
        }
    }
}

/// Its errors are shown with the lines that the revision has.
fn in_revision(sources: &Sources, flags: &Shared, name: &str) -> Outcome<Side> {
    side_or_none(sources, flags).map(|(side, _)| side).map_err(|failure| {
        let Failure::Problems(problems) = failure else { return failure };
        let note = |problem: Problem| problem.note(format!("this is the file as of `{name}`"));
        report::conclude(sources, Err(Failure::Problems(problems.into_iter().map(note).collect())));
        Failure::Findings
    })
}

/// A misspelt `--show-only` would pass for "nothing differs".
fn check_patterns(framing: &Framing, sides: [&Side; 2]) -> Outcome {
    for pattern in &framing.show_only {
        let alone = Framing { show_only: vec![pattern.clone()], ..Framing::default() };
        let mut renders = sides
            .iter()
            .flat_map(|side| side.targets.iter().flat_map(|it| side.snapshot.render(it)));
        if !renders
            .any(|it| !it.is_whole || it.outputs.iter().any(|output| alone.shows(&output.path)))
        {
            let problem = Problem::new(format!("no output comes from {pattern}"));
            return Err(problem
                .help("the path starts below the chart, as in templates/service.yaml")
                .into());
        }
    }
    Ok(())
}

/// Says whether the new side has a failure of its own.
fn report_failures(found: &Diff, sides: [&Side; 2], old_name: &str) -> bool {
    let alike = show::group_by(&found.failures, |it| {
        (it.is_in_new, it.is_shared, it.diagnostic.span, &it.diagnostic.problem.message)
    });
    for same in &alike {
        let (first, targets) = (same[0], show::targets(same.iter().map(|it| &it.target)));
        let (level, extent) = match (first.is_in_new, first.is_shared) {
            (_, true) => (Level::WARNING, "on both sides".into()),
            (true, _) => (Level::ERROR, "now".into()),
            (false, _) => (Level::WARNING, format!("in `{old_name}`")),
        };
        let problem = first
            .diagnostic
            .problem
            .clone()
            .note(format!("{targets} fails {extent}, so the comparison is not complete"));
        let sources = &sides[usize::from(first.is_in_new)].snapshot.sources;
        let (title, has_colour) = (
            level.primary_title(problem.message.trim_end()),
            terminal::has_colour(&std::io::stderr()),
        );
        terminal::note(
            &(report::describe(sources, title, &problem, &first.diagnostic.hidden, has_colour)
                + "\n"),
        );
    }
    found.failures.iter().any(|it| it.is_in_new && !it.is_shared)
}
