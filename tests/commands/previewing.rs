//! `render preview`: what it selects, and how it reports errors.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::{BINARY, Scratch, WEB, assert_has};

fn paths(scratch: &Scratch, arguments: &str) -> Vec<String> {
    scratch
        .json(&format!("render preview {arguments}"))
        .iter()
        .map(|item| item["path"].as_str().unwrap().into())
        .collect()
}

#[test]
fn the_path_narrows_what_is_shown() {
    let arena = Scratch::of_fixture("arena");
    assert_eq!(paths(&arena, "").len(), 8);
    assert_eq!(
        paths(&arena, "charts/lobby/cfg/lobby.yaml.tpl"),
        ["lobby/cfg/lobby_1.1.11.1.yaml", "lobby/cfg/lobby_1.1.11.2.yaml"]
    );
    assert_eq!(
        paths(&arena, "charts/gateway/templates/service.yaml"),
        ["gateway/templates/service.yaml"]
    );
    assert_eq!(
        paths(&arena, "values/dev/rank.yaml"),
        ["leaderboard/bin/start_1.0.13.1.sh", "leaderboard/cfg/leaderboard_1.0.13.1.yaml"]
    );
    assert_eq!(
        paths(&Scratch::of_fixture("shop"), "charts/database/templates/statefulset.yaml"),
        ["shop/charts/orders/templates/statefulset.yaml"]
    );
}

#[test]
fn one_file_of_one_instance_is_printed_as_template_writes_it() {
    let arena = Scratch::of_fixture("arena");
    arena.stdout("template charts -p values/default,values/prod -o out");
    let shown = arena.stdout(
        "render preview charts/gateway/cfg/gateway.yaml.tpl --env prod --instance 2.1.12.2",
    );
    assert_eq!(shown, arena.read("out/gateway/cfg/gateway_2.1.12.2.yaml"));
    assert_has(&shown, "  port: 10202\n  max_connections: 40000\n");
}

#[test]
fn an_error_shows_the_line_the_includes_the_target_and_a_next_step() {
    let arena = Scratch::of_fixture("arena");
    arena.write("charts/kit/templates/_process.tpl", "{{ define \"kit.process\" }}\n{{ .Values.shard.name }}{{ end }}{{ define \"kit.start\" }}{{ end }}{{ define \"kit.port\" }}{{ end }}");
    let words = [
        "error: cannot read `.Values.shard.name`, because `.Values.shard` is not set",
        "charts/kit/templates/_process.tpl:2:4",
        "2 | {{ .Values.shard.name }}",
        "charts/lobby/cfg/lobby.yaml.tpl:1:4",
        "in `kit.process`, included here",
        "target: default / lobby 1.1.11.1, and 1 more",
        "help: set it in a layer, or write `(.Values.shard).name`",
    ];
    arena.fails("render preview charts/lobby", 1, &words);
}

#[test]
fn wrong_usage_exits_with_2_and_offers_the_right_one() {
    let arena = Scratch::of_fixture("arena");
    arena.fails("render preview -s a=1", 2, &["--set a=1"]);
    arena.fails("render preview --instance 9.9.9.9", 2, &["1.1.12.1"]);
    arena.fails("explain 'a[x]'", 2, &["is not a key"]);
    arena.fails("merge-values charts/lobby -p values/default", 2, &["-o -", "-o charts/lobby"]);
    arena.fails("render preview nowhere", 1, &["nowhere does not exist"]);
}

#[test]
fn a_packaged_dependency_is_used_as_helm_would_use_it() {
    let arena = Scratch::of_fixture("arena");
    let command = "render preview charts/gateway/bin/start.sh.tpl";
    assert_has(
        &arena.run(command).stderr,
        "`kit` is not packaged in charts/, so it is read from charts/kit",
    );
    arena.package("charts/kit", "charts/gateway/charts/kit-1.2.0.tgz");
    arena.write("charts/kit/templates/_process.tpl", "{{ broken");
    let run = arena.run(command);
    assert_eq!((run.status, run.stderr.as_str()), (0, ""));
}

#[test]
fn watch_prints_again_after_a_change() {
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\nport: {{{{ .Values.port }}}}\n-- web/values.yaml\nport: 1\n"
    ));
    let mut child = Command::new(BINARY)
        .args(["render", "preview", "web", "--watch"])
        .current_dir(&scratch.root)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (sender, lines) = std::sync::mpsc::channel();
    let reader = BufReader::new(child.stdout.take().unwrap());
    std::thread::spawn(move || {
        reader.lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    let shows = |wanted: &str| {
        std::iter::from_fn(|| lines.recv_timeout(std::time::Duration::from_secs(30)).ok())
            .any(|line| line == wanted)
    };
    let first = shows("port: 1");
    scratch.write("web/values.yaml", "port: 2\n");
    let second = shows("port: 2");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((first, second), (true, true));
}
