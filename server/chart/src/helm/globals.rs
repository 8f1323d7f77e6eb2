//! `global`, which flows from a chart to its subcharts.
//!
//! Helm copies it only two levels deep. Maps below that are one object for the whole tree, so what
//! a subchart adds to `global.a.b` also shows in its parent and its siblings.

use values::merge::{Nulls, Rule, Verdict};
use values::{Node, Origin, Step, Text};

use super::Tree;

const GLOBAL: &str = "global";

/// Puts the parent's globals over those in a subchart's section.
pub fn hand_down(parent: &Node, section: &mut Node) {
    let given = parent.get(GLOBAL);
    if [given, section.get(GLOBAL)].into_iter().flatten().any(|global| !global.is_map()) {
        return;
    }
    if section.get(GLOBAL).is_none() {
        section.put(
            GLOBAL.into(),
            given.cloned().unwrap_or(Node::empty_map(Origin::NONE)),
            Rule::Global,
        );
        return;
    }
    let (Some(given), Some(own)) = (given, section.get_mut(GLOBAL)) else { return };
    let mut merged = given.clone();
    merged.merge_with(own, |_, from_parent, own| {
        if from_parent.is_map() == own.is_map() {
            from_parent.settle_over(own, Nulls::Keep, Rule::Global);
        } else {
            // Where a map meets anything else, Helm leaves the subchart's side alone.
            from_parent.replace_with(own.clone(), Rule::Precedence);
        }
        Verdict::Keep
    });
    *own = merged;
}

/// Makes the maps that two charts share the same in `to` as in `from`.
pub fn copy_shared(from: &Node, to: &mut Node) {
    let outer = from.get(GLOBAL).map_or(&[][..], Node::entries);
    for (first, inner) in outer {
        for (second, shared) in inner.entries() {
            let path = [Text::from(GLOBAL), first.clone(), second.clone()].map(Step::Key);
            let tables = shared.as_table().zip(to.at(&path).and_then(Node::as_table));
            if tables.is_some_and(|(ours, theirs)| !ours.is_same(theirs)) {
                *to.at_mut(&path).expect("the path was found") = shared.clone();
            }
        }
    }
}

/// Shows the whole tree a change at `path`, if that lies in a subchart's globals.
pub fn share_change(values: &mut Node, tree: &Tree, path: &[Step]) {
    let Some(depth) = path.iter().position(|step| *step == Step::key(GLOBAL)) else { return };
    if !tree.mounts().iter().any(|(mount, _)| mount[..] == path[..depth]) {
        return;
    }
    for depth in (0..depth).rev() {
        if let (Some(section), Some(parent)) =
            (values.at(&path[..=depth]).cloned(), values.at_mut(&path[..depth]))
        {
            copy_shared(&section, parent);
        }
    }
    spread_shared(values, tree);
}

/// Shows earlier subcharts what later ones added to the shared maps.
pub fn spread_shared(values: &mut Node, tree: &Tree) {
    let global = values.get(GLOBAL).cloned().unwrap_or(Node::empty_map(Origin::NONE));
    let parent = global.nested_under(GLOBAL.into());
    for subchart in &tree.subcharts {
        if let Some(section) = values.get_mut(&subchart.name) {
            copy_shared(&parent, section);
            spread_shared(section, subchart);
        }
    }
}
