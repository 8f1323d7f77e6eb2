//! Changes on disk, which the server notices without the client's help.

use std::fs;

use serde_json::json;

use crate::scratch::Scratch;
use crate::{Editor, GLOBAL, LOBBY_CONFIG, assert_has};

fn preview_has(part: &str) -> impl Fn(&mut Editor) -> bool {
    move |editor| editor.preview_text(LOBBY_CONFIG).contains(part)
}

#[test]
fn files_that_change_appear_and_go_are_noticed() {
    let mut editor = Editor::on_arena();
    assert_has(&editor.preview_text(LOBBY_CONFIG), "level: info");
    editor.repository.write(GLOBAL, "region: moon\n");
    editor.eventually(preview_has("region: moon"));
    editor.repository.write("values/default/lobby.yaml", "log: {level: trace}\n");
    editor.eventually(preview_has("level: trace"));
    editor.repository.write("values/default/modules/deep/redis.yaml", "password: new\n");
    editor.eventually(preview_has("password: new"));
    fs::remove_file(editor.repository.path("values/default/lobby.yaml")).unwrap();
    editor.eventually(preview_has("level: info"));
    editor.repository.write(
        "values/default/hosts/deploy.yaml",
        "proc_desc: [{chart_name: lobby, instance_type_id: 4, instance_count: 1}]",
    );
    editor.eventually(preview_has("address: 0.0.4.0"));
}

#[test]
fn a_folder_that_is_replaced_is_watched_again() {
    let mut editor = Editor::on(
        Scratch::of_fixture("arena"),
        json!({"initializationOptions": {"environment": "dev"}}),
    );
    assert_has(&editor.preview_text(LOBBY_CONFIG), "level: debug");
    fs::rename(editor.repository.path("values/dev"), editor.repository.path("retired")).unwrap();
    editor.eventually(preview_has("level: info"));
    for level in ["first", "second"] {
        editor.repository.write("values/dev/lobby.yaml", format!("log: {{level: {level}}}"));
        editor.eventually(preview_has(level));
    }
}

#[test]
fn a_configuration_takes_effect_when_it_is_saved() {
    let mut editor = Editor::on_arena();
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
    for region in ["one", "two"] {
        editor.repository.write(
            "helm-layers.yaml",
            format!(
                "environments:\n  default: {{groups: [values/default], set: {{region: {region}}}}}"
            ),
        );
        editor.eventually(preview_has(&format!("region: {region}")));
    }
}

#[test]
fn an_open_buffer_beats_the_disk() {
    let mut editor = Editor::on_arena();
    editor.open(GLOBAL);
    editor.repository.write(GLOBAL, "region: disk\n");
    editor.repository.write("values/default/lobby.yaml", "motd: noticed\n");
    editor.eventually(preview_has("noticed"));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "region: local");
}

#[cfg(unix)]
#[test]
fn a_linked_layer_is_one_file_under_both_names() {
    let mut editor = Editor::on_arena();
    let outside = Scratch::new("-- lobby.yaml\nmotd: first");
    std::os::unix::fs::symlink(
        outside.path("lobby.yaml"),
        editor.repository.path("values/default/lobby.yaml"),
    )
    .unwrap();
    editor.eventually(preview_has("first"));
    outside.write("lobby.yaml", "motd: second");
    editor.eventually(preview_has("second"));
    editor.client.open(&crate::client::uri(&outside.path("lobby.yaml")), "motd: unsaved");
    assert_has(&editor.preview_text(LOBBY_CONFIG), "unsaved");
}

#[cfg(unix)]
#[test]
fn the_lock_files_of_emacs_fail_no_chart() {
    let repository = Scratch::of_fixture("arena");
    for lock in ["charts/lobby/cfg/.#lobby.yaml.tpl", "values/default/modules/.#redis.yaml"] {
        std::os::unix::fs::symlink("user@host.1", repository.path(lock)).unwrap();
    }
    let mut editor = Editor::on(repository, json!({}));
    assert_has(&editor.preview_text(LOBBY_CONFIG), "level: info");
}

#[test]
fn a_library_is_read_from_its_source_and_a_stale_package_is_flagged() {
    let repository = Scratch::of_fixture("arena");
    repository.package("charts/kit", "charts/lobby/charts/kit-1.2.0.tgz");
    let mut editor = Editor::on(repository, json!({}));
    let (template, helpers) =
        (editor.open(LOBBY_CONFIG), editor.open("charts/kit/templates/_process.tpl"));
    assert_eq!(editor.client.preview(&template)["notes"], json!([]));
    editor.client.edit(&helpers, 2, 0..4, "host");
    let preview = editor.client.preview(&template);
    assert_has(preview["outputs"][0]["text"].as_str().unwrap(), "host:\n");
    assert_has(
        preview["notes"][0].as_str().unwrap(),
        "the packaged `kit` differs from charts/kit in templates/_process.tpl",
    );
    assert_has(&editor.hover(LOBBY_CONFIG, ".motd"), "the packaged kit differs");
    let found = editor
        .client
        .diagnostics(&editor.uri("charts/lobby/Chart.yaml"), |found| !found.is_empty());
    assert_eq!(found[0]["severity"], 2);
}

#[test]
fn a_winner_inside_an_archive_opens_as_a_read_only_copy() {
    let repository = Scratch::of_fixture("shop");
    repository.package("charts/web", "charts/web-1.6.0.tgz");
    fs::remove_dir_all(repository.path("charts/web")).unwrap();
    let mut editor = Editor::on(repository, json!({}));
    let place =
        editor.at("textDocument/definition", "templates/ingress.yaml", ".web.port")[0].take();
    let copy = url::Url::parse(place["uri"].as_str().unwrap()).unwrap().to_file_path().unwrap();
    assert_eq!(
        fs::read_to_string(&copy)
            .unwrap()
            .lines()
            .nth(place["range"]["start"]["line"].as_u64().unwrap() as usize),
        Some("port: 8080")
    );
    assert!(
        copy.metadata().unwrap().permissions().readonly()
            && !copy.starts_with(&editor.repository.root)
    );
    editor.quit();
}
