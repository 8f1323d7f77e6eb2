//! Lines of YAML being written: indentation, folding and the spellings of a string.

use bstr::ByteSlice;

use super::emit::Flavour;
use super::quoting::{Quoting, is_break, is_printable};
use crate::{Cause, Draft};

/// A line is folded at its first space past this column.
const WIDTH: usize = 80;

pub struct Page<'a> {
    pub out: &'a mut Draft,
    pub flavour: Flavour,
    /// The current line's length is `column` characters up to the byte at `counted`.
    column: usize,
    counted: usize,
}

impl<'a> Page<'a> {
    pub fn new(out: &'a mut Draft, flavour: Flavour) -> Page<'a> {
        Page { counted: out.bytes.len(), column: 0, out, flavour }
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        self.out.bytes.extend_from_slice(text.as_bytes());
    }

    #[inline]
    pub fn token(&mut self, text: &str, cause: Option<&Cause>) {
        let start = self.out.bytes.len();
        self.push(text);
        self.out.attribute(start, cause);
    }

    /// Ends the current line, unless it is empty, and indents the next.
    #[inline]
    pub fn new_line(&mut self, indent: usize) {
        if self.column > 0 || self.counted < self.out.bytes.len() {
            self.line_break("\n");
        }
        self.out.bytes.resize(self.out.bytes.len() + indent, b' ');
    }

    fn line_break(&mut self, mark: &str) {
        self.push(mark);
        self.start_line();
    }

    fn start_line(&mut self) {
        (self.column, self.counted) = (0, self.out.bytes.len());
    }

    fn is_past_width(&mut self) -> bool {
        self.column += self.out.bytes[self.counted..].chars().count();
        self.counted = self.out.bytes.len();
        self.column > WIDTH
    }

    /// Writes a string whose further lines start at `indent`. One without that stays on its line.
    pub fn string(
        &mut self,
        text: &str,
        quoting: Quoting,
        indent: Option<usize>,
        cause: Option<&Cause>,
    ) {
        let start = self.out.bytes.len();
        let fold = indent.filter(|_| self.flavour == Flavour::Standard);
        match quoting {
            Quoting::Literal => return self.literal(text, indent.unwrap_or_default(), cause),
            Quoting::Plain => self.words(text, fold),
            Quoting::Single => self.single_quoted(text, indent.unwrap_or_default(), fold),
            Quoting::Double => self.double_quoted(text, fold),
        }
        self.out.attribute(start, cause);
    }

    /// Folds only at a lone space inside the text, since that is what a reader turns a fold into.
    fn words(&mut self, text: &str, fold: Option<usize>) {
        let longest = self.column + (self.out.bytes.len() - self.counted) + text.len();
        let Some(indent) = fold.filter(|_| longest > WIDTH) else { return self.push(text) };
        let mut written = 0;
        for (at, around) in text.as_bytes().windows(3).enumerate() {
            if around[1] == b' ' && around[0] != b' ' && around[2] != b' ' {
                self.push(&text[written..=at]);
                written = at + 1;
                if self.is_past_width() {
                    self.new_line(indent);
                    written += 1;
                }
            }
        }
        self.push(&text[written..]);
    }

    fn single_quoted(&mut self, text: &str, indent: usize, fold: Option<usize>) {
        self.push("'");
        for (number, (line, mark)) in lines(text).enumerate() {
            if number > 0 && !line.is_empty() {
                self.new_line(indent);
            }
            self.words(&line.replace('\'', "''"), fold);
            if !mark.is_empty() {
                self.line_break(mark);
            }
        }
        self.push("'");
    }

    fn double_quoted(&mut self, text: &str, fold: Option<usize>) {
        // Helm looks for a byte order mark at the start of the text, whichever character it is at.
        let escapes_all = text.starts_with('\u{feff}');
        self.push("\"");
        for (at, c) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + c.len_utf8()..]);
            if escapes_all || !is_printable(c) || is_break(c) || c == '"' || c == '\\' {
                self.escape(c);
            } else if let Some(indent) = fold
                && c == ' '
                && !(before.is_empty() || before.ends_with(' ') || after.is_empty())
                && self.is_past_width()
            {
                self.new_line(indent);
                self.push(if after.starts_with(' ') { "\\" } else { "" });
            } else {
                self.push(c.encode_utf8(&mut [0; 4]));
            }
        }
        self.push("\"");
    }

    fn escape(&mut self, c: char) {
        let code = u32::from(c);
        let short = match c {
            '\0' => "\\0",
            '\x07' => "\\a",
            '\x08' => "\\b",
            '\t' => "\\t",
            '\n' => "\\n",
            '\x0b' => "\\v",
            '\x0c' => "\\f",
            '\r' => "\\r",
            '\x1b' => "\\e",
            '"' => "\\\"",
            '\\' => "\\\\",
            '\u{85}' => "\\N",
            '\u{a0}' => "\\_",
            '\u{2028}' => "\\L",
            '\u{2029}' => "\\P",
            ..='\u{ff}' => &format!("\\x{code:02X}"),
            '\u{100}'..='\u{ffff}' => &format!("\\u{code:04X}"),
            _ => &format!("\\U{code:08X}"),
        };
        self.push(short);
    }

    fn literal(&mut self, text: &str, indent: usize, cause: Option<&Cause>) {
        let start = self.out.bytes.len();
        self.push(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" });
        self.push(match text.strip_suffix(is_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.out.attribute(start, cause);
        self.line_break("\n");
        let mut offset = 0;
        for (line, mark) in lines(text) {
            if !line.is_empty() {
                self.new_line(indent);
            }
            let end = offset + line.len() + mark.len();
            self.out.copy(&text.as_bytes()[offset..end], cause, offset);
            if !mark.is_empty() {
                self.start_line();
            }
            offset = end;
        }
    }
}

/// Each line and the break that ends it, which the last may lack.
fn lines(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let ended = text.split_inclusive(is_break);
    ended.map(|line| line.split_at(line.strip_suffix(is_break).unwrap_or(line).len()))
}
