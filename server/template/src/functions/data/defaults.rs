//! Functions that choose between values by whether they are empty.

use values::Value;

use super::tracing::{Sourced, chosen};
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("default" => default(fallback, value), "The value, or the fallback if it is empty. False and 0 are empty too."),
    function!("empty" => empty(value), "Whether the value is nil, false, 0, or of length 0."),
    function!("coalesce" => coalesce(values), "The first value that is not empty, or nil."),
    function!("all" => all(values), "Whether none of the values is empty."),
    function!("any" => any(values), "Whether at least one of the values is not empty."),
    function!("ternary" => ternary(if_true, if_false, condition), "The first value if the condition holds, else the second. Both are evaluated."),
];

fn default(fallback: &Value, given: &[Value]) -> Value {
    match given.first() {
        Some(value) if value.is_true() => value.clone(),
        empty => chosen(fallback, empty),
    }
}

fn empty(value: &Value) -> bool {
    !value.is_true()
}

fn coalesce(values: &[Value]) -> Value {
    let passed = values.iter().take_while(|value| !value.is_true()).count();
    chosen(values.get(passed).unwrap_or(&Value::NIL), &values[..passed])
}

fn all(values: &[Value]) -> bool {
    values.iter().all(Value::is_true)
}

fn any(values: &[Value]) -> bool {
    values.iter().any(Value::is_true)
}

fn ternary(if_true: &Value, if_false: &Value, Sourced(holds, condition): Sourced<bool>) -> Value {
    chosen(if holds { if_true } else { if_false }, [condition])
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn false_and_zero_are_empty() {
        check(
            r#"{{ default "d" false }} {{ default "d" 0.0 }} {{ default "d" }} {{ default "d" "0" }}"#,
            "d d d 0",
        );
        check(
            r#"{{ coalesce nil list 2 3 }} {{ all }} {{ any 0 "" }} {{ ternary 1 2 false }}"#,
            "2 true false 2",
        );
    }
}
