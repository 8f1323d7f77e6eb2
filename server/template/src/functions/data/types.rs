//! Functions that tell a value's Go type.

use values::Value;

use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("typeOf" => type_of(value), "The Go type, such as `float64` or `map[string]interface {}`."),
    function!("typeIs" => type_is(name, value), "Whether `typeOf` gives this name."),
    function!("typeIsLike" => type_is_like(name, value), "Whether the value has this type, or points to one that has."),
    function!("kindOf" => kind_of(value), "The kind of type, such as `string`, `slice` or `map`. Nil is `invalid`."),
    function!("kindIs" => kind_is(name, value), "Whether `kindOf` gives this name."),
];

fn type_of(value: &Value) -> &'static str {
    value.type_name()
}

fn type_is(name: &[u8], value: &Value) -> bool {
    name == type_of(value).as_bytes()
}

fn type_is_like(name: &[u8], value: &Value) -> bool {
    type_is(name, value) || type_of(value).as_bytes().strip_prefix(b"*") == Some(name)
}

fn kind_of(value: &Value) -> &'static str {
    value.kind().name()
}

fn kind_is(name: &[u8], value: &Value) -> bool {
    name == kind_of(value).as_bytes()
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn kinds_are_coarser_than_types() {
        check(
            r#"{{ typeOf (until 1) }} {{ kindOf (until 1) }} {{ kindOf nil }} {{ typeIs "int64" (add 1) }}"#,
            "[]int slice invalid true",
        );
    }
}
