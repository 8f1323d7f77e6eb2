//! The work that follows each change in the background: diagnostics, and open preview files.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use analysis::{LastGood, Settings};
use serde_json::{Value as Json, json};
use tower_lsp_server::gen_lsp_types::{
    Diagnostic, LspNotificationMethod, MessageDirection, Notification, ProgressToken, Uri,
};

use super::capabilities::OfClient;
use super::documents::Document;
use super::fixes::Offer;
use super::server::Server;
use super::state::View;
use super::to_lsp;

/// Lets the requests that follow an edit have the cores first.
const DELAY: Duration = Duration::from_millis(30);
/// How long syntax errors wait for the other diagnostics.
const PATIENCE: Duration = Duration::from_millis(50);

/// By URI.
pub type Published = BTreeMap<String, Report>;

#[derive(Clone, Default)]
pub struct Report {
    /// Of the document, if it is open.
    version: Option<i32>,
    diagnostics: Vec<Diagnostic>,
    pub offers: Vec<Arc<Offer>>,
}

impl Report {
    fn of_open(document: &Document) -> (String, Report) {
        (document.uri.0.clone(), Report { version: Some(document.version), ..Report::default() })
    }

    fn shown(&self) -> (Option<i32>, &[Diagnostic]) {
        (self.version, &self.diagnostics)
    }
}

fn add(view: &View, reports: &mut Published, found: Vec<analysis::Diagnostic>) {
    for mut found in found {
        let fix = found.fix.take();
        let Some((uri, diagnostic)) = to_lsp::diagnostic(view, found) else { continue };
        let report = reports.entry(uri.0).or_default();
        let offer = fix.map(|fix| Offer::new(&view.snapshot.sources, diagnostic.clone(), fix));
        report.offers.extend(offer.map(Arc::new));
        report.diagnostics.push(diagnostic);
    }
}

/// Tells a client that its pages may be out of date, and what is selected now.
enum Changed {}

impl Notification for Changed {
    type Params = Json;
    const METHOD: LspNotificationMethod<'static> =
        LspNotificationMethod::Custom("helmLayers/changed");
    const MESSAGE_DIRECTION: MessageDirection = MessageDirection::ServerToClient;
}

pub async fn keep_current(server: Server) {
    let mut indexed = Vec::new();
    // In the global pool, a request's work would queue behind every environment's.
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_SIZE).build());
    loop {
        server.changed.notified().await;
        tokio::time::sleep(DELAY).await;
        let view = {
            let state = server.state();
            if state.is_shut_down {
                return;
            }
            let mut view = state.view.clone();
            view.snapshot.cancelled = state.superseded.clone();
            view
        };
        if view.client.has("/experimental/helmLayersChanged") {
            let Settings { environment, instance, .. } = &view.snapshot.settings;
            let selection = json!({"environment": environment, "instance": instance});
            server.client.send_notification::<Changed>(selection).await;
        }
        if indexed != view.snapshot.folders {
            indexed.clone_from(&view.snapshot.folders);
            index(&server, &view);
        }
        let (last_good, pool, whole) = (server.last_good.clone(), pool.clone(), view.clone());
        let mut work = tokio::task::spawn_blocking(move || match &*pool {
            Ok(pool) => pool.install(|| refresh(&whole, &last_good)),
            Err(_) => refresh(&whole, &last_good),
        });
        let (client, snapshot) = (view.client.clone(), view.snapshot.clone());
        let outcome = match tokio::time::timeout(PATIENCE, &mut work).await {
            Ok(outcome) => outcome.ok().flatten(),
            Err(_) => {
                if let Ok(early) =
                    tokio::task::spawn_blocking(move || with_syntax_errors(&view)).await
                {
                    publish(&server, early).await;
                }
                // A pass that a newer edit has cancelled must not hold up that edit's.
                loop {
                    match tokio::time::timeout(DELAY / 3, &mut work).await {
                        Ok(outcome) => break outcome.ok().flatten(),
                        Err(_) if snapshot.is_cancelled() => break None,
                        Err(_) => {}
                    }
                }
            }
        };
        if let Some(current) = outcome {
            publish(&server, current).await;
            ask_to_refresh(&server, &client);
        }
    }
}

/// Sends what differs from before.
async fn publish(server: &Server, current: Published) {
    let current = Arc::new(current);
    let before = std::mem::replace(&mut server.state().view.published, current.clone());
    let cleared = before
        .keys()
        .filter(|uri| !current.contains_key(*uri))
        .map(|uri| (uri.clone(), Report::default()));
    let changed = current
        .iter()
        .filter(|(uri, report)| before.get(*uri).map(Report::shown) != Some(report.shown()))
        .map(|(uri, report)| (uri.clone(), report.clone()));
    for (uri, report) in cleared.chain(changed).collect::<Vec<_>>() {
        server.client.publish_diagnostics(Uri(uri), report.diagnostics, report.version).await;
    }
}

/// An open file that does not parse shows just that, until the rest is known.
fn with_syntax_errors(view: &View) -> Published {
    let mut known = Published::clone(&view.published);
    for (path, document) in view.documents.iter() {
        let mut alone = Published::from([Report::of_open(document)]);
        add(view, &mut alone, analysis::without_rendering(&view.snapshot, path));
        let (uri, own) = (&document.uri.0, alone.remove(&document.uri.0).unwrap_or_default());
        let is_new = |error| known.get(uri).is_none_or(|shown| !shown.diagnostics.contains(error));
        if own.diagnostics.iter().any(is_new) {
            known.insert(uri.clone(), own);
        }
    }
    known
}

/// Shows progress from the start, without waiting for a client that is slow to agree.
fn index(server: &Server, view: &View) {
    let snapshot = view.snapshot.clone();
    let work = tokio::task::spawn_blocking(move || snapshot.index());
    if view.client.has("/window/workDoneProgress") {
        let client = server.client.clone();
        tokio::spawn(async move {
            let token = ProgressToken::String(format!("index-{}", client.next_request_id()));
            if client.create_work_done_progress(token.clone()).await.is_ok() {
                let progress = client.progress(token, "Finding charts and layers").begin().await;
                // A failure shows in the answers that need the index.
                _ = work.await;
                progress.finish().await;
            }
        });
    }
}

/// An editor asks again about the file that it changed, but cannot know what else depends on that.
fn ask_to_refresh(server: &Server, client: &OfClient) {
    let (hints, lenses) = (server.client.clone(), server.client.clone());
    if client.has("/workspace/inlayHint/refreshSupport") {
        tokio::spawn(async move { hints.inlay_hint_refresh().await });
    }
    if client.has("/workspace/codeLens/refreshSupport") {
        tokio::spawn(async move { lenses.code_lens_refresh().await });
    }
}

/// Gives `None` if a newer change has come in the meantime.
fn refresh(view: &View, last_good: &LastGood) -> Option<Published> {
    let snapshot = &view.snapshot;
    for source in view.mirror.previewed() {
        let preview = analysis::preview(snapshot, last_good, &source, None);
        if !snapshot.is_cancelled() {
            // The next change tries again, and the editor still has the text that it had.
            _ = view.mirror.write_preview(&snapshot.sources, &source, preview);
        }
    }
    let open: Vec<_> = view.documents.keys().cloned().collect();
    let mut current: Published = view.documents.values().map(Report::of_open).collect();
    add(view, &mut current, analysis::diagnostics(snapshot, last_good, &open));
    (!snapshot.is_cancelled()).then_some(current)
}
