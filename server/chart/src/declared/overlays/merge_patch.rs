//! Strategic merge patches. Kustomize has no schema for custom resources, so lists are replaced.

use values::merge::{Rule, Verdict};
use values::{Node, Step, Table, deeper};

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
    let identity =
        ["apiVersion", "kind", "metadata"].map(|it| (it, resource.node.get(it).cloned()));
    merge(&mut patch, &resource.node);
    for (key, node) in identity {
        if let Some(node) = node.filter(|_| patch.at(&[Step::key(key)]).is_none()) {
            patch.put(key.into(), node, Rule::Precedence);
        }
    }
    resource.node = patch;
}

pub fn is_deletion(node: &Node) -> bool {
    node.is_null() || directs(node, "delete")
}

fn directs(node: &Node, directive: &str) -> bool {
    node.get(DIRECTIVE).and_then(Node::as_text).is_some_and(|it| it == directive)
}

fn remove(map: &mut Node, key: impl AsRef<[u8]>) {
    map.as_table_mut().and_then(|table| table.remove(key));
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
