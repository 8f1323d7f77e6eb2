//! Functions that turn values into text.

use values::{Draft, Kind, Result, Value};

use crate::evaluate::check_length;
use crate::function::{Function, function};
use crate::print::{self, draft_quoted, draft_value, printf};

pub const FUNCTIONS: &[Function] = &[
    function!("print" => print(values), "The values as text, with a space between two that are not strings."),
    function!("println" => println(values), "The values as text, with spaces between them and a newline at the end."),
    function!("printf" => printf(format, values), "Formats the values with Go's verbs, such as `%s`, `%d`, `%q` and `%v`."),
    function!("toString" => to_string(value), "The value as text. Nil gives `<nil>`."),
    function!("cat" => cat(values), "The values as text, with spaces between them. Nil is left out."),
    function!("quote" => quote(values), "Each value in double quotes, with Go's escapes. Nil gives nothing, not even quotes."),
    function!("squote" => single_quote(values), "Each value in single quotes, with nothing escaped. Nil gives nothing."),
];

fn print(values: &[Value]) -> Result<Draft> {
    let mut out = Draft::default();
    for (position, value) in values.iter().enumerate() {
        if needs_space(values, position) {
            out.bytes.push(b' ');
        }
        draft_value(&mut out, value)?;
    }
    Ok(out)
}

/// Whether `print` puts a space before the value at `position`.
pub fn needs_space(values: &[Value], position: usize) -> bool {
    position > 0 && values[position - 1..=position].iter().all(|value| value.kind() != Kind::String)
}

fn println(values: &[Value]) -> Result<Draft> {
    let mut out = spaced(values.iter(), draft_value)?;
    out.bytes.push(b'\n');
    Ok(out)
}

pub fn to_string(value: &Value) -> Result<Value> {
    Ok(Value::from(print::to_string(value)?).caused_by(value.cause.clone()))
}

fn cat(values: &[Value]) -> Result<Draft> {
    spaced(without_nil(values), draft_value)
}

fn quote(values: &[Value]) -> Result<Draft> {
    spaced(without_nil(values), |out, value| {
        draft_quoted(out, &print::to_string(value)?, value.cause.as_ref());
        check_length(out.bytes.len())
    })
}

fn single_quote(values: &[Value]) -> Result<Draft> {
    spaced(without_nil(values), |out, value| {
        out.bytes.push(b'\'');
        draft_value(out, value)?;
        out.bytes.push(b'\'');
        Ok(())
    })
}

pub fn without_nil(values: &[Value]) -> impl Iterator<Item = &Value> {
    values.iter().filter(|value| !value.is_nil())
}

fn spaced<'a>(
    values: impl Iterator<Item = &'a Value>,
    write: impl Fn(&mut Draft, &Value) -> Result<()>,
) -> Result<Draft> {
    let mut out = Draft::default();
    for (position, value) in values.enumerate() {
        if position > 0 {
            out.bytes.push(b' ');
        }
        write(&mut out, value)?;
    }
    Ok(out)
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn spaces_depend_on_the_function() {
        check(
            r#"{{ print 1 2 "a" 3 nil }}|{{ cat 1 nil "a" }}|{{ println "a" "b" }}"#,
            "1 2a3 <nil>|1 a|a b\n",
        );
    }

    #[test]
    fn quoting_skips_nil() {
        check(
            r#"{{ quote nil 1e6 "a\"b" }} {{ squote "a\"b" nil }} {{ toString nil }}"#,
            r#""1e+06" "a\"b" 'a"b' <nil>"#,
        );
    }
}
