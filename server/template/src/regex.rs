//! Go's regular expressions, run on the engines of `regex-automata`.

mod class;
mod compile;
mod haystack;
mod meter;
mod parse;
mod replacement;
mod respell;

use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use regex_automata::util::captures::Captures;
use regex_automata::{Input, PatternID};
use values::Result;

use compile::{Compiled, Fit};
use haystack::Haystack;
use meter::Meter;
pub use replacement::{Piece, pieces};
pub use respell::respell_pattern;

/// The matches of one pattern in one text, as ranges of that text.
pub struct Search<'t> {
    compiled: Arc<Compiled>,
    haystack: Haystack<'t>,
    captures: Captures,
    position: usize,
    previous_end: Option<usize>,
    /// How many more bytes its searches could read before that is worth measuring.
    unmetered: usize,
    meter: Option<Meter>,
}

impl<'t> Search<'t> {
    pub fn new(pattern: &[u8], text: &'t [u8]) -> Result<Search<'t>> {
        let compiled = compile::cached(pattern, Fit::of(text))?;
        let captures = Captures::matches(compiled.regex.group_info().clone());
        let haystack = Haystack::new(text);
        let (unmetered, meter) = (4 * text.len() + (1 << 20), None);
        Ok(Search {
            compiled,
            haystack,
            captures,
            position: 0,
            previous_end: None,
            unmetered,
            meter,
        })
    }

    /// Also finds where the groups matched, which is slower.
    pub fn with_groups(self) -> Search<'t> {
        Search { captures: self.compiled.regex.create_captures(), ..self }
    }

    /// Where a group, given by its number or name, took part in the latest match.
    pub fn group(&self, name: &str) -> Option<Range<usize>> {
        let is_padded = name.len() > 1 && name.starts_with('0');
        let span = match name.parse() {
            Ok(number) if !is_padded => self.numbered_group(number),
            _ => (self.compiled.names.iter().filter(|(candidate, _)| candidate == name))
                .find_map(|(_, number)| self.numbered_group(*number)),
        };
        span.map(|span| self.haystack.in_original(span))
    }

    fn numbered_group(&self, number: usize) -> Option<Range<usize>> {
        let exists = number < self.captures.group_info().group_len(PatternID::ZERO);
        exists.then(|| self.captures.get_group(number))?.map(|span| span.range())
    }
}

impl Iterator for Search<'_> {
    type Item = Range<usize>;

    fn next(&mut self) -> Option<Range<usize>> {
        let bytes = self.haystack.bytes();
        while self.position <= bytes.len() {
            let input = Input::new(bytes).range(self.position..);
            self.unmetered = self.unmetered.saturating_sub(bytes.len() - self.position);
            if self.unmetered == 0 {
                let new =
                    || compile::with_stack(usize::MAX, || Meter::new(&self.compiled.expression));
                // The render ends at its next step, so it does no harm that matches are missing.
                values::work::spend(4 * self.meter.get_or_insert_with(new).bytes_read(&input))
                    .ok()?;
            }
            self.compiled.regex.search_captures(&input, &mut self.captures);
            let found = self.captures.get_match()?.range();
            // An empty match right after another match does not count.
            if self.previous_end.replace(found.end) == Some(found.end) {
                self.position = found.end + bstr::decode_utf8(&bytes[found.end..]).1.max(1);
            } else {
                self.position = found.end;
                return Some(self.haystack.in_original(found));
            }
        }
        None
    }
}

/// A pattern that matches exactly `text`.
pub fn quote(text: &[u8]) -> Vec<u8> {
    let escaped = |byte: &u8| br"\.+*?()|[]{}^$".find_byte(*byte).map(|_| b'\\');
    text.iter().flat_map(|byte| escaped(byte).into_iter().chain([*byte])).collect()
}
