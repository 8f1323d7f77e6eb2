//! Reading JSON. Errors are worded as in Go, since `fromJson` hands them to the chart.

use std::sync::Arc;

use super::valid_utf8;
use crate::formats::descend;
use crate::{Content, FileId, Node, Origin, Problem, Result, Span, Text};

/// One JSON value and nothing else. All numbers become floats.
pub fn read(file: FileId, text: &[u8]) -> Result<Node> {
    let mut parser = Parser { file, text, at: 0 };
    let node = parser.value(0)?;
    parser.skip_spaces();
    if parser.at < text.len() { Err(parser.unexpected("after top-level value")) } else { Ok(node) }
}

/// The value that starts at `at`, whatever follows it.
pub fn read_prefix(file: FileId, text: &[u8], at: usize) -> Result<Node> {
    Parser { file, text, at }.value(0)
}

struct Parser<'a> {
    file: FileId,
    text: &'a [u8],
    at: usize,
}

impl Parser<'_> {
    fn value(&mut self, depth: usize) -> Result<Node> {
        self.skip_spaces();
        let start = self.at;
        let content = match self.peek() {
            Some(b'{') => self.object(depth)?,
            Some(b'[') => self.array(depth)?,
            Some(b'"') => Content::Str(self.string()?),
            Some(b'-' | b'0'..=b'9') => Content::Float(self.number()?),
            Some(b't') => self.word("true", Content::Bool(true))?,
            Some(b'f') => self.word("false", Content::Bool(false))?,
            Some(b'n') => self.word("null", Content::Null)?,
            _ => return Err(self.unexpected("looking for beginning of value")),
        };
        Ok(Node::new(content, Origin::at(self.since(start))))
    }

    fn object(&mut self, depth: usize) -> Result<Content> {
        let (inner, mut entries) = (self.open(depth)?, Vec::new());
        while !self.closes(b'}', entries.is_empty(), "after object key:value pair")? {
            self.skip_spaces();
            if self.peek() != Some(b'"') {
                return Err(self.unexpected("looking for beginning of object key string"));
            }
            let start = self.at;
            let (key, span) = (self.string()?, self.since(start));
            self.skip_spaces();
            if !self.eat(b":") {
                return Err(self.unexpected("after object key"));
            }
            let mut node = self.value(inner)?;
            node.origin.key = span;
            entries.push((key, node));
        }
        Ok(Content::Map(entries.into_iter().collect()))
    }

    fn array(&mut self, depth: usize) -> Result<Content> {
        let (inner, mut items) = (self.open(depth)?, Vec::new());
        while !self.closes(b']', items.is_empty(), "after array element")? {
            items.push(self.value(inner)?);
        }
        Ok(Content::List(Arc::new(items)))
    }

    fn open(&mut self, depth: usize) -> Result<usize> {
        self.at += 1;
        descend(depth).map_err(|problem| problem.or_at(self.since(self.at - 1)))
    }

    /// Reads the closing bracket, or else the comma that precedes all elements but the first.
    fn closes(&mut self, bracket: u8, is_first: bool, context: &str) -> Result<bool> {
        self.skip_spaces();
        let closed = self.eat(&[bracket]);
        if closed || is_first || self.eat(b",") {
            Ok(closed)
        } else {
            Err(self.unexpected(context))
        }
    }

    fn word(&mut self, word: &str, content: Content) -> Result<Content> {
        match word.bytes().find(|letter| !self.eat(&[*letter])).map(char::from) {
            Some(letter) => {
                Err(self.in_token(&format!("in literal {word} (expecting '{letter}')")))
            }
            None => Ok(content),
        }
    }

    fn number(&mut self) -> Result<f64> {
        let start = self.at;
        self.eat(b"-");
        if !self.eat(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.eat(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.eat(b"eE") {
            self.eat(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        let text = valid_utf8(&self.text[start..self.at]);
        text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
            let message =
                format!("json: cannot unmarshal number {text} into Go value of type float64");
            Problem::at(self.since(start), message)
        })
    }

    fn digits(&mut self, context: &str) -> Result<()> {
        let count = self.text[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.in_token(context)) } else { Ok(()) }
    }

    fn string(&mut self) -> Result<Text> {
        self.at += 1;
        let mut unescaped = String::new();
        loop {
            let rest = &self.text[self.at..];
            let length = rest.iter().take_while(|c| !matches!(c, b'"' | b'\\' | ..b' ')).count();
            let run = valid_utf8(&rest[..length]);
            self.at += length;
            if self.eat(b"\"") {
                return Ok(if unescaped.is_empty() {
                    (*run).into()
                } else {
                    (unescaped + &run).into()
                });
            } else if !self.eat(b"\\") {
                return Err(self.unexpected("in string literal"));
            }
            unescaped.push_str(&run);
            unescaped.push(self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char> {
        let escaped = match self.peek() {
            Some(byte @ (b'"' | b'\\' | b'/')) => byte.into(),
            Some(b'b') => '\x08',
            Some(b'f') => '\x0c',
            Some(b'n') => '\n',
            Some(b'r') => '\r',
            Some(b't') => '\t',
            Some(b'u') => return self.code_point(),
            _ => return Err(self.in_token("in string escape code")),
        };
        self.at += 1;
        Ok(escaped)
    }

    /// Half of a surrogate pair becomes U+FFFD.
    fn code_point(&mut self) -> Result<char> {
        let first = self.code_unit()?;
        if let Some(whole) = char::from_u32(first.into()) {
            return Ok(whole);
        }
        let after_first = self.at;
        if self.eat(b"\\")
            && self.peek() == Some(b'u')
            && let Some(Ok(pair)) = char::decode_utf16([first, self.code_unit()?]).next()
        {
            return Ok(pair);
        }
        self.at = after_first;
        Ok(char::REPLACEMENT_CHARACTER)
    }

    /// Reads `u` and four hexadecimal digits.
    fn code_unit(&mut self) -> Result<u16> {
        self.at += 1;
        (0..4).try_fold(0, |sum, _| {
            let digit = self.peek().and_then(|byte| char::from(byte).to_digit(16));
            let digit =
                digit.ok_or_else(|| self.in_token("in \\u hexadecimal character escape"))?;
            self.at += 1;
            Ok(sum * 16 + digit as u16)
        })
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, any_of: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| any_of.contains(&byte));
        self.at += usize::from(found);
        found
    }

    fn skip_spaces(&mut self) {
        while self.eat(b" \t\r\n") {}
    }

    fn since(&self, start: usize) -> Span {
        Span::new(self.file, start..self.at)
    }

    fn unexpected(&self, context: &str) -> Problem {
        match self.peek() {
            Some(_) => self.in_token(context),
            None => Problem::at(self.since(self.at), "unexpected end of JSON input"),
        }
    }

    /// Inside a token, Go reports the end of the text as a space.
    fn in_token(&self, context: &str) -> Problem {
        let shown = match self.peek().unwrap_or(b' ') {
            b'"' => "\"".into(),
            byte @ (7 | 8 | 11 | 12) => {
                format!("\\{}", char::from(b"abtnvf"[usize::from(byte - 7)]))
            }
            byte @ ..0x80 => byte.escape_ascii().to_string(),
            byte @ (..=0xa0 | 0xad) => format!("\\u{byte:04x}"),
            byte => char::from(byte).to_string(),
        };
        let end = self.at + bstr::decode_utf8(&self.text[self.at..]).1;
        let message = format!("invalid character '{shown}' {context}");
        Problem::at(Span::new(self.file, self.at..end), message)
    }
}
