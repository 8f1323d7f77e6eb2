//! One pass over the wire for each of the standard requests.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has, each};

const HELPERS: &str = "charts/kit/templates/_process.tpl";

fn modern() -> Editor {
    let capabilities = json!({
        "window": {"workDoneProgress": true},
        "workspace": {
            "inlayHint": {"refreshSupport": true},
            "workspaceEdit": {"documentChanges": true, "resourceOperations": ["create"]},
        },
        "textDocument": {
            "completion": {"completionItem": {"snippetSupport": true}},
            "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
            "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
            "rename": {"prepareSupport": true},
        },
    });
    Editor::on(Scratch::of_fixture("arena"), json!({"capabilities": capabilities}))
}

#[test]
fn completion_follows_the_keystroke_before_it() {
    let mut editor = modern();
    let uri = editor.open(LOBBY_CONFIG);
    editor.client.edit(&uri, 1, 6..6, " é {{ .Values.log.le");
    let items = editor.client.at("textDocument/completion", &uri, (1, 26));
    assert_eq!(each(&items, "/label"), ["format", "level"]);
    assert_eq!(items[1]["detail"], "info · chart default lobby/values.yaml:6");
    assert_eq!(items[1]["textEdit"]["range"]["start"]["character"], 24);
}

#[test]
fn snippets_go_only_to_clients_that_take_them() {
    for (mut editor, expected) in [(modern(), true), (Editor::on_arena(), false)] {
        let items = editor.client.at("textDocument/completion", &editor.uri(LOBBY_CONFIG), (8, 0));
        assert_eq!(each(&items, "/label").contains(&"range … end".into()), expected);
    }
}

#[test]
fn signature_help_counts_the_piped_argument() {
    let help = modern().at("textDocument/signatureHelp", HELPERS, "| nindent 2");
    assert_eq!(each(&help["signatures"][0]["parameters"], "/label"), ["spaces:int", "text:string"]);
    assert_eq!(help["activeParameter"], 0);
}

#[test]
fn references_reach_layers_and_helpers() {
    let mut editor = modern();
    let found = editor.at("textDocument/references", GLOBAL, "registry");
    assert_eq!(editor.places(&found)[0], "values/default/global.yaml:8");
    assert_eq!(editor.places(&found).last().unwrap(), "charts/kit/templates/_kubernetes.tpl:41");
}

#[test]
fn a_rename_leaves_every_preview_as_it_was() {
    let mut editor = modern();
    let previews = |editor: &mut Editor| {
        [LOBBY_CONFIG, "charts/lobby/templates/workload.yaml", "charts/gateway/values.yaml"]
            .map(|name| editor.preview_text(name))
    };
    let before = previews(&mut editor);
    assert_eq!(editor.at("textDocument/prepareRename", GLOBAL, "region")["end"]["character"], 6);
    let edit = editor.at("textDocument/rename", GLOBAL, "region");
    editor.apply(&edit);
    assert_has(&editor.repository.read("charts/lobby/values.yaml"), "{{ .Values.renamed }}");
    assert_has(&editor.repository.read("values/prod/global.yaml"), "renamed:");
    assert_eq!(previews(&mut editor), before);
}

#[test]
fn a_byte_order_mark_counts_only_where_the_client_has_one() {
    let mut editor = modern();
    let (uri, text) = (editor.uri(GLOBAL), format!("\u{feff}{}", editor.repository.read(GLOBAL)));
    editor.repository.write(GLOBAL, &text);
    assert_eq!(editor.client.at("textDocument/prepareRename", &uri, (0, 6))["end"]["character"], 6);
    editor.client.open(&uri, &text);
    assert_eq!(editor.client.at("textDocument/prepareRename", &uri, (0, 7))["end"]["character"], 7);
}

#[test]
fn a_rename_that_is_not_safe_says_where() {
    let mut editor = modern();
    assert_has(
        &editor.refusal("textDocument/rename", GLOBAL, "format"),
        "_process.tpl:11: `log` is used whole",
    );
}

#[test]
fn an_override_creates_its_file() {
    let mut editor = modern();
    let actions = editor.at("textDocument/codeAction", "charts/gateway/values.yaml", "base_port");
    let edit = &actions
        .as_array()
        .unwrap()
        .iter()
        .find(|action| action["title"] == "Override `base_port` in dev (values/dev/gateway.yaml)")
        .unwrap()["edit"];
    assert_eq!(edit["documentChanges"][0]["kind"], "create");
    editor.apply(edit);
    assert!(editor.repository.read("values/dev/gateway.yaml").starts_with("base_port: "));
}

#[test]
fn hints_are_asked_for_again_after_a_change_of_settings() {
    let mut editor = modern();
    let hints = |editor: &mut Editor| {
        each(&editor.of_file("textDocument/inlayHint", "charts/lobby/values.yaml"), "/label")
    };
    assert_eq!(hints(&mut editor), [""; 0]);
    editor.choose("dev");
    editor.client.wait_for(|message| message["method"] == "workspace/inlayHint/refresh");
    assert_eq!(hints(&mut editor)[0], "overridden by dev/lobby.yaml:2");
}

#[test]
fn lenses_name_the_target_and_count_calls() {
    let lenses = modern().of_file("textDocument/codeLens", HELPERS);
    assert_eq!(
        each(&lenses, "/command/command")[..2],
        ["helmLayers.showPreview", "helmLayers.selectEnvironment"]
    );
    assert_eq!(each(&lenses, "/command/title")[2], "3 references");
}

#[test]
fn symbols_are_nested_or_flat_as_the_client_wishes() {
    let symbols = modern().of_file("textDocument/documentSymbol", GLOBAL);
    assert_eq!(each(&symbols[1]["children"], "/name"), ["level", "format"]);
    let mut plain = Editor::on_arena();
    assert_eq!(
        each(&plain.of_file("textDocument/documentSymbol", GLOBAL), "/name"),
        ["region", "log", "level", "format", "image", "registry"]
    );
    assert_eq!(
        each(&plain.client.request("workspace/symbol", json!({"query": "kit.p"})), "/name"),
        ["kit.process", "kit.port"]
    );
}

#[test]
fn a_block_folds_highlights_and_selects() {
    let mut editor = modern();
    let folds = editor.of_file("textDocument/foldingRange", LOBBY_CONFIG);
    assert!(folds.as_array().unwrap().contains(&json!({"startLine": 5, "endLine": 6})), "{folds}");
    assert_eq!(
        each(
            &editor.at("textDocument/documentHighlight", LOBBY_CONFIG, "range"),
            "/range/start/line"
        ),
        ["5", "7"]
    );
    let selection = &editor.at("textDocument/selectionRange", LOBBY_CONFIG, ".players")[0];
    let width = |range: &Json| {
        range["end"]["character"].as_u64().unwrap() - range["start"]["character"].as_u64().unwrap()
    };
    assert!(width(&selection["range"]) < width(&selection["parent"]["range"]));
}

#[test]
fn tokens_are_relative_and_follow_the_legend() {
    let mut editor = modern();
    let legend =
        each(&editor.client.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"], "");
    let data: Vec<usize> = serde_json::from_value(
        editor.of_file("textDocument/semanticTokens/full", LOBBY_CONFIG)["data"].take(),
    )
    .unwrap();
    let tokens: Vec<_> = data
        .chunks(5)
        .map(|token| (token[0], token[1], token[2], legend[token[3]].as_str()))
        .collect();
    assert_eq!(tokens[..3], [(0, 0, 2, "operator"), (0, 3, 7, "function"), (0, 8, 13, "string")]);
}

#[test]
fn indexing_shows_progress() {
    let mut editor = modern();
    for kind in ["begin", "end"] {
        let progress = editor.client.wait_for(|message| message["method"] == "$/progress");
        assert_eq!(progress["params"]["value"]["kind"], kind);
    }
}

#[test]
fn a_folder_is_added_and_removed_without_a_restart() {
    let (mut editor, shop) = (modern(), Scratch::of_fixture("shop"));
    let folders = json!([{"uri": crate::uri(&shop.root), "name": "shop"}]);
    for (event, expected) in [
        (json!({"added": folders, "removed": []}), true),
        (json!({"added": [], "removed": folders}), false),
    ] {
        editor.client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
        assert_eq!(
            editor.client.request("workspace/symbol", json!({"query": "shop"})) != json!([]),
            expected
        );
    }
}
