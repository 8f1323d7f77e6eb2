//! The functions that are part of the language, and Helm's own for structuring templates.

use std::cmp::Ordering;
use std::rc::Rc;

use values::{Data, Kind, ListType, Map, MapType, Problem, ProblemKind, Result, Step, Text, Value};

use super::Family;
use crate::function::{Body, Function, Slot, Type, function};

pub const FAMILIES: &[Family] = &[
    Family { title: "Logic", functions: LOGIC },
    Family { title: "Templates", functions: TEMPLATES },
];

const LOGIC: &[Function] = &[
    short_circuit(
        "and",
        false,
        "The first empty argument, or else the last. The rest are not evaluated.",
    ),
    short_circuit(
        "or",
        true,
        "The first argument that is not empty, or else the last. The rest are not evaluated.",
    ),
    function!("not" => not(value), "Whether the value is empty: false, 0, nil, or of length 0."),
    function!("eq" => eq(value, others), "Whether the value equals any of the others. A float never compares with an integer."),
    function!("ne" => ne(left, right), "Whether two values differ."),
    function!("lt" => lt(left, right), "Whether the first number or string is less than the second."),
    function!("le" => le(left, right), "Whether the first number or string is at most the second."),
    function!("gt" => gt(left, right), "Whether the first number or string is greater than the second."),
    function!("ge" => ge(left, right), "Whether the first number or string is at least the second."),
    function!("len" => len(value), "The number of elements in a list or map, or of bytes in a string."),
    function!("index" => index(collection, keys), "Reads by key or position, one level per argument. It takes keys that a dot cannot."),
    function!("call" => call(function, arguments), "Calls a Go function value. No chart can hold one, so this always fails."),
];

const TEMPLATES: &[Function] = &[
    Function {
        name: "include",
        summary: "Renders a named template to a string, which a pipe can then process.",
        names: &["name", "context"],
        slots: &[Slot::One(Type::Str), Slot::One(Type::Any)],
        body: Body::Include,
    },
    Function {
        name: "tpl",
        summary: "Renders a string as a template.",
        names: &["text", "context"],
        slots: &[Slot::One(Type::Str), Slot::One(Type::Any)],
        body: Body::Tpl,
    },
    function!("required" => required(message, value), "The value, or a failure with the message if it is nil or the empty string."),
    function!("fail" => fail(message), "Stops the render with the message."),
    function!("lookup" => lookup(api_version, kind, namespace, name), "Reads a resource from the cluster. Without one it gives an empty map."),
    function!("getHostByName" => host_by_name(name), "Resolves a host name. Without a network it gives the empty string."),
];

const fn short_circuit(name: &'static str, stop_at: bool, summary: &'static str) -> Function {
    let slots = &[Slot::One(Type::Any), Slot::Rest(Type::Any)];
    Function { name, summary, names: &["first", "others"], slots, body: Body::StopAt(stop_at) }
}

fn not(value: &Value) -> bool {
    !value.is_true()
}

fn eq(value: &Value, others: &[Value]) -> Result<bool> {
    if others.is_empty() {
        return Err("nothing to compare with".into());
    }
    for other in others {
        if equal(value, other)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn ne(left: &Value, right: &Value) -> Result<bool> {
    Ok(!equal(left, right)?)
}

fn lt(left: &Value, right: &Value) -> Result<bool> {
    Ok(order(left, right)? == Some(Ordering::Less))
}

fn le(left: &Value, right: &Value) -> Result<bool> {
    Ok(order(left, right)?.is_some_and(Ordering::is_le))
}

// Go defines these two as negations, so both are true for NaN.
fn gt(left: &Value, right: &Value) -> Result<bool> {
    Ok(!le(left, right)?)
}

fn ge(left: &Value, right: &Value) -> Result<bool> {
    Ok(!lt(left, right)?)
}

fn equal(left: &Value, right: &Value) -> Result<bool> {
    let is_nil = |value: &Value| match &value.data {
        Data::List(list) => list.is_nil(),
        Data::Map(map) => map.is_nil(),
        _ => value.is_nil() || (value.kind() == Kind::Pointer && !value.is_true()),
    };
    let (plain_left, plain_right) = (left.underlying(), right.underlying());
    match (&plain_left.data, &plain_right.data) {
        (Data::Bool(left), Data::Bool(right)) => Ok(left == right),
        _ if left.is_nil() || right.is_nil() => Ok(is_nil(&plain_left) && is_nil(&plain_right)),
        (Data::Record(a), Data::Record(b)) if a.kind() == b.kind() => Ok(match a.kind() {
            Kind::Pointer => Rc::ptr_eq(a, b),
            _ if b
                .fields()
                .iter()
                .any(|field| matches!(field.value.kind(), Kind::Slice | Kind::Map)) =>
            {
                return Err(format!("{} cannot be compared", b.type_name()).into());
            }
            _ => {
                a.type_name() == b.type_name()
                    && crate::print::to_text(left) == crate::print::to_text(right)
            }
        }),
        (Data::List(_) | Data::Bytes(_), Data::List(_) | Data::Bytes(_))
        | (Data::Map(_), Data::Map(_)) => {
            if is_nil(&plain_left) || is_nil(&plain_right) {
                return Ok(is_nil(&plain_left) == is_nil(&plain_right));
            }
            Err(Problem::new("lists and maps cannot be compared").help("use `deepEqual`"))
        }
        _ => Ok(order(left, right)? == Some(Ordering::Equal)),
    }
}

fn order(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    match (&left.underlying().data, &right.underlying().data) {
        (Data::Int(left), Data::Int(right)) => Ok(Some(left.wide().cmp(&right.wide()))),
        (Data::Float(left), Data::Float(right)) => Ok(left.partial_cmp(right)),
        (Data::Str(left) | Data::Number(left), Data::Str(right) | Data::Number(right)) => {
            Ok(Some(left.cmp(right)))
        }
        (a, b) => {
            let name = |value: &Value| if value.is_nil() { "no value" } else { value.type_name() };
            let problem =
                Problem::new(format!("cannot compare {} with {}", name(left), name(right)));
            Err(match (a, b) {
                (Data::Number(_), _) | (_, Data::Number(_)) => problem
                    .help("a number from a group's file compares as text; convert it with `int`"),
                (Data::Float(_), Data::Int(_)) | (Data::Int(_), Data::Float(_)) => {
                    problem.help("numbers in values files are floats; convert with `int`")
                }
                _ => problem.help("convert both sides to one type, with `int` or `toString`"),
            })
        }
    }
}

fn len(value: &Value) -> Result<usize> {
    match &value.underlying().data {
        Data::Str(text) | Data::Number(text) | Data::Bytes(text) => Ok(text.len()),
        Data::List(list) => Ok(list.len()),
        Data::Map(map) => Ok(map.len()),
        Data::Missing | Data::Nil => Err("the value is not set".into()),
        _ => Err(format!("{} has no length", value.type_name()).into()),
    }
}

fn index(collection: &Value, keys: &[Value]) -> Result<Value> {
    let not_set = || Problem::new("the value to read from is not set");
    if collection.is_nil() {
        return Err(not_set());
    }
    keys.iter().try_fold(collection.clone(), |outer, key| {
        let position = |length: usize| match key.underlying().data {
            Data::Int(int) => {
                usize::try_from(int.as_i64()).ok().filter(|position| *position < length).ok_or_else(
                    || Problem::new(format!("position {int} is outside the length of {length}")),
                )
            }
            _ => {
                Err(Problem::new(format!("a position must be an integer, not {}", key.type_name())))
            }
        };
        match &outer.underlying().data {
            Data::Map(map) => match key.as_text() {
                Some(key) => Ok(element(&outer, map, key)),
                None => {
                    Err(format!("a map's key must be a string, not {}", key.type_name()).into())
                }
            },
            Data::List(list) => Ok(list.items()[position(list.len())?].clone()),
            Data::Str(text) | Data::Number(text) | Data::Bytes(text) => {
                Ok(text[position(text.len())?].into())
            }
            Data::Missing | Data::Nil => Err(not_set()),
            _ => Err(format!("{} has no elements", outer.type_name()).into()),
        }
    })
}

/// The entry of `map`, which is `holder`'s data, or the zero of its element type.
#[inline]
pub(crate) fn element(holder: &Value, map: &Map, key: &Text) -> Value {
    map.get(key).unwrap_or_else(|| {
        let zero = match map.go_type() {
            MapType::Any | MapType::Values(_) => Data::Nil,
            MapType::Strings => Data::Str(Text::EMPTY),
            MapType::Bytes => Data::List(values::List::nil(ListType::Other("[]uint8"))),
        };
        let cause = holder.cause.as_ref().map(|map| map.child(Step::Key(key.clone()), None));
        Value { data: zero, cause }
    })
}

fn call(function: &Value, _arguments: &[Value]) -> Result<Value> {
    Err(format!("{} is not a function", function.type_name()).into())
}

fn required(message: &Text, value: &Value) -> Result<Value> {
    if value.is_nil() || value.as_text().is_some_and(|text| text.is_empty()) {
        let mut problem = Problem::new(message.lossy()).of_kind(ProblemKind::Required);
        problem.key = value.cause.as_ref().and_then(values::Cause::path);
        return Err(problem.help("set the value in a layer, or with `--set`"));
    }
    Ok(value.clone())
}

fn fail(message: &Text) -> Result<Value> {
    Err(Problem::new(message.lossy()).of_kind(ProblemKind::Fail))
}

fn lookup(_api_version: &Text, _kind: &Text, _namespace: &Text, _name: &Text) -> Map {
    Map::default()
}

fn host_by_name(_name: &Text) -> Text {
    Text::EMPTY
}
