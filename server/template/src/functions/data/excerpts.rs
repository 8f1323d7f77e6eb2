//! Functions that keep one stretch of a string. They count bytes, so they can cut a character.

use bstr::ByteSlice;
use values::{Draft, Result, Value};

use super::tracing::excerpt;
use crate::function::{Function, Traced, function};

pub const FUNCTIONS: &[Function] = &[
    function!("trim" => trim(text), "The text without white space at either end."),
    function!("trimAll" => trim_all(characters, text), "The text without any of these characters at either end."),
    function!("trimall" => trim_all(characters, text), "An older name for `trimAll`."),
    function!("trimPrefix" => trim_prefix(prefix, text), "The text without the prefix, if it has it."),
    function!("trimSuffix" => trim_suffix(suffix, text), "The text without the suffix, if it has it."),
    function!("trunc" => truncate(length, text), "The first bytes of the text, or the last ones if the length is negative."),
    function!("substr" => substring(start, end, text), "The bytes from the start up to the end. A negative end means the end of the text."),
    function!("abbrev" => abbreviate(width, text), "The text cut to the width, ending in `...` if it was longer."),
    function!("abbrevboth" => abbreviate_both(start, width, text), "A stretch of the text around the start, with `...` on each side that was cut."),
];

const ELLIPSIS: &[u8] = b"...";

fn trim(whole: Traced) -> Value {
    trim_where(whole, char::is_whitespace)
}

fn trim_all(characters: &[u8], whole: Traced) -> Value {
    let mut listed = Vec::from_iter(characters.chars());
    listed.sort_unstable();
    trim_where(whole, |character| listed.binary_search(&character).is_ok())
}

fn trim_where(whole: Traced, unwanted: impl Fn(char) -> bool) -> Value {
    let rest = whole.text.trim_start_with(&unwanted);
    let start = whole.text.len() - rest.len();
    excerpt(whole, start..start + rest.trim_end_with(&unwanted).len())
}

fn trim_prefix(prefix: &[u8], whole: Traced) -> Value {
    let start = if whole.text.starts_with(prefix) { prefix.len() } else { 0 };
    excerpt(whole, start..whole.text.len())
}

fn trim_suffix(suffix: &[u8], whole: Traced) -> Value {
    excerpt(whole, 0..whole.text.strip_suffix(suffix).unwrap_or(whole.text).len())
}

fn truncate(length: isize, whole: Traced) -> Value {
    let (all, kept) = (whole.text.len(), length.unsigned_abs().min(whole.text.len()));
    excerpt(whole, if length < 0 { all - kept..all } else { 0..kept })
}

fn substring(start: isize, end: isize, whole: Traced) -> Result<Value> {
    let length = whole.text.len() as isize;
    // Sprig forgives an end outside the text only if the start is not negative.
    let stop = if start >= 0 && !(0..=length).contains(&end) { length } else { end };
    if !(start.max(0)..=length).contains(&stop) {
        return Err(format!("{start} to {end} is no range in a text of {length} bytes").into());
    }
    Ok(excerpt(whole, start.max(0) as usize..stop as usize))
}

fn abbreviate(width: isize, whole: Traced) -> Value {
    abbreviate_both(0, width, whole)
}

fn abbreviate_both(start: isize, width: isize, whole: Traced) -> Value {
    let length = whole.text.len();
    let least_width = if start > 0 { 7 } else { 4 };
    if width < least_width || length <= width as usize {
        return excerpt(whole, 0..length);
    }
    let room = width as usize - ELLIPSIS.len();
    let kept = match (start.max(0) as usize).min(length - room) {
        ..=4 => 0..room,
        start if start + room < length => start..start + room - ELLIPSIS.len(),
        start => start..length,
    };
    let mut out = Draft::default();
    if kept.start > 0 {
        out.bytes.extend_from_slice(ELLIPSIS);
    }
    out.copy(&whole.text[kept.clone()], whole.cause, kept.start);
    if kept.end < length {
        out.bytes.extend_from_slice(ELLIPSIS);
    }
    out.into()
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn lengths_count_bytes() {
        check(
            r#"{{ trunc -2 "abc" }} {{ trunc 9 "abc" }} {{ print (trunc 1 "é") (trunc -1 "é") }}"#,
            "bc abc é",
        );
        check(r#"{{ substr 1 9 "abc" }} {{ substr -1 2 "abc" }}"#, "bc ab");
        check_fails(r#"{{ substr -1 9 "abc" }}"#, "no range");
    }

    #[test]
    fn trimming_reads_characters() {
        check(
            r#"{{ trim "\u00a0 a \n" }} {{ trimAll "é-" "-éè-" }} {{ trimSuffix "-" "a--" }}"#,
            "a è a-",
        );
    }

    #[test]
    fn dots_mark_each_cut_side() {
        check(r#"{{ abbrev 5 "abcdefgh" }} {{ abbrev 3 "abcdefgh" }}"#, "ab... abcdefgh");
        check(
            r#"{{ abbrevboth 5 8 "abcdefghijklmn" }} {{ abbrevboth 99 8 "abcdefghijklmn" }}"#,
            "...fg... ...jklmn",
        );
    }
}
