//! Tells which folder a git URL means, from the configuration and from git's own files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::address::Address;
use crate::Sources;
use crate::declared::Repository;
use crate::sources::normalize;
use crate::workspace::is_chart;

/// Bounds submodules of submodules, which links could lead in a circle.
const MAX_DEPTH: usize = 4;

#[derive(Default)]
struct Checkouts {
    /// The top of the repository that holds the workspace.
    top: Option<PathBuf>,
    /// That repository and its submodules, then any that it is a submodule of.
    known: Vec<(Address, PathBuf)>,
}

pub fn find(repository: &Repository, url: &str, path: &str) -> Option<PathBuf> {
    let &Repository { sources, root, config, .. } = repository;
    let address = Address::of(url);
    let is_it = |other: &str| other == url || (address.is_some() && Address::of(other) == address);
    if let Some((_, folder)) = config.repositories.iter().find(|(other, _)| is_it(other)) {
        return Some(folder.clone());
    }
    let checkouts = sources.memo(&format!("{root:?}"), |sources| Arc::new(around(sources, root)));
    if let Some((_, folder)) = checkouts.known.iter().find(|it| Some(&it.0) == address.as_ref()) {
        return Some(folder.clone());
    }

    // A fork, a mirror or an alias for the host has another URL, but the same paths.
    let path = normalize(path.trim_start_matches('/').as_ref());
    let holds_it = |folder: &&Path| match (path.iter().next(), &address) {
        (Some(first), _) => first != ".." && sources.stat(&folder.join(&path)).is_some(),
        // Every repository has a top, so that says nothing.
        (None, Some(address)) => checkouts.could_be(sources, folder, address),
        (None, None) => true,
    };
    checkouts.top.as_deref().into_iter().chain([root]).find(holds_it).map(Into::into)
}

impl Checkouts {
    fn could_be(&self, sources: &Sources, folder: &Path, address: &Address) -> bool {
        let mut remotes =
            self.known.iter().filter(|it| Some(&it.1) == self.top.as_ref()).peekable();
        match remotes.peek() {
            Some(_) => remotes.any(|(remote, _)| remote.name() == address.name()),
            None => {
                is_chart(sources, folder)
                    || folder.file_name().is_some_and(|it| it.eq_ignore_ascii_case(address.name()))
            }
        }
    }
}

fn around(sources: &Sources, root: &Path) -> Checkouts {
    let mut checkouts = Checkouts::default();
    for top in root.ancestors().filter(|folder| sources.stat(&folder.join(".git")).is_some()) {
        checkouts.top.get_or_insert_with(|| top.into());
        add(sources, top, 0, &mut checkouts.known);
        // Only a submodule, whose `.git` is a file, is part of the repository around it.
        if sources.is_folder(&top.join(".git")) {
            break;
        }
    }
    checkouts
}

fn add(sources: &Sources, top: &Path, depth: usize, known: &mut Vec<(Address, PathBuf)>) {
    let remotes = settings(sources, &git_folder(sources, top).join("config"), "remote");
    let urls = remotes.iter().flatten().filter(|(key, _)| key == "url" || key == "pushurl");
    let addresses = Vec::from_iter(urls.filter_map(|(_, url)| Address::of(url)));
    known.extend(addresses.iter().map(|address| (address.clone(), top.into())));

    for submodule in settings(sources, &top.join(".gitmodules"), "submodule") {
        let value = |name: &str| submodule.iter().rfind(|it| it.0 == name).map(|it| &it.1);
        let (Some(path), Some(url)) = (value("path"), value("url")) else { continue };
        let folder = normalize(&top.join(path));
        // One that was never checked out is an empty folder.
        if folder == top || !sources.list(&folder).is_ok_and(|entries| !entries.is_empty()) {
            continue;
        }
        match url.starts_with("./") || url.starts_with("../") {
            true => known.extend(addresses.iter().map(|own| (own.join(url), folder.clone()))),
            false => known.extend(Address::of(url).map(|address| (address, folder.clone()))),
        }
        if depth < MAX_DEPTH {
            add(sources, &folder, depth + 1, known);
        }
    }
}

/// Where the repository's `config` is. In a submodule or a linked worktree, files point the way.
fn git_folder(sources: &Sources, top: &Path) -> PathBuf {
    let pointed_to = |file: &Path, prefix: &str| {
        let pointer = sources.is_file(file).then(|| sources.read(file).ok())??;
        let path = pointer.text().strip_prefix(prefix.as_bytes())?.trim().to_path().ok()?;
        Some(normalize(&file.parent()?.join(path)))
    };
    let own = pointed_to(&top.join(".git"), "gitdir:").unwrap_or_else(|| top.join(".git"));
    pointed_to(&own.join("commondir"), "").unwrap_or(own)
}

/// The keys and values of each section of one kind, in a file in git's format.
fn settings(sources: &Sources, file: &Path, kind: &str) -> Vec<Vec<(String, String)>> {
    let Ok(file) = sources.read(file) else { return Vec::new() };
    let (mut sections, mut is_wanted) = (Vec::<Vec<_>>::new(), false);
    for line in file.text().to_str_lossy().lines().map(str::trim) {
        if let Some(header) = line.strip_prefix('[') {
            let name = header.split([' ', '\t', '.', ']']).next();
            is_wanted = name.is_some_and(|name| name.eq_ignore_ascii_case(kind));
            sections.extend(is_wanted.then(Vec::new));
        } else if let (true, Some(section), Some((key, value))) =
            (is_wanted, sections.last_mut(), line.split_once('='))
        {
            let value = match value.trim().strip_prefix('"') {
                Some(quoted) => quoted.split('"').next(),
                None => value.split(['#', ';']).next().map(str::trim),
            };
            section.push((key.trim().to_lowercase(), value.unwrap_or_default().into()));
        }
    }
    sections
}
