//! The hover of something that a template reads.

use bstr::ByteSlice;
use template::source_map::Flattener;
use template::syntax::Keyword;
use values::{Span, Step, ValuePath};

use super::{key, markdown};
use crate::explain::explain;
use crate::flow::Shape;
use crate::sightings::Seen;
use crate::symbol::{Home, Setting, TemplateRead};
use crate::{Snapshot, documentation, show};

const MAX_ROWS: usize = 12;

pub fn in_template(snapshot: &Snapshot, symbol: &TemplateRead) -> Vec<String> {
    let expression = symbol.file.slice(symbol.read.expression).to_str_lossy();
    let object = documentation::of_object(&expression).filter(|_| symbol.read.further.is_empty());
    let mut blocks =
        symbol.setting.as_ref().map(|setting| value(snapshot, symbol, setting)).unwrap_or_default();
    if let Some((name, summary)) = object {
        blocks.extend(blocks.is_empty().then(|| format!("**`.{name}`**")));
        blocks.push(summary.into());
    }
    blocks
}

fn value(snapshot: &Snapshot, symbol: &TemplateRead, setting: &Setting) -> Vec<String> {
    let (TemplateRead { file, read, .. }, Setting { chosen, resolved, .. }) = (symbol, setting);
    let sources = &snapshot.sources;
    let target = markdown::text(&resolved.target.name());
    let written = markdown::code(
        &file
            .slice(if read.further.is_empty() { read.expression } else { read.span })
            .to_str_lossy(),
    );
    let keys = setting.keys(snapshot, read);
    let computed = show::group_by(
        setting.seen(&symbol.read).filter(|seen| seen.path.is_none() && read.further.is_empty()),
        |seen| &seen.shown,
    );
    let seen_at = |key: &ValuePath| -> Vec<&Seen> {
        setting
            .seen(&symbol.read)
            .filter(|seen| seen.path.as_ref().is_some_and(|path| path.join(&read.further) == *key))
            .collect()
    };

    let mut blocks = match (&keys[..], &computed[..]) {
        ([], []) => {
            let flow = setting.flow_of(snapshot, read);
            let reason = match read.define.is_some_and(|name| !flow.called.contains(&name))
                && setting.seen(read).next().is_none()
            {
                true => Some("No template calls this helper, so it has no argument.".into()),
                false => not_run(symbol, setting),
            };
            let answer =
                flow.others.get(&read.span).and_then(|shapes| foreseen(shapes)).unwrap_or_default();
            return Vec::from_iter(
                reason.map(|reason| format!("**{written}** {answer}· {target}\n\n{reason}")),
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
            .chain(not_run(symbol, setting))
            .collect();
        }
    };
    let callers = show::distinct(setting.seen(&symbol.read).filter_map(|seen| seen.caller));
    let callers = show::list(
        callers.into_iter().map(|caller| markdown::text(&show::short_place(sources, caller))),
        3,
    );
    blocks.extend((!callers.is_empty()).then(|| format!("Called from {callers}.")));
    blocks.extend(not_run(symbol, setting));
    blocks
}

/// What a read that did not run would be, if the text tells and it is no key.
fn foreseen(shapes: &[Shape]) -> Option<String> {
    let describe = |shape: &Shape| {
        Some(match shape {
            Shape::Absent => "unset".into(),
            Shape::Context(_) => "a chart's context".into(),
            Shape::Object(_, name) => markdown::code(&format!(".{name}")),
            Shape::Dict(entries) if entries.is_empty() => "an empty map".into(),
            Shape::Dict(entries) => format!(
                "a map of {}",
                markdown::text(&show::list(entries.iter().map(|(key, _)| key.lossy()), 8))
            ),
            Shape::List(_) | Shape::Parts(_) => "a list".into(),
            Shape::Text(text) => markdown::code(&show::brief_value(&text.clone().into())),
            Shape::Index(number) => markdown::code(&number.to_string()),
            Shape::Flag(flag) => markdown::code(&flag.to_string()),
            Shape::Dump(key) => format!("the text of {}", markdown::code(&key.to_string())),
            Shape::File(_, name) => format!("the text of {}", markdown::code(&name.to_string())),
            Shape::Key(_) | Shape::Unknown => return None,
        })
    };
    let possible = show::distinct(shapes.iter().map(describe).collect::<Option<Vec<_>>>()?);
    (!possible.is_empty()).then(|| format!("would be {} ", possible.join(", or ")))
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
fn not_run(symbol: &TemplateRead, setting: &Setting) -> Option<String> {
    if setting.seen(&symbol.read).next().is_some() {
        return None;
    }
    let ran = |span: Span| {
        setting
            .sightings
            .seen
            .iter()
            .any(|seen| span.start <= seen.span.start && seen.span.end <= span.end)
    };
    if !setting.sightings.is_whole {
        return Some("The render fails, so this is what the text alone tells.".into());
    }
    if symbol.read.define.is_some_and(|name| !ran(name)) {
        return Some("This target never calls this helper.".into());
    }
    let guards = &symbol.read.guards;
    // A condition of constants leaves no sighting, so the innermost one that did not run is the last resort.
    let skipped = guards.iter().find(|guard| ran(guard.condition) && !ran(guard.block));
    let Some(guard) =
        skipped.or(guards.last().filter(|guard| setting.sightings.ran && !ran(guard.block)))
    else {
        // As when `and` or `or` had its answer already.
        return setting.sightings.ran.then(|| "The render did not need this.".into());
    };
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
