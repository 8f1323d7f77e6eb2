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
        start
            ..memchr::memchr2(b'\r', b'\n', &self.text[start..])
                .map_or(self.text.len(), |length| start + length)
    }

    pub fn text(&self, number: usize) -> &[u8] {
        &self.text[self.range(number)]
    }
}
