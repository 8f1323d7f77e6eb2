//! libyaml's events, adjusted to what Helm's parser accepts and placed in their file.
//!
//! Helm's parser forked from an older libyaml. What only libyaml takes is refused here. What only
//! Helm takes is respelled in a copy of the text, which is then read again.

use std::borrow::Cow;
use std::ops::Range;

use bstr::ByteSlice;

use super::fault::Fault;
use super::libyaml::{Error, Kind, Mark, Parser, Stage, Style};
use crate::{FileId, Span};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const UNKNOWN_ESCAPE: &str = "found unknown escape character";

/// The text that libyaml reads, and the way back from it to the file.
pub struct Source<'a> {
    file: FileId,
    text: Cow<'a, [u8]>,
    /// Where the text starts in the file.
    base: usize,
    /// The offsets in `text`, in order, before which a byte of the file was left out.
    gaps: Vec<usize>,
    /// The ends in `text` of plain scalars whose final colon is disguised.
    colons: Vec<usize>,
}

impl<'a> Source<'a> {
    pub fn new(file: FileId, text: &'a [u8], base: usize) -> Source<'a> {
        let rest = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let base = base + text.len() - rest.len();
        Source { file, text: rest.into(), base, gaps: Vec::new(), colons: Vec::new() }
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
        match error.problem {
            UNKNOWN_ESCAPE if self.text[at..].starts_with(b"\\'") => {
                let quotes = escapes(&self.text, at).filter(|(_, escaped)| *escaped == b'\'');
                self.leave_out(quotes.map(|(offset, _)| offset).collect());
            }
            // In `{b:}` the colon is part of the key.
            "found unexpected ':'" => {
                self.text.to_mut()[at] = b'_';
                self.colons.push(at + 1);
            }
            _ => return false,
        }
        true
    }

    fn leave_out(&mut self, offsets: Vec<usize>) {
        if offsets.is_empty() {
            return;
        }
        let kept = (0..self.text.len()).filter(|at| offsets.binary_search(at).is_err());
        self.text = kept.map(|at| self.text[at]).collect();
        self.gaps.extend(&offsets);
        for place in self.gaps.iter_mut().chain(&mut self.colons) {
            *place -= offsets.partition_point(|offset| offset < place);
        }
        self.gaps.sort_unstable();
    }

    #[inline]
    pub fn span(&self, range: Range<usize>) -> Span {
        let in_file = |at: usize| self.base + at + self.gaps.partition_point(|gap| *gap < at);
        Span::new(self.file, in_file(range.start)..in_file(range.end))
    }

    pub fn text(&self) -> &[u8] {
        &self.text
    }

    fn mark(&self, offset: usize) -> Mark {
        Mark { offset, line: self.text[..offset].find_iter("\n").count() }
    }

    /// `range` without the anchor and the tag that a node may start with.
    fn skip_properties(&self, range: Range<usize>) -> Range<usize> {
        let mut rest = &self.text[range.clone()];
        while let [first @ (b'&' | b'!' | b'#'), ..] = rest {
            let stops: &[u8] = if *first == b'#' { b"\r\n" } else { b" \t\r\n" };
            rest = rest[rest.find_byteset(stops).unwrap_or(rest.len())..].trim_ascii_start();
        }
        range.end - rest.len()..range.end
    }
}

/// Each backslash from `start` to the end of a double-quoted scalar, and the byte behind it.
fn escapes(text: &[u8], mut start: usize) -> impl Iterator<Item = (usize, u8)> {
    std::iter::from_fn(move || {
        let at = start + memchr::memchr2(b'\\', b'"', text.get(start..)?)?;
        start = at + 2;
        (text[at] == b'\\').then_some((at, *text.get(at + 1)?))
    })
}

pub struct Event<'a> {
    pub kind: Kind<'a>,
    pub anchor: Option<&'a [u8]>,
    /// A scalar or alias, or the start of a collection. At its end, this ends where its content does.
    pub span: Span,
}

pub struct Events<'a> {
    source: &'a Source<'a>,
    parser: Parser<'a>,
    /// For each open collection that is written with brackets or lies in one, whether it is a map.
    flows: Vec<bool>,
    content_end: usize,
    /// A scalar's text with its final colon restored.
    restored: Vec<u8>,
}

impl<'a> Events<'a> {
    pub fn new(source: &'a Source<'a>) -> Events<'a> {
        let parser = Parser::new(&source.text);
        Events { source, parser, flows: Vec::new(), content_end: 0, restored: Vec::new() }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Event<'_>, Fault> {
        let source = self.source;
        let event = self.parser.next().map_err(|error| Fault::syntax(source, error))?;
        let (mut kind, mut range) = (event.kind, event.range);
        match &mut kind {
            Kind::Scalar(scalar) => {
                range = source.skip_properties(range);
                match scalar.style {
                    Style::Plain if !self.flows.is_empty() => {
                        refuse_question_mark(source, range.clone(), &self.flows)?;
                        if let [head @ .., _] = scalar.text
                            && source.colons.binary_search(&range.end).is_ok()
                        {
                            self.restored = [head, b":"].concat();
                            scalar.text = &self.restored;
                        }
                    }
                    Style::DoubleQuoted => refuse_escaped_slash(source, range.start)?,
                    Style::Block => {
                        range.end = range.start + source.text[range.clone()].trim_ascii_end().len();
                    }
                    Style::Plain | Style::SingleQuoted => {}
                }
            }
            Kind::List { flow } | Kind::Map { flow } => {
                range = source.skip_properties(range);
                if *flow {
                    self.flows.push(matches!(kind, Kind::Map { .. }));
                }
            }
            Kind::End => {
                // An end without a bracket lies at the next token, past blank lines and comments.
                if self.flows.pop().is_none() || range.is_empty() {
                    range = self.content_end..self.content_end;
                }
            }
            Kind::Start | Kind::Alias(_) => {}
        }
        self.content_end = range.end;
        Ok(Event { kind, anchor: event.anchor, span: source.span(range) })
    }
}

/// Between brackets, Helm ends a plain scalar at `?` and then misses a comma.
fn refuse_question_mark(
    source: &Source,
    scalar: Range<usize>,
    flows: &[bool],
) -> Result<(), Fault> {
    let Some(offset) = source.text[scalar.clone()].find_byte(b'?') else { return Ok(()) };
    let problem = match flows.last() {
        Some(true) => "did not find expected ',' or '}'",
        _ => "did not find expected ',' or ']'",
    };
    let at = source.mark(scalar.start + offset);
    Err(Fault::syntax(source, Error { stage: Stage::Parsing, problem, at, context: None }))
}

/// JSON's `\/` came to YAML after Helm's parser.
fn refuse_escaped_slash(source: &Source, quote: usize) -> Result<(), Fault> {
    let slash = escapes(&source.text, quote + 1).find(|(_, escaped)| *escaped == b'/');
    let Some((offset, _)) = slash else { return Ok(()) };
    let (stage, at) = (Stage::Scanning, source.mark(offset));
    Err(Fault::syntax(source, Error { stage, problem: UNKNOWN_ESCAPE, at, context: None }))
}
