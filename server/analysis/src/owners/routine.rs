//! What the server and its controllers write on their own, which nobody needs to hear of.

use kube::Manager;
use values::{Node, Step};

use crate::show;

const CONTROLLERS: [&str; 10] = [
    "kube-apiserver",
    "kube-controller-manager",
    "kube-scheduler",
    "kubelet",
    "cloud-controller-manager",
    "clusterrole-aggregation-controller",
    "k3s",
    "cainjector",
    "cert-manager-cainjector",
    "vpa-recommender",
];

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

const BOOKKEEPING: [&str; 6] = [
    LAST_APPLIED,
    "kubectl.kubernetes.io/restartedAt",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "kubernetes.io/metadata.name",
    "kubernetes.io/change-cause",
];

/// An `Update` also owns the defaults that the server filled in, and the schema does not list them.
/// Each is a field's name with the values that it may get.
const DEFAULTS: &[(&str, &[&str])] = &[
    ("allocateLoadBalancerNodePorts", &["true"]),
    ("apiVersion", &["v1"]),
    ("backoffLimit", &["6"]),
    ("completionMode", &["NonIndexed"]),
    ("completions", &["1"]),
    ("concurrencyPolicy", &["Allow"]),
    ("defaultMode", &["420"]),
    ("dnsPolicy", &["ClusterFirst"]),
    ("enableServiceLinks", &["true"]),
    ("externalTrafficPolicy", &["Cluster"]),
    ("failedJobsHistoryLimit", &["1"]),
    ("failurePolicy", &["Fail"]),
    ("failureThreshold", &["3"]),
    ("imagePullPolicy", &["Always", "IfNotPresent"]),
    ("internalTrafficPolicy", &["Cluster"]),
    ("matchPolicy", &["Equivalent"]),
    ("maxSurge", &["25%", "0"]),
    ("maxUnavailable", &["25%", "1"]),
    ("namespaceSelector", &["{}"]),
    ("objectSelector", &["{}"]),
    ("parallelism", &["1"]),
    ("partition", &["0"]),
    ("periodSeconds", &["10"]),
    ("podManagementPolicy", &["OrderedReady"]),
    ("progressDeadlineSeconds", &["600"]),
    ("protocol", &["TCP"]),
    ("reinvocationPolicy", &["Never"]),
    ("restartPolicy", &["Always"]),
    ("revisionHistoryLimit", &["10"]),
    ("schedulerName", &["default-scheduler"]),
    ("scheme", &["HTTP"]),
    ("sessionAffinity", &["None"]),
    ("successThreshold", &["1"]),
    ("successfulJobsHistoryLimit", &["3"]),
    ("suspend", &["false"]),
    ("terminationGracePeriodSeconds", &["30"]),
    ("terminationMessagePath", &["/dev/termination-log"]),
    ("terminationMessagePolicy", &["File"]),
    ("timeoutSeconds", &["1"]),
    ("type", &["RollingUpdate", "ClusterIP", "Opaque"]),
    ("volumeMode", &["Filesystem"]),
    ("whenDeleted", &["Retain"]),
    ("whenScaled", &["Retain"]),
];

pub fn is_controller(manager: &Manager) -> bool {
    manager.subresource == "status" || CONTROLLERS.contains(&manager.name.as_str())
}

pub fn is_bookkeeping(path: &[Step]) -> bool {
    let is_in = |name| path.starts_with(&[Step::key("metadata"), Step::key(name)]);
    is_in("finalizers")
        || is_in("ownerReferences")
        || BOOKKEEPING.iter().any(|name| path.last() == Some(&Step::key(name)))
}

/// For a field of one of Kubernetes' own types, in the map `holder`.
pub fn is_default(holder: &Node, name: &str) -> bool {
    let shown = |name| holder.get(name).map(show::brief);
    let is_among = |values: &[&str]| shown(name).is_some_and(|it| values.contains(&it.as_str()));
    match name {
        "targetPort" => shown(name) == shown("port"),
        "serviceAccount" => shown(name) == shown("serviceAccountName"),
        _ => DEFAULTS.iter().any(|(field, values)| *field == name && is_among(values)),
    }
}
