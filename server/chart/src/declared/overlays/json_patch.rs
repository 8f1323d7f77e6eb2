//! JSON patches (RFC 6902).

use std::sync::Arc;

use values::merge::{Outcome, Rule};
use values::{Content, MAX_DEPTH, Node, Origin, Span, Step, Table, deeper};

use super::Resource;
use crate::declared::repository::text;

/// Each `copy` can double a document.
const MAX_COPIED_NODES: usize = 10_000;

type Attempt<T> = Result<T, &'static str>;

const NO_SUCH_PATH: &str = "this patch names a path that the resource does not have";

/// A JSON pointer as it leads through one document.
struct Pointer {
    steps: Vec<Step>,
    /// Where each step is written.
    spans: Vec<Span>,
}

pub fn apply(resource: &mut Resource, operations: &[Node]) {
    resource.has_blanks = false;
    for operation in operations {
        match perform(&mut resource.node, operation) {
            Ok(part) => resource.parts.extend(part),
            Err(reason) => {
                let place = operation.get("path").unwrap_or(operation).origin.value_span();
                return resource.refuse(place, reason);
            }
        }
    }
}

/// Gives what the operation wrote, as a document of its own.
fn perform(document: &mut Node, operation: &Node) -> Attempt<Option<Node>> {
    let name = text(operation, "op");
    let value = match name.as_str() {
        "copy" | "move" => {
            let from = Pointer::new(document, operation, "from")?;
            let value = document.at(&from.steps).ok_or(NO_SUCH_PATH)?.clone();
            if size(&value) > MAX_COPIED_NODES {
                return Err("this patch copies too much to follow");
            }
            if name == "move" {
                from.remove(document)?;
            }
            value
        }
        _ => operation.get("value").cloned().unwrap_or(Node::new(Content::Null, operation.origin)),
    };
    let path = Pointer::new(document, operation, "path")?;
    match name.as_str() {
        "add" | "replace" => path.put(document, value, name == "add").map(Some),
        "copy" | "move" => path.put(document, value, true).map(Some),
        "remove" => path.remove(document).map(Some),
        "test" if document.at(&path.steps).map_or(value.is_null(), |it| is_equal(it, &value)) => {
            Ok(None)
        }
        "test" => Err("this patch's test fails"),
        _ => Err("`op` must be add, replace, remove, copy, move or test"),
    }
}

impl Pointer {
    fn new(document: &Node, operation: &Node, field: &str) -> Attempt<Pointer> {
        let adds = matches!(&*text(operation, "op"), "add" | "copy" | "move");
        let (written, text) = (operation.get(field).ok_or(NO_SUCH_PATH)?, text(operation, field));
        let whole = written.origin.value_span();
        let quote = match whole.range().len().checked_sub(text.len()) {
            Some(extra @ (0 | 2)) => Some(extra / 2),
            _ => None,
        };
        let mut pointer = Pointer { steps: Vec::new(), spans: Vec::new() };
        let (mut node, mut offset) = (Some(document), text.find('/').ok_or(NO_SUCH_PATH)? + 1);
        for token in text.split('/').skip(1).take(MAX_DEPTH) {
            let parent = node.ok_or(NO_SUCH_PATH)?;
            let step = match parent.as_list() {
                Some(items) if token == "-" => Step::Index(items.len()),
                Some(items) => {
                    let is_new = field == "path" && offset + token.len() == text.len() && adds;
                    let index = match token.strip_prefix('-') {
                        Some(back) => back
                            .parse()
                            .ok()
                            .and_then(|back| (items.len() + usize::from(is_new)).checked_sub(back)),
                        None => token.parse().ok(),
                    };
                    Step::Index(index.ok_or(NO_SUCH_PATH)?)
                }
                None => Step::key(token.replace("~1", "/").replace("~0", "~")),
            };
            pointer.spans.push(quote.map_or(whole, |quote| {
                let start = whole.start as usize + quote + offset;
                Span::new(whole.file, start..start + token.len())
            }));
            (node, offset) = (parent.child(&step), offset + token.len() + 1);
            pointer.steps.push(step);
        }
        Ok(pointer)
    }

    fn parent<'d>(&self, document: &'d mut Node) -> Attempt<(&'d mut Node, &Step, Span)> {
        let (last, above) = self.steps.split_last().ok_or(NO_SUCH_PATH)?;
        Ok((document.at_mut(above).ok_or(NO_SUCH_PATH)?, last, self.spans[above.len()]))
    }

    fn put(&self, document: &mut Node, mut value: Node, inserts: bool) -> Attempt<Node> {
        let (parent, step, span) = self.parent(document)?;
        if value.origin.file() == span.file {
            value.origin.key = span;
        }
        let part = self.around(value.clone());
        match (step, &mut parent.content) {
            (Step::Key(key), Content::Map(_)) => parent.put(key.clone(), value, Rule::Precedence),
            (Step::Index(index), Content::List(items)) if inserts && *index <= items.len() => {
                Arc::make_mut(items).insert(*index, value);
            }
            (Step::Index(index), Content::List(items)) if *index < items.len() => {
                Arc::make_mut(items)[*index].replace_with(value, Rule::Precedence);
            }
            _ => return Err(NO_SUCH_PATH),
        }
        Ok(part)
    }

    fn remove(&self, document: &mut Node) -> Attempt<Node> {
        let (parent, step, span) = self.parent(document)?;
        let null = Node::new(Content::Null, Origin::at(span));
        match (step, &mut parent.content) {
            (Step::Key(key), Content::Map(table)) => {
                let removed = table.remove(key).ok_or(NO_SUCH_PATH)?;
                parent.lose(key.clone(), null.clone(), Outcome::Deletes, Rule::Precedence);
                parent.lose(key.clone(), removed, Outcome::Overridden, Rule::Precedence);
            }
            (Step::Index(index), Content::List(items)) if *index < items.len() => {
                Arc::make_mut(items).remove(*index);
            }
            _ => return Err(NO_SUCH_PATH),
        }
        // Its value is the whole pointer, since nobody wrote a null that a rule could speak of.
        let origin = Origin { value: (self.spans[0].start, span.end), ..null.origin };
        Ok(self.around(Node::new(Content::Null, origin)))
    }

    /// A document with nothing but `value`, at this pointer.
    fn around(&self, value: Node) -> Node {
        let end = self.spans[self.spans.len() - 1].end;
        self.steps.iter().enumerate().rev().fold(value, |inner, (position, step)| {
            let (holder, own) = (self.spans[position.saturating_sub(1)], self.spans[position]);
            let content = match step {
                Step::Key(key) => Content::Map(Table::from_sorted(vec![(key.clone(), inner)])),
                _ => {
                    let before = if let Step::Index(index) = step { *index } else { 0 };
                    let mut items =
                        vec![Node::new(Content::Null, Origin::NONE); before.min(MAX_COPIED_NODES)];
                    items.push(inner);
                    Content::List(items.into())
                }
            };
            Node::new(content, Origin { value: (own.start, end), ..Origin::at(holder) })
        })
    }
}

fn size(node: &Node) -> usize {
    1 + node.children().map(|(_, child)| deeper(|| size(child))).sum::<usize>()
}

fn is_equal(a: &Node, b: &Node) -> bool {
    let scalar = |node: &Node| crate::fields::text_of(node, "").ok();
    a.described() == b.described()
        && scalar(a) == scalar(b)
        && a.children().count() == b.children().count()
        && a.children().zip(b.children()).all(|(a, b)| a.0 == b.0 && deeper(|| is_equal(a.1, b.1)))
}
