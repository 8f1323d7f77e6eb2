//! One resource on its way through a build.

use std::path::Path;
use std::rc::Rc;

use values::{Node, Span, Step, ValuePath};

use crate::declared::Unknown;
use crate::declared::repository::{at, text};

#[derive(Clone)]
pub struct Resource {
    pub node: Node,
    pub group: String,
    pub version: String,
    pub kind: String,
    pub file: Rc<Path>,
    /// Where its name was first written.
    pub place: Span,
    /// Its namespace and name, first as written and last as they are now.
    ids: Vec<(String, String)>,
    /// The document and each patch to it, lowest first.
    pub parts: Vec<Node>,
    /// The kustomization files that it came through, innermost first.
    pub trail: Vec<Rc<Path>>,
    /// Its patches, components and generator inputs.
    pub more_files: Vec<Rc<Path>>,
    /// Whether Kustomize ends its name with a hash of its content.
    pub is_hashed: bool,
    /// False once a JSON patch has spelled its empty values as `null`.
    pub(super) has_blanks: bool,
    /// Changes that cannot be followed. Their keys start at the top of the document.
    pub doubts: Vec<Unknown>,
    /// Why Kustomize would fail on it.
    pub refusal: Option<(Span, String)>,
}

impl Resource {
    pub fn new(file: &Path, node: Node) -> Option<Resource> {
        let api_version = text(&node, "apiVersion");
        let (group, version) = api_version.split_once('/').unwrap_or(("", &api_version));
        Some(Resource {
            group: group.into(),
            version: version.into(),
            kind: text(&node, "kind"),
            file: file.into(),
            place: at(&node, "metadata.name")?.origin.value_span(),
            ids: vec![id_of(&node)],
            parts: vec![node.clone()],
            trail: Vec::new(),
            more_files: Vec::new(),
            is_hashed: false,
            has_blanks: true,
            doubts: Vec::new(),
            refusal: None,
            node,
        })
    }

    pub fn ids(&self) -> &[(String, String)] {
        &self.ids
    }

    /// Empty if nothing sets one.
    pub fn namespace(&self) -> &str {
        &self.ids[self.ids.len() - 1].0
    }

    pub fn name(&self) -> &str {
        &self.ids[self.ids.len() - 1].1
    }

    pub fn shared_folders(&self, other: &Resource) -> usize {
        self.file.iter().zip(other.file.iter()).take_while(|(a, b)| a == b).count()
    }

    /// Must follow every change that could touch its name or namespace.
    pub fn note_id(&mut self) {
        let id = id_of(&self.node);
        if self.ids.last() != Some(&id) {
            self.ids.push(id);
        }
    }

    /// Tells which resources have or once had the kind, name and namespace that `other` spells.
    pub(super) fn meant_by(other: &Node) -> impl Fn(&Resource) -> bool + use<> {
        let (namespace, name) = id_of(other);
        let (kind, api_version) = (text(other, "kind"), text(other, "apiVersion"));
        move |it| {
            it.ids.iter().any(|id| id.1 == name && or_default(&id.0) == or_default(&namespace))
                && it.kind == kind
                && text(&it.node, "apiVersion") == api_version
        }
    }

    pub(super) fn doubt(&mut self, place: Span, what: &str, key: Vec<Step>) {
        self.doubts.push(Unknown { keys: vec![ValuePath(key)], ..Unknown::new(place, what) });
    }

    /// No error may rest on what is not known.
    pub(super) fn refuse(&mut self, place: Span, reason: &str) {
        if self.doubts.is_empty() {
            self.refusal.get_or_insert((place, reason.into()));
        } else {
            self.doubt(place, "a patch that does not fit what is known", Vec::new());
        }
    }

    /// The doubts about what lies at `path`, with keys that start there.
    pub fn doubts_at(&self, path: &[&str]) -> impl Iterator<Item = Unknown> {
        let path = ValuePath::of_keys(path);
        self.doubts.iter().filter_map(move |doubt| {
            let below = |key: &ValuePath| key.get(path.len()..).unwrap_or_default().into();
            let keys = doubt.keys.iter().map(below).collect();
            doubt.could_set(&path).then(|| Unknown { keys, ..doubt.clone() })
        })
    }
}

fn id_of(node: &Node) -> (String, String) {
    (text(node, "metadata.namespace"), text(node, "metadata.name"))
}

pub(super) fn or_default(namespace: &str) -> &str {
    if namespace.is_empty() { "default" } else { namespace }
}
