//! Hover: the answer first, then the layers behind it.

mod deploy;
mod key;
mod markdown;
mod output;
mod read;
#[cfg(test)]
mod tests;

use std::path::Path;

use values::Span;

pub use output::of_output;

use crate::Snapshot;
use crate::explain::Sentence;
use crate::symbol::{Symbol, symbol_at};

pub struct Hover {
    pub span: Option<Span>,
    pub markdown: String,
}

pub fn hover(snapshot: &Snapshot, path: &Path, offset: usize) -> Option<Hover> {
    let (span, blocks) = match symbol_at(snapshot, path, offset).transpose()? {
        Ok(Symbol::Key { span, homes }) => (Some(span), key::in_layer(snapshot, span, &homes)),
        Ok(Symbol::Read(read)) => (Some(read.read.span), read::in_template(snapshot, &read)),
        Ok(Symbol::Deploy { span, deploy, entry, uses }) => {
            (Some(span), deploy::in_deploy(snapshot, &deploy, entry.as_ref(), &uses))
        }
        Err(_) if snapshot.is_cancelled() => return None,
        Err(problem) => {
            let sentence =
                Sentence::new(format!("No value can be worked out: {}", problem.message));
            let sentence = problem
                .span
                .into_iter()
                .fold(sentence, |sentence, span| sentence.text(" at ").place(span));
            (None, vec![markdown::sentence(&snapshot.sources, &sentence.text("."))])
        }
    };
    (!blocks.is_empty()).then(|| Hover { span, markdown: blocks.join("\n\n") })
}
