//! Arithmetic on int64, which wraps around, and the rounding and comparing of floats.

use values::{Result, Value};

use super::conversions::{to_float, to_int64};
use crate::function::{Function, Rest, function};

pub const FUNCTIONS: &[Function] = &[
    function!("add" => add(values), "The sum, as an int64. Fractions are dropped first."),
    function!("add1" => add_one(value), "The value plus 1, as an int64."),
    function!("sub" => subtract(left, right), "The difference, as an int64."),
    function!("mul" => multiply(first, others), "The product, as an int64. Fractions are dropped first."),
    function!("div" => divide(dividend, divisor), "The quotient as an int64, rounded towards zero."),
    function!("mod" => remainder(dividend, divisor), "The remainder as an int64, with the sign of the dividend."),
    function!("max" => max(first, others), "The largest value, as an int64."),
    function!("biggest" => max(first, others), "An older name for `max`."),
    function!("min" => min(first, others), "The smallest value, as an int64."),
    function!("maxf" => max_float(first, others), "The largest value, as a float."),
    function!("minf" => min_float(first, others), "The smallest value, as a float."),
    function!("ceil" => ceil(value), "The value rounded up, as a float."),
    function!("floor" => floor(value), "The value rounded down, as a float."),
    function!("round" => round(value, places, threshold), "The value rounded to that many places: up from a fraction of 0.5, or of the threshold. Negative values round down."),
];

fn fold(first: i64, others: &[Value], combine: fn(i64, i64) -> i64) -> i64 {
    others.iter().map(to_int64).fold(first, combine)
}

fn add(values: &[Value]) -> i64 {
    fold(0, values, i64::wrapping_add)
}

fn add_one(value: &Value) -> i64 {
    to_int64(value).wrapping_add(1)
}

fn subtract(left: &Value, right: &Value) -> i64 {
    to_int64(left).wrapping_sub(to_int64(right))
}

fn multiply(first: &Value, others: &[Value]) -> i64 {
    fold(to_int64(first), others, i64::wrapping_mul)
}

fn divide(dividend: &Value, divisor: &Value) -> Result<i64> {
    Ok(to_int64(dividend).wrapping_div(to_divisor(divisor)?))
}

fn remainder(dividend: &Value, divisor: &Value) -> Result<i64> {
    Ok(to_int64(dividend).wrapping_rem(to_divisor(divisor)?))
}

fn to_divisor(value: &Value) -> Result<i64> {
    match to_int64(value) {
        0 => Err("cannot divide by zero".into()),
        divisor => Ok(divisor),
    }
}

fn max(first: &Value, others: &[Value]) -> i64 {
    fold(to_int64(first), others, i64::max)
}

fn min(first: &Value, others: &[Value]) -> i64 {
    fold(to_int64(first), others, i64::min)
}

fn max_float(first: &Value, others: &[Value]) -> f64 {
    others.iter().map(to_float).fold(to_float(first), larger)
}

fn min_float(first: &Value, others: &[Value]) -> f64 {
    others.iter().map(to_float).fold(to_float(first), |left, right| -larger(-left, -right))
}

/// In Go, NaN beats every number but infinity, and 0 beats -0.
fn larger(left: f64, right: f64) -> f64 {
    if (left.is_nan() || right.is_nan()) && left.max(right) != f64::INFINITY {
        f64::NAN
    } else if left == right {
        std::cmp::max_by(left, right, f64::total_cmp)
    } else {
        left.max(right)
    }
}

fn ceil(value: &Value) -> f64 {
    to_float(value).ceil()
}

fn floor(value: &Value) -> f64 {
    to_float(value).floor()
}

fn round(value: &Value, places: isize, Rest(threshold): Rest<f64>) -> f64 {
    let scale = power_of_ten(places);
    let scaled = to_float(value) * scale;
    let rounds_up = scaled.fract() >= threshold.first().copied().unwrap_or(0.5);
    (if rounds_up { scaled.ceil() } else { scaled.floor() }) / scale
}

/// By repeated squaring, whose rounding errors show in Go's results. The fives go first and the
/// twos, which are exact, last, so that nothing overflows on the way.
fn power_of_ten(exponent: isize) -> f64 {
    let exponent = exponent.clamp(-400, 400) as i64;
    let squares = std::iter::successors(Some(5_f64), |square| Some(square * square));
    let used = (0..9).zip(squares).filter(|(bit, _)| exponent.abs() >> bit & 1 == 1);
    let fives: f64 = used.map(|(_, square)| square).product();
    let twos = f64::from_bits(((1023 + exponent) as u64) << 52);
    (if exponent < 0 { fives.recip() } else { fives }) * twos
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn integers_wrap_and_drop_fractions() {
        check(
            r#"{{ add 9223372036854775807 1 }} {{ mul 2.9 "3" }} {{ div -7 2 }} {{ mod -7 2 }}"#,
            "-9223372036854775808 6 -3 -1",
        );
        check_fails("{{ div 1 0.5 }}", "divide by zero");
    }

    #[test]
    fn negative_numbers_round_down() {
        check(
            "{{ round 2.5 0 }} {{ round -2.1 0 }} {{ round 1.24 1 0.3 }} {{ round 1250 -2 }}",
            "3 -3 1.3 1300",
        );
    }

    #[test]
    fn only_infinity_beats_nan() {
        check(r#"{{ maxf 1 "nan" }} {{ maxf "nan" "inf" }} {{ minf 0.0 -0.0 }}"#, "NaN +Inf -0");
    }
}
