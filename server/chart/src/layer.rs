//! Layers: the sources of a target's values.

use values::{FileId, Node, ValuePath};

#[derive(Clone, Debug)]
pub struct Layer {
    pub kind: LayerKind,
    /// What the layer holds on its own. Its origin names the layer's file.
    pub values: Node,
    /// Where its top lands in the target's values: under a module's or subchart's name, or at the top.
    pub mount: ValuePath,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerKind {
    /// A flag of the `--set` family, or an environment's `set`.
    Set,
    /// A file given with `-f`, or one of an environment's.
    ValuesFile,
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
        Layer { kind, values, mount: ValuePath::default() }
    }

    /// Where it starts in its file, which may hold more than this layer.
    pub fn start(&self) -> values::Span {
        let span = self.values.origin.value_span();
        values::Span { end: span.start, ..span }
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
