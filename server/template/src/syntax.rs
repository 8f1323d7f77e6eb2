//! The syntax tree. Every node has a span, and a tree is built even for half-typed text.

mod argo;
mod blocks;
mod calls;
mod cursor;
mod literal;
mod pipeline;

use std::ops::Range;

use bstr::ByteSlice;
use values::{Dialect, FileId, Problem, ProblemKind, Span, Text};

use crate::function::Function;
pub use calls::Calls;

#[derive(Debug)]
pub struct Template {
    pub file: FileId,
    pub source: Text,
    pub body: Block,
    /// Every `define` and `block`, in the order in which they end.
    pub defines: Vec<Define>,
    pub comments: Vec<Span>,
    problems: Vec<Problem>,
    /// Calls to functions that not every dialect has.
    recent_calls: Vec<(Span, &'static Function)>,
}

pub type Block = Vec<Item>;

#[derive(Debug)]
pub struct Define {
    /// From the opening action to the end of the closing one.
    pub span: Span,
    pub open: Span,
    /// An empty span where the `end` is missing.
    pub end: Span,
    pub name: Name,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Name {
    pub text: Text,
    pub span: Span,
}

/// The spans of actions include their braces.
#[derive(Debug)]
pub enum Item {
    /// Text to copy, after trimming.
    Text(Span),
    Action(Span, Pipeline),
    Control(Box<Control>),
    Call(Box<Call>),
    Break(Span),
    Continue(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    If,
    With,
    Range,
}

#[derive(Debug)]
pub struct Control {
    pub keyword: Keyword,
    pub open: Span,
    pub pipeline: Pipeline,
    pub body: Block,
    /// The `else` action and its block. After `else if`, that block is one further control.
    pub otherwise: Option<(Span, Block)>,
    /// The `end` action, or an empty span where it is missing.
    pub end: Span,
    /// Variables that its blocks assign to or merge into, and that so depend on its condition.
    pub changed_variables: Vec<Text>,
    /// Its blocks hold a `break` or `continue` of a loop around it.
    pub jumps: bool,
}

/// A `template` or `block` action.
#[derive(Debug)]
pub struct Call {
    pub span: Span,
    pub name: Name,
    pub argument: Option<Pipeline>,
}

#[derive(Debug)]
pub struct Pipeline {
    pub span: Span,
    /// The variables before `:=` or `=`, with their `$`.
    pub variables: Vec<Name>,
    /// Whether it is `=`.
    pub assigns: bool,
    pub commands: Vec<Command>,
}

/// A function or method with its arguments, or a lone operand. It is never empty.
pub type Command = Vec<Operand>;

/// A term and the fields read from it. `.Values.` has a dot and two fields, the last one empty.
#[derive(Debug)]
pub struct Operand {
    pub span: Span,
    pub term: Term,
    /// The span of each includes its dot.
    pub fields: Vec<Name>,
}

#[derive(Debug)]
pub enum Term {
    Dot,
    Variable(Text),
    Function(&'static Function),
    Group(Box<Pipeline>),
    Nil,
    Bool(bool),
    Number(Number),
    Str(Text),
    /// Something that the parser has reported.
    Invalid,
}

/// An untyped constant: it becomes an integer or a float, as the parameter that takes it needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i64),
    /// Fits 64 bits only without a sign, which is too large for Go's default type.
    Large(u64),
    Float(f64),
    Complex(f64, f64),
}

impl Template {
    pub fn parse(file: FileId, source: Text) -> Template {
        blocks::parse(file, source, 0, crate::functions::find)
    }

    /// Parses one part of a file with helmfile's functions. It needs a [`Host`](crate::Host) to run.
    pub fn parse_for_helmfile(file: FileId, source: &[u8], part: Range<usize>) -> Template {
        let source = Text::new(&source[..part.end]);
        blocks::parse(file, source, part.start, crate::functions::helmfile::find)
    }

    /// What keeps the template from running under `dialect`, in the order of the text.
    pub fn problems(&self, dialect: &Dialect) -> Vec<Problem> {
        let missing = self.recent_calls.iter().filter_map(|(span, function)| {
            let message = || format!("{} has no function `{}`", dialect.name, function.name);
            dialect
                .missing_functions
                .contains(&function.name)
                .then(|| Problem::at(*span, message()).of_kind(ProblemKind::UnknownFunction))
        });
        let own = self.problems.iter().map(|problem| problem.clone().of_kind(ProblemKind::Syntax));
        let mut problems: Vec<Problem> = own.chain(missing).collect();
        problems.sort_by_key(|problem| problem.span);
        problems
    }

    pub fn text(&self, span: Span) -> &[u8] {
        &self.source[span.range()]
    }

    /// Whether `block` holds nothing but white space and comments.
    pub fn is_blank(&self, block: &Block) -> bool {
        is_blank(&self.source, block)
    }
}

fn is_blank(source: &[u8], block: &Block) -> bool {
    block
        .iter()
        .all(|item| matches!(item, Item::Text(span) if source[span.range()].trim().is_empty()))
}

impl Keyword {
    pub fn name(self) -> &'static str {
        match self {
            Keyword::If => "if",
            Keyword::With => "with",
            Keyword::Range => "range",
        }
    }
}

impl Operand {
    /// The span of the term and its first `count` fields.
    pub fn span_through(&self, count: usize) -> Span {
        match (self.fields[..count].last(), self.fields.first()) {
            (Some(field), _) => self.span.to(field.span),
            (None, Some(first)) => Span { end: first.span.start, ..self.span },
            (None, None) => self.span,
        }
    }
}
