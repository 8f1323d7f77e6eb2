//! A HelmRelease's chart, and the `valuesFiles` that take the place of its `values.yaml`.

use std::path::Path;

use values::{Node, Problem};

use super::catalog::{Located, Reference};
use super::variables::Variables;
use super::{Release, note_files};
use crate::declared::repository::{at, is_set, list, some_text, text};
use crate::declared::{Declaration, Given, Remote, Unknown};
use crate::sources::normalize;

impl Release<'_> {
    pub(super) fn set_chart(&self, it: &mut Declaration) -> Result<(), Problem> {
        let own = Located { delivery: self.delivery, resource: self.resource };
        if let Some(spec) = at(&self.node, "spec.chart.spec").filter(|it| at(it, "chart").is_some())
        {
            self.set_from_spec(spec, own, it);
            return Ok(());
        }
        let Some(reference) = at(&self.node, "spec.chartRef") else {
            let message =
                "this HelmRelease names no chart, and no kustomization uses it as a patch";
            return Err(Problem::at(self.resource.place, message));
        };
        match self.source(reference, own, it) {
            Some((source, spec)) if source.resource.kind == "HelmChart" => {
                self.set_from_spec(&spec, source, it);
            }
            Some((_, spec)) => {
                let url = text(&spec, "url");
                let (url, name) = url.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
                // A tag cannot hold the `+` of a version.
                let tag = || text(&spec, "ref.tag").replace('_', "+");
                let version = range(some_text(&spec, "ref.semver").unwrap_or_else(tag));
                let remote =
                    Remote { url: url.into(), name: name.into(), version, ..Remote::default() };
                self.repository.set_chart(it, remote);
            }
            None => {
                let remote = Remote { name: text(reference, "name"), ..Remote::default() };
                self.repository.set_chart(it, remote);
            }
        }
        Ok(())
    }

    /// With its `spec`.
    fn source(
        &self,
        reference: &Node,
        seeker: Located,
        it: &mut Declaration,
    ) -> Option<(Located<'_>, Node)> {
        let source = self.catalog.source(&Reference::new(reference, seeker.resource), seeker)?;
        note_files(it, source.resource);
        let variables = Variables::of(self.catalog, source.delivery, source.resource);
        Some((source, at(&variables.applied_to(source.resource), "spec")?.clone()))
    }

    /// `spec` is a HelmChart's, or the template for one.
    fn set_from_spec(&self, spec: &Node, holder: Located, it: &mut Declaration) {
        let source = at(spec, "sourceRef").and_then(|reference| self.source(reference, holder, it));
        let source = source.map_or(Node::empty_map(spec.origin), |it| it.1);
        let is_git = matches!(&*text(spec, "sourceRef.kind"), "GitRepository" | "Bucket");
        let url = some_text(&source, "url")
            .or_else(|| Some(format!("the bucket {}", some_text(&source, "bucketName")?)))
            .unwrap_or_default();
        let relative = |name: &str| {
            normalize(Path::new(name.trim_start_matches('/'))).to_string_lossy().replace('\\', "/")
        };
        let name = relative(&text(spec, "chart"));
        let version = match is_git {
            true => ["commit", "name", "semver", "tag", "branch"]
                .iter()
                .find_map(|field| some_text(&source, &format!("ref.{field}")))
                .unwrap_or_default(),
            false => range(text(spec, "version")),
        };
        let checkout = is_git.then(|| self.repository.checkout_of(&url, &name)).flatten();
        self.repository.set_chart(it, Remote { url, name, version, is_git });

        let may_be_missing = is_set(spec, "ignoreMissingValuesFiles");
        for file in at(spec, "valuesFile").into_iter().chain(list(spec, "valuesFiles")) {
            let place = file.origin.value_span();
            let name = relative(&file.as_text().map(|it| it.lossy()).unwrap_or_default());
            it.defaults.push(match &checkout {
                _ if name.contains("${") => {
                    Given::Unknown(Unknown::new(place, "a values file whose name holds a variable"))
                }
                Some(top) => {
                    Given::File { path: normalize(&top.join(name)), place, may_be_missing }
                }
                None if is_git => {
                    Given::Unknown(Unknown::new(place, format!("the source's {name}")))
                }
                None => Given::InChart { name, place, may_be_missing },
            });
        }
    }
}

/// Empty for the newest.
fn range(version: String) -> String {
    if matches!(&*version, "*" | "latest") { String::new() } else { version }
}
