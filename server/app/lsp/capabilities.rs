//! What each side can do.

use serde_json::{Value as Json, json};
use tower_lsp_server::gen_lsp_types::{ClientCapabilities, ServerCapabilities};

use super::position::Encoding;
use super::{commands, outlines};

pub const ACTION_LITERALS: &str = "/textDocument/codeAction/codeActionLiteralSupport";

/// Asked by JSON pointer, as the specification names them, since each lies under several optional levels.
#[derive(Default)]
pub struct OfClient(Json);

impl OfClient {
    pub fn new(capabilities: &ClientCapabilities) -> OfClient {
        OfClient(json!(capabilities))
    }

    pub fn has(&self, pointer: &str) -> bool {
        self.0
            .pointer(pointer)
            .is_some_and(|value| !matches!(value, Json::Null | Json::Bool(false)))
    }

    pub fn lists(&self, pointer: &str, item: &str) -> bool {
        self.0
            .pointer(pointer)
            .and_then(Json::as_array)
            .is_some_and(|items| items.contains(&json!(item)))
    }
}

pub fn of_server(encoding: Encoding, client: &OfClient) -> ServerCapabilities {
    const INCREMENTAL: u8 = 2;
    let rename = if client.has("/textDocument/rename/prepareSupport") {
        json!({"prepareProvider": true})
    } else {
        json!(true)
    };
    let capabilities = json!({
        "positionEncoding": encoding.kind(),
        "textDocumentSync": {"openClose": true, "change": INCREMENTAL},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "renameProvider": rename,
        "completionProvider": {"triggerCharacters": [".", "$", "\""]},
        "signatureHelpProvider": {"triggerCharacters": [" ", "("]},
        "codeActionProvider": true,
        "codeLensProvider": {},
        "inlayHintProvider": true,
        "documentSymbolProvider": true,
        "workspaceSymbolProvider": true,
        "foldingRangeProvider": true,
        "selectionRangeProvider": true,
        "documentHighlightProvider": true,
        "semanticTokensProvider": {"legend": {"tokenTypes": outlines::TOKEN_TYPES.map(|(_, name)| name), "tokenModifiers": []}, "full": true},
        "executeCommandProvider": {"commands": commands::ALL},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    });
    serde_json::from_value(capabilities).expect("these follow the specification")
}
