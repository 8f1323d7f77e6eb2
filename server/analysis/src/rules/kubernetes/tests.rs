use super::*;
use crate::rules::EXAMPLE_BASE;
use crate::rules::testing::{findings, fixed};
use crate::testing::Project;

const WIDGET: &str = "-- app/templates/a.yaml
{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: big}
";
const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer}}}}
";

fn example(rule: &Rule) -> String {
    rule.example.replace("$0", "")
}

#[test]
fn a_crd_counts_wherever_it_is_and_without_one_nothing_is_said() {
    assert_eq!(findings(&WRONG_TYPE, WIDGET), [""; 0]);
    assert_eq!(findings(&UNSERVED_KIND, WIDGET), [""; 0]);
    for place in [
        "app/crds/w.yaml",
        "app/templates/w.yaml",
        "charts/lobby/crds/w.yaml",
        "operator/w.yml",
        "helm-layers.yaml\ncrds: [saved]\n-- .gitignore\nsaved\n-- saved/w.yaml",
    ] {
        assert_eq!(
            findings(&WRONG_TYPE, &format!("{WIDGET}-- {place}\n# Widgets\n---\n{CRD}")),
            ["app/templates/a.yaml:1 `size` must be a whole number, not text"],
            "{place}"
        );
    }
}

#[test]
fn a_removed_api_is_reported_only_where_the_cluster_is_new_enough() {
    let on =
        |version| format!("-- helm-layers.yaml\nkubeVersion: {version}\n{}", example(&REMOVED_API));
    assert_eq!(findings(&REMOVED_API, &on("v1.24.9")), [""; 0]);
    assert_eq!(findings(&UNSERVED_KIND, &on("v1.24.9")), [""; 0]);
    assert_eq!(findings(&REMOVED_API, &on("v1.25.0")).len(), 1);
}

#[test]
fn only_a_newer_cluster_casts_doubt_on_an_unknown_field() {
    let text = b"{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, extra: 1}";
    let manifest = values::formats::yaml::read_rendered(text).unwrap();
    let schemas = kube::Schemas::built_in();
    let own = schemas.minor().unwrap();
    let is_doubted =
        |minor| schemas.faults(&manifest, minor, template::functions::is_match)[0].doubt.is_some();
    assert_eq!([own - 1, own, own + 1].map(is_doubted), [false, false, true]);
}

#[test]
fn a_saved_document_takes_the_place_of_the_built_in_one() {
    let files = r#"-- helm-layers.yaml
openapi: saved.json
-- saved.json
{"definitions": {"com.example.v1.Widget": {"properties": {"size": {"type": "integer"}},
  "x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}]}}}
"#;
    assert_eq!(findings(&WRONG_TYPE, &format!("{files}{WIDGET}")).len(), 1);
}

#[test]
fn a_slip_is_respelt_in_the_values() {
    assert!(fixed(&UNKNOWN_FIELD, &example(&UNKNOWN_FIELD)).unwrap().contains("targetPort: 8080"));
}

#[test]
fn the_data_of_a_secret_is_not_repeated() {
    let secret = "-- app/templates/a.yaml
{apiVersion: v1, kind: Secret, metadata: {name: a}, data: {password: hunter2}}";
    assert_eq!(
        findings(&WRONG_TYPE, secret),
        ["app/templates/a.yaml:1 `password` must be base64 text"]
    );
}

#[test]
fn a_limit_is_named_but_not_the_value() {
    for (rule, schema, value, expected) in [
        (&OUT_OF_RANGE, "integer, maximum: 5", "77", "must be at most 5"),
        (
            &OUT_OF_RANGE,
            "number, minimum: 0.5, exclusiveMinimum: true",
            "0.5",
            "must be more than 0.5",
        ),
        (&OUT_OF_RANGE, "string, maxLength: 3", "hunter2", "must have at most 3 characters"),
        (&OUT_OF_RANGE, "array, minItems: 1", "[]", "must have at least 1 item"),
        (
            &PATTERN_MISMATCH,
            "string, pattern: ^a",
            "hunter2",
            "does not match its pattern in the CRD",
        ),
    ] {
        let (widget, crd) = (WIDGET.replace("big", value), CRD.replace("integer", schema));
        assert_eq!(
            findings(rule, &format!("{widget}-- app/crds/w.yaml\n{crd}")),
            [format!("app/templates/a.yaml:1 `size` {expected}")]
        );
    }
}

#[test]
fn a_stand_in_need_not_match_a_pattern() {
    let widget = WIDGET.replace("big", r#"{{ required "give a size" .Values.size }} "#);
    let crd = CRD.replace("integer", "string, pattern: ^XL$");
    assert_eq!(findings(&PATTERN_MISMATCH, &format!("{widget}-- app/crds/w.yaml\n{crd}")), [""; 0]);
}

#[test]
fn a_removed_api_is_only_a_hint_where_the_template_asks_the_cluster() {
    let severity = |condition: &str| {
        let project = Project::new(EXAMPLE_BASE).edited(&format!(
            "-- app/templates/a.yaml\n{{{{ if {condition} }}}}\napiVersion: batch/v1beta1\nkind: CronJob\n{{{{ end }}}}"
        ));
        let open = [project.path("app/Chart.yaml")];
        let found = crate::diagnostics(&project.snapshot, &Default::default(), &open);
        found.iter().find(|it| *it.rule == REMOVED_API).map(|it| it.severity)
    };
    assert_eq!(severity("true"), Some(Severity::Error));
    assert_eq!(severity(r#"not (.Capabilities.APIVersions.Has "a/v1")"#), Some(Severity::Hint));
}

#[test]
fn a_kind_that_resembles_no_known_one_is_only_a_hint() {
    let severities = |kind: &str| {
        let files = format!("{}-- app/crds/w.yaml\n{CRD}", WIDGET.replace("Widget", kind));
        let project = crate::testing::Project::new(crate::rules::EXAMPLE_BASE).edited(&files);
        let found = crate::diagnostics(
            &project.snapshot,
            &Default::default(),
            &[project.path("app/Chart.yaml")],
        );
        found.iter().map(|found| found.severity.name()).collect::<Vec<_>>()
    };
    assert_eq!([severities("Widgit"), severities("Dashboard")], [["warning"], ["hint"]]);
}
