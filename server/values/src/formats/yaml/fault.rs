//! Why a text is not YAML, in our words and in Helm's, which `fromYaml` hands to the chart.

use bstr::ByteSlice;

use super::events::Source;
use super::libyaml::{Error, Stage};
use crate::{Content, Node, Problem, Span, Text, float};

const QUOTE_IT: &str = "put the text in quotes";
const QUOTE_TEMPLATE: &str = "`{{` starts a map in YAML; put a template in quotes: '{{ ... }}'";

pub struct Fault(Box<Wordings>);

struct Wordings {
    problem: Problem,
    helm: String,
    syntax: Option<Error>,
}

impl Fault {
    #[cold]
    fn new(problem: Problem, helm: impl Into<String>) -> Fault {
        Fault(Box::new(Wordings { problem, helm: helm.into(), syntax: None }))
    }

    pub fn helm_wording(&self) -> String {
        format!("error converting YAML to JSON: {}", self.0.helm)
    }

    pub fn syntax_error(&self) -> Option<&Error> {
        self.0.syntax.as_ref()
    }

    #[cold]
    pub fn syntax(source: &Source, error: Error) -> Fault {
        // Helm counts lines from 1 only in its scanner, and takes line 0 for none.
        let line = match (error.at.line, error.context) {
            (0, Some((_, start))) => start.line,
            (line @ 1.., _) if error.stage == Stage::Scanning => line + 1,
            (line, _) => line,
        };
        let place = if line == 0 { String::new() } else { format!("line {line}: ") };
        let helm = format!("yaml: {place}{}", error.problem);
        Fault(Box::new(Wordings { problem: explain(source, &error), helm, syntax: Some(error) }))
    }

    pub fn unknown_anchor(alias: Span, name: &Text) -> Fault {
        let problem = Problem::at(alias, format!("unknown anchor `{name}`")).help(format!(
            "define `&{name}` further up in this document, or quote text that starts with `*`"
        ));
        Fault::new(problem, format!("yaml: unknown anchor '{name}' referenced"))
    }

    pub fn circular_alias(alias: Span, name: &Text) -> Fault {
        let problem = Problem::at(alias, format!("the anchor `{name}` contains itself"));
        Fault::new(problem, format!("yaml: anchor '{name}' value contains itself"))
    }

    pub fn excessive_aliasing(alias: Span) -> Fault {
        let problem = Problem::at(alias, "aliases expand to too many values")
            .help("nest fewer aliases inside anchors");
        Fault::new(problem, "yaml: document contains excessive aliasing")
    }

    pub fn too_deep(span: Span) -> Fault {
        let helm = format!("yaml: exceeded max depth of {}", crate::MAX_DEPTH);
        Fault::new(crate::formats::too_deep().or_at(span), helm)
    }

    pub fn duplicate_key(name: &Text, first: Span, second: Span) -> Fault {
        let problem = Problem::at(second, format!("the key `{name}` is set twice"))
            .related(first, "first set here")
            .help("keep one of the two; a key that `<<` merges in counts too");
        Fault::new(problem, format!("yaml: key {name:?} already set in map"))
    }

    pub fn unusable_key(key: &Node) -> Fault {
        let at = |message: String| Problem::at(key.origin.key, message);
        let (problem, help, helm) = match &key.content {
            Content::Null => (
                at("a key cannot be null".into()),
                QUOTE_IT,
                "unsupported map key of type: %!s(<nil>), key: <nil>".into(),
            ),
            Content::Int(int) => (
                at(format!("the number {int} is too large for a key")),
                QUOTE_IT,
                format!("unsupported map key of type: uint64, key: {:#x}", int.wide()),
            ),
            _ => (
                at(format!("a key cannot be {}", key.described())),
                if key.is_map() { QUOTE_TEMPLATE } else { QUOTE_IT },
                format!("yaml: invalid map key: {}", go_syntax(key)),
            ),
        };
        Fault::new(problem.help(help), helm)
    }

    pub fn unmergeable(value: &Node) -> Fault {
        let message = format!("`<<` cannot merge {}", value.described());
        let problem = Problem::at(value.origin.key, message)
            .help("give it a map, an alias of a map, or a list of those in brackets");
        Fault::new(problem, "yaml: map merge requires map or sequence of maps as the value")
    }

    pub fn wrong_tag(span: Span, text: &[u8], found: &str, tag: &[u8]) -> Fault {
        let (text, tag) = (text.as_bstr(), tag.as_bstr());
        let problem = Problem::at(span, format!("`{text}` does not fit its tag `!!{tag}`"))
            .help("correct the value, or remove the tag");
        Fault::new(problem, format!("yaml: cannot decode !!{found} `{text}` as a !!{tag}"))
    }

    pub fn bad_binary(span: Span) -> Fault {
        let problem = Problem::at(span, "a `!!binary` value must be base64");
        Fault::new(problem, "yaml: !!binary value contains invalid base64 data")
    }

    pub fn not_finite(span: Span, number: f64) -> Fault {
        let problem = Problem::at(span, "`.inf` and `.nan` cannot be loaded")
            .note("values pass through JSON, which has no such numbers")
            .help(QUOTE_IT);
        Fault::new(problem, format!("json: unsupported value: {}", float::shortest(number)))
    }
}

impl From<Fault> for Problem {
    fn from(fault: Fault) -> Problem {
        fault.0.problem
    }
}

/// As Go's `%#v` prints what its YAML library decoded.
fn go_syntax(node: &Node) -> String {
    match &node.content {
        Content::Null => "interface {}(nil)".into(),
        Content::Bool(flag) => flag.to_string(),
        Content::Int(int) => int.to_string(),
        Content::Float(number) => float::shortest(*number),
        Content::Number(text) | Content::Str(text) => format!("{text:?}"),
        Content::List(items) => {
            let items: Vec<_> = items.iter().map(go_syntax).collect();
            format!("[]interface {{}}{{{}}}", items.join(", "))
        }
        Content::Map(table) => {
            let entry = |(key, node): &(Text, Node)| format!("{key:?}:{}", go_syntax(node));
            let entries: Vec<_> = table.entries().iter().map(entry).collect();
            format!("map[interface {{}}]interface {{}}{{{}}}", entries.join(", "))
        }
    }
}

/// Turns libyaml's account of its own state into what the author most likely got wrong.
fn explain(source: &Source, error: &Error) -> Problem {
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
    match error.problem {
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
        problem => here(problem),
    }
}
