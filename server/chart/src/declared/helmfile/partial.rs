//! Values of which some parts cannot be known offline.

use std::sync::Arc;

use bstr::ByteSlice;
use values::merge::{Nulls, Rule};
use values::{Content, Node, Origin, Span, Step, ValuePath};

use crate::LayerKind;
use crate::declared::{Given, Unknown};

/// What a template gets in place of a text that cannot be known.
pub const STAND_IN: &str = "(unknown)";

/// Why a value is not known for sure.
#[derive(Clone, Debug, PartialEq)]
pub struct Doubt {
    pub key: ValuePath,
    pub place: Span,
    /// As [`Unknown::what`].
    pub what: String,
    /// The value is a real one that may or may not apply, such as a variable's default.
    pub has_value: bool,
}

#[derive(Clone, Debug)]
pub struct Partial {
    pub node: Node,
    pub doubts: Vec<Doubt>,
}

impl Doubt {
    pub fn new(place: Span, what: impl Into<String>) -> Doubt {
        Doubt { key: ValuePath::default(), place, what: what.into(), has_value: false }
    }

    pub fn at(&self, key: &[Step]) -> Doubt {
        Doubt { key: key.into(), ..self.clone() }
    }

    /// As a layer that could set anything.
    pub fn layer(&self) -> Given {
        Given::Unknown(Unknown::new(self.place, &self.what))
    }
}

impl From<Node> for Partial {
    fn from(node: Node) -> Partial {
        Partial { node, doubts: Vec::new() }
    }
}

impl Default for Partial {
    fn default() -> Partial {
        Node::empty_map(Origin::NONE).into()
    }
}

impl Partial {
    /// A map that could hold anything.
    pub fn anything(doubt: &Doubt) -> Partial {
        Partial { doubts: vec![Doubt { has_value: true, ..doubt.at(&[]) }], ..Partial::default() }
    }

    /// An absent entry is null. What is in doubt about a map is so about each entry.
    pub fn get(&self, key: &str) -> Partial {
        let absent = || Node::new(Content::Null, self.node.origin);
        let mut child =
            self.child(&Step::key(key), self.node.get(key).cloned().unwrap_or_else(absent));
        child.doubts.extend(self.own_doubt().cloned());
        child
    }

    /// Doubt about a list concerns which items it has, and not those that are there.
    pub fn items(&self) -> Vec<Partial> {
        let items = self.node.as_list().unwrap_or_default().iter().enumerate();
        items.map(|(index, item)| self.child(&Step::Index(index), item.clone())).collect()
    }

    fn child(&self, step: &Step, node: Node) -> Partial {
        let inside = self.doubts.iter().filter(|it| it.key.first() == Some(step));
        Partial { node, doubts: inside.map(|it| it.at(&it.key[1..])).collect() }
    }

    /// The gravest doubt about the value as a whole.
    pub fn own_doubt(&self) -> Option<&Doubt> {
        self.doubts.iter().filter(|it| it.key.is_empty()).min_by_key(|it| it.has_value)
    }

    /// Why the value is a mere stand-in, if it is one.
    pub fn lack(&self) -> Option<&Doubt> {
        self.own_doubt().filter(|it| !it.has_value)
    }

    pub fn place(&self) -> Span {
        self.node.origin.value_span()
    }

    pub fn text(&self) -> String {
        crate::fields::text_of(&self.node, "").unwrap_or_default()
    }

    pub fn known_text(&self) -> Option<String> {
        Some(self.text()).filter(|text| !text.is_empty() && self.lack().is_none())
    }

    pub fn flag(&self) -> Option<bool> {
        match self.text().trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "y" => Some(true),
            "false" | "no" | "off" | "n" => Some(false),
            _ => None,
        }
    }

    /// Merges maps at every depth. A sure value settles the doubts about the one that it replaces.
    pub fn overlaid(&self, higher: &Partial) -> Partial {
        let mut node = higher.node.clone();
        node.merge_over(&self.node, Nulls::Keep, Rule::Precedence);
        let stays = |it: &&Doubt| {
            let mut above = (1..=it.key.len()).map(|length| higher.node.at(&it.key[..length]));
            above.all(|node| node.is_none_or(Node::is_map))
        };
        let lower = self.doubts.iter().filter(stays).filter(|it| !higher.doubts.contains(it));
        Partial { node, doubts: lower.chain(&higher.doubts).cloned().collect() }
    }

    /// Puts a stand-in in place of each value for which `doubt` gives a reason.
    pub fn withhold(&mut self, doubt: impl Fn(&Node) -> Option<Doubt>) {
        for key in leaves(&self.node) {
            let Some(doubt) = self.node.at(&key).and_then(&doubt) else { continue };
            self.doubts.push(doubt.at(&key));
            self.node.at_mut(&key).expect("it was just read").content =
                Content::Str(STAND_IN.into());
        }
    }

    /// What is known as one layer, and above it an unknown one for each reason.
    pub fn layers(mut self, kind: LayerKind) -> Vec<Given> {
        self.withhold(|node| reference(node.as_text()?, node.origin.value_span()));
        let mut unknowns = Vec::<Unknown>::new();
        for Doubt { key, place, what, has_value } in self.doubts {
            if let (false, Some((Step::Key(name), above))) = (has_value, key.split_last())
                && let Some(table) = self.node.at_mut(above).and_then(Node::as_table_mut)
            {
                table.remove(name);
            }
            match unknowns.iter_mut().find(|it| it.place == place && it.what == what) {
                Some(known) if known.keys.contains(&key) => {}
                Some(known) => known.keys.push(key),
                None => unknowns.push(Unknown { keys: vec![key], ..Unknown::new(place, what) }),
            }
        }
        self.node.make_numbers_floats();
        let known = Given::Values(kind, self.node);
        [known].into_iter().chain(unknowns.into_iter().map(Given::Unknown)).collect()
    }
}

/// A text such as `ref+vault://…` names a secret, which helmfile would fetch.
pub fn reference(text: &[u8], place: Span) -> Option<Doubt> {
    let is_scheme = |rest: &[u8]| {
        let length =
            rest.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'+').count();
        length > 0 && rest[length..].starts_with(b"://")
    };
    let names_one = text.find_iter("ref+").any(|at| is_scheme(&text[at + "ref+".len()..]));
    names_one.then(|| Doubt::new(place, "a `ref+` look-up"))
}

/// The paths of all that holds nothing further.
pub fn leaves(node: &Node) -> Vec<ValuePath> {
    let mut found = Vec::new();
    visit(&mut node.clone(), &mut Vec::new(), &mut |key, node| {
        if !key.is_empty() && node.children().next().is_none() {
            found.push(key.into());
        }
    });
    found
}

/// Calls `work` on each node before those below it.
pub fn visit(node: &mut Node, key: &mut Vec<Step>, work: &mut dyn FnMut(&[Step], &mut Node)) {
    work(key, node);
    let steps = Vec::from_iter(node.children().map(|(step, _)| step));
    let children: Vec<&mut Node> = match &mut node.content {
        Content::List(items) => Arc::make_mut(items).iter_mut().collect(),
        Content::Map(table) => table.nodes_mut().collect(),
        _ => return,
    };
    for (step, child) in steps.into_iter().zip(children) {
        key.push(step);
        values::deeper(|| visit(child, key, work));
        key.pop();
    }
}
