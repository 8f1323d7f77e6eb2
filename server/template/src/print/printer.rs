//! Prints a value of any type in one style, which reaches every element of a list, map or record.

use std::sync::LazyLock;

use bstr::ByteVec;
use values::{Data, Int, IntType, Kind, List, ListType, Map, Record, Result, Value};

use super::style::Style;
use super::{floats, integers, strings};
use crate::evaluate::check_length;

/// Stands in for every memory address, which differs in each run of Helm anyway.
const ADDRESS: u64 = 0xc0_0000_0000;

/// Each byte in decimal behind a space, and the length of that.
static SPELLED_BYTES: LazyLock<[([u8; 4], u8); 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let spelling = format!(" {byte:<3}");
        (spelling.as_bytes().try_into().expect("it is padded"), spelling.trim_end().len() as u8)
    })
});

pub struct Printer<'a> {
    out: &'a mut Vec<u8>,
    style: Style,
    /// How many lists, maps and records are open.
    depth: usize,
    /// Inside a complaint about the verb, Go calls no `String` method.
    complaining: bool,
}

/// A nil `[]byte` is the one that [`Data::Bytes`] cannot hold.
pub fn is_nil_bytes(list: &List) -> bool {
    list.go_type() == ListType::Other("[]uint8") && list.is_empty()
}

impl<'a> Printer<'a> {
    pub fn new(out: &'a mut Vec<u8>, style: Style) -> Printer<'a> {
        Printer { out, style, depth: 0, complaining: false }
    }

    pub fn argument(&mut self, value: &Value) -> Result<()> {
        match self.style.verb {
            'T' | 'v' if value.is_nil() => self.style.write_padded(self.out, "<nil>"),
            'T' => _ = self.text_as('s', value.type_name().as_bytes()),
            'p' if matches!(value.kind(), Kind::Map | Kind::Slice | Kind::Pointer) => {
                self.address(if is_nil_reference(value) { 0 } else { ADDRESS });
            }
            'w' if matches!(value.data, Data::Bytes(_)) => self.value(value)?,
            'p' | 'w' => self.complain(value)?,
            _ if value.is_nil() => self.complain(value)?,
            _ => self.value(value)?,
        }
        Ok(())
    }

    /// Prints what a pointer points to, as an action does, and any other value as it is.
    pub fn pointer_target(&mut self, value: &Value) -> Result<()> {
        match &value.data {
            Data::Record(record)
                if record.kind() == Kind::Pointer
                    && record.is_true()
                    && record.display().is_none() =>
            {
                self.fields(&**record)
            }
            _ => self.argument(value),
        }
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        values::work::spend(50)?;
        if let Data::Record(record) = &value.data
            && !(self.complaining || self.style.go_syntax)
            && record.kind() != Kind::Complex
            && record.display().is_some_and(|text| strings::write(self.out, &text, self.style))
        {
            return Ok(());
        }
        let (style, type_name) = (self.style, value.type_name());
        let verb_fits = match &value.underlying().data {
            Data::Missing | Data::Nil => {
                self.write(if style.go_syntax { "interface {}(nil)" } else { "<nil>" });
                true
            }
            Data::Bool(flag) if matches!(style.verb, 'v' | 't') => {
                style.write_padded(self.out, flag.to_string());
                true
            }
            Data::Bool(_) => false,
            Data::Int(int) => integers::write(self.out, *int, style),
            Data::Float(float) => floats::write(self.out, *float, style),
            Data::Str(text) | Data::Number(text) => strings::write(self.out, text, style),
            Data::Bytes(bytes) => return self.bytes(bytes, false),
            Data::List(list) if is_nil_bytes(list) => return self.bytes(&[], true),
            Data::List(list) => return self.list(type_name, list),
            Data::Map(map) => return self.map(type_name, map),
            Data::Record(record) => self.record(&**record)?,
        };
        if verb_fits { Ok(()) } else { self.complain(value) }
    }

    fn bytes(&mut self, bytes: &[u8], is_nil: bool) -> Result<()> {
        if self.style.verb != 'v' && strings::write(self.out, bytes, self.style) {
            return Ok(());
        }
        // A chart that prints its context prints every byte of its files this way.
        if self.style == Style::PLAIN && !bytes.is_empty() {
            let spelled = &*SPELLED_BYTES;
            let start = self.out.len();
            self.out.resize(start + 4 * bytes.len() + 1, 0);
            let end = bytes.iter().fold(start, |at, byte| {
                let (spelling, length) = spelled[usize::from(*byte)];
                self.out[at..at + 4].copy_from_slice(&spelling);
                at + usize::from(length)
            });
            self.out.truncate(end);
            self.out[start] = b'[';
            self.write("]");
            return check_length(self.out.len());
        }
        let type_name = if self.depth == 0 { "[]byte" } else { "[]uint8" };
        self.elements(type_name, is_nil, ["[", "]"], bytes, |this, byte| {
            this.value(&(*byte).into())
        })
    }

    fn list(&mut self, type_name: &str, list: &List) -> Result<()> {
        self.elements(type_name, list.is_nil(), ["[", "]"], list.items().iter(), Self::value)
    }

    fn map(&mut self, type_name: &str, map: &Map) -> Result<()> {
        let entries = map.entries();
        self.elements(type_name, map.is_nil(), ["map[", "]"], &*entries, |this, (key, value)| {
            this.value(&key.clone().into())?;
            this.write(":");
            this.value(value)
        })
    }

    /// Returns whether the verb fits.
    fn record(&mut self, record: &dyn Record) -> Result<bool> {
        if record.kind() == Kind::Pointer && (self.depth > 0 || !record.is_true()) {
            return Ok(self.pointer(record));
        }
        // Go would show private fields here. The record's own text is the nearest thing we have.
        if let Some(text) = record.display().filter(|_| record.fields().is_empty()) {
            return Ok(self.style.verb == 'v' && self.text_as('s', &text));
        }
        if record.kind() == Kind::Pointer {
            self.write("&");
        }
        self.fields(record).map(|()| true)
    }

    fn fields(&mut self, record: &dyn Record) -> Result<()> {
        let type_name = record.type_name().trim_start_matches('*');
        self.elements(type_name, false, ["{", "}"], record.fields(), |this, field| {
            if this.style.field_names {
                this.write(field.name);
                this.write(":");
            }
            this.value(&field.value)
        })
    }

    /// Prints a pointer that is not followed, and returns whether the verb fits.
    fn pointer(&mut self, record: &dyn Record) -> bool {
        let address = if record.is_true() { ADDRESS } else { 0 };
        match self.style.verb {
            'v' if self.style.go_syntax => {
                let target = if address == 0 { "nil".into() } else { format!("{address:#x}") };
                self.write(&format!("({})({target})", record.type_name()));
            }
            'v' if address == 0 => self.style.write_padded(self.out, "<nil>"),
            'v' => self.address(address),
            'b' | 'o' | 'd' | 'x' | 'X' => {
                integers::write(self.out, Int::new(address, IntType::Uint64), self.style);
            }
            _ => return false,
        }
        true
    }

    fn address(&mut self, address: u64) {
        let style = Style { verb: 'x', alternate: !self.style.alternate, ..self.style };
        integers::write(self.out, Int::new(address, IntType::Uint64), style);
    }

    fn elements<T>(
        &mut self,
        type_name: &str,
        is_nil: bool,
        brackets: [&str; 2],
        elements: impl IntoIterator<Item = T>,
        print: impl Fn(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        let ([open, close], separator) = match self.style.go_syntax {
            true if is_nil => (["(nil", ")"], ""),
            true => (["{", "}"], ", "),
            false => (brackets, " "),
        };
        if self.style.go_syntax {
            self.write(type_name);
        }
        self.write(open);
        self.depth = values::formats::descend(self.depth)?;
        for (position, element) in elements.into_iter().enumerate() {
            if position > 0 {
                self.write(separator);
            }
            values::deeper(|| print(self, element))?;
            check_length(self.out.len())?;
        }
        self.depth -= 1;
        self.write(close);
        Ok(())
    }

    /// Says in the output that the verb does not fit, as in `%!d(string=x)`.
    fn complain(&mut self, value: &Value) -> Result<()> {
        self.write("%!");
        self.out.push_char(self.style.verb);
        self.write("(");
        self.write(value.type_name());
        if !value.is_nil() {
            self.write("=");
            let style = Style { verb: 'v', ..self.style };
            Printer { out: self.out, style, depth: 0, complaining: true }.value(value)?;
        }
        self.write(")");
        Ok(())
    }

    fn text_as(&mut self, verb: char, text: &[u8]) -> bool {
        strings::write(self.out, text, Style { verb, go_syntax: false, ..self.style })
    }

    fn write(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }
}

fn is_nil_reference(value: &Value) -> bool {
    match &value.underlying().data {
        Data::List(list) => list.is_nil(),
        Data::Map(map) => map.is_nil(),
        Data::Record(record) => !record.is_true(),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn the_verb_reaches_every_element() {
        check(
            r#"{{ printf "%03d" (dict "a" (list 1 nil 2.5)) }}"#,
            "map[%!d(string=00a):[001 <nil> %!d(float64=2.5)]]",
        );
    }

    #[test]
    fn go_syntax_names_types() {
        check(
            r#"{{ printf "%#v" (list (until 2) (rest list) (dict "a" nil)) }}"#,
            r#"[]interface {}{[]int{0, 1}, []interface {}(nil), map[string]interface {}{"a":interface {}(nil)}}"#,
        );
    }

    #[test]
    fn nil_fits_few_verbs() {
        check(r#"{{ printf "%v %T %s" nil nil nil }}"#, "<nil> <nil> %!s(<nil>)");
    }
}
