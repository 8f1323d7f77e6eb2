//! The git generator, which is answered from the files on this machine.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use template::functions::argo::normalize;
use values::{Content, Node, Origin, Problem, ProblemKind, Result};

use super::generators::{map, over};
use super::paths;
use super::template::Filler;
use crate::declared::repository::{is_set, list, some_text, text};

pub fn generate(filler: &Filler, settings: &Node) -> Result<Vec<Node>> {
    let (repository, place) = (filler.repository, settings.origin.key);
    let lists_files = list(settings, "directories").is_empty();
    let rules = list(settings, if lists_files { "files" } else { "directories" });
    let patterns = |excluded| {
        rules.iter().filter(move |it| is_set(it, "exclude") == excluded).map(|it| text(it, "path"))
    };
    let url = text(settings, "repoURL");
    let first_folder =
        |pattern: &str| paths::fixed_part(pattern).split('/').next().map(String::from);
    let checkout = patterns(false).find_map(|it| repository.checkout_of(&url, &first_folder(&it)?));
    let Some(top) = checkout else {
        return Err(Problem::at(place, "what this `git` generator looks through is not here"));
    };
    let matching = |excluded| -> BTreeSet<String> {
        let find = |pattern: String| match lists_files {
            true => paths::files(repository.sources, &top, &pattern).to_vec(),
            false => paths::folders(repository.sources, &top, &pattern),
        };
        patterns(excluded).flat_map(find).collect()
    };
    let mut all = Vec::new();
    for path in matching(false).difference(&matching(true)) {
        if !lists_files {
            all.push(path_parameters(filler, settings, path, None));
            continue;
        }
        let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
        let of_path = path_parameters(filler, settings, folder, Some(name));
        for object in objects_in(filler, &top.join(path)).map_err(|it| it.or_at(place))? {
            let mut own = filler.parameters(object);
            // The path's parameters replace those of the same name whole.
            let table = own.as_table_mut().expect("parameters are a map");
            of_path.entries().iter().for_each(|(key, _)| drop(table.remove(key)));
            all.push(over(&own, &of_path));
        }
    }
    Ok(all)
}

/// A file holds one map or a list of them.
fn objects_in(filler: &Filler, path: &Path) -> Result<Vec<Node>> {
    let Some(document) = filler.repository.documents(path).first().cloned() else {
        return Ok(vec![Node::empty_map(Origin::NONE)]);
    };
    let document = document.map_err(|it| it.of_kind(ProblemKind::BrokenDeclaration))?;
    let objects = document.as_list().unwrap_or(std::slice::from_ref(&document));
    match objects.iter().find(|it| !it.is_map()) {
        Some(other) => {
            let message = format!("a `git` generator needs a map here, not {}", other.described());
            Err(Problem::at(other.origin.key, message).of_kind(ProblemKind::BrokenDeclaration))
        }
        None => Ok(objects.to_vec()),
    }
}

fn path_parameters(filler: &Filler, settings: &Node, folder: &str, file: Option<&str>) -> Node {
    // No file spells these.
    let origin = Origin::NONE;
    let text = |text: &str| Node::new(Content::Str(text.into()), origin);
    let base = folder.rsplit('/').next().unwrap_or(folder);
    let names = [("basename", base)].into_iter().chain(file.map(|name| ("filename", name)));
    let names = names.flat_map(|(key, name)| {
        [
            (key.to_string(), text(name)),
            (format!("{key}Normalized"), text(&normalize(name.as_bytes()))),
        ]
    });
    let (segments, prefix) = (folder.split('/').map(text), some_text(settings, "pathParamPrefix"));
    if filler.is_go {
        let segments = Node::new(Content::List(Arc::new(segments.collect())), origin);
        let more = [("path".into(), text(folder)), ("segments".into(), segments)];
        let all = map(origin, [("path", map(origin, names.chain(more)))]);
        return prefix.into_iter().fold(all, |all, prefix| map(origin, [(prefix, all)]));
    }
    let start = prefix.map_or("path".into(), |prefix| format!("{prefix}.path"));
    let names = names.map(|(key, it)| (format!("{start}.{key}"), it));
    let segments = segments.enumerate().map(|(position, it)| (format!("{start}[{position}]"), it));
    map(origin, names.chain(segments).chain([(start.clone(), text(folder))]))
}
