//! Replacement texts, in which `$1`, `$name` and `${name}` stand for groups.

use std::ops::Range;

use bstr::ByteSlice;
use values::characters::{is_digit, is_letter};

pub enum Piece<'r> {
    /// A part of the replacement that is taken as it is.
    Literal(Range<usize>),
    /// A group's number or name.
    Group(&'r str),
}

pub fn pieces(replacement: &[u8]) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut start = 0;
    while let Some(found) = replacement[start..].find_byte(b'$') {
        let after = start + found + 1;
        let rest = &replacement[after..];
        match reference(rest) {
            Some((name, length)) => {
                pieces.extend([Piece::Literal(start..after - 1), Piece::Group(name)]);
                start = after + length;
            }
            None => {
                pieces.push(Piece::Literal(start..after));
                start = after + usize::from(rest.starts_with(b"$"));
            }
        }
    }
    pieces.push(Piece::Literal(start..replacement.len()));
    pieces
}

/// The name after a `$`, and the length of its spelling. Names are greedy: `$1x` is `${1x}`.
fn reference(text: &[u8]) -> Option<(&str, usize)> {
    let braced = text.strip_prefix(b"{");
    let inner = braced.unwrap_or(text);
    let ends = inner.char_indices().take_while(|(_, _, c)| is_in_name(*c)).map(|(_, end, _)| end);
    let (name, after) = inner.split_at(ends.last()?);
    let length = match braced {
        Some(_) => after.starts_with(b"}").then_some(name.len() + 2)?,
        None => name.len(),
    };
    Some((name.to_str().ok()?, length))
}

fn is_in_name(c: char) -> bool {
    c == '_' || is_letter(c) || is_digit(c)
}
