//! The user's own values: `-f` files and the `--set` family, which rank above every other layer.

use std::path::PathBuf;

use values::formats::set::{self, Flag};
use values::formats::yaml::{Numbers, Reading};
use values::merge::{Nulls, Rule};
use values::{Dialect, Node, Origin, Result, Span, Text};

use crate::{Layer, LayerKind, Sources};

/// The flags in the order in which Helm applies them, wherever they stand on the command line.
const FLAGS: [(Flag, &str); 5] = [
    (Flag::Json, "--set-json"),
    (Flag::Typed, "--set"),
    (Flag::String, "--set-string"),
    (Flag::File, "--set-file"),
    (Flag::Literal, "--set-literal"),
];

#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub files: Vec<PathBuf>,
    pub flags: Vec<(Flag, String)>,
    /// What was read for a file named `-`.
    pub standard_input: Text,
}

/// Layers merged with each other. Their nulls stay, to meet the layers below.
pub(crate) struct Stacked {
    pub values: Node,
    /// Highest first.
    pub layers: Vec<Layer>,
}

impl Stacked {
    pub fn empty() -> Stacked {
        Stacked { values: Node::empty_map(Origin::NONE), layers: Vec::new() }
    }

    pub fn push(&mut self, kind: LayerKind, values: Node) {
        let lower = std::mem::replace(&mut self.values, values.clone());
        self.values.merge_over(&lower, Nulls::Keep, Rule::Precedence);
        self.layers.insert(0, Layer::new(kind, values));
    }
}

impl Overrides {
    pub(crate) fn stack_on(
        &self,
        stack: &mut Stacked,
        sources: &Sources,
        dialect: &Dialect,
    ) -> Result<()> {
        let read = |path: &std::path::Path| match path.as_os_str() == "-" {
            true => Ok(sources.adopt("standard input", self.standard_input.clone())),
            false => sources.read(&sources.absolute(path)),
        };
        for path in &self.files {
            stack.push(LayerKind::ValuesFile, read(path)?.values(helm_reading(dialect))?);
        }
        let mut read_text = |path: &str| Ok(read(path.as_ref())?.saved_bytes());
        for (flag, label) in FLAGS {
            for (_, text) in self.flags.iter().filter(|given| given.0 == flag) {
                let file = sources.adopt(label, text.into()).id;
                set::apply(&mut stack.values, flag, file, text, dialect, &mut read_text)?;
                let mut own = Node::empty_map(Origin::at(Span::start_of(file)));
                set::apply(&mut own, flag, file, text, dialect, &mut read_text)?;
                stack.layers.insert(0, Layer::new(LayerKind::Set, own));
            }
        }
        Ok(())
    }
}

/// How Helm reads a values file, the chart's own or the user's.
pub(crate) fn helm_reading(dialect: &Dialect) -> Reading {
    Reading {
        numbers: Numbers::Float,
        refuses_duplicates: false,
        merges_documents: dialect.merges_documents,
    }
}
