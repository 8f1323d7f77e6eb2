//! What a CustomResourceDefinition adds to a cluster.

use values::Node;

use crate::{is_set, list_at, text_at};

#[derive(Clone, Debug)]
pub struct Crd {
    pub group: String,
    pub kind: String,
    pub is_cluster_wide: bool,
    /// Each `apiVersion` that is served, with its entry in `spec.versions`.
    pub(crate) served: Vec<(String, Node)>,
}

impl Crd {
    pub const KIND: &str = "CustomResourceDefinition";

    /// The CRDs in a manifest: itself, or the items of a list as `kubectl get crds -o yaml` prints it.
    pub fn all_in(manifest: &Node) -> Vec<Crd> {
        std::iter::once(manifest).chain(list_at(manifest, "items")).filter_map(Crd::read).collect()
    }

    fn read(manifest: &Node) -> Option<Crd> {
        if text_at(manifest, "kind") != Crd::KIND
            || text_at(manifest, "apiVersion") != "apiextensions.k8s.io/v1"
        {
            return None;
        }
        let spec = manifest.get("spec")?;
        let (group, kind) = (text_at(spec, "group"), text_at(spec.get("names")?, "kind"));
        let served = list_at(spec, "versions").iter().filter(|version| is_set(version, "served"));
        (!group.is_empty() && !kind.is_empty()).then(|| Crd {
            group: group.into(),
            kind: kind.into(),
            is_cluster_wide: text_at(spec, "scope") == "Cluster",
            served: served
                .map(|version| (format!("{group}/{}", text_at(version, "name")), version.clone()))
                .collect(),
        })
    }

    pub(crate) fn version(&self, api_version: &str) -> Option<&Node> {
        self.served.iter().find(|(served, _)| served == api_version).map(|(_, version)| version)
    }
}
