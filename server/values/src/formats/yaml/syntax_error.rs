//! Turns libyaml's account of its own state into what the author most likely got wrong.

use bstr::ByteSlice;

use super::fault::{QUOTE_IT, QUOTE_TEMPLATE};
use super::libyaml::{Error, Stage};
use super::source::Source;
use crate::Problem;

pub fn explain(source: &Source, error: &Error) -> Problem {
    let text = source.text();
    let character = |offset: usize| {
        let start = offset.min(text.trim_ascii_end().len());
        source.span(start..start + bstr::decode_utf8(&text[start..]).1)
    };
    let (before, after) = text.split_at(error.at.offset.min(text.len()));
    let line = &before[before.rfind_byte(b'\n').map_or(0, |end| end + 1)..];
    let start = error.context.map_or(error.at.offset, |(_, start)| start.offset);
    let here = |message: &str| Problem::at(character(error.at.offset), message);
    let at_start = |message: &str| Problem::at(character(start), message);
    let opened = |problem: Problem, what: &str| match error.context {
        Some(_) => problem.related(character(start), format!("the {what} starts here")),
        None => problem,
    };
    let holds_template = |line: &[u8]| {
        let first = line.split_once_str(": ").map_or(line, |(_, value)| value);
        first.trim_start_with(|c| c == ' ' || c == '-').starts_with(b"{{")
    };
    // It looks like a space but separates nothing, and the parser stumbles only a line later.
    let line_start = before.len() - line.len();
    let near = text[..line_start].trim_ascii_end().rfind_byte(b'\n').map_or(0, |end| end + 1);
    let near_end = after.find_byte(b'\n').map_or(text.len(), |length| before.len() + length);
    let indented =
        |offset: &usize| matches!(text[..*offset].last(), None | Some(b':' | b'-' | b' ' | b'\n'));
    if let Some(offset) =
        text[near..near_end].find_iter("\u{a0}").map(|offset| near + offset).find(indented)
    {
        return Problem::at(
            character(offset),
            "this is a no-break space, which YAML takes for a letter",
        )
        .help("replace it with a plain space");
    }
    match error.problem {
        "control characters are not allowed" if after.starts_with(b"\0") => {
            here("YAML cannot hold a zero byte").help("if the file is UTF-16, save it as UTF-8")
        }
        "control characters are not allowed" => here("YAML cannot hold this control character")
            .help("remove it, or write it as an escape in double quotes"),
        _ if error.stage == Stage::Decoding => {
            here("the text is not valid UTF-8").help("save the file as UTF-8")
        }
        _ if after.starts_with(b"\t") => {
            here("YAML cannot be indented with a tab").help("indent with spaces")
        }
        problem if holds_template(&[line, &after[..after.len().min(2)]].concat()) => {
            here(problem).help(QUOTE_TEMPLATE)
        }
        "found character that cannot start any token" => {
            here("a value cannot start with this character").help(QUOTE_IT)
        }
        "mapping values are not allowed in this context" => here("a key cannot start here")
            .help("check this line's indentation, or quote text that holds `: `"),
        "block sequence entries are not allowed in this context" => {
            here("a list item cannot start here").help("move it to a line of its own")
        }
        "could not find expected ':'" => at_start("expected `:` after this key")
            .help("write `key: value`, or indent the line if it continues the one above"),
        "did not find expected key" => opened(here("expected a key"), "map")
            .help("line up the keys of a map, and put a whole value inside its quotes"),
        "did not find expected '-' indicator" => {
            opened(here("expected a list item"), "list").help("line up the dashes of a list")
        }
        problem if problem.contains("','") && after.starts_with(b"?") => {
            here("between brackets, Helm ends unquoted text at `?`").help(QUOTE_IT)
        }
        "did not find expected ',' or ']'" => opened(here("expected `,` or `]`"), "list"),
        "did not find expected ',' or '}'" => opened(here("expected `,` or `}`"), "map"),
        "did not find expected node content" => here("expected a value"),
        "found unexpected end of stream" | "found unexpected document indicator" => {
            at_start("this quote is never closed").help("add the closing quote")
        }
        "found unknown escape character" => here("unknown escape in double quotes")
            .help("write `\\\\` for a backslash, or use single quotes"),
        "did not find expected alphabetic or numeric character" => {
            at_start("an anchor's name may hold only letters, digits, `-` and `_`")
                .help("quote text that starts with `*` or `&`")
        }
        "found incompatible YAML document" => {
            here("Helm reads only YAML 1.1").help("remove the `%YAML` line")
        }
        problem => here(problem),
    }
}
