//! Flux's HelmRelease, as the Kustomizations of a repository deliver it.

mod catalog;
mod chart;
mod deliveries;
mod references;
#[cfg(test)]
mod tests;
mod variables;

use std::path::Path;

use sha2::{Digest, Sha256};
use values::{Node, Problem};

use super::overlays::Resource;
use super::repository::{at, is_set, some_text};
use super::{Declaration, Found, Given, Repository};
use crate::LayerKind;
use catalog::{Catalog, Delivery};
use variables::Variables;

const TOOL: &str = "Flux";
const MAX_RELEASE_NAME: usize = 53;

/// One HelmRelease of one delivery.
struct Release<'a> {
    repository: &'a Repository<'a>,
    catalog: &'a Catalog,
    delivery: &'a Delivery,
    resource: &'a Resource,
    /// With variables substituted.
    node: Node,
}

pub fn find(repository: &Repository, found: &mut Found) {
    let written = repository.resources("helm.toolkit.fluxcd.io", &["HelmRelease"], found);
    if written.is_empty() {
        return;
    }
    let catalog = &deliveries::follow(repository, found);
    for delivery in &catalog.deliveries {
        for resource in delivery.resources.iter().filter(|it| is_release(it)) {
            let node = Variables::of(catalog, delivery, resource).applied_to(resource);
            match (Release { repository, catalog, delivery, resource, node }).declaration() {
                Ok(declaration) => found.declarations.push(declaration),
                Err(problem) => found.unread.push(problem),
            }
        }
    }
    let nameless = written.iter().filter(|(_, it)| {
        at(it, "spec.chart").or(at(it, "spec.chartRef")).is_some()
            && at(it, "metadata.name").is_none()
    });
    found
        .unread
        .extend(nameless.map(|(_, it)| Problem::at(it.origin.key, "this HelmRelease has no name")));
}

fn is_release(resource: &Resource) -> bool {
    resource.kind == "HelmRelease" && resource.group == "helm.toolkit.fluxcd.io"
}

impl Release<'_> {
    fn declaration(&self) -> Result<Declaration, Problem> {
        let mut it = self.named();
        self.set_chart(&mut it)?;
        it.skips_schema = is_set(&self.node, "spec.install.disableSchemaValidation");

        let (inline, unresolved) = self.inline_values();
        let (below, above) = self.references(inline.as_ref(), &mut it);
        let doubts = self.resource.doubts_at(&["spec", "values"]).map(Given::Unknown);
        let refusal = self.resource.refusal.clone().map(|(place, why)| Given::Refused(place, why));
        let inline = inline.map(|values| self.with_parts(values));
        it.layers = refusal
            .into_iter()
            .chain(below)
            .chain(inline)
            .chain(unresolved)
            .chain(doubts)
            .chain(above)
            .collect();

        note_files(&mut it, self.resource);
        it.more_files.extend(self.delivery.files.iter().map(|file| file.to_path_buf()));
        Ok(it)
    }

    /// The text at `path`, unless a variable in it is not known.
    fn settled(&self, path: &str) -> Option<String> {
        some_text(&self.node, path).filter(|text| !text.contains("${"))
    }

    fn named(&self) -> Declaration {
        let name = self.settled("metadata.name").unwrap_or(self.resource.name().into());
        let target_namespace = self.settled("spec.targetNamespace");
        let release_name = self.settled("spec.releaseName").or_else(|| {
            let name = self.settled("metadata.name")?;
            Some(target_namespace.as_ref().map_or(name.clone(), |it| format!("{it}-{name}")))
        });

        // A kustomization above the file only collects it; one beside or below it is an overlay.
        let folders = self.resource.trail.iter().filter_map(|file| file.parent());
        let overlay = folders.rev().find(|folder| !self.resource.file.starts_with(folder));
        let is_named = |folder: &&Path| folder.parent().is_some_and(|it| it.ends_with("clusters"));
        let cluster = self.delivery.cluster.as_deref().and_then(|it| {
            it.ancestors().take_while(|it| *it != self.repository.root).find(is_named)
        });
        let name_of = |folder: &Path| Some(folder.file_name()?.to_string_lossy().into_owned());
        let environment = overlay.or(cluster).and_then(name_of).unwrap_or(name.clone());
        let declaring = self.delivery.files.first().unwrap_or(&self.resource.file);
        let folder = cluster.or(overlay).or(declaring.parent()).unwrap_or(self.repository.root);

        let mut it = Declaration::new(TOOL, self.resource.place, environment, folder.into());
        it.label = (it.environment != name).then(|| name.clone());
        it.release_name = release_name.map(shortened);
        it.namespace = target_namespace.or(self.settled("metadata.namespace"));
        for alias in
            [Some(name), it.release_name.clone(), cluster.and_then(name_of)].into_iter().flatten()
        {
            if alias != it.environment && !it.aliases.contains(&alias) {
                it.aliases.push(alias);
            }
        }
        it
    }

    /// With a layer for each of their keys that cannot be known.
    fn inline_values(&self) -> (Option<Node>, Vec<Given>) {
        let mut values = at(&self.resource.node, "spec.values").cloned();
        let variables = Variables::of(self.catalog, self.delivery, self.resource);
        let unknown = values.as_mut().map(|it| variables.substitute(it, &|_| false));
        (values, unknown.into_iter().flatten().map(Given::Unknown).collect())
    }

    fn with_parts(&self, values: Node) -> Given {
        if !values.is_map() {
            let reason = format!("`values` must be a map, not {}", values.described());
            return Given::Refused(values.origin.key, reason);
        }
        if self.resource.parts[1..].iter().all(|part| at(part, "spec.values").is_none()) {
            return Given::Values(LayerKind::Inline, values);
        }
        let parts = self.resource.parts.iter().filter_map(|part| at(part, "spec.values"));
        Given::Patched { values, parts: parts.filter(|it| it.is_map()).cloned().collect() }
    }
}

fn note_files(declaration: &mut Declaration, resource: &Resource) {
    let files = [&resource.file].into_iter().chain(&resource.trail).chain(&resource.more_files);
    declaration.more_files.extend(files.map(|file| file.to_path_buf()));
}

/// Flux ends a name that is too long for Helm with a part of its hash.
fn shortened(name: String) -> String {
    match name.get(..MAX_RELEASE_NAME - 13) {
        Some(start) if name.len() > MAX_RELEASE_NAME => {
            format!("{start}-{}", data_encoding::HEXLOWER.encode(&Sha256::digest(&name)[..6]))
        }
        _ => name,
    }
}
