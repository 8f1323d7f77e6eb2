//! The text that libyaml reads, and the way back from it to the file.
//!
//! Helm's parser forked from an older libyaml and takes a few things that today's refuses. Those
//! are respelled in a copy of the text, which is then read again.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::libyaml::{Error, Mark};
use crate::{FileId, Span};

pub const UNKNOWN_ESCAPE: &str = "found unknown escape character";
pub const UNENDED_TAG: &str = "did not find expected whitespace or line break";

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Source<'a> {
    file: FileId,
    text: Cow<'a, [u8]>,
    /// Where the text lies in the file.
    place: Range<usize>,
    /// The offsets in `text`, in order, before which a byte of the file was left out.
    gaps: Vec<usize>,
    /// The ends in `text` of plain scalars whose final colon is disguised.
    colons: Vec<usize>,
    /// What stands for a byte order mark inside the text, which libyaml would skip.
    disguised_mark: Option<String>,
}

impl<'a> Source<'a> {
    pub fn new(file: FileId, text: &'a [u8], base: usize) -> Source<'a> {
        let rest = text.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(text);
        let place = base + text.len() - rest.len()..base + text.len();
        let disguised_mark = rest.find(BYTE_ORDER_MARK).and_then(|_| {
            let mut private_use = ('\u{f000}'..='\u{f0ff}').map(String::from);
            private_use.find(|character| !rest.contains_str(character))
        });
        let text = match &disguised_mark {
            Some(disguise) => rest.replace(BYTE_ORDER_MARK, disguise).into(),
            None => rest.into(),
        };
        Source { file, text, place, gaps: Vec::new(), colons: Vec::new(), disguised_mark }
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// Ends each line as a reader of lines does, which takes off one `\r` and adds a missing `\n`.
    pub fn end_lines(&mut self) {
        // Before a lone `\n`, a `\r` makes no difference to YAML.
        self.leave_out(self.text.find_iter("\r\r\n").collect());
        if !self.text.ends_with(b"\n") {
            self.text.to_mut().push(b'\n');
        }
    }

    /// Respells what `error` is about if Helm accepts it, and says whether it did.
    pub fn respell(&mut self, error: &Error) -> bool {
        let at = error.at.offset;
        match (error.problem, self.text.get(at..).unwrap_or_default()) {
            (UNKNOWN_ESCAPE, [b'\\', b'\'', ..]) => {
                let quotes = self.escapes(at).filter(|(_, escaped)| *escaped == b'\'');
                self.leave_out(quotes.map(|(offset, _)| offset).collect());
            }
            // In `{b:}` the colon is part of the key.
            ("found unexpected ':'", [b':', ..]) => {
                self.text.to_mut()[at] = b'_';
                self.colons.push(at + 1);
            }
            // A tag with one of these is unknown however it is spelled.
            (UNENDED_TAG | "did not find expected tag URI", [b',' | b'[' | b']', ..])
                if !self.text[..at].ends_with(b">") =>
            {
                self.text.to_mut()[at] = b'~';
            }
            _ => return false,
        }
        true
    }

    fn leave_out(&mut self, offsets: Vec<usize>) {
        if offsets.is_empty() {
            return;
        }
        let starts = std::iter::once(0).chain(offsets.iter().map(|offset| offset + 1));
        let ends = offsets.iter().copied().chain([self.text.len()]);
        self.text =
            bstr::concat(starts.zip(ends).map(|(start, end)| &self.text[start..end])).into();
        self.gaps.extend(&offsets);
        for place in self.gaps.iter_mut().chain(&mut self.colons) {
            *place -= offsets.partition_point(|offset| offset < place);
        }
        self.gaps.sort_unstable();
    }

    /// The true text of the scalar that ends at `end`, if any of it is disguised.
    #[inline]
    pub fn restore(&self, scalar: &[u8], end: usize) -> Option<Vec<u8>> {
        let with_colon = scalar.split_last().filter(|_| self.colons.binary_search(&end).is_ok());
        let restored = with_colon.map(|(_, head)| [head, b":"].concat());
        let Some(disguise) = &self.disguised_mark else { return restored };
        Some(restored.as_deref().unwrap_or(scalar).replace(disguise, BYTE_ORDER_MARK))
    }

    #[inline]
    pub fn span(&self, range: Range<usize>) -> Span {
        let in_file = |at: usize| {
            let left_out = self.gaps.partition_point(|gap| *gap < at);
            // The file may lack the text's final newline.
            (self.place.start + at + left_out).min(self.place.end)
        };
        Span::new(self.file, in_file(range.start)..in_file(range.end))
    }

    pub fn mark(&self, offset: usize) -> Mark {
        Mark { offset, line: self.text[..offset].find_iter("\n").count() }
    }

    /// Each backslash from `start` to the end of a double-quoted scalar, and the byte behind it.
    pub fn escapes(&self, mut start: usize) -> impl Iterator<Item = (usize, u8)> {
        std::iter::from_fn(move || {
            let at = start + memchr::memchr2(b'\\', b'"', self.text.get(start..)?)?;
            start = at + 2;
            (self.text[at] == b'\\').then_some((at, *self.text.get(at + 1)?))
        })
    }
}
