//! Much that happens at once, or behind the editor's back.

use std::fs;

use serde_json::json;

use crate::client::params;
use crate::scratch::Scratch;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has};

const REQUEST_CANCELLED: i32 = -32800;

#[test]
fn a_thousand_edits_with_cancelled_requests_each_get_an_answer() {
    let mut editor = Editor::on_arena();
    let (global, template) = (editor.open(GLOBAL), editor.open(LOBBY_CONFIG));
    let mut asked = Vec::new();
    for count in 0..1000 {
        editor.client.edit(&global, 0, 8..99, &format!("r{count}"));
        let id = editor.client.begin("helmLayers/preview", params(&template, (0, 0)));
        let is_cancelled = count % 50 != 49;
        if is_cancelled {
            editor.client.notify("$/cancelRequest", json!({"id": id}));
        }
        asked.push((id, count, is_cancelled));
    }
    for (id, count, is_cancelled) in asked {
        let response = editor.client.response(id);
        if !(is_cancelled && response["error"]["code"] == REQUEST_CANCELLED) {
            assert_has(&response["result"].to_string(), &format!(r"region: r{count}\n"));
        }
    }
    editor.client.edit(&global, 0, 8..99, "[");
    editor.client.diagnostics(&global, |found| found.iter().any(|it| it["severity"] == 1));
}

#[test]
fn many_requests_that_wait_for_the_client_do_not_lock_out_its_answers() {
    let mut editor = Editor::on_arena();
    let params =
        json!({"command": "helmLayers.selectInstance", "arguments": [editor.uri(LOBBY_CONFIG)]});
    let asked: Vec<i64> =
        (0..200).map(|_| editor.client.begin("workspace/executeCommand", params.clone())).collect();
    assert!(asked.into_iter().all(|id| editor.client.response(id)["error"].is_null()));
}

#[test]
fn an_open_file_outlives_its_deletion_and_follows_a_rename() {
    let mut editor = Editor::on_arena();
    let global = editor.open(GLOBAL);
    editor.client.edit(&global, 0, 8..13, "mars");
    editor.preview_text(LOBBY_CONFIG);
    fs::remove_file(editor.repository.path(GLOBAL)).unwrap();
    editor.repository.write("values/default/lobby.yaml", "log: {level: noticed}");
    editor.eventually(|editor| editor.preview_text(LOBBY_CONFIG).contains("noticed"));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: mars");

    let (old, renamed) = (editor.open(LOBBY_CONFIG), "charts/lobby/cfg/hall.yaml.tpl");
    fs::rename(editor.repository.path(LOBBY_CONFIG), editor.repository.path(renamed)).unwrap();
    editor.eventually(|editor| editor.preview_text(renamed).contains("region: mars"));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: mars");
    for uri in [old, global] {
        editor.client.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
    }
    let outputs = editor.client.preview(&editor.uri("charts/lobby/values.yaml")).to_string();
    assert!(
        outputs.contains("lobby/cfg/hall_")
            && !outputs.contains("lobby/cfg/lobby_")
            && !outputs.contains("mars"),
        "{outputs}"
    );
}

#[test]
fn a_workspace_that_is_deleted_and_restored_is_followed() {
    let mut editor = Editor::on_arena();
    editor.open(LOBBY_CONFIG);
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
    fs::remove_dir_all(&editor.repository.root).unwrap();
    editor.eventually(|editor| editor.client.preview(&editor.uri(LOBBY_CONFIG))["stale"] == true);
    let restored = Scratch::of_fixture("arena");
    restored.write(GLOBAL, "region: moon");
    fs::rename(&restored.root, &editor.repository.root).unwrap();
    editor.eventually(|editor| editor.preview_text(LOBBY_CONFIG).contains("region: moon"));
}

#[test]
fn a_branch_switch_that_replaces_thousands_of_files_is_followed() {
    const CHARTS: usize = 100;
    let check_out = |repository: &Scratch, branch: &str| {
        for chart in 0..CHARTS {
            _ = fs::remove_dir_all(repository.path(&format!("c{chart}")));
            let write =
                |name: &str, text: &str| repository.write(&format!("c{chart}/{name}"), text);
            write("Chart.yaml", &format!("{{apiVersion: v2, name: c{chart}, version: 1.0.0}}"));
            write("values.yaml", &format!("{branch}: 1"));
            (0..20).for_each(|file| write(&format!("templates/{branch}{file}.yaml"), "a: 1"));
        }
    };
    let all_have = |key: &'static str| {
        move |editor: &mut Editor| {
            let found = editor.client.request("workspace/symbol", json!({"query": key}));
            found.as_array().unwrap().len() == CHARTS
        }
    };
    let repository = Scratch::new("");
    check_out(&repository, "main");
    let mut editor = Editor::on(repository, json!({}));
    editor.eventually(all_have("main"));
    check_out(&editor.repository, "topic");
    editor.eventually(all_have("topic"));
    // Every new folder is watched in its turn.
    (0..CHARTS)
        .for_each(|chart| editor.repository.write(&format!("c{chart}/values.yaml"), "later: 1"));
    editor.eventually(all_have("later"));
}

/// The server in a user namespace of its own, where a limit can be lowered for it alone and where
/// even root cannot read everything. Some systems allow none.
#[cfg(target_os = "linux")]
fn confined(arguments: &[&str]) -> Option<Editor> {
    let command = |program: &str| {
        let mut command = std::process::Command::new("unshare");
        command.arg("--user").args(arguments).arg(program);
        command
    };
    if !command("true").status().is_ok_and(|status| status.success()) {
        eprintln!("skipped: this system allows no user namespace");
        return None;
    }
    Some(Editor::run_by(command(crate::scratch::BINARY), Scratch::of_fixture("arena")))
}

#[cfg(target_os = "linux")]
#[test]
fn what_cannot_be_read_is_named_until_it_can() {
    use std::os::unix::fs::PermissionsExt;
    let Some(mut editor) = confined(&[]) else { return };
    let preview = |editor: &mut Editor| editor.client.preview(&editor.uri(LOBBY_CONFIG));
    for name in [GLOBAL, "charts/lobby/values.yaml", "charts/lobby/bin"] {
        let path = editor.repository.path(name);
        fs::set_permissions(&path, fs::Permissions::from_mode(0o000)).unwrap();
        editor.eventually(|editor| preview(editor)["stale"] == true);
        assert_has(preview(&mut editor)["error"].as_str().unwrap(), &format!("cannot read {name}"));
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        editor.eventually(|editor| preview(editor)["stale"] == false);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn changes_are_noticed_when_no_watches_are_left() {
    for limit in
        ["3 > /proc/sys/user/max_inotify_watches", "0 > /proc/sys/user/max_inotify_instances"]
    {
        let script = format!(r#"echo {limit} && exec "$0" "$@""#);
        let Some(mut editor) = confined(&["--map-root-user", "sh", "-c", &script]) else { return };
        assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
        editor.repository.write(GLOBAL, "region: moon\n");
        editor.repository.write("values/default/modules/deep/redis.yaml", "password: new\n");
        editor.eventually(|editor| {
            let text = editor.preview_text(LOBBY_CONFIG);
            text.contains("region: moon") && text.contains("password: new")
        });
    }
}

#[test]
fn a_replacement_in_each_of_sixty_thousand_lines_is_applied() {
    let mut editor = Editor::on_arena();
    let global = editor.uri(GLOBAL);
    editor.client.open(&global, &"# egion: a line of some thirty bytes\n".repeat(60_000));
    let edit = |line: usize| {
        let [start, end] = [0, 2].map(|column| json!({"line": line, "character": column}));
        json!({"range": {"start": start, "end": end}, "text": if line == 59_999 { "r" } else { "#" }})
    };
    let edits = Vec::from_iter((0..60_000).map(edit));
    let change = json!({"textDocument": {"uri": global, "version": 1}, "contentChanges": edits});
    editor.client.notify("textDocument/didChange", change);
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: a line of some thirty bytes");
}
