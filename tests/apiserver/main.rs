//! `check` and a real API server must both give each fixture the verdict that is written above it.
//!
//!     KUBE_BIN=folder HELM4=helm cargo test --test apiserver -- --include-ignored
//!
//! The folder holds `etcd`, `kube-apiserver` and `kubectl`; the test starts servers of its own.
//! Each document in `fixtures/*.yaml` opens with `# valid: why`, or with `# rule-name: why` for the
//! rule that its one fault breaks. The CRDs in `crds.yaml` are installed first.

#![cfg(unix)]

mod owners;
#[allow(dead_code)]
#[path = "../support/scratch.rs"]
mod scratch;

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use scratch::{BINARY, Scratch, names_under};
use serde_json::Value as Json;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// That of the built-in schema, and of the server that CI installs.
const KUBE_VERSION: &str = "1.34.3";

const JUDGE: &str = r#"
set -e
kubectl apply --filename crds.yaml
kubectl wait --for condition=established --filename crds.yaml
for file in app/templates/*; do
  name=$(basename "$file")
  kubectl apply --dry-run=server --validate=strict --filename "$file" 2>"$name.error" && rm "$name.error"
done >/dev/null
true
"#;

struct Fixture {
    /// Its name in the chart's templates.
    file: String,
    heading: String,
}

impl Fixture {
    fn broken_rule(&self) -> Option<&str> {
        let (verdict, _) = self.heading.split_once(':').expect("a fixture opens with its verdict");
        (verdict != "valid").then_some(verdict)
    }
}

/// A chart with one template for each fixture.
fn chart() -> (Scratch, Vec<Fixture>) {
    let folder = Path::new(ROOT).join("tests/apiserver");
    let scratch = Scratch::new("-- app/Chart.yaml\n{apiVersion: v2, name: app, version: 1.0.0}");
    scratch.write("helm-layers.yaml", format!("kubeVersion: {KUBE_VERSION}"));
    scratch.write("crds.yaml", fs::read(folder.join("crds.yaml")).unwrap());
    let mut fixtures = Vec::new();
    for name in names_under(&folder.join("fixtures")) {
        let text = fs::read_to_string(folder.join("fixtures").join(&name)).unwrap();
        for (index, document) in text.split("\n---\n").enumerate() {
            let file = format!("{index}-{name}");
            scratch.write(&format!("app/templates/{file}"), document);
            let heading = document.lines().next().unwrap().trim_start_matches("# ").into();
            fixtures.push(Fixture { file, heading });
        }
    }
    assert!(!fixtures.is_empty());
    (scratch, fixtures)
}

fn path_with_tools() -> String {
    let tools = env::var("KUBE_BIN").expect("KUBE_BIN names the folder that holds kube-apiserver");
    format!("{tools}:{}", env::var("PATH").unwrap())
}

/// Runs the script beside a server of its own.
fn with_apiserver(script: &str) -> Command {
    let mut command = Command::new(Path::new(ROOT).join("server/kube/schema/with-apiserver"));
    command.args(["bash", "-c", script]).env("PATH", path_with_tools());
    command
}

fn assert_all_agree(fixtures: &[Fixture], objection: impl Fn(&Fixture) -> Option<String>) {
    let describe = |fixture: &Fixture| {
        objection(fixture).map(|text| format!("{} ({}): {text}", fixture.file, fixture.heading))
    };
    let objections: Vec<String> = fixtures.iter().filter_map(describe).collect();
    assert!(objections.is_empty(), "{}", objections.join("\n"));
}

#[test]
fn check_gives_each_fixture_its_verdict() {
    let (scratch, fixtures) = chart();
    let mut check = Command::new(BINARY);
    let output =
        check.args(["check", "--format", "json"]).current_dir(&scratch.root).output().unwrap();
    let found: Vec<Json> = serde_json::from_slice(&output.stdout).unwrap();
    assert_all_agree(&fixtures, |fixture| {
        let path = format!("app/templates/{}", fixture.file);
        // The fixtures share their names, which is nothing to a server that sees one at a time.
        let own =
            found.iter().filter(|it| it["file"] == path && it["rule"] != "duplicate-resource");
        let rules: Vec<_> = own.clone().map(|it| it["rule"].as_str().unwrap()).collect();
        (rules != fixture.broken_rule().as_slice())
            .then(|| format!("{:?}", own.collect::<Vec<_>>()))
    });
}

#[test]
#[ignore = "needs KUBE_BIN"]
fn the_api_server_gives_each_fixture_its_verdict() {
    let (scratch, fixtures) = chart();
    let status = with_apiserver(JUDGE).current_dir(&scratch.root).status();
    assert!(status.unwrap().success());
    assert_all_agree(&fixtures, |fixture| {
        let error = fs::read_to_string(scratch.path(&format!("{}.error", fixture.file))).ok();
        (error.is_some() != fixture.broken_rule().is_some())
            .then(|| error.unwrap_or("accepted".into()))
    });
}
