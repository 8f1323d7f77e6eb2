//! `render preview --blame`: the causes of each line, as a gutter and as JSON.

use std::ops::Range;

use analysis::show;
use bstr::ByteSlice;
use chart::Sources;
use serde::Serialize;
use template::source_map::{Blame, Source, SourceMap};
use values::Span;

use super::terminal::{Style, styled};

/// The values line up behind the text, unless a line is longer than this.
const VALUES_COLUMN: usize = 56;
const MAX_VALUES_SHOWN: usize = 3;

#[derive(Serialize)]
pub struct Line {
    #[serde(flatten)]
    writer: Place,
    via: Vec<Place>,
    values: Vec<Key>,
    conditions: Vec<Key>,
}

/// Both are null for a key that no layer sets.
#[derive(Serialize)]
struct Place {
    file: Option<String>,
    line: Option<usize>,
}

#[derive(Serialize)]
struct Key {
    key: String,
    #[serde(flatten)]
    place: Place,
}

fn lines(text: &[u8]) -> impl Iterator<Item = Range<usize>> {
    text.lines_with_terminator().scan(0, |start, line| {
        let range = *start..*start + line.strip_suffix(b"\n").unwrap_or(line).len();
        *start += line.len();
        Some(range)
    })
}

pub fn json(sources: &Sources, text: &[u8], map: &SourceMap) -> Vec<Line> {
    let place = |span: Option<Span>| {
        let (file, line) = span.and_then(|span| sources.locate(span)).unzip();
        Place { file, line }
    };
    let keys = |all: Vec<&Source>| {
        all.iter()
            .map(|source| Key {
                key: source.key.to_string(),
                place: place(source.origin.map(|origin| origin.key)),
            })
            .collect()
    };
    let line = |range| {
        let Blame { writer, via, values, conditions } = map.blame(text, range).unwrap_or(Blame {
            writer: Span::NONE,
            via: &[],
            values: Vec::new(),
            conditions: Vec::new(),
        });
        Line {
            writer: place(Some(writer)),
            via: via.iter().map(|call| place(Some(*call))).collect(),
            values: keys(values),
            conditions: keys(conditions),
        }
    };
    lines(text).map(line).collect()
}

/// The writer stands before each line and its values behind it. A condition is named where it starts to hold.
pub fn text(sources: &Sources, text: &[u8], map: &SourceMap) -> String {
    let blamed: Vec<(Range<usize>, Option<Blame>)> =
        lines(text).map(|range| (range.clone(), map.blame(text, range))).collect();
    let writer = |blame: &Option<Blame>| {
        let place = blame
            .as_ref()
            .map(|blame| show::short_place(sources, blame.writer))
            .unwrap_or_default();
        // The heading above names the chart, and every template lies in `templates/`.
        place.split_once("/templates/").map_or(place.clone(), |(_, name)| name.into())
    };
    let writers: Vec<String> = blamed.iter().map(|(_, blame)| writer(blame)).collect();
    let width = writers.iter().map(|writer| writer.chars().count()).max().unwrap_or(0);
    let origin = |source: &&Source| match source.origin {
        Some(origin) => format!("{} ({})", source.key, show::short_place(sources, origin.key)),
        None => format!("{} (not set)", source.key),
    };

    let mut out = String::new();
    let mut holding: &[&Source] = &[];
    for ((range, blame), writer) in blamed.iter().zip(writers) {
        let (values, conditions) =
            blame.as_ref().map_or((&[][..], &[][..]), |blame| (&blame.values, &blame.conditions));
        let new =
            conditions.iter().filter(|condition| !holding.contains(condition)).map(|condition| {
                format!(
                    "{}{}",
                    condition.key,
                    if condition.origin.is_some() { "" } else { " (not set)" }
                )
            });
        let parts = [
            ("←", show::list(values.iter().map(origin), MAX_VALUES_SHOWN)),
            ("given", show::list(new, MAX_VALUES_SHOWN)),
        ];
        let remark: Vec<String> = parts
            .iter()
            .filter(|(_, names)| !names.is_empty())
            .map(|(mark, names)| format!("{mark} {names}"))
            .collect();
        holding = conditions;
        let line = text[range.clone()].trim_end_with(|last| last == '\r').to_str_lossy();
        out += &styled(&format!("{writer:width$} │"), Style::Faint);
        out += &match remark.is_empty() {
            true => format!(" {line}").trim_end().to_string(),
            false => format!(" {line:VALUES_COLUMN$} {}", styled(&remark.join("  "), Style::Faint)),
        };
        out.push('\n');
    }
    out
}
