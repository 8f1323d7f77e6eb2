//! Everything that differs between the tools we match. Code asks for a switch, never for a version.

use std::fmt;

pub struct Dialect {
    pub name: &'static str,

    // Reading values.
    /// A values file's documents are split at `---` lines and merged; otherwise the first is read.
    pub merges_documents: bool,
    /// `--set-json` also takes a whole object.
    pub set_json_takes_object: bool,

    // Loading and merging charts.
    /// The top chart's `apiVersion` is read first, by itself, and must be one that Helm knows.
    pub checks_api_version: bool,
    /// Nulls in a chart's own values are dropped before they meet the user's.
    pub drops_null_defaults: bool,
    /// A user's null under a subchart's key passes the parent's defaults and reaches the subchart's.
    pub nulls_reach_subcharts: bool,
    /// A null from an earlier `import-values` entry also lands in the map that a later one imports.
    pub imports_write_nulls_back: bool,
    /// Each alias of a chart gets its own subcharts and dependency list; otherwise they are shared.
    pub aliases_copy_subcharts: bool,

    // Templates.
    /// What `typeOf .Values` gives.
    pub values_type: &'static str,
    pub missing_functions: &'static [&'static str],
    /// `fromToml` reads TOML 1.1, and `toToml` writes large and small floats with an exponent.
    pub newer_toml: bool,
    /// Very long versions and constraints are refused.
    pub limits_versions: bool,
    /// `urlParse` is strict about the colons and brackets in a host.
    pub checks_url_hosts: bool,
    /// A generated authority's key identifier comes from SHA-256; otherwise from SHA-1.
    pub sha256_key_identifiers: bool,
    /// `.Chart` is a map, in which an unknown field is no error.
    pub chart_is_map: bool,
    pub capabilities: Capabilities,

    // Output.
    /// White space at the end of each document is removed.
    pub trims_documents: bool,
    /// Kinds that install after all the others that Helm knows, in this order.
    pub last_kinds: &'static [&'static str],
    /// A new release is installed with server-side apply; otherwise with client-side patches.
    pub applies_server_side: bool,
}

/// What `.Capabilities` holds when there is no cluster to ask.
#[derive(Clone, Copy)]
pub struct Capabilities {
    pub helm_version: &'static str,
    pub go_version: &'static str,
    pub kube_version: &'static str,
    /// `.HelmVersion.KubeClientVersion`, where there is such a field.
    pub kube_client_version: Option<&'static str>,
    /// `.KubeVersion.Version` keeps a vendor's suffix such as `-gke.1`.
    pub keeps_vendor_suffix: bool,
    /// The Go types of the whole, of `.KubeVersion` and of `.APIVersions`.
    pub types: [&'static str; 3],
    /// The API groups whose versions are not the same in every dialect.
    pub autoscaling: &'static str,
    pub scheduling: &'static str,
    pub storage_migration: &'static str,
}

impl Dialect {
    pub const HELM_4: &Dialect = &Dialect {
        name: "Helm 4",
        merges_documents: true,
        set_json_takes_object: true,
        values_type: "common.Values",
        missing_functions: &[],
        newer_toml: true,
        limits_versions: true,
        checks_url_hosts: true,
        sha256_key_identifiers: true,
        checks_api_version: true,
        drops_null_defaults: true,
        nulls_reach_subcharts: true,
        imports_write_nulls_back: true,
        aliases_copy_subcharts: true,
        chart_is_map: true,
        capabilities: Capabilities {
            helm_version: "v4.2.0",
            go_version: "go1.26.3",
            kube_version: "v1.36.0",
            kube_client_version: Some("v1.36"),
            keeps_vendor_suffix: true,
            types: ["*common.Capabilities", "common.KubeVersion", "common.VersionSet"],
            autoscaling: "v1 v2",
            scheduling: "v1alpha2 v1beta1 v1",
            storage_migration: "v1beta1",
        },
        trims_documents: false,
        last_kinds: &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"],
        applies_server_side: true,
    };

    pub const HELM_3: &Dialect = &Dialect {
        name: "Helm 3",
        merges_documents: false,
        set_json_takes_object: false,
        values_type: "chartutil.Values",
        missing_functions: &["mustToYaml", "mustToToml"],
        newer_toml: false,
        limits_versions: false,
        checks_url_hosts: false,
        sha256_key_identifiers: false,
        checks_api_version: false,
        drops_null_defaults: false,
        nulls_reach_subcharts: true,
        imports_write_nulls_back: false,
        aliases_copy_subcharts: false,
        chart_is_map: false,
        capabilities: Capabilities {
            helm_version: "v3.19.0",
            go_version: "go1.25.1",
            kube_version: "v1.34.0",
            kube_client_version: None,
            keeps_vendor_suffix: false,
            types: ["*chartutil.Capabilities", "chartutil.KubeVersion", "chartutil.VersionSet"],
            autoscaling: "v1 v2 v2beta1 v2beta2",
            scheduling: "v1alpha1 v1beta1 v1",
            storage_migration: "v1alpha1",
        },
        trims_documents: true,
        last_kinds: &[],
        applies_server_side: false,
    };

    /// atdtool embeds Helm 3.15. Its instances get every function all the same.
    pub const ATDTOOL: &Dialect = &Dialect {
        name: "atdtool",
        missing_functions: &[],
        nulls_reach_subcharts: false,
        ..*Dialect::HELM_3
    };

    /// The Helm with this major version.
    pub fn of_helm(major: &str) -> Option<&'static Dialect> {
        match major {
            "3" => Some(Dialect::HELM_3),
            "4" => Some(Dialect::HELM_4),
            _ => None,
        }
    }
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Dialect) -> bool {
        self.name == other.name
    }
}

impl Eq for Dialect {}

impl fmt::Debug for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
