//! Two manifests of one release for the same resource.

use std::collections::HashMap;

use chart::render::manifests::Role;
use kube::{Schemas, group_of};
use values::ValuePath;

use super::DUPLICATE_RESOURCE;
use crate::manifests::{Manifest, Part};
use crate::rules::{Family, Finding, Member};

pub fn among(
    family: &Family,
    member: &Member,
    manifests: &[Manifest],
    schemas: &Schemas,
) -> Vec<Finding> {
    let (snapshot, target) = (family.snapshot, &member.resolved.target);
    let rendered = snapshot.render(target).unwrap_or_default();
    let options = snapshot.options(target);
    let default_namespace = options.namespace.as_ref().or(target.environment.namespace.as_ref());
    let name_field = ValuePath::of_keys(["metadata", "name"]);
    let (mut seen, mut found) = (HashMap::new(), Vec::new());
    for manifest in manifests {
        let name = manifest.text(&["metadata", "name"]);
        // A hook often stands in for a resource until that is installed.
        let role = rendered.documents.get(manifest.document).map(|document| document.role);
        if name.is_empty() || role != Some(Role::Resource) {
            continue;
        }
        let namespace = match manifest.text(&["metadata", "namespace"]) {
            _ if schemas.is_cluster_wide(manifest.api_version(), manifest.kind()) => "",
            "" => default_namespace.map_or("default", String::as_str),
            namespace => namespace,
        };
        let identity = (group_of(manifest.api_version()), manifest.kind(), namespace, name);
        let Some(earlier) = seen.insert(identity, manifest) else { continue };
        let message = format!("the release has two of {}", manifest.title());
        let mut problem =
            manifest.fault(snapshot, &member.resolved, &name_field, Part::Key, message);
        if let Some(author) = earlier.author(snapshot, target, &name_field, Part::Key) {
            problem = problem.related(author.writer, "the other one is written here");
        }
        found.push(DUPLICATE_RESOURCE.found(problem.help("give one of them another name")));
    }
    found
}
