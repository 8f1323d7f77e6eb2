//! Releases that Argo CD declares.

use crate::{Scratch, WEB, assert_has};

const DUMP: &str = "-- web/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {values: {{ toJson .Values | quote }}}
";

#[test]
fn values_are_dead_beside_values_object() {
    let scratch = Scratch::new(&format!(
        "{WEB}{DUMP}-- web/prod.yaml
b: file
c: file
-- app.yaml
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: prod}}
spec:
  source:
    path: web
    helm:
      parameters: [{{name: c, value: parameter}}]
      values: 'a: dead'
      valuesObject:
        b: object
        c: object
      valueFiles: [prod.yaml]"
    ));
    assert_eq!(scratch.stdout("values web --env prod"), "# prod / web\nb: object\nc: parameter\n");
    let expected = [
        r#""parameter""#,
        r#"wins app.yaml:8 "parameter""#,
        r#"overridden app.yaml:12 "object""#,
        r#"overridden web/prod.yaml:2 "file""#,
    ];
    assert_eq!(scratch.explained("c web --env prod"), expected);
    let run = scratch.run("check");
    let report = run.stdout + &run.stderr;
    assert_has(&report, "Argo CD ignores `values` where there is `valuesObject`");
    assert_has(&report, "app.yaml:9");
}

#[test]
fn a_generated_value_leads_to_the_line_that_wrote_it() {
    let set = "apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
spec:
  goTemplate: true
  generators:
    - list:
        elements:
          - {env: dev}
          - {env: prod, big: true}
  template:
    metadata: {name: '{{.env}}'}
    spec:
      source:
        path: web
        helm:
          values: |
            {{- if .big }}
            size: 9
            {{- else }}
            size: 1
            {{- end }}
            host: {{ .env }}.example.com";
    let scratch = Scratch::new(&format!("{WEB}{DUMP}-- set.yaml\n{set}"));
    assert_eq!(scratch.explained("size web --env prod")[1], "wins set.yaml:18 9");
    assert_eq!(scratch.explained("size web --env dev")[1], "wins set.yaml:20 1");
    assert_eq!(scratch.explained("host web --env dev")[1], r#"wins set.yaml:22 "dev.example.com""#);
}
