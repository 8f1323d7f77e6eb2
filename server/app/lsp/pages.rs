//! The requests for previews and effective values as whole texts, for an editor's own buffers.

use analysis::page::{Address, PageKind};
use analysis::show;
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{
    Location, Position, Range, TextDocumentIdentifier, TextDocumentPositionParams,
};
use tower_lsp_server::jsonrpc::Result;

use super::server::Server;
use super::state::View;
use super::{from_lsp, to_lsp};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PageParams {
    text_document: TextDocumentIdentifier,
    kind: Kind,
    environment: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Preview,
    Values,
}

#[derive(Deserialize)]
pub struct SourceParams {
    #[serde(flatten)]
    page: PageParams,
    position: Position,
}

#[derive(Deserialize)]
pub struct RangesParams {
    #[serde(flatten)]
    page: PageParams,
    at: TextDocumentPositionParams,
}

#[derive(Serialize)]
pub struct Page {
    target: Option<String>,
    name: String,
    text: String,
    stale: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
pub struct Source {
    markdown: String,
    source: Option<Location>,
    via: Vec<Location>,
    definition: Vec<Location>,
}

#[derive(Serialize)]
pub struct Part {
    range: Range,
    condition: bool,
}

impl PageParams {
    fn address(self, view: &View) -> Result<Address> {
        let kind = match self.kind {
            Kind::Preview => PageKind::Preview,
            Kind::Values => PageKind::Values,
        };
        let source = from_lsp::file(&self.text_document.uri)?;
        Ok(Address::new(&view.snapshot, &source, kind, self.environment))
    }
}

impl Server {
    pub async fn page(&self, params: PageParams) -> Result<Page> {
        let last_good = self.last_good.clone();
        self.ask(move |view| {
            let page = params.address(view)?.page(&last_good);
            let describe = |problem| show::short_problem(&view.snapshot.sources, problem);
            Ok(Page {
                target: page.target.as_ref().map(chart::Target::name),
                name: page.name.clone(),
                text: page.text.to_str_lossy().into(),
                stale: page.error.is_some(),
                error: page.error.as_ref().map(describe),
                notes: page.notes.iter().map(describe).collect(),
            })
        })
        .await?
    }

    pub async fn page_source(&self, params: SourceParams) -> Result<Option<Source>> {
        let last_good = self.last_good.clone();
        self.ask(move |view| {
            let address = params.page.address(view)?;
            let found =
                address.source(&last_good, |lines| view.encoding.offset(lines, params.position));
            let location = |span| to_lsp::location(view, span);
            Ok(found.map(|found| Source {
                markdown: found.markdown,
                source: found.source.and_then(location),
                via: found.via.into_iter().filter_map(location).collect(),
                definition: found.definition.into_iter().filter_map(location).collect(),
            }))
        })
        .await?
    }

    pub async fn page_ranges(&self, params: RangesParams) -> Result<Vec<Part>> {
        let last_good = self.last_good.clone();
        self.ask(move |view| {
            let address = params.page.address(view)?;
            let Some((path, offset)) = from_lsp::offset(view, &params.at) else {
                return Ok(Vec::new());
            };
            let page = address.page(&last_good);
            let (lines, mut ruler) = (page.lines(), view.encoding.ruler());
            let part = |(range, condition)| Part {
                range: ruler.range(&page.text, &lines, range),
                condition,
            };
            Ok(address.ranges(&page, &path, offset).into_iter().map(part).collect())
        })
        .await?
    }
}
