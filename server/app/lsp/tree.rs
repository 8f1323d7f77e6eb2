//! The requests behind a tree of environments, their targets and each one's layers.

use serde::{Deserialize, Serialize};
use tower_lsp_server::gen_lsp_types::{Location, Uri};
use tower_lsp_server::jsonrpc::Result;

use super::server::Server;
use super::state::View;
use super::{from_lsp, to_lsp};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Environment {
    name: String,
    is_ci: bool,
    targets: Vec<Target>,
}

#[derive(Serialize)]
struct Target {
    label: String,
    kind: &'static str,
    address: Option<String>,
    chart: Option<Uri>,
    source: Option<Uri>,
}

#[derive(Deserialize)]
pub struct LayersParams {
    chart: Uri,
    environment: String,
    label: Option<String>,
    address: Option<String>,
}

#[derive(Serialize)]
pub struct Layer {
    kind: &'static str,
    label: String,
    location: Option<Location>,
    active: bool,
}

impl Server {
    pub async fn environments(&self, _: serde_json::Value) -> Result<Vec<Environment>> {
        let target = |view: &View, target: &chart::Target| Target {
            source: to_lsp::uri(&analysis::file_that_shows(&view.snapshot, target)),
            label: target.label.clone(),
            kind: target.kind_name(),
            address: target.instance().map(|instance| instance.address()),
            chart: to_lsp::uri(&target.chart.join("Chart.yaml")),
        };
        let environment = move |view: &View, targets: Vec<chart::Target>| Environment {
            name: targets[0].environment.name.clone(),
            is_ci: targets.iter().all(|target| target.environment.is_ci),
            targets: targets.iter().map(|it| target(view, it)).collect(),
        };
        self.ask(move |view| {
            analysis::environments(&view.snapshot)
                .into_iter()
                .map(|it| environment(view, it))
                .collect()
        })
        .await
    }

    pub async fn layers(&self, params: LayersParams) -> Result<Vec<Layer>> {
        let manifest = from_lsp::file(&params.chart)?;
        self.ask(move |view| {
            let (snapshot, sources) = (&view.snapshot, &view.snapshot.sources);
            let address = params.address.as_deref();
            let resolved = analysis::target_named(
                snapshot,
                &manifest,
                &params.environment,
                params.label.as_deref(),
                address,
            )
            .and_then(|target| snapshot.resolve(&target))
            .map_err(|problem| to_lsp::refusal(analysis::show::problem(sources, &problem)))?;
            let layer = |layer: &chart::Layer| Layer {
                kind: layer.kind.name(),
                label: analysis::show::short_path(sources, layer.file()),
                location: to_lsp::location(view, layer.start()),
                active: resolved.is_active(layer),
            };
            Ok(resolved.layers.iter().map(layer).collect())
        })
        .await?
    }
}
