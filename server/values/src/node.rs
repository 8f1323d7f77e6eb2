//! Frozen values: what a layer holds, and what merging layers gives.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::merge::Encounter;
use crate::{FileId, Int, Span, Step, Table, Text, ValuePath};

#[derive(Clone, Debug)]
pub struct Node {
    pub content: Content,
    pub origin: Origin,
    /// What this node met in merges. Most nodes met nothing.
    pub(crate) history: Option<Arc<Vec<Encounter>>>,
}

#[derive(Clone, Debug)]
pub enum Content {
    Null,
    Bool(bool),
    Int(Int),
    Float(f64),
    /// Go's `json.Number`: a number kept as its JSON text.
    Number(Text),
    Str(Text),
    List(Arc<Vec<Node>>),
    Map(Table),
}

/// Where a value is written. Its file tells its layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Origin {
    /// The key that holds the value; the value itself for a list element or a whole file.
    pub key: Span,
    /// The value's byte range in the key's file. Behind an alias, that is at the anchor.
    pub value: (u32, u32),
    pub route: Route,
}

/// How a value reached its path, if it is not simply written there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    Direct,
    /// Through the YAML alias that starts at this offset in the same file.
    Alias(u32),
    /// Through the alias of a YAML merge key (`<<`) that starts at this offset.
    MergeKey(u32),
}

impl Origin {
    /// For values that no file holds.
    pub const NONE: Origin = Origin::at(Span::NONE);

    pub const fn at(span: Span) -> Origin {
        Origin { key: span, value: (span.start, span.end), route: Route::Direct }
    }

    pub fn file(self) -> FileId {
        self.key.file
    }

    pub fn value_span(self) -> Span {
        Span { file: self.key.file, start: self.value.0, end: self.value.1 }
    }
}

impl Node {
    pub fn new(content: Content, origin: Origin) -> Node {
        Node { content, origin, history: None }
    }

    pub fn empty_map(origin: Origin) -> Node {
        Node::new(Content::Map(Table::default()), origin)
    }

    /// A map that holds this node at `key` and nothing else.
    pub fn nested_under(self, key: Text) -> Node {
        let origin = Origin::at(Span::start_of(self.origin.file()));
        Node::new(Content::Map(Table::from_sorted(vec![(key, self)])), origin)
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Null)
    }

    pub fn is_map(&self) -> bool {
        matches!(self.content, Content::Map(_))
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Content::Bool(flag) = self.content { Some(flag) } else { None }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Content::Str(text) = &self.content { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Content::List(items) = &self.content { Some(items) } else { None }
    }

    pub fn as_table(&self) -> Option<&Table> {
        if let Content::Map(table) = &self.content { Some(table) } else { None }
    }

    pub fn as_table_mut(&mut self) -> Option<&mut Table> {
        if let Content::Map(table) = &mut self.content { Some(table) } else { None }
    }

    /// A map's entries in key order; anything else has none.
    pub fn entries(&self) -> &[(Text, Node)] {
        self.as_table().map_or(&[], Table::entries)
    }

    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<&Node> {
        self.as_table()?.get(key)
    }

    pub fn get_mut(&mut self, key: impl AsRef<[u8]>) -> Option<&mut Node> {
        self.as_table_mut()?.get_mut(key)
    }

    pub fn child(&self, step: &Step) -> Option<&Node> {
        match step {
            Step::Key(key) => self.get(key),
            Step::Index(index) => self.as_list()?.get(*index),
            Step::Each => None,
        }
    }

    pub fn children(&self) -> impl Iterator<Item = (Step, &Node)> {
        let items = self.as_list().unwrap_or_default().iter().enumerate();
        let entries = self.entries().iter().map(|(key, node)| (Step::Key(key.clone()), node));
        items.map(|(index, node)| (Step::Index(index), node)).chain(entries)
    }

    pub fn at(&self, path: &[Step]) -> Option<&Node> {
        path.iter().try_fold(self, Node::child)
    }

    /// The paths that `pattern` stands for here, with each [`Step::Each`] filled in.
    pub fn expand(&self, pattern: &[Step]) -> Vec<ValuePath> {
        let Some(each) = pattern.iter().position(|step| *step == Step::Each) else {
            return vec![pattern.into()];
        };
        let (before, after) = (ValuePath::from(&pattern[..each]), &pattern[each + 1..]);
        let children = self.at(&before).into_iter().flat_map(Node::children);
        children.flat_map(|(step, _)| self.expand(&before.child(step).join(after))).collect()
    }

    /// Marks this node and all below it as having come by `route`.
    pub fn reroute(&mut self, route: Route) {
        self.origin.route = route;
        match &mut self.content {
            Content::List(items) => {
                Arc::make_mut(items).iter_mut().for_each(|item| item.reroute(route));
            }
            Content::Map(table) => table.nodes_mut().for_each(|node| node.reroute(route)),
            _ => {}
        }
    }

    /// Gives this node, all below it and all that they met in merges another origin.
    pub fn relocate(&mut self, origin: &dyn Fn(Origin) -> Origin) {
        self.origin = origin(self.origin);
        let relocate = |node: &mut Node| crate::deeper(|| node.relocate(origin));
        if let Some(history) = &mut self.history {
            Arc::make_mut(history).iter_mut().for_each(|met| relocate(&mut met.node));
        }
        match &mut self.content {
            Content::List(items) => Arc::make_mut(items).iter_mut().for_each(relocate),
            Content::Map(table) => table.nodes_mut().for_each(relocate),
            _ => {}
        }
    }

    /// Whether a key of this node, at any depth, is written at `span`.
    pub fn has_key_at(&self, span: Span) -> bool {
        self.origin.key == span
            || self.children().any(|(_, it)| crate::deeper(|| it.has_key_at(span)))
    }

    pub fn at_mut(&mut self, path: &[Step]) -> Option<&mut Node> {
        path.iter().try_fold(self, |node, step| match (step, &mut node.content) {
            (Step::Key(key), Content::Map(table)) => table.get_mut(key),
            (Step::Index(index), Content::List(items)) => Arc::make_mut(items).get_mut(*index),
            _ => None,
        })
    }

    /// Turns every number into a float, as writing the values to a file and reading them back does.
    pub fn make_numbers_floats(&mut self) {
        match &mut self.content {
            Content::Int(int) => self.content = Content::Float(int.wide() as f64),
            Content::Number(text) => {
                self.content = Content::Float(text.lossy().parse().expect("JSON numbers parse"));
            }
            Content::List(items) => {
                Arc::make_mut(items).iter_mut().for_each(Node::make_numbers_floats)
            }
            Content::Map(table) => table.nodes_mut().for_each(Node::make_numbers_floats),
            _ => {}
        }
    }

    /// What the node is, for messages: "a list".
    pub fn described(&self) -> &'static str {
        match self.content {
            Content::Null => "null",
            Content::Bool(_) => "a boolean",
            Content::Int(_) | Content::Float(_) | Content::Number(_) => "a number",
            Content::Str(_) => "text",
            Content::List(_) => "a list",
            Content::Map(_) => "a map",
        }
    }
}

/// Covers what it holds and where that is written.
impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.origin, std::mem::discriminant(&self.content)).hash(state);
        match &self.content {
            Content::Null => {}
            Content::Bool(flag) => flag.hash(state),
            Content::Int(int) => int.wide().hash(state),
            Content::Float(float) => float.to_bits().hash(state),
            Content::Number(text) | Content::Str(text) => text.hash(state),
            Content::List(items) => items.hash(state),
            Content::Map(table) => table.entries().hash(state),
        }
    }
}
