//! An API server's `/openapi/v2` document: the built-in one, or one that the user saved.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, OnceLock};

use bstr::ByteSlice;
use values::formats::json;
use values::{FileId, Node, Problem, Result, Text};

use crate::{list_at, text_at};

const KINDS: &str = "x-kubernetes-group-version-kind";

/// An `apiVersion` and a `kind`.
type Kind = (String, String);

pub struct OpenApi {
    /// The 34 of Kubernetes 1.34.
    pub minor: Option<u64>,
    /// Each with the name of its definition.
    pub kinds: BTreeMap<Kind, String>,
    pub cluster_wide: BTreeSet<Kind>,
    definitions: BTreeMap<String, Definition>,
}

/// A chart needs few of the built-in definitions, so each is parsed when first asked for.
struct Definition {
    line: &'static [u8],
    parsed: OnceLock<Node>,
}

static LINES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/openapi.jsonl"));

pub static BUILT_IN: LazyLock<Arc<OpenApi>> = LazyLock::new(|| {
    let mut lines = LINES.lines();
    let outline = parse_line(lines.next().unwrap_or_default());
    let mut document = OpenApi::read(&outline).expect("the built-in schema has kinds");
    for (definition, line) in document.definitions.values_mut().zip(lines) {
        *definition = Definition { line, parsed: OnceLock::new() };
    }
    Arc::new(document)
});

fn parse_line(line: &[u8]) -> Node {
    json::read(FileId::NONE, line).expect("the built-in schema is JSON")
}

/// The 34 of `v1.34.3-gke.1`.
pub fn minor_of(version: &str) -> Option<u64> {
    version
        .split_once('.')?
        .1
        .split(|character: char| !character.is_ascii_digit())
        .next()?
        .parse()
        .ok()
}

impl OpenApi {
    pub fn read(document: &Node) -> Result<OpenApi> {
        let entries = |key| document.get(key).map_or(&[][..], Node::entries);
        let (mut kinds, mut definitions) = (BTreeMap::new(), BTreeMap::new());
        for (name, node) in entries("definitions") {
            kinds.extend(list_at(node, KINDS).iter().map(|kind| (kind_of(kind), name.to_string())));
            let definition = Definition { line: &[], parsed: node.clone().into() };
            definitions.insert(name.to_string(), definition);
        }
        if kinds.is_empty() {
            return Err(Problem::new("this is not an API server's OpenAPI v2 document")
                .help("save one with `kubectl get --raw /openapi/v2`"));
        }
        let created_cluster_wide = |(path, operations): &(Text, Node)| {
            let kind = operations.get("post")?.get(KINDS)?;
            (!path.contains_str("{namespace}")).then(|| kind_of(kind))
        };
        Ok(OpenApi {
            minor: document.get("info").and_then(|info| minor_of(text_at(info, "version"))),
            cluster_wide: entries("paths").iter().filter_map(created_cluster_wide).collect(),
            kinds,
            definitions,
        })
    }

    /// A definition, with its name.
    pub fn definition(&self, name: &str) -> Option<(&str, &Node)> {
        let (name, Definition { line, parsed }) = self.definitions.get_key_value(name)?;
        Some((name, parsed.get_or_init(|| parse_line(line))))
    }
}

fn kind_of(node: &Node) -> Kind {
    let api_version = match (text_at(node, "group"), text_at(node, "version")) {
        ("", version) => version.into(),
        (group, version) => format!("{group}/{version}"),
    };
    (api_version, text_at(node, "kind").into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_built_in_kind_finds_its_own_line() {
        assert!(BUILT_IN.kinds.len() > 100);
        for (kind, name) in &BUILT_IN.kinds {
            let (_, definition) = BUILT_IN.definition(name).unwrap();
            assert!(list_at(definition, KINDS).iter().any(|own| kind_of(own) == *kind), "{name}");
        }
    }
}
