//! The standard requests and notifications.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use analysis::{LastGood, Settings, Snapshot};
use chart::Sources;
use chart::sources::Change;
use serde_json::Value as Json;
use tokio::sync::Notify;
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::{Client, LanguageServer};

use super::documents::Document;
use super::position::Encoding;
use super::state::{State, View};
use super::{blame, capabilities, commands, editing, from_lsp, lifetime, outlines, to_lsp};
use crate::disk::WatchedDisk;

const SECTION: &str = "helmLayers";

#[derive(Clone)]
pub struct Server {
    pub client: Client,
    pub last_good: Arc<LastGood>,
    /// Wakes the background work.
    pub changed: Arc<Notify>,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn new(client: Client, current_folder: PathBuf) -> Server {
        // Nothing is read before `initialize` names the workspace, which replaces this snapshot.
        let sources = Sources::new(Arc::new(chart::sources::NoDisk), current_folder);
        let view = View {
            snapshot: Snapshot::new(sources, Vec::new(), Settings::default()),
            documents: Arc::default(),
            encoding: Encoding::default(),
            client: Arc::default(),
            mirror: Arc::default(),
            published: Arc::default(),
            rulers: Default::default(),
        };
        let state =
            State { view, superseded: Arc::default(), is_shut_down: false, pulled: Json::Null };
        Server {
            client,
            last_good: Arc::default(),
            changed: Arc::default(),
            state: Arc::new(Mutex::new(state)),
        }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn update(&self, change: impl FnOnce(&mut State)) {
        let mut state = self.state();
        change(&mut state);
        state.supersede();
        self.changed.notify_one();
    }

    /// Answers from the state as it is at this call. Dropping the future, as a cancellation does,
    /// stops the work, and a panic fails only this request.
    pub fn ask<T, Q>(&self, question: Q) -> impl Future<Output = Result<T>> + use<T, Q>
    where
        T: Send + 'static,
        Q: FnOnce(&View) -> T + Send + 'static,
    {
        struct CancelOnDrop(Arc<AtomicBool>);
        impl Drop for CancelOnDrop {
            fn drop(&mut self) {
                self.0.store(true, Ordering::Relaxed);
            }
        }
        let mut view = self.state().view.clone();
        let guard = CancelOnDrop(Arc::default());
        view.snapshot.cancelled = guard.0.clone();
        let work = tokio::task::spawn_blocking(move || question(&view));
        async move {
            let _guard = guard;
            work.await.map_err(|_| Error::internal_error())
        }
    }

    /// Cleans up, and gives the exit status: a failure unless the client asked for the shutdown.
    pub fn finish(&self) -> u8 {
        let state = self.state();
        state.view.mirror.remove();
        u8::from(!state.is_shut_down)
    }

    /// Lets tests see what a bug does, in a request's work or while the state is being changed.
    #[cfg(debug_assertions)]
    pub async fn panic(&self, params: Json) -> Result<()> {
        if params["in"] == "update" {
            self.update(|_| panic!("{params}"));
        }
        self.ask(move |_| panic!("{params}")).await
    }

    fn configure(&self, section: &Json) {
        self.update(|state| from_lsp::update_settings(&mut state.view.snapshot.settings, section));
    }

    /// Asks in the background, so that requests need not wait for the client's answer.
    fn pull_settings(&self) {
        let can_answer = self.state().view.client.has("/workspace/configuration");
        let server = self.clone();
        let item = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
        if can_answer {
            tokio::spawn(async move {
                server
                    .client
                    .configuration(vec![item])
                    .await
                    .iter()
                    .flatten()
                    .for_each(|section| server.take_pulled(section))
            });
        }
    }

    /// A client reports a change to any of its settings, and that must not undo a choice by command.
    fn take_pulled(&self, section: &Json) {
        let before = std::mem::replace(&mut self.state().pulled, section.clone());
        let mut changed = section.as_object().cloned().unwrap_or_default();
        changed.retain(|key, value| before.get(key) != Some(value));
        if !changed.is_empty() {
            self.configure(&changed.into());
        }
    }

    /// A client that can be asked for its settings need not report their changes without this.
    fn subscribe_to_settings(&self) {
        let registration = Registration {
            id: SECTION.into(),
            method: "workspace/didChangeConfiguration".into(),
            register_options: None,
        };
        let client = self.client.clone();
        if self.state().view.client.has("/workspace/didChangeConfiguration/dynamicRegistration") {
            tokio::spawn(async move { client.register_capability(vec![registration]).await });
        }
    }
}

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let offered = params
            .capabilities
            .general
            .as_ref()
            .and_then(|general| general.position_encodings.as_deref());
        let encoding = Encoding::negotiate(offered.unwrap_or_default());
        let folders = from_lsp::folders(&params);
        let (disk, changes) = WatchedDisk::without_pipes();
        self.update(|state| {
            let base = folders
                .first()
                .cloned()
                .unwrap_or_else(|| state.view.snapshot.sources.absolute(""));
            state.view.snapshot =
                Snapshot::new(Sources::new(disk, base), folders, Settings::default());
            state.view.encoding = encoding;
            state.view.client = Arc::new(capabilities::OfClient::new(&params.capabilities));
        });
        if let Some(options) = &params.initialization_options {
            self.configure(options.get(SECTION).unwrap_or(options));
        }
        let server = self.clone();
        let apply = move |batch: Vec<Change>| {
            _ = catch_unwind(AssertUnwindSafe(|| server.update(|state| state.apply(batch))));
        };
        // An update frees the values of the view before it, however deep they are.
        let watching = std::thread::Builder::new().stack_size(crate::STACK_SIZE);
        watching.spawn(move || changes.for_each(apply)).map_err(|_| Error::internal_error())?;
        if let Some(id) = params.process_id.and_then(|id| u32::try_from(id).ok()) {
            lifetime::end_with_process(self.clone(), id);
        }

        let capabilities = capabilities::of_server(encoding, &self.state().view.client);
        let server_info = Some(ServerInfo {
            name: "helm-layers".into(),
            version: Some(env!("CARGO_PKG_VERSION").into()),
        });
        Ok(InitializeResult { capabilities, server_info })
    }

    async fn initialized(&self, _: InitializedParams) {
        self.subscribe_to_settings();
        self.pull_settings();
        tokio::spawn(super::publish::keep_current(self.clone()));
    }

    async fn shutdown(&self) -> Result<()> {
        self.update(|state| state.is_shut_down = true);
        Ok(())
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        if let Some(path) = from_lsp::path(&uri) {
            self.update(|state| {
                state.set_document(&path, Some(Document { uri, version, text: text.into() }))
            });
        }
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let Some(path) = from_lsp::path(&params.text_document.text_document_identifier.uri) else {
            return;
        };
        self.update(|state| {
            let Some(mut document) = state.view.documents.get(&path).cloned() else { return };
            document.version = params.text_document.version;
            document.edit(params.content_changes, state.view.encoding);
            state.set_document(&path, Some(document));
        });
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        let Some(path) = from_lsp::path(&params.text_document.uri) else { return };
        self.update(|state| {
            state.view.mirror.close(&path);
            state.set_document(&path, None);
        });
    }

    async fn did_change_watched_files(&self, params: DidChangeWatchedFilesParams) {
        let paths = params.changes.iter().filter_map(|change| from_lsp::path(&change.uri));
        self.update(|state| state.apply(paths.map(Change::OnDisk)));
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        let paths = |folders: &[WorkspaceFolder]| {
            folders.iter().filter_map(|folder| from_lsp::path(&folder.uri)).collect::<Vec<_>>()
        };
        let (added, removed) = (paths(&params.event.added), paths(&params.event.removed));
        self.update(|state| {
            let folders = &mut state.view.snapshot.folders;
            folders.retain(|folder| !removed.contains(folder));
            folders.extend(added);
        });
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        match params.settings.get(SECTION) {
            Some(section) => self.configure(section),
            None => self.pull_settings(),
        }
    }

    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        self.ask(move |view| {
            if let Some(blame) = blame::in_preview_file(view, &params.text_document_position_params)
            {
                let markdown = analysis::hover_of_output(&view.snapshot, &blame);
                return Some(to_lsp::hover(view, analysis::Hover { span: None, markdown }));
            }
            let (path, offset) = from_lsp::offset(view, &params.text_document_position_params)?;
            Some(to_lsp::hover(view, analysis::hover(&view.snapshot, &path, offset)?))
        })
        .await
    }

    async fn goto_definition(
        &self,
        params: DefinitionParams,
    ) -> Result<Option<DefinitionResponse>> {
        self.ask(move |view| {
            let at = &params.text_document_position_params;
            let places = match blame::in_preview_file(view, at) {
                Some(blame) => blame.destinations(),
                None => from_lsp::offset(view, at)
                    .map(|(path, offset)| analysis::definition(&view.snapshot, &path, offset))?,
            };
            let locations: Vec<Location> =
                places.into_iter().filter_map(|span| to_lsp::location(view, span)).collect();
            (!locations.is_empty())
                .then_some(DefinitionResponse::Definition(Definition::LocationList(locations)))
        })
        .await
    }

    async fn code_action(
        &self,
        params: CodeActionParams,
    ) -> Result<Option<Vec<CodeActionResponse>>> {
        self.ask(move |view| {
            Some(
                [editing::actions(view, &params), commands::actions(view, &params)]
                    .into_iter()
                    .flatten()
                    .flatten()
                    .collect(),
            )
        })
        .await
    }

    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.ask(move |view| {
            let (path, offset) = from_lsp::offset(view, &params.text_document_position_params)?;
            let found = analysis::references(&view.snapshot, &path, offset).into_iter();
            let wanted =
                found.filter(|found| params.context.include_declaration || !found.is_declaration);
            Some(wanted.filter_map(|found| to_lsp::location(view, found.span)).collect())
        })
        .await
    }

    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        self.ask(move |view| editing::completions(view, &params.text_document_position_params))
            .await
    }

    async fn signature_help(&self, params: SignatureHelpParams) -> Result<Option<SignatureHelp>> {
        self.ask(move |view| editing::signature(view, &params.text_document_position_params)).await
    }

    async fn prepare_rename(
        &self,
        params: TextDocumentPositionParams,
    ) -> Result<Option<PrepareRenameResult>> {
        self.ask(move |view| editing::prepare_rename(view, &params)).await?
    }

    async fn rename(&self, params: RenameParams) -> Result<Option<WorkspaceEdit>> {
        self.ask(move |view| {
            editing::rename(view, &params.text_document_position_params, &params.new_name)
        })
        .await?
    }

    async fn inlay_hint(&self, params: InlayHintParams) -> Result<Option<Vec<InlayHint>>> {
        self.ask(move |view| outlines::hints(view, &params)).await
    }

    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        self.ask(move |view| commands::lenses(view, &params.text_document.uri)).await
    }

    async fn document_symbol(
        &self,
        params: DocumentSymbolParams,
    ) -> Result<Option<DocumentSymbolResponse>> {
        self.ask(move |view| outlines::document_symbols(view, &params.text_document.uri)).await
    }

    async fn symbol(
        &self,
        params: WorkspaceSymbolParams,
    ) -> Result<Option<WorkspaceSymbolResponse>> {
        self.ask(move |view| outlines::workspace_symbols(view, &params.query)).await
    }

    async fn folding_range(&self, params: FoldingRangeParams) -> Result<Option<Vec<FoldingRange>>> {
        self.ask(move |view| outlines::folds(view, &params.text_document.uri)).await
    }

    async fn selection_range(
        &self,
        params: SelectionRangeParams,
    ) -> Result<Option<Vec<SelectionRange>>> {
        self.ask(move |view| outlines::selections(view, &params)).await
    }

    async fn document_highlight(
        &self,
        params: DocumentHighlightParams,
    ) -> Result<Option<Vec<DocumentHighlight>>> {
        self.ask(move |view| outlines::highlights(view, &params.text_document_position_params))
            .await
    }

    async fn semantic_tokens_full(
        &self,
        params: SemanticTokensParams,
    ) -> Result<Option<SemanticTokens>> {
        self.ask(move |view| outlines::tokens(view, &params.text_document.uri)).await
    }

    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Json>> {
        commands::execute(self, params).await
    }
}
