//! `check`: every rule, over every environment.

mod formats;

use std::collections::HashSet;
use std::path::PathBuf;

use analysis::Diagnostic;
use analysis::rules::{Family, Scope, Severity};
use chart::{Sources, Target};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::arguments::{Check, Format, Shared};
use super::selection::{Reach, Selection};
use super::{Failure, Outcome, terminal};

pub fn run(sources: &Sources, arguments: &Check) -> Outcome {
    rayon::spawn(analysis::prepare_schemas);
    let mut found = match diagnose(sources, &arguments.shared) {
        Err(Failure::Problems(problems)) => {
            let placed =
                problems.iter().map(|problem| analysis::of_failure(sources, problem.clone()));
            placed.collect::<Option<_>>().ok_or(Failure::Problems(problems))?
        }
        found => found?,
    };
    let limit = if arguments.deny_warnings { Severity::Warning } else { Severity::Error };
    let fails = found.iter().any(|diagnostic| diagnostic.severity <= limit);
    let format = arguments.shared.format;
    found.retain(|diagnostic| {
        diagnostic.severity != Severity::Hint
            || arguments.hints
            || matches!(format, Format::Json | Format::Sarif)
    });
    match format {
        Format::Json => terminal::print_json(&formats::json(sources, &found))?,
        Format::Sarif => terminal::print_json(&formats::sarif(sources, &found))?,
        Format::Github => terminal::print(formats::github(sources, &found))?,
        _ => terminal::print(formats::text(sources, &found))?,
    }
    if fails { Err(Failure::Findings) } else { Ok(()) }
}

fn diagnose(sources: &Sources, flags: &Shared) -> Outcome<Vec<Diagnostic>> {
    let selection = Selection::new(sources, flags, Reach::AllEnvironments)?;
    let workspace = &selection.uses[0].workspace;
    if flags.instance.is_some() {
        selection.targets()?;
    }
    let snapshot = selection.snapshot();
    let is_checked = |target: &Target| {
        selection.covers(&target.chart, &target.environment)
            && (flags.instance.is_none() || target.is_at(flags.instance.as_deref()))
            && !(flags.manifests && target.instance().is_some())
    };
    let scope = Scope {
        is_checked: &is_checked,
        environment: (!flags.groups.is_empty()).then(|| selection.uses[0].environment.clone()),
    };

    let mut families: Vec<Vec<PathBuf>> = Vec::new();
    let mut taken = HashSet::<PathBuf>::new();
    for chart in selection.uses.iter().map(|chosen| &chosen.chart) {
        if !taken.contains(chart) {
            // Groups from the command line are shared by the charts that lie side by side.
            let beside = workspace
                .charts
                .iter()
                .filter(|other| scope.environment.is_some() && other.parent() == chart.parent());
            families.push(analysis::show::distinct(
                Family::charts_with(sources, workspace, chart).into_iter().chain(beside.cloned()),
            ));
            taken.extend(families.last().into_iter().flatten().cloned());
        }
    }
    // It draws only on a terminal.
    let style = ProgressStyle::with_template("checking {bar:30} {pos}/{len} charts")
        .expect("the template is valid");
    let progress =
        ProgressBar::new(families.iter().map(Vec::len).sum::<usize>() as u64).with_style(style);
    let check = |charts: Vec<PathBuf>| {
        let count = charts.len() as u64;
        let found = analysis::check(&Family::new(&snapshot, workspace.clone(), charts, &scope));
        progress.inc(count);
        found
    };
    let mut found: Vec<Diagnostic> = families.into_par_iter().flat_map(check).collect();
    let unread = selection
        .unread()
        .filter_map(|problem| Some(sources.file(problem.span?.file)?.path.clone()));
    for path in analysis::show::distinct(unread) {
        found.extend(analysis::without_rendering(&snapshot, &path));
    }
    progress.finish_and_clear();
    Ok(analysis::merged(sources, found))
}
