//! Layers: the sources of a target's values.

use std::sync::Arc;

use values::{FileId, Node, ValuePath};

use crate::declared::Unknown;

#[derive(Clone, Debug)]
pub struct Layer {
    pub kind: LayerKind,
    /// What the layer holds on its own. Its origin names the layer's file.
    pub values: Node,
    /// Where its top lands in the target's values: under a module's or subchart's name, or at the top.
    pub mount: ValuePath,
    /// Set for one that cannot be known offline, whose values are then empty.
    pub unknown: Option<Arc<Unknown>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LayerKind {
    /// A flag of the `--set` family, or an environment's `set`.
    Set,
    /// A file given with `-f`, or one of an environment's.
    ValuesFile,
    /// Values that a deployment tool's own file holds.
    Inline,
    /// One assignment in such a file.
    Parameter,
    /// What a release takes from a ConfigMap or a Secret.
    ConfigMap,
    Secret,
    Unknown,
    /// What `deploy.yaml` gives one instance.
    Instance,
    /// The `type_id` that a release takes from `deploy.yaml`.
    DeployEntry,
    ServiceFile,
    ChartDefault,
    SubchartDefault,
    Global,
    Module,
}

impl Layer {
    pub fn new(kind: LayerKind, values: Node) -> Layer {
        Layer { kind, values, mount: ValuePath::default(), unknown: None }
    }

    /// Where it starts in its file, which may hold more than this layer.
    pub fn start(&self) -> values::Span {
        let span = self.values.origin.key;
        values::Span { end: span.start, ..span }
    }

    /// Whether it is a part of a deployment tool's file, which holds other things too.
    pub fn is_embedded(&self) -> bool {
        use LayerKind::*;
        let has_holder = self.values.origin.key != self.values.origin.value_span();
        matches!(self.kind, Inline | Parameter | Unknown)
            || (matches!(self.kind, ConfigMap | Secret) && (has_holder || self.is_assignment()))
    }

    /// Whether one name in a deployment tool's file, such as `image.tag`, spells all of its keys.
    pub fn is_assignment(&self) -> bool {
        let own = self.values.origin;
        own.key == own.value_span()
            && matches!(self.values.entries(), [(_, only)] if only.origin.key == own.key)
    }

    pub fn file(&self) -> FileId {
        self.values.origin.file()
    }
}

impl LayerKind {
    pub fn name(self) -> &'static str {
        match self {
            LayerKind::Set => "set",
            LayerKind::ValuesFile => "values file",
            LayerKind::Inline => "inline values",
            LayerKind::Parameter => "parameter",
            LayerKind::ConfigMap => "ConfigMap",
            LayerKind::Secret => "Secret",
            LayerKind::Unknown => "unknown",
            LayerKind::Instance => "instance",
            LayerKind::DeployEntry => "deploy entry",
            LayerKind::ServiceFile => "service file",
            LayerKind::ChartDefault => "chart default",
            LayerKind::SubchartDefault => "subchart default",
            LayerKind::Global => "global",
            LayerKind::Module => "module",
        }
    }
}
