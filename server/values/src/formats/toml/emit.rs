//! Writing TOML. Errors are worded as in Helm, where `toToml` returns them as its result.

use super::item::{Form, Item};
use crate::{Data, Dialect, Draft, Result, Text, Value, float};

/// Appends a map as a document, and anything else as it would stand behind a `=`.
pub fn write(value: &Value, out: &mut Draft, dialect: &Dialect) -> Result<()> {
    let mut writer = Writer { start: out.bytes.len(), out, dialect, path: Vec::new() };
    match Item::of(value, 0)? {
        None => {}
        Some(Item { form: Form::Table(entries), .. }) => writer.table(&entries),
        Some(item) if item.is_section() => {
            return Err("toml: top-level values must be Go maps or structs".into());
        }
        Some(item) => writer.inline(&item),
    }
    Ok(())
}

struct Writer<'a> {
    out: &'a mut Draft,
    start: usize,
    dialect: &'a Dialect,
    /// The keys of the section being written.
    path: Vec<Text>,
}

impl Writer<'_> {
    fn table(&mut self, entries: &[(Text, Option<Item>)]) {
        for (key, item) in entries {
            let Some(item) = item else { continue };
            self.path.push(key.clone());
            match &item.form {
                Form::Table(_) => self.section(item, "[", "]"),
                Form::Array(items) if item.is_section() => {
                    items.iter().for_each(|item| self.section(item, "[[", "]]"));
                }
                _ => {
                    self.indent();
                    self.assignment(key, item);
                    self.push("\n");
                }
            }
            self.path.pop();
        }
    }

    fn section(&mut self, item: &Item, open: &str, close: &str) {
        let is_set_apart = self.path.len() == 1 || open == "[[";
        if is_set_apart && self.out.bytes.len() > self.start {
            self.push("\n");
        }
        self.indent();
        let start = self.out.bytes.len();
        for (position, key) in self.path.iter().enumerate() {
            self.out.bytes.extend_from_slice(if position == 0 { open } else { "." }.as_bytes());
            write_key(&mut self.out.bytes, key);
        }
        self.push(close);
        self.out.attribute(start, item.source.cause.as_ref());
        self.push("\n");
        if let Form::Table(entries) = &item.form {
            self.table(entries);
        }
    }

    fn assignment(&mut self, key: &Text, item: &Item) {
        let start = self.out.bytes.len();
        write_key(&mut self.out.bytes, key);
        self.out.attribute(start, item.source.cause.as_ref());
        self.push(" = ");
        self.inline(item);
    }

    fn inline(&mut self, item: &Item) {
        let start = self.out.bytes.len();
        match &item.form {
            Form::Array(items) => {
                self.push("[");
                for (position, item) in items.iter().enumerate() {
                    self.push(if position == 0 { "" } else { ", " });
                    self.inline(item);
                }
                return self.push("]");
            }
            Form::Table(entries) => {
                self.push("{");
                for (position, (key, item)) in entries.iter().enumerate() {
                    let Some(item) = item else { continue };
                    self.assignment(key, item);
                    // Helm leaves a comma behind even if all that follows is null.
                    self.push(if position + 1 < entries.len() { ", " } else { "" });
                }
                return self.push("}");
            }
            Form::Time(time) => self.push(time),
            Form::Scalar => self.scalar(&item.source.data),
        }
        self.out.attribute(start, item.source.cause.as_ref());
    }

    fn scalar(&mut self, data: &Data) {
        match data {
            Data::Bool(flag) => self.push(&flag.to_string()),
            Data::Int(int) => self.push(&int.to_string()),
            Data::Float(number) => self.float(*number),
            Data::Number(text) => match text.lossy().parse::<i64>() {
                Ok(int) => self.push(&int.to_string()),
                Err(_) => self.float(text.lossy().parse().unwrap_or_default()),
            },
            Data::Str(text) => write_string(&mut self.out.bytes, text),
            _ => {}
        }
    }

    fn float(&mut self, number: f64) {
        let has_exponent = self.dialect.newer_toml && number.is_finite();
        let text = if has_exponent { float::shortest(number) } else { number.to_string() };
        self.push(&text.to_lowercase());
        if number.is_finite() && !text.contains(['.', 'e']) {
            self.push(".0");
        }
    }

    fn indent(&mut self) {
        self.out.bytes.resize(self.out.bytes.len() + 2 * (self.path.len() - 1), b' ');
    }

    fn push(&mut self, text: &str) {
        self.out.bytes.extend_from_slice(text.as_bytes());
    }
}

fn write_key(out: &mut Vec<u8>, key: &[u8]) {
    let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    if !key.is_empty() && key.iter().all(is_bare) {
        out.extend_from_slice(key);
    } else {
        write_string(out, key);
    }
}

fn write_string(out: &mut Vec<u8>, text: &[u8]) {
    out.push(b'"');
    for byte in text {
        match byte {
            b'"' | b'\\' | b'\t' | b'\n' | b'\r' => out.extend(byte.escape_ascii()),
            0x08 => out.extend_from_slice(b"\\b"),
            0x0c => out.extend_from_slice(b"\\f"),
            ..b' ' | 0x7f => out.extend_from_slice(format!("\\u{byte:04x}").as_bytes()),
            _ => out.push(*byte),
        }
    }
    out.push(b'"');
}
