//! What the shape of the text alone gives: folds, growing selections, and matching places.

use std::path::Path;
use std::sync::Arc;

use chart::File;
use values::Span;

use crate::Snapshot;
use crate::layout::Layout;
use crate::outline::{Outline, Token};
use crate::usage::{Role, role};

enum Shape {
    Template(Box<Outline>),
    Yaml(Layout),
}

fn shape(snapshot: &Snapshot, path: &Path) -> Option<(Arc<File>, Shape)> {
    let file = snapshot.sources.read(path).ok()?;
    let shape = match role(&snapshot.sources, path) {
        Role::Other => return None,
        role if role.is_template() => Shape::Template(Box::new(Outline::of(file.template()))),
        _ => Shape::Yaml(Layout::of(file.text())),
    };
    Some((file, shape))
}

/// The first and last line of each fold. A branch folds up to the action that ends it, which stays in sight.
pub fn folds(snapshot: &Snapshot, path: &Path) -> Vec<(usize, usize)> {
    let Some((file, shape)) = shape(snapshot, path) else { return Vec::new() };
    let line = |offset: usize| file.lines().number_of(offset);
    let mut folds: Vec<(usize, usize)> = match shape {
        Shape::Template(outline) => {
            let branches = outline.blocks.iter().flat_map(|actions| actions.windows(2));
            let comments = file
                .template()
                .comments
                .iter()
                .map(|comment| (line(comment.start as usize), line(comment.end as usize)));
            branches
                .map(|pair| {
                    (line(pair[0].start as usize), line(pair[1].start as usize).saturating_sub(1))
                })
                .chain(comments)
                .collect()
        }
        Shape::Yaml(layout) => {
            layout.0.iter().map(|entry| (line(entry.key.start), line(entry.end))).collect()
        }
    };
    folds.retain(|(first, last)| first < last);
    folds.sort_by_key(|(first, last)| (*first, std::cmp::Reverse(*last)));
    folds.dedup_by_key(|(first, _)| *first);
    folds
}

/// Ever larger stretches around `offset`, each holding the one before.
pub fn selections(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Span> {
    let Some((file, shape)) = shape(snapshot, path) else { return Vec::new() };
    let mut spans: Vec<Span> = match shape {
        Shape::Template(outline) => {
            let blocks = outline
                .blocks
                .iter()
                .filter_map(|actions| Some(actions.first()?.to(*actions.last()?)));
            let reads = outline.reads.iter().map(|read| read.span);
            reads
                .chain(outline.expressions.iter().copied())
                .chain(outline.actions.iter().copied())
                .chain(blocks)
                .collect()
        }
        Shape::Yaml(layout) => {
            let around = layout.outwards(layout.last_before(offset)).map(|entry| &layout.0[entry]);
            around
                .flat_map(|entry| [entry.key.clone(), entry.key.start..entry.end])
                .map(|range| Span::new(file.id, range))
                .collect()
        }
    };
    spans.retain(|span| span.touches(offset));
    spans.sort_by_key(|span| span.range().len());
    spans.dedup_by(|outer, inner| {
        outer == inner || outer.start > inner.start || outer.end < inner.end
    });
    spans
}

/// The other places of a variable or a name, or the `if`, `else` and `end` that belong together.
pub fn highlights(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Span> {
    let Some((file, Shape::Template(outline))) = shape(snapshot, path) else { return Vec::new() };
    match outline.token_at(offset) {
        Some(Token::Read(read)) => outline
            .variable_at(read.span)
            .map(|variable| variable.places.clone())
            .unwrap_or_default(),
        Some(Token::Name(name)) => outline
            .names
            .iter()
            .filter(|other| other.text == name.text)
            .map(|other| other.span)
            .collect(),
        Some(_) => Vec::new(),
        None => {
            let block = outline
                .blocks
                .iter()
                .find(|actions| actions.iter().any(|action| action.range().contains(&offset)));
            block
                .into_iter()
                .flatten()
                .filter_map(|action| crate::tokens::keyword(&file, *action))
                .collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    const TEMPLATE: &str = "-- a.gotmpl\n{{- if .a }}\n1\n{{ else if upper (.b.c$0) }}\n{{ with .d }}2{{ end }}\n3\n{{ else }}\n{{ end -}}\n{{/*\n*/}}";

    fn texts(
        files: &str,
        ask: fn(&crate::Snapshot, &std::path::Path, usize) -> Vec<values::Span>,
    ) -> Vec<String> {
        let project = Project::new(files);
        let (path, offset) = project.cursor();
        let file = project.snapshot.sources.read(&path).unwrap();
        ask(&project.snapshot, &path, offset)
            .into_iter()
            .map(|span| String::from_utf8_lossy(file.slice(span)).into())
            .collect()
    }

    #[test]
    fn branches_comments_and_maps_fold() {
        let project =
            Project::new(&format!("{TEMPLATE}\n-- v.yaml\na:\n  b:\n  - 1\n  half\nc: 1"));
        assert_eq!(
            super::folds(&project.snapshot, &project.path("a.gotmpl")),
            [(0, 1), (2, 4), (7, 8)]
        );
        assert_eq!(super::folds(&project.snapshot, &project.path("v.yaml")), [(0, 3), (1, 2)]);
    }

    #[test]
    fn a_selection_grows_through_the_syntax() {
        assert_eq!(
            texts(TEMPLATE, super::selections)[..5],
            [".c", ".b.c", "(.b.c)", "upper (.b.c)", "{{ else if upper (.b.c) }}"]
        );
        assert_eq!(
            texts("-- v.yaml\na:\n  b$0: 1\n  c: 2", super::selections),
            ["b", "b: 1", "a:\n  b: 1\n  c: 2"]
        );
    }

    #[test]
    fn the_keywords_of_one_block_are_highlighted_together() {
        assert_eq!(
            texts(&TEMPLATE.replace("$0", "").replace("end -", "e$0nd -"), super::highlights),
            ["if", "else if", "else", "end"]
        );
        assert_eq!(
            texts("-- a.gotmpl\n{{ $a := 1 }}{{ $b := 1 }}{{ $$0a }}", super::highlights),
            ["$a", "$a"]
        );
    }
}
