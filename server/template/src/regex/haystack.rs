//! Text to search. Go reads each byte that is not UTF-8 as one U+FFFD, which `.` then matches.

use std::borrow::Cow;
use std::ops::Range;

const REPLACEMENT: &[u8] = "\u{FFFD}".as_bytes();

pub struct Haystack<'t> {
    bytes: Cow<'t, [u8]>,
    /// Where in `bytes` each replacement for a stray byte starts.
    repairs: Vec<usize>,
}

impl<'t> Haystack<'t> {
    pub fn new(text: &'t [u8]) -> Haystack<'t> {
        let mut repairs = Vec::new();
        if str::from_utf8(text).is_ok() {
            return Haystack { bytes: text.into(), repairs };
        }
        let mut bytes = Vec::new();
        for chunk in text.utf8_chunks() {
            bytes.extend_from_slice(chunk.valid().as_bytes());
            for _ in chunk.invalid() {
                repairs.push(bytes.len());
                bytes.extend_from_slice(REPLACEMENT);
            }
        }
        Haystack { bytes: bytes.into(), repairs }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn in_original(&self, range: Range<usize>) -> Range<usize> {
        let original = |offset| {
            offset - (REPLACEMENT.len() - 1) * self.repairs.partition_point(|start| *start < offset)
        };
        original(range.start)..original(range.end)
    }
}
