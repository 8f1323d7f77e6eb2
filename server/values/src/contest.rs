//! Reads a merged tree's history: every value that competed for one path.

use std::collections::BTreeSet;

use crate::merge::{Outcome, Rule};
use crate::{Node, Step, Text};

#[derive(Clone, Debug)]
pub struct Contender<'a> {
    pub node: &'a Node,
    pub outcome: Outcome,
    pub rule: Rule,
    /// How many steps above the path the node is: a null or scalar up there removes the key too.
    pub above: usize,
}

/// All that competed for `path` in the merges that made `root`, the winner first.
pub fn contenders<'a>(root: &'a Node, path: &[Step]) -> Vec<Contender<'a>> {
    let mut found: Vec<Contender> = Vec::new();
    visit(root, path, Outcome::Wins, Rule::Precedence, &mut |contender| {
        // Helm merges a subchart's defaults more than once, so one value can be met again.
        let origin = contender.node.origin;
        let same = |seen: &&mut Contender| seen.node.origin.key == origin.key;
        match found.iter_mut().find(same) {
            Some(seen) if seen.outcome == Outcome::Inactive => *seen = contender,
            Some(_) => {}
            None => found.push(contender),
        }
    });
    if found.iter().all(|contender| contender.above > 0) {
        found.clear();
    }
    found
}

/// The keys that any layer has below `path`, whether or not the result still has them.
pub fn contested_keys<'a>(root: &'a Node, path: &[Step]) -> BTreeSet<&'a Text> {
    let maps = contenders(root, path).into_iter().filter(|contender| contender.above == 0);
    let nodes = maps.map(|contender| contender.node).chain(root.at(path));
    nodes
        .flat_map(|node| {
            let lost = node.encounters().iter().filter_map(|encounter| encounter.key.as_ref());
            node.entries().iter().map(|(key, _)| key).chain(lost)
        })
        .collect()
}

fn visit<'a>(
    node: &'a Node,
    path: &[Step],
    outcome: Outcome,
    rule: Rule,
    report: &mut impl FnMut(Contender<'a>),
) {
    let standing = matches!(outcome, Outcome::Wins | Outcome::Deletes);
    match path.split_first() {
        None if node.is_merged() => {}
        None => report(Contender { node, outcome, rule, above: 0 }),
        Some((step, rest)) => match node.child(step) {
            Some(child) => visit(child, rest, outcome, rule, report),
            None if standing && !node.is_map() => {
                report(Contender { node, outcome: Outcome::Deletes, rule, above: path.len() });
            }
            None => {}
        },
    }
    for encounter in node.encounters() {
        let rest = match (&encounter.key, path.split_first()) {
            (None, Some(_)) if encounter.outcome == Outcome::Merged => continue,
            (None, _) => path,
            (Some(key), Some((Step::Key(step), rest))) if key == step => rest,
            (Some(_), _) => continue,
        };
        // What happened inside a value that lost as a whole no longer matters, except for a null.
        let keeps_own = match encounter.outcome {
            Outcome::Merged => standing,
            _ => outcome != Outcome::Inactive,
        };
        let (outcome, rule) =
            if keeps_own { (encounter.outcome, encounter.rule) } else { (outcome, rule) };
        visit(&encounter.node, rest, outcome, rule, report);
    }
}
