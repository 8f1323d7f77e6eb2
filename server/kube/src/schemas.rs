//! All the kinds that one cluster serves.

use std::sync::Arc;

use values::{Node, Result};

use crate::openapi::{BUILT_IN, OpenApi};
use crate::{Crd, Schema, group_of};

#[derive(Clone)]
pub struct Schemas {
    pub(crate) openapi: Arc<OpenApi>,
    crds: Vec<Crd>,
}

impl Schemas {
    pub fn built_in() -> Schemas {
        Schemas { openapi: BUILT_IN.clone(), crds: Vec::new() }
    }

    /// From the output of `kubectl get --raw /openapi/v2`.
    pub fn from_openapi(document: &Node) -> Result<Schemas> {
        Ok(Schemas { openapi: Arc::new(OpenApi::read(document)?), crds: Vec::new() })
    }

    /// Of two CRDs for one kind, the one that was added first counts.
    pub fn add(&mut self, crd: Crd) {
        if self.crd(&crd.group, &crd.kind).is_none() {
            self.crds.push(crd);
        }
    }

    pub fn crd(&self, group: &str, kind: &str) -> Option<&Crd> {
        self.crds.iter().find(|crd| crd.group == group && crd.kind == kind)
    }

    /// Whether the OpenAPI document has the group, so that it takes no CRD.
    pub fn has_group_built_in(&self, group: &str) -> bool {
        self.openapi.kinds.keys().any(|(api_version, _)| group_of(api_version) == group)
    }

    /// The 34 of Kubernetes 1.34.
    pub fn minor(&self) -> Option<u64> {
        self.openapi.minor
    }

    /// The schema of a whole manifest.
    pub fn of(&self, api_version: &str, kind: &str) -> Option<Schema<'_>> {
        match self.crd(group_of(api_version), kind) {
            Some(crd) => {
                let root = crd.version(api_version)?.get("schema")?.get("openAPIV3Schema")?;
                Some(Schema::of_custom_resource(&self.openapi, root))
            }
            None => {
                let name = self.openapi.kinds.get(&(api_version.into(), kind.into()))?;
                Schema::named(&self.openapi, name)
            }
        }
    }

    /// Every `apiVersion` and `kind` that is served.
    pub fn kinds(&self) -> impl Iterator<Item = (&str, &str)> {
        let custom = self.crds.iter().flat_map(|crd| {
            crd.served.iter().map(|(api_version, _)| (api_version.as_str(), crd.kind.as_str()))
        });
        let own =
            self.openapi.kinds.keys().map(|(version, kind)| (version.as_str(), kind.as_str()));
        own.filter(|(version, kind)| self.crd(group_of(version), kind).is_none()).chain(custom)
    }

    pub fn is_cluster_wide(&self, api_version: &str, kind: &str) -> bool {
        match self.crd(group_of(api_version), kind) {
            Some(crd) => crd.is_cluster_wide,
            None => self.openapi.cluster_wide.contains(&(api_version.into(), kind.into())),
        }
    }
}
