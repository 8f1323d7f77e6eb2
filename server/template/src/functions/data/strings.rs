//! Functions that search, replace and repeat text.

use bstr::{ByteSlice, ByteVec};
use values::{Draft, Result, Value};

use super::splitting::occurrences;
use super::tracing::{Sourced, chosen, excerpt};
use crate::evaluate::check_length;
use crate::function::{Function, Traced, function};

pub const FUNCTIONS: &[Function] = &[
    function!("contains" => contains(part, text), "Whether the part occurs in the text."),
    function!("hasPrefix" => has_prefix(prefix, text), "Whether the text starts with the prefix."),
    function!("hasSuffix" => has_suffix(suffix, text), "Whether the text ends with the suffix."),
    function!("replace" => replace(old, new, text), "The text with every occurrence of the old part replaced."),
    function!("repeat" => repeat(count, text), "The text, that many times over."),
    function!("nospace" => no_space(text), "The text without white space. It mangles text that is not ASCII."),
    function!("initials" => initials(text), "The first letter of each word. It mangles letters that are not ASCII."),
    function!("plural" => plural(one, many, count), "The first text if the count is 1, else the second."),
    function!("hello" => hello(), "The text `Hello!`."),
];

fn contains(part: &[u8], text: &[u8]) -> bool {
    text.contains_str(part)
}

fn has_prefix(prefix: &[u8], text: &[u8]) -> bool {
    text.starts_with(prefix)
}

fn has_suffix(suffix: &[u8], text: &[u8]) -> bool {
    text.ends_with(suffix)
}

fn replace(old: &[u8], new: Traced, whole: Traced) -> Result<Value> {
    let text = whole.text;
    if !text.contains_str(old) {
        return Ok(excerpt(whole, 0..text.len()));
    }
    let mut out = Draft::default();
    out.bytes.reserve(text.len());
    let mut copied = 0;
    for place in occurrences(old, text) {
        check_length(out.bytes.len() + new.text.len())?;
        out.copy(&text[copied..place], whole.cause, copied);
        let start = out.bytes.len();
        out.bytes.extend_from_slice(new.text);
        match new.cause {
            Some(_) => out.attribute_copy(start, new.cause, 0),
            None => out.attribute(start, whole.cause),
        }
        copied = place + old.len();
    }
    out.copy(&text[copied..], whole.cause, copied);
    Ok(out.into())
}

fn repeat(count: isize, text: &[u8]) -> Result<Vec<u8>> {
    let count = usize::try_from(count).map_err(|_| format!("the count {count} is negative"))?;
    check_length(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

// Sprig reads each byte as a Latin-1 character in these two.
fn no_space(text: &[u8]) -> Vec<u8> {
    if !text.iter().any(is_latin1_space) {
        return text.to_vec();
    }
    from_latin1(text.iter().filter(|byte| !is_latin1_space(byte)))
}

fn initials(text: &[u8]) -> Vec<u8> {
    from_latin1(text.split(is_latin1_space).filter_map(<[u8]>::first))
}

fn is_latin1_space(byte: &u8) -> bool {
    char::from(*byte).is_whitespace()
}

fn from_latin1<'a>(bytes: impl Iterator<Item = &'a u8>) -> Vec<u8> {
    let mut out = Vec::new();
    bytes.for_each(|byte| out.push_char(char::from(*byte)));
    out
}

fn plural(one: Sourced<&[u8]>, many: Sourced<&[u8]>, count: Sourced<isize>) -> Value {
    chosen(if count.0 == 1 { one.1 } else { many.1 }, [count.1])
}

fn hello() -> &'static str {
    "Hello!"
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn the_empty_string_occurs_between_characters() {
        check(r#"{{ replace "" "-" "aé" }} {{ replace "aa" "b" "aaa" }}"#, "-a-é- ba");
    }

    #[test]
    fn bytes_read_as_latin1() {
        check(r#"{{ nospace "é" }} {{ nospace "é a" }} {{ initials "é ab" }}"#, "é Ã©a Ãa");
    }

    #[test]
    fn a_huge_result_is_refused() {
        check_fails(r#"{{ repeat 9223372036854775807 "ab" }}"#, "limit");
    }
}
