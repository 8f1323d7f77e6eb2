//! The ways in which a declaration gives values, and how they become layers.

use std::path::PathBuf;

use values::formats::set::{self, Flag};
use values::{Dialect, FileId, Node, Origin, Problem, Result, Span, Step, Text, ValuePath};

use crate::overrides::{Stacked, helm_reading};
use crate::{Chart, Layer, LayerKind, Sources};

/// Marks what an assignment has just added, whose text lies in no file.
const ASSIGNED: FileId = FileId(FileId::NONE.0 - 1);

#[derive(Clone, Debug, Hash)]
pub enum Given {
    /// A values file, as with `-f`, and where it is named.
    File {
        path: PathBuf,
        place: Span,
        may_be_missing: bool,
    },
    /// The same for a file of the chart, which may be packaged.
    InChart {
        name: String,
        place: Span,
        may_be_missing: bool,
    },
    /// A map, merged as a file would be. The key of its origin is the one that holds it.
    Values(LayerKind, Node),
    /// Inline values after patches, and what each file wrote towards them, lowest first.
    Patched {
        values: Node,
        parts: Vec<Node>,
    },
    /// `text` as that flag of Helm's takes it, applied to what the layers before have given.
    /// With [`Flag::File`] the path in it must be absolute.
    Assignment {
        kind: LayerKind,
        flag: Flag,
        text: String,
        name: Span,
        value: Span,
    },
    Unknown(Unknown),
    /// The tool would refuse the release.
    Refused(Span, String),
}

/// A layer that cannot be known offline.
#[derive(Clone, Debug, Hash)]
pub struct Unknown {
    pub place: Span,
    /// Completes "could be changed by …", as in "the encrypted file secrets.yaml".
    pub what: String,
    /// The next step, if there is one.
    pub help: Option<String>,
    /// All that it could set lies at or below these. The empty path stands for anything.
    pub keys: Vec<ValuePath>,
}

impl Unknown {
    pub fn new(place: Span, what: impl Into<String>) -> Unknown {
        Unknown { place, what: what.into(), help: None, keys: vec![ValuePath::default()] }
    }

    pub fn could_set(&self, key: &[Step]) -> bool {
        self.keys.iter().any(|own| own.starts_with(key) || key.starts_with(own))
    }

    pub fn note(&self) -> Problem {
        let mut problem = Problem::at(self.place, format!("this leaves out {}", self.what));
        problem.help.clone_from(&self.help);
        problem
    }

    pub(crate) fn layer(self) -> Layer {
        let values = Node::empty_map(Origin::at(self.place));
        Layer { unknown: Some(self.into()), ..Layer::new(LayerKind::Unknown, values) }
    }
}

impl Given {
    pub fn place(&self) -> Span {
        match self {
            Given::File { place, .. } | Given::InChart { place, .. } | Given::Refused(place, _) => {
                *place
            }
            Given::Values(_, values) | Given::Patched { values, .. } => values.origin.key,
            Given::Assignment { name, .. } => *name,
            Given::Unknown(unknown) => unknown.place,
        }
    }
}

pub(crate) fn stack_up(
    sources: &Sources,
    chart: &Chart,
    all: &[Given],
    dialect: &Dialect,
) -> Result<Stacked> {
    let (mut stack, reading) = (Stacked::empty(), helm_reading(dialect));
    for given in all {
        match given {
            Given::File { path, may_be_missing: true, .. } if sources.stat(path).is_none() => {}
            Given::File { path, place, .. } => {
                let file = sources.read(path).map_err(|problem| problem.or_at(*place))?;
                stack.push(LayerKind::ValuesFile, file.values(reading)?);
            }
            Given::InChart { name, place, .. } if chart.is_absent => {
                stack.layers.insert(0, Unknown::new(*place, format!("the chart's {name}")).layer());
            }
            Given::InChart { name, place, may_be_missing } => match chart
                .own_files()
                .find(|it| it.name == *name)
            {
                Some(file) => {
                    stack.push(LayerKind::ValuesFile, file.read(sources)?.values(reading)?)
                }
                None if *may_be_missing => {}
                None => return Err(Problem::at(*place, format!("the chart has no file {name}"))),
            },
            Given::Values(kind, values) => stack.push(*kind, values.clone()),
            Given::Patched { values, parts } => {
                stack.push(LayerKind::Inline, values.clone());
                let parts = parts.iter().rev().map(|it| Layer::new(LayerKind::Inline, it.clone()));
                stack.layers.splice(..1, parts);
            }
            Given::Assignment { kind, flag, text, name, value } => {
                let mut own = Node::empty_map(Origin::at(*name));
                for into in [&mut stack.values, &mut own] {
                    let mut read = |path: &str| -> Result<Text> {
                        Ok(sources.read(path.as_ref())?.saved_bytes())
                    };
                    set::apply(into, *flag, ASSIGNED, text, dialect, &mut read)
                        .map_err(|problem| Problem::at(*name, problem.message.clone()))?;
                    into.relocate(&|origin| match origin.file() {
                        ASSIGNED if value.file == name.file => {
                            Origin { value: (value.start, value.end), ..Origin::at(*name) }
                        }
                        ASSIGNED => Origin::at(*name),
                        _ => origin,
                    });
                }
                stack.layers.insert(0, Layer::new(*kind, own));
            }
            Given::Unknown(unknown) => stack.layers.insert(0, unknown.clone().layer()),
            Given::Refused(place, reason) => return Err(Problem::at(*place, reason.clone())),
        }
    }
    Ok(stack)
}
