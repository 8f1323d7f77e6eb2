//! Why a key has the value it has: every layer that sets it, and the rule that decided.

mod reasons;

use chart::{LayerKind, Resolved};
use values::contest::{contenders, contested_keys};
use values::merge::{Outcome, Rule};
use values::{Node, Step, ValuePath};

pub use reasons::{Phrase, Sentence};

use crate::show;

pub struct Explanation {
    pub key: ValuePath,
    /// `None` if the key is not set in the end.
    pub value: Option<Node>,
    /// Highest layer first.
    pub rows: Vec<Row>,
    pub reasons: Vec<Sentence>,
}

/// One layer's part in it.
pub struct Row {
    pub kind: LayerKind,
    pub node: Node,
    pub outcome: Outcome,
    pub rule: Rule,
    /// The key that the layer sets, if that is a parent of the one explained.
    pub parent: Option<ValuePath>,
}

pub fn explain(resolved: &Resolved, key: &ValuePath) -> Explanation {
    let mut ranked: Vec<(usize, Row)> = contenders(&resolved.values, key)
        .into_iter()
        .map(|contender| {
            let rank = resolved.rank_of(contender.node.origin.key);
            // Only the flags of `template` set values without being among the layers.
            let kind = rank.map_or(LayerKind::Set, |rank| resolved.layers[rank].kind);
            let parent = (contender.above > 0).then(|| key[..key.len() - contender.above].into());
            (
                rank.unwrap_or(0),
                Row {
                    kind,
                    node: contender.node.clone(),
                    outcome: contender.outcome,
                    rule: contender.rule,
                    parent,
                },
            )
        })
        .collect();
    // The defaults of a subchart that is off never enter a merge.
    for (rank, layer) in resolved.layers.iter().enumerate() {
        if layer.kind == LayerKind::SubchartDefault
            && !resolved.is_active(layer)
            && let Some(node) =
                key.strip_prefix(&layer.mount[..]).and_then(|path| layer.values.at(path))
        {
            ranked.push((
                rank,
                Row {
                    kind: layer.kind,
                    node: node.clone(),
                    outcome: Outcome::Inactive,
                    rule: Rule::Precedence,
                    parent: None,
                },
            ));
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let rows = ranked.into_iter().map(|(_, row)| row).collect();
    let mut explanation = Explanation {
        key: key.clone(),
        value: resolved.values.at(key).cloned(),
        rows,
        reasons: Vec::new(),
    };
    explanation.reasons = reasons::reasons(resolved, &explanation);
    explanation
}

/// The key itself, or for a map every leaf that any layer has below it, deleted ones too.
pub fn leaves(resolved: &Resolved, key: &ValuePath) -> Vec<ValuePath> {
    let is_leaf = resolved.values.at(key).is_some_and(|node| !node.is_map());
    let keys = contested_keys(&resolved.values, key);
    if is_leaf || keys.is_empty() {
        return vec![key.clone()];
    }
    keys.into_iter()
        .flat_map(|child| leaves(resolved, &key.child(Step::Key(child.clone()))))
        .collect()
}

impl Row {
    pub fn shown_value(&self) -> String {
        let value = show::brief(&self.node);
        self.parent.as_ref().map_or(value.clone(), |parent| format!("{parent}: {value}"))
    }
}

impl Explanation {
    /// The row that settled it: the winner, else the highest map that was merged, else what removed the key.
    pub fn decisive(&self) -> Option<&Row> {
        let with = |outcome| self.rows.iter().find(|row| row.outcome == outcome);
        with(Outcome::Wins).or_else(|| with(Outcome::Merged)).or_else(|| with(Outcome::Deletes))
    }

    /// The rank from which on no layer matters. One below the winner still adds to a map.
    fn settled_at(&self, resolved: &Resolved) -> usize {
        let settled = self.decisive().filter(|row| !row.node.is_map());
        settled.and_then(|row| resolved.rank_of(row.node.origin.key)).unwrap_or(usize::MAX)
    }

    /// Equal for two explanations that read the same.
    pub fn gist(&self) -> impl Eq + std::hash::Hash + use<> {
        let rows: Vec<_> = self.rows.iter().map(|row| (row.node.origin, row.outcome)).collect();
        (self.key.clone(), self.value.as_ref().map(show::brief), rows, self.reasons.clone())
    }
}

fn could_change(resolved: &Resolved, key: &ValuePath) -> bool {
    let mut able = resolved.unknowns().filter(|(_, unknown)| unknown.could_set(key));
    able.any(|(rank, _)| rank < explain(resolved, key).settled_at(resolved))
}

/// What the key is in the chart's other environments, where that differs: "In prod: `error`."
pub fn elsewhere<'r>(
    explanation: &Explanation,
    others: impl IntoIterator<Item = &'r Resolved>,
) -> Option<Sentence> {
    let whole =
        |node: Option<&Node>| node.map(|node| show::as_yaml(&values::Value::thaw(node, None)));
    let here = whole(explanation.value.as_ref());
    let there = others
        .into_iter()
        // What an unknown layer could change is not worth stating.
        .filter(|other| !could_change(other, &explanation.key))
        .map(|other| (&other.target.environment.name, other.values.at(&explanation.key)));
    let mut sentence = Sentence::default();
    for group in
        show::group_by(there.filter(|(_, node)| whole(*node) != here), |(_, node)| whole(*node))
            .iter()
            .take(4)
    {
        let space = if sentence.0.is_empty() { "" } else { " " };
        sentence = sentence
            .text(format!("{space}In {}: ", show::list(group.iter().map(|(name, _)| name), 3)));
        sentence = match group[0].1 {
            Some(node) => sentence.code(show::brief(node)).text("."),
            None => sentence.text("not set."),
        };
    }
    (!sentence.0.is_empty()).then_some(sentence)
}
