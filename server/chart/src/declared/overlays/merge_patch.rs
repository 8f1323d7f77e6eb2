//! Strategic merge patches. Kustomize has no schema for custom resources, so lists are replaced.

use values::merge::{Rule, Verdict};
use values::{Node, Table, deeper};

use super::Resource;

const DIRECTIVE: &str = "$patch";

pub fn apply(resource: &mut Resource, patch: &Node, may_rename: bool) {
    let mut patch = patch.clone();
    if !patch.is_map() {
        return resource.refuse(patch.origin.key, "a patch must be a map or a list of operations");
    }
    for key in ["apiVersion", "kind"] {
        remove(&mut patch, key);
    }
    if let Some(metadata) = patch.get_mut("metadata") {
        remove(metadata, "namespace");
        if !may_rename {
            remove(metadata, "name");
        }
    }
    resource.parts.push(without(&patch, &|_| false));
    if let Some((new, old)) = clash(&patch, &resource.node) {
        let reason = format!(
            "Kustomize cannot merge {} over {}; use a JSON patch",
            new.described(),
            old.described()
        );
        let place = new.origin.key;
        return resource.refuse(place, &reason);
    }
    if resource.has_blanks && holds_a_blank(&resource.node) {
        resource.node = without(&resource.node, &is_blank);
    }
    merge(&mut patch, &resource.node);
    resource.node = patch;
}

pub fn is_deletion(node: &Node) -> bool {
    node.is_null() || directs(node, "delete")
}

/// A key with nothing behind it, which any merge patch drops. A written `null` stays.
fn is_blank(node: &Node) -> bool {
    node.is_null() && node.origin.value_span().is_empty()
}

fn holds_a_blank(node: &Node) -> bool {
    node.entries().iter().any(|(_, it)| is_blank(it) || deeper(|| holds_a_blank(it)))
}

fn directs(node: &Node, directive: &str) -> bool {
    node.get(DIRECTIVE).and_then(Node::as_text).is_some_and(|it| it == directive)
}

fn remove(map: &mut Node, key: impl AsRef<[u8]>) {
    map.as_table_mut().and_then(|table| table.remove(key));
}

/// The first place where one side has a map, a list or a scalar and the other has another of these.
fn clash<'a>(patch: &'a Node, base: &'a Node) -> Option<(&'a Node, &'a Node)> {
    let shape = |node: &Node| (node.is_map(), node.as_list().is_some());
    if patch.is_null() || base.is_null() {
        return None;
    }
    if shape(patch) != shape(base) {
        return Some((patch, base));
    }
    let mut entries =
        patch.entries().iter().filter(|_| !directs(patch, "replace") && !is_deletion(patch));
    entries.find_map(|(key, node)| deeper(|| clash(node, base.get(key)?)))
}

fn merge(patch: &mut Node, base: &Node) {
    if !patch.is_map() || !base.is_map() || directs(patch, "replace") {
        *patch = without(patch, &is_deletion);
        return patch.beat(base, Rule::Precedence);
    }
    let entries = patch.entries().iter().filter_map(|(key, node)| match base.get(key) {
        _ if key == DIRECTIVE => None,
        Some(_) => Some((key.clone(), node.clone())),
        None => (!is_deletion(node)).then(|| (key.clone(), without(node, &is_deletion))),
    });
    patch.content = values::Content::Map(Table::from_sorted(entries.collect()));
    patch.merge_with(base, |_, higher, lower| {
        if is_deletion(higher) {
            return Verdict::Delete;
        }
        deeper(|| merge(higher, lower));
        Verdict::Keep
    });
}

/// A copy with no directives, and none of the entries that are `unwanted`.
fn without(node: &Node, unwanted: &dyn Fn(&Node) -> bool) -> Node {
    let mut copy = node.clone();
    if let Some(table) = copy.as_table_mut() {
        let kept = node.entries().iter().filter(|(key, it)| key != DIRECTIVE && !unwanted(it));
        let entries = kept.map(|(key, it)| (key.clone(), deeper(|| without(it, unwanted))));
        *table = Table::from_sorted(entries.collect());
    }
    copy
}
