//! JSON merge patches, with which Argo CD lays one source or template over another.

use values::{Content, Node};

/// Maps merge, a null removes its key, and anything else replaces.
pub fn apply(base: &Node, patch: &Node) -> Node {
    let Some(changes) = patch.as_table() else { return patch.clone() };
    let mut result = if base.is_map() { base.clone() } else { Node::empty_map(patch.origin) };
    let table = result.as_table_mut().expect("both are maps");
    for (key, change) in changes.entries() {
        let old = table.remove(key).unwrap_or(Node::new(Content::Null, change.origin));
        if !change.is_null() {
            table.insert(key.clone(), values::deeper(|| apply(&old, change)));
        }
    }
    result
}

/// Without what Go takes for unset.
pub fn without_blanks(node: &Node) -> Node {
    pruned(node, |_, it| match &it.content {
        Content::Null | Content::Bool(false) => None,
        Content::Str(text) if text.is_empty() => None,
        Content::List(items) if items.is_empty() => None,
        _ => Some(without_blanks(it)),
    })
}

/// The keys of `share` that no patch has removed from `whole`.
pub fn left_in(whole: &Node, share: &Node) -> Node {
    match whole.is_map() {
        true => pruned(share, |key, it| Some(left_in(whole.get(key)?, it))),
        false => share.clone(),
    }
}

fn pruned(node: &Node, keep: impl Fn(&[u8], &Node) -> Option<Node>) -> Node {
    let entry =
        |(key, it): &(values::Text, Node)| Some((key.clone(), values::deeper(|| keep(key, it))?));
    let mut result = node.clone();
    if let Some(table) = result.as_table_mut() {
        *table = node.entries().iter().filter_map(entry).collect();
    }
    result
}
