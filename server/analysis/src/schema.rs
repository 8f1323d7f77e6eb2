//! Reads descriptions, keys and choices from JSON schemas: a chart's, and those of the fixed files.

use std::path::Path;

use chart::workspace::{CONFIG_FILE, CONFIG_SCHEMA};
use chart::{Resolved, Sources};
use values::formats::json;
use values::{FileId, Node, Step, Text, ValuePath};

use crate::usage::{Role, role};

/// References can lead in a circle.
const MAX_HOPS: usize = 16;

#[derive(Clone)]
pub struct Schema(Node);

impl Schema {
    /// For `helm-layers.yaml`, `Chart.yaml` and `deploy.yaml`.
    pub fn of_file(sources: &Sources, path: &Path) -> Option<Schema> {
        let text = match path.file_name()?.to_str()? {
            CONFIG_FILE => CONFIG_SCHEMA,
            "Chart.yaml" => include_str!("schema/chart.json"),
            _ if role(sources, path) == Role::Deploy => include_str!("schema/deploy.json"),
            _ => return None,
        };
        json::read(FileId::NONE, text.as_bytes()).ok().map(Schema)
    }

    /// The schemas of the charts that `key` lies under, each with the path that is left below that chart.
    pub fn around(
        sources: &Sources,
        resolved: &Resolved,
        key: &[Step],
    ) -> Vec<(Schema, ValuePath)> {
        let read = |(mount, chart): (ValuePath, &std::sync::Arc<chart::Chart>)| {
            let below = key.strip_prefix(&mount[..])?;
            let file = chart.schema.as_ref()?;
            let parse = |sources: &Sources| {
                file.read(sources)
                    .and_then(|file| json::read(file.id, &file.bytes))
                    .ok()
                    .map(Schema)
            };
            Some((sources.memo(&format!("{:?}", file.path()), parse)?, below.into()))
        };
        resolved.charts().into_iter().filter_map(read).collect()
    }

    /// Every part of the schema that describes the value at `path`.
    pub fn at(&self, path: &[Step]) -> Vec<&Node> {
        self.parts(path, &[])
    }

    /// Those, and the parts that only put conditions on it.
    pub fn constraints(&self, path: &[Step]) -> Vec<&Node> {
        self.parts(path, &["if", "then", "else", "not"])
    }

    fn parts(&self, path: &[Step], conditions: &[&str]) -> Vec<&Node> {
        path.iter().fold(self.alternatives(&self.0, conditions, 0), |parts, step| {
            let inner = parts.into_iter().filter_map(|part| match step {
                Step::Key(key) => part
                    .get("properties")
                    .and_then(|properties| properties.get(key))
                    .or(part.get("additionalProperties")),
                Step::Index(_) => part.get("items"),
                Step::Each => part.get("items").or(part.get("additionalProperties")),
            });
            inner.flat_map(|part| self.alternatives(part, conditions, 0)).collect()
        })
    }

    fn alternatives<'s>(
        &'s self,
        part: &'s Node,
        conditions: &[&str],
        hops: usize,
    ) -> Vec<&'s Node> {
        let pointer = part.get("$ref").and_then(Node::as_text).map(Text::to_string);
        let target = pointer.and_then(|pointer| {
            let keys = pointer
                .strip_prefix('#')?
                .split('/')
                .skip(1)
                .map(|key| key.replace("~1", "/").replace("~0", "~"));
            self.0.at(&ValuePath::of_keys(keys))
        });
        let combined = ["allOf", "anyOf", "oneOf"]
            .into_iter()
            .filter_map(|keyword| part.get(keyword)?.as_list())
            .flatten()
            .chain(conditions.iter().filter_map(|keyword| part.get(keyword)));
        let mut parts = vec![part];
        for inner in target.into_iter().chain(combined).filter(|_| hops < MAX_HOPS) {
            if parts.len() < 100 {
                parts.extend(self.alternatives(inner, conditions, hops + 4));
            }
        }
        parts
    }

    pub fn description(&self, path: &[Step]) -> Option<String> {
        let text = |keyword| {
            self.at(path)
                .into_iter()
                .find_map(|part| Some(part.get(keyword)?.as_text()?.to_string()))
        };
        text("description").or_else(|| text("title"))
    }

    pub fn keys(&self, path: &[Step]) -> Vec<&Text> {
        self.at(path)
            .into_iter()
            .filter_map(|part| part.get("properties"))
            .flat_map(Node::entries)
            .map(|(key, _)| key)
            .collect()
    }

    pub fn choices(&self, path: &[Step]) -> Vec<&Node> {
        let parts = self.at(path).into_iter();
        parts
            .flat_map(|part| {
                part.get("enum")
                    .and_then(Node::as_list)
                    .unwrap_or_default()
                    .iter()
                    .chain(part.get("const"))
            })
            .collect()
    }

    pub fn has_type(&self, path: &[Step], name: &str) -> bool {
        let is_it = |node: &Node| node.as_text().is_some_and(|text| text == name);
        self.at(path)
            .into_iter()
            .filter_map(|part| part.get("type"))
            .any(|kind| is_it(kind) || kind.children().any(|(_, one)| is_it(one)))
    }
}
