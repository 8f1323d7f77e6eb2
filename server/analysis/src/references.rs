//! Find references: for a key across all layers, environments and templates; for a define; for a variable.

use std::path::Path;

use chart::Sources;
use values::{Span, Text};

use crate::flow::Program;
use crate::mend::mended;
use crate::outline::unquoted;
use crate::subject::{Reader, Subject, closure};
use crate::symbol::{Symbol, symbol_at};
use crate::{Snapshot, show};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Reference {
    /// The name alone, without a dot or quotes.
    pub span: Span,
    /// A line that sets the key, a define, or a variable's declaration.
    pub is_declaration: bool,
}

pub fn references(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Reference> {
    let snapshot = &mended(snapshot, path).0;
    let sources = &snapshot.sources;
    let Some(symbol) = symbol_at(snapshot, path, offset).ok().flatten() else { return Vec::new() };
    if let Symbol::Read(read) = &symbol
        && let Some(places) = &read.variable
    {
        return places
            .iter()
            .map(|span| Reference { span: *span, is_declaration: *span == places[0] })
            .collect();
    }
    let subjects = Subject::at(snapshot, &symbol);
    let find = |reader: &Reader| match &symbol {
        Symbol::Define(name, _) => of_define(sources, reader, &name.text),
        _ => subjects.iter().flat_map(|subject| of_key(sources, reader, subject)).collect(),
    };
    let found = closure(snapshot, (path, offset), |readers| {
        let found = show::distinct(readers.iter().flatten().flat_map(find));
        let spans = found.iter().map(|reference| reference.span).collect();
        Ok((found, spans))
    });
    let mut found = found.map(|(found, _)| found).unwrap_or_default();
    found.sort_by_cached_key(|reference| {
        (!reference.is_declaration, sources.locate(reference.span), reference.span)
    });
    found
}

fn of_key(sources: &Sources, reader: &Reader, subject: &Subject) -> Vec<Reference> {
    let written =
        subject.written(&reader.resolved).into_iter().map(|(_, node)| (node.origin.key, true));
    let read = subject.read(reader).into_iter().map(|(span, _)| (span, false));
    written
        .chain(read)
        .map(|(span, is_declaration)| Reference { span: bare(sources, span), is_declaration })
        .collect()
}

pub fn of_define(sources: &Sources, reader: &Reader, name: &Text) -> Vec<Reference> {
    let defined: Vec<Span> = Program::new(sources, &reader.resolved, None)
        .definitions(name)
        .into_iter()
        .map(|span| unquoted(name, span).span)
        .collect();
    let called = reader
        .flow
        .calls
        .iter()
        .filter(|(span, called)| *called == name && !defined.contains(span))
        .map(|(span, _)| *span);
    defined
        .iter()
        .copied()
        .chain(called)
        .map(|span| Reference { span, is_declaration: defined.contains(&span) })
        .collect()
}

/// A name's span without the dot before it or the quotes around it.
pub fn bare(sources: &Sources, span: Span) -> Span {
    match sources.file(span.file).as_ref().map(|file| file.slice(span)) {
        Some([b'.', _, ..]) => Span { start: span.start + 1, ..span },
        Some([b'"' | b'\'' | b'`', _, ..]) => {
            Span { start: span.start + 1, end: span.end - 1, ..span }
        }
        _ => span,
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{GAME, Project, UMBRELLA};

    #[track_caller]
    fn check(changes: &str, expected: &[&str]) {
        let project = Project::new(&[GAME, UMBRELLA].concat()).edited(changes);
        let (path, offset) = project.cursor();
        assert_eq!(
            project.places(
                super::references(&project.snapshot, &path, offset)
                    .into_iter()
                    .map(|found| found.span)
            ),
            expected
        );
    }

    #[test]
    fn a_key_is_found_in_every_layer_chart_and_helper() {
        let places = [
            "charts/lobby/values.yaml:2",
            "values/default/global.yaml:2",
            "values/dev/lobby.yaml:2",
            "charts/kit/templates/_log.tpl:1",
            "charts/robot/robot.ini.tpl:1",
        ];
        check("-- values/dev/lobby.yaml\nlog:\n  le$0vel: debug", &places);
    }

    #[test]
    fn a_subchart_s_key_is_found_under_each_alias_and_in_dead_branches() {
        let parent = "-- shop/templates/b.yaml\n{{ if false }}{{ $db := .Values.spare }}\n{{ index $db \"si$0ze\" }}{{ end }}";
        let places = [
            "shop/charts/db/values.yaml:2",
            "shop/values-prod.yaml:3",
            "shop/values.yaml:4",
            "shop/charts/db/templates/db.yaml:2",
            "shop/templates/b.yaml:2",
        ];
        check(parent, &places);
    }

    #[test]
    fn a_global_is_found_in_subcharts_and_in_tpl_strings() {
        let changes = "-- shop/values-prod.yaml\nglobal: {zo$0ne: x}\nnote: \"in {{ .Values.global.zone }}\"\n-- shop/templates/b.yaml\na: {{ tpl .Values.note . }}";
        check(
            changes,
            &[
                "shop/values-prod.yaml:1",
                "shop/values.yaml:2",
                "shop/charts/db/templates/db.yaml:3",
                "shop/values-prod.yaml:2",
            ],
        );
    }

    #[test]
    fn a_define_and_a_variable_are_found_where_they_are_used() {
        check(
            "-- charts/kit/templates/_log.tpl\n{{ define \"kit.le$0vel\" }}{{ end }}",
            &["charts/kit/templates/_log.tpl:1", "charts/lobby/cfg/lobby.yaml.tpl:1"],
        );
        let places = ["charts/robot/a.tpl:1", "charts/robot/a.tpl:3"];
        check(
            "-- charts/robot/a.tpl\n{{ $$0a := 1 }}\n{{ with $a := 2 }}{{ $a }}{{ end }}\n{{ $a = 3 }}",
            &places,
        );
    }
}
