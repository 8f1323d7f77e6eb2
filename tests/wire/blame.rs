//! From a preview to its sources, and back.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has};

#[test]
fn a_place_in_the_preview_leads_to_its_template_and_its_value() {
    let mut editor = Editor::on_arena();
    let line = editor
        .preview_text(LOBBY_CONFIG)
        .lines()
        .position(|line| line == "  pool_size: 8")
        .unwrap();
    let blame = editor.client.at("helmLayers/blame", &editor.uri(LOBBY_CONFIG), (line, 13));
    assert_eq!(editor.place(&blame["source"]), "charts/kit/templates/_process.tpl:14");
    assert_eq!(editor.place(&blame["via"][0]), "charts/lobby/cfg/lobby.yaml.tpl:1");
    assert_eq!(editor.place(&blame["definition"][0]), "values/default/modules/redis.yaml:6");
    assert_eq!(
        (&blame["values"][0]["key"], &blame["conditions"][0]["key"]),
        (&json!("redis.pool_size"), &json!("redis.enabled"))
    );
    assert_has(
        blame["markdown"].as_str().unwrap(),
        "| `redis.enabled` | `true` | lobby/values.yaml:9 |",
    );
}

#[test]
fn a_key_and_a_template_lead_to_ranges_of_the_preview() {
    let mut editor = Editor::on_arena();
    let text = editor.preview_text(LOBBY_CONFIG);
    let mut shown = |name, at| -> Vec<String> {
        let piece = |found: &Json| {
            let [line, start, end] = [
                &found["range"]["start"]["line"],
                &found["range"]["start"]["character"],
                &found["range"]["end"]["character"],
            ];
            assert_eq!(found["path"], "lobby/cfg/lobby_1.1.11.1.yaml");
            text.lines().nth(line.as_u64().unwrap() as usize).unwrap()
                [start.as_u64().unwrap() as usize..end.as_u64().unwrap() as usize]
                .into()
        };
        editor.at("helmLayers/outputRanges", name, at)["ranges"]
            .as_array()
            .unwrap()
            .iter()
            .map(piece)
            .collect()
    };
    assert_eq!(shown(GLOBAL, "region"), ["local", "local"]);
    assert_eq!(shown(LOBBY_CONFIG, "$room.players"), ["2", "8"]);
}

#[test]
fn the_preview_file_answers_hover_and_definition() {
    let mut editor = Editor::on_arena();
    let values = editor.open("charts/lobby/values.yaml");
    let file = editor.client.request(
        "workspace/executeCommand",
        json!({"command": "helmLayers.showPreview", "arguments": [values]}),
    );
    let file = file.as_str().unwrap();
    let text =
        std::fs::read_to_string(url::Url::parse(file).unwrap().to_file_path().unwrap()).unwrap();
    let line = text.lines().position(|line| line == "  level: info").unwrap();
    assert_has(
        editor.client.at("textDocument/hover", file, (line, 10))["contents"]["value"]
            .as_str()
            .unwrap(),
        "Written by **kit/templates/\\_process.tpl:11**",
    );
    let places = editor.client.at("textDocument/definition", file, (line, 10));
    assert_eq!(editor.place(&places[0]), "charts/lobby/values.yaml:6");
}

#[test]
fn invalid_yaml_is_marked_at_its_cause_and_still_previewed() {
    let takes_related =
        json!({"textDocument": {"publishDiagnostics": {"relatedInformation": true}}});
    let mut editor =
        Editor::on(Scratch::of_fixture("shop"), json!({"capabilities": takes_related}));
    let values = editor.open("values.yaml");
    editor.client.edit(&values, 3, 6..20, "'a: b'");
    let found = editor.client.diagnostics(&values, |found| !found.is_empty());
    assert_eq!(found[0]["range"]["start"], json!({"line": 3, "character": 6}));
    assert_eq!(
        editor.place(&found[0]["relatedInformation"][0]["location"]),
        "templates/ingress.yaml:7"
    );
    let preview = editor.client.preview(&editor.uri("templates/ingress.yaml"));
    assert_has(preview["outputs"][0]["text"].as_str().unwrap(), "- host: a: b\n");
    assert_has(preview["error"].as_str().unwrap(), "does not render to a valid manifest");
}
