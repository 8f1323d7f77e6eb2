//! Prints strings: plain, quoted and in hexadecimal.

use values::{Cause, Draft};

use super::integers::write_digits;
use super::style::Style;
use values::characters::{characters, is_printable};

/// Returns false, having written nothing, if the verb is not one for strings.
pub fn write(out: &mut Vec<u8>, text: &[u8], style: Style) -> bool {
    let start = out.len();
    let shown = || match style.precision {
        Some(count) => &text[..characters(text).take(count).map(|(_, bytes)| bytes.len()).sum()],
        None => text,
    };
    match style.verb {
        'v' | 's' if !style.go_syntax => out.extend_from_slice(shown()),
        'q' if style.alternate && fits_backquotes(shown()) => {
            out.push(b'`');
            out.extend_from_slice(shown());
            out.push(b'`');
        }
        'v' | 'q' => write_quoted(out, shown(), '"', style.plus),
        'x' | 'X' => write_hexadecimal(out, text, style),
        _ => return false,
    }
    style.pad(out, start);
    true
}

/// Appends `text` as `%q` prints it, with its cause.
pub fn draft_quoted(out: &mut Draft, text: &[u8], cause: Option<&Cause>) {
    if text.iter().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
        out.bytes.reserve(text.len() + 2);
        out.bytes.push(b'"');
        out.copy(text, cause, 0);
        out.bytes.push(b'"');
    } else if cause.is_some_and(|cause| cause.path().is_none()) && text.contains(&b'\n') {
        draft_quoted_file(out, text, cause);
    } else {
        let start = out.bytes.len();
        write_quoted(&mut out.bytes, text, '"', false);
        out.attribute(start, cause);
    }
}

/// Each part of a rendered file keeps its own cause. An escape has that of its character in its last byte.
fn draft_quoted_file(out: &mut Draft, text: &[u8], cause: Option<&Cause>) {
    let (mut done, mut offset, mut quoted) = (0, 0, Vec::new());
    out.bytes.push(b'"');
    for (_, bytes) in characters(text) {
        quoted.clear();
        write_quoted(&mut quoted, bytes, '"', false);
        if let [_, lead @ .., last, _] = &quoted[..]
            && lead.starts_with(b"\\")
        {
            out.copy(&text[done..offset], cause, done);
            out.bytes.extend_from_slice(lead);
            out.copy(&[*last], cause, offset);
            done = offset + bytes.len();
        }
        offset += bytes.len();
    }
    out.copy(&text[done..], cause, done);
    out.bytes.push(b'"');
}

/// Appends `text` as a Go literal between two of `quote`.
pub fn write_quoted(out: &mut Vec<u8>, text: &[u8], quote: char, ascii_only: bool) {
    out.push(quote as u8);
    for (character, bytes) in characters(text) {
        match (character, bytes) {
            _ if character == quote || character == '\\' => out.extend([b'\\', bytes[0]]),
            (' '..='~', _) => out.push(bytes[0]),
            ('\x07'..='\r', _) => out.extend([b'\\', b"abtnvfr"[usize::from(bytes[0] - 7)]]),
            (_, &[byte]) => write_escape(out, b'x', byte.into(), 2),
            _ if !ascii_only && is_printable(character) => out.extend_from_slice(bytes),
            (..='\u{FFFF}', _) => write_escape(out, b'u', character.into(), 4),
            _ => write_escape(out, b'U', character.into(), 8),
        }
    }
    out.push(quote as u8);
}

fn write_escape(out: &mut Vec<u8>, letter: u8, code: u64, digits: usize) {
    out.extend([b'\\', letter]);
    write_digits(out, code, 16, digits);
}

fn fits_backquotes(text: &[u8]) -> bool {
    let needs_escape = |character: char| {
        matches!(character, '`' | '\u{FEFF}') || (character.is_ascii_control() && character != '\t')
    };
    str::from_utf8(text).is_ok_and(|text| !text.contains(needs_escape))
}

/// Here the precision counts bytes, not characters.
fn write_hexadecimal(out: &mut Vec<u8>, text: &[u8], style: Style) {
    let start = out.len();
    for (position, byte) in text.iter().take(style.precision.unwrap_or(usize::MAX)).enumerate() {
        if style.space && position > 0 {
            out.push(b' ');
        }
        if style.alternate && (style.space || position == 0) {
            out.extend_from_slice(b"0x");
        }
        write_digits(out, (*byte).into(), 16, 2);
    }
    if style.verb == 'X' {
        out[start..].make_ascii_uppercase();
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn widths_count_characters() {
        check(r#"{{ printf "%4s|%-4s|%.1s|%04s" "é" "é" "éa" "a" }}"#, "   é|é   |é|000a");
    }

    #[test]
    fn quotes_escape_what_is_not_printable() {
        check(
            r#"{{ printf "%q %+q" "é\t\x7f\xff\u00a0" "é😀" }}"#,
            r#""é\t\x7f\xff\u00a0" "\u00e9\U0001f600""#,
        );
        check(r#"{{ printf "%#q %#q" "a\\b" "a\nb" }}"#, r#"`a\b` "a\nb""#);
    }

    #[test]
    fn hexadecimal_counts_bytes() {
        check(r#"{{ printf "%x|% #X|%.1x" "é" "é" "é" }}"#, "c3a9|0XC3 0XA9|c3");
    }
}
