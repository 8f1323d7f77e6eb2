//! Semantic tokens, which colour a template in an editor that has no grammar for it.

use std::path::Path;

use chart::File;
use values::Span;

use crate::Snapshot;
use crate::outline::Outline;
use crate::usage::role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Keyword,
    Function,
    Variable,
    Property,
    String,
    Number,
    Comment,
    /// The braces of an action.
    Operator,
}

/// In order, without overlap, and none longer than its line.
pub fn tokens(snapshot: &Snapshot, path: &Path) -> Vec<(Span, TokenKind)> {
    let Some(file) =
        snapshot.sources.read(path).ok().filter(|_| role(&snapshot.sources, path).is_template())
    else {
        return Vec::new();
    };
    let outline = Outline::of(file.template());
    let mut all: Vec<(Span, TokenKind)> = Vec::new();
    let mut add =
        |kind, spans: &mut dyn Iterator<Item = Span>| all.extend(spans.map(|span| (span, kind)));
    add(TokenKind::Comment, &mut file.template().comments.iter().copied());
    add(TokenKind::Operator, &mut outline.actions.iter().flat_map(|action| braces(&file, *action)));
    add(
        TokenKind::Keyword,
        &mut outline.actions.iter().filter_map(|action| keyword(&file, *action)),
    );
    add(TokenKind::Function, &mut outline.calls.iter().map(|call| call.name));
    add(TokenKind::Number, &mut outline.constants.iter().copied());
    let names = outline.names.iter().filter(|name| !name.span.is_empty()).map(|name| Span {
        start: name.span.start - 1,
        end: name.span.end + 1,
        ..name.span
    });
    add(TokenKind::String, &mut outline.strings.iter().copied().chain(names));
    for (kind, first) in [(TokenKind::Variable, b"$"), (TokenKind::Property, b".")] {
        add(
            kind,
            &mut outline
                .reads
                .iter()
                .map(|read| read.span)
                .filter(|span| file.slice(*span).starts_with(first)),
        );
    }
    all.sort_by_key(|(span, _)| *span);
    all.dedup_by(|later, earlier| later.0.start < earlier.0.end);

    let lines = file.lines();
    let by_line = |(span, kind): (Span, TokenKind)| {
        let parts = (lines.number_of(span.start as usize)..=lines.number_of(span.end as usize))
            .map(|number| lines.range(number));
        parts.map(move |line| {
            (
                Span::new(
                    span.file,
                    line.start.max(span.start as usize)..line.end.min(span.end as usize),
                ),
                kind,
            )
        })
    };
    all.into_iter().flat_map(by_line).filter(|(span, _)| span.start < span.end).collect()
}

/// The opening and the closing braces of an action, with their trim markers.
fn braces(file: &File, action: Span) -> [Span; 2] {
    let text = file.slice(action);
    let opening = if text.starts_with(b"{{- ") { 3 } else { 2 };
    let closing = [&b" -}}"[..], b" }}", b"}}"]
        .into_iter()
        .find(|ending| text.ends_with(ending))
        .map_or(0, |ending| ending.trim_ascii_start().len());
    [
        Span { end: action.start + opening, ..action },
        Span { start: action.end - closing as u32, ..action },
    ]
}

/// The keyword that an action starts with; `else if` counts as one.
pub(crate) fn keyword(file: &File, action: Span) -> Option<Span> {
    const KEYWORDS: [&str; 12] = [
        "else if",
        "else with",
        "if",
        "else",
        "end",
        "with",
        "range",
        "define",
        "block",
        "template",
        "break",
        "continue",
    ];
    let inside =
        file.slice(Span { start: braces(file, action)[0].end, ..action }).trim_ascii_start();
    let is_whole = |word: &&str| {
        inside
            .strip_prefix(word.as_bytes())
            .is_some_and(|rest| rest.first().is_none_or(|next| !next.is_ascii_alphanumeric()))
    };
    let start = action.end - inside.len() as u32;
    KEYWORDS.into_iter().find(is_whole).map(|word| Span {
        start,
        end: start + word.len() as u32,
        ..action
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::Project;

    #[test]
    fn every_part_of_an_action_has_its_kind() {
        let project = Project::new(
            "-- a.gotmpl\na: {{- if eq $.x 1 -}}{{/* é\nb */}}{{ template \"t\" `r` }}{{ .y.",
        );
        let file = project.snapshot.sources.read(&project.path("a.gotmpl")).unwrap();
        let shown: Vec<String> = super::tokens(&project.snapshot, &file.path)
            .into_iter()
            .map(|(span, kind)| format!("{}={kind:?}", String::from_utf8_lossy(file.slice(span))))
            .collect();
        let expected = "{{-=Operator|if=Keyword|eq=Function|$=Variable|.x=Property|1=Number|-}}=Operator|{{/* é=Comment|b */}}=Comment|{{=Operator|template=Keyword|\"t\"=String|`r`=String|}}=Operator|{{=Operator|.y=Property";
        assert_eq!(shown.join("|"), expected);
    }
}
