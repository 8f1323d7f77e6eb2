//! What users of Flux ask, from public trackers.

use crate::{Scratch, WEB, assert_has};

const RELEASE: &str = "-- web/templates/a.yaml
values: {{ toJson .Values }}
-- base/release.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec:
  chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}
";

#[test]
fn the_merged_values_need_no_install() {
    let scratch = Scratch::new(&format!(
        "{WEB}{RELEASE}  valuesFrom: [{{kind: ConfigMap, name: shared}}]
  values:
    size: base
-- base/shared.yaml
apiVersion: v1
kind: ConfigMap
metadata: {{name: shared}}
data:
  values.yaml: |
    region: eu
    size: shared
-- base/kustomization.yaml
resources: [release.yaml, shared.yaml]
-- prod/kustomization.yaml
resources: [../base]
patches:
  - target: {{kind: HelmRelease}}
    patch: |
      kind: HelmRelease
      metadata: {{name: any}}
      spec:
        values:
          size: prod
-- web/values.yaml
port: 80
size: default"
    ));
    assert_eq!(
        scratch.stdout("values --env prod"),
        "# prod / shop\nport: 80\nregion: eu\nsize: prod\n"
    );
    assert_eq!(
        scratch.explained("size --env prod")[..5],
        [
            r#""prod""#,
            r#"wins prod/kustomization.yaml:9 "prod""#,
            r#"overridden base/release.yaml:8 "base""#,
            r#"overridden base/shared.yaml:7 "shared""#,
            r#"overridden web/values.yaml:2 "default""#,
        ]
    );
}

#[test]
fn an_indexed_target_path_meets_an_inline_list() {
    let with_path = |path: &str| {
        Scratch::new(&format!(
            "{WEB}{RELEASE}  valuesFrom: [{{kind: ConfigMap, name: urls, valuesKey: url, targetPath: '{path}'}}]
  values:
    a: [{{name: first, url: inline}}]
---
{{apiVersion: v1, kind: ConfigMap, metadata: {{name: urls}}, data: {{url: referenced}}}}"
        ))
    };
    assert_eq!(
        with_path("a[0].url").explained("a[0].url --env shop")[..3],
        [
            r#""referenced""#,
            r#"wins base/release.yaml:6 "referenced""#,
            r#"overridden base/release.yaml:8 "inline""#,
        ]
    );
    let beyond = with_path("a[1].url");
    assert_eq!(
        beyond.stdout("values --env shop"),
        "# shop / web\na:\n- name: first\n  url: inline\n"
    );
    assert_has(&beyond.run("check").stdout, "Flux merges `values` over this `targetPath`");
}

#[test]
fn removing_an_inline_value_brings_the_default_back() {
    let scratch = Scratch::new(&format!(
        "{WEB}{RELEASE}  values: {{size: base}}
-- base/kustomization.yaml
resources: [release.yaml]
-- prod/kustomization.yaml
resources: [../base]
patches:
  - target: {{name: shop}}
    patch: |
      - {{op: remove, path: /spec/values/size}}
-- web/values.yaml
size: default"
    ));
    assert_eq!(
        scratch.explained("size --env prod")[..4],
        [
            r#""default""#,
            "deletes prod/kustomization.yaml:5 null",
            r#"overridden base/release.yaml:6 "base""#,
            r#"wins web/values.yaml:1 "default""#,
        ]
    );
    assert!(!scratch.run("check").stdout.contains("null"));
}
