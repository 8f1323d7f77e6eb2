//! Whether a cluster serves a manifest's `apiVersion` and `kind`.

use values::{Node, Step};

use crate::{Fault, Flaw, Schemas, group_of, text_at};

/// An `apiVersion`, its kinds or none for all, and the minor version that no longer serves them.
const REMOVED: &[(&str, &[&str], u64)] = &[
    ("extensions/v1beta1", &["Ingress"], 22),
    ("extensions/v1beta1", &[], 16),
    ("apps/v1beta1", &[], 16),
    ("apps/v1beta2", &[], 16),
    ("batch/v2alpha1", &[], 21),
    ("admissionregistration.k8s.io/v1beta1", &["MutatingWebhookConfiguration"], 22),
    ("admissionregistration.k8s.io/v1beta1", &["ValidatingWebhookConfiguration"], 22),
    ("apiextensions.k8s.io/v1beta1", &[], 22),
    ("apiregistration.k8s.io/v1beta1", &[], 22),
    ("authentication.k8s.io/v1beta1", &["TokenReview"], 22),
    ("authorization.k8s.io/v1beta1", &[], 22),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22),
    ("coordination.k8s.io/v1beta1", &["Lease"], 22),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22),
    ("rbac.authorization.k8s.io/v1beta1", &[], 22),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 22),
    ("storage.k8s.io/v1beta1", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"], 22),
    ("autoscaling/v2beta1", &[], 25),
    ("batch/v1beta1", &[], 25),
    ("discovery.k8s.io/v1beta1", &[], 25),
    ("events.k8s.io/v1beta1", &[], 25),
    ("node.k8s.io/v1beta1", &[], 25),
    ("policy/v1beta1", &[], 25),
    ("autoscaling/v2beta2", &[], 26),
    ("flowcontrol.apiserver.k8s.io/v1beta1", &[], 26),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27),
    ("flowcontrol.apiserver.k8s.io/v1beta2", &[], 29),
    ("flowcontrol.apiserver.k8s.io/v1beta3", &[], 32),
];

pub fn fault(schemas: &Schemas, manifest: &Node, minor: u64) -> Option<Fault> {
    let (api_version, kind) = (text_at(manifest, "apiVersion"), text_at(manifest, "kind"));
    let fault = |flaw, key: &str, message| Fault::new(flaw, &[Step::key(key)], message);
    if let Some(key) =
        ["apiVersion", "kind"].into_iter().find(|key| text_at(manifest, key).is_empty())
    {
        // Helm passes over a document that holds nothing.
        let message = format!("a manifest needs `{key}`");
        return (!manifest.entries().is_empty()).then(|| fault(Flaw::MissingField, key, message));
    }
    let removal = REMOVED.iter().find(|(version, kinds, _)| {
        *version == api_version && (kinds.is_empty() || kinds.contains(&kind))
    });
    let group = group_of(api_version);
    let versions = |is_wanted: &dyn Fn(&str) -> bool| -> Vec<String> {
        let served = schemas.kinds().filter(|(version, own)| *own == kind && is_wanted(version));
        served.map(|(version, _)| format!("`{version}`")).collect()
    };
    let use_one = |versions: Vec<String>| {
        (!versions.is_empty()).then(|| format!("use {}", versions.join(" or ")))
    };
    if let Some((_, _, removed)) = removal {
        let message = format!("Kubernetes 1.{removed} removed {kind} from `{api_version}`");
        let stable = versions(&|version| !version.contains("alpha") && !version.contains("beta"));
        let help = use_one(stable).unwrap_or("leave it out".into())
            + ", or name an older cluster with `kubeVersion` in helm-layers.yaml";
        return (minor >= *removed)
            .then(|| Fault { help: Some(help), ..fault(Flaw::Removed, "apiVersion", message) });
    }
    if schemas.of(api_version, kind).is_some() {
        return None;
    }
    let crd = schemas.crd(group, kind);
    let kinds = schemas.kinds().filter(|(version, _)| group_of(version) == group);
    let candidates: Vec<String> = kinds.map(|(_, kind)| kind.into()).collect();
    // The group of a CRD has a dot.
    let is_unknown_group = candidates.is_empty() && group.contains('.');
    if crd.map_or(is_unknown_group, |crd| crd.version(api_version).is_some()) {
        return None;
    }
    let version = api_version.rsplit('/').next().unwrap_or_default();
    let is_malformed = !version.starts_with('v') || !kind.starts_with(char::is_uppercase);
    let is_elsewhere = || {
        !candidates.iter().any(|known| known == kind)
            && schemas.kinds().any(|(_, known)| known == kind)
    };
    let doubt = match crd {
        Some(_) => None,
        None if is_malformed || (!group.contains('.') && is_elsewhere()) => None,
        None if schemas.has_group_built_in(group) => schemas.version_doubt(minor),
        None if candidates.is_empty() => Some("an extension server may add this group".into()),
        None => Some("the cluster may have more CRDs in this group than are known here".into()),
    };
    let fault = if crd.is_some() || candidates.iter().any(|known| known == kind) {
        let help = use_one(versions(&|version| group_of(version) == group));
        let message = format!("{kind} is not served as `{api_version}`");
        Fault { help, ..fault(Flaw::NotServed, "apiVersion", message) }
    } else {
        let message = format!("`{api_version}` has no kind `{kind}`");
        let help = use_one(versions(&|_| true));
        Fault { candidates, help, ..fault(Flaw::NotServed, "kind", message) }
    };
    Some(Fault { doubt, ..fault })
}
