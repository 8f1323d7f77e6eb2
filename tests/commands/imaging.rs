//! `images`: what counts as one, where it is set, and what a failure leaves out.

use serde_json::json;

use crate::scratch::Scratch;
use crate::{WEB, assert_has};

const APP: &str = r#"-- web/Chart.yaml
apiVersion: v2
name: web
version: 1.0.0
appVersion: v2.5
-- web/values.yaml
registry: example.com:5000
repository: web
tag: ""
sidecars:
  - name: proxy
    image: proxy:1
-- web/values-prod.yaml
tag: "3"
-- web/ci/odd-values.yaml
tag: odd
-- web/templates/web.yaml
---
# An empty document.
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      initContainers: [{name: wait, image: busybox}]
      containers:
        - name: web
          image: {{ printf "%s/%s:%s" .Values.registry .Values.repository (.Values.tag | default .Chart.AppVersion) | quote }}
        {{- toYaml .Values.sidecars | nindent 8 }}
"#;

fn pod(file: &str, annotations: &str, image: &str) -> String {
    format!(
        "-- web/templates/{file}.yaml\napiVersion: v1\nkind: Pod\nmetadata: {{name: {file}, annotations: {{{annotations}}}}}\nspec:\n  containers:\n    - name: main\n      image: {image}\n"
    )
}

#[test]
fn environments_with_equal_results_are_grouped_and_every_part_has_its_line() {
    let expected = "\
default and prod / web
  Deployment/web
    wait: busybox
      the template  web/templates/web.yaml:10
    proxy: proxy:1
      sidecars[0].image  web/values.yaml:6

default / web
  Deployment/web
    web: example.com:5000/web:v2.5
      registry          web/values.yaml:1
      repository        web/values.yaml:2
      Chart.AppVersion  web/Chart.yaml:4

prod / web
  Deployment/web
    web: example.com:5000/web:3
      registry    web/values.yaml:1
      repository  web/values.yaml:2
      tag         web/values-prod.yaml:1
";
    let scratch = Scratch::new(APP);
    assert_eq!(scratch.stdout("images"), expected);
    let origins = json!([{"key": "sidecars[0].image", "file": "web/values.yaml", "line": 6}]);
    assert_eq!(
        scratch.json("images --env prod")[2],
        json!({"target": "prod / web", "kind": "Deployment", "name": "web", "container": "proxy", "image": "proxy:1", "origins": origins})
    );
    let same_as_app_version = &scratch.json("images --env prod --set tag=v2.5")[1]["origins"];
    assert_eq!(same_as_app_version.as_array().unwrap().last().unwrap()["key"], "tag");
}

#[test]
fn ci_environments_count_only_when_asked_for() {
    let scratch = Scratch::new(APP);
    for (arguments, tags) in [
        ("", &["3", "v2.5"][..]),
        ("--include-ci", &["3", "odd", "v2.5"]),
        ("--env odd", &["odd"]),
        ("web/ci/odd-values.yaml", &["odd"]),
        ("web/values-prod.yaml", &["3"]),
    ] {
        let own: String = tags.iter().map(|tag| format!("example.com:5000/web:{tag}\n")).collect();
        let printed = scratch.stdout(&format!("images --format plain {arguments}"));
        assert_eq!(printed, format!("busybox\n{own}proxy:1\n"), "{arguments}");
    }
}

#[test]
fn images_are_found_in_lists_and_custom_resources_but_not_in_data_or_schemas() {
    let all = "-- web/templates/all.yaml
apiVersion: v1
kind: List
items:
  - apiVersion: batch/v1
    kind: CronJob
    spec: {jobTemplate: {spec: {template: {spec: {containers: [{name: cron, image: a}]}}}}}
  - apiVersion: v1
    kind: Pod
    spec:
      ephemeralContainers: [{name: debug, image: b}]
      volumes: [{name: model, image: {reference: c}}, {name: empty, emptyDir: {}}]
  - apiVersion: example.com/v1
    kind: Cluster
    metadata: {annotations: {image: 'no:1'}}
    spec:
      image: 'd:1'
      logo: {image: logo.png}
      pattern: {containers: [{image: '!*:latest'}]}
      sets: [{pod: {spec: {containers: [{name: deep, image: 'e:1'}, {name: patch}]}}}]
  - {apiVersion: v1, kind: ConfigMap, data: {image: 'no:1'}}
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    spec: {default: {containers: [{name: x, image: 'no:1'}]}}";
    let found = Scratch::new(&format!("{WEB}{all}")).json("images");
    let found =
        found.iter().map(|it| format!("{} {}", it["container"], it["image"]).replace('"', ""));
    assert_eq!(
        Vec::from_iter(found),
        ["cron a", "debug b", "model c", "spec.image d:1", "deep e:1"]
    );
}

#[test]
fn helms_flags_and_a_templates_path_narrow_the_list() {
    let pods = [("a", ""), ("b", "helm.sh/hook: pre-install"), ("c", "helm.sh/hook: test")];
    let scratch =
        Scratch::new(&(WEB.to_string() + &pods.map(|(name, hook)| pod(name, hook, name)).concat()));
    for (arguments, expected) in [
        ("", "a\nb\nc\n"),
        ("--skip-tests", "a\nb\n"),
        ("--no-hooks", "a\n"),
        ("-s templates/b.yaml", "b\n"),
        ("web/templates/c.yaml", "c\n"),
    ] {
        assert_eq!(scratch.stdout(&format!("images --format plain {arguments}")), expected);
    }
    scratch.fails("images -s templates/d.yaml", 1, &["no template matches templates/d.yaml"]);
    scratch.package("web", "web.tgz");
    assert_eq!(scratch.stdout("images web.tgz --format plain"), "a\nb\nc\n");
}

#[test]
fn a_failure_is_reported_and_no_stand_in_is_listed() {
    for (image, message) in [
        (r#"b:{{ required "give a tag" .Values.tag | sha1sum }}"#, "give a tag"),
        (r#"{{ fail "not so" }}"#, "not so"),
        ("{{ if }}", "templates/b.yaml:7"),
        ("[", "templates/b.yaml"),
        ("b:{{ randNumeric 8 }}", "is random"),
        ("b:{{ now | unixEpoch }}", "depends on the time"),
    ] {
        let run = Scratch::new(&[WEB, &pod("a", "", "a"), &pod("b", "", image)].concat())
            .run("images --format plain");
        assert_eq!((run.status, run.stdout.as_str()), (1, "a\n"), "{image}");
        assert_has(&run.stderr, message);
        assert_has(&run.stderr, "images of default / web may be missing");
    }
}

#[test]
fn what_cannot_be_pulled_stays_out_of_a_pipe() {
    let scratch = Scratch::new(&[WEB, &pod("a", "", r#""--all\nb:""#), &pod("b", "", "")].concat());
    let run = scratch.run("images --format plain");
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    assert_has(&run.stderr, r"is `--all\nb:`, which cannot be pulled");
    assert_has(&run.stderr, "the image of `main` in Pod/b is missing");
    assert_has(&scratch.stdout("images"), r"main: --all\nb:");
}

#[test]
fn a_chart_with_groups_lists_its_release() {
    let arena = Scratch::of_fixture("arena");
    let found = arena.json("images charts/gateway --env default");
    assert_eq!(found.len(), 1);
    assert_eq!(found[0]["target"], "default / gateway");
    assert_eq!(found[0]["origins"][0]["file"], "values/default/global.yaml");
    arena.fails("images --instance 1.1.11.1", 2, &["an instance has files"]);
}
