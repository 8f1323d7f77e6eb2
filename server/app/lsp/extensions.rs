//! The requests under `helmLayers/`.

use analysis::usage::{self, Role};
use bstr::ByteSlice;
use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::TextDocumentIdentifier;
use tower_lsp_server::jsonrpc::Result;

use super::from_lsp;
use super::server::Server;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DocumentParams {
    text_document: TextDocumentIdentifier,
    /// Asks for the one output with this path.
    path: Option<String>,
}

#[derive(Serialize)]
pub struct Preview {
    target: Option<String>,
    outputs: Vec<Output>,
    stale: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Output {
    path: String,
    text: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Targets {
    is_template: bool,
    instance: Option<String>,
    target: Option<String>,
    environment: Option<String>,
    environments: Vec<String>,
    instances: Vec<Instance>,
}

#[derive(Serialize)]
struct Instance {
    chart: String,
    address: String,
}

impl Server {
    pub async fn preview(&self, params: DocumentParams) -> Result<Preview> {
        let (file, last_good) =
            (from_lsp::file(&params.text_document.uri)?, self.last_good.clone());
        self.ask(move |view| {
            let preview =
                analysis::preview(&view.snapshot, &last_good, &file, params.path.as_deref());
            let describe = |problem| analysis::show::problem(&view.snapshot.sources, problem);
            Preview {
                target: preview.target.as_ref().map(chart::Target::name),
                outputs: preview
                    .outputs
                    .iter()
                    .map(|output| Output {
                        path: output.path.clone(),
                        text: output.text.to_str_lossy().into(),
                    })
                    .collect(),
                stale: preview.error.is_some(),
                error: preview.error.as_ref().map(describe),
                notes: preview.notes.iter().map(describe).collect(),
            }
        })
        .await
    }

    pub async fn targets(&self, params: DocumentParams) -> Result<Targets> {
        let file = from_lsp::file(&params.text_document.uri)?;
        self.ask(move |view| {
            let analysis::Choices { current, environments, instances } =
                analysis::choices(&view.snapshot, &file);
            let instance = |target: &chart::Target| {
                Some(Instance {
                    chart: target.label.clone(),
                    address: target.instance()?.address(),
                })
            };
            let role = usage::role(&view.snapshot.sources, &file);
            Targets {
                is_template: matches!(role, Role::ReleaseTemplate | Role::InstanceTemplate),
                instance: current.as_ref().and_then(|target| Some(target.instance()?.address())),
                target: current.as_ref().map(chart::Target::name),
                environment: current.map(|target| target.environment.name.clone()),
                environments,
                instances: instances.iter().filter_map(instance).collect(),
            }
        })
        .await
    }
}
