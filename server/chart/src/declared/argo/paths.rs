//! Argo CD's three kinds of path pattern. Results are relative to the top of the repository.

use std::path::Path;
use std::sync::Arc;

use crate::Sources;
use crate::glob::{Flavor, Glob};
use crate::sources::EntryKind;

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

/// The leading parts that hold no wildcard.
pub fn fixed_part(pattern: &str) -> &str {
    match pattern.find(['*', '?', '[', '\\']) {
        Some(wildcard) => &pattern[..pattern[..wildcard].rfind('/').unwrap_or(0)],
        None => pattern,
    }
}

pub fn relative(top: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(top).unwrap_or(path).iter().map(|it| it.to_string_lossy());
    Vec::from_iter(parts).join("/")
}

/// For a directory generator: no wildcard crosses a slash, and hidden folders are left out.
pub fn folders(sources: &Sources, top: &Path, pattern: &str) -> Vec<String> {
    pattern.split('/').fold(vec![String::new()], |folders, part| {
        let glob = Glob::new(part, Flavor::Path);
        let fits =
            |name: &str| !name.starts_with('.') && glob.as_ref().is_some_and(|it| it.matches(name));
        folders.iter().flat_map(|it| inside(sources, top, it, EntryKind::Folder, &fits)).collect()
    })
}

/// For a file generator, which asks `git ls-files`: a `*` crosses slashes, and a folder stands for
/// all that is in it.
pub fn files(sources: &Sources, top: &Path, pattern: &str) -> Arc<Vec<String>> {
    sources.memo(&format!("files at {pattern:?} in {top:?}"), |sources| {
        let pattern = pattern.trim_start_matches("./").trim_end_matches('/');
        if pattern.split('/').any(|part| part == "..") || pattern.starts_with('/') {
            return Arc::default();
        }
        if sources.is_file(&top.join(pattern)) {
            return Arc::new(vec![pattern.into()]);
        }
        // With only two stars, the slashes on their sides could be the same one.
        let glob = Glob::new(&pattern.replace('*', "***").replace('{', r"\{"), Flavor::Files);
        let fits = |path: &String| {
            !is_pattern(pattern) || glob.as_ref().is_some_and(|it| it.matches(path))
        };
        let folders = tree(sources, top, fixed_part(pattern));
        let all =
            folders.iter().flat_map(|it| inside(sources, top, it, EntryKind::File, &|_| true));
        Arc::new(all.filter(fits).collect())
    })
}

/// For `valueFiles`: a `**` of its own stands for any number of folders. A folder's files come
/// before those further down.
pub fn value_files(sources: &Sources, top: &Path, pattern: &str) -> Vec<String> {
    let mut parts = Vec::from_iter(pattern.split('/'));
    parts.extend((parts.last() == Some(&"**")).then_some("*"));
    parts.iter().enumerate().fold(vec![String::new()], |folders, (position, part)| {
        let kind = if position + 1 == parts.len() { EntryKind::File } else { EntryKind::Folder };
        let glob = Glob::new(&part.replace("[^", "[!"), Flavor::Files);
        let fits = |name: &str| name == *part || glob.as_ref().is_some_and(|it| it.matches(name));
        let step = |folder: &String| match *part {
            "**" => tree(sources, top, folder),
            _ => inside(sources, top, folder, kind, &fits),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        folders.iter().flat_map(step).filter(|it| seen.insert(it.clone())).collect()
    })
}

/// A folder, then all below it.
fn tree(sources: &Sources, top: &Path, folder: &str) -> Vec<String> {
    let (mut found, mut waiting) = (Vec::new(), vec![folder.to_string()]);
    while let Some(folder) = waiting.pop() {
        let inner = inside(sources, top, &folder, EntryKind::Folder, &|name| name != ".git");
        waiting.extend(inner.into_iter().rev());
        found.push(folder);
    }
    found
}

/// A link to a folder is passed over, since it may lead in a circle.
fn inside(
    sources: &Sources,
    top: &Path,
    folder: &str,
    kind: EntryKind,
    fits: &dyn Fn(&str) -> bool,
) -> Vec<String> {
    let entries = sources.list(&crate::sources::normalize(&top.join(folder))).unwrap_or_default();
    let entries =
        entries.iter().filter(|it| it.kind == kind && (kind == EntryKind::File || !it.is_link));
    let names = entries.map(|it| it.name.to_string_lossy()).filter(|name| fits(name));
    names
        .map(|name| if folder.is_empty() { name.into() } else { format!("{folder}/{name}") })
        .collect()
}
