//! Finds and reads the files that a helmfile names.

use std::path::{Component, Path, PathBuf};

use values::{Origin, Problem, Result, Span};

use super::partial::{Doubt, Partial};
use super::rendering::{Failure, Reader, Scope, documents};
use crate::Sources;
use crate::glob::{Flavor, Glob};
use crate::sources::normalize;

pub fn is_template(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "gotmpl")
}

/// What exists at a path that may hold wildcards, in the order of the names.
pub fn matching(sources: &Sources, folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut paths = vec![folder.to_path_buf()];
    for part in Path::new(pattern).components() {
        let name = part.as_os_str().to_string_lossy();
        let is_pattern = matches!(part, Component::Normal(_)) && name.contains(['*', '?', '[']);
        let Some(glob) = is_pattern.then(|| Glob::new(&name, Flavor::Path)).flatten() else {
            paths.iter_mut().for_each(|path| *path = normalize(&path.join(part)));
            continue;
        };
        let inside = |folder: &PathBuf| {
            let entries = sources.list(folder).unwrap_or_default();
            let matches = entries.iter().filter(|it| glob.matches(&it.name.to_string_lossy()));
            Vec::from_iter(matches.map(|it| folder.join(&it.name)))
        };
        paths = paths.iter().flat_map(inside).collect();
    }
    paths.retain(|path| sources.stat(path).is_some());
    paths.sort();
    paths
}

/// The files of an entry such as `values/*.yaml`, and the reason if they could be others.
pub fn named(
    sources: &Sources,
    folder: &Path,
    entry: &Partial,
    handler: &Partial,
) -> Result<(Vec<PathBuf>, Option<Doubt>)> {
    let (name, doubt) = (entry.text(), entry.own_doubt().cloned());
    if entry.lack().is_some() {
        return Ok((Vec::new(), doubt));
    }
    if name.contains("://") || name.contains("::") {
        return Ok((Vec::new(), Some(Doubt::new(entry.place(), "a file that helmfile downloads"))));
    }
    if name.is_empty() {
        let message = format!("a path must stand here, not {}", entry.node.described());
        return Err(Problem::at(entry.place(), message));
    }
    let paths = matching(sources, folder, &name);
    if paths.is_empty() && doubt.is_none() && !matches!(&*handler.text(), "Warn" | "Info" | "Debug")
    {
        return Err(Problem::at(entry.place(), format!("no file matches {name}")));
    }
    Ok((paths, doubt))
}

/// A file of values, which is rendered if it is a template.
pub fn values(sources: &Sources, scope: &Scope, path: &Path, reader: Reader) -> Result<Partial> {
    let file = sources.read(path)?;
    let start = Span::start_of(file.id);
    let documents = match is_template(path) {
        true => {
            let folder = path.parent().unwrap_or(path);
            scope.render_part(sources, folder, &file, 0..file.text().len(), reader)
        }
        false => {
            let all = documents(file.id, file.text(), reader).into_iter();
            all.map(|it| Ok(it?.into())).collect()
        }
    };
    let documents = match documents {
        Ok(documents) => documents,
        Err(Failure::Unknown(doubt)) => vec![Partial::anything(&doubt)],
        Err(Failure::Broken(problem)) => return Err(problem),
    };
    let mut values = Partial::default();
    let count = if reader == Reader::Helm { usize::MAX } else { 1 };
    for (position, document) in documents.into_iter().take(count).enumerate() {
        let document = match document.own_doubt() {
            _ if document.node.is_map() => document,
            Some(doubt) => Partial::anything(doubt),
            None => {
                let message = format!("values must be a map, not {}", document.node.described());
                return Err(Problem::at(document.place(), message));
            }
        };
        values = if position == 0 { document } else { values.overlaid(&document) };
    }
    values.node.origin = Origin::at(start);
    Ok(values)
}

/// The keys of an encrypted file, where sops leaves them readable, each with a stand-in.
pub fn secrets(sources: &Sources, path: &Path, place: Span) -> Partial {
    let doubt = Doubt::new(place, format!("the encrypted file {}", sources.display(path)));
    let readable =
        (!is_template(path)).then(|| values(sources, &Scope::default(), path, Reader::Helm));
    let Some(Ok(mut values)) = readable else { return Partial::anything(&doubt) };
    let table = values.node.as_table_mut().expect("values are a map");
    // A file that sops took as binary has all its content under `data`.
    if table.remove("sops").is_some()
        && matches!(table.entries(), [(key, it)] if key == "data" && !it.is_map())
    {
        return Partial::anything(&doubt);
    }
    values.withhold(|_| Some(doubt.clone()));
    values
}
