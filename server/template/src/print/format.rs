//! Reads a `printf` format. A faulty one is no error: Go writes its complaint into the output.

use bstr::ByteVec;
use values::{Data, Draft, Result, Value};

use super::printer::Printer;
use super::style::Style;
use super::{draft_quoted, draft_value};
use crate::evaluate::check_length;
use crate::function::Traced;
use values::characters::characters;

/// Go takes no width or precision from an argument beyond this, and no digit after passing it.
const MAX_WIDTH: usize = 1_000_000;

pub fn printf(format: Traced, arguments: &[Value]) -> Result<Draft> {
    let mut out = Draft::default();
    out.bytes.reserve(format.text.len() + 32 * arguments.len());
    let mut reader = Reader { rest: format.text, arguments, next: 0, any_index: false, out };
    loop {
        let offset = format.text.len() - reader.rest.len();
        let length = reader.rest.iter().take_while(|byte| **byte != b'%').count();
        reader.out.copy(&reader.rest[..length], format.cause, offset);
        reader.rest = &reader.rest[length..];
        if !reader.eat(b'%') {
            return reader.finish();
        }
        reader.directive()?;
        check_length(reader.out.bytes.len())?;
    }
}

struct Reader<'a> {
    rest: &'a [u8],
    arguments: &'a [Value],
    /// The position of the argument that the next verb or `*` takes.
    next: usize,
    /// Once a format picks an argument by `[n]`, it need not use them all.
    any_index: bool,
    out: Draft,
}

/// What is known of the `[n]` parts of one directive.
#[derive(Default)]
struct Index {
    /// The last thing read was one.
    is_pending: bool,
    /// One was malformed, out of range or out of place.
    is_bad: bool,
}

impl<'a> Reader<'a> {
    fn directive(&mut self) -> Result<()> {
        let mut style = self.flags();
        let mut index = Index::default();
        self.width(&mut style, &mut index);
        if self.rest.len() > 1 && self.eat(b'.') {
            index.is_bad |= index.is_pending;
            style.precision = self.precision(&mut index);
        }
        if !index.is_pending {
            self.index(&mut index);
        }
        let Some((verb, bytes)) = characters(self.rest).next() else {
            self.write("%!(NOVERB)");
            return Ok(());
        };
        self.rest = &self.rest[bytes.len()..];
        if verb == '%' {
            self.write("%");
        } else if index.is_bad {
            self.complain(verb, "(BADINDEX)");
        } else if let Some(argument) = self.take() {
            self.print(argument, style.with_verb(verb))?;
        } else {
            self.complain(verb, "(MISSING)");
        }
        Ok(())
    }

    fn print(&mut self, argument: &Value, style: Style) -> Result<()> {
        let (start, cause) = (self.out.bytes.len(), argument.cause.as_ref());
        let is_bare = Style { verb: 'v', ..style } == Style::PLAIN;
        match (style.verb, &argument.data) {
            ('v', _) | ('s', Data::Str(_)) if is_bare => draft_value(&mut self.out, argument)?,
            ('q', Data::Str(text)) if is_bare => draft_quoted(&mut self.out, text, cause),
            _ => {
                Printer::new(&mut self.out.bytes, style).argument(argument)?;
                self.out.attribute(start, cause);
            }
        }
        Ok(())
    }

    fn flags(&mut self) -> Style {
        let mut style = Style::PLAIN;
        loop {
            match self.rest.first() {
                Some(b'-') => style.left = true,
                Some(b'0') => style.zero = true,
                Some(b'+') => style.plus = true,
                Some(b' ') => style.space = true,
                Some(b'#') => style.alternate = true,
                _ => return style,
            }
            self.rest = &self.rest[1..];
        }
    }

    fn width(&mut self, style: &mut Style, index: &mut Index) {
        self.index(index);
        if self.eat(b'*') {
            index.is_pending = false;
            match self.take_size() {
                Some(width) => {
                    style.width = width.unsigned_abs();
                    style.left |= width < 0;
                }
                None => self.write("%!(BADWIDTH)"),
            }
        } else if let Some(width) = number(&mut self.rest) {
            style.width = width;
            index.is_bad |= index.is_pending;
        }
    }

    fn precision(&mut self, index: &mut Index) -> Option<usize> {
        self.index(index);
        if !self.eat(b'*') {
            return Some(number(&mut self.rest).unwrap_or(0));
        }
        index.is_pending = false;
        let precision = self.take_size().and_then(|size| size.try_into().ok());
        if precision.is_none() {
            self.write("%!(BADPREC)");
        }
        precision
    }

    /// Reads `[n]`, if it comes next.
    fn index(&mut self, index: &mut Index) {
        index.is_pending = false;
        if !self.eat(b'[') {
            return;
        }
        self.any_index = true;
        let close = memchr::memchr(b']', self.rest).filter(|_| self.rest.len() > 1);
        let position = close.and_then(|close| {
            let mut inside = &self.rest[..close];
            self.rest = &self.rest[close + 1..];
            number(&mut inside).filter(|_| inside.is_empty())
        });
        index.is_pending = position.is_some();
        match position.filter(|position| (1..=self.arguments.len()).contains(position)) {
            Some(position) => self.next = position - 1,
            None => index.is_bad = true,
        }
    }

    fn take(&mut self) -> Option<&'a Value> {
        self.arguments.get(self.next).inspect(|_| self.next += 1)
    }

    fn take_size(&mut self) -> Option<isize> {
        let Data::Int(int) = self.take()?.underlying().data else { return None };
        (int.wide().unsigned_abs() <= MAX_WIDTH as u128).then_some(int.as_i64() as isize)
    }

    fn finish(mut self) -> Result<Draft> {
        if self.any_index || self.next == self.arguments.len() {
            return Ok(self.out);
        }
        for (position, unused) in self.arguments[self.next..].iter().enumerate() {
            self.write(if position == 0 { "%!(EXTRA " } else { ", " });
            if !unused.is_nil() {
                self.write(unused.type_name());
                self.write("=");
            }
            draft_value(&mut self.out, unused)?;
        }
        self.write(")");
        Ok(self.out)
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn complain(&mut self, verb: char, complaint: &str) {
        self.write("%!");
        self.out.bytes.push_char(verb);
        self.write(complaint);
    }

    fn write(&mut self, text: &str) {
        self.out.bytes.extend_from_slice(text.as_bytes());
    }
}

/// Reads leading digits. A number that runs on too long swallows the rest of `text`.
fn number(text: &mut &[u8]) -> Option<usize> {
    let mut number = None;
    while let [digit @ b'0'..=b'9', rest @ ..] = text {
        if number > Some(MAX_WIDTH) {
            *text = &[];
            return None;
        }
        number = Some(number.unwrap_or(0) * 10 + usize::from(digit - b'0'));
        *text = rest;
    }
    number
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn arguments_give_positions_and_widths() {
        check(r#"{{ printf "%[2]s %[1]s %s" "a" "b" "unused" }}"#, "b a b");
        check(r#"{{ printf "%*d|%.*f" -3 1 1 2.0 }}"#, "1  |2.0");
    }

    #[test]
    fn faults_are_written_into_the_output() {
        check(
            r#"{{ printf "%s %s" "a" }} {{ printf "%d" 1 nil "x" }}"#,
            "a %!s(MISSING) 1%!(EXTRA <nil>, string=x)",
        );
        check(
            r#"{{ printf "%[3]d %[1]2d %*d %" 1.0 2 }}"#,
            "%!d(BADINDEX) %!d(BADINDEX) %!(BADWIDTH)2 %!(NOVERB)",
        );
        check(r#"{{ printf "%99999999999d, lost" 1 }}"#, "%!(NOVERB)%!(EXTRA int=1)");
    }
}
