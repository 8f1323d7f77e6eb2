//! Messages that break the protocol, and bugs of our own. The session goes on after each.

use serde_json::json;

use crate::half_typed::ask_everything;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has};

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;

#[track_caller]
fn assert_refused(editor: &mut Editor, id: Option<i64>, code: i32) {
    let refusal = editor.client.wait_for(|message| message["error"].is_object());
    assert_eq!((&refusal["id"], &refusal["error"]["code"]), (&json!(id), &json!(code)));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
}

#[test]
fn a_malformed_body_is_refused() {
    let mut editor = Editor::on_arena();
    let deep = "[".repeat(200_000);
    for (body, id, code) in [
        ("", None, PARSE_ERROR),
        ("{\"jsonrpc\": \\", None, PARSE_ERROR),
        (&deep, None, PARSE_ERROR),
        ("[]", None, INVALID_REQUEST),
        ("{}", None, INVALID_REQUEST),
        (r#"{"jsonrpc": "2.0", "id": {}, "method": "shutdown"}"#, None, INVALID_REQUEST),
        (r#"{"jsonrpc": "1.0", "id": -1, "method": "shutdown"}"#, Some(-1), INVALID_REQUEST),
        (r#"{"jsonrpc": "2.0", "id": -2, "method": 7}"#, Some(-2), INVALID_REQUEST),
        (r#"{"jsonrpc": "2.0", "id": -3, "method": "unknown"}"#, Some(-3), METHOD_NOT_FOUND),
        (r#"{"jsonrpc": "2.0", "id": -4, "method": "$/unknown"}"#, Some(-4), METHOD_NOT_FOUND),
        (
            r#"{"jsonrpc": "2.0", "id": -5, "method": "textDocument/hover"}"#,
            Some(-5),
            INVALID_PARAMS,
        ),
        (
            r#"{"jsonrpc": "2.0", "id": -6, "method": "helmLayers/page", "params": 1}"#,
            Some(-6),
            INVALID_PARAMS,
        ),
    ] {
        editor.client.send_body(body.as_bytes());
        assert_refused(&mut editor, id, code);
    }
}

#[test]
fn the_message_after_a_malformed_header_is_found() {
    let mut editor = Editor::on_arena();
    for bytes in [
        &b"Content-Length: many\r\n\r\n{}"[..],
        b"Content-Length: -1\r\n\r\n{}",
        b"Content-Length: 99999999999999\r\n\r\n{}",
        b"Content-Length: 3\r\n\r\n{\"too\": \"short\"}",
        b"Content-Type: text/plain\r\n\r\n{}",
        b"Content-Length: 2\r\nContent-Type: application/json; charset=latin1\r\n\r\n{}",
        b"\xff\x00 noise\r\n\r\n",
    ] {
        editor.client.send_bytes(bytes);
        assert_refused(&mut editor, None, PARSE_ERROR);
    }
}

#[test]
fn unusual_headers_are_taken() {
    let mut editor = Editor::on_arena();
    let body = r#"{"jsonrpc": "2.0", "id": -1, "method": "helmLayers/environments", "params": {}}"#;
    for headers in [
        "content-length:#\n\n",
        "Content-Type: application/vscode-jsonrpc; charset=utf8\r\nContent-Length: #\r\n\r\n",
        "Content-Length: #\r\nContent-Type: application/vscode-jsonrpc; charset=\"UTF-8\"\r\n\r\n",
        "\r\nA: 1\r\nContent-Length: #\r\nContent-Type: application/json\r\n\r\n",
    ] {
        editor.client.send_bytes((headers.replace('#', &body.len().to_string()) + body).as_bytes());
        assert_eq!(editor.client.response(-1)["result"][0]["name"], "default");
    }
}

#[test]
fn stray_notifications_and_answers_change_nothing() {
    let mut editor = Editor::on_arena();
    let global = editor.uri(GLOBAL);
    editor.client.replace(&global, "region: never opened");
    editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": global}}));
    for method in ["textDocument/didOpen", "$/cancelRequest", "$/unknown", "unknown"] {
        editor.client.notify(method, json!({"id": 999}));
    }
    editor.client.send_body(br#"{"jsonrpc": "2.0", "id": 999, "result": 1}"#);
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
}

#[test]
fn text_that_is_not_unicode_keeps_later_edits_in_place() {
    for broken in [&br"\ud83d\ud83d"[..], br"\ude00\ud83d", b"\xe9\xff"] {
        let mut editor = Editor::on_arena();
        let global = editor.uri(GLOBAL);
        let document =
            json!({"uri": global, "languageId": "yaml", "version": 0, "text": "region: <>a@"});
        let message = json!({"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": document}});
        let message = message.to_string().replace("a@", r"a\\ud83d\ud83d\ude00");
        let (before, after) = message.split_once("<>").unwrap();
        editor.client.send_body(&[before.as_bytes(), broken, after.as_bytes()].concat());
        editor.client.edit(&global, 0, 8..10, "b");
        assert_has(&editor.hover(GLOBAL, "region"), r"ba\\ud83d😀");
    }
}

#[test]
fn a_range_past_the_end_stops_there() {
    let mut editor = Editor::on_arena();
    let global = editor.open(GLOBAL);
    editor.client.edit(&global, 0, 8..usize::MAX, "mars");
    editor.client.edit(&global, 1 << 40, 5..9, "appended: 1\n");
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: mars\n");
    let keys = editor.of_file("textDocument/documentSymbol", GLOBAL);
    assert_eq!(crate::each(&keys, "/name").last().unwrap(), "appended");
    for uri in [global, editor.open(LOBBY_CONFIG)] {
        for place in [(0, usize::MAX), (9999, 0), (1 << 40, 1 << 40)] {
            ask_everything(&mut editor.client, &uri, place);
        }
    }
}

#[test]
fn a_document_that_is_no_file_here_harms_nothing() {
    let mut editor = Editor::on_arena();
    let folder = editor.uri("charts/lobby/nowhere/");
    for uri in ["untitled:1", "", "file:", "file:///c%3A/a.yaml", "file:///a%00%FF", &folder] {
        editor.client.open(uri, "a: {{ .Values.a }}");
        assert_eq!(editor.client.at("textDocument/hover", uri, (0, 0)), json!(null), "{uri}");
    }
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
}

#[cfg(debug_assertions)]
#[test]
fn a_panic_fails_one_request_and_the_log_holds_no_value() {
    let mut command = std::process::Command::new(crate::scratch::BINARY);
    command.stderr(std::process::Stdio::piped()).env("RUST_BACKTRACE", "0");
    let mut editor = Editor::run_by(command, crate::scratch::Scratch::of_fixture("arena"));
    for place in ["work", "update"] {
        let id =
            editor.client.begin("helmLayers/panic", json!({"in": place, "password": "hunter2"}));
        assert_refused(&mut editor, Some(id), -32603);
    }
    let global = editor.open(GLOBAL);
    editor.client.replace(&global, "password: [hunter2");
    editor.client.diagnostics(&global, |found| !found.is_empty());
    editor.client.send_body(b"{\"password\": hunter2}");
    editor.quit();
    let log = std::io::read_to_string(editor.client.process.stderr.take().unwrap()).unwrap();
    assert_eq!(log.lines().map(|line| line.contains("panicked at")).collect::<Vec<_>>(), [true; 2]);
    assert!(!log.contains("hunter2"), "{log}");
}
