//! Go's value model, as templates see it.

use std::borrow::Cow;
use std::rc::Rc;

use crate::access::Site;
use crate::{Cause, Content, Int, IntType, List, Map, Node, Record, Text};

#[derive(Clone, Debug, Default)]
pub struct Value {
    pub data: Data,
    /// What the value was made from. Only a traced render has causes.
    pub cause: Option<Cause>,
}

#[derive(Clone, Debug, Default)]
pub enum Data {
    /// No value at all. Reading a field of it gives no value again.
    #[default]
    Missing,
    /// A null or absent element of a map or list. Reading a field of it is an error.
    Nil,
    Bool(bool),
    Int(Int),
    Float(f64),
    /// `json.Number`: its kind is string, yet string parameters refuse it.
    Number(Text),
    Str(Text),
    /// `[]byte`.
    Bytes(Text),
    List(List),
    Map(Map),
    Record(Rc<dyn Record>),
}

/// Go's `reflect.Kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Invalid,
    Bool,
    Int(IntType),
    Float,
    Complex,
    String,
    Slice,
    Map,
    Struct,
    Pointer,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Invalid => "invalid",
            Kind::Bool => "bool",
            Kind::Int(go_type) => go_type.name(),
            Kind::Float => "float64",
            Kind::Complex => "complex128",
            Kind::String => "string",
            Kind::Slice => "slice",
            Kind::Map => "map",
            Kind::Struct => "struct",
            Kind::Pointer => "ptr",
        }
    }
}

impl Value {
    pub const MISSING: Value = Value { data: Data::Missing, cause: None };
    pub const NIL: Value = Value { data: Data::Nil, cause: None };

    pub fn record(record: impl Record) -> Value {
        Data::Record(Rc::new(record)).into()
    }

    /// A mutable view of `node`. Maps and lists are copied level by level, when first read.
    pub fn thaw(node: &Node, cause: Option<Cause>) -> Value {
        Value::thaw_at(node, cause, Site::here)
    }

    #[inline]
    pub fn thaw_at(node: &Node, cause: Option<Cause>, site: impl FnOnce() -> Site) -> Value {
        let data = match &node.content {
            Content::Null => Data::Nil,
            Content::Bool(flag) => Data::Bool(*flag),
            Content::Int(int) => Data::Int(*int),
            Content::Float(float) => Data::Float(*float),
            Content::Number(text) => Data::Number(text.clone()),
            Content::Str(text) => Data::Str(text.clone()),
            Content::List(items) => Data::List(List::thaw(items.clone(), cause.clone(), site())),
            Content::Map(table) => Data::Map(Map::thaw(table.clone(), cause.clone(), site())),
        };
        Value { data, cause }
    }

    pub fn caused_by(self, cause: Option<Cause>) -> Value {
        Value { cause, ..self }
    }

    /// Either of the two nils; functions cannot tell them apart.
    pub fn is_nil(&self) -> bool {
        matches!(self.data, Data::Missing | Data::Nil)
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Data::Str(text) = &self.data { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&List> {
        if let Data::List(list) = &self.data { Some(list) } else { None }
    }

    pub fn as_map(&self) -> Option<&Map> {
        if let Data::Map(map) = &self.data { Some(map) } else { None }
    }

    pub fn as_record<T: Record>(&self) -> Option<&T> {
        let Data::Record(record) = &self.data else { return None };
        (&**record as &dyn std::any::Any).downcast_ref()
    }

    /// The value as Go's reflection sees it: a named list, map or number without its methods.
    pub fn underlying(&self) -> Cow<'_, Value> {
        match &self.data {
            Data::Record(record) => record.underlying().map_or(Cow::Borrowed(self), Cow::Owned),
            _ => Cow::Borrowed(self),
        }
    }

    /// Whether `if` takes its first branch.
    pub fn is_true(&self) -> bool {
        match &self.data {
            Data::Missing | Data::Nil => false,
            Data::Bool(flag) => *flag,
            Data::Int(int) => int.as_i64() != 0,
            Data::Float(float) => *float != 0.0,
            Data::Number(text) | Data::Str(text) | Data::Bytes(text) => !text.is_empty(),
            Data::List(list) => !list.is_empty(),
            Data::Map(map) => !map.is_empty(),
            Data::Record(record) => record.is_true(),
        }
    }

    pub fn kind(&self) -> Kind {
        match &self.data {
            Data::Missing | Data::Nil => Kind::Invalid,
            Data::Bool(_) => Kind::Bool,
            Data::Int(int) => Kind::Int(int.go_type),
            Data::Float(_) => Kind::Float,
            Data::Number(_) | Data::Str(_) => Kind::String,
            Data::Bytes(_) | Data::List(_) => Kind::Slice,
            Data::Map(_) => Kind::Map,
            Data::Record(record) => record.kind(),
        }
    }

    /// The type as `%T` prints it.
    pub fn type_name(&self) -> &'static str {
        match &self.data {
            Data::Missing | Data::Nil => "<nil>",
            Data::Number(_) => "json.Number",
            Data::Bytes(_) => "[]uint8",
            Data::List(list) => list.go_type().name(),
            Data::Map(map) => map.go_type().name(),
            Data::Record(record) => record.type_name(),
            Data::Bool(_) | Data::Int(_) | Data::Float(_) | Data::Str(_) => self.kind().name(),
        }
    }
}

impl From<Data> for Value {
    #[inline]
    fn from(data: Data) -> Value {
        Value { data, cause: None }
    }
}

macro_rules! value_from {
    ($($source:ty => $convert:expr,)*) => {$(
        impl From<$source> for Value {
            #[inline]
            fn from(source: $source) -> Value {
                Value { data: $convert(source), cause: None }
            }
        }
    )*};
}

value_from! {
    bool => Data::Bool,
    Int => Data::Int,
    isize => |number| Data::Int(Int::new(number as i64, IntType::Int)),
    usize => |number| Data::Int(Int::new(number as i64, IntType::Int)),
    i64 => |number| Data::Int(Int::new(number, IntType::Int64)),
    u8 => |number| Data::Int(Int::new(number, IntType::Uint8)),
    u64 => |number| Data::Int(Int::new(number, IntType::Uint64)),
    f64 => Data::Float,
    Text => Data::Str,
    &str => |text| Data::Str(Text::new(text)),
    &[u8] => |text| Data::Str(Text::new(text)),
    String => |text| Data::Str(Text::new(text)),
    Vec<u8> => |text| Data::Str(Text::new(text)),
    List => Data::List,
    Map => Data::Map,
}
