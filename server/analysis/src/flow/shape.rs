//! What is known of a value before the template runs.

use std::sync::Arc;

use bstr::ByteSlice;
use values::{Step, Text, ValuePath};

use super::key::{Key, Keys};

/// Everything that a value may be.
pub type Shapes = Vec<Shape>;

/// These bound the work on helpers that call themselves with ever longer paths.
const MAX_SHAPES: usize = 64;
const MAX_PATH: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// The top-level dot of the chart whose values lie at this path.
    Context(ValuePath),
    /// A value of the layers.
    Key(Key),
    /// Such a value as YAML or JSON text.
    Dump(Key),
    /// A built-in object of a chart, such as `Release` or `Files.Get`.
    Object(ValuePath, String),
    /// The content of one of a chart's files.
    File(ValuePath, Text),
    Dict(Arc<Vec<(Text, Shapes)>>),
    /// What each element of a list may be.
    List(Arc<Vec<Shapes>>),
    Text(Text),
    /// The steps of a dotted path, in their order.
    Parts(Text),
    Index(usize),
    Flag(bool),
    /// What a dict gives for a key that it was not built with, and an empty list for an element.
    Absent,
    Unknown,
}

/// So that what is not known still counts when it is one of several possibilities.
pub fn or_unknown(shapes: Shapes) -> Shapes {
    if shapes.is_empty() { vec![Shape::Unknown] } else { shapes }
}

pub fn union(all: impl IntoIterator<Item = Shape>) -> Shapes {
    let all = all.into_iter();
    let mut shapes = Shapes::with_capacity(all.size_hint().0.min(MAX_SHAPES));
    all.for_each(|shape| add(&mut shapes, shape));
    shapes
}

pub fn add(shapes: &mut Shapes, shape: Shape) {
    match shapes.contains(&shape) {
        true => {}
        false if shapes.len() < MAX_SHAPES || shape == Shape::Unknown => shapes.push(shape),
        false => add(shapes, Shape::Unknown),
    }
}

/// What lies at `step` in a value with these shapes.
pub fn below(keys: &Keys, shapes: &Shapes, step: &Step) -> Shapes {
    let name = if let Step::Key(name) = step { Some(name) } else { None };
    let mut found = Shapes::with_capacity(shapes.len());
    let mut put = |shape| add(&mut found, shape);
    for shape in shapes {
        match (shape, name) {
            (Shape::Context(mount), Some(name)) if name == "Values" => {
                put(Shape::Key(keys.of(mount)))
            }
            (Shape::Context(mount), Some(name)) => {
                put(Shape::Object(mount.clone(), name.lossy().into()))
            }
            (Shape::Key(_), Some(name)) if name == "AsMap" => put(shape.clone()),
            (Shape::Key(path), _) if path.len() < MAX_PATH => {
                put(Shape::Key(keys.child(path, step)))
            }
            (Shape::Object(mount, object), Some(_)) if object == "Subcharts" => {
                put(Shape::Context(mount.child(step.clone())))
            }
            (Shape::Object(mount, object), Some(name)) if object.len() < 100 => {
                put(Shape::Object(mount.clone(), [object, ".", &name.lossy()].concat()))
            }
            (Shape::Dict(entries), _) => {
                let fitting = entries.iter().filter(|(key, _)| name.is_none_or(|name| name == key));
                let mut held = fitting.flat_map(|(_, shapes)| shapes).cloned();
                put(held.next().unwrap_or(Shape::Absent));
                held.for_each(&mut put);
            }
            (Shape::Parts(path), _) => parts(path).for_each(&mut put),
            (Shape::Absent, _) => put(Shape::Absent),
            (Shape::List(items), None) if items.is_empty() => put(Shape::Absent),
            (Shape::List(items), None) => {
                let picked = match step {
                    Step::Index(index) => items.get(*index..=*index).unwrap_or_default(),
                    _ => items,
                };
                picked.iter().flatten().cloned().for_each(&mut put);
            }
            _ => put(Shape::Unknown),
        }
    }
    found
}

pub fn parts(path: &Text) -> impl Iterator<Item = Shape> {
    path.split_str(".").map(|part| Shape::Text(Text::new(part)))
}

/// A function may reorder a path's steps or drop some.
pub fn unordered(mut shapes: Shapes) -> Shapes {
    for shape in &mut shapes {
        if let Shape::Parts(path) = shape {
            let any: Shapes = parts(path).collect();
            *shape = Shape::List(Arc::new(vec![any.clone(); any.len()]));
        }
    }
    shapes
}

/// The step that a key with these shapes takes; one that is computed may be any.
pub fn step_of(shapes: &Shapes) -> Step {
    match &shapes[..] {
        [Shape::Text(text)] => Step::Key(text.clone()),
        [Shape::Index(index)] => Step::Index(*index),
        _ => Step::Each,
    }
}

pub fn keys(shapes: &Shapes) -> impl Iterator<Item = &Key> {
    shapes.iter().filter_map(|shape| if let Shape::Key(path) = shape { Some(path) } else { None })
}
