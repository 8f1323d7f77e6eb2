//! Everything that differs between the tools we match. Code asks for a switch, never for a version.

use std::fmt;

pub struct Dialect {
    pub name: &'static str,

    // Reading values.
    /// A values file's documents are split at `---` lines and merged; otherwise the first is read.
    pub merges_documents: bool,
    /// `--set-json` also takes a whole object.
    pub set_json_takes_object: bool,

    // Templates.
    /// What `typeOf .Values` gives.
    pub values_type: &'static str,
    pub missing_functions: &'static [&'static str],
    /// `fromToml` reads TOML 1.1, and `toToml` writes large and small floats with an exponent.
    pub newer_toml: bool,
}

impl Dialect {
    pub const HELM_4: &Dialect = &Dialect {
        name: "Helm 4",
        merges_documents: true,
        set_json_takes_object: true,
        values_type: "common.Values",
        missing_functions: &[],
        newer_toml: true,
    };

    pub const HELM_3: &Dialect = &Dialect {
        name: "Helm 3",
        merges_documents: false,
        set_json_takes_object: false,
        values_type: "chartutil.Values",
        missing_functions: &["mustToYaml", "mustToToml"],
        newer_toml: false,
    };

    /// atdtool embeds Helm 3. Its instances get every function all the same.
    pub const ATDTOOL: &Dialect =
        &Dialect { name: "atdtool", missing_functions: &[], ..*Dialect::HELM_3 };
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
