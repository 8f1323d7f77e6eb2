//! What the specification demands, whatever the client can do.

use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, each};

const TEMPLATE: &str = "web/templates/a.yaml";
const INVALID_REQUEST: i32 = -32600;
const REQUEST_CANCELLED: i32 = -32800;

fn editor(files: &str) -> Editor {
    let chart = "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n";
    Editor::on(Scratch::new(&[chart, files].concat()), json!({}))
}

#[test]
fn after_the_shutdown_nothing_is_published_and_requests_are_refused() {
    // The wait moves the shutdown through the background's delay and its early pass.
    for wait in [0, 40, 80] {
        let slow = "{{ range until 3000 }}{{ range until 3000 }}{{ end }}{{ end }}";
        let mut editor =
            editor(&format!("-- web/templates/b.yaml\n{slow}\n-- {TEMPLATE}\n{{{{ nope }}}}"));
        editor.open("web/templates/b.yaml");
        editor.open(TEMPLATE);
        std::thread::sleep(Duration::from_millis(wait));
        editor.client.request("shutdown", Json::Null);
        std::thread::sleep(Duration::from_millis(300));
        editor.client.begin("textDocument/hover", editor.params(TEMPLATE, "nope"));
        editor.client.notify("exit", Json::Null);
        let rest = editor.client.unread();
        assert_eq!(
            Vec::from_iter(rest.iter().map(|it| &it["error"]["code"])),
            [INVALID_REQUEST],
            "{rest:?}"
        );
    }
}

#[test]
fn a_shutdown_with_empty_parameters_is_one() {
    let mut editor = editor("");
    editor.client.request("shutdown", json!({}));
    editor.client.notify("exit", json!({}));
    assert!(editor.client.process.wait().unwrap().success());
}

#[test]
fn a_cancellation_gets_past_more_requests_than_can_run() {
    let mut editor = Editor::on_arena();
    editor.client.is_silent = true;
    let params =
        json!({"command": "helmLayers.selectInstance", "arguments": [editor.uri(LOBBY_CONFIG)]});
    let asked: Vec<i64> =
        (0..100).map(|_| editor.client.begin("workspace/executeCommand", params.clone())).collect();
    let global = editor.open(GLOBAL);
    editor.client.edit(&global, 0, 8..13, "mars");
    for id in asked.into_iter().rev() {
        editor.client.notify("$/cancelRequest", json!({"id": id}));
        assert_eq!(editor.client.response(id)["error"]["code"], REQUEST_CANCELLED);
    }
    assert!(editor.preview_text(LOBBY_CONFIG).contains("region: mars"));
}

#[test]
fn the_range_of_hints_counts_a_byte_order_mark() {
    let mut editor = editor(&format!("-- web/values.yaml\na: 1\nb: 2\n-- {TEMPLATE}\n"));
    let (uri, text) = (editor.uri(TEMPLATE), "# {{ .Values.a }} {{ .Values.b }}\n");
    let mut columns = |mark: &str| -> Vec<Vec<String>> {
        editor.client.open(&uri, &format!("{mark}{text}"));
        let shift = mark.encode_utf16().count();
        let of_range = |(start, end): (usize, usize)| {
            let [start, end] =
                [start, end].map(|column| json!({"line": 0, "character": column + shift}));
            let params =
                json!({"textDocument": {"uri": uri}, "range": {"start": start, "end": end}});
            let hints = editor.client.request("textDocument/inlayHint", params);
            let unshifted = |column: String| (column.parse::<usize>().unwrap() - shift).to_string();
            each(&hints, "/position/character").into_iter().map(unshifted).collect()
        };
        (0..text.len()).flat_map(|cut| [(0, cut), (cut, text.len())]).map(of_range).collect()
    };
    let plain = columns("");
    assert!([0, 1, 2].iter().all(|count| plain.iter().any(|hints| hints.len() == *count)));
    assert_eq!(columns("\u{feff}"), plain);
}

#[test]
fn no_completion_reaches_over_a_line_end() {
    let mut editor = editor("-- web/templates/_a.tpl\n{{ define \"a\" }}{{ end }}");
    let uri = editor.uri(TEMPLATE);
    editor.client.open(&uri, "{{ include \"\r");
    assert_eq!(each(&editor.client.at("textDocument/completion", &uri, (0, 12)), "/label"), ["a"]);
    assert_eq!(editor.client.at("textDocument/completion", &uri, (1, 0)), json!([]));
}

#[cfg(unix)]
#[test]
fn a_uri_holds_only_what_rfc_3986_allows() {
    let mut editor = editor(
        "-- web/values.yaml\nport: 1\n-- web/templates/[a]|^ é#?%@\\.yaml\n# {{ .Values.port }}",
    );
    let found = editor.at("textDocument/references", "web/values.yaml", "port");
    assert_eq!(
        editor.places(&found)[1],
        "web/templates/%5Ba%5D%7C%5E%20%C3%A9%23%3F%25@%5C.yaml:1"
    );
}

#[cfg(unix)]
#[test]
fn previews_stay_private_after_the_system_clears_its_temporary_folder() {
    use std::os::unix::fs::PermissionsExt;
    let mut editor = Editor::on_arena();
    let params =
        json!({"command": "helmLayers.showPreview", "arguments": [editor.uri(LOBBY_CONFIG)]});
    let shown = editor.client.request("workspace/executeCommand", params.clone());
    let file = url::Url::parse(shown.as_str().unwrap()).unwrap().to_file_path().unwrap();
    let folder = file.ancestors().nth(2).unwrap();
    // The server may be refreshing the file just now.
    (0..100).find(|_| std::fs::remove_dir_all(folder).is_ok()).unwrap();
    assert_eq!(editor.client.request("workspace/executeCommand", params), shown);
    assert!(file.exists());
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    editor.quit();
    assert!(!folder.exists());
}

#[cfg(unix)]
#[test]
fn a_link_to_the_server_s_own_input_takes_no_message_away() {
    let config = "-- helm-layers.yaml\nenvironments: {default: {files: [input.yaml]}}";
    let mut editor = editor(&format!("{config}\n-- input.yaml -> /dev/stdin\n-- {TEMPLATE}\na: 1"));
    let uri = editor.open(TEMPLATE);
    for _ in 0..5 {
        let error = editor.client.preview(&uri)["error"].to_string();
        assert!(error.contains("input.yaml: it is not a regular file"), "{error}");
    }
}
