//! A client gets only what it says that it can take.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, LOBBY_CONFIG, assert_has, each};

const TEMPLATE: &str = "web/templates/a.yaml";
const CHART: &str = "-- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- web/values.yaml
my-key: 1
-- web/values-prod.yaml
port: 2
-- web/templates/a.yaml
# {{ .Values.my-key }} {{ .Release.Name | nindent 2 }} {{ 1 | indent 2 3 }}";

fn editor(capabilities: Json) -> Editor {
    Editor::on(Scratch::new(CHART), json!({"capabilities": capabilities}))
}

fn with_literals() -> Json {
    json!({"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}})
}

#[test]
fn code_actions_are_of_the_kinds_that_were_asked_for() {
    let mut editor = editor(with_literals());
    for (only, expected) in [
        (json!(["quickfix"]), &["quickfix"][..]),
        (json!(["refactor"]), &["refactor.rewrite"]),
        (json!(["refactor.rewrite", "quickfix"]), &["quickfix", "refactor.rewrite"]),
        (json!([""]), &["quickfix", "refactor.rewrite"]),
        (json!(["source.fixAll", "refactor.extract", "quick", "quickfix.more"]), &[]),
    ] {
        let mut kinds = Vec::new();
        for name in [TEMPLATE, "web/values.yaml"] {
            let mut params = editor.params(name, "my-k");
            params["context"]["only"] = only.clone();
            kinds.extend(each(&editor.client.request("textDocument/codeAction", params), "/kind"));
        }
        assert_eq!(kinds, expected, "{only}");
    }
}

#[test]
fn without_literals_every_code_action_is_a_command() {
    let actions = editor(json!({})).at("textDocument/codeAction", TEMPLATE, "my-k");
    assert_eq!(
        each(&actions, "/command"),
        ["helmLayers.showPreview", "helmLayers.selectEnvironment", "helmLayers.selectEnvironment"]
    );
}

#[test]
fn a_new_file_is_offered_only_to_a_client_that_creates_files() {
    for (edits, expected) in [
        (json!({"documentChanges": true}), Json::Null),
        (json!({"resourceOperations": ["create"]}), json!("create")),
    ] {
        let mut capabilities = with_literals();
        capabilities["workspace"] = json!({"workspaceEdit": edits});
        let mut editor =
            Editor::on(Scratch::of_fixture("arena"), json!({"capabilities": capabilities}));
        let actions =
            editor.at("textDocument/codeAction", "charts/gateway/values.yaml", "base_port");
        let makes_file = |it: &&Json| it["title"].to_string().contains("values/dev/gateway.yaml");
        let action = actions.as_array().unwrap().iter().find(makes_file);
        assert_eq!(action.is_none(), expected.is_null());
        assert_eq!(json!(action)["edit"]["documentChanges"][0]["kind"], expected);
    }
}

#[test]
fn completion_kinds_are_those_of_the_first_version_unless_the_client_lists_its_own() {
    const LAST_OF_FIRST_VERSION: u64 = 18;
    const STRUCT: u64 = 22;
    let listed =
        json!({"textDocument": {"completion": {"completionItemKind": {"valueSet": [STRUCT]}}}});
    let highest = |capabilities| {
        let items = editor(capabilities).at("textDocument/completion", TEMPLATE, "{{ .R");
        items.as_array().unwrap().iter().map(|item| item["kind"].as_u64().unwrap()).max().unwrap()
    };
    assert!(highest(json!({})) <= LAST_OF_FIRST_VERSION);
    assert_eq!(highest(listed), STRUCT);
}

#[test]
fn past_the_last_parameter_none_can_be_marked_and_the_number_is_not_null() {
    let help = editor(json!({})).at("textDocument/signatureHelp", TEMPLATE, "indent 2 3");
    assert_has(help["signatures"][0]["label"].as_str().unwrap(), "indent spaces:int");
    assert_eq!(help["activeParameter"], 0);
    assert_eq!(help["signatures"][0].get("parameters"), None);
}

#[test]
fn parameters_are_offsets_for_a_client_that_takes_them() {
    let offsets =
        json!({"signatureInformation": {"parameterInformation": {"labelOffsetSupport": true}}});
    let mut editor = editor(json!({"textDocument": {"signatureHelp": offsets}}));
    let help = editor.at("textDocument/signatureHelp", TEMPLATE, "nindent 2");
    assert_eq!(each(&help["signatures"][0]["parameters"], "/label"), ["[8,18]", "[19,30]"]);
}

#[test]
fn settings_are_subscribed_to_and_an_unrelated_change_keeps_a_choice() {
    let workspace =
        json!({"configuration": true, "didChangeConfiguration": {"dynamicRegistration": true}});
    let mut editor =
        Editor::on(Scratch::of_fixture("arena"), json!({"capabilities": {"workspace": workspace}}));
    editor.client.settings = json!({"environment": "dev"});
    let registration = editor.client.wait_for(|it| it["method"] == "client/registerCapability");
    assert_eq!(
        each(&registration["params"]["registrations"], "/method"),
        ["workspace/didChangeConfiguration"]
    );
    let template = editor.uri(LOBBY_CONFIG);
    editor
        .eventually(|editor| editor.client.preview(&template)["target"] == "dev / lobby 1.1.11.1");

    let choice =
        json!({"command": "helmLayers.selectEnvironment", "arguments": [template, "prod"]});
    editor.client.request("workspace/executeCommand", choice);
    editor.client.settings = json!({"environment": "dev", "instance": "2.1.11.3"});
    editor.client.notify("workspace/didChangeConfiguration", json!({"settings": null}));
    editor
        .eventually(|editor| editor.client.preview(&template)["target"] == "prod / lobby 2.1.11.3");
}
