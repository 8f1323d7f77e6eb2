//! The cluster that a target is meant for: its version, its schemas and its CRDs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use chart::sources::{EntryKind, File};
use chart::workspace::{root_for, scan};
use chart::{Resolved, Sources, Target};
use kube::{Crd, Schemas, group_of};
use values::formats::{json, yaml};
use values::{Node, Problem, Result, Span};

use crate::Snapshot;
use crate::manifests::manifests;
use crate::symbol::LENIENT;

/// The 34 of Kubernetes 1.34. Unless the user names a version, it is Helm's default.
pub fn minor_version(snapshot: &Snapshot, target: &Target) -> u64 {
    let options = snapshot.options(target);
    let named = [&options.kube_version, &target.environment.kube_version].into_iter().flatten();
    let default = options.helm.capabilities.kube_version;
    named.map(String::as_str).chain([default]).find_map(kube::minor_of).unwrap_or_default()
}

/// A target's schemas, with the CRDs that serve these `apiVersion`s. CRD files are large and may lie
/// anywhere, so none is read for a group of Kubernetes' own.
pub fn schemas(snapshot: &Snapshot, target: &Target, api_versions: &[&str]) -> Schemas {
    let sources = &snapshot.sources;
    let saved = target.environment.openapi.as_ref().and_then(|path| saved(sources, path).ok());
    let mut schemas = saved.unwrap_or_else(Schemas::built_in);
    let mut groups: Vec<&str> = api_versions.iter().map(|version| group_of(version)).collect();
    groups.sort_unstable();
    groups.dedup();
    let built_in = Schemas::built_in();
    groups.retain(|group| group.contains('.') && !built_in.has_group_built_in(group));
    if groups.is_empty() {
        return schemas;
    }

    // The first CRD of a kind counts, so the order is from what surely gets installed to what may.
    let rendered = manifests(snapshot, target);
    rendered
        .iter()
        .flat_map(|manifest| Crd::all_in(&manifest.node))
        .for_each(|crd| schemas.add(crd));
    let own = snapshot.resolve(target).map(|resolved| crd_files(sources, &resolved));
    let configured = configured_files(sources, target).into_iter().flatten();
    let mut files: Vec<_> = own.unwrap_or_default().into_iter().chain(configured).collect();
    let named = files.len();
    let root =
        snapshot.workspaces(&target.chart).ok().and_then(|all| Some(all.first()?.root.clone()));
    let root = root.unwrap_or_else(|| root_for(sources, &target.chart, None));
    files.extend(in_workspace(sources, &root).iter().cloned());
    let known = schemas.clone();
    for (position, file) in files.iter().enumerate() {
        // A saved document tells what the cluster has, which a file that merely lies around does not.
        let is_wanted = |group: &&str| {
            (position < named || !known.has_group_built_in(group))
                && file.text().contains_str(group)
        };
        if groups.iter().any(is_wanted) {
            let stored = stored(sources, file);
            stored.iter().flatten().flat_map(Crd::all_in).for_each(|crd| schemas.add(crd));
        }
    }
    schemas
}

/// Reads the built-in schemas ahead of their first use.
pub fn prepare_schemas() {
    Schemas::built_in();
}

/// The files that the configuration lists as `crds`.
pub fn configured_files(sources: &Sources, target: &Target) -> Vec<Result<Arc<File>>> {
    let paths = target.environment.crds.iter().flat_map(|path| files_under(sources, path));
    paths.map(|path| sources.read(&path)).collect()
}

/// The schemas in a saved OpenAPI document.
pub fn saved(sources: &Sources, path: &Path) -> Result<Schemas> {
    sources.memo(&format!("{path:?}"), |sources| {
        let file = sources.read(path)?;
        Schemas::from_openapi(&json::read(file.id, file.text())?)
            .map_err(|problem| problem.or_at(Span::start_of(file.id)))
    })
}

/// The files in `crds/` of a chart and of those subcharts that are on.
pub fn crd_files(sources: &Sources, resolved: &Resolved) -> Vec<Arc<File>> {
    let files = chart::render::manifests::crds(&resolved.tree);
    files.into_iter().filter_map(|(_, file)| file.read(sources).ok()).collect()
}

/// The documents of a file, or why one is no manifest.
pub fn stored(sources: &Sources, file: &Arc<File>) -> Arc<Vec<Result<Node>>> {
    sources.memo_in_turn(&format!("{:?} {:?}", file.path, file.id), |sources| {
        // The result lasts as long as the file, or the archive that holds it, stays the same.
        _ = file.path.ancestors().find(|path| sources.is_file(path)).map(|path| sources.read(path));
        let as_manifest = |node: Node| match node.is_map() {
            true => Ok(node),
            false => Err(Problem::at(
                node.origin.value_span(),
                format!("this is {}, not a manifest", node.described()),
            )),
        };
        let documents = yaml::read_documents(file.id, file.text(), LENIENT).into_iter();
        Arc::new(documents.map(|document| document.and_then(as_manifest)).collect())
    })
}

/// The files that hold CRDs, in any chart's `crds/` or outside the charts.
fn in_workspace(sources: &Sources, root: &Path) -> Arc<Vec<Arc<File>>> {
    sources.memo_in_turn(&format!("CRDs in {root:?}"), |sources| {
        let found = scan(sources, root);
        let in_charts =
            found.charts.iter().flat_map(|chart| files_under(sources, &chart.join("crds")));
        let files = in_charts.chain(found.yaml_files).filter_map(|path| sources.read(&path).ok());
        Arc::new(files.filter(|file| file.text().contains_str(Crd::KIND)).collect())
    })
}

/// A file itself, or the YAML and JSON files below a folder.
fn files_under(sources: &Sources, path: &Path) -> Vec<PathBuf> {
    if !sources.is_folder(path) {
        return vec![path.into()];
    }
    let entries = sources.list(path).unwrap_or_default();
    let wanted = entries.iter().filter(|entry| match entry.kind {
        // A link may lead in a circle.
        EntryKind::Folder => !entry.is_link,
        _ => [".yaml", ".yml", ".json"]
            .iter()
            .any(|end| entry.name.as_encoded_bytes().ends_with_str(end)),
    });
    wanted.flat_map(|entry| files_under(sources, &path.join(&entry.name))).collect()
}
