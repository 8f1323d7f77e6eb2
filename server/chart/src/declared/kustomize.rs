//! Kustomize's `helmCharts`, and the generator that it is short for.

mod inline_merge;
mod lineage;
#[cfg(test)]
mod tests;
mod values_of;

use std::path::Path;

use bstr::ByteSlice;
use values::{Content, Node, Problem, ProblemKind, Result};

use super::{Declaration, Found, Given, Remote, Repository, name_of};
use crate::Metadata;
use crate::fields::{Fields, mismatch};
use crate::metadata::satisfies;
use crate::sources::normalize;
use lineage::Lineage;

const FILE_NAMES: [&str; 2] = ["kustomization.yaml", "kustomization.yml"];
const GENERATOR: &str = "HelmChartInflationGenerator";
#[rustfmt::skip]
const ENTRY_KEYS: &[&str] = &[
    "name", "version", "repo", "releaseName", "namespace", "additionalValuesFiles", "valuesFile",
    "valuesInline", "valuesMerge", "includeCRDs", "skipHooks", "apiVersions", "kubeVersion",
    "nameTemplate", "skipTests", "debug", "devel",
];

pub fn find(repository: &Repository, found: &mut Found) {
    let is_kustomization = |path: &&Path| FILE_NAMES.iter().any(|name| path.ends_with(name));
    let files = Vec::from_iter(repository.files.iter().map(|it| &**it).filter(is_kustomization));
    let mut lineage = None;
    for file in &files {
        let declarations = declared_in(repository, file, found).unwrap_or_else(|problem| {
            found.unread.push(problem.of_kind(ProblemKind::BrokenDeclaration));
            Vec::new()
        });
        if declarations.is_empty() {
            continue;
        }
        let lineage = lineage.get_or_insert_with(|| Lineage::of(repository, &files));
        for overlay in lineage.overlays_of(file) {
            let folder = overlay.file.parent().unwrap_or(repository.root);
            for own in &declarations {
                let mut it = own.clone();
                (it.environment, it.folder) = (name_of(folder), folder.into());
                it.namespace = it.namespace.or(overlay.namespace.clone());
                it.more_files.extend([file, overlay.file].map(Path::to_path_buf));
                found.declarations.push(it);
            }
        }
    }
}

/// The releases of one kustomization, before any overlay has a say.
fn declared_in(
    repository: &Repository,
    file: &Path,
    found: &mut Found,
) -> Result<Vec<Declaration>> {
    let mentions = |path: &Path, word: &str| {
        repository.sources.read(path).is_ok_and(|file| file.text().contains_str(word))
    };
    let has_charts = mentions(file, "helmChart");
    if !has_charts && !mentions(file, "generators") {
        return Ok(Vec::new());
    }
    let documents = repository.documents(file);
    let (top, folder) = match documents.first() {
        Some(Ok(top)) => (Fields(top), file.parent().unwrap_or(repository.root)),
        Some(Err(problem)) if has_charts => return Err(problem.clone()),
        _ => return Ok(Vec::new()),
    };
    found.unread.extend(top.get("helmChartInflationGenerator").map(|old| {
        Problem::at(old.origin.key, "the deprecated `helmChartInflationGenerator` is not read")
            .help("write it as `helmCharts`")
    }));

    let mut entries = Vec::new();
    let home = top.map("helmGlobals")?.map(|it| it.text("chartHome")).transpose()?;
    for entry in top.list("helmCharts")?.unwrap_or_default() {
        entries.push((entry.clone(), home.clone().unwrap_or_default(), true));
    }
    let generators = top.get("generators").and_then(Node::as_list).unwrap_or_default();
    let paths = generators.iter().filter_map(|it| Some(folder.join(&*it.as_text()?.lossy())));
    for path in paths.map(|path| normalize(&path)).filter(|path| mentions(path, GENERATOR)) {
        for document in repository.documents(&path).iter() {
            let generator = Fields(document.as_ref().map_err(Problem::clone)?);
            if generator.text("kind")? == GENERATOR {
                entries.push((generator.0.clone(), generator.text("chartHome")?, false));
            }
        }
    }
    let mut declarations = Vec::new();
    for (entry, home, is_short) in &entries {
        match declaration(repository, folder, home, entry, *is_short) {
            Ok(it) => declarations.push(it),
            Err(problem) => found.unread.push(problem.of_kind(ProblemKind::BrokenDeclaration)),
        }
    }
    Ok(declarations)
}

fn declaration(
    repository: &Repository,
    folder: &Path,
    chart_home: &str,
    entry: &Node,
    is_short: bool,
) -> Result<Declaration> {
    let entry = Fields::of(entry, "an entry of helmCharts")?;
    let name = text(entry, "name")?
        .ok_or_else(|| Problem::at(entry.span("name"), "this chart has no `name`"))?;
    let mut it = Declaration::new("Kustomize", entry.span("name"), name_of(folder), folder.into());

    let (repo, version) = (text(entry, "repo")?, text(entry, "version")?);
    let mut home = folder.join(if chart_home.is_empty() { "charts" } else { chart_home });
    if let (Some(_), Some(version)) = (&repo, &version) {
        home.push(format!("{name}-{version}"));
    }
    let unpacked = normalize(&home.join(&name));
    match repo.filter(|_| !repository.sources.is_folder(&unpacked)) {
        Some(url) => {
            let (name, version) = (name.clone(), version.unwrap_or_default());
            repository.set_chart(&mut it, Remote { url, name, version, is_git: false });
        }
        None => {
            it.chart.clone_from(&unpacked);
            it.warnings
                .extend(version.and_then(|it| other_version(repository, entry, &unpacked, &it)));
        }
    }

    let (own_name, template) = (text(entry, "releaseName")?, text(entry, "nameTemplate")?);
    if template.as_ref().is_some_and(|it| it.contains("{{")) {
        let message =
            "`nameTemplate` is not evaluated, so the release is called `release-name` here";
        let note = Problem::at(entry.span("nameTemplate"), message);
        it.warnings.push(note.of_kind(ProblemKind::UnreadDeclaration));
    }
    let release = own_name.clone().or(template.clone().filter(|it| !it.contains("{{")));
    let label = release.clone().unwrap_or_else(|| name_of(&unpacked));
    it.aliases = vec![label.clone(), it.environment.clone()];
    it.label = Some(label);
    it.release_name = release.or(Some("release-name".into()));
    it.namespace = text(entry, "namespace")?;
    it.kube_version = text(entry, "kubeVersion")?;
    it.api_versions = entry.texts("apiVersions")?.unwrap_or_default();

    values_of::add(repository, &mut it, entry, folder, &unpacked)?;
    if own_name.is_some() && template.is_some() {
        let reason = "Helm refuses `nameTemplate` beside `releaseName`".into();
        it.layers.push(Given::Refused(entry.span("nameTemplate"), reason));
    }
    if is_short && let Err(problem) = entry.refuse_unknown(ENTRY_KEYS) {
        let help = problem.help.as_deref().unwrap_or_default();
        let reason = format!("Kustomize refuses the {}; {help}", problem.message);
        it.layers.push(Given::Refused(problem.span.unwrap_or(it.place), reason));
    }
    Ok(it)
}

/// Kustomize takes the folder that is there, whatever it holds.
fn other_version(
    repository: &Repository,
    entry: Fields,
    chart: &Path,
    wanted: &str,
) -> Option<Problem> {
    let here = &Metadata::of_folder(repository.sources, chart).ok()?.version;
    let shown = repository.sources.display(chart);
    let message = format!("Kustomize ignores this version and uses {here}, which is in {shown}");
    let problem = Problem::at(entry.span("version"), message).of_kind(ProblemKind::IgnoredValues);
    (!satisfies(here, wanted)).then_some(problem)
}

/// Kustomize takes no number for text, so `1.30` needs quotes.
fn text(fields: Fields, name: &str) -> Result<Option<String>> {
    match fields.get(name) {
        None => Ok(None),
        Some(Node { content: Content::Str(text), .. }) => {
            Ok(Some(text.to_string()).filter(|text| !text.is_empty()))
        }
        Some(other) => Err(mismatch(other, name, "text")),
    }
}
