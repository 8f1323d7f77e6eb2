//! A signal, a full disk or a closed pipe loses nothing and leaves nothing behind.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};

use crate::assert_has;
use crate::scratch::{BINARY, Scratch, names_under};

const TEMPLATE: &str = "template charts -p values -o out";
const FIRST: &str = "out/app/cfg/a_0.0.1.0.txt";

fn tree(instances: usize) -> Scratch {
    Scratch::new(&format!(
        r#"-- charts/app/Chart.yaml
{{apiVersion: v2, name: app, version: 1.0.0}}
-- charts/app/values.yaml
text: {}
-- charts/app/cfg/a.txt.tpl
{{{{ .Values.text }}}}
-- values/deploy.yaml
proc_desc: [{{chart_name: app, instance_type_id: 1, instance_count: {instances}}}]
-- {FIRST}
old"#,
        "x".repeat(4096)
    ))
}

/// Runs `line` in place of a shell that has run `setting`.
fn after(scratch: &Scratch, setting: &str, line: &str) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("{setting}; exec \"$0\" {line}"), BINARY]);
    shell.current_dir(&scratch.root);
    shell
}

/// Sends `signal` once writing has begun. Gives the signal that ended it, and the count of files.
fn interrupted(setting: &str, signal: &str, instances: usize) -> (Option<i32>, usize) {
    let scratch = tree(instances);
    let mut child = after(&scratch, setting, TEMPLATE).stdout(Stdio::null()).spawn().unwrap();
    let folder = scratch.path("out/app/cfg");
    while child.try_wait().unwrap().is_none() {
        if folder.read_dir().unwrap().count() > 1 {
            let kill = format!("kill -{signal} {}", child.id());
            assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
            break;
        }
        std::thread::yield_now();
    }
    let ended_by = child.wait().unwrap().signal();
    let names = names_under(&folder);
    assert_eq!(names.iter().find(|name| !name.starts_with("a_")), None);
    assert_eq!(names.len(), if scratch.read(FIRST) == "old\n" { 1 } else { instances });
    (ended_by, names.len())
}

#[test]
fn a_signal_leaves_all_of_the_old_files_or_all_of_the_new() {
    for (name, number) in [("INT", 2), ("TERM", 15)] {
        let (ended_by, count) = interrupted(":", name, 600);
        assert!(ended_by == Some(number) || (ended_by, count) == (None, 600));
    }
}

#[test]
fn an_ignored_signal_stays_ignored() {
    assert_eq!(interrupted("trap '' HUP", "HUP", 600), (None, 600));
}

#[test]
fn a_file_that_does_not_fit_replaces_nothing() {
    for line in [TEMPLATE, &format!("merge-values charts/app -o {FIRST}")] {
        let scratch = tree(2);
        let output = after(&scratch, "ulimit -f 1", line).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_has(&String::from_utf8_lossy(&output.stderr), "File too large");
        assert_eq!(scratch.read(FIRST), "old\n");
        assert_eq!(names_under(&scratch.path("out")).len(), 1);
    }
}

const PRINTING: [&str; 7] = [
    TEMPLATE,
    "merge-values charts/app -o -",
    "render preview charts/app -p values",
    "values charts/app",
    "explain text charts/app",
    "targets --format json",
    "check charts/app -p values",
];

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_disk_is_a_failure() {
    let scratch = tree(1);
    for line in PRINTING {
        let output = after(&scratch, "exec >/dev/full", line).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert_has(&String::from_utf8_lossy(&output.stderr), "No space left");
    }
}

#[test]
fn output_to_a_closed_pipe_is_none() {
    let scratch = tree(1);
    for line in PRINTING {
        let (_, writer) = std::io::pipe().unwrap();
        let output = after(&scratch, ":", line).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{line}");
    }
}

#[test]
fn merge_values_writes_through_links_and_keeps_mode_and_owner() {
    let scratch = Scratch::new(
        "-- app/Chart.yaml\n{apiVersion: v2, name: app, version: 1.0.0}\n-- link.yaml -> real/new.yaml\n-- circle.yaml -> circle.yaml",
    );
    scratch.stdout("merge-values app -s a=1 -o link.yaml");
    let real = scratch.path("real/new.yaml");
    // Only root may; for anyone else the owner to keep is their own.
    _ = chown(&real, Some(1), Some(1));
    std::fs::set_permissions(&real, std::os::unix::fs::PermissionsExt::from_mode(0o440)).unwrap();
    let access = || real.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = access();
    scratch.stdout("merge-values app -s a=2 -o link.yaml");
    assert_eq!((scratch.read("real/new.yaml").as_str(), access()), ("a: 2\n", before));
    scratch.fails("merge-values app -o circle.yaml", 1, &["circle.yaml", "go in a circle"]);
}
