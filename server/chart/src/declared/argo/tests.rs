use crate::declared::testing::{WEB, declared};

const HEAD: &str = "apiVersion: argoproj.io/v1alpha1\nkind: Application";

/// `spec` starts in line 5, and more files may follow it.
fn application(spec: &str) -> Vec<String> {
    declared(&format!("{WEB}-- a.yaml\n{HEAD}\nmetadata: {{name: shop}}\nspec:\n{spec}"))
}

/// `spec` starts in line 4.
fn set(spec: &str) -> Vec<String> {
    declared(&format!("{WEB}-- a.yaml\n{HEAD}Set\nspec:\n{spec}"))
}

/// What the chart `web` gets with these settings, all in line 5.
fn helm(settings: &str, files: &str) -> String {
    let found = application(&format!("  source: {{path: web, helm: {{{settings}}}}}\n{files}"));
    found.join("\n").replace("shop / web (release shop in -): ", "")
}

fn values(line: &str) -> &str {
    line.split(" <- ").next().unwrap()
}

#[test]
fn files_come_first_then_inline_values_then_parameters() {
    let found = application(
        "  destination: {namespace: outer}
  source:
    path: web
    helm:
      parameters: [{name: c, value: parameter}]
      values: '{b: inline, c: inline}'
      valueFiles: [../one.yaml, /two.yaml, ../one.yaml]
      releaseName: front
      namespace: inner
-- one.yaml
{a: one, b: one}
-- two.yaml
a: two",
    );
    let expected = r#"shop / web (release front in inner): {"a":"two","b":"inline","c":"parameter"} <- parameter a.yaml:9, inline values a.yaml:10, values file two.yaml:1, values file one.yaml:1"#;
    assert_eq!(found, [expected]);
}

#[test]
fn parameters_follow_helm_s_order_of_flags() {
    let found = helm(
        r"fileParameters: [{name: f, path: 'a,b.txt'}], parameters: [{name: a, value: '1', forceString: true}, {name: a, value: '2'}, {name: f, value: x}]",
        "-- web/a,b.txt\ntext",
    );
    assert_eq!(values(&found), r#"{"a":"1","f":"text\n"}"#);
}

#[test]
fn commas_are_escaped_and_variables_filled() {
    for (written, expected) in [
        ("a,b=c", r#""a,b=c""#),
        (r"a\,b", r#""a,b""#),
        ("{a,b}", r#"["a","b"]"#),
        ("$ARGOCD_APP_NAME-${ARGOCD_APP_SOURCE_PATH}x", r#""shop-webx""#),
        ("a$$b$HOME.$1c$ ${}", r#""a$b.c$ ""#),
    ] {
        let found = helm(&format!("parameters: [{{name: k, value: '{written}'}}]"), "");
        assert_eq!(values(&found), format!(r#"{{"k":{expected}}}"#), "{written}");
    }
}

#[test]
fn the_revision_and_urls_are_unknown() {
    let found = helm(
        "valueFiles: ['https://example.com/v.yaml'], parameters: [{name: a.b, value: $ARGOCD_APP_REVISION}]",
        "",
    );
    assert_eq!(found, "{} <- unknown a.yaml:5, unknown a.yaml:5");
}

#[test]
fn a_file_may_be_missing_only_if_that_is_said() {
    assert!(helm("valueFiles: [no.yaml]", "").starts_with("a.yaml:5 cannot read web/no.yaml"));
    assert_eq!(helm("valueFiles: [no*.yaml]", ""), "a.yaml:5 no file matches web/no*.yaml");
    assert_eq!(helm("valueFiles: [no.yaml, no*], ignoreMissingValueFiles: true", ""), "{} <- ");
}

#[test]
fn a_pattern_leaves_a_named_file_in_its_place() {
    let files = "-- e/a.yaml\n-- e/m/n.yaml\n-- e/y.yaml\n-- e/z.yaml";
    let found = helm("valueFiles: ['/e/**/*.yaml', /e/a.yaml]", files).replace("values file ", "");
    assert_eq!(found, "{} <- e/a.yaml:1, e/m/n.yaml:1, e/z.yaml:1, e/y.yaml:1");
}

#[test]
fn what_argo_cd_refuses_is_refused() {
    for (settings, reason) in [
        ("valueFiles: [../../x]", "Argo CD refuses ../../x, which lies outside the repository"),
        ("valueFiles: x", "`valueFiles` must be a list, but is text"),
        ("values: {a: 1}", "`values` must be text, but is a map"),
        ("parameters: [{name: a, value: 1.10}]", "`value` must be text, but is a number"),
        ("parameters: [{value: a}]", "this parameter has no `name`"),
    ] {
        assert_eq!(helm(settings, ""), format!("a.yaml:5 {reason}"));
    }
}

#[test]
fn a_reference_leads_to_the_top_of_its_repository() {
    let with = |files: &str| {
        let found = application(&format!(
            "  source: {{path: ignored}}
  sources:
    - {{path: web, helm: {{ignoreMissingValueFiles: true, valueFiles: [{files}]}}}}
    - {{repoURL: 'https://example.com/a.git', ref: own, path: env}}
    - {{repoURL: 'https://example.com/b.git', ref: far}}
-- env/shop.yaml
a: 1"
        ));
        found.join("\n").replace("shop / web (release shop in -): ", "")
    };
    assert_eq!(
        with("$own/env/$ARGOCD_APP_NAME.yaml, $own/env/no.yaml, $far/x/y.yaml"),
        r#"{"a":1} <- unknown a.yaml:7, values file env/shop.yaml:1"#
    );
    assert_eq!(with("$onw/env/shop.yaml"), "a.yaml:7 no source has `ref: onw`");
}

#[test]
fn files_beside_the_chart_patch_the_source() {
    let found = helm(
        "valuesObject: {a: 1, b: 1, c: 1}, parameters: [{name: lost, value: x}]",
        "-- web/.argocd-source.yaml
helm: {valuesObject: {b: 2, c: null}}
-- web/.argocd-source-shop.yaml
helm: {parameters: [{name: tag, value: new}]}",
    );
    let expected = r#"{"a":1,"b":2,"tag":"new"} <- parameter web/.argocd-source-shop.yaml:1, inline values web/.argocd-source.yaml:1, inline values a.yaml:5"#;
    assert_eq!(found, expected);
}

#[test]
fn sources_that_are_not_helm_s_give_no_target() {
    let found = application(
        "  sources:
    - {path: plain}
    - {path: web, kustomize: {}}
    - {path: web, plugin: {}}
    - {path: plain, helm: {}}
    - {path: far}
-- plain/a.yaml",
    );
    let expected = [
        "unread: a.yaml:8 a plugin renders this source, and plugins are never run",
        "unread: a.yaml:9 there is no Chart.yaml in plain",
        "unread: a.yaml:10 this folder is not here, and may not be a chart",
    ];
    assert_eq!(found, expected);
}

#[test]
fn a_list_fills_plain_names_and_a_selector_picks() {
    let found = set("  generators:
    - selector: {matchExpressions: [{key: env, operator: NotIn, values: [old]}]}
      list:
        elements:
          - {env: old}
          - {env: dev, values: {tag: a}, block: 'size: 1'}
  template:
    metadata: {name: 'shop-{{ env }}'}
    spec:
      destination: {namespace: '{{env}}'}
      source:
        path: web
        helm:
          values: '{{block}}'
          parameters: [{name: tag, value: '{{values.tag}}-{{other}}'}]");
    let expected = r#"shop-dev / web (release shop-dev in dev): {"size":1,"tag":"a-{{other}}"} <- parameter a.yaml:18, inline values a.yaml:9"#;
    assert_eq!(found, [expected]);
}

#[test]
fn folders_are_found_and_excluded() {
    let found = set("  generators:
    - git:
        directories: [{path: 'env/*'}, {path: env/old, exclude: true}]
        values: {file: '/{{path}}/v.yaml'}
  template:
    metadata: {name: '{{path[0]}}-{{path.basenameNormalized}}'}
    spec: {source: {path: web, helm: {valueFiles: ['{{values.file}}']}}}
-- env/EU_west/v.yaml
a: 1
-- env/old/v.yaml
-- env/.hidden/v.yaml");
    let expected = r#"env-eu-west / web (release env-eu-west in -): {"a":1} <- values file env/EU_west/v.yaml:1"#;
    assert_eq!(found, [expected]);
}

#[test]
fn a_matrix_fills_its_second_generator_and_a_star_crosses_folders() {
    let found = set("  goTemplate: true
  generators:
    - matrix:
        generators:
          - list: {elements: [{env: dev}, {env: prod}]}
          - git: {files: [{path: 'env/{{.env}}/*/c.json'}]}
  template:
    metadata: {name: '{{.env}}-{{.path.basename}}'}
    spec:
      source:
        path: web
        helm:
          values: |
            {{- if .big }}
            size: {{ mul .size 2 }}
            {{- end }}
            env: {{ .env | upper }}
  templatePatch: |
    spec: {destination: {namespace: {{ index .path.segments 2 }}}}
-- env/dev/c.json
-- env/dev/eu/west/c.json
{\"big\": true, \"size\": 2, \"env\": \"loses\"}");
    let expected = r#"dev-west / web (release dev-west in eu): {"env":"DEV","size":4} <- inline values a.yaml:16"#;
    assert_eq!(found, [expected]);
}

#[test]
fn a_generator_s_template_wins_where_it_says_something() {
    let found = set("  generators:
    - list:
        elements: [{n: a}]
        template: {metadata: {}, spec: {source: {path: '', helm: {releaseName: own}}}}
  template: {metadata: {name: shop}, spec: {source: {path: web, helm: {releaseName: shared}}}}");
    assert_eq!(found, ["shop / web (release own in -): {} <- "]);
}

#[test]
fn what_gives_no_application_is_named_and_spares_the_rest() {
    let found = set("  goTemplate: true
  generators:
    - clusters: {}
    - matrix: {generators: [{list: {elements: [{a: b}]}}, {pullRequest: {}}]}
    - git: {directories: [{path: 'far/*'}]}
    - list: {elements: [{name: good}, {secret: hidden}]}
  template:
    metadata: {name: '{{ if .secret }}{{ fail .secret }}{{ end }}{{ .name }}'}
    spec: {source: {path: web}}");
    let expected = [
        "good / web (release good in -): {} <- ",
        "unread: a.yaml:6 the `clusters` generator is not read",
        "unread: a.yaml:7 the `pullRequest` generator is not read",
        "unread: a.yaml:8 what this `git` generator looks through is not here",
        "unread: a.yaml:11 this template fails with a generator's parameters",
    ];
    assert_eq!(found, expected);
}

/// What a Go template in `valuesObject` gives for one element.
fn filled(options: &str, template: &str) -> String {
    let found = set(&format!(
        "  goTemplate: true
  goTemplateOptions: [{options}]
  generators: [{{list: {{elements: [{{name: My_App.v2, none: null}}]}}}}]
  template: {{metadata: {{name: a}}, spec: {{source: {{path: web, helm: {{valuesObject: {{k: '{template}'}}}}}}}}}}"
    ));
    values(&found.join("\n")).replace("a / web (release a in -): ", "")
}

#[test]
fn an_absent_key_is_printed_as_go_does_or_refused() {
    assert_eq!(filled("", "{{ .other }}"), r#"{"k":"<no value>"}"#);
    assert_eq!(filled("", r#"{{ .other | default "x" }}"#), r#"{"k":"x"}"#);
    assert_eq!(
        filled("missingkey=error", r#"{{ .other | default "x" }}"#),
        "unread: a.yaml:7 `.other` is not set, which `missingkey=error` forbids"
    );
    let guarded = r#"{{ .none | default "x" }}{{ index . "other" | default "y" }}"#;
    assert_eq!(filled("missingkey=error", guarded), r#"{"k":"xy"}"#);
}

#[test]
fn templates_have_argo_cd_s_functions_and_not_helm_s() {
    for (template, expected) in [
        ("normalize .name", "my-app.v2"),
        (".name | slugify", "my-app-v2"),
        (".name | slugify 5", "my"),
        (".name | slugify 6", "my-app"),
        (".name | slugify 5 false", "my-ap"),
    ] {
        assert_eq!(
            filled("", &format!("{{{{ {template} }}}}")),
            format!(r#"{{"k":"{expected}"}}"#)
        );
    }
    assert_eq!(filled("", "{{ required 1 2 }}"), "unread: a.yaml:7 unknown function `required`");
}
