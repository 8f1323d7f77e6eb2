//! One release: what it inherits, its templated fields, its chart and its layers.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use values::formats::set::{self, Flag};
use values::{Content, Dialect, FileId, Node, Origin, Problem, Result, Text, ValuePath};

use super::files;
use super::partial::{Doubt, Partial, leaves, reference};
use super::rendering::{Reader, Scope};
use super::state::{Merged, State};
use crate::declared::{Given, Remote, Unknown};
use crate::sources::normalize;
use crate::workspace::is_chart;
use crate::{LayerKind, Sources};

/// Fields may name each other, and helmfile renders them this often at most.
const MAX_ROUNDS: usize = 6;
const MAX_INHERITED: usize = 100;

pub struct Release<'a> {
    sources: &'a Sources,
    folder: &'a Path,
    state: &'a State,
    /// What it inherits, then the release itself.
    pub spec: Merged,
    scope: Scope,
}

pub enum Chart {
    Local(PathBuf),
    Remote(Remote),
}

impl<'a> Release<'a> {
    pub fn new(
        sources: &'a Sources,
        folder: &'a Path,
        state: &'a State,
        own: &Partial,
    ) -> Result<Release<'a>> {
        let spec = inherited(&state.spec, own, &mut 0, true)?;
        let mut release = Release { sources, folder, state, spec, scope: state.scope.clone() };
        let forced = state.spec.last("namespace");
        release.scope.namespace = forced.text();
        let kube_context =
            [release.field("kubeContext"), state.spec.all("helmDefaults").last("kubeContext")];
        let written = vec![
            ("Name", release.field("name")),
            (
                "Namespace",
                if forced.text().is_empty() { release.field("namespace") } else { forced },
            ),
            ("Chart", release.field("chart")),
            ("ChartVersion", release.field("version")),
            (
                "KubeContext",
                kube_context.into_iter().find(|it| !it.text().is_empty()).unwrap_or_default(),
            ),
        ];
        let labels =
            release.spec.entries("labels").into_iter().chain(state.spec.entries("commonLabels"));
        let labels = Vec::from_iter(labels.map(|(name, it)| (Text::new(name), it)));
        (release.scope.release, release.scope.labels) = (written.clone(), labels.clone());
        for _ in 0..MAX_ROUNDS {
            let (fields, labels) = (release.render_all(&written)?, release.render_all(&labels)?);
            let texts = |fields: &[(_, Partial)], labels: &[(_, Partial)]| {
                Vec::from_iter(
                    fields.iter().map(|it| it.1.text()).chain(labels.iter().map(|it| it.1.text())),
                )
            };
            if texts(&fields, &labels) == texts(&release.scope.release, &release.scope.labels) {
                return Ok(release);
            }
            (release.scope.release, release.scope.labels) = (fields, labels);
        }
        Err(Problem::at(own.place(), "the fields of this release name each other without end"))
    }

    fn render(&self, field: &Partial) -> Result<Partial> {
        self.scope.render_text(self.sources, self.folder, field)
    }

    fn render_all<K: Clone>(&self, fields: &[(K, Partial)]) -> Result<Vec<(K, Partial)>> {
        fields.iter().map(|(name, it)| Ok((name.clone(), self.render(it)?))).collect()
    }

    /// Renders each string in a map or a list.
    fn render_within(&self, mut entry: Partial) -> Result<Partial> {
        for key in leaves(&entry.node) {
            let node = entry.node.at_mut(&key).expect("it is a leaf");
            let rendered = self.render(&node.clone().into())?;
            *node = rendered.node;
            entry.doubts.extend(rendered.doubts.iter().map(|it| it.at(&key)));
        }
        Ok(entry)
    }

    pub fn field(&self, name: &str) -> Partial {
        self.spec.last(name)
    }

    /// A field of `.Release`.
    pub fn rendered(&self, name: &str) -> Partial {
        let found = self.scope.release.iter().find(|it| it.0 == name);
        let mut field = found.expect("`.Release` has that field").1.clone();
        field.node.content = Content::Str(field.text().trim().into());
        field
    }

    /// One that may be on or off counts as on.
    pub fn is_on(&self) -> Result<bool> {
        let switch = |name: &str| -> Result<Partial> {
            let templated = self.render(&self.field(&format!("{name}Template")))?;
            let is_given = !templated.text().is_empty() || templated.lack().is_some();
            Ok(if is_given { templated } else { self.field(name) })
        };
        let is_off = |it: &Partial| it.flag() == Some(false) && it.own_doubt().is_none();
        let condition = switch("condition")?;
        if is_off(&switch("installed")?) || is_off(&condition) {
            return Ok(false);
        }
        let path = condition.text();
        if path.is_empty() || condition.flag().is_some() || condition.own_doubt().is_some() {
            return Ok(true);
        }
        let refusal = |message: &str| Err(Problem::at(condition.place(), message));
        let Some(above) = path.strip_suffix(".enabled") else {
            return refusal("a condition must have the form `name.enabled`");
        };
        let holder = above.split('.').fold(self.scope.merged_values(), |it, key| it.get(key));
        match holder.get("enabled") {
            enabled if enabled.own_doubt().is_some() => Ok(true),
            _ if !holder.node.is_map() => {
                refusal("the environment's values lack the map that this condition names")
            }
            enabled => Ok(enabled.node.as_bool() == Some(true)),
        }
    }

    /// Says why, if there is none to render.
    pub fn chart(&self) -> Result<Chart> {
        let field = self.rendered("Chart");
        let unread = |message: String| Err(Problem::at(field.place(), message));
        if let Some(doubt) = field.lack() {
            return unread(format!("this release's chart depends on {}", doubt.what));
        }
        let (name, version) =
            (field.text(), self.rendered("ChartVersion").known_text().unwrap_or_default());
        let remote = |url: &str, name: &str, is_git| {
            Ok(Chart::Remote(Remote {
                url: url.into(),
                name: name.into(),
                version: version.clone(),
                is_git,
            }))
        };
        if let Some(address) = name.strip_prefix("git::") {
            let address = address.split('?').next().unwrap_or_default();
            let parts = address
                .rsplit_once('@')
                .filter(|(url, _)| url.ends_with(".git") || url.matches('/').count() > 2);
            let (url, path) = parts.unwrap_or((address, ""));
            return remote(url, path, true);
        }
        if let Some((url, chart)) = name.rsplit_once('/').filter(|_| name.starts_with("oci://")) {
            let (chart, tag) =
                chart.split_once(':').filter(|_| !chart.contains('@')).unwrap_or((chart, &version));
            return Ok(Chart::Remote(Remote {
                url: url.into(),
                name: chart.into(),
                version: tag.into(),
                is_git: false,
            }));
        }
        if name.contains("://") {
            return remote("", &name, false);
        }
        let path = normalize(&self.folder.join(&name));
        if is_chart(self.sources, &path) || (name.ends_with(".tgz") && self.sources.is_file(&path))
        {
            return Ok(Chart::Local(path));
        }
        let repositories = self.state.spec.items("repositories");
        let (prefix, chart) = name.split_once('/').unwrap_or_default();
        match repositories.iter().rfind(|it| !prefix.is_empty() && it.get("name").text() == prefix)
        {
            Some(repository) => match repository.get("url").known_text() {
                Some(url) if repository.get("oci").flag() == Some(true) => {
                    remote(&format!("oci://{}", url.trim_start_matches("oci://")), chart, false)
                }
                Some(url) => remote(&url, chart, false),
                None => remote("", &name, false),
            },
            None if self.sources.is_folder(&path) => unread(format!(
                "{name} has no Chart.yaml, and manifests that helmfile turns into a chart are not read"
            )),
            None if matches!(prefix, "" | "." | "..") || name.matches('/').count() > 2 => {
                unread(format!("there is no chart at {name}"))
            }
            None => remote("", &name, false),
        }
    }

    /// Lowest first.
    pub fn layers(&self) -> Vec<Given> {
        type Read<'r> = &'r dyn Fn(Partial) -> Result<Vec<Given>>;
        let lists: [(&str, Read); 7] = [
            ("valuesTemplate", &|it| self.values(self.render_within(it)?)),
            ("values", &|it| self.values(it)),
            ("secrets", &|it| self.secrets(it)),
            ("setTemplate", &|it| Ok(self.assignment(&self.render_within(it)?, Flag::Typed))),
            ("set", &|it| Ok(self.assignment(&it, Flag::Typed))),
            ("setString", &|it| Ok(self.assignment(&it, Flag::String))),
            ("env", &|it| {
                let what = format!("the environment variable {}", it.get("value").text());
                Ok(vec![unknown_at(&it.get("name"), &Doubt::new(it.place(), what))])
            }),
        ];
        let mut layers = Vec::new();
        for (field, read) in lists {
            for entry in self.spec.items(field) {
                let place = entry.place();
                layers.extend(read(entry).unwrap_or_else(|problem| {
                    vec![Given::Refused(problem.span.unwrap_or(place), problem.message.clone())]
                }));
            }
            layers.extend(self.spec.doubt(field).as_ref().map(Doubt::layer));
        }
        let arguments = self.state.spec.all("helmDefaults").items("args");
        let gives_values = |it: &&Partial| {
            ["--set", "--values", "-f"].iter().any(|flag| it.text().starts_with(flag))
        };
        let flag = arguments.iter().find(gives_values);
        layers.extend(
            flag.map(|it| Doubt::new(it.place(), "the flags in `helmDefaults.args`").layer()),
        );
        layers
    }

    fn file(&self, entry: &Partial) -> Result<(Option<PathBuf>, Option<Doubt>)> {
        let own = Some(self.field("missingFileHandler")).filter(|it| !it.text().is_empty());
        let handler = own.unwrap_or_else(|| self.state.spec.last("missingFileHandler"));
        let entry = self.render(entry)?;
        if let Some(doubt) = reference(entry.text().as_bytes(), entry.place()) {
            return Ok((None, Some(doubt)));
        }
        let (mut paths, doubt) = files::named(self.sources, self.folder, &entry, &handler)?;
        if paths.len() > 1 {
            return Err(Problem::at(
                entry.place(),
                "helmfile refuses a pattern that matches several of a release's files",
            ));
        }
        Ok((paths.pop(), doubt))
    }

    fn values(&self, entry: Partial) -> Result<Vec<Given>> {
        if entry.node.is_map() {
            return Ok(held(entry).layers(LayerKind::Inline));
        }
        let (path, doubt) = self.file(&entry)?;
        let names_secrets =
            |path: &Path| self.sources.read(path).is_ok_and(|it| it.text().contains_str("ref+"));
        let mut layers = match path {
            Some(path) if files::is_template(&path) || names_secrets(&path) => {
                files::values(self.sources, &self.scope, &path, Reader::Helm)?
                    .layers(LayerKind::ValuesFile)
            }
            Some(path) => vec![Given::File { path, place: entry.place(), may_be_missing: false }],
            None => Vec::new(),
        };
        layers.extend(doubt.as_ref().map(Doubt::layer));
        Ok(layers)
    }

    fn secrets(&self, entry: Partial) -> Result<Vec<Given>> {
        if entry.node.is_map() {
            return Ok(vec![Doubt::new(entry.place(), "encrypted values").layer()]);
        }
        let (path, doubt) = self.file(&entry)?;
        let known = path.map(|path| files::secrets(self.sources, &path, entry.place()));
        let layers = known.into_iter().flat_map(|it| it.layers(LayerKind::Secret));
        let unknown = layers.filter(|it| matches!(it, Given::Unknown(_)));
        Ok(unknown.chain(doubt.as_ref().map(Doubt::layer)).collect())
    }

    fn assignment(&self, entry: &Partial, flag: Flag) -> Vec<Given> {
        let escaped =
            |it: &Partial| it.text().replace('{', r"\{").replace('}', r"\}").replace(',', r"\,");
        let [name, value, file, list] = ["name", "value", "file", "values"].map(|it| entry.get(it));
        let items = list.items();
        let looked_up =
            items.iter().chain([&value]).find_map(|it| reference(it.text().as_bytes(), it.place()));
        let doubt = entry.doubts.iter().cloned().chain(looked_up).min_by_key(|it| it.has_value);
        let known = if !value.text().is_empty() {
            Some((flag, escaped(&value), value.place()))
        } else if !file.text().is_empty() && flag == Flag::Typed {
            let path = normalize(&self.folder.join(file.text()));
            let path = path.to_string_lossy().replace('\\', r"\\").replace(',', r"\,");
            Some((Flag::File, path, file.place()))
        } else {
            let joined = Vec::from_iter(items.iter().map(escaped)).join(",");
            (!items.is_empty()).then(|| (flag, format!("{{{joined}}}"), list.place()))
        };
        let known = known.filter(|_| doubt.as_ref().is_none_or(|it| it.has_value));
        let known = known.map(|(flag, text, value)| Given::Assignment {
            kind: LayerKind::Parameter,
            flag,
            text: format!("{}={text}", escaped(&name)),
            name: name.place(),
            value,
        });
        known.into_iter().chain(doubt.map(|it| unknown_at(&name, &it))).collect()
    }
}

/// No key holds an item of a list, so the empty place before it stands for one.
fn held(mut entry: Partial) -> Partial {
    entry.node.origin.key.end = entry.node.origin.key.start;
    entry
}

/// A layer that could set the key which `name` spells as `--set` does.
fn unknown_at(name: &Partial, doubt: &Doubt) -> Given {
    let mut values = Node::empty_map(Origin::NONE);
    let text = format!("{}=1", name.text().replace(',', r"\,"));
    let applied =
        set::apply(&mut values, Flag::Typed, FileId::NONE, &text, Dialect::HELM_4, &mut |_| {
            Ok(Text::EMPTY)
        });
    let is_assigned = |key: &ValuePath| values.at(key).is_some_and(|it| !it.is_null());
    match applied {
        Ok(_) if name.own_doubt().is_none() => {
            let keys = leaves(&values).into_iter().filter(is_assigned).collect();
            Given::Unknown(Unknown { keys, ..Unknown::new(doubt.place, &doubt.what) })
        }
        _ => doubt.layer(),
    }
}

/// The templates that `own` inherits, at any depth, and then `own`.
fn inherited(state: &Merged, own: &Partial, count: &mut usize, is_release: bool) -> Result<Merged> {
    let listed = |field: Partial| {
        if field.node.as_list().is_some() || field.node.is_null() {
            field.items()
        } else {
            vec![field]
        }
    };
    let named = listed(own.get("inherit"))
        .into_iter()
        .map(|it| (it.get("template"), it.get("except").items()));
    let named = Vec::from_iter(named.filter(|(name, _)| !name.text().is_empty()));
    let defaults =
        state.all("defaultInherit").0.into_iter().filter(|_| is_release).flat_map(listed);
    let defaults = defaults.filter(|it| named.iter().all(|(name, _)| name.text() != it.text()));
    let mut merged = Merged::default();
    for (name, excepted) in defaults.map(|it| (it, Vec::new())).chain(named.iter().cloned()) {
        *count += 1;
        if *count > MAX_INHERITED {
            return Err(Problem::at(
                name.place(),
                "release templates inherit from each other without end",
            ));
        }
        let templates = state.all("templates");
        let template = templates.0.iter().rfind(|it| it.node.get(name.text()).is_some());
        let Some(template) = template.map(|it| it.get(&name.text())) else {
            let doubt =
                name.own_doubt().cloned().or(state.doubt("templates")).ok_or_else(|| {
                    Problem::at(
                        name.place(),
                        format!("no release template is named `{}`", name.text()),
                    )
                })?;
            merged.0.push(Partial::anything(&doubt));
            continue;
        };
        for mut part in inherited(state, &template, count, false)?.0 {
            for field in excepted.iter().map(Partial::text) {
                part.node.as_table_mut().map(|table| table.remove(&field));
                part.doubts.retain(|it| it.key.first() != Some(&values::Step::key(&field)));
            }
            merged.0.push(part);
        }
    }
    merged.0.push(own.clone());
    Ok(merged)
}
