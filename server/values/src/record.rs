//! Go values with fields or methods: times, versions, `.Files`, `.Capabilities`.

use std::any::Any;
use std::fmt;

use crate::{Kind, Map, Result, Text, Value};

pub trait Record: Any {
    /// The type as `%T` prints it.
    fn type_name(&self) -> &'static str;

    fn kind(&self) -> Kind {
        self.underlying().map_or(Kind::Struct, |value| value.kind())
    }

    /// The plain value beneath a named type, such as the integer of a `time.Duration`.
    fn underlying(&self) -> Option<Value> {
        None
    }

    fn is_true(&self) -> bool {
        self.underlying().is_none_or(|value| value.is_true())
    }

    /// The exported fields, in the order of their declaration.
    fn fields(&self) -> &[Field] {
        &[]
    }

    /// Calls a method, or gives `None` if there is none of that name.
    fn call(&self, _method: &str, _arguments: &[Value]) -> Option<Result<Value>> {
        None
    }

    /// What Go's `String` method gives, if the type has one.
    fn display(&self) -> Option<Text> {
        None
    }

    /// The value that `encoding/json` writes in its place, or `None` to write [`Record::fields`].
    fn marshal(&self) -> Option<Value> {
        self.underlying()
    }
}

impl dyn Record {
    /// The fields that JSON shows, in order, under their JSON names.
    pub fn json_fields(&self) -> impl Iterator<Item = (&'static str, &Value)> {
        let shown = self.fields().iter().filter(|field| !field.omit_empty || field.value.is_true());
        shown.map(|field| (field.json_name, &field.value))
    }

    /// What a round trip through JSON leaves of the record.
    pub fn to_plain(&self) -> Value {
        self.marshal().unwrap_or_else(|| {
            self.json_fields().map(|(name, value)| (name, value.clone())).collect::<Map>().into()
        })
    }
}

impl fmt::Debug for dyn Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.type_name())
    }
}

#[derive(Clone)]
pub struct Field {
    pub name: &'static str,
    pub json_name: &'static str,
    pub omit_empty: bool,
    pub value: Value,
}

impl Field {
    pub fn new(name: &'static str, value: impl Into<Value>) -> Field {
        Field { name, json_name: name, omit_empty: false, value: value.into() }
    }

    /// As with the Go tag `json:"name"`.
    pub fn json(self, json_name: &'static str) -> Field {
        Field { json_name, ..self }
    }

    /// As with the Go tag `json:"name,omitempty"`.
    pub fn json_unless_empty(self, json_name: &'static str) -> Field {
        Field { json_name, omit_empty: true, ..self }
    }
}

/// A struct with no methods, or a pointer to one if its type's name starts with `*`.
pub struct Struct {
    pub type_name: &'static str,
    pub fields: Vec<Field>,
}

impl Record for Struct {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn kind(&self) -> Kind {
        if self.type_name.starts_with('*') { Kind::Pointer } else { Kind::Struct }
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }
}
