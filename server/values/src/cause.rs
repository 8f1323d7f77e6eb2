//! What a traced value was made from: a graph that is cheap to extend and is read only on demand.

use std::ops::Range;
use std::sync::Arc;

use crate::{Node, Origin, Span, Step, Text, ValuePath};

#[derive(Clone, Debug)]
pub struct Cause(Arc<Link>);

#[derive(Debug)]
pub enum Link {
    /// A value of the merged layers, with its text if it is a string. It has no origin if no layer sets it.
    Layered { parent: Option<(Cause, Step)>, origin: Option<Origin>, text: Option<Text> },
    /// A value that was read from a traced string, as by `fromYaml`.
    Parsed { document: Arc<Document>, key: Range<u32>, value: Range<u32>, text: Option<Text> },
    /// A string whose parts have causes of their own, in order.
    Pieces(Vec<Piece>),
    /// The result of a function, made from all of these.
    Derived(Vec<Cause>),
    /// A value that is what it is because of `conditions`, as one that `or` or `default` picked.
    Chosen { value: Option<Cause>, conditions: Vec<Cause> },
    /// A value that was stored in a map under a computed key.
    Entry { key: Cause, value: Option<Cause> },
    /// The key, or the dash, that stands before the value with this cause.
    Key(Cause),
    /// The content of a file, as `.Files` gives it.
    File(Span),
    /// Text of a template, copied as it stands.
    Copied { span: Span, frame: Option<Frame> },
    /// What an action printed.
    Printed { span: Span, frame: Option<Frame>, value: Option<Cause> },
    /// Marks where a block wrote nothing because of `condition`.
    Skipped { condition: Cause, would_continue_the_line: bool },
}

#[derive(Debug)]
pub struct Document {
    pub text: Text,
    pub cause: Cause,
}

/// A piece may be empty: an empty value is a cause of its line too.
#[derive(Clone, Debug)]
pub struct Piece {
    pub range: Range<u32>,
    pub cause: Cause,
    /// Where these bytes start in the cause's own text, if they were copied from it unchanged.
    pub offset: Option<u32>,
}

/// One step in the chain of calls and conditions under which a template ran.
#[derive(Clone, Debug)]
pub struct Frame(Arc<(Scope, Option<Frame>)>);

#[derive(Debug)]
pub enum Scope {
    /// An `include` or `template`.
    Call { span: Span },
    /// A `tpl`. Spans inside it that name no file count in `source`.
    Tpl { span: Span, source: Text, cause: Option<Cause> },
    /// The branch of an `if` or `with` that ran.
    Branch { span: Span, condition: Option<Cause> },
    /// One turn of a `range`.
    Turn { span: Span, step: Step, over: Option<Cause> },
}

impl Frame {
    pub fn new(scope: Scope, outer: Option<Frame>) -> Frame {
        Frame(Arc::new((scope, outer)))
    }

    pub fn scope(&self) -> &Scope {
        &self.0.0
    }

    pub fn outer(&self) -> Option<&Frame> {
        self.0.1.as_ref()
    }

    /// This frame and those around it, innermost first.
    pub fn outwards(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(self), |frame| frame.outer())
    }
}

impl Scope {
    pub fn span(&self) -> Span {
        let (Scope::Call { span }
        | Scope::Tpl { span, .. }
        | Scope::Branch { span, .. }
        | Scope::Turn { span, .. }) = self;
        *span
    }

    /// What let the code inside run.
    pub fn condition(&self) -> Option<&Cause> {
        match self {
            Scope::Branch { condition, .. } | Scope::Turn { over: condition, .. } => {
                condition.as_ref()
            }
            Scope::Call { .. } | Scope::Tpl { .. } => None,
        }
    }
}

impl Cause {
    #[inline]
    pub fn new(link: Link) -> Cause {
        Cause(Arc::new(link))
    }

    /// The cause of a target's whole values. Thawing with it gives each value its path and origin.
    pub fn root(values: &Node) -> Cause {
        Cause::new(Link::Layered { parent: None, origin: Some(values.origin), text: None })
    }

    /// The cause of `node`, which was parsed from `text`, a string with this cause.
    pub fn parsed(&self, text: &Text, node: &Node) -> Cause {
        parsed_from(Arc::new(Document { text: text.clone(), cause: self.clone() }), node)
    }

    /// The cause of something made from all of `causes`, if there are any.
    pub fn derived(causes: impl IntoIterator<Item = Cause>) -> Option<Cause> {
        let causes: Vec<Cause> = causes.into_iter().collect();
        (!causes.is_empty()).then(|| Cause::new(Link::Derived(causes)))
    }

    #[inline]
    pub fn chosen(value: Option<Cause>, conditions: Vec<Cause>) -> Option<Cause> {
        if conditions.is_empty() {
            value
        } else {
            Some(Cause::new(Link::Chosen { value, conditions }))
        }
    }

    pub fn key(&self) -> Cause {
        Cause::new(Link::Key(self.clone()))
    }

    pub fn link(&self) -> &Link {
        &self.0
    }

    pub fn is_same(&self, other: &Cause) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The cause of an element of the map or list with this cause; `node` is `None` if it is absent.
    pub fn child(&self, step: Step, node: Option<&Node>) -> Cause {
        match (self.plain().link(), node) {
            (Link::Layered { .. }, _) => Cause::new(Link::Layered {
                parent: Some((self.plain().clone(), step)),
                origin: node.map(|node| node.origin),
                text: node.and_then(Node::as_text).cloned(),
            }),
            (Link::Parsed { document, .. }, Some(node)) => parsed_from(document.clone(), node),
            _ => self.clone(),
        }
    }

    /// The key path, if this is a layered value as it was read.
    pub fn path(&self) -> Option<ValuePath> {
        let mut steps = Vec::new();
        let mut cause = self.plain();
        loop {
            let Link::Layered { parent, .. } = cause.link() else { return None };
            let Some((above, step)) = parent else { break };
            steps.push(step.clone());
            cause = above;
        }
        steps.reverse();
        Some(ValuePath(steps))
    }

    /// For a key, the cause of the value behind it; otherwise this one.
    pub fn subject(&self) -> &Cause {
        if let Link::Key(value) = self.link() { value } else { self }
    }

    /// The cause of the value itself, without the reasons why it is here.
    pub fn plain(&self) -> &Cause {
        let mut cause = self;
        while let Link::Chosen { value: Some(inner), .. } | Link::Entry { value: Some(inner), .. } =
            cause.link()
        {
            cause = inner;
        }
        cause
    }
}

fn parsed_from(document: Arc<Document>, node: &Node) -> Cause {
    let Origin { key, value, .. } = node.origin;
    // A list element has no key, so its first byte stands in for one.
    let key =
        if (key.start, key.end) == value { key.start..key.start + 1 } else { key.start..key.end };
    Cause::new(Link::Parsed {
        document,
        key,
        value: value.0..value.1,
        text: node.as_text().cloned(),
    })
}

/// A loop can chain causes millions deep, which a plain recursive drop would not survive.
impl Drop for Cause {
    #[inline]
    fn drop(&mut self) {
        if let Some(link @ (Link::Pieces(_) | Link::Derived(_) | Link::Chosen { .. })) =
            Arc::get_mut(&mut self.0)
        {
            let link = std::mem::replace(link, Link::Derived(Vec::new()));
            crate::deeper(|| drop(link));
        }
    }
}
