//! The requests that lead from a preview to its sources, and back.

use std::path::Path;

use analysis::blame::{LineBlame, OutputRange, OutputRanges};
use chart::sources::Lines;
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{
    Location, Position, Range, TextDocumentIdentifier, TextDocumentPositionParams,
};
use tower_lsp_server::jsonrpc::Result;
use values::{Span, ValuePath};

use super::server::Server;
use super::state::View;
use super::{from_lsp, to_lsp};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BlameParams {
    /// The file whose preview is meant.
    text_document: TextDocumentIdentifier,
    path: Option<String>,
    position: Position,
}

#[derive(Serialize)]
pub struct Blame {
    target: String,
    source: Option<Location>,
    via: Vec<Location>,
    values: Vec<Key>,
    conditions: Vec<Key>,
    definition: Vec<Location>,
    markdown: String,
}

#[derive(Serialize)]
struct Key {
    key: String,
    location: Option<Location>,
}

#[derive(Serialize)]
pub struct Ranges {
    target: String,
    ranges: Vec<OutputPlace>,
}

#[derive(Serialize)]
struct OutputPlace {
    path: String,
    range: Range,
    condition: bool,
}

fn at(view: &View, source: &Path, output: Option<&str>, position: Position) -> Option<LineBlame> {
    analysis::blame::blame(&view.snapshot, source, output, |lines| {
        view.encoding.offset(lines, position)
    })
}

/// The blame of a place in one of the files that the preview action opens.
pub fn in_preview_file(view: &View, place: &TextDocumentPositionParams) -> Option<LineBlame> {
    let (source, output, line) =
        view.mirror.output_at(&from_lsp::path(&place.text_document.uri)?, place.position.line)?;
    at(view, &source, Some(&output), Position { line, ..place.position })
}

impl Server {
    pub async fn blame(&self, params: BlameParams) -> Result<Option<Blame>> {
        self.ask(move |view| {
            let blame = at(
                view,
                &from_lsp::path(&params.text_document.uri)?,
                params.path.as_deref(),
                params.position,
            )?;
            let locations = |spans: &[Span]| {
                spans.iter().filter_map(|span| to_lsp::location(view, *span)).collect()
            };
            let key = |key: &ValuePath| Key {
                key: key.to_string(),
                location: analysis::winner(&blame.resolved, key)
                    .and_then(|span| to_lsp::location(view, span)),
            };
            Some(Blame {
                target: blame.resolved.target.name(),
                source: to_lsp::location(view, blame.writer),
                via: locations(&blame.via),
                values: blame.values.iter().map(key).collect(),
                conditions: blame.conditions.iter().map(key).collect(),
                definition: locations(&blame.destinations()),
                markdown: analysis::hover_of_output(&view.snapshot, &blame),
            })
        })
        .await
    }

    pub async fn output_ranges(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<Ranges>> {
        self.ask(move |view| {
            let (path, offset) = from_lsp::offset(view, &params)?;
            let OutputRanges { target, traced, ranges } =
                analysis::blame::output_ranges(&view.snapshot, &path, offset)?;
            let convert = |same: &[OutputRange]| {
                let output = &traced.rendered.outputs[same[0].output];
                let lines = Lines::new(output.text.clone());
                let mut ruler = view.encoding.ruler();
                let place = |found: &OutputRange| OutputPlace {
                    path: output.path.clone(),
                    range: ruler.range(&output.text, &lines, found.range.clone()),
                    condition: found.is_condition,
                };
                same.iter().map(place).collect::<Vec<_>>()
            };
            Some(Ranges {
                target: target.name(),
                ranges: ranges.chunk_by(|a, b| a.output == b.output).flat_map(convert).collect(),
            })
        })
        .await
    }
}
