//! The one error type: what is wrong, where, and what to do next.

use std::fmt;
use std::ops::{Deref, DerefMut};

use crate::{Span, Text, ValuePath};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

/// Boxed, so that a `Result` stays small on paths where nothing goes wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub message: String,
    pub span: Option<Span>,
    /// Other places that play a part, such as the chain of includes, innermost first.
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    /// The next step.
    pub help: Option<String>,
    pub kind: ProblemKind,
    /// The value that was wanting, where a trace tells.
    pub key: Option<ValuePath>,
    /// For a nil dereference, the fields that lead to the nil, as they are written.
    pub absent_fields: Vec<Text>,
    /// What the words repeat of the values, where a trace tells.
    pub quotations: Vec<Quotation>,
    /// Text that mends it when written in this place.
    pub replacement: Option<(Span, String)>,
}

/// Words that end a problem's message or one of its notes.
#[derive(Clone, Debug, PartialEq)]
pub struct Quotation {
    /// In order, each with the keys of the values that it was made from.
    pub parts: Vec<(String, Vec<ValuePath>)>,
}

/// What went wrong, for code that must tell problems apart without reading their messages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProblemKind {
    #[default]
    Other,
    /// Another try would only take as long to reach it.
    Limit,
    Syntax,
    UnknownFunction,
    ArgumentCount,
    MissingDefine,
    NilDereference,
    NoSuchField,
    Required,
    Fail,
    InvalidManifest,
    SchemaViolation,
    StalePackage,
    HelmIgnore,
    /// A deployment tool passes them over.
    IgnoredValues,
    /// A declared release's chart, or a dependency of it, is not on this machine.
    AbsentChart,
    /// A deployment tool's file does not parse.
    BrokenDeclaration,
    /// It declares releases in a way that cannot be followed offline.
    UnreadDeclaration,
}

impl Problem {
    pub fn new(message: impl Into<String>) -> Problem {
        Problem(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    pub fn at(span: Span, message: impl Into<String>) -> Problem {
        Problem::new(message).or_at(span)
    }

    /// Places the problem, unless it already has a more exact place.
    pub fn or_at(mut self, span: Span) -> Problem {
        self.span.get_or_insert(span);
        self
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Problem {
        self.related.push((span, message.into()));
        self
    }

    /// Gives it a kind, unless it already has a more exact one.
    pub fn of_kind(mut self, kind: ProblemKind) -> Problem {
        if self.kind == ProblemKind::Other {
            self.kind = kind;
        }
        self
    }

    /// Offers `text` in place of what the problem marks.
    pub fn replaced_by(mut self, text: impl Into<String>) -> Problem {
        self.replacement = self.span.map(|span| (span, text.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Problem {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Problem {
        self.help = Some(help.into());
        self
    }
}

impl Deref for Problem {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl DerefMut for Problem {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Problem {
        Problem::new(message)
    }
}

impl From<&str> for Problem {
    fn from(message: &str) -> Problem {
        Problem::new(message)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}
