//! Hover: the answer first, then the layers behind it.

mod define;
mod deploy;
mod key;
pub mod markdown;
mod output;
mod read;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use chart::Resolved;
use template::function::Function;
use values::{Problem, Span, ValuePath};

pub use output::of_output;

use crate::explain::{Sentence, explain};
use crate::mend::mended;
use crate::schema::Schema;
use crate::symbol::{Home, Symbol, symbol_at};
use crate::{Snapshot, definition, fields};

pub struct Hover {
    pub span: Option<Span>,
    pub markdown: String,
}

pub fn hover(snapshot: &Snapshot, path: &Path, offset: usize) -> Option<Hover> {
    let (snapshot, left_out) = &mended(snapshot, path);
    let sources = &snapshot.sources;
    let described = |key: &ValuePath| {
        Schema::of_file(sources, path)?.description(key).map(|text| markdown::prose(&text))
    };
    let Some(symbol) = symbol_at(snapshot, path, offset).transpose() else {
        let (span, blocks) = fields::hover(snapshot, path, offset)?;
        return Some(Hover { span: Some(span), markdown: blocks.join("\n\n") });
    };
    let (span, mut blocks) = match symbol {
        Ok(Symbol::Function(span, function)) => {
            return Some(Hover { span: Some(span), markdown: of_function(function) });
        }
        Ok(Symbol::Key { span, homes }) => {
            let as_field = snapshot
                .briefly(|snapshot| fields::hover(snapshot, path, offset))
                .map(|(_, blocks)| blocks);
            (
                Some(span),
                [key::in_layer(snapshot, span, &homes), as_field.unwrap_or_default()].concat(),
            )
        }
        Ok(Symbol::Read(read)) => (Some(read.read.span), read::in_template(snapshot, &read)),
        Ok(Symbol::Define(name, setting)) => {
            (Some(name.span), define::of_name(sources, &name, &setting))
        }
        Ok(Symbol::File(name, setting)) => {
            (Some(name.span), define::of_file(sources, &name, &setting))
        }
        Ok(Symbol::Deploy { span, key, deploy, entry, uses }) => (
            Some(span),
            deploy::in_deploy(snapshot, &deploy, entry.as_ref(), &uses)
                .into_iter()
                .chain(described(&key))
                .collect(),
        ),
        Ok(Symbol::Field(span, key)) => {
            let found = definition::subchart(sources, path, &key).map(|chart| {
                let (name, place) = (
                    markdown::code(&chart.metadata.name),
                    markdown::text(&sources.display(&chart.path)),
                );
                format!("**{name}** {} · {place}", markdown::text(&chart.metadata.version))
            });
            (Some(span), found.into_iter().chain(described(&key)).collect())
        }
        Err(_) if snapshot.is_cancelled() => return None,
        Err(problem) => (None, vec![markdown::sentence(sources, &failure(&problem))]),
    };
    if blocks.is_empty() {
        return None;
    }
    let note = |line: &Span| {
        markdown::sentence(
            sources,
            &Sentence::new("This leaves out ").place(*line).text(", which does not load."),
        )
    };
    blocks.extend(left_out.iter().map(note));
    Some(Hover { span, markdown: blocks.join("\n\n") })
}

/// The card of one of the effective values that are shown for `source`.
pub(crate) fn of_value(
    snapshot: &Snapshot,
    source: &Path,
    resolved: &Arc<Resolved>,
    key: &ValuePath,
) -> Option<String> {
    let uses = snapshot.uses(source).ok()?;
    let chosen = uses.into_iter().find(|chosen| chosen.chart == resolved.target.chart)?;
    let home = Home { chosen, resolved: resolved.clone(), key: key.clone() };
    Some(key::card(snapshot, &home, &explain(resolved, key), &resolved.target.name()).join("\n\n"))
}

pub(crate) fn of_function(function: &Function) -> String {
    format!("{}\n\n{}", markdown::code_block("helm", &function.signature()), function.summary)
}

fn failure(problem: &Problem) -> Sentence {
    let sentence = Sentence::new(format!("No value can be worked out: {}", problem.message));
    problem
        .span
        .into_iter()
        .fold(sentence, |sentence, span| sentence.text(" at ").place(span))
        .text(".")
}
