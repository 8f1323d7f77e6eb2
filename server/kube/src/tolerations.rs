//! What a toleration means, and what the API server demands of one.

use values::{Content, Node};

use crate::names::Form;
use crate::nodes::Taint;
use crate::{PodSpec, as_str, is_set, list_at};

pub const NO_SCHEDULE: &str = "NoSchedule";
pub const PREFER_NO_SCHEDULE: &str = "PreferNoSchedule";
pub const NO_EXECUTE: &str = "NoExecute";
pub const EFFECTS: [&str; 3] = [NO_SCHEDULE, PREFER_NO_SCHEDULE, NO_EXECUTE];
pub const OPERATORS: [&str; 2] = ["Equal", "Exists"];

/// Every pod gets these for five minutes, and a DaemonSet's for good.
const FOR_EVERY_POD: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
const MEMORY_PRESSURE: &str = "node.kubernetes.io/memory-pressure";
const FOR_DAEMONS: [&str; 4] = [
    "node.kubernetes.io/disk-pressure",
    MEMORY_PRESSURE,
    "node.kubernetes.io/pid-pressure",
    "node.kubernetes.io/unschedulable",
];
const FOR_DAEMONS_ON_HOST_NETWORK: &str = "node.kubernetes.io/network-unavailable";

/// As for the server, a field that is left out is empty.
#[derive(Clone, Copy, Debug, Default)]
pub struct Toleration<'a> {
    pub key: &'a str,
    pub operator: &'a str,
    pub value: &'a str,
    pub effect: &'a str,
    pub seconds: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    Key,
    Operator,
    /// `Lt` or `Gt`, which only a cluster with a feature gate takes.
    Comparison,
    EmptyKeyWithoutExists,
    ValueWithExists,
    Value,
    Effect,
    SecondsWithoutNoExecute,
}

impl<'a> Toleration<'a> {
    /// Gives `None` if a field has the wrong type, which is for the schema to report.
    pub fn read(node: &'a Node) -> Option<Toleration<'a>> {
        let field = |name| node.get(name).filter(|field| !field.is_null());
        let text = |name| field(name).map_or(Some(""), as_str);
        let seconds = match field("tolerationSeconds").map(|seconds| &seconds.content) {
            None => None,
            Some(Content::Float(seconds)) => Some(*seconds as i64),
            Some(_) => return None,
        };
        (node.is_map() || node.is_null()).then_some(Toleration {
            key: text("key")?,
            operator: text("operator")?,
            value: text("value")?,
            effect: text("effect")?,
            seconds,
        })
    }

    /// Those of a pod, with the ones that the cluster adds.
    pub fn all_of(pod: &PodSpec<'a>) -> Vec<Toleration<'a>> {
        let mut keys: Vec<&str> = Vec::new();
        if pod.kind == "DaemonSet" {
            keys.extend(FOR_DAEMONS);
            keys.extend(is_set(pod.node, "hostNetwork").then_some(FOR_DAEMONS_ON_HOST_NETWORK));
        }
        let resources = pod.containers().filter_map(|(_, it)| it.get("resources"));
        let amounts = resources.flat_map(Node::entries).flat_map(|(_, amounts)| amounts.entries());
        // Admission plugins add these: one for a pod that is not best-effort, and one for each
        // extended resource, such as a GPU.
        keys.extend(amounts.filter_map(|(name, _)| match str::from_utf8(name).ok()? {
            "cpu" | "memory" => Some(MEMORY_PRESSURE),
            name => name.contains('/').then_some(name),
        }));
        let mut all = Toleration::listed(list_at(pod.node, "tolerations"));
        all.extend(keys.into_iter().map(|key| Toleration::of_any_value(key, NO_SCHEDULE)));
        all
    }

    /// Those of a list, with the ones that every pod gets.
    pub fn listed(list: &'a [Node]) -> Vec<Toleration<'a>> {
        let given = FOR_EVERY_POD.map(|key| Toleration::of_any_value(key, NO_EXECUTE));
        list.iter().filter_map(Toleration::read).chain(given).collect()
    }

    fn of_any_value(key: &'a str, effect: &'a str) -> Toleration<'a> {
        Toleration { key, operator: "Exists", effect, ..Toleration::default() }
    }

    pub fn tolerates(&self, taint: &Taint) -> bool {
        let numbers = || taint.value.parse::<i64>().ok().zip(self.value.parse::<i64>().ok());
        (self.effect.is_empty() || self.effect == taint.effect)
            && (self.key.is_empty() || self.key == taint.key)
            && match self.operator {
                "" | "Equal" => self.value == taint.value,
                "Exists" => true,
                "Lt" => numbers().is_some_and(|(tainted, own)| tainted < own),
                "Gt" => numbers().is_some_and(|(tainted, own)| tainted > own),
                _ => false,
            }
    }

    /// A misspelt operator or effect is one flaw, whatever else the server would infer from it.
    pub fn flaws(&self) -> Vec<Flaw> {
        let is_effect = self.effect.is_empty() || EFFECTS.contains(&self.effect);
        let of_operator = match self.operator {
            "" | "Equal" | "Lt" | "Gt" if self.key.is_empty() => Some(Flaw::EmptyKeyWithoutExists),
            "" | "Equal" => (!Form::LabelValue.fits(self.value)).then_some(Flaw::Value),
            "Exists" => (!self.value.is_empty()).then_some(Flaw::ValueWithExists),
            "Lt" | "Gt" => Some(Flaw::Comparison),
            _ => Some(Flaw::Operator),
        };
        let of_effect = match is_effect {
            true => (self.seconds.is_some() && self.effect != NO_EXECUTE)
                .then_some(Flaw::SecondsWithoutNoExecute),
            false => Some(Flaw::Effect),
        };
        let of_key = (!self.key.is_empty() && !Form::LabelKey.fits(self.key)).then_some(Flaw::Key);
        [of_key, of_operator, of_effect].into_iter().flatten().collect()
    }
}

impl Flaw {
    pub fn message(self) -> &'static str {
        match self {
            Flaw::Key => "the toleration's `key` is not a valid label key",
            Flaw::Operator => "a toleration's `operator` must be `Equal` or `Exists`",
            Flaw::Comparison => "the operators `Lt` and `Gt` need a feature gate",
            Flaw::EmptyKeyWithoutExists => "a toleration without a `key` needs `operator: Exists`",
            Flaw::ValueWithExists => "a toleration with `operator: Exists` takes no `value`",
            Flaw::Value => "the toleration's `value` is not a valid label value",
            Flaw::Effect => {
                "a toleration's `effect` must be `NoSchedule`, `PreferNoSchedule` or `NoExecute`"
            }
            Flaw::SecondsWithoutNoExecute => "`tolerationSeconds` needs `effect: NoExecute`",
        }
    }
}
