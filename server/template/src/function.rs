//! How a plain typed Rust function becomes a template function.
//!
//! The Rust types stand for Go's: `&[u8]` or `&Text` is a string, `isize` an `int`, `&Value` takes
//! anything, and [`Rest`] or `&[Value]` comes last in a variadic function. A `&Runtime` parameter
//! takes no argument.

use std::fmt;

use values::{
    Data, Int, IntType, List, ListType, Map, MapType, Problem, ProblemKind, Result, Text, Value,
};

use crate::Runtime;

pub struct Function {
    pub name: &'static str,
    /// One line for hover, completion and the manual.
    pub summary: &'static str,
    pub(crate) names: &'static [&'static str],
    pub(crate) slots: &'static [Slot],
    pub(crate) body: Body,
}

#[derive(Clone, Copy)]
pub(crate) enum Body {
    Plain(fn(&mut Arguments) -> Result<Value>),
    /// `and` and `or`, which stop at the first argument with this truth.
    StopAt(bool),
    Include,
    Tpl,
    /// It looks outside the template, so the [`Host`](crate::Host) answers.
    Hosted,
}

/// Declares a function: `function!("trimSuffix" => trim_suffix(suffix, text), "What it does.")`.
macro_rules! function {
    ($name:literal => $($body:ident)::+ ($($parameter:ident),*), $summary:literal) => {
        $crate::function::Function {
            name: $name,
            summary: $summary,
            names: &[$(stringify!($parameter)),*],
            slots: $crate::function::slots_of(
                $($body)::+ as fn($($crate::function::inferred!($parameter)),*) -> _,
            ),
            body: $crate::function::Body::Plain(|_arguments| {
                $(let $parameter = _arguments.take()?;)*
                $crate::function::Returned::into_result(self::$($body)::+($($parameter),*))
            }),
        }
    };
}

macro_rules! inferred {
    ($parameter:ident) => {
        _
    };
}

pub(crate) use {function, inferred};

/// A parameter's Go type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Any,
    Bool,
    Int(IntType),
    Float,
    Str,
    List,
    Map,
    /// A record, by the name that people know it under.
    Record(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    One(Type),
    Rest(Type),
    Runtime,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Type::Any => "any",
            Type::Bool => "bool",
            Type::Int(go_type) => go_type.name(),
            Type::Float => "float64",
            Type::Str => "string",
            Type::List => "list",
            Type::Map => "map",
            Type::Record(name) => name,
        }
    }
}

impl Function {
    /// The parameters that a template passes, with their names.
    pub fn parameters(&self) -> impl Iterator<Item = (&'static str, Slot)> {
        let all = self.names.iter().copied().zip(self.slots.iter().copied());
        all.filter(|(_, slot)| *slot != Slot::Runtime)
    }

    /// As in `trimSuffix suffix:string text:string`.
    pub fn signature(&self) -> String {
        self.parameters().fold(self.name.to_string(), |signature, (name, slot)| match slot {
            Slot::One(go_type) => format!("{signature} {name}:{}", go_type.name()),
            Slot::Rest(go_type) => format!("{signature} {name}:{}...", go_type.name()),
            Slot::Runtime => signature,
        })
    }

    pub(crate) fn type_at(&self, position: usize) -> Type {
        match self.parameters().take(position + 1).last() {
            Some((_, Slot::One(go_type) | Slot::Rest(go_type))) => go_type,
            _ => Type::Any,
        }
    }

    /// Says what is wrong with passing `count` arguments, the piped one included.
    pub fn check_arity(&self, count: usize) -> Result<()> {
        let fixed = self.slots.iter().filter(|slot| matches!(slot, Slot::One(_))).count();
        let variadic = matches!(self.slots.last(), Some(Slot::Rest(_)));
        if count == fixed || (variadic && count > fixed) {
            return Ok(());
        }
        let least = if variadic { "at least " } else { "" };
        let plural = if fixed == 1 { "" } else { "s" };
        let message =
            format!("`{}` takes {least}{fixed} argument{plural}, but gets {count}", self.name);
        Err(Problem::new(message)
            .of_kind(ProblemKind::ArgumentCount)
            .help(format!("call it as `{}`; a pipe passes the last argument", self.signature())))
    }
}

impl fmt::Debug for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

/// The arguments of one call, taken from left to right.
pub struct Arguments<'a> {
    values: &'a [Value],
    taken: usize,
    runtime: Option<&'a Runtime>,
    /// The position of an argument that had the wrong type.
    pub(crate) refused: Option<usize>,
}

impl<'a> Arguments<'a> {
    pub(crate) fn new(values: &'a [Value], runtime: &'a Runtime) -> Arguments<'a> {
        Arguments { values, taken: 0, runtime: Some(runtime), refused: None }
    }

    /// The arguments of a method that takes exactly `count`.
    pub fn of_method(values: &'a [Value], count: usize) -> Result<Arguments<'a>> {
        if values.len() != count {
            let plural = if count == 1 { "" } else { "s" };
            return Err(format!("takes {count} argument{plural}, but gets {}", values.len()).into());
        }
        Ok(Arguments { values, taken: 0, runtime: None, refused: None })
    }

    #[inline]
    pub fn take<P: Parameter<'a>>(&mut self) -> Result<P> {
        P::take(self)
    }

    #[inline]
    fn next<A: Argument<'a>>(&mut self) -> Result<A> {
        let value = &self.values[self.taken];
        self.taken += 1;
        A::accept(value).ok_or_else(|| self.refuse(A::TYPE))
    }

    #[cold]
    fn refuse(&mut self, wanted: Type) -> Problem {
        let value = &self.values[*self.refused.insert(self.taken - 1)];
        let found = if value.is_nil() { "no value" } else { value.type_name() };
        let mut problem = Problem::new(format!("expected {}, got {found}", wanted.name()));
        problem.key = value.cause.as_ref().and_then(values::Cause::path);
        match wanted {
            Type::Str if value.is_nil() => problem.help("set the value, or add `| default \"\"`"),
            Type::Map if value.is_nil() => problem.help("set the value, or add `| default dict`"),
            Type::Str if value.as_map().is_some() || value.as_list().is_some() => {
                problem.help("turn it into text with `toYaml` or `toJson`")
            }
            Type::Str => problem.help("convert it with `toString`"),
            Type::Int(IntType::Int) => problem.help("convert it with `int`"),
            _ => problem,
        }
    }
}

/// A Rust type that one argument converts to, if Go would assign it.
pub trait Argument<'a>: Sized {
    const TYPE: Type;

    fn accept(value: &'a Value) -> Option<Self>;
}

macro_rules! argument {
    ($($rust:ty: $go:expr, $value:ident => $accept:expr;)*) => {$(
        impl<'a> Argument<'a> for $rust {
            const TYPE: Type = $go;

            #[inline]
            fn accept($value: &'a Value) -> Option<Self> {
                $accept
            }
        }
    )*};
}

argument! {
    &'a Value: Type::Any, value => Some(value);
    &'a Text: Type::Str, value => value.as_text();
    &'a [u8]: Type::Str, value => value.as_text().map(Text::as_bytes);
    Traced<'a>: Type::Str, value => Some(Traced { text: value.as_text()?, cause: value.cause.as_ref() });
    bool: Type::Bool, value => if let Data::Bool(flag) = value.data { Some(flag) } else { None };
    f64: Type::Float, value => if let Data::Float(float) = value.data { Some(float) } else { None };
    isize: Type::Int(IntType::Int), value => int_of(value, IntType::Int).map(|int| int.as_i64() as isize);
    i64: Type::Int(IntType::Int64), value => int_of(value, IntType::Int64).map(Int::as_i64);
    u32: Type::Int(IntType::Uint32), value => int_of(value, IntType::Uint32).map(|int| int.as_i64() as u32);
    List: Type::List, value => match &value.data {
        Data::Missing => Some(List::nil(ListType::Any)),
        Data::List(list) if list.go_type() == ListType::Any => Some(list.clone()),
        _ => None,
    };
    Map: Type::Map, value => match &value.data {
        Data::Missing => Some(Map::nil(MapType::Any)),
        Data::Map(map) if matches!(map.go_type(), MapType::Any | MapType::Values(_)) => {
            Some(map.as_type(MapType::Any))
        }
        _ => None,
    };
}

fn int_of(value: &Value, go_type: IntType) -> Option<Int> {
    match value.data {
        Data::Int(int) if int.go_type == go_type => Some(int),
        _ => None,
    }
}

/// A string argument with its cause, for functions that say where each part of it goes.
#[derive(Clone, Copy)]
pub struct Traced<'a> {
    pub text: &'a Text,
    pub cause: Option<&'a values::Cause>,
}

/// All remaining arguments, each of one type.
pub struct Rest<T>(pub Vec<T>);

pub trait Parameter<'a>: Sized {
    const SLOT: Slot;

    fn take(arguments: &mut Arguments<'a>) -> Result<Self>;
}

impl<'a, A: Argument<'a>> Parameter<'a> for A {
    const SLOT: Slot = Slot::One(A::TYPE);

    #[inline]
    fn take(arguments: &mut Arguments<'a>) -> Result<A> {
        arguments.next()
    }
}

impl<'a, A: Argument<'a>> Parameter<'a> for Rest<A> {
    const SLOT: Slot = Slot::Rest(A::TYPE);

    fn take(arguments: &mut Arguments<'a>) -> Result<Rest<A>> {
        let rest = arguments.taken..arguments.values.len();
        rest.map(|_| arguments.next()).collect::<Result<_>>().map(Rest)
    }
}

impl<'a> Parameter<'a> for &'a [Value] {
    const SLOT: Slot = Slot::Rest(Type::Any);

    fn take(arguments: &mut Arguments<'a>) -> Result<&'a [Value]> {
        Ok(&arguments.values[arguments.taken..])
    }
}

impl<'a> Parameter<'a> for &'a Runtime {
    const SLOT: Slot = Slot::Runtime;

    fn take(arguments: &mut Arguments<'a>) -> Result<&'a Runtime> {
        Ok(arguments.runtime.expect("only functions ask for the runtime"))
    }
}

/// What a function may return: anything that converts to a value, or a `Result` of that.
pub trait Returned {
    fn into_result(self) -> Result<Value>;
}

impl<T: Into<Value>> Returned for Result<T> {
    #[inline]
    fn into_result(self) -> Result<Value> {
        self.map(Into::into)
    }
}

macro_rules! returned {
    ($($rust:ty),*) => {$(
        impl Returned for $rust {
            #[inline]
            fn into_result(self) -> Result<Value> {
                Ok(self.into())
            }
        }
    )*};
}

returned!(
    Value,
    bool,
    isize,
    usize,
    i64,
    u64,
    f64,
    Text,
    &str,
    &[u8],
    String,
    Vec<u8>,
    values::Draft,
    List,
    Map
);

/// Reads the parameter types off a function pointer, so that they are written only once.
pub trait Signature {
    const SLOTS: &'static [Slot];
}

pub(crate) const fn slots_of<S: Signature + Copy>(_: S) -> &'static [Slot] {
    S::SLOTS
}

macro_rules! signature {
    ($(($($parameter:ident),*))*) => {$(
        impl<$($parameter: Parameter<'static>,)* R> Signature for fn($($parameter),*) -> R {
            const SLOTS: &'static [Slot] = &[$($parameter::SLOT),*];
        }
    )*};
}

signature!(()(A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F)(A, B, C, D, E, F, G));
