//! Carries out one `path=value`, making the maps and lists on the way.

use std::sync::Arc;

use crate::merge::Rule;
use crate::{Content, Node, Origin, Problem, Result, Span, Step, Text};

/// Helm's limit, which keeps a typo from filling the memory with nulls.
const MAX_INDEX: usize = 65536;

pub struct Segment {
    pub step: Step,
    pub span: Span,
}

pub struct Assignment {
    /// Starts with a key. Nothing is ever stored under an empty one.
    pub path: Vec<Segment>,
    pub value: Option<Node>,
    /// Helm stops at the end of the argument before it has stored new list elements, so that
    /// `a[0].k=` gives an empty list.
    pub is_cut_short: bool,
}

impl Assignment {
    pub fn apply(self, into: &mut Node) -> Result<()> {
        self.enter(into, &self.path)
    }

    /// `parent` is the kind of collection that the first step of `path` needs.
    fn enter(&self, parent: &mut Node, path: &[Segment]) -> Result<()> {
        let Some((segment, rest)) = path.split_first() else { return Ok(()) };
        let Some(next) = rest.first() else {
            let Some(mut value) = self.value.clone() else { return Ok(()) };
            value.origin.key = segment.span;
            return store(parent, segment, value);
        };
        let (is_element, wants_list) = (segment.is_index(), next.is_index());
        let fits = |held: &Node| if wants_list { held.as_list().is_some() } else { held.is_map() };
        let mut fresh = self.collection(segment, next);
        match child_mut(parent, &segment.step) {
            Some(held) if fits(held) => {
                self.enter(held, rest)?;
                self.refuse_empty_map(segment, held)
            }
            // Helm overwrites a list's element to make room for a map, but nothing else.
            Some(held) if is_element && !wants_list => {
                held.replace_with(fresh, Rule::Precedence);
                self.enter(held, rest)
            }
            Some(held) if !(is_element && held.is_null()) => Err(clash(segment, held, &fresh)),
            _ => {
                self.enter(&mut fresh, rest)?;
                self.refuse_empty_map(segment, &fresh)?;
                let is_dropped = self.is_cut_short && (is_element || is_empty_map(&fresh));
                if is_dropped { Ok(()) } else { store(parent, segment, fresh) }
            }
        }
    }

    /// The empty map or list at `segment` that `next` can lead into.
    fn collection(&self, segment: &Segment, next: &Segment) -> Node {
        let end = self.value.as_ref().map_or(next.span.end, |value| value.origin.value.1);
        let origin = Origin { value: (next.span.start, end), ..Origin::at(segment.span) };
        match next.is_index() {
            true => Node::new(Content::List(Arc::default()), origin),
            false => Node::empty_map(origin),
        }
    }

    fn refuse_empty_map(&self, segment: &Segment, node: &Node) -> Result<()> {
        if is_empty_map(node) && !segment.is_index() && !self.is_cut_short {
            return Err(Problem::at(segment.span, "a key is missing after the `.`")
                .help("write `\\.` for a dot in a key"));
        }
        Ok(())
    }
}

impl Segment {
    fn is_index(&self) -> bool {
        matches!(self.step, Step::Index(_))
    }
}

fn is_empty_map(node: &Node) -> bool {
    node.as_table().is_some_and(|table| table.is_empty())
}

fn child_mut<'a>(parent: &'a mut Node, step: &Step) -> Option<&'a mut Node> {
    match (&mut parent.content, step) {
        (Content::Map(table), Step::Key(key)) => table.get_mut(key),
        (Content::List(items), Step::Index(index)) => Arc::make_mut(items).get_mut(*index),
        _ => None,
    }
}

fn store(parent: &mut Node, segment: &Segment, node: Node) -> Result<()> {
    match (&segment.step, &mut parent.content) {
        (Step::Index(index), _) if *index > MAX_INDEX => {
            let message = format!("the list index {index} is above the limit of {MAX_INDEX}");
            return Err(Problem::at(segment.span, message));
        }
        (Step::Index(index), Content::List(items)) => {
            let items = Arc::make_mut(items);
            if let Some(held) = items.get_mut(*index) {
                held.replace_with(node, Rule::Precedence);
            } else {
                items.resize(*index, Node::new(Content::Null, Origin::at(segment.span)));
                items.push(node);
            }
        }
        (Step::Key(key), _) if *key != Text::EMPTY => {
            parent.put(key.clone(), node, Rule::Precedence)
        }
        _ => {}
    }
    Ok(())
}

fn clash(segment: &Segment, held: &Node, wanted: &Node) -> Problem {
    let subject = match &segment.step {
        Step::Key(key) => format!("`{key}`"),
        _ => "this element".into(),
    };
    let message = format!("{subject} is already {}, not {}", held.described(), wanted.described());
    Problem::at(segment.span, message)
        .related(held.origin.key, "set here")
        .help("remove the earlier value, or replace it whole with `--set-json`")
}
