//! What a client's own views are made of: pages, the tree, and news of a change.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has, client};

impl Editor {
    fn page(&mut self, method: &str, name: &str, kind: &str, more: Json) -> Json {
        let mut params = json!({"textDocument": {"uri": self.uri(name)}, "kind": kind});
        params.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.client.request(&format!("helmLayers/{method}"), params)
    }

    fn page_text(&mut self, name: &str, kind: &str, more: Json) -> String {
        self.page("page", name, kind, more)["text"].as_str().unwrap().into()
    }

    fn page_source(&mut self, name: &str, kind: &str, text: &str) -> Json {
        let page = self.page_text(name, kind, json!({}));
        let (line, character) = client::position(&page, page.find(text).unwrap() + text.len() - 1);
        self.page(
            "pageSource",
            name,
            kind,
            json!({"position": {"line": line, "character": character}}),
        )
    }
}

#[test]
fn a_page_of_several_outputs_leads_to_its_sources_and_back() {
    let mut editor = Editor::on(Scratch::of_fixture("shop"), json!({}));
    editor.repository.write("templates/z.yaml", "# é😀 {{ .Values.word }}\n");
    editor
        .repository
        .write("values.yaml", format!("word: last\n{}", editor.repository.read("values.yaml")));
    let source = editor.page_source("values.yaml", "preview", "# é😀 las");
    assert_eq!(editor.place(&source["source"]), "templates/z.yaml:1");
    assert_eq!(editor.place(&source["definition"][0]), "values.yaml:1");

    let at = json!({"at": editor.params("values.yaml", "word")});
    let ranges = editor.page("pageRanges", "values.yaml", "preview", at.clone());
    let line = editor
        .page_text("values.yaml", "preview", json!({}))
        .lines()
        .position(|it| it.ends_with(" last"));
    let range =
        json!({"start": {"line": line, "character": 6}, "end": {"line": line, "character": 10}});
    assert_eq!(ranges, json!([{"range": range, "condition": false}]));
    assert_eq!(editor.page("pageRanges", "templates/ingress.yaml", "preview", at), json!([]));
}

#[test]
fn a_stale_page_keeps_its_lines() {
    let mut editor = Editor::on_arena();
    let good = editor.page("page", LOBBY_CONFIG, "preview", json!({}));
    assert_eq!((&good["name"], &good["stale"]), (&json!("lobby_1.1.11.1.yaml"), &json!(false)));
    let template = editor.open(LOBBY_CONFIG);
    editor.client.edit(&template, 0, 0..0, "{{ if }}");
    let stale = editor.page("page", LOBBY_CONFIG, "preview", json!({}));
    assert_eq!((&stale["text"], &stale["stale"]), (&good["text"], &json!(true)));
    assert_has(stale["error"].as_str().unwrap(), "lobby.yaml.tpl:1");
}

#[test]
fn a_layer_s_page_can_be_had_for_an_environment_that_does_not_use_it() {
    let mut editor = Editor::on_arena();
    for (environment, level) in [("dev", "debug"), ("prod", "error")] {
        let text = editor.page_text(
            "values/dev/lobby.yaml",
            "preview",
            json!({"environment": environment}),
        );
        assert_has(&text, &format!("  level: {level}\n"));
    }
    let misspelt = editor.page("page", LOBBY_CONFIG, "preview", json!({"environment": "prd"}));
    assert_eq!(misspelt["notes"], json!(["lobby has no environment `prd`"]));
}

#[test]
fn the_page_of_values_names_origins_and_leads_to_them() {
    let mut editor = Editor::on_arena();
    let text = editor.page_text("values/dev/lobby.yaml", "values", json!({}));
    let line = text.lines().find(|line| line.starts_with("  level: debug")).unwrap();
    assert!(line.ends_with(" # dev/lobby.yaml:2"), "{line}");
    let source = editor.page_source("values/dev/lobby.yaml", "values", "  level");
    assert_eq!(editor.place(&source["definition"][0]), "values/dev/lobby.yaml:2");
    assert_has(source["markdown"].as_str().unwrap(), "| overridden | chart default | `info` |");
}

#[test]
fn the_tree_lists_environments_targets_and_layers() {
    let mut editor = Editor::on_arena();
    let all = editor.client.request("helmLayers/environments", json!({}));
    let names: Vec<_> = all.as_array().unwrap().iter().map(|it| it["name"].clone()).collect();
    assert_eq!(names, ["default", "dev", "prod"]);
    let lobby = all[1]["targets"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["address"] == "1.1.11.2")
        .unwrap();
    let params =
        json!({"chart": lobby["chart"], "environment": "dev", "address": lobby["address"]});
    let layers = editor.client.request("helmLayers/layers", params);
    let labels: Vec<_> =
        layers.as_array().unwrap().iter().map(|it| it["label"].as_str().unwrap()).collect();
    let rank = |label| labels.iter().position(|it| *it == label).unwrap();
    assert!(rank("dev/lobby.yaml") < rank("lobby/values.yaml"), "{labels:?}");
    assert_eq!(
        editor.name(layers[rank("default/global.yaml")]["location"]["uri"].as_str().unwrap()),
        GLOBAL
    );
}

#[test]
fn only_a_chart_s_templates_are_called_templates() {
    let mut editor = Editor::on_arena();
    for (name, expected) in [(LOBBY_CONFIG, true), (GLOBAL, false), ("site/templates/a.tpl", false)]
    {
        assert_eq!(editor.of_file("helmLayers/targets", name)["isTemplate"], expected, "{name}");
    }
}

#[test]
fn a_client_that_asks_hears_of_each_change() {
    let asking = json!({"capabilities": {"experimental": {"helmLayersChanged": true}}});
    let mut editor = Editor::on(Scratch::of_fixture("arena"), asking);
    editor.choose("prod");
    let news = editor.client.wait_for(|it| {
        it["method"] == "helmLayers/changed" && it["params"]["environment"] == "prod"
    });
    assert_eq!(news["params"]["instance"], Json::Null);
}

#[test]
fn a_client_that_cannot_ask_gets_an_action_for_each_environment() {
    let mut editor = Editor::on_arena();
    let start = json!({"line": 0, "character": 0});
    let params = json!({
        "textDocument": {"uri": editor.uri(LOBBY_CONFIG)},
        "range": {"start": start, "end": start},
        "context": {"diagnostics": []},
    });
    let actions = editor.client.request("textDocument/codeAction", params);
    let prod = actions
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["title"] == "Use environment prod")
        .unwrap();
    editor.client.request("workspace/executeCommand", prod.clone());
    assert_has(&editor.preview_text(LOBBY_CONFIG), "level: error");
}
