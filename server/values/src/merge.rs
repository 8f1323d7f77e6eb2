//! Merging layers. Each step leaves the loser in the winner's history, so the merge that computes
//! a value is also its explanation.

use std::sync::Arc;

use crate::{Content, Node, Origin, Table, Text};

/// A node that a merge took out of the result, or a layer's own part of a merged map.
#[derive(Clone, Debug)]
pub(crate) struct Encounter {
    /// The child that this is about, if it is about a key that the map no longer holds.
    pub key: Option<Text>,
    pub node: Node,
    pub outcome: Outcome,
    pub rule: Rule,
}

/// What became of one layer's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Outcome {
    Wins,
    /// A map whose keys were combined with those of other layers.
    Merged,
    Overridden,
    /// A null that removed a lower value, or a value that replaced a map holding the key.
    Deletes,
    /// Never took part, as in a module that is off.
    Inactive,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Wins => "wins",
            Outcome::Merged => "merged",
            Outcome::Overridden => "overridden",
            Outcome::Deletes => "deletes",
            Outcome::Inactive => "inactive",
        }
    }
}

/// Why it came out that way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// The higher layer wins.
    Precedence,
    /// A key is given twice in one layer.
    SameFile,
    /// A null removes the key below it.
    Null,
    /// Helm 4 drops nulls from a chart's own values.
    NullDefault,
    ModuleOff,
    /// A parent's `global` beats a subchart's.
    Global,
    /// A parent's own value beats one from `import-values`.
    Import,
}

/// What a null does when it meets a lower layer's key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// It removes the key and is used up, so a still lower layer can restore that key.
    Delete,
    /// It stays, like any other value.
    Keep,
}

impl Node {
    /// Fills this map from `lower`: maps merge at every depth, and elsewhere this side wins whole.
    pub fn merge_over(&mut self, lower: &Node, nulls: Nulls, rule: Rule) {
        self.merge_with(lower, |_, higher, lower| {
            if higher.is_null() && nulls == Nulls::Delete {
                return Verdict::Delete;
            }
            higher.settle_over(lower, nulls, rule);
            Verdict::Keep
        });
    }

    /// Merges if both are maps; otherwise this side wins whole.
    pub fn settle_over(&mut self, lower: &Node, nulls: Nulls, rule: Rule) {
        if self.is_map() && lower.is_map() {
            self.merge_over(lower, nulls, rule);
        } else {
            self.beat(lower, rule);
        }
    }

    /// Copies the keys that only `lower` has, and lets `settle` decide those that both maps have.
    pub fn merge_with(
        &mut self,
        lower: &Node,
        mut settle: impl FnMut(&Text, &mut Node, &Node) -> Verdict,
    ) {
        if !self.is_map() || !lower.is_map() {
            return;
        }
        self.join(lower);
        if lower.entries().is_empty() {
            return;
        }
        let table = self.as_table_mut().expect("both are maps");
        let mut merged = Vec::with_capacity(table.entries().len().max(lower.entries().len()));
        let mut own = std::mem::take(table).into_entries().into_iter().peekable();
        for (key, below) in lower.entries() {
            merged.extend(std::iter::from_fn(|| own.next_if(|entry| entry.0 < *key)));
            let Some((key, mut above)) = own.next_if(|entry| entry.0 == *key) else {
                merged.push((key.clone(), below.clone()));
                continue;
            };
            match settle(&key, &mut above, below) {
                Verdict::Keep => merged.push((key, above)),
                Verdict::Delete => {
                    self.lose(key.clone(), above, Outcome::Deletes, Rule::Null);
                    self.lose(key, below.clone(), Outcome::Overridden, Rule::Null);
                }
            }
        }
        merged.extend(own);
        self.content = Content::Map(Table::from_sorted(merged));
    }

    /// Notes that this node won over `loser`.
    pub fn beat(&mut self, loser: &Node, rule: Rule) {
        if self.origin != loser.origin {
            let node = loser.clone();
            self.remember(Encounter { key: None, node, outcome: Outcome::Overridden, rule });
        }
    }

    /// Puts `winner` in this node's place.
    pub fn replace_with(&mut self, winner: Node, rule: Rule) {
        let loser = std::mem::replace(self, winner);
        self.beat(&loser, rule);
    }

    /// Sets a key of this map, over whatever it held.
    pub fn put(&mut self, key: Text, node: Node, rule: Rule) {
        match self.get_mut(&key) {
            Some(held) => held.replace_with(node, rule),
            None => drop(self.as_table_mut().and_then(|table| table.insert(key, node))),
        }
    }

    /// Notes that `node` would have been at this map's `key`.
    pub fn lose(&mut self, key: Text, node: Node, outcome: Outcome, rule: Rule) {
        self.remember(Encounter { key: Some(key), node, outcome, rule });
    }

    /// Keeps each layer's own map, as it was before any merge, beside the combined one.
    fn join(&mut self, lower: &Node) {
        let own_part = |map: &Node| {
            let node = Node::new(map.content.clone(), map.origin);
            let part =
                Encounter { key: None, node, outcome: Outcome::Merged, rule: Rule::Precedence };
            (!map.is_merged() && map.origin != Origin::NONE).then_some(part)
        };
        let parts = own_part(self).into_iter().chain(own_part(lower));
        for encounter in parts.chain(lower.encounters().iter().cloned()) {
            self.remember(encounter);
        }
        if self.origin == Origin::NONE {
            self.origin = lower.origin;
        }
    }

    pub(crate) fn is_merged(&self) -> bool {
        self.encounters().iter().any(|encounter| encounter.outcome == Outcome::Merged)
    }

    pub(crate) fn encounters(&self) -> &[Encounter] {
        self.history.as_deref().map_or(&[], Vec::as_slice)
    }

    fn remember(&mut self, encounter: Encounter) {
        Arc::make_mut(self.history.get_or_insert_default()).push(encounter);
    }
}

/// Whether a key that both maps have stays in the result.
pub enum Verdict {
    Keep,
    Delete,
}
