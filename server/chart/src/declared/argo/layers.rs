//! One source's layers: value files, then inline values, then parameters.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use values::formats::set::{self, Flag};
use values::{Dialect, FileId, Node, Origin, Problem, ProblemKind, Span, Step, Text, ValuePath};

use super::application::Application;
use super::{build_environment, patch, paths};
use crate::LayerKind;
use crate::declared::repository::{at, is_set, list, text};
use crate::declared::{Declaration, Given, Unknown};
use crate::fields::mismatch;
use crate::sources::normalize;

pub struct Source<'a> {
    pub application: &'a Application<'a>,
    pub written: &'a Node,
    /// The `.argocd-source` files.
    pub overrides: &'a [Node],
    /// What the overrides make of it.
    pub merged: &'a Node,
    /// The top of the git repository that holds the chart, if that is here.
    pub checkout: Option<PathBuf>,
}

/// Where a name in `valueFiles` or `fileParameters` leads.
enum Location {
    Here(PathBuf),
    /// The top of a repository, and a pattern below it.
    Pattern(PathBuf, String),
    InChart(String),
    Unknown(String),
    Refused(String),
}

impl Source<'_> {
    pub fn add_layers(&self, release: &mut Declaration) {
        let refusal = self.misshapen();
        release.layers.extend(refusal.map(refused));
        self.add_value_files(release);
        self.add_inline(release);
        self.add_parameters(release);
    }

    /// The API server refuses these, and to guess what was meant would give wrong values.
    fn misshapen(&self) -> Option<Problem> {
        let helm = at(self.merged, "helm")?;
        let wrong = |holder: &Node, name: &str, wanted: &str| {
            let node = at(holder, name).filter(|it| it.described() != wanted)?;
            Some(mismatch(node, name, wanted))
        };
        let fields = [
            ("valueFiles", "a list"),
            ("values", "text"),
            ("valuesObject", "a map"),
            ("parameters", "a list"),
            ("fileParameters", "a list"),
            ("kubeVersion", "text"),
            ("ignoreMissingValueFiles", "a boolean"),
        ];
        let in_parameter = |it: &Node| match at(it, "name") {
            None => Some(Problem::at(it.origin.key, "this parameter has no `name`")),
            Some(_) => wrong(it, "value", "text"),
        };
        let in_file =
            |it: &Node| it.as_text().is_none().then(|| mismatch(it, "valueFiles[]", "text"));
        let mut parameters = list(helm, "parameters").iter().chain(list(helm, "fileParameters"));
        wrong(self.merged, "helm", "a map")
            .or_else(|| fields.iter().find_map(|(name, wanted)| wrong(helm, name, wanted)))
            .or_else(|| list(helm, "valueFiles").iter().find_map(in_file))
            .or_else(|| parameters.find_map(in_parameter))
    }

    fn add_value_files(&self, release: &mut Declaration) {
        let may_be_missing = is_set(self.merged, "helm.ignoreMissingValueFiles");
        let locate = |it: &Node| {
            Some((it.origin.value_span(), self.locate(&it.as_text()?.lossy(), release)))
        };
        let files = Vec::from_iter(list(self.merged, "helm.valueFiles").iter().filter_map(locate));
        // A file counts once: where it is first named outright, or else where a pattern first finds it.
        let named = FxHashSet::from_iter(files.iter().filter_map(|(_, it)| match it {
            Location::Here(path) => Some(path.clone()),
            _ => None,
        }));
        let mut seen = FxHashSet::default();
        for (place, location) in files {
            let mut file = |path: PathBuf| {
                seen.insert(path.clone()).then_some(Given::File { path, place, may_be_missing })
            };
            let layers = &mut release.layers;
            match location {
                Location::Here(path) => layers.extend(file(path)),
                Location::Pattern(top, pattern) => {
                    let found =
                        paths::value_files(self.application.repository.sources, &top, &pattern);
                    if found.is_empty() && !may_be_missing {
                        layers.push(Given::Refused(place, format!("no file matches {pattern}")));
                    }
                    let found = found.iter().map(|it| top.join(it));
                    layers.extend(found.filter(|it| !named.contains(it)).filter_map(file));
                }
                Location::InChart(name) => {
                    let is_new = seen.insert(name.clone().into());
                    layers.extend(is_new.then_some(Given::InChart { name, place, may_be_missing }))
                }
                Location::Unknown(what) => layers.push(Given::Unknown(Unknown::new(place, what))),
                Location::Refused(reason) => layers.push(Given::Refused(place, reason)),
            }
        }
    }

    fn add_inline(&self, release: &mut Declaration) {
        let block = at(self.merged, "helm.values")
            .filter(|it| it.as_text().is_some_and(|text| !text.trim_ascii().is_empty()));
        match (at(self.merged, "helm.valuesObject"), block) {
            (Some(object), dead) => {
                // A layer lies in one file, so each file's share is a layer.
                let holders = [self.written].into_iter().chain(self.overrides);
                let shares = holders.filter_map(|it| at(it, "helm.valuesObject"));
                let shares = shares.filter(|it| it.is_map()).map(|it| patch::left_in(object, it));
                release.layers.extend(shares.map(|it| Given::Values(LayerKind::Inline, it)));
                release.warnings.extend(dead.map(|dead| {
                    let message = "Argo CD ignores `values` where there is `valuesObject`";
                    Problem::at(dead.origin.key, message)
                        .related(object.origin.key, "only this counts")
                        .help("move these values into `valuesObject`")
                        .of_kind(ProblemKind::IgnoredValues)
                }));
            }
            (None, Some(block)) => {
                release.layers.push(match self.application.filled_values.get(&block.origin) {
                    Some(Ok(values)) => Given::Values(LayerKind::Inline, values.clone()),
                    Some(Err(problem)) => refused(problem.clone()),
                    None => self.application.repository.inline(LayerKind::Inline, block),
                })
            }
            (None, None) => {}
        }
    }

    /// Helm applies every `--set`, then every `--set-string`, then every `--set-file`.
    fn add_parameters(&self, release: &mut Declaration) {
        let flagged = |it| (if is_set(it, "forceString") { Flag::String } else { Flag::Typed }, it);
        let mut all = Vec::from_iter(list(self.merged, "helm.parameters").iter().map(flagged));
        all.extend(list(self.merged, "helm.fileParameters").iter().map(|it| (Flag::File, it)));
        all.sort_by_key(|(flag, _)| *flag);
        for (flag, parameter) in all {
            let Some(name) = at(parameter, "name").map(|it| it.origin.value_span()) else {
                continue;
            };
            let (key, field) =
                (text(parameter, "name"), if flag == Flag::File { "path" } else { "value" });
            let value = at(parameter, field).map_or(name, |it| it.origin.value_span());
            let assign = |text: String| {
                let text = format!("{key}={text}");
                Given::Assignment { kind: LayerKind::Parameter, flag, text, name, value }
            };
            let unknown = |what: String| {
                Given::Unknown(Unknown { keys: vec![key_of(&key)], ..Unknown::new(name, what) })
            };
            let written = text(parameter, field);
            if flag != Flag::File {
                release.layers.push(match self.expand(&written) {
                    Some(value) => assign(escape_commas(&value)),
                    None => {
                        unknown(format!("the parameter {key}, which holds the synced revision"))
                    }
                });
                continue;
            }
            let path = match self.locate(&written, release) {
                Location::Here(path) => Ok(path),
                Location::Pattern(top, name) => Ok(top.join(name)),
                Location::InChart(name)
                    if self.application.repository.sources.is_folder(&release.chart) =>
                {
                    Ok(release.chart.join(name))
                }
                Location::InChart(name) => Err(unknown(format!("the chart's {name}"))),
                Location::Unknown(what) => Err(unknown(what)),
                Location::Refused(reason) => Err(Given::Refused(value, reason)),
            };
            release.more_files.extend(path.iter().cloned());
            let read = |path: PathBuf| {
                assign(path.to_string_lossy().replace('\\', r"\\").replace(',', r"\,"))
            };
            release.layers.push(path.map_or_else(|given| given, read));
        }
    }

    fn expand(&self, text: &str) -> Option<String> {
        build_environment::expand(text, self.application, self.written)
    }

    fn locate(&self, written: &str, release: &Declaration) -> Location {
        let has_references = !self.application.several_sources().is_empty();
        let reference = written.strip_prefix('$').filter(|_| has_references);
        let reference = reference.map(|it| it.split_once('/').unwrap_or((it, "")));
        let Some(name) = self.expand(reference.map_or(written, |(_, rest)| rest)) else {
            return Location::Unknown("a file that is named after the synced revision".into());
        };
        if let Some((reference, _)) = reference {
            return self.in_reference(reference, name.trim_start_matches('/'));
        }
        // A URL may hold a password or a token, so only its scheme is told.
        if let Some((scheme, _)) = name.split_once("://").filter(|(it, _)| !it.contains('/')) {
            return Location::Unknown(format!("a file that is fetched with {scheme}"));
        }
        let is_git = text(self.written, "chart").is_empty() && text(self.written, "path") != ".";
        match (&self.checkout, name.strip_prefix('/')) {
            (Some(top), Some(name)) => below(top, top, name),
            (Some(top), None) => below(top, &release.chart, &name),
            (None, from_top) => {
                match below(Path::new("/chart"), Path::new("/chart"), from_top.unwrap_or(&name)) {
                    Location::Here(path) if !is_git || from_top.is_none() => {
                        Location::InChart(paths::relative(Path::new("/chart"), &path))
                    }
                    Location::Refused(reason) if !is_git => Location::Refused(reason),
                    _ => Location::Unknown(format!("{name} in the chart's repository")),
                }
            }
        }
    }

    fn in_reference(&self, reference: &str, name: &str) -> Location {
        let mut sources = self.application.several_sources().iter();
        let Some(source) = sources.find(|it| text(it, "ref") == reference) else {
            return Location::Refused(format!("no source has `ref: {reference}`"));
        };
        if !text(source, "chart").is_empty() {
            return Location::Refused(format!("`ref: {reference}` is on a source with a `chart`"));
        }
        // A file that is missing says nothing, so its folder and its fellows are tried too.
        let (url, start) = (text(source, "repoURL"), format!("${reference}/"));
        let fellows = list(self.merged, "helm.valueFiles").iter().filter_map(Node::as_text);
        let fellows = fellows.filter_map(|it| it.lossy().strip_prefix(&start).map(String::from));
        let folder = paths::fixed_part(name.rsplit_once('/').map_or("", |(folder, _)| folder));
        let signs = [name.into(), folder.into(), text(source, "path")].into_iter().chain(fellows);
        let mut signs = signs.filter(|it| !matches!(&**it, "" | "."));
        match signs.find_map(|it| self.application.repository.checkout_of(&url, &it)) {
            Some(top) => below(&top, &top, name),
            None => Location::Unknown(format!("{name} in the repository of `ref: {reference}`")),
        }
    }
}

fn below(top: &Path, folder: &Path, name: &str) -> Location {
    match normalize(&folder.join(name)) {
        path if !path.starts_with(top) => {
            Location::Refused(format!("Argo CD refuses {name}, which lies outside the repository"))
        }
        path if paths::is_pattern(name) => {
            Location::Pattern(top.into(), paths::relative(top, &path))
        }
        path => Location::Here(path),
    }
}

fn refused(problem: Problem) -> Given {
    Given::Refused(problem.span.unwrap_or(Span::NONE), problem.message.clone())
}

/// Argo CD leaves a list such as `{a,b}` alone, and a comma that is escaped already.
fn escape_commas(value: &str) -> String {
    match value.starts_with('{') && value.ends_with('}') {
        true => value.into(),
        false => value.replace(r"\,", ",").replace(',', r"\,"),
    }
}

/// The keys that a parameter's name spells, up to the first list.
fn key_of(name: &str) -> ValuePath {
    let (mut values, text) = (Node::empty_map(Origin::NONE), format!("{name}="));
    let read = &mut |_: &str| Ok(Text::EMPTY);
    _ = set::apply(&mut values, Flag::String, FileId::NONE, &text, Dialect::HELM_4, read);
    let steps = std::iter::successors(values.entries().first(), |(_, it)| it.entries().first());
    ValuePath(steps.map(|(key, _)| Step::key(key)).collect())
}
