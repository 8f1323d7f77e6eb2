//! Workloads that the taints of the saved nodes leave no place for.

use kube::{ClusterNode, PodSpec, text_at};
use values::{Node, Problem, ValuePath};

use crate::manifests::{Manifest, Part, manifests};
use crate::nodes::nodes;
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};
use crate::show;

pub const CHECK: Check = Check { rules: &[&KEPT_OFF, &INVALID_FILE], run };

const MAX_NODES_SHOWN: usize = 5;

pub const KEPT_OFF: Rule = Rule {
    name: "untolerated-taint",
    severity: Severity::Warning,
    summary: "Every node that a workload's `nodeSelector`, `nodeName` and required node affinity \
        allow has a taint that it does not tolerate, so its pods do not run. The nodes are those \
        of the file that `nodes` names in `helm-layers.yaml`.",
    example: "\
-- helm-layers.yaml
nodes: nodes.yaml
-- nodes.yaml
items:
  - kind: Node
    metadata: {name: gpu-1, labels: {pool: gpu}}
    spec: {taints: [{key: gpu, effect: NoSchedule}]}
-- app/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web, image: nginx}]
$0  nodeSelector: {pool: gpu}",
    near_miss: ["NoSchedule", "PreferNoSchedule"],
};

pub const INVALID_FILE: Rule = Rule {
    name: "invalid-nodes-file",
    severity: Severity::Error,
    summary: "The file that `nodes` names in `helm-layers.yaml` is not the output of \
        `kubectl get nodes -o yaml`.",
    example: "\
-- helm-layers.yaml
nodes: nodes.yaml
-- nodes.yaml
items:
$0  - kind: Pod
    metadata: {name: gpu-1}",
    near_miss: ["Pod", "Node"],
};

fn run(family: &Family) -> Vec<Finding> {
    let environments = family.environments.iter().map(|(_, environment)| environment);
    let unreadable = environments.filter_map(|it| nodes(family.sources, it).err());
    let kept_off = family.in_each(|member| {
        let target = &member.resolved.target;
        let nodes = nodes(family.sources, &target.environment).unwrap_or_default();
        if nodes.is_empty() {
            return Vec::new();
        }
        let problem = |manifest| kept_off(family, member, manifest, &nodes);
        let manifests = manifests(family.snapshot, target);
        manifests.iter().filter_map(problem).map(|problem| KEPT_OFF.found(problem)).collect()
    });
    unreadable.map(|problem| INVALID_FILE.found(problem)).chain(kept_off).collect()
}

fn kept_off(
    family: &Family,
    member: &Member,
    manifest: &Manifest,
    nodes: &[ClusterNode],
) -> Option<Problem> {
    let pod = PodSpec::of(&manifest.node)?;
    // A runtime class may add tolerations, and another scheduler has rules of its own.
    if !text_at(pod.node, "runtimeClassName").is_empty()
        || !["", "default-scheduler"].contains(&text_at(pod.node, "schedulerName"))
    {
        return None;
    }
    let allowed = nodes.iter().filter(|node| node.is_allowed_by(&pod));
    let closed: Vec<_> = allowed
        .map(|node| Some((node, *node.taints_against_pod(&pod).first()?)))
        .collect::<Option<_>>()?;
    // With no such node at all, an autoscaler may be about to make one.
    let (_, first) = closed.first()?;

    let is_given = |node: &Node| {
        node.children().next().is_some() || node.as_text().is_some_and(|it| !it.is_empty())
    };
    let key = |name| ValuePath::of_keys([name]);
    let cause =
        [key("nodeName"), key("nodeSelector"), PodSpec::required_affinity(), key("tolerations")]
            .into_iter()
            .find(|field| pod.node.at(field).is_some_and(is_given));
    let field = pod.field.join(&cause.unwrap_or_default());
    let taints = show::distinct(closed.iter().map(|(_, taint)| format!("`{taint}`")));
    let message = format!(
        "every node that this {} may run on has a taint that keeps it off: {}",
        pod.kind,
        show::list(taints, 3)
    );
    let problem = manifest.fault(family.snapshot, &member.resolved, &field, Part::Value, message);
    let problem = closed.iter().take(MAX_NODES_SHOWN).fold(problem, |problem, (node, taint)| {
        problem.related(taint.span, format!("the taint of {}", node.name))
    });
    Some(problem.help(format!(
        "select other nodes, or add the toleration `{{key: {}, operator: Exists, effect: {}}}`",
        first.key, first.effect
    )))
}
