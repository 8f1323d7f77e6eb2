//! What a traced value was made from: a graph that is cheap to extend and is read only on demand.

use std::ops::Range;
use std::sync::Arc;

use crate::{Node, Origin, Span, Step, Text, ValuePath};

#[derive(Clone, Debug)]
pub struct Cause(Arc<Link>);

#[derive(Debug)]
pub enum Link {
    /// A value of the merged layers. It has no origin if no layer sets it.
    Layered { parent: Option<(Cause, Step)>, origin: Option<Origin> },
    /// A value read from that part of a traced string, as by `fromYaml`.
    Parsed { text: Cause, range: Range<u32> },
    /// A string whose parts have causes of their own, in order.
    Pieces(Vec<Piece>),
    /// The result of a function, made from all of these.
    Derived(Vec<Cause>),
    /// A value that was picked from several because of `conditions`, as by `or` or `default`.
    Chosen { value: Option<Cause>, conditions: Vec<Cause> },
    /// The content of a file, as `.Files` gives it.
    File(Span),
    /// The key under which a map holds the value with this cause.
    Key(Cause),
    /// Text or an action of a template, and the value that the action printed.
    Written { span: Span, frame: Option<Frame>, value: Option<Cause> },
}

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
    Call { span: Span, name: Text },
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

    pub fn outer(&self) -> Option<&Frame> {
        self.0.1.as_ref()
    }

    /// This frame's scope and those around it, innermost first.
    pub fn scopes(&self) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self), |frame| frame.outer()).map(|frame| &frame.0.0)
    }
}

impl Cause {
    pub fn new(link: Link) -> Cause {
        Cause(Arc::new(link))
    }

    /// The cause of a target's whole values. Thawing with it gives each value its path and origin.
    pub fn root(values: &Node) -> Cause {
        Cause::new(Link::Layered { parent: None, origin: Some(values.origin) })
    }

    /// The cause of `node`, which was parsed from a string with this cause.
    pub fn parsed(&self, node: &Node) -> Cause {
        Cause::new(Link::Parsed {
            text: self.clone(),
            range: node.origin.value.0..node.origin.value.1,
        })
    }

    /// The cause of something made from all of `causes`, if there are any.
    pub fn derived(causes: impl IntoIterator<Item = Cause>) -> Option<Cause> {
        let causes: Vec<Cause> = causes.into_iter().collect();
        (!causes.is_empty()).then(|| Cause::new(Link::Derived(causes)))
    }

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

    /// The cause of an element of the map or list with this cause; `node` is `None` if it is absent.
    pub fn child(&self, step: Step, node: Option<&Node>) -> Cause {
        match (self.link(), node) {
            (Link::Layered { .. }, _) => Cause::new(Link::Layered {
                parent: Some((self.clone(), step)),
                origin: node.map(|node| node.origin),
            }),
            (Link::Parsed { text, .. }, Some(node)) => text.parsed(node),
            (Link::Chosen { value: Some(value), .. }, _) => value.child(step, node),
            _ => self.clone(),
        }
    }

    /// The key path, if this is a layered value as it was read.
    pub fn path(&self) -> Option<ValuePath> {
        let mut steps = Vec::new();
        let mut cause = self;
        loop {
            let parent = match cause.link() {
                Link::Layered { parent, .. } => parent,
                Link::Chosen { value: Some(value), .. } if steps.is_empty() => return value.path(),
                _ => return None,
            };
            let Some((above, step)) = parent else { break };
            steps.push(step.clone());
            cause = above;
        }
        steps.reverse();
        Some(ValuePath(steps))
    }
}
