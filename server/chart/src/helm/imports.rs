//! `import-values`: maps of a subchart's defaults that become defaults of its parent.

use values::merge::{Nulls, Rule};
use values::{Content, Dialect, Node, Origin, Step, ValuePath};

use super::{Tree, globals};
use crate::Dependency;
use crate::fields::text_of;

pub struct Import {
    from: ValuePath,
    to: ValuePath,
}

/// Takes a dependency's imports. Where aliases share the entry, only the first gets any.
pub fn take(dependency: &mut Dependency) -> Vec<Import> {
    let written = dependency.import_values.take().unwrap_or_default();
    let paths: Vec<(String, String)> = written.iter().filter_map(child_and_parent).collect();
    let import = |(child, parent): &(String, String)| Import {
        from: ValuePath::of_keys(dependency.name.split('.').chain(child.split('.'))),
        to: if parent == "." {
            ValuePath::default()
        } else {
            ValuePath::of_keys(parent.split('.'))
        },
    };
    let imports = paths.iter().map(import).collect();
    dependency.imported = Some(paths).filter(|paths| !paths.is_empty());
    imports
}

fn child_and_parent(import: &Node) -> Option<(String, String)> {
    let path = |key| {
        import
            .get(key)
            .filter(|node| !node.is_null())
            .and_then(|node| text_of(node, key).ok())
            .unwrap_or("<nil>".into())
    };
    match &import.content {
        Content::Str(name) => Some((format!("exports.{name}"), ".".into())),
        Content::Map(_) => Some((path("child"), path("parent"))),
        _ => None,
    }
}

/// The parent's defaults with the imports beneath them. Among imports the first wins.
pub fn apply(mut defaults: Node, imports: Vec<Import>, tree: &Tree, dialect: &Dialect) -> Node {
    let mut imported = Node::empty_map(Origin::NONE);
    // Helm imports the very map, so what a later import adds to it also shows where it came from.
    let mut shared: Vec<Import> = Vec::new();
    for Import { from, to } in imports {
        let Some(map) = defaults.at(&from).filter(|node| node.is_map()) else { continue };
        let nest = |inner: Node, step: &Step| match step {
            Step::Key(key) => inner.nested_under(key.clone()),
            _ => inner,
        };
        let placed = to.iter().rev().fold(map.clone(), nest);
        // In place of an empty map Helm imports a new one.
        if !map.entries().is_empty() {
            find_adopted(
                &imported,
                map,
                Import { from: from.clone(), to: to.clone() },
                &mut shared,
            );
        }
        let before = imported.clone();
        imported.merge_over(&placed, Nulls::Keep, Rule::Import);
        for Import { from, to } in shared.iter().filter(|it| differs(&before, &imported, &it.to)) {
            copy_map(&imported, to, &mut defaults, from);
            globals::share_change(&mut defaults, tree, from);
        }
        if dialect.imports_write_nulls_back
            && let (Some(earlier), Some(source)) = (before.at(&to), defaults.at_mut(&from))
        {
            write_nulls(earlier, source);
            globals::share_change(&mut defaults, tree, &from);
        }
        for Import { from, to } in &shared {
            copy_map(&defaults, from, &mut imported, to);
        }
    }
    if dialect.imports_write_nulls_back {
        spread_nulls(&defaults, &mut imported, &shared);
    }
    defaults.merge_over(&imported, Nulls::Keep, Rule::Import);
    defaults
}

/// A parent's null over an imported map also shows in the other places that hold that map.
fn spread_nulls(defaults: &Node, imported: &mut Node, shared: &[Import]) {
    let (mut nulled, mut sources) = (imported.clone(), defaults.clone());
    write_nulls(defaults, &mut nulled);
    let (hit, others): (Vec<_>, Vec<_>) =
        shared.iter().partition(|import| differs(imported, &nulled, &import.to));
    for Import { from, to } in hit {
        copy_map(&nulled, to, &mut sources, from);
    }
    for Import { from, to } in others {
        copy_map(&sources, from, imported, to);
    }
}

/// Whether the map at `path` has been written to since `old` was cloned.
fn differs(old: &Node, new: &Node, path: &[Step]) -> bool {
    let tables = [old, new].map(|tree| tree.at(path).and_then(Node::as_table));
    matches!(tables, [Some(old), Some(new)] if !old.is_same(new))
}

/// Finds the maps at or below `map` that land where nothing has been imported yet.
fn find_adopted(imported: &Node, map: &Node, place: Import, shared: &mut Vec<Import>) {
    if imported.at(&place.to).is_none() {
        return shared.push(place);
    }
    for (step, inner) in map.children().filter(|(_, inner)| inner.is_map()) {
        find_adopted(
            imported,
            inner,
            Import { from: place.from.child(step.clone()), to: place.to.child(step) },
            shared,
        );
    }
}

fn copy_map(source: &Node, from: &[Step], target: &mut Node, to: &[Step]) {
    if let (Some(map), Some(place)) = (source.at(from), target.at_mut(to))
        && map.is_map()
        && place.is_map()
    {
        place.content = map.content.clone();
    }
}

/// Puts each null of `earlier` into `source`, wherever both have the map that holds it.
fn write_nulls(earlier: &Node, source: &mut Node) {
    for (key, node) in earlier.entries() {
        if node.is_null() {
            source.put(key.clone(), node.clone(), Rule::Import);
        } else if let Some(inner) = source.get_mut(key) {
            write_nulls(node, inner);
        }
    }
}
