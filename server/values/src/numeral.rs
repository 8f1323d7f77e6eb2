//! Numbers as Go spells them, which template literals, YAML and Sprig's conversions all follow.

/// A whole number with an optional sign, base prefix and underscores; a leading 0 means octal.
/// The caller checks that it fits the type it wants.
pub fn parse_int(text: &str) -> Option<i128> {
    let (negative, unsigned) = split_sign(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    if digits.is_empty() || !underscores_separate_digits(unsigned) {
        return None;
    }
    let magnitude =
        digits.chars().filter(|digit| *digit != '_').try_fold(0_i128, |sum, digit| {
            sum.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into())
        })?;
    Some(if negative { -magnitude } else { magnitude })
}

/// A decimal or hexadecimal float, `Inf` or `NaN`. A number too large for a float is refused.
pub fn parse_float(text: &str) -> Option<f64> {
    let (negative, unsigned) = split_sign(text);
    if unsigned.starts_with(|first: char| first.is_ascii_alphabetic()) {
        return text.parse().ok().filter(|number: &f64| !number.is_nan() || text == unsigned);
    }
    if unsigned.starts_with(['+', '-']) || !underscores_separate_digits(unsigned) {
        return None;
    }
    let digits = unsigned.replace('_', "").to_ascii_lowercase();
    let magnitude = match digits.strip_prefix("0x") {
        Some(hexadecimal) => parse_hexadecimal_float(hexadecimal)?,
        None => digits.parse().ok()?,
    };
    f64::is_finite(magnitude).then_some(if negative { -magnitude } else { magnitude })
}

fn parse_hexadecimal_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let mantissa = u128::from_str_radix(&digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    let exponent = exponent.parse::<i32>().ok()?.saturating_sub(4 * fraction.len() as i32);
    // Two steps, since the power alone can be out of range where the product is not.
    Some(mantissa as f64 * 2_f64.powi(exponent / 2) * 2_f64.powi(exponent - exponent / 2))
}

fn split_sign(text: &str) -> (bool, &str) {
    (text.starts_with('-'), text.strip_prefix(['+', '-']).unwrap_or(text))
}

fn underscores_separate_digits(unsigned: &str) -> bool {
    let bytes = unsigned.as_bytes();
    let prefixed = matches!(bytes, [b'0', b'x' | b'X' | b'o' | b'O' | b'b' | b'B', ..]);
    let hexadecimal = matches!(bytes, [b'0', b'x' | b'X', ..]);
    let is_digit = |position: usize| match bytes.get(position) {
        Some(_) if prefixed && position == 1 => true,
        Some(byte) => byte.is_ascii_digit() || (hexadecimal && byte.is_ascii_hexdigit()),
        None => false,
    };
    (0..bytes.len()).all(|at| bytes[at] != b'_' || (at > 0 && is_digit(at - 1) && is_digit(at + 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_take_prefixes_and_underscores() {
        let read = ["0", "-0x_1F", "0o17", "017", "0b101", "+1_000"].map(parse_int);
        assert_eq!(read, [0, -31, 15, 15, 5, 1000].map(Some));
        assert_eq!(["", "089", "0x", "1__0", "_1", "1_", "--1", "1.0"].map(parse_int), [None; 8]);
    }

    #[test]
    fn floats_take_hexadecimal_and_refuse_overflow() {
        let read = ["1_0.5", ".5", "5.", "-1e3", "0x1.8p1", "-inf"].map(parse_float);
        assert_eq!(read, [10.5, 0.5, 5.0, -1000.0, 3.0, f64::NEG_INFINITY].map(Some));
        assert_eq!(["", "1e999", "0x10", "+nan", "+-1", "1_.5"].map(parse_float), [None; 6]);
    }
}
