//! `values`: all effective values of a target.

use analysis::{ValuesLine, show, values_lines};
use chart::{Resolved, Sources};
use serde::Serialize;
use serde_json::value::RawValue;
use values::{Node, ValuePath};

use super::arguments::{Format, Values};
use super::selection::{Reach, Selection};
use super::{Outcome, report, terminal};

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
    let resolve =
        |target| selection.resolve(target).inspect(|it| report::notes(sources, &it.doubts()));
    if arguments.shared.format == Format::Json {
        let item = |target| {
            let resolved = resolve(target)?;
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
    for of_chart in targets.chunk_by(|a, b| a.chart == b.chart && a.environment.is(&b.environment))
    {
        let resolved = resolve(&of_chart[0])?;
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
    let line = |line: ValuesLine| match line.origin {
        Some(origin) => {
            let comment = format!("# {}", show::place(sources, origin));
            format!(
                "{:COMMENT_COLUMN$} {}\n",
                line.text,
                terminal::styled(&comment, terminal::Style::Faint)
            )
        }
        None => line.text + "\n",
    };
    Ok(values_lines(resolved, blame)?.into_iter().map(line).collect())
}
