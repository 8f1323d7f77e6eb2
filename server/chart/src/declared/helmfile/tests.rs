use std::path::Path;
use std::sync::Arc;

use super::tree;
use crate::Sources;
use crate::declared::Given;
use crate::declared::testing::{WEB, declared};
use crate::sources::{Change, NoDisk};

#[track_caller]
fn check(files: &str, expected: &[&str]) {
    assert_eq!(declared(&format!("{WEB}{files}")), expected);
}

/// The one release's layers, with `template` as its values file: each known key with its value and
/// line, then the keys in doubt.
fn rendered(template: &str) -> String {
    let helmfile =
        "environments: {default: {values: [{port: 80, db: {user: app}}], secrets: [secrets.yaml]}}
---
releases: [{name: web, chart: a/web, values: [values.yaml.gotmpl]}]";
    let files = [
        ("helmfile.yaml", helmfile),
        ("secrets.yaml", "db: {password: 'ENC[x]'}\nsops: {version: 3}"),
        ("more.yaml", "\n\nread: 1\n"),
        ("_names.tpl", "{{ define \"name\" }}\n\n\nnamed: {{ .Release.Name }}{{ end }}"),
        ("values.yaml.gotmpl", template),
    ];
    let root = Path::new("/repo");
    let edits = files.map(|(name, text)| Change::Edited(root.join(name), text.into()));
    let sources = Sources::new(Arc::new(NoDisk), root.into()).updated(edits);
    let describe = |given: &Given| match given {
        Given::Values(_, values) => {
            Vec::from_iter(super::partial::leaves(values).iter().map(|key| {
                let node = values.at(key).unwrap();
                let text = crate::fields::text_of(node, "").unwrap_or_default();
                format!("{key}={text}@{}", sources.locate(node.origin.key).unwrap().1)
            }))
        }
        Given::Unknown(it) => it
            .keys
            .iter()
            .map(|key| format!("?{}", if key.is_empty() { "*".into() } else { key.to_string() }))
            .collect(),
        Given::Refused(place, why) => vec![format!("{}: {why}", sources.locate(*place).unwrap().1)],
        other => panic!("{other:?}"),
    };
    let tree = tree(&sources, &root.join("helmfile.yaml"));
    Vec::from_iter(tree.releases[0].1.layers.iter().flat_map(describe)).join(" ")
}

#[track_caller]
fn check_rendered(cases: &[(&str, &str)]) {
    let wrong = cases.iter().map(|(template, expected)| (template, expected, rendered(template)));
    let wrong = Vec::from_iter(wrong.filter(|(_, expected, found)| *expected != found));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_key_has_the_line_that_wrote_it() {
    check_rendered(&[
        ("{{- if false }}\nx: 1\n{{- end }}\nport: {{ .Values.port }}\n", "port=80@4"),
        ("{{ range list \"a\" \"b\" }}\n{{ . }}: 1\n{{ end }}", "a=1@2 b=1@2"),
        ("a:\n  {{- dict \"b\" 1 \"c\" 2 | toYaml | nindent 2 }}\nd: 3", "a.b=1@2 a.c=2@2 d=3@3"),
        ("{{ readFile \"more.yaml\" }}", "read=1@3"),
        ("{{ include \"name\" . }}", "named=web@4"),
        (
            "a: {{ .Values | get \"db.host\" \"local\" }}\nb: {{ get \"db.user\" .Values }}",
            "a=local@1 b=app@2",
        ),
    ]);
}

#[test]
fn what_is_never_run_leaves_only_its_keys_unknown() {
    check_rendered(&[
        ("a: {{ requiredEnv \"A\" }}\nb: 1", "b=1@2 ?a"),
        ("a: {{ env \"A\" }}\nb: 1", "b=1@2 ?a"),
        ("a: {{ env \"A\" | default \"x\" }}\nb: 1", "a=x@1 b=1@2 ?a"),
        ("a: {{ env \"A\" | required \"set A\" | quote }}\nb: 1", "b=1@2 ?a"),
        ("a: {b: \"x{{ env \"A\" }}\", c: 1}", "a.c=1@1 ?a.b"),
        ("a: {{ (exec \"id\" (list) | fromJson).name }}\nb: 1", "b=1@2 ?a"),
        ("a: |\n  {{ exec \"id\" (list) }}\nb: 1", "b=1@3 ?a"),
        (
            "a: {{ fetchSecretValue \"ref+vault://a\" | b64enc }}\nb: ref+vault://b\nc: 1",
            "c=1@3 ?a ?b",
        ),
        ("a: {{ .Values.db.password | b64enc }}\nb: {{ .Values.db.user }}", "b=app@2 ?a"),
        ("a:\n{{ toYaml .Values.db | indent 2 }}", "a.user=app@2 ?a.password"),
        ("a: {{ tpl \"{{ env `A` }}\" . }}\nb: 1", "b=1@2 ?a"),
        ("# {{ env \"A\" }}\nb: 1", "b=1@2"),
        ("a: 1\n{{ exec \"id\" (list) }}\nb: 1", "?*"),
        ("a: 1\n{{ env \"MORE\" }}\nb: 1", "a=1@1 b=1@3 ?*"),
    ]);
}

#[test]
fn an_unknown_condition_leaves_the_keys_of_all_its_branches_unknown() {
    check_rendered(&[
        (
            "a:\n  b: 1\n{{- if env \"A\" }}\n  c: 2\n{{- else }}\n  d: 3\n{{- end }}\ne: 4",
            "a.b=1@2 a.d=3@6 e=4@8 ?a.c ?a.d",
        ),
        ("a:\n  b: 1\n{{ if env \"A\" }}\nc:\n  d: 2\n{{ end }}\n", "a.b=1@2 ?c"),
        ("a:\n- 1\n{{- if env \"A\" }}\n- 2\n{{- end }}\nb: 1", "a[0]=1@2 b=1@6 ?a"),
        ("a: {{ if env \"A\" }}1{{ else }}2{{ end }}\nb: 1", "a=2@1 b=1@2 ?a"),
        ("{{ if not (env \"A\") }}{{ fail \"set A\" }}{{ end }}\nb: 1", "b=1@2 ?*"),
        (
            "{{ $a := 1 }}{{ if env \"A\" }}{{ $a = 2 }}{{ end }}\na: {{ $a }}\nb: 1",
            "a=1@2 b=1@3 ?a",
        ),
        (
            "a:\n{{- range exec \"ls\" (list) | fromYaml }}\n- {{ . }}\n{{- end }}\nb: 1",
            "a=@1 b=1@5 ?a",
        ),
    ]);
}

#[test]
fn a_failing_template_refuses_the_release() {
    check_rendered(&[
        (
            "\na: {{ .Values.prot }}",
            "2: `.Values.prot` is not set, which helmfile takes as an error",
        ),
        ("a: {{ readFile \"absent\" }}", "1: `readFile`: there is nothing to read at this path"),
        ("a: 1\n b: {{ .Values.db.user }}", "2: this does not render to valid YAML"),
    ]);
}

#[test]
fn charts_lack_the_functions() {
    for name in ["env", "exec", "readFile", "getOrNil"] {
        assert!(template::functions::find(name.as_bytes()).is_none());
    }
}

#[test]
fn layers_are_in_helmfiles_order() {
    check(
        "-- a.yaml\n{a: file, b: file}\n-- secrets.yaml\nc: 'ENC[x]'\n-- helmfile.yaml
releases:
- name: shop
  namespace: sales
  chart: ./web
  setString: [{name: d, value: 1.10}]
  set: [{name: d, value: 2}]
  secrets: [secrets.yaml]
  values:
  - a.yaml
  - b: yes",
        &[
            r#"shop / web (release shop in sales): {"a":"file","b":"yes","d":"1.10"} <- parameter helmfile.yaml:5, parameter helmfile.yaml:6, unknown helmfile.yaml:7, inline values helmfile.yaml:10, values file a.yaml:1"#,
        ],
    );
}

#[test]
fn what_gives_no_target_says_why() {
    check(
        "-- raw/a.yaml\n-- helmfile.yaml.gotmpl
helmfiles: [git::https://example.com/a.git@helmfile.yaml, helmfile.yaml.gotmpl]
templates: {a: {inherit: [{template: a}]}}
releases:
- {name: a, chart: ./web, installed: false}
- {name: b, chart: ./raw}
- {name: c, chart: '{{ requiredEnv \"CHART\" }}'}
- {name: d, chart: ./web, inherit: [{template: a}]}
{{- if env \"MORE\" }}
- {name: e, chart: ./web}
{{- end }}",
        &[
            "unread: helmfile.yaml.gotmpl:8 which releases there are depends on the environment variable MORE",
            "unread: helmfile.yaml.gotmpl:1 which releases there are depends on a file that helmfile downloads",
            "unread: helmfile.yaml.gotmpl:1 this leads back to a helmfile that is being read",
            "unread: helmfile.yaml.gotmpl:5 ./raw has no Chart.yaml, and manifests that helmfile turns into a chart are not read",
            "unread: helmfile.yaml.gotmpl:6 this release's chart depends on the environment variable CHART",
            "unread: helmfile.yaml.gotmpl:2 release templates inherit from each other without end",
            "unread: helmfile.yaml.gotmpl:4 this release is switched off in every environment",
        ],
    );
    check(
        "-- helmfile.yaml\n\n---\nreleases: web",
        &["unread: helmfile.yaml:3 `releases` must be a list, but is text"],
    );
    check("-- ci/helmfile.yaml\njobs: [\n-- other.yaml\nreleases: [{name: a, chart: ./web}]", &[]);
}

#[test]
fn a_nested_helmfile_counts_once() {
    let found = declared(&format!(
        "{WEB}-- helmfile.yaml\nenvironments: {{prod: }}\n---\nhelmfiles: [{{path: app/helmfile.yaml.gotmpl, values: [{{a: 1}}]}}]
-- app/helmfile.yaml.gotmpl\nreleases: [{{name: shop, chart: ../web, values: [{{a: {{{{ .Values.a }}}} }}]}}]"
    ));
    assert_eq!(
        found,
        [r#"prod / shop (release shop in -): {"a":1} <- inline values app/helmfile.yaml.gotmpl:1"#]
    );
}

#[test]
fn a_template_without_the_extension_is_read_with_a_note() {
    check(
        "-- shop.yaml\na: 1\n-- helmfile.yaml\nreleases:\n- name: shop\n  chart: ./web\n  values:\n  - ./{{`{{ .Release.Name }}`}}.yaml",
        &[
            r#"shop / web (release shop in -): {"a":1} <- values file shop.yaml:1"#,
            "unread: helmfile.yaml:1 helmfile 1 renders only `.gotmpl` files, so this is read as by helmfile 0",
        ],
    );
    check(
        "-- helmfile.yaml\nreleases:\n- name: {{ print \"shop\" }}\n  chart: ./web",
        &[
            "shop / web (release shop in -): {} <- ",
            "unread: helmfile.yaml:1 helmfile 1 renders only `.gotmpl` files, so this is read as by helmfile 0",
        ],
    );
}

#[test]
fn remote_charts_are_found_through_the_repositories() {
    let helmfile = "repositories: [{name: a, url: 'https://example.com/a'}, {name: b, url: example.com/b, oci: true}]
releases:
- {name: a, chart: a/web, version: 1.10}
- {name: b, chart: b/web}
- {name: c, chart: 'oci://example.com/c/web:2.0.0'}
- {name: d, chart: added/web}
- {name: e, chart: 'git::https://example.com/e.git@charts/web?ref=main'}";
    let path = Path::new("/repo/helmfile.yaml");
    let sources = Sources::new(Arc::new(NoDisk), "/repo".into())
        .updated([Change::Edited(path.into(), helmfile.into())]);
    let remotes = tree(&sources, path).releases.into_iter().map(|it| it.2.unwrap());
    assert_eq!(
        Vec::from_iter(remotes.map(|it| format!("{} {} {}", it.url, it.name, it.version))),
        [
            "https://example.com/a web 1.10",
            "oci://example.com/b web ",
            "oci://example.com/c web 2.0.0",
            " added/web ",
            "https://example.com/e.git charts/web ",
        ]
    );
}
