//! Which key of a parsed document is written at an offset.

use std::ops::ControlFlow;

use values::{Node, Route, Span, ValuePath};

/// The innermost key that the cursor is on, or whose scalar it is on.
pub fn key_at(node: &Node, offset: usize) -> Option<(Span, ValuePath)> {
    let mut first = |span, key: &ValuePath| ControlFlow::Break((span, key.clone()));
    visit(node, &mut ValuePath::default(), &|span| span.touches(offset), &mut first).break_value()
}

/// Gives what [`key_at`] would, for a document of which many offsets are asked.
pub struct KeyIndex(Vec<(Span, usize, ValuePath)>);

impl KeyIndex {
    pub fn of(node: &Node) -> KeyIndex {
        let mut places = Vec::new();
        _ = visit(node, &mut ValuePath::default(), &|_| true, &mut |span, key| {
            places.push((span, places.len(), key.clone()));
            ControlFlow::<()>::Continue(())
        });
        places.sort_by_key(|(span, ..)| *span);
        KeyIndex(places)
    }

    pub fn at(&self, offset: usize) -> Option<&ValuePath> {
        let started = &self.0[..self.0.partition_point(|(span, ..)| span.start as usize <= offset)];
        let touching = started.iter().rev().take_while(|(span, ..)| span.touches(offset));
        touching.min_by_key(|(_, order, _)| order).map(|(.., key)| key)
    }
}

/// Goes through the keys and scalars that `matter`, inner ones first. What an alias copies is
/// written elsewhere, so it is left out.
fn visit<T>(
    node: &Node,
    path: &mut ValuePath,
    matters: &impl Fn(Span) -> bool,
    see: &mut impl FnMut(Span, &ValuePath) -> ControlFlow<T>,
) -> ControlFlow<T> {
    for (step, child) in node.children() {
        let (origin, value) = (child.origin, child.origin.value_span());
        let in_value = origin.route == Route::Direct && matters(value);
        path.0.push(step);
        if in_value {
            visit(child, path, matters, see)?;
        }
        let has_own_key = origin.key != value && !matches!(origin.route, Route::MergeKey(_));
        if has_own_key && matters(origin.key) {
            see(origin.key, path)?;
        }
        if in_value && child.children().next().is_none() {
            see(value, path)?;
        }
        path.0.pop();
    }
    ControlFlow::Continue(())
}

#[cfg(test)]
mod tests {
    use values::FileId;
    use values::formats::yaml;

    use super::*;
    use crate::symbol::LENIENT;

    #[test]
    fn the_index_agrees_at_every_offset() {
        let text = "z: &a {k: [1,{w: 2}], e: }\nb:\n- - |\n    x\n- *a\nn:\nm: {<<: *a, o: {}}\n";
        let node = yaml::read(FileId(0), text.as_bytes(), LENIENT).unwrap();
        let index = KeyIndex::of(&node);
        assert_eq!(index.at(text.find('2').unwrap()).unwrap().to_string(), "z.k[1].w");
        for offset in 0..=text.len() {
            let expected = key_at(&node, offset).map(|(_, key)| key);
            assert_eq!(index.at(offset), expected.as_ref(), "at {offset}");
        }
    }
}
