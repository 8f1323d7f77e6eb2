//! What a Kubernetes API server accepts, known offline. It knows nothing of charts.

mod bounds;
mod crd;
mod fault;
mod fields;
pub mod images;
mod live;
pub mod managed_fields;
mod names;
mod nodes;
mod openapi;
mod pods;
mod quantity;
mod schema;
mod schemas;
mod selectors;
mod served;
mod services;
pub mod tolerations;
mod workloads;

pub use bounds::Matcher;
pub use crd::Crd;
pub use fault::{Fault, Flaw};
pub use live::LiveObject;
pub use managed_fields::{Element, FieldSet, Manager};
pub use nodes::{ClusterNode, Taint};
pub use openapi::minor_of;
pub use pods::PodSpec;
pub use quantity::amount;
pub use schema::{Schema, Type};
pub use schemas::Schemas;
pub use tolerations::Toleration;

use values::{Content, Node};

/// The text at `key`, or an empty one.
pub fn text_at<'a>(node: &'a Node, key: &str) -> &'a str {
    node.get(key).and_then(as_str).unwrap_or_default()
}

fn as_str(node: &Node) -> Option<&str> {
    str::from_utf8(node.as_text()?).ok()
}

fn number(node: &Node) -> Option<f64> {
    match &node.content {
        Content::Int(int) => Some(int.wide() as f64),
        Content::Float(float) => Some(*float),
        Content::Number(text) => text.lossy().parse().ok(),
        _ => None,
    }
}

fn list_at<'a>(node: &'a Node, key: &str) -> &'a [Node] {
    node.get(key).and_then(Node::as_list).unwrap_or_default()
}

fn is_set(node: &Node, key: &str) -> bool {
    node.get(key).and_then(Node::as_bool) == Some(true)
}

/// The part of an `apiVersion` before the slash, which the core group lacks.
pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
