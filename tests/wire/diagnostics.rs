//! Diagnostics as an editor gets them, and their quick fixes.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, assert_has, each};

const TEMPLATE: &str = "web/templates/a.yaml";
const IN_PROD: &str = "-- web/values.yaml
tls: {port: 1}
-- web/values-prod.yaml
tls: null
-- web/templates/_port.tpl
{{ define \"port\" }}{{ .Values.tls.port }}{{ end }}
-- web/templates/a.yaml
# {{ include \"port\" . }}";

fn editor(files: &str) -> Editor {
    let chart = "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n";
    let actions = json!({"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}});
    let capabilities = json!({"capabilities": {"textDocument": {"codeAction": actions, "publishDiagnostics": {"relatedInformation": true}}}});
    Editor::on(Scratch::new(&[chart, files].concat()), capabilities)
}

fn first_found(editor: &mut Editor, name: &str) -> Json {
    editor.open(TEMPLATE);
    editor.client.diagnostics(&editor.uri(name), |found| !found.is_empty())
}

#[test]
fn one_names_its_rule_its_environment_and_the_other_places() {
    let mut editor = editor(IN_PROD);
    let found = first_found(&mut editor, "web/templates/_port.tpl");
    assert_eq!(each(&found, "/code"), ["nil-dereference"]);
    assert_has(&each(&found, "/message")[0], "is not set (prod only)");
    let related = &found[0]["relatedInformation"][0]["location"];
    assert_eq!(editor.place(related), "web/templates/a.yaml:1");
}

#[test]
fn a_quick_fix_is_offered_once_and_mends_it() {
    for (broken, mended) in [
        ("# {{ .Values.a.b }}", "# {{ (.Values.a).b }}\n"),
        ("# {{ .Values.a-b }}", "# {{ index .Values \"a-b\" }}\n"),
    ] {
        let mut editor = editor(&format!("-- {TEMPLATE}\n{broken}"));
        let found = first_found(&mut editor, TEMPLATE);
        let context = json!({"diagnostics": found, "only": ["quickfix"]});
        let params = json!({"textDocument": {"uri": editor.uri(TEMPLATE)}, "range": found[0]["range"], "context": context});
        let actions = editor.client.request("textDocument/codeAction", params);
        let fixes: Vec<_> = actions
            .as_array()
            .unwrap()
            .iter()
            .filter(|action| action["kind"] == "quickfix")
            .collect();
        assert_eq!(fixes.len(), 1, "{actions}");
        editor.apply(&fixes[0]["edit"]);
        assert_eq!(editor.repository.read(TEMPLATE), mended);
    }
}

#[test]
fn a_quick_fix_follows_the_text_whatever_the_client_hands_back() {
    let mut editor = editor(&format!("-- {TEMPLATE}\n# {{{{ .Values.a.b }}}}"));
    let (found, uri) = (first_found(&mut editor, TEMPLATE), editor.uri(TEMPLATE));
    let fixed_columns = |editor: &mut Editor, listed: &Json| {
        let context = json!({"diagnostics": listed, "only": ["quickfix"]});
        let params =
            json!({"textDocument": {"uri": uri}, "range": found[0]["range"], "context": context});
        let actions = editor.client.request("textDocument/codeAction", params);
        each(&actions, &format!("/edit/changes/{}/0/range/start/character", uri.replace('/', "~1")))
    };
    assert_eq!(fixed_columns(&mut editor, &json!([])), ["5"]);
    editor.client.edit(&uri, 0, 1..1, "##");
    assert!(!fixed_columns(&mut editor, &found).contains(&"5".into()));
    editor.client.diagnostics(&uri, |found| !found.is_empty());
    assert_eq!(fixed_columns(&mut editor, &found), ["7"]);
}

#[test]
fn a_client_without_related_places_reads_them_in_the_message() {
    let chart = "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n";
    let mut editor = Editor::on(Scratch::new(&[chart, IN_PROD].concat()), json!({}));
    let found = first_found(&mut editor, "web/templates/_port.tpl");
    assert_eq!(found[0]["relatedInformation"], Json::Null);
    assert_has(&each(&found, "/message")[0], "\nweb/templates/a.yaml:1");
}

#[test]
fn the_configuration_sets_a_level_and_a_comment_silences() {
    let mut editor = editor(&format!(
        "-- helm-layers.yaml\nrules: {{unknown-function: info}}\n-- {TEMPLATE}\n{{{{ nope }}}}"
    ));
    assert_eq!(each(&first_found(&mut editor, TEMPLATE), "/severity"), ["3"]);
    let uri = editor.uri(TEMPLATE);
    editor.client.edit(&uri, 0, 10..10, " # helm-layers: ignore unknown-function");
    assert_eq!(editor.client.diagnostics(&uri, |_| true), json!([]));
}

#[test]
fn a_syntax_error_does_not_wait_for_a_slow_render() {
    let slow = "{{ range until 3000 }}{{ range until 3000 }}{{ end }}{{ end }}";
    let mut editor = editor(&format!(
        "-- web/templates/b.yaml\n{slow}\n-- web/templates/c.yaml\n{{{{ div 1 0 }}}}\n-- {TEMPLATE}\n{{{{ nope }}}}"
    ));
    editor.open("web/templates/c.yaml");
    let uri = editor.open(TEMPLATE);
    let first = editor.client.wait_for(|message| message["params"]["diagnostics"][0].is_object());
    assert_eq!(first["params"]["uri"], uri);
    // The full answer would have the other file's error right behind.
    editor.client.edit(&uri, 0, 3..7, "nada");
    let next = editor.client.wait_for(|message| message["params"]["diagnostics"][0].is_object());
    assert_has(next["params"]["diagnostics"][0]["message"].as_str().unwrap(), "`nada`");
}

#[test]
fn the_data_of_a_secret_stays_out() {
    let mut editor = editor(&format!(
        "-- web/values.yaml\nword: 'hunter2: x'\n-- {TEMPLATE}\nkind: Secret\nstringData:\n  a: {{{{ .Values.word }}}}"
    ));
    let found = first_found(&mut editor, "web/values.yaml");
    assert_eq!(each(&found, "/code"), ["invalid-manifest"]);
    assert!(!found.to_string().contains("hunter2"), "{found}");
}
