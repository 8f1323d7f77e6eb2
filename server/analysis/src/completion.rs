//! Completion, in templates and in every kind of YAML file that we read.

mod in_template;
pub(crate) mod in_yaml;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::path::Path;

use chart::{Resolved, Sources};
use values::ValuePath;

pub(crate) use in_template::Typed;

use crate::explain::explain;
use crate::hover::markdown;
use crate::usage::{Role, role};
use crate::{Snapshot, documentation, fields, show};

pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    /// One line, such as the effective value and where it is set.
    pub detail: String,
    /// Markdown.
    pub documentation: String,
    pub range: Range<usize>,
    pub text: String,
    /// What the typed part of the range is matched against, where that is not the label.
    pub filter: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Key,
    Object,
    Variable,
    Function,
    Define,
    File,
    Value,
    /// Its text has tab stops, as in `${1:name}` and `$0`.
    Snippet,
}

pub fn completions(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Completion> {
    let Some(file) = snapshot.sources.read(path).ok().filter(|file| offset <= file.text().len())
    else {
        return Vec::new();
    };
    let mut found = match role(&snapshot.sources, path) {
        role if role.is_template() => in_template::completions(snapshot, path, &file, offset),
        Role::Other => Vec::new(),
        _ => in_yaml::completions(snapshot, path, &file, offset),
    };
    found.extend(snapshot.briefly(|snapshot| fields::completions(snapshot, path, &file, offset)));
    let mut seen = std::collections::HashSet::new();
    found.retain(|completion| seen.insert(completion.label.clone()));
    found
}

impl Completion {
    pub(crate) fn new(
        kind: CompletionKind,
        label: impl ToString,
        range: &Range<usize>,
    ) -> Completion {
        let label = label.to_string();
        Completion {
            text: label.clone(),
            label,
            kind,
            detail: String::new(),
            documentation: String::new(),
            range: range.clone(),
            filter: None,
        }
    }

    fn detailed(self, detail: impl Into<String>) -> Completion {
        Completion { detail: detail.into(), ..self }
    }

    /// Adds the key's effective value, its origin, and what its author wrote about it.
    fn about_key(self, sources: &Sources, resolved: &Resolved, key: &ValuePath) -> Completion {
        let explanation = explain(resolved, key);
        let detail = match (&explanation.value, explanation.decisive().or(explanation.rows.first()))
        {
            (value, Some(row)) => {
                let value = value.as_ref().map_or("not set".into(), show::brief);
                format!(
                    "{value} · {} {}",
                    row.kind.name(),
                    show::short_place(sources, row.node.origin.key)
                )
            }
            (_, None) => self.detail.clone(),
        };
        let words = documentation::of_key(sources, resolved, &explanation);
        Completion {
            detail,
            documentation: words
                .iter()
                .map(|text| markdown::prose(text))
                .collect::<Vec<_>>()
                .join("\n\n"),
            ..self
        }
    }
}
