//! Finds the lines of a string in the YAML scalar that it was read from.

use std::ops::Range;

use bstr::ByteSlice;

/// One line of a string, and where it is written.
#[derive(Clone)]
pub struct Line {
    /// In the string, with its line feed.
    pub range: Range<usize>,
    /// In the scalar as it is written, which adds quotes, escapes or indentation.
    pub written: Range<usize>,
    /// The line is written as it is, so the two ranges start at the same byte.
    pub is_copy: bool,
}

/// Enough of a line to find its start, even if it was folded or escaped further on.
const PREFIX: usize = 8;

pub fn lines(text: &[u8], scalar: &[u8]) -> Vec<Line> {
    // The header of a block, and any comment on it, is no part of the string.
    let is_block = scalar
        .lines()
        .next()
        .is_some_and(|first| first.fields().any(|word| matches!(word, [b'|' | b'>', ..])))
        && scalar.contains(&b'\n');
    let mut from = if is_block && !scalar.starts_with(b"\"") && !scalar.starts_with(b"'") {
        scalar.find_byte(b'\n').map_or(0, |end| end + 1)
    } else {
        0
    };
    let mut start = 0;
    let locate = |line: &[u8]| {
        let content = line.strip_suffix(b"\n").unwrap_or(line);
        // A line is looked for only near the one before, so that a miss stays cheap.
        let near = &scalar[from..scalar.len().min(from + 2 * line.len() + 1024)];
        let exact = near.find(content).filter(|_| !content.is_empty());
        let found =
            from + exact.or_else(|| near.find(&content[..content.len().min(PREFIX)])).unwrap_or(0);
        from = if exact.is_some() { found + content.len() } else { found };
        let written =
            found..if exact.is_some() { from } else { scalar.len().min(found + 2 * line.len()) };
        start += line.len();
        Line { range: start - line.len()..start, written, is_copy: exact.is_some() }
    };
    text.lines_with_terminator().map(locate).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn lines_are_found_in_blocks_and_quotes() {
        let starts = |text: &str, scalar: &str| -> Vec<_> {
            super::lines(text.as_bytes(), scalar.as_bytes())
                .iter()
                .map(|line| (line.written.start, line.is_copy))
                .collect()
        };
        assert_eq!(starts("a\n  a\n", "| # a\n  a\n    a\n"), [(8, true), (12, true)]);
        assert_eq!(
            starts("one\nthe second \"x\"", r#""one\nthe second \"x\"""#),
            [(1, true), (6, false)]
        );
    }
}
