//! The pod inside a workload.

use values::{Node, Step, ValuePath};

use crate::{group_of, list_at, text_at};

/// A pod's `spec`, and where it is in its manifest.
pub struct PodSpec<'a> {
    pub node: &'a Node,
    pub field: ValuePath,
    /// That of the manifest, such as `DaemonSet`.
    pub kind: &'a str,
}

impl<'a> PodSpec<'a> {
    /// Only the built-in kinds count: what a custom resource's controller does is unknown.
    pub fn of(manifest: &'a Node) -> Option<PodSpec<'a>> {
        let kind = text_at(manifest, "kind");
        let keys: &[&str] = match (group_of(text_at(manifest, "apiVersion")), kind) {
            ("", "Pod") => &["spec"],
            ("", "PodTemplate") => &["template", "spec"],
            ("", "ReplicationController")
            | ("apps", "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet")
            | ("batch", "Job") => &["spec", "template", "spec"],
            ("batch", "CronJob") => &["spec", "jobTemplate", "spec", "template", "spec"],
            _ => return None,
        };
        let field = ValuePath::of_keys(keys);
        Some(PodSpec { node: manifest.at(&field)?, field, kind })
    }

    /// Init containers too, each with where it is in the manifest.
    pub(crate) fn containers(&self) -> impl Iterator<Item = (ValuePath, &'a Node)> {
        ["containers", "initContainers"].into_iter().flat_map(move |key| {
            let field = move |index| self.field.join(&[Step::key(key), Step::Index(index)]);
            list_at(self.node, key).iter().enumerate().map(move |(index, it)| (field(index), it))
        })
    }

    /// Where the node affinity that the scheduler insists on is, below the pod's `spec`.
    pub fn required_affinity() -> ValuePath {
        let required = "requiredDuringSchedulingIgnoredDuringExecution";
        ValuePath::of_keys(["affinity", "nodeAffinity", required])
    }
}
