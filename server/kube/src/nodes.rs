//! A cluster's nodes, and which pods their taints keep off.

use std::fmt;

use values::{Node, Problem, Result};

use crate::tolerations::{EFFECTS, NO_EXECUTE, PREFER_NO_SCHEDULE};
use crate::{PodSpec, Toleration, list_at, selectors, text_at};

#[derive(Clone)]
pub struct ClusterNode {
    pub name: String,
    pub taints: Vec<Taint>,
    labels: Option<Node>,
}

#[derive(Clone)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
    pub span: values::Span,
}

impl ClusterNode {
    /// From the output of `kubectl get nodes -o yaml`, for all nodes or for one.
    pub fn all_in(document: &Node) -> Result<Vec<ClusterNode>> {
        match document.get("items").and_then(Node::as_list) {
            Some(items) => items.iter().map(ClusterNode::read).collect(),
            None => Ok(vec![ClusterNode::read(document)?]),
        }
    }

    fn read(node: &Node) -> Result<ClusterNode> {
        let metadata = node.get("metadata").filter(|it| !text_at(it, "name").is_empty());
        // The server's own NodeList leaves the kind of its items out.
        let Some(metadata) = metadata.filter(|_| ["Node", ""].contains(&text_at(node, "kind")))
        else {
            let place = node.get("kind").unwrap_or(node).origin.key;
            return Err(Problem::at(place, "this is not a Node with a name, nor a list of them"));
        };
        let taints = node.get("spec").and_then(|spec| spec.get("taints"));
        if let Some(taints) = taints.filter(|it| !it.is_null() && it.as_list().is_none()) {
            return Err(Problem::at(taints.origin.key, "`taints` must be a list"));
        }
        let taints = node.get("spec").map_or(&[][..], |spec| list_at(spec, "taints"));
        Ok(ClusterNode {
            name: text_at(metadata, "name").into(),
            taints: taints.iter().map(Taint::read).collect::<Result<_>>()?,
            labels: metadata.get("labels").cloned(),
        })
    }

    /// By the pod's `nodeName`, `nodeSelector` and required node affinity.
    pub fn is_allowed_by(&self, pod: &PodSpec) -> bool {
        let has = |(key, wanted): &(values::Text, Node)| {
            let label = self.labels.as_ref().and_then(|labels| labels.get(key)?.as_text());
            label.is_some() && label == wanted.as_text()
        };
        ["", &self.name].contains(&text_at(pod.node, "nodeName"))
            && pod.node.get("nodeSelector").is_none_or(|it| it.entries().iter().all(has))
            && pod.node.at(&PodSpec::required_affinity()).is_none_or(|required| {
                let terms = list_at(required, "nodeSelectorTerms");
                required.is_null() || terms.iter().any(|term| self.meets(term))
            })
    }

    /// A term that is empty or malformed matches no node.
    fn meets(&self, term: &Node) -> bool {
        let of_labels = list_at(term, "matchExpressions").iter();
        let of_labels = of_labels.map(|it| selectors::meets(self.labels.as_ref(), it));
        // `metadata.name` is the only field that a term may name.
        let of_name = list_at(term, "matchFields").iter();
        let of_name = of_name.map(|it| selectors::holds_for(Some(&self.name), it));
        let mut verdicts = of_labels.chain(of_name).peekable();
        verdicts.peek().is_some() && verdicts.all(|verdict| verdict == Some(true))
    }

    /// A pod that names its node skips the scheduler, so only eviction keeps it off.
    pub fn taints_against_pod(&self, pod: &PodSpec) -> Vec<&Taint> {
        let mut taints = self.taints_against(&Toleration::all_of(pod));
        taints.retain(|it| it.effect == NO_EXECUTE || text_at(pod.node, "nodeName").is_empty());
        taints
    }

    /// The taints that keep a pod with these tolerations from being scheduled here.
    pub fn taints_against(&self, tolerations: &[Toleration]) -> Vec<&Taint> {
        let repels = |taint: &&Taint| {
            taint.effect != PREFER_NO_SCHEDULE && !tolerations.iter().any(|it| it.tolerates(taint))
        };
        self.taints.iter().filter(repels).collect()
    }
}

impl Taint {
    fn read(node: &Node) -> Result<Taint> {
        let [key, value, effect] = ["key", "value", "effect"].map(|name| text_at(node, name));
        let span = node.get("key").unwrap_or(node).origin.key;
        let has_odd_value =
            node.get("value").is_some_and(|it| !it.is_null() && it.as_text().is_none());
        if key.is_empty() || !EFFECTS.contains(&effect) || has_odd_value {
            let message = "a taint needs a `key`, a valid `effect`, and a string as any `value`";
            return Err(Problem::at(span, message));
        }
        Ok(Taint { key: key.into(), value: value.into(), effect: effect.into(), span })
    }
}

/// As `kubectl taint` spells it.
impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let equals = if self.value.is_empty() { "" } else { "=" };
        write!(f, "{}{equals}{}:{}", self.key, self.value, self.effect)
    }
}
