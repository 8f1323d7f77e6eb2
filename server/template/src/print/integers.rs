//! Prints integers, as numbers and as characters.

use bstr::ByteVec;
use values::Int;

use super::strings::write_quoted;
use super::style::Style;
use values::characters::is_printable;

pub fn write_plain(out: &mut Vec<u8>, int: Int) {
    if int.wide() < 0 {
        out.push(b'-');
    }
    write_digits(out, int.wide().unsigned_abs() as u64, 10, 1);
}

/// Returns false, having written nothing, if the verb is not one for integers.
pub fn write(out: &mut Vec<u8>, int: Int, style: Style) -> bool {
    let start = out.len();
    let character = u32::try_from(int.wide()).ok().and_then(char::from_u32);
    let shown = character.unwrap_or(char::REPLACEMENT_CHARACTER);
    match style.verb {
        'v' if style.go_syntax && int.go_type.is_unsigned() => {
            write_number(out, int, 16, Style { alternate: true, ..style });
        }
        'v' | 'd' => write_number(out, int, 10, style),
        'b' => write_number(out, int, 2, style),
        'o' | 'O' => write_number(out, int, 8, style),
        'x' => write_number(out, int, 16, style),
        'X' => {
            write_number(out, int, 16, style);
            out[start..].make_ascii_uppercase();
        }
        'c' => style.write_padded(out, shown.encode_utf8(&mut [0; 4])),
        'q' => {
            write_quoted(out, shown.encode_utf8(&mut [0; 4]).as_bytes(), '\'', style.plus);
            style.pad(out, start);
        }
        'U' => {
            out.extend_from_slice(b"U+");
            write_digits(out, int.as_i64() as u64, 16, style.precision.unwrap_or(0).max(4));
            out[start..].make_ascii_uppercase();
            if style.alternate && character.is_some_and(is_printable) {
                out.extend_from_slice(b" '");
                out.push_char(shown);
                out.push(b'\'');
            }
            style.pad_with_spaces(out, start);
        }
        _ => return false,
    }
    true
}

fn write_number(out: &mut Vec<u8>, int: Int, radix: u64, style: Style) {
    let start = out.len();
    let magnitude = int.wide().unsigned_abs() as u64;
    if magnitude == 0 && style.precision == Some(0) {
        return style.pad_with_spaces(out, start);
    }
    let sign = style.sign(int.wide() < 0);
    out.extend_from_slice(sign.as_bytes());
    if style.verb == 'O' {
        out.extend_from_slice(b"0o");
    }
    // The zeros leave room for the sign, but not for a prefix.
    let filled = if style.pads_with_zeros() { style.width.saturating_sub(sign.len()) } else { 0 };
    let mut least = style.precision.unwrap_or(filled).max(1);
    match radix {
        2 if style.alternate => out.extend_from_slice(b"0b"),
        8 if style.alternate => least = least.max(digit_count(magnitude, 8) + 1),
        16 if style.alternate => out.extend_from_slice(b"0x"),
        _ => {}
    }
    write_digits(out, magnitude, radix, least);
    style.pad_with_spaces(out, start);
}

/// Appends at least `least` digits, in lower case.
#[inline]
pub fn write_digits(out: &mut Vec<u8>, mut number: u64, radix: u64, least: usize) {
    let start = out.len();
    out.resize(start + digit_count(number, radix).max(least), b'0');
    for digit in out[start..].iter_mut().rev() {
        *digit = b"0123456789abcdef"[(number % radix) as usize];
        number /= radix;
    }
}

/// Zero has no digits.
#[inline]
fn digit_count(number: u64, radix: u64) -> usize {
    number.checked_ilog(radix).map_or(0, |power| power as usize + 1)
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn zeros_leave_room_for_the_sign_but_not_the_prefix() {
        check(
            r#"{{ printf "%05d|%#06x|%-05d|%08.3d|%3.0d|" -42 255 7 7 0 }}"#,
            "-0042|0x0000ff|7    |     007|   |",
        );
        check(r#"{{ printf "%#o %#o %O %#b %#X % d" 8 0 8 5 255 1 }}"#, "010 0 0o10 0b101 0XFF  1");
    }

    #[test]
    fn integers_print_as_characters() {
        check(
            r#"{{ printf "%c %q %+q %#U %c" 233 10 233 233 -1 }}"#,
            r"é '\n' '\u00e9' U+00E9 'é' �",
        );
    }
}
