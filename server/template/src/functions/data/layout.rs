//! Functions that arrange text in lines.

use bstr::ByteSlice;
use values::{Draft, Result};

use crate::evaluate::check_length;
use crate::function::{Function, Traced, function};

pub const FUNCTIONS: &[Function] = &[
    function!("indent" => indent(spaces, text), "The text with that many spaces before each line, empty ones too."),
    function!("nindent" => indent_on_new_line(spaces, text), "A newline, then the text with that many spaces before each line."),
    function!("wrap" => wrap(width, text), "The text broken at spaces into lines of at most that many bytes. Longer words stay whole."),
    function!("wrapWith" => wrap_with(width, line_break, text), "As `wrap`, with a line break of your own. Longer words are cut."),
];

fn indent(spaces: isize, text: Traced) -> Result<Draft> {
    indent_after(b"", spaces, text)
}

fn indent_on_new_line(spaces: isize, text: Traced) -> Result<Draft> {
    indent_after(b"\n", spaces, text)
}

fn indent_after(lead: &[u8], spaces: isize, Traced { text, cause }: Traced) -> Result<Draft> {
    let spaces =
        usize::try_from(spaces).map_err(|_| format!("the indentation {spaces} is negative"))?;
    let newlines = memchr::memchr_iter(b'\n', text);
    let length = spaces.saturating_mul(newlines.clone().count() + 1).saturating_add(text.len());
    check_length(length)?;
    let mut out = Draft::default();
    out.bytes.reserve_exact(lead.len() + length);
    out.bytes.extend_from_slice(lead);
    let mut start = 0;
    for end in newlines.map(|newline| newline + 1).chain([text.len()]) {
        out.bytes.resize(out.bytes.len() + spaces, b' ');
        out.copy(&text[start..end], cause, start);
        start = end;
    }
    Ok(out)
}

fn wrap(width: isize, text: Traced) -> Result<Draft> {
    break_lines(width, b"\n", text, |rest, _| rest.find_byte(b' ').map(|space| (space, space + 1)))
}

fn wrap_with(width: isize, line_break: &[u8], text: Traced) -> Result<Draft> {
    let line_break = if line_break.is_empty() { b"\n" } else { line_break };
    break_lines(width, line_break, text, |_, width| Some((width, width)))
}

/// For text that starts with a word wider than a line, `after_long_word` tells where that line
/// ends and the next one starts. Newlines in the text count as any other byte.
fn break_lines(
    width: isize,
    line_break: &[u8],
    Traced { text, cause }: Traced,
    after_long_word: impl Fn(&[u8], usize) -> Option<(usize, usize)>,
) -> Result<Draft> {
    let width = width.max(1) as usize;
    let mut out = Draft::default();
    let mut start = 0;
    while text.len() - start > width {
        let rest = &text[start..];
        if rest[0] == b' ' {
            start += 1;
            continue;
        }
        let at_space = rest[..=width].rfind_byte(b' ').map(|space| (space, space + 1));
        let Some((end, next)) = at_space.or_else(|| after_long_word(rest, width)) else { break };
        out.copy(&rest[..end], cause, start);
        out.bytes.extend_from_slice(line_break);
        check_length(out.bytes.len())?;
        start += next;
    }
    out.copy(&text[start..], cause, start);
    Ok(out)
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn empty_lines_are_indented_too() {
        check(r#"{{ nindent 2 "a\n\nb\n" }}"#, "\n  a\n  \n  b\n  ");
    }

    #[test]
    fn only_wrap_with_cuts_long_words() {
        check(r#"{{ wrap 4 "a b cdefgh i" }}"#, "a b\ncdefgh\ni");
        check(r#"{{ wrapWith 4 "|" "a b cdefgh i" }}"#, "a b|cdef|gh i");
    }

    #[test]
    fn an_impossible_indentation_is_an_error() {
        check_fails(r#"{{ indent -1 "a" }}"#, "negative");
        check_fails(r#"{{ indent 9223372036854775807 "a" }}"#, "limit");
    }
}
