//! A diff as text, as Markdown for a pull request, and as JSON.

use analysis::diff::{Cause, Change, Diff, Place, Subject};
use analysis::{markdown, show};
use chart::Target;
use serde::Serialize;
use serde_json::value::RawValue;
use values::Node;

use crate::cli::terminal::{self, Style, styled};

/// More causes than this say little, as those of a checksum do. JSON has them all.
const MAX_CAUSES: usize = 5;

#[derive(Serialize)]
pub struct Item<'c> {
    targets: Vec<String>,
    #[serde(flatten)]
    subject: Of<'c>,
    field: &'c str,
    change: &'static str,
    old: Box<RawValue>,
    new: Box<RawValue>,
    generated: bool,
    causes: Vec<Why<'c>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Of<'c> {
    Resource { kind: &'c str, namespace: &'c str, name: &'c str },
    File { path: &'c str },
}

#[derive(Serialize)]
struct Why<'c> {
    key: Option<&'c str>,
    file: Option<&'c str>,
    line: Option<usize>,
    /// The line is on the old side only.
    removed: bool,
}

pub fn json(changes: &[Change]) -> Vec<Item<'_>> {
    fn why(cause: &Cause) -> Why<'_> {
        let place = cause.place.as_ref().or(cause.was.as_ref());
        let (file, line) = place.map(|place| (place.file.as_str(), place.line)).unzip();
        Why { key: cause.key.as_deref(), file, line, removed: cause.place.is_none() }
    }
    fn item(change: &Change) -> Item<'_> {
        Item {
            targets: change.targets.iter().map(Target::name).collect(),
            subject: match &change.subject {
                Subject::Resource { kind, namespace, name } => {
                    Of::Resource { kind, namespace, name }
                }
                Subject::File { path, .. } => Of::File { path },
            },
            field: &change.field,
            change: verb(change),
            old: terminal::json_value(change.old.as_ref()),
            new: terminal::json_value(change.new.as_ref()),
            generated: change.is_generated,
            causes: change.causes.iter().map(why).collect(),
        }
    }
    changes.iter().map(item).collect()
}

fn verb(change: &Change) -> &'static str {
    match (&change.old, &change.new) {
        (None, _) => "added",
        (_, None) => "removed",
        _ => "changed",
    }
}

fn by_targets(changes: &[Change]) -> impl Iterator<Item = (String, &[Change])> {
    let is_alike = |a: &Change, b: &Change| {
        a.targets.iter().map(Target::name).eq(b.targets.iter().map(Target::name))
    };
    changes.chunk_by(is_alike).map(|same| (show::targets(&same[0].targets), same))
}

/// How each kind of words is written.
struct Pen {
    text: fn(&str) -> String,
    code: fn(&str) -> String,
}

impl Pen {
    /// `spec.replicas: 1 → 2`, or `added` for the whole subject.
    fn headline(&self, change: &Change) -> String {
        let value = |node: &Node| (self.code)(&show::brief(node));
        let outcome = match (&change.old, &change.new) {
            _ if !change.lines.is_empty() => verb(change).into(),
            (Some(old), Some(new)) => format!("{} → {}", value(old), value(new)),
            (old, new) => {
                format!("{} {}", verb(change), old.iter().chain(new).map(value).collect::<String>())
            }
        };
        let field =
            if change.field.is_empty() { String::new() } else { (self.code)(&change.field) + ": " };
        format!("{field}{outcome}{}", if change.is_generated { " (generated)" } else { "" })
    }

    fn causes(&self, change: &Change) -> Vec<String> {
        let place = |place: &Place| (self.text)(&place.to_string());
        let describe = |cause: &Cause| {
            let key = cause.key.as_deref().map(self.code);
            let values = cause
                .values
                .as_ref()
                .map(|[old, new]| format!("{} → {}", (self.code)(old), (self.code)(new)));
            let places = match (&cause.place, &cause.was) {
                (Some(now), Some(was)) => Some(format!("at {}, was at {}", place(now), place(was))),
                (Some(now), None) => Some(format!("at {}", place(now))),
                (None, was) => was.as_ref().map(|was| format!("was at {}", place(was))),
            };
            let subject = key.unwrap_or("the line".into());
            ["because of".into(), subject]
                .into_iter()
                .chain(values)
                .chain(places)
                .collect::<Vec<_>>()
                .join(" ")
        };
        let more = change.causes.len().saturating_sub(MAX_CAUSES);
        let shown = change.causes.iter().take(MAX_CAUSES).map(describe);
        shown.chain((more > 0).then(|| format!("and {more} more"))).collect()
    }
}

pub fn text(changes: &[Change]) -> String {
    let pen = Pen { text: str::to_string, code: str::to_string };
    let of_targets = |(targets, changes): (String, &[Change])| {
        let mut lines = vec![styled(&targets, Style::Strong)];
        for same in changes.chunk_by(|a, b| a.subject == b.subject) {
            lines.push(styled(&format!("  {}", same[0].subject.title()), Style::Strong));
            for change in same {
                lines.push(styled(&format!("    {}", pen.headline(change)), Style::Plain));
                let causes = pen.causes(change).into_iter();
                lines.extend(causes.map(|cause| styled(&format!("      {cause}"), Style::Faint)));
                for line in &change.lines {
                    let style = if line.starts_with('+') { Style::Added } else { Style::Removed };
                    lines.push(styled(&format!("      {line}"), style));
                }
            }
        }
        lines.join("\n") + "\n"
    };
    by_targets(changes).map(of_targets).collect::<Vec<_>>().join("\n")
}

pub fn markdown(diff: &Diff, old_name: &str) -> String {
    let pen = Pen { text: markdown::name, code: markdown::code };
    let mut blocks = Vec::new();
    for (targets, changes) in by_targets(&diff.changes) {
        blocks.push(format!("### {}", markdown::name(&targets)));
        for same in changes.chunk_by(|a, b| a.subject == b.subject) {
            let mut lines = vec![format!("**{}**\n", markdown::code(&same[0].subject.title()))];
            for change in same {
                lines.push(format!("- {}", pen.headline(change)));
                lines.extend(pen.causes(change).iter().map(|cause| format!("  - {cause}")));
                if !change.lines.is_empty() {
                    let shown: Vec<_> =
                        change.lines.iter().map(|it| terminal::harmless(it)).collect();
                    let block = markdown::code_block("diff", &shown.join("\n"));
                    lines.extend(block.lines().map(|line| format!("  {line}")));
                }
            }
            blocks.push(lines.join("\n"));
        }
    }
    if blocks.is_empty() {
        blocks.push(format!("No output differs from {}.", markdown::code(old_name)));
    }
    if !diff.failures.is_empty() {
        let targets = show::targets(diff.failures.iter().map(|failure| &failure.target));
        blocks.push(format!(
            "**Not compared in full, since they fail to render:** {}",
            markdown::name(&targets)
        ));
    }
    blocks.join("\n\n") + "\n"
}
