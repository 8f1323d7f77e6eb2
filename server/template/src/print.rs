//! Go's `fmt`: how values print.

mod floats;
mod format;
mod integers;
mod printer;
mod strings;
mod style;

use values::{Data, Draft, Result, Text, Value};

pub(crate) use format::printf;
use printer::Printer;
pub(crate) use strings::draft_quoted;
use style::Style;

/// Appends `value` as an action prints it.
#[inline]
pub fn write_action(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match &value.data {
        Data::Missing | Data::Nil => out.extend_from_slice(b"<no value>"),
        Data::Record(_) => Printer::new(out, Style::PLAIN).pointer_target(value)?,
        _ => write_value(out, value)?,
    }
    Ok(())
}

/// `value` as `%v` prints it.
pub fn to_text(value: &Value) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    write_value(&mut out, value).map(|()| out)
}

/// Sprig's conversion to a string: as `%v` prints, except that bytes count as text.
#[inline]
pub fn to_string(value: &Value) -> Result<Text> {
    match &value.data {
        Data::Str(text) | Data::Number(text) | Data::Bytes(text) => Ok(text.clone()),
        Data::List(list) if printer::is_nil_bytes(list) => Ok(Text::EMPTY),
        _ => to_text(value).map(Text::from),
    }
}

/// Appends `value` as `%v` prints it, with its cause.
pub(crate) fn draft_value(out: &mut Draft, value: &Value) -> Result<()> {
    let start = out.bytes.len();
    write_value(&mut out.bytes, value)?;
    match value.data {
        Data::Str(_) => out.attribute_copy(start, value.cause.as_ref(), 0),
        _ => out.attribute(start, value.cause.as_ref()),
    }
    crate::evaluate::check_length(out.bytes.len())
}

#[inline]
fn write_value(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match &value.data {
        Data::Str(text) | Data::Number(text) => out.extend_from_slice(text),
        Data::Bool(flag) => out.extend_from_slice(if *flag { b"true" } else { b"false" }),
        Data::Int(int) => integers::write_plain(out, *int),
        Data::Float(float) => floats::write_plain(out, *float),
        _ => Printer::new(out, Style::PLAIN).argument(value)?,
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn actions_print_collections_as_go_does() {
        check(
            r#"{{ list 1 "a" nil (list) (dict "b" 2.5 "a" true) }}"#,
            "[1 a <nil> [] map[a:true b:2.5]]",
        );
        check("{{ 999999.0 }} {{ 1e6 }} {{ -0.0 }} {{ -12 }}", "999999 1e+06 -0 -12");
    }

    #[test]
    fn a_map_that_holds_itself_is_an_error() {
        check_fails(r#"{{ $m := dict }}{{ set $m "m" $m }}"#, "nested more than the limit");
    }
}
