//! A kustomization's other fields: names and labels are followed, and the rest become doubts.

use values::merge::Rule;
use values::{Content, Node, Step};

use super::selector::Selector;
use super::{Build, Builder, Overlay};
use crate::declared::repository::{at, list, some_text, text};

pub fn set_metadata(overlay: &Overlay, build: &mut Build) {
    let field = |own: &str, added: &str| {
        overlay.added.and_then(|it| some_text(it, added)).unwrap_or_else(|| text(&overlay.own, own))
    };
    let namespace = field("namespace", "targetNamespace");
    let (prefix, suffix) = (field("namePrefix", "namePrefix"), field("nameSuffix", "nameSuffix"));
    let labels = list(&overlay.own, "labels").iter().filter_map(|it| at(it, "pairs"));
    let labels = Vec::from_iter(labels.chain(at(&overlay.own, "commonLabels")));
    for resource in &mut build.resources {
        if !namespace.is_empty() {
            set_text(&mut resource.node, "namespace", &namespace);
            resource.note_id();
        }
        for (before, after) in
            [(&*prefix, ""), ("", &*suffix)].into_iter().filter(|it| *it != ("", ""))
        {
            let name = format!("{before}{}{after}", resource.name());
            set_text(&mut resource.node, "name", &name);
            resource.note_id();
        }
        labels.iter().for_each(|pairs| add_pairs(&mut resource.node, "labels", pairs));
        if let Some(pairs) = at(&overlay.own, "commonAnnotations") {
            add_pairs(&mut resource.node, "annotations", pairs);
        }
    }
}

fn set_text(document: &mut Node, field: &str, text: &str) {
    if let Some(metadata) = document.get_mut("metadata") {
        let node = Node::new(Content::Str(text.into()), metadata.origin);
        metadata.as_table_mut().and_then(|table| table.insert(field.into(), node));
    }
}

/// Adds to the labels or the annotations.
pub fn add_pairs(document: &mut Node, field: &str, pairs: &Node) {
    let Some(metadata) = document.get_mut("metadata") else { return };
    let mut all = pairs.clone();
    if let Some(earlier) = metadata.get(field) {
        all.merge_over(earlier, values::merge::Nulls::Keep, Rule::Precedence);
    }
    metadata.put(field.into(), all, Rule::Precedence);
}

impl Builder<'_> {
    pub(super) fn doubt_the_rest(&self, overlay: &Overlay, build: &mut Build) {
        for entry in overlay.list("replacements") {
            let place = entry.origin.value_span();
            let loaded = at(entry, "path").map(|it| self.documents_at(overlay, it));
            let all = loaded.unwrap_or_else(|| vec![entry.clone()]);
            let each = all.iter().flat_map(|it| it.as_list().unwrap_or(std::slice::from_ref(it)));
            for target in each.flat_map(|it| list(it, "targets")) {
                let selector = Selector::new(at(target, "select").unwrap_or(target));
                for resource in build.resources.iter_mut().filter(|it| selector.selects(it)) {
                    for path in list(target, "fieldPaths").iter().filter_map(Node::as_text) {
                        let key = leading_keys(&path.lossy(), '.');
                        resource.doubt(place, "a Kustomize replacement", key);
                    }
                }
            }
        }
        if let Some(images) = at(&overlay.own, "images") {
            let files =
                overlay.list("configurations").flat_map(|it| self.documents_at(overlay, it));
            let paths =
                files.flat_map(|it| list(&it, "images").to_vec()).map(|it| text(&it, "path"));
            let configured = Vec::from_iter(paths.map(|path| leading_keys(&path, '/')));
            for resource in &mut build.resources {
                let mut keys = configured.clone();
                keys.retain(|key| resource.node.at(key).is_some());
                container_images(&resource.node, &mut Vec::new(), &mut keys);
                for key in keys {
                    resource.doubt(images.origin.key, "Kustomize's `images`", key);
                }
            }
        }
        for entry in overlay.list("transformers") {
            let documents = self.documents_at(overlay, entry);
            let is_harmless = |it: &Node| {
                matches!(
                    &*text(it, "kind"),
                    "LabelTransformer" | "AnnotationsTransformer" | "NamespaceTransformer"
                )
            };
            if documents.is_empty() || !documents.iter().all(is_harmless) {
                build.doubt_all(entry.origin.value_span(), "a Kustomize transformer");
            }
        }
    }

    /// Those of a file or of an inline text that load.
    fn documents_at(&self, overlay: &Overlay, name: &Node) -> Vec<Node> {
        if name.as_text().is_some_and(|it| it.contains(&b'\n')) {
            return Vec::from_iter(self.repository.values_in(name));
        }
        self.repository.documents(&overlay.path(name)).iter().flatten().cloned().collect()
    }
}

/// A field path up to its first step that may lead into a list.
fn leading_keys(path: &str, separator: char) -> Vec<Step> {
    let is_key = |it: &&str| !it.contains(['[', '*', '\\']) && it.parse::<usize>().is_err();
    path.split(separator).filter(|it| !it.is_empty()).take_while(is_key).map(Step::key).collect()
}

/// Kustomize rewrites the images of containers wherever it meets a list of them.
fn container_images(node: &Node, path: &mut Vec<Step>, found: &mut Vec<Vec<Step>>) {
    if let [.., Step::Key(list), Step::Index(_), Step::Key(field)] = &path[..]
        && field == "image"
        && (list == "containers" || list == "initContainers")
    {
        found.push(path.clone());
    }
    for (step, child) in node.children() {
        path.push(step);
        values::deeper(|| container_images(child, path, found));
        path.pop();
    }
}
