//! The container images that a manifest names.

use std::sync::LazyLock;

use regex_automata::meta::Regex;
use values::{Node, Step, ValuePath};

use crate::{PodSpec, as_str, group_of, list_at, text_at};

const CONTAINER_LISTS: [&str; 3] = ["initContainers", "containers", "ephemeralContainers"];

pub struct ImageUse<'a> {
    /// The name of the container or the volume, else the field that holds the image.
    pub container: String,
    pub field: ValuePath,
    /// Empty for a container that names no image.
    pub reference: &'a str,
}

pub fn images(manifest: &Node) -> Vec<ImageUse<'_>> {
    if let Some(pod) = PodSpec::of(manifest) {
        return in_pod(pod.node, &pod.field);
    }
    // The core group holds only data otherwise, and these two describe or check other objects.
    let mut found = Vec::new();
    let group = group_of(text_at(manifest, "apiVersion"));
    if !["", "apiextensions.k8s.io", "admissionregistration.k8s.io"].contains(&group) {
        search(manifest, &mut ValuePath::default(), &mut found);
    }
    found
}

fn in_pod<'a>(spec: &'a Node, field: &ValuePath) -> Vec<ImageUse<'a>> {
    let items = |list: &'static str, below: &'static [&str]| {
        list_at(spec, list).iter().enumerate().map(move |(index, item)| {
            let below = ValuePath::of_keys(below);
            ImageUse {
                container: text_at(item, "name").into(),
                field: field.join(&[Step::key(list), Step::Index(index)]).join(&below),
                reference: item.at(&below).and_then(as_str).unwrap_or_default(),
            }
        })
    };
    let volumes = items("volumes", &["image", "reference"]).filter(|it| !it.reference.is_empty());
    CONTAINER_LISTS.into_iter().flat_map(|list| items(list, &["image"])).chain(volumes).collect()
}

/// In a custom resource a container may be a patch without an image, or a policy's pattern.
fn search<'a>(node: &'a Node, field: &mut ValuePath, found: &mut Vec<ImageUse<'a>>) {
    found.extend(in_pod(node, field).into_iter().filter(|it| is_reference(it.reference)));
    let (reference, own) = (text_at(node, "image"), || field.child(Step::key("image")));
    // Outside a pod, only a tag or a digest tells an image from any other word.
    if is_reference(reference)
        && !version_of(reference).is_empty()
        && found.iter().all(|it| it.field != own())
    {
        let container = match text_at(node, "name") {
            "" => own().to_string(),
            name => name.into(),
        };
        found.push(ImageUse { container, field: own(), reference });
    }
    for (step, child) in node.children() {
        if step != Step::key("metadata") && child.children().next().is_some() {
            field.0.push(step);
            values::deeper(|| search(child, field, found));
            field.0.pop();
        }
    }
}

/// Whether a container runtime could pull it: `[registry/]repository[:tag][@digest]`.
pub fn is_reference(text: &str) -> bool {
    static GRAMMAR: LazyLock<Regex> = LazyLock::new(|| {
        let registry = r"([[:alnum:]][[:alnum:].-]*|\[[[:xdigit:]:]+\])(:[0-9]+)?";
        let part = r"[a-z0-9]+((\.|__?|-+)[a-z0-9]+)*";
        let (tag, digest) = ("[[:word:]][[:word:].-]*", "[[:alnum:]+._-]+:[[:xdigit:]]+");
        Regex::new(&format!("^({registry}/)?{part}(/{part})*(:{tag})?(@{digest})?$"))
            .expect("the pattern is valid")
    });
    GRAMMAR.is_match(text)
}

/// The tag and the digest, which may both be absent.
pub fn version_of(reference: &str) -> &str {
    let last = reference.rsplit('/').next().unwrap_or_default();
    last.split_once([':', '@']).map_or("", |(_, version)| version)
}
