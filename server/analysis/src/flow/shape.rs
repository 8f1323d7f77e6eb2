//! What is known of a value before the template runs.

use std::sync::Arc;

use bstr::ByteSlice;
use values::{Step, Text, ValuePath};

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
    Key(ValuePath),
    /// Such a value as YAML or JSON text.
    Dump(ValuePath),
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
    let mut shapes = Shapes::new();
    for shape in all {
        let shape = if shapes.len() < MAX_SHAPES || shapes.contains(&shape) {
            shape
        } else {
            Shape::Unknown
        };
        if !shapes.contains(&shape) {
            shapes.push(shape);
        }
    }
    shapes
}

/// What lies at `step` in a value with these shapes.
pub fn below(shapes: &Shapes, step: &Step) -> Shapes {
    let name = if let Step::Key(name) = step { Some(name) } else { None };
    union(shapes.iter().flat_map(|shape| match (shape, name) {
        (Shape::Context(mount), Some(name)) if name == "Values" => vec![Shape::Key(mount.clone())],
        (Shape::Context(mount), Some(name)) => vec![Shape::Object(mount.clone(), name.to_string())],
        (Shape::Key(_), Some(name)) if name == "AsMap" => vec![shape.clone()],
        (Shape::Key(path), _) if path.len() < MAX_PATH => {
            vec![Shape::Key(path.child(step.clone()))]
        }
        (Shape::Object(mount, object), Some(_)) if object == "Subcharts" => {
            vec![Shape::Context(mount.child(step.clone()))]
        }
        (Shape::Object(mount, object), Some(name)) if object.len() < 100 => {
            vec![Shape::Object(mount.clone(), format!("{object}.{name}"))]
        }
        (Shape::Dict(entries), _) => {
            let fitting = entries.iter().filter(|(key, _)| name.is_none_or(|name| name == key));
            Some(fitting.flat_map(|(_, shapes)| shapes.clone()).collect::<Shapes>())
                .filter(|found| !found.is_empty())
                .unwrap_or(vec![Shape::Absent])
        }
        (Shape::Parts(path), _) => parts(path).collect(),
        (Shape::Absent, _) => vec![Shape::Absent],
        (Shape::List(items), None) if items.is_empty() => vec![Shape::Absent],
        (Shape::List(items), None) => match step {
            Step::Index(index) => items.get(*index).cloned().unwrap_or_default(),
            _ => items.concat(),
        },
        _ => vec![Shape::Unknown],
    }))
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

pub fn keys(shapes: &Shapes) -> impl Iterator<Item = &ValuePath> {
    shapes.iter().filter_map(|shape| if let Shape::Key(path) = shape { Some(path) } else { None })
}
