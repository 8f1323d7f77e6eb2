//! The parts of a workload that must agree with each other.

use values::{Node, Step, ValuePath};

use crate::{Fault, Flaw, PodSpec, is_set, list_at, selectors, text_at};

pub fn faults(manifest: &Node) -> Vec<Fault> {
    let Some(pod) = PodSpec::of(manifest) else { return Vec::new() };
    let mut faults = unselected_labels(manifest, pod.kind).unwrap_or_default();
    faults.extend(missing_volumes(manifest, &pod));
    faults.extend(duplicate_containers(&pod));
    faults.extend(restart_policy(&pod));
    faults
}

fn unselected_labels(manifest: &Node, kind: &str) -> Option<Vec<Fault>> {
    let spec = manifest.get("spec")?;
    let selector = ValuePath::of_keys(["spec", "selector"]);
    let exact = match kind {
        "ReplicationController" => selector.clone(),
        // The server adds labels of its own to the pod of any other Job.
        "Job" if !is_set(spec, "manualSelector") => return None,
        _ => selector.child(Step::key("matchLabels")),
    };
    let labels_field = ValuePath::of_keys(["spec", "template", "metadata", "labels"]);
    let labels = manifest.at(&labels_field);
    if labels.is_some_and(|labels| !labels.is_map() && !labels.is_null()) {
        return None;
    }
    let fault = |field: ValuePath, message| Fault::new(Flaw::Selector, &field, message);

    let wanted = manifest.at(&exact).map_or(&[][..], Node::entries);
    let unequal = wanted.iter().filter_map(|(key, wanted)| {
        let (wanted, step) = (wanted.as_text()?, Step::Key(key.clone()));
        match labels.and_then(|labels| labels.get(key)) {
            Some(label) => (label.as_text()? != wanted).then(|| {
                let message = format!("the pod's label `{key}` differs from the selector's");
                fault(labels_field.child(step), message)
            }),
            None => {
                let message =
                    format!("the selector asks for the label `{key}`, which the pod lacks");
                Some(fault(exact.child(step), message))
            }
        }
    });
    let requirements = list_at(spec.get("selector")?, "matchExpressions").iter().enumerate();
    let unmet = requirements.filter(|(_, it)| selectors::meets(labels, it) == Some(false));
    let unmet = unmet.map(|(index, _)| {
        let field = selector.join(&[Step::key("matchExpressions"), Step::Index(index)]);
        fault(field, "the pod's labels do not meet this part of the selector".into())
    });
    Some(unequal.chain(unmet).collect())
}

fn missing_volumes(manifest: &Node, pod: &PodSpec) -> Vec<Fault> {
    let claims = manifest.get("spec").and_then(|spec| spec.get("volumeClaimTemplates"));
    let claims = claims.filter(|_| pod.kind == "StatefulSet");
    let (Some(volumes), Some(claims)) = (items(pod.node.get("volumes")), items(claims)) else {
        return Vec::new();
    };
    let named = volumes.iter().chain(claims.iter().filter_map(|claim| claim.get("metadata")));
    let names: Vec<String> = named.map(|it| text_at(it, "name").into()).collect();
    let mut faults = Vec::new();
    for (field, container) in pod.containers() {
        for key in ["volumeMounts", "volumeDevices"] {
            for (index, mount) in list_at(container, key).iter().enumerate() {
                let name = text_at(mount, "name");
                if !name.is_empty() && !names.iter().any(|known| known == name) {
                    let field =
                        field.join(&[Step::key(key), Step::Index(index), Step::key("name")]);
                    let message = "the pod has no volume of this name";
                    let fault = Fault::new(Flaw::MissingVolume, &field, message);
                    faults.push(Fault { candidates: names.clone(), ..fault });
                }
            }
        }
    }
    faults
}

/// Gives `None` for what is no list, which is for the schema to report.
fn items(list: Option<&Node>) -> Option<&[Node]> {
    list.filter(|list| !list.is_null()).map_or(Some(&[]), Node::as_list)
}

fn duplicate_containers(pod: &PodSpec) -> impl Iterator<Item = Fault> {
    let mut seen = std::collections::HashSet::new();
    pod.containers().filter_map(move |(field, container)| {
        let name = text_at(container, "name");
        (!name.is_empty() && !seen.insert(name)).then(|| {
            let message = "another container of the pod has this name";
            Fault::new(Flaw::DuplicateContainer, &field.child(Step::key("name")), message)
        })
    })
}

/// A policy that no pod may have is for the schema to report.
fn restart_policy(pod: &PodSpec) -> Option<Fault> {
    let field = pod.field.child(Step::key("restartPolicy"));
    let (flaw, allowed) = match (pod.kind, text_at(pod.node, "restartPolicy")) {
        ("Pod" | "PodTemplate", _) => return None,
        ("Job" | "CronJob", "") => (Flaw::MissingField, "`OnFailure` or `Never`"),
        ("Job" | "CronJob", "Always") => (Flaw::NotAChoice, "`OnFailure` or `Never`"),
        ("Job" | "CronJob", _) => return None,
        (_, "OnFailure" | "Never") => (Flaw::NotAChoice, "`Always`"),
        _ => return None,
    };
    let message = format!("in a {}, `restartPolicy` must be {allowed}", pod.kind);
    pod.node.is_map().then(|| Fault::new(flaw, &field, message))
}
