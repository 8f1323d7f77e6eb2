//! Releases that a helmfile declares.

use crate::{Scratch, WEB, assert_has};

const SHOP: &str = "-- web/values.yaml
replicas: 1
token: none
-- web/templates/a.yaml
{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: '{{ .Values.replicas }} {{ .Values.token }}'}}
-- values.yaml.gotmpl
{{- if eq .Environment.Name \"prod\" }}
replicas: {{ .Values.size }}
{{- end }}
token: {{ exec \"touch\" (list \"ran\") }}
-- helmfile.yaml
environments:
  dev: {values: [{replicas: 7}]}
  prod: {values: [{size: 3}]}
---
releases:
- {name: shop, chart: ./web, values: [values.yaml.gotmpl]}
";

fn shop() -> Scratch {
    Scratch::new(&format!("{WEB}{SHOP}"))
}

#[test]
fn each_environment_has_its_resolved_values() {
    let scratch = shop();
    assert_has(&scratch.stdout("values web --env dev"), "replicas: 1");
    assert_has(&scratch.stdout("values web --env prod"), "replicas: 3");
    assert_has(&scratch.stdout("explain replicas web --env prod"), "values.yaml.gotmpl:2");
}

#[test]
fn environment_values_do_not_reach_the_chart() {
    let scratch = shop();
    assert!(!scratch.stdout("values web --env prod").contains("size"));
    assert!(!scratch.stdout("explain replicas web --env dev").contains("helmfile.yaml"));
}

#[test]
fn no_program_is_run_and_only_its_key_is_in_doubt() {
    let scratch = shop();
    let said = |key: &str| {
        let run = scratch.run(&format!("explain {key} web --env prod"));
        run.stdout + &run.stderr
    };
    assert_has(&said("token"), "the result of `exec`");
    assert!(!said("replicas").contains("exec"));
    assert!(!scratch.path("ran").exists());
}

#[test]
fn another_environment_is_quoted_only_where_its_value_is_sure() {
    let scratch = shop();
    let token = "{{ if eq .Environment.Name \"dev\" }}token: plain{{ else }}token: {{ exec \"a\" list }}{{ end }}";
    scratch.replace("values.yaml.gotmpl", "token: {{ exec \"touch\" (list \"ran\") }}", token);
    assert_has(&scratch.stdout("explain replicas web --env dev"), "`3`");
    let shown = scratch.stdout("explain token web --env dev");
    assert_has(&shown, "token = plain");
    assert!(!shown.contains("prod"), "{shown}");
}
