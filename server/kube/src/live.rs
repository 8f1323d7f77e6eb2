//! Objects as `kubectl get` prints them.

use base64::Engine;
use values::{Node, Problem, Result};

use crate::managed_fields::{self, FieldSet, Manager};
use crate::{Schema, Type, text_at};

pub struct LiveObject {
    pub node: Node,
    pub api_version: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
    /// Empty if it was saved without `--show-managed-fields`.
    pub managers: Vec<(Manager, FieldSet)>,
}

impl LiveObject {
    /// From one object, a `List`, or a bare list of either.
    pub fn all_in(document: &Node) -> Result<Vec<LiveObject>> {
        let mut objects = Vec::new();
        collect(document, ["", ""], &mut objects)?;
        Ok(objects)
    }

    pub fn annotation(&self, name: &str) -> &str {
        let annotations = self.node.get("metadata").and_then(|it| it.get("annotations"));
        annotations.map_or("", |annotations| text_at(annotations, name))
    }

    pub fn is_secret(&self) -> bool {
        self.kind == "Secret" && self.api_version == "v1"
    }

    /// A Secret's keys, each with its decoded data.
    pub fn secret_data(&self) -> impl Iterator<Item = (&values::Text, Vec<u8>)> {
        let data = self.node.get("data").filter(|_| self.is_secret());
        data.map_or(&[][..], Node::entries).iter().map(|(key, value)| {
            let encoded = value.as_text().map_or(&[][..], |text| text.as_bytes());
            (key, base64::prelude::BASE64_STANDARD.decode(encoded).unwrap_or_default())
        })
    }
}

/// The server's own lists, such as a `PodList`, leave the type of their items out: it is `implied`.
fn collect(node: &Node, implied: [&str; 2], objects: &mut Vec<LiveObject>) -> Result<()> {
    let own_or =
        |key, implied| Some(text_at(node, key)).filter(|it| !it.is_empty()).unwrap_or(implied);
    let (api_version, kind) = (own_or("apiVersion", implied[0]), own_or("kind", implied[1]));
    let of_items = kind.strip_suffix("List").or(kind.is_empty().then_some(""));
    if let Some(items) = of_items.and(node.get("items")).unwrap_or(node).as_list() {
        let implied = [api_version, of_items.unwrap_or_default()];
        return items.iter().try_for_each(|it| values::deeper(|| collect(it, implied, objects)));
    }
    let is_whole = |it: &&Node| ![api_version, kind, text_at(it, "name")].contains(&"");
    let Some(metadata) = node.get("metadata").filter(is_whole) else {
        let message =
            "this is not an object with `apiVersion`, `kind` and a name, nor a list of them";
        return Err(Problem::at(node.origin.key, message));
    };
    let entries = metadata.get("managedFields").filter(|it| !it.is_null());
    objects.push(LiveObject {
        node: node.clone(),
        api_version: api_version.into(),
        kind: kind.into(),
        namespace: text_at(metadata, "namespace").into(),
        name: text_at(metadata, "name").into(),
        managers: entries.map(managed_fields::decode).transpose()?.unwrap_or_default(),
    });
    Ok(())
}

impl Schema<'_> {
    /// Whether the parts of this map or list have owners of their own. Otherwise it is owned whole.
    pub fn is_granular(self) -> bool {
        let says = |key, word| [self.written, self.node].iter().any(|it| text_at(it, key) == word);
        match self.expects() {
            Type::Object => !says("x-kubernetes-map-type", "atomic"),
            Type::Array => ["map", "set"].into_iter().any(|it| says("x-kubernetes-list-type", it)),
            _ => false,
        }
    }
}
