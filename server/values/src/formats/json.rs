//! JSON as Go's `encoding/json` reads and writes it.
//!
//! serde_json gives no spans, refuses the lone surrogates and broken UTF-8 that Go repairs, and
//! words its errors differently, which a chart can see.

mod emit;
mod parse;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use emit::{Style, write};
pub(super) use emit::{float, quoted};
pub use parse::read;
pub(super) use parse::read_prefix;

/// The text with U+FFFD for each byte that is not UTF-8, where Rust would put one for a sequence.
#[inline]
pub(super) fn valid_utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let parts = bytes.utf8_chunks().flat_map(|chunk| {
        std::iter::once(chunk.valid()).chain(chunk.invalid().iter().map(|_| "\u{fffd}"))
    });
    parts.collect::<String>().into()
}
