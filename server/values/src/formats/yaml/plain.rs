//! What unquoted text means in YAML 1.1, as far as Helm's library follows it.

use std::borrow::Cow;

use crate::{Content, Int, IntType, numeral};

/// The null, boolean or exact number that `text` spells, or `None` if it is just text.
#[inline]
pub fn resolve(text: &[u8]) -> Option<Content> {
    Some(match text {
        b"" | b"~" | b"null" | b"Null" | b"NULL" => Content::Null,
        b"y" | b"Y" | b"yes" | b"Yes" | b"YES" | b"on" | b"On" | b"ON" => Content::Bool(true),
        b"n" | b"N" | b"no" | b"No" | b"NO" | b"off" | b"Off" | b"OFF" => Content::Bool(false),
        b"true" | b"True" | b"TRUE" => Content::Bool(true),
        b"false" | b"False" | b"FALSE" => Content::Bool(false),
        [b'0'..=b'9' | b'+' | b'-' | b'.', ..] => return number(str::from_utf8(text).ok()?),
        _ => return None,
    })
}

fn number(text: &str) -> Option<Content> {
    let float = match text {
        ".nan" | ".NaN" | ".NAN" => f64::NAN,
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => f64::INFINITY,
        "-.inf" | "-.Inf" | "-.INF" => f64::NEG_INFINITY,
        _ if text.starts_with('.') => numeral::parse_float(text)?,
        _ => {
            let digits: Cow<str> =
                if text.contains('_') { text.replace('_', "").into() } else { text.into() };
            if let Some(int) = integer(&digits) {
                return Some(Content::Int(int));
            }
            // Rust's decimal floats are YAML's, and its words for infinity are not finite.
            digits.parse().ok().filter(|float: &f64| float.is_finite())?
        }
    };
    Some(Content::Float(float))
}

fn integer(digits: &str) -> Option<Int> {
    // The library lets a sign follow the prefix of a binary number.
    let signed_binary = || i64::from_str_radix(digits.strip_prefix("0b")?, 2).ok().map(i128::from);
    let wide = numeral::parse_int(digits).or_else(signed_binary)?;
    if i64::try_from(wide).is_ok() {
        return Some(Int::new(wide, IntType::Int64));
    }
    let fits_unsigned = u64::try_from(wide).is_ok() && !digits.starts_with('+');
    fits_unsigned.then(|| Int::new(wide, IntType::Uint64))
}

/// Whether other YAML 1.1 readers take `text` for a number in base 60, such as `8080:22`.
pub fn is_base_60(text: &str) -> bool {
    let Some((first, rest)) = text.strip_prefix(['+', '-']).unwrap_or(text).split_once(':') else {
        return false;
    };
    let (places, fraction) = rest.split_once('.').unwrap_or((rest, ""));
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_');
    let is_place =
        |place: &str| matches!(place.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']);
    first.starts_with(|c: char| c.is_ascii_digit())
        && is_digits(first)
        && places.split(':').all(is_place)
        && is_digits(fraction)
}

/// How YAML spells a float that Go has printed.
pub fn respell_float(printed: String) -> String {
    match printed.as_str() {
        "+Inf" => ".inf".into(),
        "-Inf" => "-.inf".into(),
        "NaN" => ".nan".into(),
        _ => printed,
    }
}
