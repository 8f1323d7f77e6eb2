//! Reading TOML. It gives values and not nodes, since a node cannot hold a time.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_datetime::{Date, Datetime, Offset, Time};
use toml_parser::lexer::TokenKind;

use super::{LOCAL_DATE, LOCAL_DATETIME, LOCAL_TIME};
use crate::cause::{Document, Link};
use crate::formats::descend;
use crate::{Cause, Dialect, List, ListType, Map, Problem, Result, Value};

/// A TOML date or time, with what it leaves out filled in as Helm does.
pub struct Moment {
    pub rfc_3339: String,
    /// If no offset is written, the name of the zone with which Helm remembers that.
    pub local_zone: Option<&'static str>,
}

/// The map that `text`, which has this `cause`, holds. `time` makes a value of each date or time.
pub fn read(
    text: &[u8],
    cause: Option<&Cause>,
    dialect: &Dialect,
    time: &dyn Fn(Moment) -> Result<Value>,
) -> Result<Value> {
    let text = str::from_utf8(text).map_err(|_| "toml: the text is not valid UTF-8")?;
    let document =
        cause.map(|cause| Arc::new(Document { text: text.into(), cause: cause.clone() }));
    let reader = Reader { text, document, dialect, time };
    let root = DeTable::parse(text).map_err(|error| {
        reader.error(error.span().map_or(0, |span| span.start), error.message())
    })?;
    if !dialect.newer_toml
        && let Some(offset) = newer_syntax(text)
    {
        return Err(reader.too_new(offset));
    }
    reader.value(&Spanned::new(0..text.len(), DeValue::Table(root.into_inner())), 0)
}

struct Reader<'a> {
    text: &'a str,
    document: Option<Arc<Document>>,
    dialect: &'a Dialect,
    time: &'a dyn Fn(Moment) -> Result<Value>,
}

impl Reader<'_> {
    fn value(&self, spanned: &Spanned<DeValue>, depth: usize) -> Result<Value> {
        let span = spanned.span();
        let out_of_range = |go_type: &str| {
            let number = &self.text[span.clone()];
            self.error(span.start, &format!("{number} is out of range for {go_type}"))
        };
        let value: Value = match spanned.get_ref() {
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::String(text) => text.as_bytes().into(),
            DeValue::Integer(int) => {
                let parsed = i64::from_str_radix(int.as_str(), int.radix());
                parsed.map_err(|_| out_of_range("int64"))?.into()
            }
            DeValue::Float(float) => {
                let fits = |number: &f64| !number.is_infinite() || float.as_str().ends_with("inf");
                let parsed = float.as_str().parse().ok().filter(fits);
                parsed.ok_or_else(|| out_of_range("float64"))?.into()
            }
            DeValue::Datetime(datetime) => {
                let lacks_seconds = datetime.time.is_some_and(|time| time.second.is_none());
                if lacks_seconds && !self.dialect.newer_toml {
                    return Err(self.too_new(span.start));
                }
                (self.time)(Moment::from(datetime))?
            }
            DeValue::Array(items) => {
                let has_header = |item: &Spanned<DeValue>| {
                    item.get_ref().is_table() && !self.text[item.span()].starts_with('{')
                };
                let go_type = match items.first().is_some_and(has_header) {
                    true => ListType::Other("[]map[string]interface {}"),
                    false => ListType::Any,
                };
                let items = items.iter().map(|item| self.value(item, descend(depth)?));
                List::new(go_type, items.collect::<Result<_>>()?).into()
            }
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, value)| {
                    Ok((key.get_ref().as_bytes(), self.value(value, descend(depth)?)?))
                });
                entries.collect::<Result<Map>>()?.into()
            }
        };
        let range = span.start as u32..span.end as u32;
        let parsed = |document| Link::Parsed {
            document,
            key: range.start..range.start + 1,
            value: range,
            text: None,
        };
        let cause = self.document.clone().map(parsed).map(Cause::new);
        Ok(value.caused_by(cause))
    }

    fn error(&self, offset: usize, message: &str) -> Problem {
        let line = 1 + self.text.bytes().take(offset).filter(|byte| *byte == b'\n').count();
        Problem::new(format!("toml: line {line}: {message}"))
    }

    fn too_new(&self, offset: usize) -> Problem {
        self.error(offset, &format!("{} does not read TOML 1.1", self.dialect.name))
    }
}

/// Where valid TOML first uses the escapes or the looser inline tables of version 1.1.
fn newer_syntax(text: &str) -> Option<usize> {
    let (mut brackets, mut previous) = (Vec::new(), TokenKind::Newline);
    let tokens = toml_parser::Source::new(text).lex();
    for token in tokens.filter(|token| token.kind() != TokenKind::Whitespace) {
        let is_newer = match token.kind() {
            TokenKind::LeftCurlyBracket | TokenKind::LeftSquareBracket => {
                brackets.push(token.kind());
                false
            }
            TokenKind::RightCurlyBracket | TokenKind::RightSquareBracket => {
                brackets.pop() == Some(TokenKind::LeftCurlyBracket) && previous == TokenKind::Comma
            }
            TokenKind::Newline => brackets.last() == Some(&TokenKind::LeftCurlyBracket),
            TokenKind::BasicString | TokenKind::MlBasicString => {
                let mut parts = text[token.span().start()..token.span().end()].split("\\\\");
                parts.any(|part| part.contains("\\e") || part.contains("\\x"))
            }
            _ => false,
        };
        if is_newer {
            return Some(token.span().start());
        }
        previous = token.kind();
    }
    None
}

impl From<&Datetime> for Moment {
    fn from(written: &Datetime) -> Moment {
        let local_zone = match (written.offset, written.date, written.time) {
            (Some(_), ..) => None,
            (None, None, _) => Some(LOCAL_TIME),
            (None, _, None) => Some(LOCAL_DATE),
            (None, ..) => Some(LOCAL_DATETIME),
        };
        let date = written.date.unwrap_or(Date { year: 0, month: 1, day: 1 });
        let mut time =
            written.time.unwrap_or(Time { hour: 0, minute: 0, second: None, nanosecond: None });
        time.second.get_or_insert(0);
        let offset = written.offset.unwrap_or(Offset::Z);
        Moment { rfc_3339: format!("{date}T{time}{offset}"), local_zone }
    }
}
