//! A float as Go spells it, and as a whole number.

use std::fmt::LowerExp;
use std::ops::Range;
use std::str::FromStr;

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

/// The `int64` that equals `number`, if there is one.
pub fn whole(number: f64) -> Option<i64> {
    // A cast straight to `i64` saturates, and so would pass 2^63 off as the largest one.
    i64::try_from(number as i128).ok().filter(|int| *int as f64 == number)
}

fn special(number: f64) -> Option<&'static str> {
    match number {
        f64::INFINITY => Some("+Inf"),
        f64::NEG_INFINITY => Some("-Inf"),
        _ => number.is_nan().then_some("NaN"),
    }
}

/// The fewest digits that read back as `number`, and the power of ten of the first.
pub fn shortest_digits<F: LowerExp + FromStr + PartialEq>(number: F) -> (String, i32) {
    let mut scientific = format!("{number:e}");
    // Between two spellings that are equally near, Rust takes the larger and Go the even one.
    if let Some(decimals) = scientific
        .split_once('.')
        .and_then(|(_, rest)| rest.find('e'))
        .filter(|decimals| *decimals > 5)
    {
        let rounded = format!("{number:.decimals$e}");
        if rounded.parse().is_ok_and(|read: F| read == number) {
            scientific = rounded;
        }
    }
    let (digits, exponent) = scientific.split_once('e').expect("a finite float has an exponent");
    (digits.replace(['-', '.'], ""), exponent.parse().expect("an exponent is an integer"))
}

fn spell<F: LowerExp + FromStr + PartialEq + Into<f64> + Copy>(
    number: F,
    plain: Range<i32>,
    exponent_width: usize,
) -> String {
    let (digits, exponent) = shortest_digits(number);
    let sign = if number.into().is_sign_negative() { "-" } else { "" };
    let with_point = |whole: usize| match digits.split_at_checked(whole) {
        Some((whole, fraction)) if !fraction.is_empty() => format!("{sign}{whole}.{fraction}"),
        _ => format!("{sign}{digits:0<whole$}"),
    };
    match exponent {
        _ if !plain.contains(&exponent) => {
            let exponent_sign = if exponent < 0 { '-' } else { '+' };
            format!("{}e{exponent_sign}{:0exponent_width$}", with_point(1), exponent.abs())
        }
        ..0 => format!("{sign}0.{}{digits}", "0".repeat((-exponent - 1) as usize)),
        _ => with_point(exponent as usize + 1),
    }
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

    #[test]
    fn a_tie_goes_to_the_even_digit() {
        assert_eq!(shortest(675007356551622.2), "6.750073565516222e+14");
        assert_eq!(json(-1717979652178801.2).unwrap(), "-1717979652178801.2");
    }
}
