//! A repository's text commands no terminal, and reaches nothing outside.

use std::process::Command;

use crate::scratch::{BINARY, Scratch, names_under};
use crate::{WEB, assert_has};

/// `§` stands for control characters as they are, and `¶` for the same as escapes of YAML.
const NOISY: &str = r#"-- web/values.yaml
"k¶": "v¶"
image: "a¶"
port: {a: 1}
-- web/values-e§.yaml
"unread¶": "v¶"
port: 1
-- web/templates/t§.yaml
apiVersion: v1
kind: Pod
metadata: {name: "p¶", labels: {"l¶": "a¶"}}
spec:
  "f¶": "{{ len .Values }}¶"
  containers: [{name: "c¶", image: "{{ len .Values.image }}¶"}]
-- broken/Chart.yaml
{apiVersion: v2, name: broken, version: 1.0.0}
-- broken/templates/t§.yaml
{{ fail "§" }} §
-- charts/a§/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0}
-- charts/a§/cfg/f§.txt.tpl
{{ .Values.instance_id }}
-- values/default/deploy.yaml
proc_desc: [{chart_name: "a¶", instance_type_id: 1, instance_count: 1}]
-- live.yaml
apiVersion: v1
kind: Pod
metadata:
  name: "p¶"
  labels: {"l¶": "b¶"}
  managedFields:
    - {manager: "m¶", operation: Update, fieldsType: FieldsV1, fieldsV1: {"f:metadata": {"f:labels": {"f:l¶": {}}}}}"#;

#[test]
fn no_command_passes_on_control_characters() {
    let files = NOISY.replace('§', "\x1b[2J\u{9b}\u{202e}").replace('¶', r"\e[2J\x9b\u202e");
    let scratch = Scratch::new(&format!("{WEB}{files}")).committed();
    scratch.replace("web/values.yaml", "image: \"a", "new: 1\nimage: \"ab");
    let with_formats = [
        ("check web", "text json github sarif"),
        ("check broken", "text json github"),
        ("diff web", "text json markdown"),
        ("explain '' web", "text json"),
        ("images web", "text json"),
        ("images broken", "text"),
        ("owners web --live live.yaml", "text json"),
        ("targets", "text json"),
        ("values web --blame", "json"),
        ("values charts --blame", "text"),
        ("render preview broken", "text"),
        ("render preview charts --blame", "text json"),
    ];
    let lines = with_formats.iter().flat_map(|(line, formats)| {
        formats.split(' ').map(move |format| format!("{line} --format {format}"))
    });
    let writing =
        ["template charts -p values/default -o out", "render preview web --output-dir out"];
    for line in lines.chain(writing.map(String::from)) {
        let run = scratch.run(&line);
        let shown = run.stdout + &run.stderr;
        assert!(shown.contains("2J"), "{line} shows none of the text:\n{shown}");
        assert!(!shown.contains(['\x1b', '\u{9b}', '\u{202e}']), "{line}\n{shown:?}");
    }
}

#[test]
fn an_annotation_stays_one_command() {
    let template = "-- web/templates/a,b::c.yaml\n{{ fail \"100%0A\\n::add-mask::x\\r\" }}";
    let shown = Scratch::new(&format!("{WEB}{template}")).run("check --format github").stdout;
    assert_eq!(shown.lines().count(), 1, "{shown}");
    assert_has(&shown, "::error file=web/templates/a%2Cb%3A%3Ac.yaml,");
    assert_has(&shown, "100%250A%0A::add-mask::x");
}

#[test]
fn a_file_name_mentions_nobody_in_a_markdown_diff() {
    let files = "-- web/values-@team.yaml\na: 1\n-- web/templates/a.yaml\na: {{ .Values.a }}";
    let scratch = Scratch::new(&format!("{WEB}{files}")).committed();
    scratch.replace("web/values-@team.yaml", "1", "2");
    let shown = scratch.stdout("diff --format markdown");
    assert_has(&shown, "### `@team / web`");
    assert_has(&shown, "`web/values-@team.yaml:1`");
}

#[test]
fn a_template_reaches_no_variable_host_or_outer_file() {
    let scratch = Scratch::new(&format!("{WEB}-- outer\nsecret"));
    let render = |action: &str| {
        scratch.write("web/templates/a.yaml", format!("a: <{{{{ {action} }}}}>"));
        let mut command = Command::new(BINARY);
        command.args(["render", "preview", "web"]).current_dir(&scratch.root);
        let variables = [("WORD", "secret"), ("HELM_NAMESPACE", "secret")];
        let output = command.envs(variables).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    assert_has(&render(r#"env "WORD""#), "error");
    assert_has(&render(r#"expandenv "$WORD""#), "error");
    assert_has(&render(".Release.Namespace"), "a: <default>");
    assert_has(&render(r#"getHostByName "localhost""#), "a: <>");
    assert_has(&render(r#".Files.Get "../outer""#), "a: <>");
    assert_has(&render(&format!(".Files.Get {:?}", scratch.path("outer"))), "a: <>");
}

#[test]
fn nothing_leads_out_of_the_output_dir() {
    const WRITE: &str = "render preview web --output-dir out";
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\na: 1\n-- elsewhere/kept\n-- out/web -> ../elsewhere"
    ));
    scratch.fails(WRITE, 1, &["a symbolic link leads out"]);
    for name in ["..", "../elsewhere", scratch.path("elsewhere").to_str().unwrap()] {
        scratch
            .write("web/Chart.yaml", format!("{{apiVersion: v2, name: {name}, version: 1.0.0}}"));
        scratch.fails(WRITE, 1, &["cannot be a chart's name"]);
    }
    assert_eq!(names_under(&scratch.path("elsewhere")), ["kept"]);
}

#[test]
fn an_absolute_name_is_written_below_the_output_folder() {
    let scratch = Scratch::new(
        "-- charts/app/Chart.yaml\n{apiVersion: v2, name: app, version: 1.0.0}\n-- charts/app/a.txt.tpl\nx\n-- values/deploy.yaml\nproc_desc: [{chart_name: /app, instance_type_id: 1, instance_count: 1}]",
    );
    scratch.stdout("template charts -p values -o out");
    assert_eq!(names_under(&scratch.path("out")), ["app/a_0.0.1.0.txt"]);
}

#[test]
#[cfg(unix)]
fn a_check_follows_no_link_out_of_the_repository() {
    let outside = Scratch::new("-- key\ncanary");
    let template = "-- web/templates/a.yaml\n{{ fail (.Files.Get `linked`) }}\n-- own\ninside";
    let scratch = Scratch::new(&format!("{WEB}{template}")).committed();
    let link = |target: &std::path::Path| {
        _ = std::fs::remove_file(scratch.path("web/linked"));
        std::os::unix::fs::symlink(target, scratch.path("web/linked")).unwrap();
    };
    link("../own".as_ref());
    assert_has(&scratch.run("check").stdout, "inside");
    link(&outside.path("key"));
    for command in ["check", "images", "diff"] {
        let run = scratch.run(command);
        let shown = run.stdout + &run.stderr;
        assert_has(&shown, "leads out of the repository");
        assert!(!shown.contains("canary"), "{shown}");
    }
    scratch.fails("render preview web", 1, &["canary"]);
    if cfg!(target_os = "linux") {
        link("/proc/self/environ".as_ref());
        scratch.fails("render preview web", 1, &["web/linked", "not a stored file"]);
    }
}
