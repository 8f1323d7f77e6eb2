//! The layout of maps and lists in `toYaml` and `toYamlPretty`.

use std::borrow::Cow;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::page::Page;
use super::quoting::{self, Quoting};
use super::{detour, key_order, plain};
use crate::formats::{descend, json};
use crate::{Cause, Data, Draft, Record, Result, Value, float};

/// A longer key, like one with a line break, is written after a `?`.
const LONGEST_SIMPLE_KEY: usize = 128;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Standard,
    /// A later version of Helm's library, given the value as it is and not by way of JSON.
    Pretty,
}

/// Appends the document that `toYaml` writes, with its final newline.
pub fn write(value: &Value, out: &mut Draft) -> Result<()> {
    Page::new(out, Flavour::Standard).document(value)
}

/// Appends the document that `toYamlPretty` writes, with its final newline.
pub fn write_pretty(value: &Value, out: &mut Draft) -> Result<()> {
    Page::new(out, Flavour::Pretty).document(value)
}

/// Where a value goes.
#[derive(Clone, Copy)]
struct Place<'a> {
    lead: Lead,
    /// The column of the key or the indicator.
    indent: usize,
    depth: usize,
    /// The cause of the enclosing value, for a value that has none.
    cause: Option<&'a Cause>,
}

/// What precedes a value on its line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Lead {
    Nothing,
    Key,
    /// A `-`, or the `?` or `:` of a long key.
    Indicator,
}

impl Page<'_> {
    fn document(&mut self, value: &Value) -> Result<()> {
        self.value(value, Place { lead: Lead::Nothing, indent: 0, depth: 0, cause: None })?;
        self.new_line(0);
        Ok(())
    }

    fn value(&mut self, value: &Value, place: Place) -> Result<()> {
        crate::work::spend_on_writing(value, place.depth)?;
        let place = Place { cause: value.cause.as_ref().or(place.cause), ..place };
        let is_pretty = self.flavour == Flavour::Pretty;
        match &value.data {
            Data::List(list) if is_pretty || !list.is_nil() => self.list(&list.items(), place),
            Data::Map(map) if is_pretty || !map.is_nil() => {
                let entries = map.entries();
                let mut sorted = Vec::with_capacity(entries.len());
                for (key, value) in entries.iter() {
                    sorted.push((if is_pretty { key.lossy() } else { detour::key(key)? }, value));
                }
                key_order::sort(&mut sorted, self.flavour);
                self.map(&sorted, place)
            }
            Data::Bytes(bytes) if is_pretty => {
                self.list(&bytes.iter().map(|byte| Value::from(*byte)).collect::<Vec<_>>(), place)
            }
            Data::Record(record) if is_pretty => self.pretty_record(&**record, place),
            Data::Record(record) => self.value(&record.to_plain(), place),
            scalar => self.scalar(scalar, place),
        }
    }

    fn scalar(&mut self, data: &Data, place: Place) -> Result<()> {
        let is_pretty = self.flavour == Flavour::Pretty;
        match data {
            Data::Bool(flag) => self.word(if *flag { "true" } else { "false" }, place),
            Data::Int(int) => self.word(&int.to_string(), place),
            Data::Float(number) if is_pretty => {
                self.word(&plain::respell_float(float::shortest(*number)), place);
            }
            Data::Float(number) => {
                self.word(&detour::number(json::float(*number)?.as_bytes()), place)
            }
            Data::Str(bytes) | Data::Number(bytes) if is_pretty => match str::from_utf8(bytes) {
                Ok(text) => self.text(text, place),
                Err(_) => self.binary(bytes, place),
            },
            Data::Number(text) => self.word(&detour::number(text), place),
            Data::Str(bytes) => self.text(&detour::string(bytes)?, place),
            Data::Bytes(bytes) => self.text(&BASE64_STANDARD.encode(bytes), place),
            _ => self.word("null", place),
        }
        Ok(())
    }

    /// Without JSON in between, fields go by their Go names, in lower case and in their own order.
    fn pretty_record(&mut self, record: &dyn Record, place: Place) -> Result<()> {
        match (record.type_name(), record.marshal(), record.display()) {
            ("time.Time", Some(Value { data: Data::Str(time), .. }), _) => {
                self.word(&time.lossy(), place);
                Ok(())
            }
            ("time.Duration", _, Some(duration)) => self.value(&duration.into(), place),
            (_, Some(value), _) => self.value(&value, place),
            (_, None, _) => {
                let fields = record.fields().iter();
                let named = fields.map(|field| (field.name.to_lowercase().into(), &field.value));
                self.map(&named.collect::<Vec<_>>(), place)
            }
        }
    }

    fn list(&mut self, items: &[Value], place: Place) -> Result<()> {
        if items.is_empty() {
            self.word("[]", place);
            return Ok(());
        }
        let is_flush = place.lead == Lead::Key && self.flavour == Flavour::Standard;
        let indent = if is_flush { place.indent } else { place.inner_indent() };
        let inner = Place { lead: Lead::Indicator, indent, depth: descend(place.depth)?, ..place };
        for (position, item) in items.iter().enumerate() {
            self.start_element(position, indent, place);
            self.token("-", item.cause.as_ref().map(Cause::key).as_ref());
            self.value(item, inner)?;
        }
        Ok(())
    }

    fn map(&mut self, entries: &[(Cow<str>, &Value)], place: Place) -> Result<()> {
        if entries.is_empty() {
            self.word("{}", place);
            return Ok(());
        }
        let (indent, depth) = (place.inner_indent(), descend(place.depth)?);
        for (position, (key, value)) in entries.iter().enumerate() {
            let cause = value.cause.as_ref().or(place.cause);
            let mut inner = Place { lead: Lead::Key, indent, depth, cause };
            self.start_element(position, indent, place);
            if key.len() > LONGEST_SIMPLE_KEY || key.contains(quoting::is_break) {
                inner.lead = Lead::Indicator;
                self.push("?");
                self.text(key, inner);
                self.new_line(indent);
            } else {
                self.string(
                    key,
                    quoting::choose(key, self.flavour),
                    None,
                    cause.map(Cause::key).as_ref(),
                );
            }
            self.push(":");
            self.value(value, inner)?;
        }
        Ok(())
    }

    /// The first element of a collection shares the line of an indicator, but not that of a key.
    fn start_element(&mut self, position: usize, indent: usize, place: Place) {
        if position > 0 || place.lead == Lead::Key {
            self.new_line(indent);
        } else {
            self.separate(place);
        }
    }

    fn separate(&mut self, place: Place) {
        if place.lead != Lead::Nothing {
            self.push(" ");
        }
    }

    fn word(&mut self, word: &str, place: Place) {
        self.separate(place);
        self.token(word, place.cause);
    }

    fn text(&mut self, text: &str, place: Place) {
        self.separate(place);
        let quoting = quoting::choose(text, self.flavour);
        self.string(text, quoting, Some(place.indent + 2), place.cause);
    }

    fn binary(&mut self, bytes: &[u8], place: Place) {
        const LINE: usize = 70;
        let encoded = BASE64_STANDARD.encode(bytes);
        self.word("!!binary ", place);
        if encoded.len() < LINE {
            return self.token(&encoded, place.cause);
        }
        let lines =
            encoded.as_bytes().chunks(LINE).map(|line| String::from_utf8_lossy(line) + "\n");
        self.string(&lines.collect::<String>(), Quoting::Literal, Some(place.indent + 2), None);
    }
}

impl Place<'_> {
    fn inner_indent(self) -> usize {
        if self.lead == Lead::Nothing { 0 } else { self.indent + 2 }
    }
}
