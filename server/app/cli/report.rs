//! Prints problems with the lines that they are about.

use std::ops::Range;
use std::process::ExitCode;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet, Title};
use chart::Sources;
use values::{Problem, Span};

use super::{Failure, Outcome, terminal};

/// More errors than this mostly repeat each other.
const MAX_SHOWN: usize = 20;

pub fn conclude(sources: &Sources, outcome: Outcome) -> ExitCode {
    let (problems, status) = match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Findings) => return ExitCode::FAILURE,
        Err(Failure::Usage(problem)) => (vec![problem], 2),
        Err(Failure::Problems(problems)) => (problems, 1),
    };
    errors(sources, problems);
    ExitCode::from(status)
}

fn errors(sources: &Sources, problems: Vec<Problem>) {
    let distinct = distinct(problems);
    for problem in distinct.iter().take(MAX_SHOWN) {
        let title = Level::ERROR.primary_title(problem.message.trim_end());
        terminal::note(
            &(describe(sources, title, problem, &[], terminal::has_colour(&std::io::stderr()))
                + "\n"),
        );
    }
    if distinct.len() > MAX_SHOWN {
        terminal::note(&format!("and {} more errors", distinct.len() - MAX_SHOWN));
    }
}

/// One line each, since they come with every successful run.
pub fn notes<'p>(sources: &Sources, notes: impl IntoIterator<Item = &'p Problem>) {
    for same in analysis::show::group_by(notes, |note| note.message.clone()) {
        let help = same[0].help.as_ref().map_or(String::new(), |help| format!("; {help}"));
        let place = analysis::show::distinct(
            same.iter().filter_map(|it| Some(analysis::show::place(sources, it.span?))),
        );
        let place =
            if place.is_empty() { String::new() } else { analysis::show::list(place, 3) + ": " };
        terminal::note(&terminal::styled(
            &format!("note: {place}{}{help}", same[0].message),
            terminal::Style::Plain,
        ));
    }
}

/// A mistake that breaks many targets is shown once, for the first of them.
fn distinct(problems: Vec<Problem>) -> Vec<Problem> {
    let merge = |mut same: Vec<Problem>| {
        let others = same.len() - 1;
        let mut first = same.swap_remove(0);
        if let Some(target) = first.notes.last_mut().filter(|_| others > 0) {
            target.push_str(&format!(", and {others} more"));
        }
        first
    };
    analysis::show::group_by(problems, |problem| (problem.span, problem.message.clone()))
        .into_iter()
        .map(merge)
        .collect()
}

/// A line is cut where one of `hidden` starts.
pub fn describe(
    sources: &Sources,
    title: Title,
    problem: &Problem,
    hidden: &[Span],
    has_colour: bool,
) -> String {
    let primary = problem.span.map(|span| (span, None, AnnotationKind::Primary));
    let related = problem
        .related
        .iter()
        .map(|(span, label)| (*span, Some(terminal::harmless(label)), AnnotationKind::Context));
    let mut group = Group::with_title(title);
    for (span, label, kind) in primary.into_iter().chain(related) {
        if let Some(Excerpt { path, line, text, marked }) = excerpt(sources, span, hidden) {
            group = group.element(
                Snippet::source(text)
                    .path(terminal::harmless(&path))
                    .line_start(line)
                    .annotation(kind.span(marked).label(label)),
            );
        }
    }
    let notes = problem.notes.iter().map(|note| (Level::NOTE, note));
    for (level, text) in notes.chain(problem.help.iter().map(|help| (Level::HELP, help))) {
        group = group.element(level.message(terminal::styled(text, terminal::Style::Plain)));
    }
    let renderer = if has_colour { Renderer::styled() } else { Renderer::plain() };
    terminal::past_ascii_replaced(renderer.render(&[group]), |_| char::REPLACEMENT_CHARACTER.into())
}

struct Excerpt {
    path: String,
    line: usize,
    text: String,
    marked: Range<usize>,
}

/// The first line of the span, which need not be valid UTF-8.
fn excerpt(sources: &Sources, span: Span, hidden: &[Span]) -> Option<Excerpt> {
    let (file, (path, line)) = sources.file(span.file).zip(sources.locate(span))?;
    let mut whole = file.lines().range(line - 1);
    let cuts =
        hidden.iter().filter(|hidden| hidden.file == file.id).map(|hidden| hidden.start as usize);
    let cut = cuts.filter(|cut| whole.contains(cut)).min();
    whole.end = cut.unwrap_or(whole.end);
    let [start, end] =
        [span.start, span.end].map(|offset| (offset as usize).clamp(whole.start, whole.end));
    let [before, marked, after] = [whole.start..start, start..end, end..whole.end]
        .map(|part| String::from_utf8_lossy(&file.text()[part]));
    Some(Excerpt {
        path,
        line,
        marked: before.len()..before.len() + marked.len(),
        text: [&*before, &marked, &after, cut.map_or("", |_| analysis::Diagnostic::HIDDEN)]
            .concat(),
    })
}
