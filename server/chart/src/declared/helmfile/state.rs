//! Loads one helmfile for one environment: its parts, its bases and its own values.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use values::{Origin, Problem, Result, Span};

use super::files;
use super::partial::{Doubt, Partial};
use super::rendering::{Failure, Reader, Scope, documents};
use crate::Sources;
use crate::sources::File;

pub const DEFAULT: &str = "default";

/// Maps that count as one, lowest first: their lists are joined, and the last scalar wins.
#[derive(Clone, Default)]
pub struct Merged(pub Vec<Partial>);

impl Merged {
    /// The field in each map that has it, or could have it.
    pub fn all(&self, field: &str) -> Merged {
        let fields = self.0.iter().map(|it| it.get(field));
        Merged(fields.filter(|it| !it.node.is_null() || !it.doubts.is_empty()).collect())
    }

    pub fn last(&self, field: &str) -> Partial {
        let mut all = self.all(field).0;
        let set = all.iter().rposition(|it| !it.text().is_empty());
        set.map(|position| all.swap_remove(position)).or_else(|| all.pop()).unwrap_or_default()
    }

    pub fn items(&self, field: &str) -> Vec<Partial> {
        self.all(field).0.iter().flat_map(Partial::items).collect()
    }

    /// Why a list could have other items.
    pub fn doubt(&self, field: &str) -> Option<Doubt> {
        self.all(field).0.iter().find_map(|it| it.own_doubt().cloned())
    }

    pub fn entries(&self, field: &str) -> BTreeMap<String, Partial> {
        let entries = |map: &Partial| {
            let names = map.node.entries().iter().map(|(name, _)| name.to_string());
            Vec::from_iter(names.map(|name| (name.clone(), map.get(&name))))
        };
        self.all(field).0.iter().flat_map(entries).collect()
    }

    /// Adds a later part of the file, whose lists replace those before.
    fn follow_with(&mut self, part: Merged) {
        let entries = part.0.iter().flat_map(|it| it.node.entries());
        for (field, _) in entries.filter(|(_, it)| it.as_list().is_some_and(|it| !it.is_empty())) {
            for table in self.0.iter_mut().filter_map(|it| it.node.as_table_mut()) {
                table.remove(field);
            }
        }
        self.0.extend(part.0);
    }
}

pub struct State {
    pub spec: Merged,
    pub scope: Scope,
}

pub struct Loader<'a> {
    pub sources: &'a Sources,
    /// That of the helmfile. Paths in its bases count from here too.
    pub folder: &'a Path,
    /// What a parent helmfile passes down, which beats the environment's values.
    pub overrides: Option<&'a Partial>,
    /// These three are also of use when loading fails.
    pub environments: BTreeSet<String>,
    pub bases: Vec<PathBuf>,
    pub notes: Vec<Problem>,
    /// The files that the environment's values come from.
    pub values_files: Vec<PathBuf>,
}

impl<'a> Loader<'a> {
    pub fn new(sources: &'a Sources, path: &'a Path, overrides: Option<&'a Partial>) -> Loader<'a> {
        let folder = path.parent().unwrap_or(path);
        let (environments, bases, notes, values_files) = Default::default();
        Loader { sources, folder, overrides, environments, bases, notes, values_files }
    }

    /// Gives none if the helmfile lacks the environment, so that helmfile passes over it.
    pub fn load(&mut self, path: &Path, scope: Scope) -> Result<Option<State>, Failure> {
        let state = self.file(path, scope, false)?;
        let is_open = self.environments.is_empty() && self.overrides.is_some();
        let name = &state.scope.environment;
        Ok((name == DEFAULT || self.environments.contains(name) || is_open).then_some(state))
    }

    fn file(&mut self, path: &Path, mut scope: Scope, is_base: bool) -> Result<State, Failure> {
        let file = self.sources.read(path)?;
        let mut is_template = files::is_template(path);
        if !is_template && is_old_template(&file) {
            is_template = true;
            let message =
                "helmfile 1 renders only `.gotmpl` files, so this is read as by helmfile 0";
            let note = Problem::at(Span::start_of(file.id), message);
            self.notes.push(note.help("add `.gotmpl` to the file's name"));
        }
        let mut spec = Merged::default();
        for range in parts(file.text()) {
            scope.values = self.overridden(&scope.values);
            let own = Merged(self.part(&file, range, is_template.then_some(&scope))?);
            let mut part = Merged::default();
            for entry in own.items("bases") {
                if is_base {
                    return Err(
                        Problem::at(entry.place(), "helmfile refuses `bases` in a base").into()
                    );
                }
                let (paths, doubt) =
                    files::named(self.sources, self.folder, &entry, &Partial::default())?;
                part.0.extend(doubt.as_ref().map(Partial::anything));
                for path in paths {
                    self.bases.push(path.clone());
                    part.0.extend(self.file(&path, scope.clone(), true)?.spec.0);
                }
            }
            part.0.extend(own.0);
            self.environments.extend(part.entries("environments").into_keys());
            scope = self.with_values(&part, scope)?;
            spec.follow_with(part);
            let name = &scope.environment;
            if !is_base
                && name != DEFAULT
                && !self.environments.is_empty()
                && !self.environments.contains(name)
            {
                break;
            }
        }
        Ok(State { spec, scope })
    }

    fn part(
        &self,
        file: &File,
        range: Range<usize>,
        scope: Option<&Scope>,
    ) -> Result<Vec<Partial>, Failure> {
        let all = match scope {
            Some(it) => it.render_part(self.sources, self.folder, file, range, Reader::Helmfile)?,
            None => plain_part(file, range)?,
        };
        all.iter().try_for_each(check_shape)?;
        Ok(all)
    }

    fn overridden(&self, values: &Partial) -> Partial {
        self.overrides.map_or(values.clone(), |overrides| values.overlaid(overrides))
    }

    fn with_values(&mut self, part: &Merged, before: Scope) -> Result<Scope> {
        let environment = part.all("environments").all(&before.environment);
        let handler = environment.last("missingFileHandler");
        let mut own = self.values(&environment, &handler, &before)?;
        let handler =
            if handler.text().is_empty() { part.last("missingFileHandler") } else { handler };
        for entry in environment.items("secrets") {
            let (paths, doubt) = files::named(self.sources, self.folder, &entry, &handler)?;
            let secrets =
                paths.iter().map(|path| files::secrets(self.sources, path, entry.place()));
            own = secrets
                .chain(doubt.as_ref().map(Partial::anything))
                .fold(own, |all, it| all.overlaid(&it));
            self.values_files.extend(paths);
        }
        let defaults = self.values(part, &Partial::default(), &before)?;
        let kube_context = environment.last("kubeContext").known_text();
        Ok(Scope {
            defaults: before.defaults.overlaid(&defaults),
            values: self.overridden(&before.values.overlaid(&own)),
            kube_context: kube_context.unwrap_or(before.kube_context.clone()),
            ..before
        })
    }

    /// Merges the entries under `values` in `holder`.
    pub fn values(&mut self, holder: &Merged, handler: &Partial, scope: &Scope) -> Result<Partial> {
        let mut layers = Vec::new();
        for entry in holder.items("values") {
            if entry.node.is_map() {
                layers.push(entry);
                continue;
            }
            let (paths, doubt) = files::named(self.sources, self.folder, &entry, handler)?;
            for path in paths {
                layers.push(match path.extension().is_some_and(|it| it == "hcl") {
                    true => Partial::anything(&Doubt::new(entry.place(), "values written in HCL")),
                    false => files::values(self.sources, scope, &path, Reader::Helmfile)?,
                });
                self.values_files.push(path);
            }
            layers.extend(doubt.as_ref().map(Partial::anything));
        }
        if holder.last("mergeStrategy").text() == "fallback" {
            layers.reverse();
        }
        layers.extend(holder.doubt("values").as_ref().map(Partial::anything));
        Ok(layers.iter().fold(Partial::default(), |all, it| all.overlaid(it)))
    }
}

/// helmfile cuts a file at each line `---` before it renders anything.
fn parts(text: &[u8]) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut at) = (Vec::new(), 0, 0);
    for line in text.lines_with_terminator() {
        if at > start && matches!(line, b"---\n" | b"---\r\n") {
            parts.push(start..at);
            start = at + line.len();
        }
        at += line.len();
    }
    parts.push(start..text.len());
    parts
}

/// Whether a plain file makes sense only once it is rendered.
fn is_old_template(file: &File) -> bool {
    let text = file.text();
    let mut lines = text.lines().filter(|line| !line.trim_start().starts_with(b"#"));
    // Under these two fields, an escaped action may be meant for the chart's `tpl`.
    let renders_values = text.contains_str("valuesTemplate") || text.contains_str("setTemplate");
    if !renders_values && lines.clone().any(|line| line.contains_str("{{`{{")) {
        return true;
    }
    let has_bare_action = |line: &[u8]| {
        let before = line.split_once_str("{{").map(|(before, _)| before);
        before.is_some_and(|it| it.find_byteset("\"'#").is_none())
    };
    lines.any(has_bare_action)
        && parts(text).into_iter().any(|range| plain_part(file, range).is_err())
}

fn plain_part(file: &File, range: Range<usize>) -> Result<Vec<Partial>> {
    let by = range.start as u32;
    let moved = |span: Span| Span { start: span.start + by, end: span.end + by, ..span };
    let read =
        documents(file.id, &file.text()[range], Reader::Helmfile).into_iter().map(|document| {
            let mut node = document.map_err(|problem| {
                Problem::at(problem.span.map_or(Span::start_of(file.id), moved), &problem.message)
            })?;
            node.relocate(&|Origin { key, value, route }| {
                let route = match route {
                    values::Route::Direct => route,
                    values::Route::Alias(at) => values::Route::Alias(at + by),
                    values::Route::MergeKey(at) => values::Route::MergeKey(at + by),
                };
                Origin { key: moved(key), value: (value.0 + by, value.1 + by), route }
            });
            Ok(node.into())
        });
    read.collect()
}

/// What has the wrong shape would otherwise count as empty.
fn check_shape(document: &Partial) -> Result<()> {
    let check = |it: &Partial, name: &str, wanted: &str| {
        let fits = it.node.is_null() || it.node.described() == wanted || it.own_doubt().is_some();
        if fits { Ok(()) } else { Err(crate::fields::mismatch(&it.node, name, wanted)) }
    };
    let lists = |holder: &Partial, names: &[&str]| {
        names.iter().try_for_each(|name| check(&holder.get(name), name, "a list"))
    };
    check(document, "helmfile", "a map")?;
    lists(document, &["bases", "helmfiles", "releases", "repositories", "values"])?;
    let mut holders = document.get("releases").items();
    holders.iter().try_for_each(|it| check(it, "releases[]", "a map"))?;
    for name in ["environments", "templates"] {
        check(&document.get(name), name, "a map")?;
    }
    holders.extend(Merged(vec![document.clone()]).entries("environments").into_values());
    holders.iter().try_for_each(|it| lists(it, &["values", "secrets", "set", "setString"]))
}
