//! The server ends when its client goes, and only then.

use std::process::{Command, Stdio};

use serde_json::json;

use crate::scratch::{BINARY, Scratch};
use crate::{Editor, LOBBY_CONFIG, assert_has};

fn has_ended(editor: &mut Editor) -> bool {
    editor.client.process.try_wait().unwrap().is_some()
}

#[test]
fn the_end_of_the_input_ends_it_after_the_last_answer() {
    let mut editor = Editor::on_arena();
    let params =
        json!({"command": "helmLayers.showPreview", "arguments": [editor.uri(LOBBY_CONFIG)]});
    let file = editor.client.request("workspace/executeCommand", params);
    let file = url::Url::parse(file.as_str().unwrap()).unwrap().to_file_path().unwrap();
    let id = editor.client.begin("shutdown", json!(null));
    editor.client.input = None;
    assert!(editor.client.response(id)["error"].is_null());
    editor.eventually(has_ended);
    assert!(!file.exists());
}

#[test]
fn a_question_that_the_client_left_open_does_not_keep_it() {
    let mut editor = Editor::on_arena();
    let params =
        json!({"command": "helmLayers.selectEnvironment", "arguments": [editor.uri(LOBBY_CONFIG)]});
    editor.client.begin("workspace/executeCommand", params);
    editor.client.input = None;
    editor.eventually(has_ended);
}

#[test]
fn it_ends_with_the_process_that_the_client_names() {
    let mut parent = Command::new(BINARY).arg("serve").stdin(Stdio::piped()).spawn().unwrap();
    let mut editor = Editor::on(Scratch::of_fixture("arena"), json!({"processId": parent.id()}));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
    parent.kill().unwrap();
    editor.eventually(has_ended);
    parent.wait().unwrap();
}

#[test]
fn a_process_that_it_never_saw_does_not_end_it() {
    let mut editor = Editor::on(Scratch::of_fixture("arena"), json!({"processId": i32::MAX}));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
    editor.quit();
    assert!(editor.client.process.wait().unwrap().success());
}
