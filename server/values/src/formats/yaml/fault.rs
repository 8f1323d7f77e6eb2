//! Why a text is not YAML, in our words and in Helm's, which `fromYaml` hands to the chart.

use bstr::ByteSlice;

use super::libyaml::{Error, Stage};
use super::source::Source;
use super::syntax_error::explain;
use crate::{Content, Node, Problem, Span, Text, float};

pub const QUOTE_IT: &str = "put the text in quotes";
pub const QUOTE_TEMPLATE: &str = "`{{` starts a map in YAML; put a template in quotes: '{{ ... }}'";

pub struct Fault(Box<Wordings>);

struct Wordings {
    problem: Problem,
    helm: String,
    syntax: Option<Error>,
    stops_parser: bool,
}

impl Fault {
    #[cold]
    fn new(problem: Problem, helm: impl Into<String>) -> Fault {
        Fault(Box::new(Wordings { problem, helm: helm.into(), syntax: None, stops_parser: false }))
    }

    pub fn helm_wording(&self) -> String {
        format!("error converting YAML to JSON: {}", self.0.helm)
    }

    fn stopping(mut self) -> Fault {
        self.0.stops_parser = true;
        self
    }

    /// Whether Helm finds it while parsing, and not afterwards, when it gives the nodes meaning.
    pub fn stops_parser(&self) -> bool {
        self.0.stops_parser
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
        let problem = explain(source, &error);
        Fault(Box::new(Wordings { problem, helm, syntax: Some(error), stops_parser: true }))
    }

    pub fn unknown_anchor(alias: Span, name: &Text) -> Fault {
        let problem = Problem::at(alias, format!("unknown anchor `{name}`")).help(format!(
            "define `&{name}` further up in this document, or quote text that starts with `*`"
        ));
        Fault::new(problem, format!("yaml: unknown anchor '{name}' referenced")).stopping()
    }

    pub fn circular_alias(alias: Span, name: &Text) -> Fault {
        let problem = Problem::at(alias, format!("the anchor `{name}` contains itself"));
        Fault::new(problem, format!("yaml: anchor '{name}' value contains itself"))
    }

    pub fn excessive_aliasing(alias: Span) -> Fault {
        let problem = Problem::at(
            alias,
            "aliases expand to too many values; Helm's limit is 99 copies in 100",
        )
        .help("nest fewer aliases inside anchors");
        Fault::new(problem, "yaml: document contains excessive aliasing")
    }

    pub fn too_much_copied(alias: Span) -> Fault {
        let message =
            format!("aliases copy more than the limit of {} MiB", crate::work::MAX_TEXT >> 20);
        Fault::new(Problem::at(alias, message), "yaml: document contains excessive aliasing")
    }

    pub fn too_deep(span: Span) -> Fault {
        let helm = format!("yaml: exceeded max depth of {}", crate::MAX_DEPTH);
        Fault::new(crate::formats::too_deep().or_at(span), helm).stopping()
    }

    pub fn too_many_values(span: Span, limit: usize) -> Fault {
        let message = format!("the document holds more than the limit of {limit} keys and values");
        // `fromYaml` would hand the error to the chart, and go on.
        Fault::new(crate::work::give_up(Problem::at(span, &message)), message).stopping()
    }

    pub fn duplicate_key(name: &Text, first: Span, second: Span) -> Fault {
        let problem = Problem::at(second, format!("the key `{name}` is set twice"))
            .related(first, "first set here")
            .help("keep one of the two; a key that `<<` merges in counts too");
        Fault::new(problem, format!("yaml: key {name:?} already set in map"))
    }

    pub fn unusable_key(key: &Node, value: Option<&Node>) -> Fault {
        let value = value.filter(|value| !value.is_null()).map_or("<nil>".into(), go_syntax);
        let unsupported = |key: &str| format!("unsupported map key of type: {key}, value: {value}");
        let at = |message: String| Problem::at(key.origin.key, message);
        let (problem, help, helm) = match &key.content {
            Content::Null => {
                (at("a key cannot be null".into()), QUOTE_IT, unsupported("%!s(<nil>), key: <nil>"))
            }
            Content::Int(int) => (
                at(format!("the number {int} is too large for a key")),
                QUOTE_IT,
                unsupported(&format!("uint64, key: {:#x}", int.wide())),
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
