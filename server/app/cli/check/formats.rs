//! Diagnostics for people, for scripts, for code scanning and for GitHub's annotations.

use analysis::rules::{self, Severity};
use analysis::{Diagnostic, show};
use annotate_snippets::Level;
use chart::Sources;
use serde_json::{Value as Json, json};
use values::Span;

use crate::cli::{report, terminal};

/// Lines and columns count from 1, and columns count characters.
#[derive(Default)]
struct Place {
    file: String,
    start: [usize; 2],
    end: [usize; 2],
}

fn place(sources: &Sources, span: Span) -> Place {
    let Some((file, (name, _))) = sources.file(span.file).zip(sources.locate(span)) else {
        return Place::default();
    };
    let [start, end] = [span.start, span.end].map(|offset| {
        let line = file.lines().number_of(offset as usize);
        let before =
            file.text().get(file.lines().range(line).start..offset as usize).unwrap_or_default();
        [line + 1, String::from_utf8_lossy(before).chars().count() + 1]
    });
    Place { file: name, start, end }
}

fn message(diagnostic: &Diagnostic) -> String {
    let problem = &diagnostic.problem;
    [diagnostic.headline()]
        .iter()
        .chain(&problem.notes)
        .chain(&problem.help)
        .cloned()
        .collect::<Vec<_>>()
        .join("\n")
}

/// Spells out control characters. A line break too, since CI reads commands from the start of a line.
fn printable(text: &str) -> String {
    terminal::styled(text, terminal::Style::Plain)
}

pub fn text(sources: &Sources, found: &[Diagnostic]) -> String {
    let describe = |diagnostic: &Diagnostic| {
        let level = [Level::ERROR, Level::WARNING, Level::INFO, Level::HELP.with_name("hint")]
            [diagnostic.severity as usize]
            .clone();
        let title = level.primary_title(printable(&diagnostic.headline())).id(diagnostic.rule.name);
        report::describe(
            sources,
            title,
            &diagnostic.problem.clone().or_at(diagnostic.span),
            &diagnostic.hidden,
            terminal::has_colour(&std::io::stdout()),
        ) + "\n\n"
    };
    let count = |severity: Severity| match found
        .iter()
        .filter(|diagnostic| diagnostic.severity == severity)
        .count()
    {
        0 => None,
        1 => Some(format!("1 {}", severity.name())),
        count => Some(format!("{count} {}s", severity.name())),
    };
    let summary = if found.is_empty() {
        "nothing found".into()
    } else {
        show::list(Severity::ALL.into_iter().filter_map(count), 4)
    };
    found.iter().map(describe).chain([summary, "\n".into()]).collect()
}

pub fn json(sources: &Sources, found: &[Diagnostic]) -> Vec<Json> {
    let describe = |diagnostic: &Diagnostic| {
        let Place { file, start: [line, column], .. } = place(sources, diagnostic.span);
        let related = diagnostic.problem.related.iter().map(|(span, message)| {
            let Place { file, start: [line, _], .. } = place(sources, *span);
            json!({"file": file, "line": line, "message": message})
        });
        json!({
            "rule": diagnostic.rule.name, "severity": diagnostic.severity.name(), "file": file, "line": line, "column": column,
            "message": message(diagnostic), "targets": diagnostic.targets, "related": related.collect::<Vec<_>>(),
        })
    };
    found.iter().map(describe).collect()
}

pub fn sarif(sources: &Sources, found: &[Diagnostic]) -> Json {
    let level = |severity: Severity| ["error", "warning", "note", "note"][severity as usize];
    let location = |span: Span| {
        let Place { file, start, end } = place(sources, span);
        let uri: Vec<String> = file
            .split('/')
            .map(|part| {
                url::form_urlencoded::byte_serialize(part.as_bytes())
                    .collect::<String>()
                    .replace('+', "%20")
            })
            .collect();
        let region = json!({"startLine": start[0].max(1), "startColumn": start[1].max(1), "endLine": end[0].max(1), "endColumn": end[1].max(1)});
        json!({"artifactLocation": {"uri": uri.join("/")}, "region": region})
    };
    // Square brackets would make a link.
    let plain = |text: &str| json!({"text": text.replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")});
    let result = |diagnostic: &Diagnostic| {
        let related = diagnostic.problem.related.iter().enumerate().map(|(id, (span, label))| json!({"id": id, "physicalLocation": location(*span), "message": plain(label)}));
        json!({
            "ruleId": diagnostic.rule.name, "level": level(diagnostic.severity), "message": plain(&message(diagnostic)),
            "locations": [{"physicalLocation": location(diagnostic.span)}], "relatedLocations": related.collect::<Vec<_>>(),
        })
    };
    let rule = |rule: &rules::Rule| json!({"id": rule.name, "shortDescription": {"text": rule.summary}, "defaultConfiguration": {"level": level(rule.severity)}});
    let driver = json!({"name": "helm-layers", "version": env!("CARGO_PKG_VERSION"), "rules": rules::all().map(rule).collect::<Vec<_>>()});
    json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": found.iter().map(result).collect::<Vec<_>>()}]})
}

pub fn github(sources: &Sources, found: &[Diagnostic]) -> String {
    let escape =
        |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let describe = |diagnostic: &Diagnostic| {
        let Place { file, start: [line, column], .. } = place(sources, diagnostic.span);
        let level = ["error", "warning", "notice", "notice"][diagnostic.severity as usize];
        let file = escape(&file).replace(':', "%3A").replace(',', "%2C");
        format!(
            "::{level} file={file},line={line},col={column},title={}::{}\n",
            diagnostic.rule.name,
            escape(&message(diagnostic))
        )
    };
    found.iter().map(describe).collect()
}
