//! Writing JSON.

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::formats::descend;
use crate::{Cause, Data, Draft, Result, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// On one line, with `<`, `>` and `&` escaped, as by `toJson`.
    Escaped,
    /// On one line, as by `toRawJson`.
    Raw,
    /// Escaped, and indented by two spaces, as by `toPrettyJson`.
    Pretty,
}

/// Appends `value`, without a final newline.
pub fn write(value: &Value, out: &mut Draft, style: Style) -> Result<()> {
    Writer { out, style }.value(value, None, 0)
}

pub fn float(number: f64) -> Result<String> {
    crate::float::json(number)
        .ok_or_else(|| format!("JSON cannot hold {}", crate::float::shortest(number)).into())
}

pub fn quoted(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::new();
    string(&mut out, text, Style::Escaped);
    out
}

struct Writer<'a> {
    out: &'a mut Draft,
    style: Style,
}

impl Writer<'_> {
    /// A value without a cause of its own has that of the value around it.
    fn value(&mut self, value: &Value, outer: Option<&Cause>, depth: usize) -> Result<()> {
        crate::work::spend_on_writing(value, depth)?;
        let cause = value.cause.as_ref().or(outer);
        match &value.data {
            Data::List(list) if !list.is_nil() => {
                self.collection(b"[]", list.items().iter().map(|item| (None, item)), cause, depth)
            }
            Data::Map(map) if !map.is_nil() => {
                let entries = map.entries();
                let named = entries.iter().map(|(key, value)| (Some(key.as_bytes()), value));
                self.collection(b"{}", named, cause, depth)
            }
            Data::Record(record) => match record.marshal() {
                Some(plain) => self.value(&plain, cause, depth),
                None => {
                    let named = record.json_fields().map(|(name, v)| (Some(name.as_bytes()), v));
                    self.collection(b"{}", named, cause, depth)
                }
            },
            scalar => self.scalar(scalar, cause),
        }
    }

    fn scalar(&mut self, data: &Data, cause: Option<&Cause>) -> Result<()> {
        let out = &mut self.out.bytes;
        let start = out.len();
        match data {
            Data::Bool(flag) => out.extend_from_slice(if *flag { b"true" } else { b"false" }),
            Data::Int(int) => out.extend_from_slice(int.to_string().as_bytes()),
            Data::Float(number) => out.extend_from_slice(float(*number)?.as_bytes()),
            Data::Number(text) => out.extend_from_slice(text),
            Data::Str(text) => string(out, text, self.style),
            Data::Bytes(bytes) => string(out, BASE64_STANDARD.encode(bytes).as_bytes(), self.style),
            _ => out.extend_from_slice(b"null"),
        }
        self.out.attribute(start, cause);
        Ok(())
    }

    fn collection<'v>(
        &mut self,
        brackets: &[u8; 2],
        elements: impl Iterator<Item = (Option<&'v [u8]>, &'v Value)>,
        cause: Option<&Cause>,
        depth: usize,
    ) -> Result<()> {
        let (start, inner) = (self.out.bytes.len(), descend(depth)?);
        let mut is_empty = true;
        for (key, value) in elements {
            self.out.bytes.push(if is_empty { brackets[0] } else { b',' });
            is_empty = false;
            self.new_line(inner);
            if let Some(key) = key {
                let start = self.out.bytes.len();
                string(&mut self.out.bytes, key, self.style);
                self.out.attribute(start, value.cause.as_ref().map(Cause::key).as_ref());
                let colon: &[u8] = if self.style == Style::Pretty { b": " } else { b":" };
                self.out.bytes.extend_from_slice(colon);
            }
            self.value(value, cause, inner)?;
        }
        if is_empty {
            self.out.bytes.extend_from_slice(brackets);
            self.out.attribute(start, cause);
        } else {
            self.new_line(depth);
            self.out.bytes.push(brackets[1]);
        }
        Ok(())
    }

    fn new_line(&mut self, depth: usize) {
        if self.style == Style::Pretty {
            self.out.bytes.push(b'\n');
            self.out.bytes.resize(self.out.bytes.len() + 2 * depth, b' ');
        }
    }
}

fn string(out: &mut Vec<u8>, text: &[u8], style: Style) {
    let needs_escape = |c| match c {
        ..' ' | '"' | '\\' | '\u{2028}' | '\u{2029}' => true,
        '<' | '>' | '&' => style != Style::Raw,
        _ => false,
    };
    out.push(b'"');
    for chunk in text.utf8_chunks() {
        let (valid, mut written) = (chunk.valid(), 0);
        for (at, c) in valid.char_indices().filter(|(_, c)| needs_escape(*c)) {
            let escape = match c {
                '"' => "\\\"",
                '\\' => "\\\\",
                '\x08' => "\\b",
                '\x0c' => "\\f",
                '\n' => "\\n",
                '\r' => "\\r",
                '\t' => "\\t",
                _ => &format!("\\u{:04x}", u32::from(c)),
            };
            out.extend_from_slice(&valid.as_bytes()[written..at]);
            out.extend_from_slice(escape.as_bytes());
            written = at + c.len_utf8();
        }
        out.extend_from_slice(&valid.as_bytes()[written..]);
        out.extend(chunk.invalid().iter().flat_map(|_| b"\\ufffd"));
    }
    out.push(b'"');
}
