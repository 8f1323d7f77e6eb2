//! `Chart.yaml`, read and checked as Helm does.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use template::semver::{Constraint, Version};
use values::formats::yaml::{Numbers, Reading};
use values::{Dialect, Node, Problem, Result, Span, Text};

use crate::fields::{EXACT, Fields, read_over};
use crate::sources::normalize;
use crate::{File, Sources};

/// Where `Chart.yaml` holds text.
#[rustfmt::skip]
const TEXT_FIELDS: &[&str] = &[
    "name", "home", "sources.*", "version", "description", "keywords.*", "icon", "apiVersion",
    "condition", "tags", "appVersion", "annotations.*", "kubeVersion", "type",
    "maintainers.*.name", "maintainers.*.email", "maintainers.*.url",
    "dependencies.*.name", "dependencies.*.version", "dependencies.*.repository",
    "dependencies.*.condition", "dependencies.*.tags.*", "dependencies.*.alias",
];
const METADATA: Reading = Reading { numbers: Numbers::TextAt(TEXT_FIELDS), ..EXACT };

/// Where a lock file does.
#[rustfmt::skip]
const LOCK_TEXT_FIELDS: &[&str] = &[
    "digest",
    "dependencies.*.name", "dependencies.*.version", "dependencies.*.repository",
    "dependencies.*.condition", "dependencies.*.tags.*", "dependencies.*.alias",
];
const LOCK: Reading = Reading { numbers: Numbers::TextAt(LOCK_TEXT_FIELDS), ..EXACT };

/// Absent lists and maps stay apart from empty ones, since templates can tell them apart.
#[derive(Clone, Debug)]
pub struct Metadata {
    pub name: String,
    pub home: String,
    pub sources: Option<Vec<String>>,
    pub version: String,
    pub description: String,
    pub keywords: Option<Vec<String>>,
    pub maintainers: Option<Vec<Maintainer>>,
    pub icon: String,
    pub api_version: String,
    pub condition: String,
    pub tags: String,
    pub app_version: String,
    pub deprecated: bool,
    pub annotations: Option<Vec<(Text, String)>>,
    pub kube_version: String,
    pub dependencies: Option<Vec<Dependency>>,
    pub chart_type: String,
    document: Node,
}

#[derive(Clone, Debug)]
pub struct Maintainer {
    pub name: String,
    pub email: String,
    pub url: String,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub name: String,
    pub version: String,
    pub repository: String,
    pub condition: String,
    pub tags: Option<Vec<String>>,
    pub enabled: bool,
    pub import_values: Option<Vec<Node>>,
    /// Set once the imports have been carried out: each one's child and parent path.
    pub imported: Option<Vec<(String, String)>>,
    pub alias: String,
    /// Where its name is written.
    pub span: Span,
}

impl Metadata {
    /// `requirements.yaml` is the older home of the dependencies; it is read over `Chart.yaml`.
    pub fn read(chart_yaml: &File, requirements: Option<&File>) -> Result<Metadata> {
        let mut document = chart_yaml.values(METADATA)?;
        if let Some(requirements) = requirements {
            document = read_over(&requirements.values(METADATA)?, &document);
        }
        let fields = Fields(&document);
        let metadata = Metadata {
            name: printable(fields.text("name")?),
            home: printable(fields.text("home")?),
            sources: printable_list(fields.texts("sources")?),
            version: fields.text("version")?,
            description: printable(fields.text("description")?),
            keywords: printable_list(fields.texts("keywords")?),
            maintainers: each(fields, "maintainers", Maintainer::read)?,
            icon: printable(fields.text("icon")?),
            api_version: Some(fields.text("apiVersion")?)
                .filter(|text| !text.is_empty())
                .unwrap_or("v1".into()),
            condition: printable(fields.text("condition")?),
            tags: printable(fields.text("tags")?),
            app_version: printable(fields.text("appVersion")?),
            deprecated: fields.flag("deprecated")?,
            annotations: fields.text_map("annotations")?,
            kube_version: printable(fields.text("kubeVersion")?),
            dependencies: each(fields, "dependencies", Dependency::read)?,
            chart_type: fields.text("type")?,
            document: document.clone(),
        };
        metadata.check().map(|()| metadata)
    }

    /// Reads it without loading the chart.
    pub fn of_folder(sources: &Sources, chart: &Path) -> Result<Arc<Metadata>> {
        sources.memo(&format!("{chart:?}"), |sources| {
            let requirements = chart.join("requirements.yaml");
            let requirements =
                sources.is_file(&requirements).then(|| sources.read(&requirements).ok()).flatten();
            Metadata::read(&*sources.read(&chart.join("Chart.yaml"))?, requirements.as_deref())
                .map(Arc::new)
        })
    }

    pub fn is_library(&self) -> bool {
        self.chart_type == "library"
    }

    pub fn dependencies(&self) -> &[Dependency] {
        self.dependencies.as_deref().unwrap_or_default()
    }

    /// Where a field of `Chart.yaml` is written.
    pub fn span(&self, field: &str) -> Span {
        Fields(&self.document).span(field)
    }

    pub(crate) fn check_version_length(&self, dialect: &Dialect) -> Result<()> {
        if dialect.limits_versions && self.version.len() > Version::MAX_LENGTH {
            let message = format!(
                "{} takes at most {} bytes in a version",
                dialect.name,
                Version::MAX_LENGTH
            );
            return Err(Problem::at(self.span("version"), message));
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        let refuse = |field: &str, message: String| Err(Problem::at(self.span(field), message));
        let Metadata { name, version, chart_type, .. } = self;
        if let Some(field) =
            [("name", name), ("version", version)].iter().find(|field| field.1.is_empty())
        {
            return refuse(field.0, format!("Chart.yaml needs a `{}`", field.0));
        }
        if name.contains('/') || name == "." || name == ".." {
            return refuse("name", format!("`{name}` cannot be a chart's name"));
        }
        if Version::parse(version).is_err() {
            return refuse(
                "version",
                format!("the chart's version `{version}` is not a semantic version"),
            );
        }
        if !matches!(chart_type.as_str(), "" | "application" | "library") {
            return refuse(
                "type",
                format!("a chart's type is `application` or `library`, not `{chart_type}`"),
            );
        }
        for (position, dependency) in self.dependencies().iter().enumerate() {
            let key = dependency.key();
            if let Some(first) =
                self.dependencies()[..position].iter().find(|other| other.key() == key)
            {
                let problem = Problem::at(
                    dependency.span,
                    format!("two dependencies go by the name `{key}`"),
                );
                return Err(problem
                    .related(first.span, "the first")
                    .help("give one of them another `alias`"));
            }
        }
        Ok(())
    }
}

impl Maintainer {
    fn read(fields: Fields) -> Result<Maintainer> {
        let [name, email, url] =
            ["name", "email", "url"].map(|field| fields.text(field).map(printable));
        Ok(Maintainer { name: name?, email: email?, url: url? })
    }
}

impl Dependency {
    fn read(fields: Fields) -> Result<Dependency> {
        let alias = fields.text("alias")?;
        if !alias.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) {
            return Err(Problem::at(
                fields.span("alias"),
                "an alias may hold only letters, digits, `-` and `_`",
            ));
        }
        Ok(Dependency {
            name: printable(fields.text("name")?),
            version: printable(fields.text("version")?),
            repository: printable(fields.text("repository")?),
            condition: printable(fields.text("condition")?),
            tags: printable_list(fields.texts("tags")?),
            enabled: fields.flag("enabled")?,
            import_values: fields.list("import-values")?.map(<[Node]>::to_vec),
            imported: None,
            alias,
            span: fields.span("name"),
        })
    }

    /// The key under which the parent's values address it.
    pub fn key(&self) -> &str {
        if self.alias.is_empty() { &self.name } else { &self.alias }
    }

    /// Where a `file://` dependency of the chart in `parent` lives.
    pub fn source_folder(&self, parent: &Path) -> Option<PathBuf> {
        Some(normalize(&parent.join(self.repository.strip_prefix("file://")?)))
    }

    /// A range that is absent or malformed accepts nothing.
    pub fn accepts(&self, version: &str) -> bool {
        satisfies(version, &self.version)
    }
}

/// Helm 4 first reads the top chart's `apiVersion` alone, and then no other field counts as text.
pub fn check_first_reading(chart_yaml: &File) -> Result<()> {
    chart_yaml.values(Reading { numbers: Numbers::TextAt(&["apiVersion"]), ..EXACT }).map(drop)
}

/// Nothing in a lock file affects a render, but Helm refuses a chart whose lock it cannot read.
pub fn check_lock(lock: &File, dialect: &'static Dialect) -> Result<()> {
    let document = lock.values(LOCK)?;
    let fields = Fields(&document);
    fields.text("digest")?;
    for entry in
        fields.list("dependencies")?.unwrap_or_default().iter().filter(|entry| !entry.is_null())
    {
        Dependency::read(Fields::of(entry, "an entry of dependencies")?)?;
    }
    if fields.get("generated").is_some() {
        let arguments = ["2006-01-02T15:04:05Z07:00".into(), fields.text("generated")?.into()];
        template::apply("mustToDate", &arguments, dialect).map_err(|_| {
            let message = "`generated` must be a time such as 2024-05-06T07:08:09Z";
            Problem::at(fields.span("generated"), message).help("run `helm dependency update`")
        })?;
    }
    Ok(())
}

pub fn satisfies(version: &str, range: &str) -> bool {
    matches!((Constraint::parse(range), Version::parse(version)), (Ok(range), Ok(version)) if range.allows(&version))
}

fn each<T>(fields: Fields, name: &str, read: fn(Fields) -> Result<T>) -> Result<Option<Vec<T>>> {
    let read_item = |item| read(Fields::of(item, &format!("an entry of {name}"))?);
    fields.list(name)?.map(|items| items.iter().map(read_item).collect()).transpose()
}

/// Any white space becomes a plain space, and what does not print is dropped.
fn printable(text: String) -> String {
    let spaced =
        text.chars().map(|character| if character.is_whitespace() { ' ' } else { character });
    spaced.filter(|character| values::characters::is_printable(*character)).collect()
}

fn printable_list(texts: Option<Vec<String>>) -> Option<Vec<String>> {
    Some(texts?.into_iter().map(printable).collect())
}
