//! `values`: all effective values of a target.

use analysis::show;
use bstr::ByteSlice;
use chart::{Resolved, Sources};
use serde::Serialize;
use serde_json::value::RawValue;
use values::cause::Link;
use values::formats::yaml;
use values::{Cause, Draft, Node, Span, Value, ValuePath};

use super::arguments::{Format, Values};
use super::selection::{Reach, Selection};
use super::{Outcome, terminal};

/// Origins line up, unless a line is longer than this.
const COMMENT_COLUMN: usize = 48;

#[derive(Serialize)]
struct Item {
    target: String,
    values: Box<RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    origins: Option<Vec<Leaf>>,
}

#[derive(Serialize)]
struct Leaf {
    key: String,
    file: String,
    line: usize,
}

pub fn run(sources: &Sources, arguments: &Values) -> Outcome {
    let selection = Selection::new(sources, &arguments.shared, Reach::OneEnvironment)?;
    let targets = selection.targets()?;
    if arguments.shared.format == Format::Json {
        let item = |target| {
            let resolved = selection.resolve(target)?;
            let origins =
                arguments.blame.then(|| origins(sources, &resolved.values, ValuePath::default()));
            Ok(Item {
                target: resolved.target.name(),
                values: terminal::json_value(Some(&resolved.values)),
                origins,
            })
        };
        return terminal::print_json(
            &targets.iter().map(item).collect::<values::Result<Vec<_>>>()?,
        );
    }
    let mut documents = Vec::new();
    for of_chart in targets.chunk_by(|a, b| a.chart == b.chart) {
        let resolved = selection.resolve(&of_chart[0])?;
        let others = match of_chart.len() {
            1 => String::new(),
            count => format!(" (the first of {count} instances; choose with --instance)"),
        };
        let heading = terminal::styled(
            &format!("# {}{others}", resolved.target.name()),
            terminal::Style::Faint,
        );
        documents.push(format!("{heading}\n{}", document(sources, &resolved, arguments.blame)?));
    }
    terminal::print(documents.join("---\n"))
}

fn origins(sources: &Sources, node: &Node, path: ValuePath) -> Vec<Leaf> {
    if node.entries().is_empty() {
        let leaf = sources.locate(node.origin.key).map(|(file, line)| Leaf {
            key: path.to_string(),
            file,
            line,
        });
        return leaf.into_iter().collect();
    }
    node.children().flat_map(|(step, child)| origins(sources, child, path.child(step))).collect()
}

fn document(sources: &Sources, resolved: &Resolved, blame: bool) -> values::Result<String> {
    let mut draft = Draft::default();
    yaml::write(
        &Value::thaw(&resolved.values, blame.then(|| Cause::root(&resolved.values))),
        &mut draft,
    )?;
    let (text, cause) = draft.finish();
    let Some(Link::Pieces(pieces)) = cause.as_ref().map(Cause::link) else {
        return Ok(text.to_str_lossy().into());
    };

    // A comment may follow a leaf's last line, or the header of a literal block, and nothing else.
    let mut comments: std::collections::BTreeMap<usize, Span> = std::collections::BTreeMap::new();
    for same in pieces.chunk_by(|a, b| a.cause.subject().path() == b.cause.subject().path()) {
        let leaf = same[0]
            .cause
            .subject()
            .path()
            .and_then(|path| resolved.values.at(&path))
            .filter(|node| node.children().next().is_none());
        let Some(leaf) = leaf else { continue };
        let line_end = |offset: usize| {
            text[offset..].find_byte(b'\n').map_or(text.len(), |length| offset + length)
        };
        let (first, last) = (
            line_end(same[0].range.start as usize),
            line_end(same[same.len() - 1].range.end as usize - 1),
        );
        let is_block = leaf.as_text().is_some_and(|text| text.contains(&b'\n'))
            && text[..first].trim_end_with(|last| "+-0123456789".contains(last)).ends_with(b"|");
        comments.insert(if is_block { first } else { last }, leaf.origin.key);
    }
    let mut annotated = String::new();
    let mut end = 0;
    for line in text.lines_with_terminator() {
        end += line.len();
        match comments
            .get(&(end - 1))
            .map(|span| show::place(sources, *span))
            .filter(|place| !place.is_empty())
        {
            Some(place) => {
                let comment = terminal::styled(&format!("# {place}"), terminal::Style::Faint);
                annotated += &format!(
                    "{:COMMENT_COLUMN$} {comment}\n",
                    line[..line.len() - 1].to_str_lossy()
                );
            }
            None => annotated += &line.to_str_lossy(),
        }
    }
    Ok(annotated)
}
