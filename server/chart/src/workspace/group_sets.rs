//! Works out which folders are groups, and which charts they apply to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::names_chart;
use super::scan::Found;
use crate::fields::{EXACT, Fields};
use crate::sources::EntryKind;
use crate::{Environment, Sources};

/// Sibling groups, as in `values/*`.
#[derive(Clone)]
pub struct GroupSet {
    pub folder: PathBuf,
    pub groups: Vec<PathBuf>,
    /// The folder that `chart_name` starts from, if any holds the charts that the groups name.
    pub chart_root: Option<PathBuf>,
}

impl GroupSet {
    /// `default` is that group alone; any other group lies over it.
    pub fn environments(&self) -> Vec<Environment> {
        let (default, others): (Vec<_>, Vec<_>) =
            self.groups.iter().cloned().partition(|group| group.ends_with(Environment::DEFAULT));
        let layered = others
            .into_iter()
            .map(|group| Environment::of_groups([default.clone(), vec![group]].concat()));
        [Environment { groups: default.clone(), ..Environment::named(Environment::DEFAULT) }]
            .into_iter()
            .chain(layered)
            .collect()
    }
}

pub fn find(sources: &Sources, roots: &[&Path], found: &Found) -> Vec<GroupSet> {
    let looks_like_group = |folder: &&Path| {
        folder.ends_with(Environment::DEFAULT)
            || sources.is_file(&folder.join("global.yaml"))
            || sources.is_folder(&folder.join("modules"))
    };
    let group_of = |file: &'_ PathBuf| {
        file.ancestors()
            .skip(1)
            .take_while(|folder| is_inside(folder, roots))
            .find(looks_like_group)
            .map(Path::to_path_buf)
    };
    let certain =
        found.default_groups.iter().cloned().chain(found.deploy_files.iter().filter_map(group_of));
    let mut folders: BTreeSet<PathBuf> =
        certain.filter_map(|group| Some(group.parent()?.into())).collect();
    for file in &found.deploy_files {
        // A deploy.yaml with no other sign of a group around it makes its own folder one.
        if !folders.iter().any(|folder| file.starts_with(folder)) {
            folders.extend(file.ancestors().nth(2).map(Path::to_path_buf));
        }
    }
    folders.into_iter().map(|folder| group_set(sources, roots, folder, found)).collect()
}

fn is_inside(path: &Path, workspaces: &[&Path]) -> bool {
    workspaces.iter().any(|workspace| path.starts_with(workspace))
}

fn group_set(sources: &Sources, workspaces: &[&Path], folder: PathBuf, found: &Found) -> GroupSet {
    let groups: Vec<PathBuf> = match is_inside(&folder, workspaces) {
        // The group is a whole workspace, whose siblings are none of our business.
        false => workspaces
            .iter()
            .filter(|root| root.parent() == Some(&folder))
            .map(PathBuf::from)
            .collect(),
        true => {
            let entries = sources.list(&folder).unwrap_or_default();
            let visible = entries.iter().filter(|entry| {
                entry.kind == EntryKind::Folder && !entry.name.as_encoded_bytes().starts_with(b".")
            });
            let holds_no_chart =
                |group: &PathBuf| !found.charts.iter().any(|chart| chart.starts_with(group));
            visible.map(|entry| folder.join(&entry.name)).filter(holds_no_chart).collect()
        }
    };
    let deploy_files =
        found.deploy_files.iter().filter(|file| groups.iter().any(|group| file.starts_with(group)));
    let deployed: BTreeSet<String> =
        deploy_files.flat_map(|file| deployed_charts(sources, file)).collect();
    let mut roots = roots_holding(&deployed, &found.charts);
    if deployed.is_empty() {
        roots = roots_holding(
            &groups.iter().flat_map(|group| service_names(sources, group)).collect(),
            &found.charts,
        );
        // Service files may go by a `type_name`, or there may be none.
        if roots.is_empty() {
            roots = found.charts.iter().filter_map(|chart| chart.parent()).collect();
        }
    }
    let rank = |candidate: &&Path| {
        let held = roots.iter().filter(|other| *other == candidate).count();
        (nearness(&folder, candidate), held, std::cmp::Reverse(candidate.components().count()))
    };
    let chart_root = roots.iter().copied().rev().max_by_key(rank).map(Path::to_path_buf);
    GroupSet { folder, groups, chart_root }
}

/// For each chart that has one of `names`, the folder that the name starts from.
fn roots_holding<'c>(names: &BTreeSet<String>, charts: &'c [PathBuf]) -> Vec<&'c Path> {
    let root = |chart: &'c PathBuf| {
        let name = names.iter().find(|name| names_chart(name, chart))?;
        chart.ancestors().nth(crate::sources::normalize(name.as_ref()).components().count())
    };
    charts.iter().filter_map(root).collect()
}

/// Reads no more than the names, so that a mistake elsewhere in the file does not detach the groups.
fn deployed_charts(sources: &Sources, deploy_yaml: &Path) -> Vec<String> {
    let Ok(document) = sources.read(deploy_yaml).and_then(|file| file.values(EXACT)) else {
        return Vec::new();
    };
    let entries = Fields(&document).list("proc_desc").ok().flatten().unwrap_or_default();
    entries
        .iter()
        .filter_map(|entry| Fields(entry).text("chart_name").ok())
        .filter(|name| !name.is_empty())
        .collect()
}

fn service_names(sources: &Sources, group: &Path) -> Vec<String> {
    let entries = sources.list(group).unwrap_or_default();
    entries
        .iter()
        .filter_map(|entry| Some(entry.name.to_str()?.strip_suffix(".yaml")?.into()))
        .collect()
}

/// How many leading folders two paths share.
pub fn nearness(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}
