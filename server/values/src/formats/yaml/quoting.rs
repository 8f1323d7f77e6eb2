//! Which of YAML's four spellings a string gets.

use super::emit::Flavour;
use super::{plain, timestamp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quoting {
    Plain,
    Single,
    Double,
    Literal,
}

pub fn choose(text: &str, flavour: Flavour) -> Quoting {
    let is_ordinary = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if !is_ordinary {
        let is_block = text.contains('\n');
        let keeps_tabs = is_block && flavour == Flavour::Pretty;
        let mut breaks = text.match_indices(is_break);
        // A reader would drop a space at the end of a line, and in quotes one at the start too.
        let loses_space = breaks.any(|(at, mark)| {
            text[..at].ends_with(' ') || (!is_block && text[at + mark.len()..].starts_with(' '))
        });
        if loses_space || !text.chars().all(|c| is_printable(c) || (c == '\t' && keeps_tabs)) {
            return Quoting::Double;
        } else if is_block {
            return if text.ends_with(' ') { Quoting::Double } else { Quoting::Literal };
        } else if text.contains(is_break) {
            return Quoting::Single;
        }
    }
    if reads_as_another_type(text, flavour) {
        Quoting::Double
    } else if reads_as_syntax(text.as_bytes()) {
        Quoting::Single
    } else {
        Quoting::Plain
    }
}

fn reads_as_another_type(text: &str, flavour: Flavour) -> bool {
    let signed_octal = |digits| i64::from_str_radix(digits, 8).is_ok();
    plain::resolve(text.as_bytes()).is_some()
        || (text.starts_with(|c: char| c.is_ascii_digit() || c == '+' || c == '-')
            && (timestamp::is_timestamp(text.as_bytes())
                || plain::is_base_60(text)
                || (flavour == Flavour::Pretty
                    && text.replace('_', "").strip_prefix("0o").is_some_and(signed_octal))))
}

fn reads_as_syntax(text: &[u8]) -> bool {
    match text {
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [.., b' ' | b':'] => true,
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [first, ..] if b" #,[]{}&*!|>'\"%@`".contains(first) => true,
        _ => text.windows(2).any(|pair| pair == b": " || pair == b" #"),
    }
}

pub fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Helm escapes all that lies beyond the basic plane, such as emoji.
pub fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}
