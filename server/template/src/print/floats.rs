//! Prints floats.

use values::float::shortest;

use super::integers::write_digits;
use super::style::Style;

/// No float has a digit other than zero beyond this many.
const EXACT_DIGITS: usize = 1100;
const FRACTION_BITS: u32 = 52;

pub fn write_plain(out: &mut Vec<u8>, float: f64) {
    // Every number of a values file is a float, and most are small and whole.
    let whole = float as u32;
    if whole < 1_000_000 && f64::from(whole).to_bits() == float.to_bits() {
        write_digits(out, whole.into(), 10, 1);
    } else {
        out.extend_from_slice(shortest(float).as_bytes());
    }
}

/// Returns false, having written nothing, if the verb is not one for floats.
pub fn write(out: &mut Vec<u8>, float: f64, style: Style) -> bool {
    if !"vbeEfFgGxX".contains(style.verb) {
        return false;
    }
    let start = out.len();
    let mut sign = style.sign(float.is_sign_negative() && !float.is_nan());
    if !float.is_finite() {
        if float == f64::INFINITY && sign.is_empty() {
            sign = "+";
        }
        out.extend_from_slice(sign.as_bytes());
        out.extend_from_slice(if float.is_nan() { b"NaN" } else { b"Inf" });
        style.pad_with_spaces(out, start);
        return true;
    }
    let text = spell(float.abs(), style);
    out.extend_from_slice(sign.as_bytes());
    if style.pads_with_zeros() {
        out.resize(out.len() + style.width.saturating_sub(sign.len() + text.len()), b'0');
    }
    out.extend_from_slice(text.as_bytes());
    style.pad(out, start);
    true
}

fn spell(magnitude: f64, style: Style) -> String {
    let mut text = match style.verb {
        'b' => {
            let (mantissa, exponent) = decompose(magnitude);
            return format!("{mantissa}p{exponent:+}");
        }
        'e' | 'E' => {
            let (mantissa, exponent) = scientific(magnitude, style.precision.unwrap_or(6));
            format!("{mantissa}e{exponent:+03}")
        }
        'f' | 'F' => fixed(magnitude, style.precision.unwrap_or(6)),
        'x' | 'X' => hexadecimal(magnitude, style.precision),
        _ => match style.precision {
            Some(digits) => general(magnitude, digits.clamp(1, EXACT_DIGITS)),
            None => shortest(magnitude),
        },
    };
    if style.alternate {
        keep_point_and_zeros(&mut text, style);
    }
    if style.verb.is_ascii_uppercase() {
        text.make_ascii_uppercase();
    }
    text
}

fn fixed(magnitude: f64, places: usize) -> String {
    let exact = places.min(EXACT_DIGITS);
    format!("{magnitude:.exact$}") + &"0".repeat(places - exact)
}

fn scientific(magnitude: f64, places: usize) -> (String, i32) {
    let exact = places.min(EXACT_DIGITS);
    let text = format!("{magnitude:.exact$e}");
    let (mantissa, exponent) = text.split_once('e').expect("a finite float has an exponent");
    let exponent = exponent.parse().expect("an exponent is an integer");
    (mantissa.to_string() + &"0".repeat(places - exact), exponent)
}

/// At most `digits` digits, with an exponent only if the number is tiny or they do not reach its point.
fn general(magnitude: f64, digits: usize) -> String {
    let (mantissa, exponent) = scientific(magnitude, digits - 1);
    if (-4..digits as i32).contains(&exponent) {
        trim_fraction(&fixed(magnitude, (digits as i32 - 1 - exponent) as usize)).into()
    } else {
        format!("{}e{exponent:+03}", trim_fraction(&mantissa))
    }
}

fn hexadecimal(magnitude: f64, places: Option<usize>) -> String {
    const PLACES: usize = FRACTION_BITS as usize / 4;
    let (mut mantissa, mut exponent) = decompose(magnitude);
    // The leading bit goes before the point, in the smallest floats too.
    let shift = mantissa.leading_zeros() - (63 - FRACTION_BITS);
    mantissa <<= shift;
    exponent = if mantissa == 0 { 0 } else { exponent + FRACTION_BITS as i32 - shift as i32 };
    if let Some(places @ ..PLACES) = places {
        let unit = (1_u64 << (4 * (PLACES - places))) as f64;
        mantissa = ((mantissa as f64 / unit).round_ties_even() * unit) as u64;
        if mantissa >> FRACTION_BITS == 2 {
            (mantissa, exponent) = (mantissa / 2, exponent + 1);
        }
    }
    let (whole, fraction) = (mantissa >> FRACTION_BITS, mantissa % (1 << FRACTION_BITS));
    let mut fraction = format!("{fraction:0PLACES$x}").trim_end_matches('0').to_string();
    fraction += &"0".repeat(places.map_or(0, |places| places - fraction.len()));
    let point = if fraction.is_empty() { "" } else { "." };
    format!("0x{whole}{point}{fraction}p{exponent:+03}")
}

/// The integer and the power of two whose product is `magnitude`.
fn decompose(magnitude: f64) -> (u64, i32) {
    let bits = magnitude.to_bits();
    let (biased, fraction) = (bits >> FRACTION_BITS, bits % (1 << FRACTION_BITS));
    (fraction | biased.min(1) << FRACTION_BITS, biased.max(1) as i32 - 1075)
}

fn trim_fraction(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

/// The `#` form: always a point, and for `%g` and `%x` as many digits as the precision.
fn keep_point_and_zeros(text: &mut String, style: Style) {
    let marker = if matches!(style.verb, 'x' | 'X') { 'p' } else { 'e' };
    let exponent = text.split_off(text.find(marker).unwrap_or(text.len()));
    // Go counts the `x` of `0x` as a digit, and so do we.
    let significant = text.trim_start_matches(['0', '.']).replace('.', "").len().max(1);
    if !text.contains('.') {
        text.push('.');
    }
    if matches!(style.verb, 'v' | 'g' | 'G' | 'x') {
        *text += &"0".repeat(style.precision.unwrap_or(6).saturating_sub(significant));
    }
    *text += &exponent;
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn rounding_goes_to_even() {
        check(
            r#"{{ printf "%.0f %.0f %.2f %.1e %.1x" 0.5 1.5 0.125 1.25 1.96875 }}"#,
            "0 2 0.12 1.2e+00 0x1.0p+01",
        );
    }

    #[test]
    fn the_general_form_drops_zeros_unless_asked() {
        check(
            r#"{{ printf "%.3g %.3g %G %#g %#.0f" 100.0 1234.0 1e-7 1.5 2.0 }}"#,
            "100 1.23e+03 1E-07 1.50000 2.",
        );
        check(r#"{{ printf "%#d" 1.0 }}"#, "%!d(float64=1.00000)");
    }

    #[test]
    fn binary_forms_show_the_bits() {
        check(
            r#"{{ printf "%b %x %X %x" 1.0 3.0 5e-324 0.0 }}"#,
            "4503599627370496p-52 0x1.8p+01 0X1P-1074 0x0p+00",
        );
    }

    #[test]
    fn only_finite_numbers_are_padded_with_zeros() {
        check(
            r#"{{ printf "%06.1f|%06f|%+f" -1.5 (float64 "inf") (float64 "nan") }}"#,
            "-001.5|  +Inf|+NaN",
        );
    }

    #[test]
    fn a_precision_may_pass_what_rust_formats() {
        check(r#"{{ printf "%.70000f%.70000e" 0.5 0.5 | len }}"#, "140008");
    }
}
