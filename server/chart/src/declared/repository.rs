//! What every tool's module asks of the workspace.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;
use values::formats::yaml::{self, Numbers, Reading};
use values::{Node, Origin, Problem, ProblemKind, Result, Route, Span};

use super::{Found, Given};
use crate::sources::Lines;
use crate::workspace::Config;
use crate::{LayerKind, Sources};

/// Values reach Helm as YAML or JSON text, so their numbers are floats.
pub const READING: Reading =
    Reading { numbers: Numbers::Float, refuses_duplicates: false, merges_documents: false };

pub struct Repository<'a> {
    pub sources: &'a Sources,
    pub root: &'a Path,
    pub config: &'a Config,
    /// The YAML and `.gotmpl` files that git does not ignore, other than a chart's own.
    pub files: &'a [PathBuf],
}

impl Repository<'_> {
    /// The documents of a file that are not empty, or why one does not parse.
    pub fn documents(&self, path: &Path) -> Arc<Vec<Result<Node>>> {
        self.sources.memo(&format!("documents of {path:?}"), |sources| {
            Arc::new(match sources.read(path) {
                Ok(file) => yaml::read_documents(file.id, file.text(), READING),
                Err(problem) => vec![Err(problem)],
            })
        })
    }

    /// Every resource of one of `kinds` in `group`, with its file. A file that mentions one and does
    /// not parse is noted as unread.
    pub fn resources(&self, group: &str, kinds: &[&str], found: &mut Found) -> Vec<(&Path, Node)> {
        let mut resources = Vec::new();
        for path in
            self.files.iter().filter(|path| path.extension().is_some_and(|it| it != "gotmpl"))
        {
            let Ok(file) = self.sources.read(path) else { continue };
            if !file.text().contains_str(group)
                || !kinds.iter().any(|kind| file.text().contains_str(kind))
            {
                continue;
            }
            for document in self.documents(path).iter() {
                let Ok(document) = document.as_ref().map_err(|problem| {
                    found.unread.push(problem.clone().of_kind(ProblemKind::BrokenDeclaration))
                }) else {
                    continue;
                };
                let items = document.get("items").and_then(Node::as_list);
                let is_wanted = |node: &&Node| {
                    text(node, "apiVersion").split('/').next() == Some(group)
                        && kinds.contains(&&*text(node, "kind"))
                };
                let all = items.unwrap_or(std::slice::from_ref(document)).iter();
                resources.extend(all.filter(is_wanted).map(|node| (path.as_path(), node.clone())));
            }
        }
        resources
    }

    /// The layer that a map is, or that a string holds as YAML.
    pub fn inline(&self, kind: LayerKind, node: &Node) -> Given {
        let values = match node.as_text() {
            Some(_) => self.values_in(node),
            None if node.is_map() => Ok(node.clone()),
            None => Err(Problem::at(
                node.origin.key,
                format!("values must be a map, not {}", node.described()),
            )),
        };
        values.map_or_else(
            |problem| {
                Given::Refused(problem.span.unwrap_or(node.origin.key), problem.message.clone())
            },
            |values| Given::Values(kind, values),
        )
    }

    /// In a literal block each value keeps its own line.
    pub fn values_in(&self, scalar: &Node) -> Result<Node> {
        self.values_made_from(scalar, scalar.as_text().map_or(&[], |it| it), &|range| range)
    }

    /// The same for text that was `made` from the scalar's, in which `writers` finds each part of it.
    pub fn values_made_from(
        &self,
        scalar: &Node,
        made: &[u8],
        writers: &dyn Fn(Range<usize>) -> Range<usize>,
    ) -> Result<Node> {
        self.placed_in(scalar, yaml::read_values(scalar.origin.file(), made, READING), writers)
    }

    /// Moves what was `read` from a scalar's text to its place in the file.
    pub fn placed_in(
        &self,
        scalar: &Node,
        read: Result<Node>,
        writers: &dyn Fn(Range<usize>) -> Range<usize>,
    ) -> Result<Node> {
        let (written, text) =
            (scalar.origin.value_span(), scalar.as_text().cloned().unwrap_or_default());
        let (file, inner) = (self.sources.file(written.file), Lines::new(text.clone()));
        let place = |offset: u32| {
            let (lines, number) = (file.as_ref()?.lines(), inner.number_of(offset as usize));
            // The end of a node may lie at the start of the line behind it.
            let (own, outer) = (
                inner.range(number),
                lines.range(lines.number_of(written.start as usize) + 1 + number),
            );
            let is_copy = file.as_ref()?.text()[outer.clone()].ends_with(&text[own.clone()])
                && outer.start < written.end as usize;
            let from_end = own.end.saturating_sub(offset as usize);
            if offset as usize == text.len() {
                Some(written.end)
            } else {
                is_copy.then(|| (outer.end - from_end) as u32)
            }
        };
        let span = |start: u32, end: u32| {
            let Range { start, end } = writers(start as usize..end as usize);
            let [start, end] = [start, end].map(|offset| offset.min(text.len()) as u32);
            place(start).zip(place(end)).map_or(written, |(start, end)| Span {
                start,
                end,
                ..written
            })
        };
        let mut values = read.map_err(|problem| {
            Problem::at(
                problem.span.map_or(written, |at| span(at.start, at.end)),
                problem.message.clone(),
            )
        })?;
        values.relocate(&|Origin { key, value, route }| {
            let (key, value) = (span(key.start, key.end), span(value.0, value.1));
            let route = match route {
                Route::Direct => Route::Direct,
                Route::Alias(at) => Route::Alias(span(at, at).start),
                Route::MergeKey(at) => Route::MergeKey(span(at, at).start),
            };
            Origin { key, value: (value.start, value.end), route }
        });
        values.origin = scalar.origin;
        Ok(values)
    }
}

/// The node at a path such as `spec.source`, unless that is null.
pub fn at<'n>(node: &'n Node, path: &str) -> Option<&'n Node> {
    path.split('.').try_fold(node, |node, key| node.get(key)).filter(|node| !node.is_null())
}

/// The scalar there as text, or an empty one.
pub fn text(node: &Node, path: &str) -> String {
    at(node, path).and_then(|node| crate::fields::text_of(node, path).ok()).unwrap_or_default()
}

/// The same, but none for an empty one.
pub fn some_text(node: &Node, path: &str) -> Option<String> {
    Some(text(node, path)).filter(|text| !text.is_empty())
}

pub fn list<'n>(node: &'n Node, path: &str) -> &'n [Node] {
    at(node, path).and_then(Node::as_list).unwrap_or_default()
}

pub fn is_set(node: &Node, path: &str) -> bool {
    at(node, path).and_then(Node::as_bool) == Some(true)
}
