//! Loads a chart from a folder or an archive. Templates and other files are read when first needed.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use values::formats::yaml::Reading;
use values::{Dialect, Node, Origin, Problem, ProblemKind, Result};

use crate::helm::schema;
use crate::helmignore::HelmIgnore;
use crate::metadata::{check_first_reading, check_lock};
use crate::overrides::helm_reading;
use crate::sources::{EntryKind, MAX_CHART_FILE};
use crate::{Dependency, File, Metadata, Sources};

/// Subcharts nested deeper than this mean that a chart contains itself.
const MAX_SUBCHART_DEPTH: usize = 32;
const MAX_FILES: usize = 100_000;
const MAX_UNPACKED: usize = 300 << 20;

pub struct Chart {
    /// Its folder or archive.
    pub path: PathBuf,
    pub metadata: Metadata,
    values: Option<ChartFile>,
    pub schema: Option<ChartFile>,
    pub templates: Vec<ChartFile>,
    /// What `.Files` holds.
    pub files: Vec<ChartFile>,
    pub subcharts: Vec<Arc<Chart>>,
    /// Likely mistakes that do not stop it from loading, such as an outdated package.
    pub warnings: Vec<Problem>,
    /// The dependencies that were read from their source, for want of a package.
    pub unpackaged: Vec<Problem>,
    /// It stands in for a chart that is not on this machine, and has nothing but a name.
    pub is_absent: bool,
    reading: Reading,
}

#[derive(Clone)]
pub struct ChartFile {
    /// The path inside the chart, with `/`.
    pub name: String,
    content: Content,
}

#[derive(Clone)]
enum Content {
    OnDisk(PathBuf),
    Unpacked(Arc<File>),
}

#[derive(Clone, Copy, Debug)]
pub struct Loading {
    pub dialect: &'static Dialect,
    pub local_dependencies: LocalDependencies,
}

/// When a `file://` dependency is read from its source folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalDependencies {
    WhenNotPackaged,
    /// Editors show what is being typed, not what was last packaged.
    Always,
}

impl Loading {
    /// What is deployed loads as in Helm. The editor and the checks may run on anyone's change.
    fn follows_any_link(self) -> bool {
        self.local_dependencies == LocalDependencies::WhenNotPackaged
    }
}

impl ChartFile {
    pub fn read(&self, sources: &Sources) -> Result<Arc<File>> {
        match &self.content {
            Content::Unpacked(file) => Ok(file.clone()),
            Content::OnDisk(path) => match sources.read(path)? {
                file if file.bytes.len() as u64 > MAX_CHART_FILE => Err(too_large(sources, path)),
                file => Ok(file),
            },
        }
    }

    pub fn path(&self) -> &Path {
        match &self.content {
            Content::OnDisk(path) => path,
            Content::Unpacked(file) => &file.path,
        }
    }
}

impl Chart {
    /// The warnings, and what else the real tools would need before they could load it.
    pub fn notes(&self) -> impl Iterator<Item = &Problem> {
        self.warnings.iter().chain(&self.unpackaged)
    }

    pub fn load(sources: &Sources, path: &Path, loading: Loading) -> Result<Arc<Chart>> {
        sources.memo(&format!("{loading:?} {path:?}"), |sources| {
            let chart =
                Loader { sources, loading, depth: 0, tally: &Tally::default() }.path(path)?;
            let api_version = &chart.metadata.api_version;
            if loading.dialect.checks_api_version && !matches!(api_version.as_str(), "v1" | "v2") {
                let message = format!(
                    "{} cannot install a chart with apiVersion `{api_version}`",
                    loading.dialect.name
                );
                return Err(
                    Problem::at(chart.metadata.span("apiVersion"), message).help("use `v2`")
                );
            }
            Ok(Arc::new(chart))
        })
    }

    /// Starts on the two slowest files of a chart, for a second core to do before it is loaded.
    pub fn read_ahead(sources: &Sources, folder: &Path, dialect: &Dialect) {
        let file = |name: &str| {
            let path = folder.join(name);
            let stat = sources.stat(&path)?;
            let is_sound = stat.kind == EntryKind::File && !stat.too_large_for_a_chart;
            is_sound.then(|| ChartFile { name: name.into(), content: Content::OnDisk(path) })
        };
        file("values.schema.json").inspect(|schema| schema::prepare(sources, schema));
        if let Some(Ok(values)) = file("values.yaml").map(|values| values.read(sources)) {
            _ = values.values(helm_reading(dialect));
        }
    }

    pub(crate) fn absent(sources: &Sources, path: &Path, loading: Loading) -> Result<Arc<Chart>> {
        let text = "{apiVersion: v2, name: absent, version: 0.0.0}";
        let content = Content::Unpacked(sources.adopt("a chart that is not here", text.into()));
        let files = vec![ChartFile { name: "Chart.yaml".into(), content }];
        let chart = Loader { sources, loading, depth: 0, tally: &Tally::default() }
            .files(path, files, false)?;
        Ok(Arc::new(Chart { is_absent: true, ..chart }))
    }

    /// Its `values.yaml`; without one, an empty map that has no origin.
    pub fn values(&self, sources: &Sources) -> Result<Node> {
        self.values.as_ref().map_or(Ok(Node::empty_map(Origin::NONE)), |file| {
            file.read(sources)?.values(self.reading)
        })
    }

    /// This chart and those below it, at any depth.
    pub fn with_subcharts(self: &Arc<Chart>) -> Vec<&Arc<Chart>> {
        [self].into_iter().chain(self.subcharts.iter().flat_map(Chart::with_subcharts)).collect()
    }

    /// Its files other than `Chart.yaml` and the subcharts'.
    pub fn own_files(&self) -> impl Iterator<Item = &ChartFile> {
        self.values.iter().chain(&self.schema).chain(&self.templates).chain(&self.files)
    }
}

#[derive(Clone, Copy)]
struct Loader<'a> {
    sources: &'a Sources,
    loading: Loading,
    depth: usize,
    tally: &'a Tally,
}

/// Of a chart with all its subcharts. Links, and archives in archives, can multiply both.
#[derive(Default)]
struct Tally {
    files: Cell<usize>,
    unpacked_bytes: Cell<usize>,
}

impl Loader<'_> {
    fn path(self, path: &Path) -> Result<Chart> {
        let sources = self.sources;
        match sources.stat(path).map(|stat| stat.kind) {
            None => Err(format!("there is no chart at {}", sources.display(path)).into()),
            Some(EntryKind::Folder) if !sources.is_file(&path.join("Chart.yaml")) => {
                Err(self.no_chart_yaml(path))
            }
            Some(EntryKind::Folder) => self.folder(path),
            Some(_) => self.archive(&*sources.read(path)?),
        }
    }

    fn folder(self, path: &Path) -> Result<Chart> {
        let ignore_path = path.join(".helmignore");
        let ignore_file = match self.sources.stat(&ignore_path).map(|stat| stat.kind) {
            Some(EntryKind::File) => Some(self.sources.read(&ignore_path)?),
            Some(EntryKind::Folder) => {
                let shown = self.sources.display(&ignore_path);
                return Err(format!("{shown} must be a file, but is a folder").into());
            }
            _ => None,
        };
        let chart = HelmIgnore::parse(ignore_file.as_deref()).and_then(|ignore| {
            let mut files = Vec::new();
            self.walk(path, "", &ignore, &mut files)?;
            self.files(path, files, true)
        });
        let Some(note) = ignore_file.as_deref().and_then(HelmIgnore::misreading) else {
            return chart;
        };
        // What Helm refuses may be a file that was meant to be ignored.
        let mut chart = chart.map_err(|problem| problem.note(note.message.clone()))?;
        chart.warnings.push(note);
        Ok(chart)
    }

    fn walk(
        self,
        folder: &Path,
        prefix: &str,
        ignore: &HelmIgnore,
        files: &mut Vec<ChartFile>,
    ) -> Result<()> {
        let entries = self.sources.list(folder)?;
        self.count(folder, entries.len(), 0)?;
        for entry in entries.iter() {
            let path = folder.join(&entry.name);
            let name = [prefix, &entry.name.to_string_lossy()].concat();
            let refuse = |reason: &str| {
                Err(format!("cannot load {}: {reason}", self.sources.display(&path)).into())
            };
            match entry.kind {
                EntryKind::Dangling => {
                    return refuse("the symbolic link leads nowhere, or in a circle");
                }
                _ if ignore.hides(&name, entry.kind == EntryKind::Folder) => {}
                _ if entry.is_link
                    && !self.loading.follows_any_link()
                    && self.sources.leaves_its_repository(&path) =>
                {
                    return refuse(
                        "the symbolic link leads out of the repository; copy what it leads to, or list it in .helmignore",
                    );
                }
                EntryKind::Folder => self.walk(&path, &(name + "/"), ignore, files)?,
                EntryKind::Special => return refuse("it is not a regular file"),
                EntryKind::File => files.push(ChartFile { name, content: Content::OnDisk(path) }),
            }
        }
        Ok(())
    }

    fn count(self, path: &Path, files: usize, bytes: usize) -> Result<()> {
        self.tally.files.update(|count| count + files);
        self.tally.unpacked_bytes.update(|count| count + bytes);
        let limit = match (self.tally.files.get(), self.tally.unpacked_bytes.get()) {
            (..=MAX_FILES, ..=MAX_UNPACKED) => return Ok(()),
            (..=MAX_FILES, _) => format!("{} MiB in archives", MAX_UNPACKED >> 20),
            _ => format!("{MAX_FILES} files"),
        };
        Err(format!("with {}, the chart passes the limit of {limit}", self.sources.display(path))
            .into())
    }

    fn archive(self, package: &File) -> Result<Chart> {
        let members = self.sources.unpack(package)?;
        self.count(
            &package.path,
            members.len(),
            members.iter().map(|(_, file)| file.bytes.len()).sum(),
        )?;
        let files = members.iter().map(|(name, file)| ChartFile {
            name: name.clone(),
            content: Content::Unpacked(file.clone()),
        });
        self.files(&package.path, files.collect(), false)
    }

    /// Sorts a chart's files by their role.
    fn files(self, path: &Path, all: Vec<ChartFile>, on_disk: bool) -> Result<Chart> {
        let sources = self.sources;
        if self.depth > MAX_SUBCHART_DEPTH {
            return Err(format!("subcharts nest deeper than the limit of {MAX_SUBCHART_DEPTH}; does {} depend on itself?", sources.display(path)).into());
        }
        let named = |name: &str| all.iter().rev().find(|file| file.name == name).cloned();
        let chart_yaml =
            named("Chart.yaml").ok_or_else(|| self.no_chart_yaml(path))?.read(sources)?;
        if self.depth == 0 && self.loading.dialect.checks_api_version {
            check_first_reading(&chart_yaml)?;
        }
        let requirements = named("requirements.yaml").map(|file| file.read(sources)).transpose()?;
        let mut chart = Chart {
            path: path.into(),
            metadata: Metadata::read(&chart_yaml, requirements.as_deref())?,
            values: named("values.yaml"),
            schema: named("values.schema.json"),
            templates: Vec::new(),
            files: Vec::new(),
            subcharts: Vec::new(),
            warnings: Vec::new(),
            unpackaged: Vec::new(),
            is_absent: false,
            reading: helm_reading(self.loading.dialect),
        };
        chart.metadata.check_version_length(self.loading.dialect)?;
        for lock in ["Chart.lock", "requirements.lock"].into_iter().filter_map(named) {
            check_lock(&*lock.read(sources)?, self.loading.dialect)?;
        }
        let mut below: BTreeMap<String, Vec<ChartFile>> = BTreeMap::new();
        for file in all {
            match file.name.split_once('/').unwrap_or(("", &file.name)) {
                ("", "Chart.yaml" | "values.yaml" | "values.schema.json" | "Chart.lock") => {}
                ("", "requirements.yaml" | "requirements.lock")
                    if chart.metadata.api_version != "v1" => {}
                ("templates", _) => chart.templates.push(file),
                ("charts", inside) if !inside.ends_with(".prov") => {
                    let (entry, name) = inside.split_once('/').unwrap_or((inside, ""));
                    below
                        .entry(entry.into())
                        .or_default()
                        .push(ChartFile { name: name.into(), content: file.content });
                }
                // These may never be read, yet Helm refuses the chart for one that is too large.
                _ if on_disk
                    && sources.stat(file.path()).is_some_and(|stat| stat.too_large_for_a_chart) =>
                {
                    return Err(too_large(sources, file.path()));
                }
                _ => chart.files.push(file),
            }
        }
        let deeper = Loader { depth: self.depth + 1, ..self };
        for (entry, files) in below.into_iter().filter(|(entry, _)| !entry.starts_with(['_', '.']))
        {
            chart.subcharts.push(Arc::new(match &files[..] {
                [package] if package.name.is_empty() && entry.ends_with(".tgz") => {
                    deeper.archive(&*package.read(sources)?)?
                }
                _ if entry.ends_with(".tgz") => {
                    let shown = sources.display(&path.join("charts").join(entry));
                    return Err(format!("{shown} is named like an archive, but is a folder").into());
                }
                _ => deeper.files(&path.join("charts").join(entry), files, on_disk)?,
            }));
        }
        if on_disk {
            for dependency in chart.metadata.dependencies().to_vec() {
                deeper.local_dependency(&mut chart, &dependency)?;
            }
        }
        Ok(chart)
    }

    fn local_dependency(self, chart: &mut Chart, dependency: &Dependency) -> Result<()> {
        let Some(folder) = dependency.source_folder(&chart.path) else { return Ok(()) };
        let packaged =
            chart.subcharts.iter().position(|subchart| subchart.metadata.name == dependency.name);
        let is_loaded = chart.subcharts.iter().any(|subchart| subchart.path == folder);
        let suffices = packaged.is_some()
            && self.loading.local_dependencies == LocalDependencies::WhenNotPackaged;
        if is_loaded || suffices || !self.sources.is_file(&folder.join("Chart.yaml")) {
            return Ok(());
        }
        let source = Arc::new(self.path(&folder)?);
        let (name, shown) = (&dependency.name, self.sources.display(&folder));
        let note = |message: String| Problem::at(dependency.span, message);
        match packaged {
            None => {
                let message =
                    format!("`{name}` is not packaged in charts/, so it is read from {shown}");
                chart.unpackaged.push(
                    note(message).help("Helm and atdtool need `helm dependency build` first"),
                );
                chart.subcharts.push(source);
            }
            Some(position) => {
                let copy = std::mem::replace(&mut chart.subcharts[position], source.clone());
                if let Some(file) = self.first_difference(&source, &copy) {
                    let message = format!(
                        "the packaged `{name}` differs from {shown} in {file}; this shows the source"
                    );
                    chart.warnings.push(
                        note(message)
                            .of_kind(ProblemKind::StalePackage)
                            .help("run `helm dependency update` before deploying"),
                    );
                }
            }
        }
        Ok(())
    }

    /// Packaging rewrites `Chart.yaml`, so of that only the version counts.
    fn first_difference(self, source: &Chart, copy: &Chart) -> Option<String> {
        if source.metadata.version != copy.metadata.version {
            return Some("Chart.yaml".into());
        }
        let contents = |chart: &Chart| -> BTreeMap<String, _> {
            let content = |file: &ChartFile| {
                Some((file.name.clone(), file.read(self.sources).ok()?.bytes.clone()))
            };
            chart.own_files().filter_map(content).collect()
        };
        let (source, copy) = (contents(source), contents(copy));
        source.keys().chain(copy.keys()).find(|name| source.get(*name) != copy.get(*name)).cloned()
    }

    fn no_chart_yaml(self, path: &Path) -> Problem {
        let problem = Problem::new(format!(
            "{} is not a chart: it has no Chart.yaml",
            self.sources.display(path)
        ));
        match self.depth {
            0 => problem,
            _ => problem.help(
                "everything in charts/ must be a chart, unless its name starts with `_` or `.`",
            ),
        }
    }
}

fn too_large(sources: &Sources, path: &Path) -> Problem {
    let message = format!(
        "{} is larger than a chart file's limit of {} MiB",
        sources.display(path),
        MAX_CHART_FILE >> 20
    );
    Problem::new(message).help("move it out of the chart, or list it in .helmignore")
}
