//! Parses strings, characters and numbers, which follow Go's rules for constants.

use bstr::{ByteSlice, ByteVec};
use values::numeral::{parse_float, parse_int};
use values::{Problem, Text};

use super::cursor::Parser;
use super::{Number, Term};

impl<'a> Parser<'a> {
    /// Takes a `"quoted"` or raw string.
    pub fn string(&mut self) -> Text {
        let start = self.at;
        let raw = self.peek() == Some(b'`');
        let body = self.quoted();
        if raw {
            return body.replace(b"\r", b"").into();
        }
        if body.iter().all(|byte| byte.is_ascii() && *byte != b'\\') {
            return body.into();
        }
        let mut bytes = Vec::with_capacity(body.len());
        let mut rest = body;
        while !rest.is_empty() {
            match take_unit(&mut rest, b'"') {
                Some(Unit::Byte(byte)) => bytes.push(byte),
                Some(Unit::Character(character)) => bytes.push_char(character),
                None => {
                    let problem =
                        Problem::at(self.span_from(start), "this string has an invalid escape");
                    self.fail(problem.help("double the backslash, or use a `raw string`"));
                    break;
                }
            }
        }
        bytes.into()
    }

    pub fn character(&mut self) -> Term {
        let start = self.at;
        let mut body = self.quoted();
        match take_unit(&mut body, b'\'').filter(|_| body.is_empty()) {
            Some(Unit::Byte(byte)) => Term::Number(Number::Int(byte.into())),
            Some(Unit::Character(character)) => {
                Term::Number(Number::Int(u32::from(character).into()))
            }
            None => {
                let problem =
                    Problem::at(self.span_from(start), "single quotes hold one character");
                self.fail(problem.help("write a string in double quotes"));
                Term::Invalid
            }
        }
    }

    /// Takes a quote, the text up to its partner, and that partner.
    fn quoted(&mut self) -> &'a [u8] {
        let start = self.at;
        let quote = self.source[start];
        let mut end = start + 1;
        loop {
            match (self.source.get(end), self.source.get(end + 1)) {
                (Some(byte), _) if *byte == quote => break,
                (Some(_), _) if quote == b'`' => end += 1,
                (Some(b'\\'), Some(next)) if *next != b'\n' => end += 2,
                (Some(byte), _) if *byte != b'\n' => end += 1,
                _ => {
                    self.at += 1;
                    self.fail(Problem::at(self.span_from(start), "this quote is never closed"));
                    return &[];
                }
            }
        }
        self.at = end + 1;
        &self.source[start + 1..end]
    }

    pub fn number(&mut self) -> Term {
        let start = self.at;
        self.skip_numeral();
        let real_end = self.at;
        if matches!(self.peek(), Some(b'+' | b'-')) {
            self.skip_numeral();
        }
        self.word();
        let text = self.source[start..self.at].to_str_lossy();
        let (first, second) = text.split_at_checked(real_end - start).unwrap_or((&text, ""));
        let number = match (first.strip_suffix('i'), second.strip_suffix('i')) {
            (None, None) if second.is_empty() => real_number(first),
            (Some(imaginary), None) if second.is_empty() => {
                parse_float(imaginary).map(|imaginary| Number::Complex(0.0, imaginary))
            }
            (None, Some(imaginary)) => parse_float(first)
                .zip(parse_float(imaginary))
                .map(|(re, im)| Number::Complex(re, im)),
            _ => None,
        };
        number.map(Term::Number).unwrap_or_else(|| {
            let mut problem =
                Problem::at(self.span_from(start), format!("`{text}` is not a valid number"));
            if text == "-" {
                problem = problem.help("a trim marker needs its space: `{{- ` and ` -}}`");
            }
            self.fail(problem);
            Term::Invalid
        })
    }

    fn skip_numeral(&mut self) {
        self.skip_one_of(b"+-");
        let hexadecimal = self.eat(b"0x") || self.eat(b"0X");
        let other_base =
            !hexadecimal && [b"0o", b"0O", b"0b", b"0B"].iter().any(|prefix| self.eat(*prefix));
        let digits: &[u8] = if hexadecimal { b"0123456789abcdefABCDEF_" } else { b"0123456789_" };
        while self.skip_one_of(digits) {}
        if self.eat(b".") {
            while self.skip_one_of(digits) {}
        }
        if !other_base && self.skip_one_of(if hexadecimal { b"pP" } else { b"eE" }) {
            self.skip_one_of(b"+-");
            while self.skip_one_of(b"0123456789_") {}
        }
        self.eat(b"i");
    }

    fn skip_one_of(&mut self, choices: &[u8]) -> bool {
        let found = self.peek().is_some_and(|byte| choices.contains(&byte));
        self.at += usize::from(found);
        found
    }
}

fn real_number(text: &str) -> Option<Number> {
    let Some(int) = parse_int(text) else {
        return parse_float(text)
            .filter(|_| text.contains(['.', 'e', 'E', 'p', 'P']))
            .map(Number::Float);
    };
    // Go overlooks a hexadecimal prefix behind a sign, and takes the digit E for an exponent.
    if text.starts_with(['+', '-']) && text.contains(['e', 'E']) {
        return Some(Number::Float(i64::try_from(int).ok()? as f64));
    }
    i64::try_from(int).map(Number::Int).or_else(|_| u64::try_from(int).map(Number::Large)).ok()
}

enum Unit {
    Byte(u8),
    Character(char),
}

/// Takes one character or escape from the front of `text`.
fn take_unit(text: &mut &[u8], quote: u8) -> Option<Unit> {
    let digits = |start: usize, count: usize, radix: u32| {
        let digits = text.get(start..start + count)?;
        digits
            .iter()
            .try_fold(0_u32, |sum, digit| Some(sum * radix + char::from(*digit).to_digit(radix)?))
    };
    let (unit, length) = match **text {
        [b'\\', b'x', ..] => (Unit::Byte(digits(2, 2, 16)? as u8), 4),
        [b'\\', b'0'..=b'7', ..] => (Unit::Byte(digits(1, 3, 8)?.try_into().ok()?), 4),
        [b'\\', b'u', ..] => (Unit::Character(char::from_u32(digits(2, 4, 16)?)?), 6),
        [b'\\', b'U', ..] => (Unit::Character(char::from_u32(digits(2, 8, 16)?)?), 10),
        [b'\\', escaped, ..] if escaped == quote => (Unit::Byte(quote), 2),
        [b'\\', escaped, ..] => {
            (Unit::Byte(b"\x07\x08\x0c\n\r\t\x0b\\"[b"abfnrtv\\".find_byte(escaped)?]), 2)
        }
        [] => return None,
        _ => match bstr::decode_utf8(*text) {
            (Some(character), length) => (Unit::Character(character), length),
            (None, _) => (Unit::Character(char::REPLACEMENT_CHARACTER), 1),
        },
    };
    *text = &text[length..];
    Some(unit)
}
