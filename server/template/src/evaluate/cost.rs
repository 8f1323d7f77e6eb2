//! What the steps of a render take from its [allowance](values::work).

use values::{Data, Value};

use crate::function::Function;

/// A text, an action or a block.
pub const ITEM: usize = 15;
pub const TURN: usize = 50;
/// Each one that is passed on the way to the one that is read.
pub const VARIABLE: usize = 4;
pub const FUNCTION: usize = 80;
/// An `include`, `template` or `tpl`.
pub const TEMPLATE: usize = 300;
/// A trace keeps a cause for each of them.
pub const TRACED: usize = 250;

/// Below this it is not worth asking what the function does.
const SMALL: usize = 1024;
/// These hand values on without looking at all that is in them.
const PASSING: [&str; 16] = [
    "default", "dict", "empty", "first", "get", "hasKey", "index", "kindIs", "last", "len", "list",
    "not", "required", "set", "ternary", "typeIs",
];

#[inline]
pub fn of_reading(function: &Function, arguments: &[Value]) -> usize {
    let size = arguments.iter().map(|value| match &value.data {
        Data::Str(text) | Data::Bytes(text) => 4 * text.len(),
        Data::List(list) => 4 * list.len(),
        _ => 0,
    });
    match (size.sum(), function.name) {
        (size @ ..SMALL, _) => size,
        (_, name) if PASSING.contains(&name) => 0,
        // A parser makes a value of every few bytes.
        (size, name) if name.starts_with("from") || name.starts_with("mustFrom") => 6 * size,
        (size, _) => size,
    }
}

#[inline]
pub fn of_making(function: &Function, result: &Value) -> usize {
    let size = match &result.data {
        Data::Str(text) | Data::Bytes(text) => text.len(),
        Data::List(list) => size_of::<Value>() * (2 + list.len()),
        Data::Map(map) if map.is_unshared() => 900 + 2 * size_of::<Value>() * map.len(),
        _ => 0,
    };
    if size >= SMALL && result.as_map().is_none() && PASSING.contains(&function.name) {
        0
    } else {
        size
    }
}

pub fn of_parsing(template: &[u8]) -> usize {
    2 * template.len() + 400 * memchr::memmem::find_iter(template, "{{").count()
}
