//! Edits, settings and requests within one session.

use serde_json::json;

use crate::client::{Client, uri};
use crate::scratch::{BINARY, Scratch};
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has};

#[test]
fn unsaved_text_counts_until_the_file_is_closed() {
    let mut editor = Editor::on_arena();
    let global = editor.open(GLOBAL);
    editor.client.edit(&global, 0, 8..13, "mars");
    assert_has(&editor.preview_text(LOBBY_CONFIG), "motd: \"Welcome to mars\"");
    assert_has(&editor.hover("charts/kit/templates/_process.tpl", ".Values.region"), "= `mars`");
    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": global}}));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "motd: \"Welcome to local\"");
}

#[test]
fn a_file_that_was_never_saved_is_a_layer() {
    let mut editor = Editor::on_arena();
    editor.client.open(&editor.uri("values/default/lobby.yaml"), "motd: unsaved\n");
    assert_has(&editor.preview_text(LOBBY_CONFIG), "motd: \"unsaved\"");
}

#[test]
fn a_burst_of_edits_is_applied_in_order() {
    let mut editor = Editor::on_arena();
    let global = editor.open(GLOBAL);
    for position in 0..300 {
        editor.client.edit(&global, 0, 13 + position..13 + position, &(position % 10).to_string());
    }
    assert_has(
        &editor.preview_text(LOBBY_CONFIG),
        &format!("region: local{}\n", "0123456789".repeat(30)),
    );
}

#[test]
fn positions_count_in_the_negotiated_encoding() {
    for (offered, chosen, column) in [
        (json!(null), "utf-16", 11),
        (json!(["utf-8", "utf-16"]), "utf-8", 14),
        (json!(["utf-32"]), "utf-32", 10),
    ] {
        let mut editor = Editor::on(
            Scratch::of_fixture("arena"),
            json!({"capabilities": {"general": {"positionEncodings": offered}}}),
        );
        assert_eq!(editor.client.capabilities["positionEncoding"], chosen);
        let global = editor.uri(GLOBAL);
        editor.client.open(&global, "{a: é😀,   region: x, log: {}}\r\n");
        editor.client.edit(&global, 0, column + 8..column + 9, "z");
        let hover = editor.client.at("textDocument/hover", &global, (0, column));
        assert_has(hover["contents"]["value"].as_str().unwrap(), "**`region`** = `z`");
        assert_eq!(
            hover["range"],
            json!({"start": {"line": 0, "character": column}, "end": {"line": 0, "character": column + 6}})
        );
    }
}

#[test]
fn settings_choose_the_environment_and_the_instance() {
    let mut editor = Editor::on(
        Scratch::of_fixture("arena"),
        json!({"initializationOptions": {"environment": "dev"}}),
    );
    let template = editor.uri(LOBBY_CONFIG);
    assert_eq!(editor.client.preview(&template)["target"], "dev / lobby 1.1.11.1");
    editor.client.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"helmLayers": {"environment": "prod", "instance": "2.1.11.3"}}}),
    );
    let preview = editor.client.preview(&template);
    assert_eq!(
        (&preview["target"], &preview["outputs"][0]["path"]),
        (&json!("prod / lobby 2.1.11.3"), &json!("lobby/cfg/lobby_2.1.11.3.yaml"))
    );
    editor.client.notify(
        "workspace/didChangeConfiguration",
        json!({"settings": {"helmLayers": {"environment": "unknown"}}}),
    );
    assert_eq!(editor.client.preview(&template)["target"], "default / lobby 1.1.11.1");
}

#[test]
fn code_actions_choose_the_target_in_any_client() {
    let mut editor = Editor::on_arena();
    let template = editor.open(LOBBY_CONFIG);
    let targets =
        editor.client.request("helmLayers/targets", json!({"textDocument": {"uri": template}}));
    assert_eq!(targets["environments"], json!(["default", "dev", "prod"]));
    assert_eq!(targets["instances"][1], json!({"chart": "lobby", "address": "1.1.11.2"}));
    for command in ["helmLayers.selectEnvironment", "helmLayers.selectInstance"] {
        editor.client.request(
            "workspace/executeCommand",
            json!({"command": command, "arguments": [template]}),
        );
    }
    assert_eq!(editor.client.preview(&template)["target"], "prod / lobby 2.1.11.3");
}

#[test]
fn the_preview_action_shows_a_file_that_follows_edits_and_goes_at_exit() {
    let can_show = json!({"capabilities": {"window": {"showDocument": {"support": true}}}});
    let mut editor = Editor::on(Scratch::of_fixture("arena"), can_show);
    let template = editor.open(LOBBY_CONFIG);
    let start = json!({"line": 0, "character": 0});
    let params = json!({"textDocument": {"uri": template}, "range": {"start": start, "end": start}, "context": {"diagnostics": []}});
    let action = editor.client.request("textDocument/codeAction", params)[0].take();
    editor.client.request(
        "workspace/executeCommand",
        json!({"command": action["command"], "arguments": action["arguments"]}),
    );
    let shown = editor.client.wait_for(|message| message["method"] == "window/showDocument");
    let file =
        url::Url::parse(shown["params"]["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert!(!file.starts_with(&editor.repository.root));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), editor.preview_text(LOBBY_CONFIG));

    editor.client.edit(&template, 1, 0..5, "hall");
    editor.eventually(|_| std::fs::read_to_string(&file).unwrap().contains("\nhall:\n"));
    editor.client.request("shutdown", json!(null));
    editor.client.notify("exit", json!(null));
    assert_eq!(editor.client.process.wait().unwrap().code(), Some(0));
    assert!(!file.exists());
}

#[test]
fn a_client_that_cannot_show_a_document_is_told_where_the_preview_is() {
    let mut editor = Editor::on_arena();
    let params =
        json!({"command": "helmLayers.showPreview", "arguments": [editor.uri(LOBBY_CONFIG)]});
    editor.client.request("workspace/executeCommand", params);
    let told = editor.client.wait_for(|message| {
        message["method"].as_str().is_some_and(|method| method.starts_with("window/show"))
    });
    assert_has(told["params"]["message"].as_str().unwrap(), "The preview is in");
    editor.quit();
}

#[test]
fn one_output_can_be_asked_for() {
    let mut editor = Editor::on_arena();
    let params = json!({"textDocument": {"uri": editor.uri("charts/lobby/values.yaml")}, "path": "lobby/bin/start_1.1.11.1.sh"});
    let outputs = editor.client.request("helmLayers/preview", params)["outputs"].take();
    assert_eq!(
        outputs.as_array().unwrap().iter().map(|output| &output["path"]).collect::<Vec<_>>(),
        ["lobby/bin/start_1.1.11.1.sh"]
    );
}

#[test]
fn an_error_is_published_at_its_cause_and_withdrawn() {
    let mut editor = Editor::on_arena();
    let (values, template) = (
        editor.open("charts/gateway/values.yaml"),
        editor.uri("charts/gateway/cfg/gateway.yaml.tpl"),
    );
    let good = editor.client.preview(&values);
    editor.client.edit(&values, 4, 0..3, "ssl");
    let found = editor.client.diagnostics(&template, |found| !found.is_empty());
    assert_eq!(found[0]["range"]["start"], json!({"line": 4, "character": 9}));
    assert_has(
        found[0]["message"].as_str().unwrap(),
        "because `.Values.tls` is not set (default and dev only)",
    );
    let stale = editor.client.preview(&values);
    assert_eq!((&stale["stale"], &stale["outputs"]), (&json!(true), &good["outputs"]));
    assert_has(stale["error"].as_str().unwrap(), "charts/gateway/cfg/gateway.yaml.tpl:5");

    editor.client.edit(&values, 4, 0..3, "tls");
    editor.client.diagnostics(&template, <[_]>::is_empty);
    assert_eq!(editor.client.preview(&values), good);
}

#[test]
fn answers_spell_a_uri_as_the_client_did() {
    let repository = Scratch::new(
        "-- 图表 [a]/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n-- 图表 [a]/values.yaml\nport: 1\n-- 图表 [a]/templates/a.yaml\nport: {{ .Values.port }}",
    );
    let mut editor = Editor::on(repository, json!({}));
    let raw = format!("{}/图表 [a]/values.yaml", uri(&editor.repository.root));
    editor.client.open(&raw, "\nport: 2\n");
    let places = editor.at("textDocument/definition", "图表 [a]/templates/a.yaml", ".port");
    assert_eq!((&places[0]["uri"], &places[0]["range"]["start"]["line"]), (&json!(raw), &json!(1)));
}

#[test]
fn groups_in_one_folder_apply_to_charts_in_another() {
    let repository = Scratch::of_fixture("arena");
    let (charts, values) = (repository.path("charts"), repository.path("values"));
    let mut editor =
        Editor { client: Client::start(BINARY.as_ref(), &[&charts], json!({})), repository };
    assert_eq!(editor.hover(GLOBAL, "region"), "");
    let event = json!({"added": [{"uri": uri(&values), "name": "values"}], "removed": []});
    editor.client.notify("workspace/didChangeWorkspaceFolders", json!({"event": event}));
    assert_has(&editor.hover(GLOBAL, "region"), "= `local` · default / lobby 1.1.11.1");
    assert_has(&editor.preview_text(LOBBY_CONFIG), "address: 1.1.11.1");
}

#[test]
fn a_chart_works_without_a_workspace_folder() {
    let repository = Scratch::of_fixture("shop");
    let mut editor = Editor { client: Client::start(BINARY.as_ref(), &[], json!({})), repository };
    assert_has(
        &editor.hover("charts/web/templates/service.yaml", ".port"),
        "**`web.port`** = `8080`",
    );
}

#[test]
fn exit_without_shutdown_is_a_failure() {
    let mut editor = Editor::on_arena();
    editor.client.notify("exit", json!(null));
    assert_eq!(editor.client.process.wait().unwrap().code(), Some(1));
}
