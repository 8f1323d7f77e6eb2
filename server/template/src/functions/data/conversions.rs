//! Sprig's conversions to numbers, which give 0 for whatever they cannot read.

use std::num::IntErrorKind;

use values::numeral::{parse_float, parse_int};
use values::{Data, Result, Value};

use crate::function::{Function, function};
use crate::print::to_text;

pub const FUNCTIONS: &[Function] = &[
    function!("int" => to_int(value), "The value as an int, or 0. A float loses its fraction; text with a leading 0 is octal."),
    function!("int64" => to_int64(value), "As `int`, giving an int64."),
    function!("float64" => to_float(value), "The value as a float, or 0."),
    function!("atoi" => from_decimal(text), "Decimal digits as an int, or 0."),
    function!("toDecimal" => from_octal(value), "The value's digits read as octal, or 0."),
];

pub fn to_int(value: &Value) -> isize {
    to_int64(value) as isize
}

pub fn to_int64(value: &Value) -> i64 {
    const FITS: std::ops::Range<f64> = i64::MIN as f64..i64::MAX as f64;
    match &value.data {
        Data::Int(int) => int.as_i64(),
        Data::Float(float) if FITS.contains(float) => *float as i64,
        // Go leaves this to the processor; we answer as x86-64 does.
        Data::Float(_) => i64::MIN,
        Data::Bool(flag) => (*flag).into(),
        Data::Str(text) | Data::Number(text) => {
            let number = parse_int(without_zero_fraction(&text.lossy()));
            number.and_then(|number| number.try_into().ok()).unwrap_or(0)
        }
        // Of all named integers, Sprig knows these two.
        Data::Record(record) if matches!(record.type_name(), "time.Month" | "time.Weekday") => {
            record.underlying().map_or(0, |number| to_int64(&number))
        }
        _ => 0,
    }
}

/// `3.00` reads as 3, though `3.` and `3.5` do not read at all.
fn without_zero_fraction(text: &str) -> &str {
    // Points at the very end are passed over if a fraction of zeros comes before them.
    let digits = text.trim_end_matches('.');
    let whole = digits.trim_end_matches('0').strip_suffix('.');
    whole.unwrap_or(text)
}

pub fn to_float(value: &Value) -> f64 {
    match &value.data {
        Data::Float(float) => *float,
        Data::Int(int) => int.wide() as f64,
        Data::Str(text) | Data::Number(text) => parse_float(&text.lossy()).unwrap_or(0.0),
        _ => to_int64(value) as f64,
    }
}

fn from_decimal(text: &[u8]) -> isize {
    // Go gives up at the first digit that overflows 64 bits, without seeing what follows it.
    let text = String::from_utf8_lossy(text);
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let magnitude = match digits.parse::<u64>() {
        Ok(magnitude) if !digits.starts_with('+') => magnitude,
        Err(error) if *error.kind() == IntErrorKind::PosOverflow && !digits.starts_with('+') => {
            u64::MAX
        }
        _ => 0,
    };
    match text.starts_with('-') {
        true => 0_i64.saturating_sub_unsigned(magnitude) as isize,
        false => 0_i64.saturating_add_unsigned(magnitude) as isize,
    }
}

fn from_octal(value: &Value) -> Result<i64> {
    Ok(i64::from_str_radix(&String::from_utf8_lossy(&to_text(value)?), 8).unwrap_or(0))
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn text_reads_as_a_go_literal_or_as_zero() {
        check(
            r#"{{ int "010" }} {{ int "08" }} {{ int "3.00" }} {{ int "3.7" }} {{ int "0x_f" }}"#,
            "8 0 3 0 15",
        );
        check(
            r#"{{ float64 "1e3" }} {{ float64 " 1" }} {{ toDecimal 644 }} {{ toDecimal 8 }}"#,
            "1000 0 420 0",
        );
    }

    #[test]
    fn numbers_out_of_range_differ_by_function() {
        check(r#"{{ int64 1e19 }} {{ int "9223372036854775808" }}"#, "-9223372036854775808 0");
        check(
            r#"{{ atoi "9223372036854775808" }} {{ atoi "-99999999999999999999x" }}"#,
            "9223372036854775807 -9223372036854775808",
        );
    }
}
