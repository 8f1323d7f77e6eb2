//! The hover of something that a template reads.

use bstr::ByteSlice;
use template::syntax::Keyword;

use super::{key, markdown};
use crate::explain::explain;
use crate::symbol::{Home, TemplateRead};
use crate::{Snapshot, show};

const MAX_ROWS: usize = 12;

pub fn in_template(snapshot: &Snapshot, symbol: &TemplateRead) -> Vec<String> {
    let TemplateRead { file, read, chosen, resolved, .. } = symbol;
    let target = resolved.target.name();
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

    let mut blocks = match (&keys[..], &computed[..]) {
        ([], []) => return Vec::new(),
        ([key], []) => {
            let home =
                Home { chosen: chosen.clone(), resolved: resolved.clone(), key: key.clone() };
            key::card(snapshot, &home, &explain(resolved, key), &target)
        }
        ([], [same]) => {
            let answer = same[0]
                .shown
                .as_ref()
                .map_or("is not set".into(), |shown| format!("= {}", markdown::code(shown)));
            vec![format!("**{written}** {answer} · {}", markdown::text(&target))]
        }
        _ => {
            let layered = keys.iter().map(|path| {
                let [value, from] =
                    key::value_and_source(&snapshot.sources, &explain(resolved, path));
                [markdown::code_cell(&path.to_string()), value, from]
            });
            let others = computed.iter().map(|same| {
                [
                    String::new(),
                    same[0].shown.as_deref().map_or("not set".into(), markdown::code_cell),
                    String::new(),
                ]
            });
            let heading = format!(
                "**{written}** has {} values · {}",
                keys.len() + computed.len(),
                markdown::text(&target)
            );
            vec![heading, markdown::table(["key", "value", ""], layered.chain(others), MAX_ROWS)]
        }
    };
    blocks.extend(not_run(symbol));
    blocks
}

/// Names the outermost branch around the read that the render did not enter.
fn not_run(symbol: &TemplateRead) -> Option<String> {
    if symbol.seen().next().is_some() {
        return None;
    }
    let ran = |span: values::Span| {
        symbol
            .sightings
            .seen
            .iter()
            .any(|seen| span.start <= seen.span.start && seen.span.end <= span.end)
    };
    let guard =
        symbol.read.guards.iter().find(|guard| ran(guard.condition) && !ran(guard.block))?;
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
