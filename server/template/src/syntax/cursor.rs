//! The parser's state, and its moves over the bytes of an action.

use bstr::ByteSlice;
use values::characters::{is_digit, is_letter};
use values::{FileId, Problem, Span, Text};

use super::Define;
use crate::function::Function;

/// Blocks and parentheses nested deeper than this are refused.
pub const MAX_NESTING: usize = 1000;

/// Finds a function by its name.
pub type Functions = fn(&[u8]) -> Option<&'static Function>;

pub struct Parser<'a> {
    pub file: FileId,
    pub source: &'a [u8],
    pub at: usize,
    pub functions: Functions,
    /// The variables in scope, apart from `$`.
    pub variables: Vec<Text>,
    /// The variables changed so far, and the count of jumps so far in the current loop.
    pub changes: Vec<Text>,
    pub jumps: usize,
    pub loops: usize,
    pub nesting: usize,
    /// The current action has a syntax error, so the rest of it is skipped.
    pub lost: bool,
    pub defines: Vec<Define>,
    pub comments: Vec<Span>,
    pub problems: Vec<Problem>,
    pub recent_calls: Vec<(Span, &'static Function)>,
}

pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a [u8] {
        &self.source[self.at..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    pub fn eat(&mut self, text: &[u8]) -> bool {
        let found = self.rest().starts_with(text);
        self.at += if found { text.len() } else { 0 };
        found
    }

    /// The length of the closing braces here, with their trim marker.
    pub fn closing_braces(&self) -> Option<usize> {
        match self.rest() {
            [b'}', b'}', ..] => Some(2),
            [space, b'-', b'}', b'}', ..] if is_space(*space) => Some(4),
            _ => None,
        }
    }

    /// Stops before a space that belongs to a trim marker. Returns whether it moved.
    pub fn skip_space(&mut self) -> bool {
        let start = self.at;
        while self.peek().is_some_and(is_space) && self.closing_braces().is_none() {
            self.at += 1;
        }
        self.at > start
    }

    /// Takes letters, digits and underscores.
    pub fn word(&mut self) -> &'a [u8] {
        let start = self.at;
        while let Some(byte) = self.peek() {
            if byte.is_ascii_alphanumeric() || byte == b'_' {
                self.at += 1;
                continue;
            }
            if byte.is_ascii() {
                break;
            }
            match bstr::decode_utf8(self.rest()) {
                (Some(character), length) if is_letter(character) || is_digit(character) => {
                    self.at += length
                }
                _ => break,
            }
        }
        &self.source[start..self.at]
    }

    /// Whether a name may end here.
    pub fn at_end_of_name(&self) -> bool {
        self.peek().is_none_or(|byte| is_space(byte) || b".,|:()".contains(&byte))
            || self.closing_braces().is_some()
    }

    /// Takes `keyword` if it is the next whole word.
    pub fn eat_keyword(&mut self, keyword: &str) -> bool {
        let start = self.at;
        let found = self.word() == keyword.as_bytes() && self.at_end_of_name();
        if !found {
            self.at = start;
        }
        found
    }

    /// Reports a syntax error, unless it follows from an earlier one in the same action.
    pub fn fail(&mut self, problem: Problem) {
        if !std::mem::replace(&mut self.lost, true) {
            self.problems.push(problem);
        }
    }

    /// The problem that the next character does not belong here.
    pub fn unexpected(&self, place: &str) -> Problem {
        let (start, end, character) = self.rest().char_indices().next().unwrap_or((0, 0, ' '));
        let span = Span::new(self.file, self.at + start..self.at + end);
        match self.closing_braces() {
            Some(_) => Problem::at(span, format!("the action ends too early {place}")),
            None => Problem::at(span, format!("unexpected `{}` {place}", character.escape_debug())),
        }
    }

    /// Runs `parse` one level deeper, or gives up on the file if that is too deep.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        if self.nesting == MAX_NESTING {
            let message =
                format!("the template nests deeper than the limit of {MAX_NESTING} levels");
            self.fail(Problem::at(self.span_from(self.at), message));
            self.at = self.source.len();
        }
        self.nesting += 1;
        let parsed = values::deeper(|| parse(self));
        self.nesting -= 1;
        parsed
    }
}
