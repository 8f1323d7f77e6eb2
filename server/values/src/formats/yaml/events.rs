//! libyaml's events, placed in their file, and without what only Helm's older parser refuses.

use std::ops::Range;

use bstr::ByteSlice;

use super::fault::Fault;
use super::libyaml::{Error, Kind, Parser, Scalar, Stage, Style};
use super::source::{Source, UNENDED_TAG, UNKNOWN_ESCAPE};
use crate::{MAX_DEPTH, Span};

/// Keys and values that one document may spell out.
const MAX_VALUES: usize = 4_000_000;

pub struct Event<'a> {
    pub kind: Kind<'a>,
    pub anchor: Option<&'a [u8]>,
    /// A scalar, an alias or the start of a collection.
    pub span: Span,
}

pub struct Events<'a> {
    source: &'a Source<'a>,
    parser: Parser<'a>,
    /// The open collections, each with its closing bracket if it is written with one.
    open: Vec<Option<char>>,
    content_end: usize,
    count: usize,
    /// The latest scalar's text, if it differs from what libyaml saw.
    restored: Vec<u8>,
}

impl<'a> Events<'a> {
    pub fn new(source: &'a Source<'a>) -> Events<'a> {
        let parser = Parser::new(source.text());
        Events { source, parser, open: Vec::new(), content_end: 0, count: 0, restored: Vec::new() }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Event<'_>, Fault> {
        let source = self.source;
        let event = self.parser.next().map_err(|error| Fault::syntax(source, error))?;
        let mut kind = event.kind;
        let mut range = skip_properties(source.text(), event.range.clone());
        self.count += usize::from(!matches!(kind, Kind::End | Kind::Start { .. }));
        if self.count > MAX_VALUES {
            return Err(Fault::too_many_values(source.span(range), MAX_VALUES));
        }
        match &mut kind {
            Kind::Start { minor_version: Some(2..) } => {
                let problem = "found incompatible YAML document";
                return Err(refusal(source, Stage::Parsing, problem, range.start));
            }
            Kind::Scalar(scalar) => {
                check_scalar(source, scalar, &range, self.open.last().copied().flatten())?;
                if let Some(restored) = source.restore(scalar.text, range.end) {
                    self.restored = restored;
                    scalar.text = &self.restored;
                }
                if scalar.style == Style::Block {
                    range.end = range.start + source.text()[range.clone()].trim_ascii_end().len();
                }
            }
            Kind::List { .. } | Kind::Map { .. } if self.open.len() == MAX_DEPTH => {
                return Err(Fault::too_deep(source.span(range)));
            }
            Kind::List { flow } => self.open.push(flow.then_some(']')),
            // The lone pair in `[a: b]` has no brackets of its own.
            Kind::Map { flow } => match source.text().get(range.clone()) {
                Some(b"{") => self.open.push(Some('}')),
                _ => self.open.push(flow.then_some(']')),
            },
            Kind::End => {
                self.open.pop();
                // An end without a bracket lies at the next token, past blank lines and comments.
                if range.is_empty() {
                    range = self.content_end..self.content_end;
                }
            }
            Kind::Start { .. } | Kind::Alias(_) => {}
        }
        self.content_end = range.end;
        Ok(Event { kind, anchor: event.anchor, span: source.span(range) })
    }

    /// From `start` to the end of the content read so far.
    pub fn since(&self, start: Span) -> Span {
        start.to(self.source.span(self.content_end..self.content_end))
    }

    /// Reads to the end of the document, which must have begun.
    pub fn finish(&mut self) -> Result<(), Fault> {
        while !self.open.is_empty() {
            self.next()?;
        }
        self.next().map(drop)
    }
}

/// `range` without the anchor and the tag that a node may start with.
#[inline]
fn skip_properties(text: &[u8], range: Range<usize>) -> Range<usize> {
    let mut rest = text.get(range.clone()).unwrap_or_default();
    while let [first @ (b'&' | b'!' | b'#'), ..] = rest {
        let stops: &[u8] = if *first == b'#' { b"\r\n" } else { b" \t\r\n" };
        rest = rest[rest.find_byteset(stops).unwrap_or(rest.len())..].trim_ascii_start();
    }
    range.end - rest.len()..range.end
}

#[inline]
fn check_scalar(
    source: &Source,
    scalar: &Scalar,
    range: &Range<usize>,
    bracket: Option<char>,
) -> Result<(), Fault> {
    let text = source.text();
    let refused = match (scalar.style, bracket) {
        // JSON's `\/` came to YAML later.
        (Style::DoubleQuoted, _) => {
            let slash = source.escapes(range.start + 1).find(|(_, escaped)| *escaped == b'/');
            slash.map(|(at, _)| (Stage::Scanning, UNKNOWN_ESCAPE, at))
        }
        // In `[!a, b]` the comma is part of the tag, which respelling then sees to.
        (Style::Plain, Some(_)) if scalar.tag.is_some() && range.is_empty() => {
            let last_word = text[..range.end].rsplit(u8::is_ascii_whitespace).next();
            let ends_in_tag = last_word.is_some_and(|word| word.contains(&b'!'));
            (ends_in_tag && text.get(range.end) == Some(&b',')).then_some((
                Stage::Scanning,
                UNENDED_TAG,
                range.end,
            ))
        }
        // Between brackets a `?` ends the scalar, and then a comma is missing.
        (Style::Plain, Some(bracket)) => text[range.clone()].find_byte(b'?').map(|offset| {
            let problem = match bracket {
                '}' => "did not find expected ',' or '}'",
                _ => "did not find expected ',' or ']'",
            };
            (Stage::Parsing, problem, range.start + offset)
        }),
        _ => None,
    };
    refused.map_or(Ok(()), |(stage, problem, at)| Err(refusal(source, stage, problem, at)))
}

#[cold]
fn refusal(source: &Source, stage: Stage, problem: &'static str, offset: usize) -> Fault {
    Fault::syntax(source, Error { stage, problem, at: source.mark(offset), context: None })
}
