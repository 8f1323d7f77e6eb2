//! Why an API server would refuse a manifest.

use values::{Node, Step, ValuePath};

use crate::{Matcher, Schemas, fields, names, served, services, text_at, workloads};

#[derive(Clone, Debug)]
pub struct Fault {
    pub flaw: Flaw,
    /// For a missing field, where it belongs.
    pub field: ValuePath,
    /// The field's key is wrong, not its value.
    pub is_in_key: bool,
    /// It never holds a value, which could be a secret.
    pub message: String,
    pub help: Option<String>,
    /// What could have been meant.
    pub candidates: Vec<String>,
    /// Why the cluster might accept it all the same.
    pub doubt: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    UnknownField,
    WrongType,
    NotAChoice,
    MissingField,
    OutOfRange,
    Pattern,
    Selector,
    MissingVolume,
    DuplicateContainer,
    Name,
    Label,
    CrdName,
    Removed,
    NotServed,
}

impl Fault {
    pub(crate) fn new(flaw: Flaw, field: &[Step], message: impl Into<String>) -> Fault {
        Fault {
            flaw,
            field: field.into(),
            is_in_key: false,
            message: message.into(),
            help: None,
            candidates: Vec::new(),
            doubt: None,
        }
    }
}

impl Schemas {
    /// What a cluster with Kubernetes 1.`minor` has against `manifest`.
    pub fn faults(&self, manifest: &Node, minor: u64, matches: Matcher) -> Vec<Fault> {
        let mut faults = self.faults_in_head(manifest, minor);
        let (api_version, kind) = (text_at(manifest, "apiVersion"), text_at(manifest, "kind"));
        if let Some(schema) = self.of(api_version, kind) {
            let is_newer = self.minor().is_some_and(|own| own < minor);
            let doubt = self.version_doubt(minor).filter(|_| is_newer);
            faults.extend(fields::faults(schema, manifest, doubt, matches));
            faults.extend(workloads::faults(manifest));
            faults.extend(services::faults(manifest));
        }
        faults
    }

    /// Those of the faults that lie in its `apiVersion`, `kind`, name and namespace.
    pub fn faults_in_head(&self, manifest: &Node, minor: u64) -> Vec<Fault> {
        match served::fault(self, manifest, minor) {
            Some(fault) => vec![fault],
            None => names::of_resource(self, manifest),
        }
    }

    pub(crate) fn version_doubt(&self, minor: u64) -> Option<String> {
        let own = self.minor().filter(|own| *own != minor)?;
        Some(format!("the schema is that of Kubernetes 1.{own}, and the target is 1.{minor}"))
    }
}
