//! Each release must get the values that `helmfile template` gives it.

use crate::{Scratch, output_of, tool};

/// A chart that shows all it gets, on one line.
const SHOW: &str = "-- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- web/values.yaml
{own: 1, gone: 1}
-- web/templates/show.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: show}
data:
  shown: {{ list .Release.Name .Release.Namespace .Values (kindOf .Values.number) | toJson | quote }}
";

fn shown(output: &str) -> Vec<String> {
    let lines = output.lines().filter(|line| line.starts_with("  shown:"));
    let mut lines = Vec::from_iter(lines.map(String::from));
    lines.sort();
    lines
}

/// `selected` has, for each environment of helmfile's, the names that select its releases here.
#[track_caller]
fn check(files: &str, selected: &[(&str, &[&str])]) {
    let scratch = Scratch::new(&format!("{SHOW}{files}\n"));
    for (environment, names) in selected {
        let mut helmfile = scratch.command(tool("HELMFILE"));
        helmfile
            .env("HELMFILE_UPGRADE_NOTICE_DISABLED", "1")
            .arg("--helm-binary")
            .arg(tool("HELM4"));
        // In parallel, helmfile may look for one file from the folder of another.
        helmfile.arg("--sequential-helmfiles");
        helmfile.args(["--environment", environment, "template", "--skip-deps"]);
        let theirs = shown(&output_of(&mut helmfile).unwrap());
        let ours = names
            .iter()
            .map(|name| scratch.ours(&format!("render preview web --env {name}")).unwrap());
        assert!(!theirs.is_empty());
        assert_eq!(shown(&String::from_iter(ours)), theirs, "in {environment}");
    }
}

#[test]
#[ignore = "needs helmfile"]
fn values_and_assignments() {
    check(
        r#"-- a.yaml
{a: file, b: file, c: file, list: [1, 2], plain: yes}
-- only/one.yaml
globbed: true
-- note.txt
a, note
-- helmfile.yaml
releases:
- name: shop
  namespace: sales
  chart: web
  missingFileHandler: Warn
  setString:
  - {name: c, value: 1.10}
  - {name: texts, values: [1, true]}
  set:
  - {name: c, value: set}
  - {name: number, value: 1000000}
  - {name: 'list[1]', value: 'x,{y}'}
  - {name: 'dotted\.key', values: [1, b]}
  - {name: note, file: note.txt}
  - {name: empty, value: ""}
  values:
  - {a: inline, b: inline, word: yes, on: off, gone: null}
  - a.yaml
  - absent.yaml
  - only/*.yaml
  - {b: last, literal: "{{ .Release.Name }}"}
- {name: other, chart: ./web, values: [{number: 1000000}]}
- {name: removed, chart: ./web, installed: false}"#,
        &[("default", &["shop", "other"])],
    );
}

#[test]
#[ignore = "needs helmfile"]
fn environments_bases_and_templated_values() {
    check(
        r#"-- base/environments.yaml
environments:
  dev:
    values: [env/common.yaml, {extra: {enabled: false}}]
  prod:
    values: [env/common.yaml, env/prod*]
-- env/common.yaml
{replicas: 1, big: 1000000, word: no, db: {host: local, port: 5432}, list: [a, b], extra: {enabled: true}, zero: 1}
-- env/prod.yaml.gotmpl
{replicas: {{ add 1 2 }}, db: {host: {{ .Environment.Name }}}, list: [c], zero: 0}
-- _names.tpl
{{ define "full" }}{{ .Release.Name }}-{{ .Environment.Name }}{{ end }}
-- more.yaml
read: {from: "{{ .Release.Namespace }}"}
-- values.yaml.gotmpl
all:
  {{- toYaml .Values | nindent 2 }}
environment: {{ toJson .Environment.Values }}
number: {{ .Values.big }}
full: {{ include "full" . }}
team: {{ .Release.Labels.team }}
got: {{ .Values | get "db.user" "nobody" }} {{ getOrNil "a.b" .StateValues }} {{ sprigGet .Values.db "port" }}
{{ tpl (readFile "more.yaml") . }}
changed: {{ readFile "more.yaml" | fromYaml | setValueAtPath "read.from" 1 | toJson }}
files: {{ list (isFile "more.yaml") (isDir "more.yaml") (readDir "env") | toJson }}
-- helmfile.yaml.gotmpl
bases: [base/environments.yaml]
values: [{replicas: 9, fallback: 1}]
---
releases:
- {name: replaced, chart: ./web}
---
commonLabels: {team: blue}
releases:
- name: shop
  namespace: {{ .Environment.Name }}
  chart: ./web
  values: [values.yaml.gotmpl, {replicas: {{ .Values.replicas }}}]
- {name: extra, namespace: x, chart: ./web, condition: extra.enabled}"#,
        &[("dev", &["dev"]), ("prod", &["prod"])],
    );
}

#[test]
#[ignore = "needs helmfile"]
fn release_templates() {
    check(
        r#"-- config/shop.yaml
{a: file, b: file}
-- config/anchored.yaml
a: anchored
-- helmfile.yaml
templates:
  base: &base
    chart: ./web
    namespace: "{{ .Release.Name }}-space"
    values: ["config/{{ .Release.Name }}.yaml"]
    set: [{name: s, value: base}]
  more:
    inherit: [{template: base}]
    valuesTemplate: [{a: template, name: "{{ .Release.Namespace }}"}]
    setTemplate: [{name: t, value: "{{ .Release.Name }}"}]
releases:
- name: shop
  namespace: own
  inherit: [{template: more}]
  values: [{b: own}]
- {name: bare, inherit: [{template: base, except: [values]}]}
- {<<: *base, name: anchored}
- {name: off, chart: ./web, installedTemplate: '{{ eq .Release.Name "on" }}'}"#,
        &[("default", &["shop", "bare", "anchored"])],
    );
}

#[test]
#[ignore = "needs helmfile"]
fn nested_helmfiles_and_folders() {
    check(
        r#"-- helmfile.d/1.yaml
environments: {prod: {values: [{a: parent, hidden: 1}]}}
---
helmfiles:
- {path: ../apps/*/releases.yaml.gotmpl, values: [{a: passed}, ../passed.yaml]}
- ../apps/skipped.yaml
-- helmfile.d/2.yaml
environments: {prod: {}}
---
namespace: forced
releases: [{name: second, namespace: own, chart: ../web}]
-- passed.yaml
b: passed
-- apps/skipped.yaml
releases: [{name: skipped, chart: ../web}]
-- apps/shop/releases.yaml.gotmpl
environments: {prod: {values: [{a: own, c: own}]}}
---
releases: [{name: shop, namespace: x, chart: ../../web, values: [{{ toJson .Values }}]}]"#,
        &[("prod", &["prod"])],
    );
}
