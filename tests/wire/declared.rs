//! The editor inside a deployment tool's file.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, assert_has};

const APPS: &str = "apps.yaml";
const REPOSITORY: &str = r#"-- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- web/values.yaml
image:
  tag: a
  name: web
replicas: 1
-- web/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {image: "{{ .Values.image.name }}:{{ .Values.image.tag }}", size: "{{ .Values.replicas }}"}
-- apps.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: dev}
spec:
  source:
    path: web
    helm:
      valuesObject:
        replicas: 2
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: prod}
spec:
  source:
    path: web
    helm:
      values: |
        # As the release needs it.
        image:
          tag: inline
        replicas: 5
      parameters:
        - {name: image.tag, value: given}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: cache}
spec:
  source:
    repoURL: https://charts.example.com
    chart: redis
    targetRevision: 1.2.3
    helm:
      valuesObject: {memory: 1Gi}
"#;

fn editor() -> Editor {
    Editor::on(Scratch::new(REPOSITORY), json!({}))
}

impl Editor {
    fn hover_text(&mut self, name: &str, text: &str) -> String {
        self.at("textDocument/hover", name, text)["contents"]["value"].as_str().unwrap().into()
    }
}

#[test]
fn each_document_s_values_have_their_own_hover() {
    let mut editor = editor();
    assert_has(&editor.hover_text(APPS, "replicas: 2"), "**`replicas`** = `2` · dev / web");
    let inline = editor.hover_text(APPS, "          tag");
    assert_has(&inline, "**`image.tag`** = `given` · prod / web");
    assert_has(&inline, "| **wins** | parameter | `given` |");
    assert_has(&inline, "apps.yaml:24 |\n| overridden | inline values | `inline` |");
    assert_has(&editor.hover_text(APPS, "name: image.t"), "**`image.tag`** = `given`");
    let winner = editor.at("textDocument/definition", APPS, "          tag");
    assert_eq!(editor.place(&winner[0]), "apps.yaml:24");
    assert_eq!(editor.at("textDocument/hover", APPS, "path"), Json::Null);
}

#[test]
fn a_chart_that_is_not_here_still_has_a_hover_that_says_how_to_get_it() {
    let hover = editor().hover_text(APPS, "memory");
    assert_has(&hover, "= `1Gi` · cache / redis");
    assert_has(
        &hover,
        "`helm pull redis --repo https://charts.example.com --version 1.2.3 --untar",
    );
}

#[test]
fn an_edit_inside_a_block_reaches_the_preview_and_the_diagnostics() {
    let literals = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
    let capabilities = json!({"capabilities": {"textDocument": {"codeAction": literals}}});
    let mut editor = Editor::on(Scratch::new(REPOSITORY), capabilities);
    editor.choose("prod");
    let apps = editor.open(APPS);
    assert_has(&editor.preview_text("web/templates/a.yaml"), r#"size: "5""#);
    editor.client.edit(&apps, 21, 8..16, "replcas");
    assert_has(&editor.preview_text("web/templates/a.yaml"), r#"size: "1""#);
    let is_unread = |it: &Json| it["code"] == "unread-key";
    let found = editor.client.diagnostics(&apps, |found| found.iter().any(is_unread));
    let unread = found.as_array().unwrap().iter().find(|it| is_unread(it)).unwrap();
    assert_eq!(
        unread["range"],
        json!({"start": {"line": 21, "character": 8}, "end": {"line": 21, "character": 15}})
    );
    let actions = editor.client.at("textDocument/codeAction", &apps, (21, 8));
    assert_eq!(actions[0]["title"], "Change to `replicas`");
}

#[test]
fn keys_complete_inside_a_block_and_a_map() {
    for (line, typed, expected) in
        [(21, "          na\n", "name"), (21, "          \n", "name"), (9, "        im\n", "image")]
    {
        let mut editor = editor();
        let apps = editor.open(APPS);
        editor.client.edit(&apps, line, 0..0, typed);
        let found = editor.client.at("textDocument/completion", &apps, (line, typed.len() - 1));
        let items = found.get("items").unwrap_or(&found).as_array().unwrap();
        assert_eq!(Vec::from_iter(items.iter().map(|it| &it["label"])), [expected], "{typed}");
    }
}

#[test]
fn a_rename_reaches_blocks_and_parameters() {
    let mut editor = editor();
    let mut params = editor.params("web/values.yaml", "tag");
    params["newName"] = "version".into();
    let edits =
        editor.client.request("textDocument/rename", params)["changes"][editor.uri(APPS)].clone();
    let start =
        |it: &Json| json!([it["range"]["start"]["line"], it["range"]["start"]["character"]]);
    assert_eq!(
        Vec::from_iter(edits.as_array().unwrap().iter().map(start)),
        [json!([23, 23]), json!([20, 10])]
    );

    let mut params = editor.params(APPS, "memory");
    params["newName"] = "size".into();
    let id = editor.client.begin("textDocument/rename", params);
    assert_has(
        editor.client.response(id)["error"]["message"].as_str().unwrap(),
        "which is not here",
    );
}

#[test]
fn a_key_that_a_parameter_beats_gets_a_hint() {
    let mut editor = editor();
    let range = json!({"start": {"line": 0, "character": 0}, "end": {"line": 40, "character": 0}});
    let hints = editor.client.request(
        "textDocument/inlayHint",
        json!({"textDocument": {"uri": editor.uri(APPS)}, "range": range}),
    );
    assert_eq!((&hints[0]["position"]["line"], &hints[1]), (&json!(20), &Json::Null));
}
