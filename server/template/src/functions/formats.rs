//! Functions that read and write YAML, JSON and TOML.

use values::formats::json::{self, Style};
use values::formats::{toml, yaml};
use values::{
    Content, Draft, FileId, List, ListType, Map, MapType, Node, Problem, Result, Text, Value,
};

use super::Family;
use crate::Runtime;
use crate::function::{Function, Traced, function};
use crate::time::{Location, Time, Zone};

pub const FAMILIES: &[Family] = &[Family { title: "YAML, JSON and TOML", functions: FORMATS }];

const FORMATS: &[Function] = &[
    function!("toYaml" => to_yaml(value), "The value as YAML without a final newline, or the empty string if it cannot be written."),
    function!("mustToYaml" => must_to_yaml(value), "As `toYaml`, but fails if the value cannot be written."),
    function!("toYamlPretty" => to_yaml_pretty(value), "The value as YAML with indented lists and no folded lines. Large numbers get an exponent."),
    function!("fromYaml" => from_yaml(runtime, text), "Reads a YAML map. On failure the result holds the message under `Error`."),
    function!("fromYamlArray" => from_yaml_array(runtime, text), "Reads a YAML list. On failure the message is the only element."),
    function!("toJson" => to_json(value), "The value as JSON on one line, with `<`, `>` and `&` escaped, or the empty string if it cannot be written."),
    function!("mustToJson" => must_to_json(value), "As `toJson`, but fails if the value cannot be written."),
    function!("toRawJson" => to_raw_json(value), "The value as JSON on one line, with `<`, `>` and `&` as they are."),
    function!("mustToRawJson" => to_raw_json(value), "The same as `toRawJson`, which also fails if the value cannot be written."),
    function!("toPrettyJson" => to_pretty_json(value), "The value as JSON indented by two spaces, or the empty string if it cannot be written."),
    function!("mustToPrettyJson" => must_to_pretty_json(value), "As `toPrettyJson`, but fails if the value cannot be written."),
    function!("fromJson" => from_json(text), "Reads a JSON object. On failure the result holds the message under `Error`."),
    function!("mustFromJson" => must_from_json(text), "Reads JSON of any shape, and fails if it is not valid."),
    function!("fromJsonArray" => from_json_array(text), "Reads a JSON array. On failure the message is the only element."),
    function!("toToml" => to_toml(runtime, value), "The value as TOML without its null entries, or the message if it cannot be written."),
    function!("mustToToml" => must_to_toml(runtime, value), "As `toToml`, but fails if the value cannot be written."),
    function!("fromToml" => from_toml(runtime, text), "Reads TOML into a map. On failure the result holds the message under `Error`."),
];

/// `value` as a YAML document, with its final newline.
pub fn yaml_document(value: &Value) -> Result<Value> {
    written(|out| yaml::write(value, out)).map(Value::from)
}

fn written(write: impl FnOnce(&mut Draft) -> Result<()>) -> Result<Draft> {
    let mut out = Draft::default();
    write(&mut out).map(|()| out)
}

fn without_final_newline(mut document: Draft) -> Draft {
    if document.bytes.ends_with(b"\n") {
        document.truncate(document.bytes.len() - 1);
    }
    document
}

fn to_yaml(value: &Value) -> Draft {
    must_to_yaml(value).unwrap_or_default()
}

fn must_to_yaml(value: &Value) -> Result<Draft> {
    written(|out| yaml::write(value, out)).map(without_final_newline)
}

fn to_yaml_pretty(value: &Value) -> Draft {
    written(|out| yaml::write_pretty(value, out)).map(without_final_newline).unwrap_or_default()
}

fn to_json(value: &Value) -> Draft {
    must_to_json(value).unwrap_or_default()
}

fn must_to_json(value: &Value) -> Result<Draft> {
    written(|out| json::write(value, out, Style::Escaped))
}

fn to_raw_json(value: &Value) -> Result<Draft> {
    written(|out| json::write(value, out, Style::Raw))
}

fn to_pretty_json(value: &Value) -> Draft {
    must_to_pretty_json(value).unwrap_or_default()
}

fn must_to_pretty_json(value: &Value) -> Result<Draft> {
    written(|out| json::write(value, out, Style::Pretty))
}

fn to_toml(runtime: &Runtime, value: &Value) -> Result<Value> {
    match must_to_toml(runtime, value) {
        Err(problem) if !value.is_nil() => Ok(problem.to_string().into()),
        outcome => outcome.map(Value::from),
    }
}

fn must_to_toml(runtime: &Runtime, value: &Value) -> Result<Draft> {
    if value.is_nil() {
        return Err(Problem::new("the value is not set").help("set it, or add `| default dict`"));
    }
    written(|out| toml::write(value, out, runtime.dialect))
}

fn from_toml(runtime: &Runtime, text: Traced) -> Value {
    toml::read(text.text, text.cause, runtime.dialect, &time_of)
        .unwrap_or_else(|problem| Shape::Map.holding_error(problem.to_string()))
}

fn time_of(moment: toml::Moment) -> Result<Value> {
    let time = Time::parse(b"2006-01-02T15:04:05Z07:00", moment.rfc_3339.as_bytes())?;
    let Some(name) = moment.local_zone else { return Ok(Value::record(time)) };
    let location = Location::Fixed(Zone { abbreviation: name.into(), ..Zone::default() });
    Ok(Value::record(time.shown_in(location)))
}

fn from_yaml(runtime: &Runtime, text: Traced) -> Value {
    read_yaml(runtime, text, Shape::Map)
}

fn from_yaml_array(runtime: &Runtime, text: Traced) -> Value {
    read_yaml(runtime, text, Shape::List)
}

fn from_json(text: Traced) -> Value {
    read_json(text, Shape::Map)
}

fn from_json_array(text: Traced) -> Value {
    read_json(text, Shape::List)
}

fn must_from_json(text: Traced) -> Result<Value> {
    // A span in the argument would mean nothing in the template.
    let node = json::read(FileId::NONE, text.text).map_err(|problem| problem.to_string())?;
    Ok(thaw(&node, text))
}

fn read_yaml(runtime: &Runtime, text: Traced, shape: Shape) -> Value {
    let read = runtime.read_yaml(text.text).and_then(|node| {
        let in_context = |error| format!("error unmarshaling JSON: while decoding JSON: {error}");
        if node.is_null() { Ok(shape.empty()) } else { shape.of(&node, text).map_err(in_context) }
    });
    read.unwrap_or_else(|message| shape.holding_error(message))
}

fn read_json(text: Traced, shape: Shape) -> Value {
    let read = json::read(FileId::NONE, text.text).map_err(|problem| problem.to_string());
    read.and_then(|node| if node.is_null() { Ok(shape.nil()) } else { shape.of(&node, text) })
        .unwrap_or_else(|message| shape.holding_error(message))
}

pub(super) fn thaw(node: &Node, source: Traced) -> Value {
    Value::thaw(node, source.cause.map(|cause| cause.parsed(source.text, node)))
}

/// What a reading function returns, even when it fails.
#[derive(Clone, Copy)]
enum Shape {
    Map,
    List,
}

impl Shape {
    fn of(self, node: &Node, source: Traced) -> Result<Value, String> {
        let found = match (&node.content, self) {
            (Content::Map(_), Shape::Map) | (Content::List(_), Shape::List) => {
                return Ok(thaw(node, source));
            }
            (Content::Map(_), _) => "object",
            (Content::List(_), _) => "array",
            (Content::Str(_), _) => "string",
            (Content::Bool(_), _) => "bool",
            _ => "number",
        };
        let wanted = self.nil().type_name();
        Err(format!("json: cannot unmarshal {found} into Go value of type {wanted}"))
    }

    fn empty(self) -> Value {
        match self {
            Shape::Map => Map::default().into(),
            Shape::List => List::new(ListType::Any, Vec::new()).into(),
        }
    }

    fn nil(self) -> Value {
        match self {
            Shape::Map => Map::nil(MapType::Any).into(),
            Shape::List => List::nil(ListType::Any).into(),
        }
    }

    fn holding_error(self, message: impl Into<Text>) -> Value {
        let message = Value::from(message.into());
        match self {
            Shape::Map => Map::from_iter([("Error", message)]).into(),
            Shape::List => List::from_iter([message]).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn writing_drops_the_final_newline_and_hides_errors() {
        check(r#"{{ toYaml (dict "a" (list 1)) }}|{{ toYamlPretty "a\n" }}"#, "a:\n- 1||\n  a");
        check(r#"<{{ toYaml "\x7f" }}{{ toJson (float64 "NaN") }}>"#, "<>");
        check_fails(r#"{{ mustToYaml "\x7f" }}"#, "control character");
        check_fails(r#"{{ toRawJson (float64 "NaN") }}"#, "NaN");
    }

    #[test]
    fn null_is_empty_in_yaml_and_nil_in_json() {
        check(r#"{{ toJson (list (fromYaml "") (fromYamlArray "~")) }}"#, "[{},[]]");
        check(r#"{{ toJson (list (fromJson "null") (fromJsonArray "null")) }}"#, "[null,null]");
    }

    #[test]
    fn toml_times_keep_their_parts() {
        let text = "a = 2020-01-02\nb = 03:04:05.6\nc = 2020-01-02T03:04:05+02:00\n";
        check(&format!("{{{{ fromToml `{text}` | toToml }}}}"), text);
        check("{{ (fromToml `a = 2020-01-02`).a }}", "2020-01-02 00:00:00 +0000 date-local");
    }

    #[test]
    fn to_toml_returns_its_error_unless_there_is_no_value() {
        check("{{ toToml (list nil) }}", "toml: cannot encode array with nil element");
        check_fails("{{ mustToToml (list nil) }}", "nil element");
        check_fails("{{ toToml .absent }}", "not set");
    }

    #[test]
    fn records_pass_through_json_unless_pretty() {
        let day = r#"(toDate "2006Z07" "2020Z")"#;
        check(&format!("{{{{ toYaml {day} }}}}"), r#""2020-01-01T00:00:00Z""#);
        check(&format!("{{{{ toYamlPretty {day} }}}}"), "2020-01-01T00:00:00Z");
    }

    #[test]
    fn reading_returns_errors_as_data() {
        check(
            r#"{{ (fromYaml "a: 1\nb: c: d").Error }}"#,
            "error converting YAML to JSON: yaml: line 2: mapping values are not allowed in this context",
        );
        check(
            r#"{{ fromJsonArray "{}" }}"#,
            "[json: cannot unmarshal object into Go value of type []interface {}]",
        );
        check_fails(r#"{{ mustFromJson "[" }}"#, "unexpected end");
    }
}
