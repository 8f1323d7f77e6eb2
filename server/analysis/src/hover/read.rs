//! The hover of something that a template reads.

use bstr::ByteSlice;
use template::source_map::Flattener;
use template::syntax::Keyword;
use values::{Span, Step, ValuePath};

use super::{key, markdown};
use crate::explain::explain;
use crate::sightings::Seen;
use crate::symbol::{Home, TemplateRead};
use crate::{Snapshot, show};

const MAX_ROWS: usize = 12;

pub fn in_template(snapshot: &Snapshot, symbol: &TemplateRead) -> Vec<String> {
    let TemplateRead { file, read, chosen, resolved, .. } = symbol;
    let sources = &snapshot.sources;
    let target = markdown::text(&resolved.target.name());
    let written = markdown::code(
        &file
            .slice(if read.further.is_empty() { read.expression } else { read.span })
            .to_str_lossy(),
    );
    let keys = symbol.keys(snapshot);
    let computed = show::group_by(
        symbol.seen().filter(|seen| seen.path.is_none() && read.further.is_empty()),
        |seen| &seen.shown,
    );
    let seen_at = |key: &ValuePath| -> Vec<&Seen> {
        symbol
            .seen()
            .filter(|seen| seen.path.as_ref().is_some_and(|path| path.join(&read.further) == *key))
            .collect()
    };

    let mut blocks = match (&keys[..], &computed[..]) {
        ([], []) => {
            return Vec::from_iter(
                not_run(symbol).map(|reason| format!("**{written}** · {target}\n\n{reason}")),
            );
        }
        ([key], []) => {
            let home =
                Home { chosen: chosen.clone(), resolved: resolved.clone(), key: key.clone() };
            key::card(snapshot, &home, &explain(resolved, key), &resolved.target.name())
        }
        ([], [same]) => {
            let answer = same[0]
                .shown
                .as_ref()
                .map_or("is not set".into(), |shown| format!("= {}", markdown::code(shown)));
            let made_from = made_from(snapshot, same[0]);
            let table = (!made_from.is_empty())
                .then(|| key::table_of(sources, resolved, "made from", &made_from));
            [format!("**{written}** {answer} · {target}")].into_iter().chain(table).collect()
        }
        _ => {
            let layered = keys.iter().map(|path| {
                let [value, place] = key::value_and_source(sources, &explain(resolved, path));
                [
                    occasions(snapshot, &seen_at(path)),
                    value,
                    format!("{} {place}", markdown::code_cell(&path.to_string())).trim_end().into(),
                ]
            });
            let others = computed.iter().map(|same| {
                let from = made_from(snapshot, same[0])
                    .into_iter()
                    .map(|key| markdown::code_cell(&key.to_string()));
                [
                    occasions(snapshot, same),
                    same[0].shown.as_deref().map_or("not set".into(), markdown::code_cell),
                    show::list(from, 3),
                ]
            });
            let heading =
                format!("**{written}** has {} values · {target}", keys.len() + computed.len());
            return [
                heading,
                markdown::table(["when", "value", "from"], layered.chain(others), MAX_ROWS),
            ]
            .into_iter()
            .chain(not_run(symbol))
            .collect();
        }
    };
    let callers = show::distinct(symbol.seen().filter_map(|seen| seen.caller));
    let callers = show::list(
        callers.into_iter().map(|caller| markdown::text(&show::short_place(sources, caller))),
        3,
    );
    blocks.extend((!callers.is_empty()).then(|| format!("Called from {callers}.")));
    blocks.extend(not_run(symbol));
    blocks
}

/// The callers and loop turns at which a value was seen.
fn occasions(snapshot: &Snapshot, seen: &[&Seen]) -> String {
    let describe = |(caller, turn): (Option<Span>, Option<&Step>)| {
        let caller = caller.map(|caller| {
            format!("from {}", markdown::text(&show::short_place(&snapshot.sources, caller)))
        });
        let turn = turn.map(|step| {
            format!(
                "turn {}",
                markdown::code_cell(
                    ValuePath(vec![step.clone()]).to_string().trim_matches(['[', ']'])
                )
            )
        });
        caller.into_iter().chain(turn).collect::<Vec<_>>().join(", ")
    };
    show::list(
        show::distinct(seen.iter().map(|seen| (seen.caller, seen.turn.as_ref())))
            .into_iter()
            .map(describe),
        2,
    )
}

fn made_from(snapshot: &Snapshot, seen: &Seen) -> Vec<ValuePath> {
    let texts = snapshot.sources.texts();
    show::distinct(
        seen.cause
            .iter()
            .flat_map(|cause| Flattener::new(&texts).values_of(cause))
            .map(|source| source.key),
    )
}

/// Names the outermost branch around the read that the render did not enter.
fn not_run(symbol: &TemplateRead) -> Option<String> {
    if symbol.seen().next().is_some() {
        return None;
    }
    let ran = |span: Span| {
        symbol
            .sightings
            .seen
            .iter()
            .any(|seen| span.start <= seen.span.start && seen.span.end <= span.end)
    };
    if !symbol.sightings.is_whole {
        return Some("The render fails before it gets here.".into());
    }
    if symbol.read.define.is_some_and(|name| !ran(name)) {
        return Some("This target never calls this helper.".into());
    }
    let guards = &symbol.read.guards;
    // A condition of constants leaves no sighting, so the innermost one that did not run is the last resort.
    let guard = guards
        .iter()
        .find(|guard| ran(guard.condition) && !ran(guard.block))
        .or(guards.last().filter(|_| symbol.sightings.ran))?;
    let state = match (guard.keyword, guard.is_else) {
        (Keyword::If, false) => "false",
        (Keyword::If, true) => "true",
        (_, false) => "empty",
        (_, true) => "not empty",
    };
    let line = symbol.file.lines().number_of(guard.condition.start as usize) + 1;
    Some(format!(
        "This branch did not run: {} on line {line} is {state}.",
        markdown::code(&symbol.file.slice(guard.condition).to_str_lossy())
    ))
}
