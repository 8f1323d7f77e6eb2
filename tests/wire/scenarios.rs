//! What users of other Helm tools have asked for, or tripped over.

use serde_json::json;

use crate::client::Client;
use crate::scratch::{BINARY, Scratch, names_under};
use crate::{Editor, assert_has, each};

const CHART: &str = "-- app/Chart.yaml\n{apiVersion: v2, name: app, version: 1.0.0}\n";
const TEMPLATE: &str = "app/templates/a.yaml";

fn editor(files: &str) -> Editor {
    Editor::on(Scratch::new(&format!("{CHART}{files}")), json!({}))
}

#[test]
fn an_environment_s_files_are_ordered_and_may_lie_outside_the_chart() {
    let mut editor = editor(
        "-- helm-layers.yaml
environments:
  dev: {files: [config/dev.yaml, app/values/dev.yaml]}
  prod: {files: [config/prod.yaml]}
-- config/dev.yaml\nsize: 1\n-- app/values/dev.yaml\nsize: 2\n-- config/prod.yaml\nsize: 3
-- app/templates/a.yaml\nsize: {{ .Values.size }}",
    );
    editor.choose("dev");
    let hover = editor.hover(TEMPLATE, ".size");
    let rows: Vec<&str> = hover.lines().filter(|line| line.contains(".yaml:1")).collect();
    assert_eq!(rows.len(), 2, "{hover}");
    assert!(
        rows[0].contains("wins")
            && rows[0].contains("values/dev.yaml")
            && rows[1].contains("config/dev.yaml"),
        "{hover}"
    );
}

#[test]
fn an_environment_is_picked_once_for_all_files() {
    let mut editor = editor(
        "-- app/values-staging.yaml\nhost: s\n-- app/templates/a.yaml\na: {{ required \"host\" .Values.host }}\n-- app/templates/b.yaml\nb: {{ .Values.host }}",
    );
    assert_eq!(editor.client.preview(&editor.uri(TEMPLATE))["stale"], true);
    editor.client.request("workspace/executeCommand", json!({"command": "helmLayers.selectEnvironment", "arguments": [editor.uri(TEMPLATE), "staging"]}));
    assert_has(&editor.preview_text(TEMPLATE), "a: s");
    assert_has(&editor.preview_text("app/templates/b.yaml"), "b: s");
}

/// `web` is only an archive, and `lib` has a source beside its outdated archive.
fn with_dependencies() -> Editor {
    let repository = Scratch::new(
        "-- app/Chart.yaml
apiVersion: v2
name: app
version: 1.0.0
dependencies: [{name: web, version: 1.0.0}, {name: lib, version: 1.0.0, repository: file://../lib}]
-- app/values.yaml\nweb:\n  port: 81\n  \nz: 1
-- app/templates/a.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata:\n  a: {{ include \"lib.name\" . }} {{ include \"web.name\" . }}
-- lib/Chart.yaml\n{apiVersion: v2, name: lib, version: 1.0.0, type: library}
-- lib/templates/_h.tpl\n{{ define \"lib.name\" }}old{{ end }}
-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}
-- web/values.yaml\nport: 80\npath: /
-- web/templates/_h.tpl\n{{ define \"web.name\" }}web{{ end }}
-- web/templates/w.yaml\n{apiVersion: v1, kind: ConfigMap, metadata: {name: w{{ .Values.port }}}}",
    );
    repository.package("web", "app/charts/web-1.0.0.tgz");
    repository.package("lib", "app/charts/lib-1.0.0.tgz");
    std::fs::remove_dir_all(repository.path("web")).unwrap();
    repository.write("lib/templates/_h.tpl", "{{ define \"lib.name\" }}new{{ end }}");
    Editor::on(repository, json!({}))
}

#[test]
fn a_dependency_s_helper_resolves_to_its_source() {
    let mut editor = with_dependencies();
    let uri = editor.open(TEMPLATE);
    let found = editor.at("textDocument/definition", TEMPLATE, "lib.name");
    assert_eq!(editor.places(&found), ["lib/templates/_h.tpl:1"]);
    assert_has(&editor.preview_text(TEMPLATE), "a: new web");
    assert_eq!(editor.client.diagnostics(&uri, |_| true), json!([]));
    let stale = editor.client.diagnostics(&editor.uri("app/Chart.yaml"), |found| !found.is_empty());
    assert_has(&each(&stale, "/message")[0], "the packaged `lib` differs");
}

#[test]
fn an_archive_offers_its_keys_opens_read_only_and_is_never_renamed() {
    let mut editor = with_dependencies();
    let (values, files) = ("app/values.yaml", names_under(&editor.repository.root));
    assert!(
        each(&editor.client.at("textDocument/completion", &editor.uri(values), (2, 2)), "/label")
            .contains(&"path".into())
    );
    assert_has(&editor.hover(values, "port"), "overridden");
    for (name, text, position, content) in [
        (values, "port", 1, "port: 80"),
        (TEMPLATE, "web.name", 0, "define"),
        ("app/Chart.yaml", "name: web", 0, "name: web"),
    ] {
        let place = editor.at("textDocument/definition", name, text)[position].take();
        let copy = url::Url::parse(place["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
        assert_has(&std::fs::read_to_string(&copy).unwrap(), content);
        assert!(copy.metadata().unwrap().permissions().readonly());
    }
    for (name, text) in [(values, "port"), (TEMPLATE, "web.name")] {
        let refusal = editor.refusal("textDocument/rename", name, text);
        assert!(
            refusal.contains("web-1.0.0.tgz") && refusal.contains("inside a packaged chart"),
            "{refusal}"
        );
    }
    assert_eq!(names_under(&editor.repository.root), files);
    editor.quit();
}

#[test]
fn a_field_of_a_loop_s_item_has_a_value_and_an_origin_for_each_turn() {
    let mut editor = editor(
        "-- app/values.yaml\nm:\n  a: {port: 1}\n  b: {port: 2}\n-- app/templates/a.yaml\n{{ $root := . }}{{ range $k, $v := $root.Values.m }}\n{{ $k }}: {{ $v.port }}{{ end }}",
    );
    let hover = editor.hover(TEMPLATE, ".port");
    ["has 2 values", "values.yaml:2", "values.yaml:3"]
        .iter()
        .for_each(|part| assert_has(&hover, part));
    let found = editor.at("textDocument/definition", TEMPLATE, ".port");
    assert_eq!(editor.places(&found), ["app/values.yaml:2", "app/values.yaml:3"]);
}

#[test]
fn a_dashed_key_is_completed_and_fixed_to_index() {
    let files = "-- app/values.yaml\nmy-key: 1\na.b: 2\n-- app/templates/a.yaml\na: {{ .Values.my-key | quote }}\n-- app/templates/b.yaml\nb: {{ index .Values \"a.b\" }}";
    let literals = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
    let mut editor = Editor::on(
        Scratch::new(&format!("{CHART}{files}")),
        json!({"capabilities": {"textDocument": {"codeAction": literals}}}),
    );
    assert!(
        each(&editor.at("textDocument/completion", TEMPLATE, ".my-"), "/textEdit/newText")
            .contains(&r#"index .Values "my-key""#.into())
    );
    let fix = editor.at("textDocument/codeAction", TEMPLATE, "my-k")[0].take();
    assert_eq!(fix["kind"], "quickfix");
    editor.apply(&fix["edit"]);
    assert_eq!(editor.repository.read(TEMPLATE), "a: {{ index .Values \"my-key\" | quote }}\n");
    assert_has(&editor.hover(TEMPLATE, "my-key"), "= `1`");
    assert_has(&editor.hover("app/templates/b.yaml", "a.b"), "= `2`");
}

#[test]
fn values_show_inline() {
    let mut editor =
        editor("-- app/values.yaml\nsize: 3\n-- app/templates/a.yaml\nsize: {{ .Values.size }}");
    let hints = editor.of_file("textDocument/inlayHint", TEMPLATE);
    assert_eq!(
        (&hints[0]["label"], &hints[0]["position"]["character"]),
        (&json!("= 3"), &json!(21))
    );
}

#[test]
fn no_request_queues_behind_a_long_render_and_that_can_be_cancelled() {
    let endless = "{{ range until 3000 }}{{ range until 3000 }}{{ $_ := repeat 1000000 \"x\" | sha512sum }}{{ end }}{{ end }}";
    let mut editor = editor(&format!(
        "-- app/values.yaml\nsize: 3\n-- app/templates/a.yaml\nsize: {{{{ .Values.size }}}}\n-- app/templates/slow.yaml\n{endless}\n{}-- other/templates/a.yaml\na: {{{{ .Values.size }}}}",
        CHART.replace("app", "other")
    ));
    let slow = editor.open("app/templates/slow.yaml");
    let preview = editor.client.begin("helmLayers/preview", json!({"textDocument": {"uri": slow}}));
    assert_has(&editor.hover("app/values.yaml", "size"), "= `3`");
    assert_has(&editor.hover("other/templates/a.yaml", ".size"), "is not set");
    assert_eq!(each(&editor.at("textDocument/completion", TEMPLATE, ".size"), "/label"), ["size"]);
    editor.client.notify("$/cancelRequest", json!({"id": preview}));
    assert_eq!(editor.client.response(preview)["error"]["code"], -32800);
}

#[test]
fn outside_any_chart_there_is_syntax_help_and_no_noise() {
    let repository = Scratch::new(
        "-- helmfile.yaml.gotmpl\na: {{ requiredEnv \"A\" | quote }}{{ .Values.b }}\n{{ if 1 }}\n-- templates/page.yaml\na: [{{ b",
    );
    let mut editor = Editor { client: Client::start(BINARY.as_ref(), &[], json!({})), repository };
    let (lone, other) = (editor.open("helmfile.yaml.gotmpl"), editor.open("templates/page.yaml"));
    assert_has(&editor.hover("helmfile.yaml.gotmpl", "quote"), "double quotes");
    assert_eq!(
        editor.at("textDocument/signatureHelp", "helmfile.yaml.gotmpl", "quote }")["activeSignature"],
        0
    );
    for uri in [lone, other] {
        assert_eq!(editor.client.diagnostics(&uri, |_| true), json!([]));
    }
    assert_eq!(editor.of_file("textDocument/codeLens", "templates/page.yaml"), json!([]));
}

#[test]
#[cfg(unix)]
fn a_uri_may_hold_spaces_and_an_encoded_colon() {
    let repository = Scratch::new(
        &format!("{CHART}-- app/values.yaml\nsize: 3\n-- {TEMPLATE}\na: 1")
            .replace("-- app", "-- c:/my app"),
    );
    let mut client = Client::start(BINARY.as_ref(), &[&repository.path("c:/my app/")], json!({}));
    let spelled = |colon: &str| {
        format!("{}/c{colon}/my%20app/templates/a.yaml", crate::uri(&repository.root))
    };
    client.open(&spelled("%3A"), "a: {{ .Values.size }}");
    for colon in ["%3A", "%3a", ":"] {
        assert_has(client.preview(&spelled(colon))["outputs"][0]["text"].as_str().unwrap(), "a: 3");
    }
}
