//! Text being written, with the cause of each part.

use crate::cause::{Link, Piece};
use crate::{Cause, Value};

/// Without causes this is a plain buffer, so traced and untraced output share one code path.
#[derive(Debug, Default)]
pub struct Draft {
    /// Writers append here, then name the cause of what they appended.
    pub bytes: Vec<u8>,
    pieces: Vec<Piece>,
}

impl Draft {
    /// Says that the bytes from `start` on were made from `cause`.
    #[inline]
    pub fn attribute(&mut self, start: usize, cause: Option<&Cause>) {
        self.add_piece(start, cause, None);
    }

    /// Says that the bytes from `start` on are those from `offset` on in the text with `cause`.
    #[inline]
    pub fn attribute_copy(&mut self, start: usize, cause: Option<&Cause>, offset: usize) {
        self.add_piece(start, cause, Some(offset as u32));
    }

    /// Appends `part`, which starts at `offset` in the text with `cause`.
    #[inline]
    pub fn copy(&mut self, part: &[u8], cause: Option<&Cause>, offset: usize) {
        let start = self.bytes.len();
        self.bytes.extend_from_slice(part);
        self.attribute_copy(start, cause, offset);
    }

    #[inline]
    fn add_piece(&mut self, start: usize, cause: Option<&Cause>, offset: Option<u32>) {
        if let Some(cause) = cause {
            let range = start as u32..self.bytes.len() as u32;
            self.pieces.push(Piece { range, cause: cause.clone(), offset });
        }
    }

    pub fn append(&mut self, other: Draft) {
        let (bytes, cause) = other.finish();
        self.copy(&bytes, cause.as_ref(), 0);
    }

    /// Cuts the text to `length` bytes.
    pub fn truncate(&mut self, length: usize) {
        self.bytes.truncate(length);
        self.pieces
            .truncate(self.pieces.partition_point(|piece| piece.range.start as usize <= length));
        if let Some(last) = self.pieces.last_mut() {
            last.range.end = last.range.end.min(length as u32);
        }
    }

    pub fn finish(self) -> (Vec<u8>, Option<Cause>) {
        (self.bytes, (!self.pieces.is_empty()).then(|| Cause::new(Link::Pieces(self.pieces))))
    }
}

impl From<Draft> for Value {
    fn from(draft: Draft) -> Value {
        let (bytes, cause) = draft.finish();
        Value::from(bytes).caused_by(cause)
    }
}
