//! `.Capabilities`, as Helm fills it in without a cluster.

use std::rc::Rc;

use template::Addressed;
use template::function::Arguments;
use values::{Data, Dialect, Field, Kind, List, Problem, Record, Result, Struct, Text, Value};

#[derive(Clone)]
pub struct KubeVersion {
    /// As `.Version` shows it.
    shown: String,
    /// Without a vendor's suffix; `kubeVersion` in Chart.yaml is checked against this.
    pub plain: String,
    numbers: Vec<u64>,
}

impl KubeVersion {
    pub fn parse(text: &str, dialect: &Dialect) -> Result<KubeVersion> {
        let bare = text.trim_start();
        let bare = bare.strip_prefix('v').unwrap_or(bare);
        let digits_and_dots = bare
            .split(|character: char| !character.is_ascii_digit() && character != '.')
            .next()
            .unwrap_or_default();
        let numbers: Vec<u64> =
            digits_and_dots.split('.').map_while(|part| part.parse().ok()).collect();
        if numbers.len() < 2 || (bare.starts_with('0') && !bare.starts_with("0.")) {
            return Err(Problem::new(format!("`{text}` is not a Kubernetes version"))
                .help("give one such as 1.34.0"));
        }
        let plain =
            format!("v{}", numbers.iter().map(u64::to_string).collect::<Vec<_>>().join("."));
        let shown = match dialect.capabilities.keeps_vendor_suffix {
            true => format!("v{}", text.strip_prefix('v').unwrap_or(text)),
            false => plain.clone(),
        };
        Ok(KubeVersion { shown, plain, numbers })
    }
}

pub fn build(
    dialect: &Dialect,
    kube_version: &KubeVersion,
    extra_api_versions: &[String],
) -> Value {
    let known = &dialect.capabilities;
    let [whole_type, kube_type, set_type] = known.types;
    let mut kube_fields = vec![
        Field::new("Version", kube_version.shown.as_str()),
        Field::new("Major", kube_version.numbers[0].to_string()),
        Field::new("Minor", kube_version.numbers[1].to_string()),
    ];
    if known.keeps_vendor_suffix {
        kube_fields.insert(1, Field::new(PRIVATE_FIELD, kube_version.plain.as_str()));
    }
    let copy = Rc::new(KubeVersionFields(Struct { type_name: kube_type, fields: kube_fields }));
    let mut helm_fields = vec![
        Field::new("Version", known.helm_version).json_unless_empty("version"),
        Field::new("GitCommit", "").json_unless_empty("git_commit"),
        Field::new("GitTreeState", "clean").json_unless_empty("git_tree_state"),
        Field::new("GoVersion", known.go_version).json_unless_empty("go_version"),
    ];
    helm_fields.extend(
        known
            .kube_client_version
            .map(|version| Field::new("KubeClientVersion", version).json("kube_client_version")),
    );
    let versions = List::strings(api_versions(dialect).chain(extra_api_versions.iter().cloned()));
    let fields = vec![
        Field::new("KubeVersion", Data::Record(copy.clone())),
        Field::new("APIVersions", Value::record(VersionSet { type_name: set_type, versions })),
        Field::new(
            "HelmVersion",
            Value::record(Struct { type_name: "version.BuildInfo", fields: helm_fields }),
        ),
    ];
    let methods = vec![
        ("String", Text::new(&kube_version.plain)),
        ("GitVersion", Text::new(&kube_version.shown)),
    ];
    let kube_version = Value::record(Addressed { copy, methods });
    Value::record(Capabilities { type_name: whole_type, fields, kube_version })
}

/// The API versions that Helm's Kubernetes client is built with, in its order.
fn api_versions(dialect: &Dialect) -> impl Iterator<Item = String> {
    let known = &dialect.capabilities;
    let groups = [
        ("admissionregistration.k8s.io", "v1 v1alpha1 v1beta1"),
        ("internal.apiserver.k8s.io", "v1alpha1"),
        ("apps", "v1 v1beta1 v1beta2"),
        ("authentication.k8s.io", "v1 v1alpha1 v1beta1"),
        ("authorization.k8s.io", "v1 v1beta1"),
        ("autoscaling", known.autoscaling),
        ("batch", "v1 v1beta1"),
        ("certificates.k8s.io", "v1 v1beta1 v1alpha1"),
        ("coordination.k8s.io", "v1alpha2 v1beta1 v1"),
        ("discovery.k8s.io", "v1 v1beta1"),
        ("events.k8s.io", "v1 v1beta1"),
        ("extensions", "v1beta1"),
        ("flowcontrol.apiserver.k8s.io", "v1 v1beta1 v1beta2 v1beta3"),
        ("networking.k8s.io", "v1 v1beta1"),
        ("node.k8s.io", "v1 v1alpha1 v1beta1"),
        ("policy", "v1 v1beta1"),
        ("rbac.authorization.k8s.io", "v1 v1beta1 v1alpha1"),
        ("resource.k8s.io", "v1 v1beta2 v1beta1 v1alpha3"),
        ("scheduling.k8s.io", known.scheduling),
        ("storage.k8s.io", "v1beta1 v1 v1alpha1"),
        ("storagemigration.k8s.io", known.storage_migration),
        ("apiextensions.k8s.io", "v1beta1 v1"),
    ];
    let named = groups.into_iter().flat_map(|(group, versions)| {
        versions.split(' ').map(move |version| format!("{group}/{version}"))
    });
    ["v1".to_string()].into_iter().chain(named)
}

#[derive(Clone)]
struct Capabilities {
    type_name: &'static str,
    fields: Vec<Field>,
    kube_version: Value,
}

impl Record for Capabilities {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn kind(&self) -> Kind {
        Kind::Pointer
    }

    fn fields(&self) -> &[Field] {
        &self.fields
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let value = match method {
            // Read through this pointer, the field has an address and so has methods.
            "KubeVersion" => self.kube_version.clone(),
            "Copy" => Value::record(self.clone()),
            _ => return None,
        };
        Some(Arguments::of_method(arguments, 0).map(|_| value))
    }
}

struct KubeVersionFields(Struct);

const PRIVATE_FIELD: &str = "normalizedVersion";

impl Record for KubeVersionFields {
    fn type_name(&self) -> &'static str {
        self.0.type_name
    }

    fn fields(&self) -> &[Field] {
        &self.0.fields
    }

    fn marshal(&self) -> Option<Value> {
        let public = self.fields().iter().filter(|field| field.name != PRIVATE_FIELD);
        Some(Value::record(Struct { fields: public.cloned().collect(), ..self.0 }))
    }
}

struct VersionSet {
    type_name: &'static str,
    versions: List,
}

impl Record for VersionSet {
    fn type_name(&self) -> &'static str {
        self.type_name
    }

    fn underlying(&self) -> Option<Value> {
        Some(self.versions.clone().into())
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        (method == "Has").then(|| {
            let wanted: &Text = Arguments::of_method(arguments, 1)?.take()?;
            Ok(self.versions.items().iter().any(|version| version.as_text() == Some(wanted)).into())
        })
    }
}
