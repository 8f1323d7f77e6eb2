//! The shortest spellings that Go gives a float.

use std::fmt::{Display, LowerExp};
use std::ops::Range;

/// As `%v` prints it: with an exponent from a million up or below 0.0001.
pub fn shortest(number: f64) -> String {
    special(number).map_or_else(|| spell(number, -4..6, 2), String::from)
}

/// As [`shortest`], at single precision, which is how a float becomes a YAML key.
pub fn shortest_single(number: f64) -> String {
    let single = number as f32;
    special(single.into()).map_or_else(|| spell(single, -4..6, 2), String::from)
}

/// As `encoding/json` writes it, or `None` for infinities and NaN, which JSON cannot hold.
pub fn json(number: f64) -> Option<String> {
    number.is_finite().then(|| spell(number, -6..21, 1))
}

fn special(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("+Inf"),
        f64::NEG_INFINITY => Some("-Inf"),
        _ => number.is_nan().then_some("NaN"),
    }
}

fn spell(number: impl Display + LowerExp, plain: Range<i32>, exponent_width: usize) -> String {
    let scientific = format!("{number:e}");
    let (digits, exponent) = scientific.split_once('e').expect("a finite float has an exponent");
    let exponent: i32 = exponent.parse().expect("an exponent is an integer");
    if plain.contains(&exponent) {
        return number.to_string();
    }
    let sign = if exponent < 0 { '-' } else { '+' };
    format!("{digits}e{sign}{:0exponent_width$}", exponent.abs())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exponents_start_where_go_starts_them() {
        let printed = [999999.0, 1e6, 12345678.0, 0.0001, 0.00001, -0.0].map(shortest);
        assert_eq!(printed, ["999999", "1e+06", "1.2345678e+07", "0.0001", "1e-05", "-0"]);
        let written = [1e20, 1e21, 0.000001, 1e-7].map(|number| json(number).unwrap());
        assert_eq!(written, ["100000000000000000000", "1e+21", "0.000001", "1e-7"]);
        assert_eq!(shortest_single(1.23456789), "1.2345679");
    }
}
