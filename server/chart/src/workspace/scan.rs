//! Walks a repository for charts and for signs of groups, skipping what git ignores.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::is_chart;
use crate::Sources;
use crate::groups::DEPLOY_YAML;
use crate::render::is_instance_template;
use crate::sources::{Entry, EntryKind};

/// The patterns of one file become one automaton, of some ten kilobytes for each.
const MAX_IGNORE_LINES: usize = 10_000;

#[derive(Clone, Default)]
pub struct Found {
    pub charts: Vec<PathBuf>,
    /// Files named `deploy.yaml` that mention `proc_desc`.
    pub deploy_files: Vec<PathBuf>,
    /// Folders named `default` with both `global.yaml` and `modules/`.
    pub default_groups: Vec<PathBuf>,
    /// The YAML and `.gotmpl` files outside charts.
    pub yaml_files: Vec<PathBuf>,
}

impl Found {
    pub fn add(&mut self, other: Found) {
        self.charts.extend(other.charts);
        self.deploy_files.extend(other.deploy_files);
        self.default_groups.extend(other.default_groups);
        self.yaml_files.extend(other.yaml_files);
    }
}

pub fn scan(sources: &Sources, root: &Path) -> Found {
    sources.memo(&format!("{root:?}"), |sources| walk(sources, root))
}

fn walk(sources: &Sources, root: &Path) -> Found {
    let mut found = Found::default();
    let exclude = root.join(".git/info/exclude");
    let mut ignores = Vec::from_iter(
        sources.is_file(&exclude).then(|| read_ignore(sources, root, &exclude)).flatten(),
    );
    visit(sources, root, &mut ignores, &mut found);
    found
}

fn visit(sources: &Sources, folder: &Path, ignores: &mut Vec<Gitignore>, found: &mut Found) {
    if is_chart(sources, folder) {
        return found.charts.push(folder.into());
    }
    let entries = sources.list(folder).unwrap_or_default();
    let has =
        |name: &str, kind| entries.iter().any(|entry| entry.name == name && entry.kind == kind);
    if folder.ends_with("default")
        && has("global.yaml", EntryKind::File)
        && has("modules", EntryKind::Folder)
    {
        found.default_groups.push(folder.into());
    }
    let outer_ignores = ignores.len();
    if has(".gitignore", EntryKind::File) {
        ignores.extend(read_ignore(sources, folder, &folder.join(".gitignore")));
    }
    for entry in entries
        .iter()
        .filter(|entry| (entry.kind == EntryKind::Folder && entry.name != ".git") || is_yaml(entry))
    {
        let path = folder.join(&entry.name);
        let verdicts = ignores
            .iter()
            .rev()
            .map(|ignore| ignore.matched(&path, entry.kind == EntryKind::Folder));
        if verdicts
            .into_iter()
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
        {
            continue;
        }
        match entry.kind {
            // A link may lead in a circle, so only one straight to a chart is followed.
            EntryKind::Folder if !entry.is_link || is_chart(sources, &path) => {
                visit(sources, &path, ignores, found)
            }
            EntryKind::File if sources.stat(&path).is_some_and(|it| it.too_large_to_search) => {}
            EntryKind::File if entry.name == DEPLOY_YAML && lists_processes(sources, &path) => {
                found.deploy_files.push(path)
            }
            EntryKind::File => found.yaml_files.push(path),
            _ => {}
        }
    }
    ignores.truncate(outer_ignores);
}

/// The files that may declare releases. They lie outside charts or at the top of one, or anywhere
/// in a chart that is the whole workspace.
pub fn for_deployment_tools(sources: &Sources, root: &Path, found: &Found) -> Vec<PathBuf> {
    let mut inside = Found::default();
    for chart in &found.charts {
        for entry in sources.list(chart).unwrap_or_default().iter() {
            let name = entry.name.to_string_lossy();
            let is_helm_s = ["Chart", "values", "README", "templates", "charts", "crds", ".git"]
                .iter()
                .any(|start| name.starts_with(start));
            match entry.kind {
                _ if is_helm_s => {}
                EntryKind::File if is_yaml(entry) => {
                    inside.yaml_files.push(chart.join(&entry.name))
                }
                EntryKind::Folder if chart == root && !entry.is_link => {
                    let ignore = read_ignore(sources, root, &root.join(".gitignore"));
                    let folder = chart.join(&entry.name);
                    if !ignore.iter().any(|it| it.matched(&folder, true).is_ignore()) {
                        visit(sources, &folder, &mut Vec::from_iter(ignore), &mut inside);
                    }
                }
                _ => {}
            }
        }
    }
    [&found.yaml_files[..], &inside.yaml_files].concat()
}

fn is_yaml(entry: &Entry) -> bool {
    Path::new(&entry.name)
        .extension()
        .is_some_and(|extension| ["yaml", "yml", "gotmpl"].iter().any(|known| extension == *known))
}

/// Goes by the text, so that the answer holds while the file is half-typed.
fn lists_processes(sources: &Sources, deploy_yaml: &Path) -> bool {
    let mentions = |line: &[u8]| {
        !line.trim_start().starts_with(b"#") && line.to_ascii_lowercase().contains_str("proc_desc")
    };
    sources.read(deploy_yaml).is_ok_and(|file| file.text().lines().any(mentions))
}

fn read_ignore(sources: &Sources, folder: &Path, file: &Path) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    for line in sources.read(file).ok()?.bytes.lines().take(MAX_IGNORE_LINES) {
        // The library takes braces for choices, which git does not.
        let line = line.to_str_lossy().replace("\\{", "{").replace("\\}", "}");
        // Like git, skip a line that is no pattern.
        _ = builder.add_line(None, &line.replace('{', "\\{").replace('}', "\\}"));
    }
    builder.build().ok()
}

fn plain_folders(sources: &Sources, folder: &Path) -> Vec<PathBuf> {
    let is_plain = |entry: &&Entry| {
        entry.kind == EntryKind::Folder
            && !entry.is_link
            && !entry.name.as_encoded_bytes().starts_with(b".")
    };
    sources
        .list(folder)
        .unwrap_or_default()
        .iter()
        .filter(is_plain)
        .map(|entry| folder.join(&entry.name))
        .collect()
}

/// Looks at most two folders down from the three above the chart's own parent, inside `root`.
pub fn has_default_folder_near(sources: &Sources, root: &Path, chart: &Path) -> bool {
    fn holds_default(sources: &Sources, folder: &Path, chart: &Path, depth: usize) -> bool {
        let inner =
            || plain_folders(sources, folder).into_iter().filter(|inner| !chart.starts_with(inner));
        sources.is_folder(&folder.join("default"))
            || (depth > 0 && inner().any(|inner| holds_default(sources, &inner, chart, depth - 1)))
    }
    let above = chart.ancestors().skip(1).take(4).take_while(|folder| folder.starts_with(root));
    // The chart's siblings are mostly other charts, which need no closer look.
    above.enumerate().any(|(level, folder)| {
        holds_default(sources, folder, chart, if level == 0 { 1 } else { 2 })
    })
}

pub fn has_instance_templates(sources: &Sources, chart: &Path) -> bool {
    fn holds_one(sources: &Sources, folder: &Path, skipped: &[&str]) -> bool {
        let entries = sources.list(folder).unwrap_or_default();
        let inner = plain_folders(sources, folder).into_iter();
        entries.iter().any(|entry| is_instance_template(&entry.name.to_string_lossy()))
            || inner
                .filter(|inner| !skipped.iter().any(|name| inner.ends_with(name)))
                .any(|inner| holds_one(sources, &inner, &[]))
    }
    holds_one(sources, chart, &["templates", "charts"])
}
