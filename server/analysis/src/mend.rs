//! Keeps answers coming while a YAML file is half-typed, by leaving out the lines that do not load.

use std::path::Path;

use bstr::ByteSlice;
use chart::sources::{Change, Storage};
use values::{Problem, ProblemKind, Span};

use crate::Snapshot;
use crate::symbol::LENIENT;

const MAX_LINES_LEFT_OUT: usize = 8;

/// A snapshot in which the targets of `path` load, if a few blank lines achieve that, and the
/// places of those lines. Every offset stays as it was.
pub fn mended(snapshot: &Snapshot, path: &Path) -> (Snapshot, Vec<Span>) {
    let mut current = snapshot.clone();
    let mut left_out = Vec::new();
    while let Some(problem) = obstacle(&current, path) {
        let Some((change, line)) =
            leave_out(&current, &problem).filter(|_| left_out.len() < MAX_LINES_LEFT_OUT)
        else {
            return (snapshot.clone(), Vec::new());
        };
        current.sources = current.sources.updated([change]);
        left_out.push(line);
    }
    (current, left_out)
}

fn obstacle(snapshot: &Snapshot, path: &Path) -> Option<Problem> {
    let load = || {
        snapshot.uses(path)?.first().map_or(Ok(()), |chosen| {
            snapshot.resolve(&snapshot.targets(chosen, path)?[0]).map(drop)
        })
    };
    let broken = || {
        let (file, workspaces) =
            (snapshot.sources.read(path).ok()?, snapshot.workspaces(path).ok()?);
        let is_here = |it: &&Problem| {
            it.kind == ProblemKind::BrokenDeclaration
                && it.span.is_some_and(|span| span.file == file.id)
        };
        workspaces.first()?.declared.unread.iter().find(is_here).cloned()
    };
    broken().or_else(|| load().err())
}

fn leave_out(snapshot: &Snapshot, problem: &Problem) -> Option<(Change, Span)> {
    let span = problem.span?;
    let file = snapshot.sources.file(span.file).filter(|file| file.storage == Storage::Disk)?;
    let lines = file.lines();
    let blank = |number: usize| {
        let mut text = file.text().to_vec();
        text[lines.range(number)].fill(b' ');
        text
    };
    // A parser often stumbles only on the line after the one that is unfinished.
    let is_written = |number: &usize| {
        !lines.text(*number).trim().is_empty() && !lines.text(*number).trim().starts_with(b"#")
    };
    let candidates: Vec<usize> =
        (0..=lines.number_of(span.start as usize)).rev().filter(is_written).take(2).collect();
    let opener = problem
        .related
        .iter()
        .filter(|(place, _)| place.file == file.id)
        .map(|(place, _)| lines.number_of(place.start as usize));
    let parses = |number: &usize| {
        let documents = values::formats::yaml::read_documents(file.id, &blank(*number), LENIENT);
        documents.iter().all(|document| document.as_ref().is_ok_and(values::Node::is_map))
    };
    let number =
        candidates.iter().copied().chain(opener).find(parses).or(candidates.first().copied())?;
    Some((
        Change::Edited(file.path.clone(), blank(number).into()),
        Span::new(file.id, lines.range(number)),
    ))
}
