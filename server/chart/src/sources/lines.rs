//! Converts between byte offsets and lines, which end in LF, CRLF or CR.

use std::ops::Range;

use values::Text;

pub struct Lines {
    text: Text,
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: Text) -> Lines {
        let ends = memchr::memchr2_iter(b'\r', b'\n', &text)
            .filter(|end| !text[*end..].starts_with(b"\r\n"));
        Lines { starts: [0].into_iter().chain(ends.map(|end| end + 1)).collect(), text }
    }

    /// The line that holds `offset`, counted from 0.
    pub fn number_of(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset) - 1
    }

    /// The bytes of a line without its ending. A line past the last is empty, at the end.
    pub fn range(&self, number: usize) -> Range<usize> {
        let start = self.starts.get(number).copied().unwrap_or(self.text.len());
        let Some(&next) = self.starts.get(number.saturating_add(1)) else {
            return start..self.text.len();
        };
        start..next - if self.text[start..next].ends_with(b"\r\n") { 2 } else { 1 }
    }

    pub fn text(&self, number: usize) -> &[u8] {
        &self.text[self.range(number)]
    }
}
