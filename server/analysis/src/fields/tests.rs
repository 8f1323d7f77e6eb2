use crate::testing::Project;

const CHART: &str = r#"-- app/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0}
-- app/values.yaml
resources: {}
-- app/values.schema.json
{"properties": {"resources": {"additionalProperties": false}}}
-- app/templates/_pod.tpl
{{- define "container" -}}
name: web
{{- end }}
-- app/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
spec:
  template:
    spec:
      containers:
        - {{ include "container" . | nindent 10 }}
          imagePullPolicy: {{ .Values.pull | quote }}
          {{- with .Values.resources }}
          resources: {{- toYaml . | nindent 12 }}
          {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
"#;
const SERVICE: &str = "-- app/templates/a.yaml\napiVersion: v1\nkind: Service\nspec:\n";
const VALUES: &str = "-- app/values.schema.json\n{}\n-- app/values.yaml\n";

fn offered(changes: &str) -> Vec<String> {
    let project = Project::new(CHART).edited(changes);
    let (path, offset) = project.cursor();
    crate::completions(&project.snapshot, &path, offset).into_iter().map(|it| it.text).collect()
}

#[track_caller]
fn check_offers(changes: &str, wanted: &[&str], unwanted: &[&str]) {
    let found = offered(changes);
    let has = |text: &&str| found.iter().any(|it| it.starts_with(text));
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{changes}\n{found:?}");
}

fn hover(changes: &str) -> String {
    let project = Project::new(CHART).edited(changes);
    let (path, offset) = project.cursor();
    crate::hover(&project.snapshot, &path, offset).map(|it| it.markdown).unwrap_or_default()
}

#[track_caller]
fn check_says(changes: &str, parts: &[&str]) {
    let markdown = hover(changes);
    assert!(parts.iter().all(|part| markdown.contains(part)), "{changes}\n{markdown}");
}

#[test]
fn one_template_gets_both_template_and_kubernetes_completion() {
    let line = format!("{SERVICE}  type: NodePort\n  $0");
    check_offers(&line, &["ports: ", "{{- if"], &["type: "]);
    check_offers(&format!("{SERVICE}  type: {{{{ .Values.$0 }}}}"), &["resources"], &["NodePort"]);
    check_offers(&format!("{SERVICE}  type: No$0"), &["NodePort", "ClusterIP"], &[]);
}

#[test]
fn fields_are_offered_where_nothing_renders() {
    for rest in [
        "  {{- if false }}\n  ports:\n    - name: {{ .x }}\n      ta$0\n  {{- end }}",
        "  type: {{ .Values.\n  ports:\n  - ta$0",
    ] {
        check_offers(&format!("{SERVICE}{rest}"), &["targetPort: "], &["type: "]);
    }
    let computed =
        "-- app/templates/a.yaml\napiVersion: {{ fail \"\" }}\nkind: Ingress\nspec:\n  $0";
    check_offers(computed, &["ingressClassName: "], &[]);
}

#[test]
fn no_field_is_offered_in_a_comment_or_in_a_block_of_text() {
    check_offers(&format!("{SERVICE}  {{{{/*\n  $0\n  */}}}}"), &[], &["ports"]);
    check_offers(&format!("{SERVICE}  type: |\n    $0"), &[], &["ports", "NodePort"]);
}

#[test]
fn kinds_go_with_the_api_version() {
    check_offers("-- app/templates/a.yaml\napiVersion: batch/v1\nkind: $0", &["CronJob"], &["Pod"]);
}

#[test]
fn an_item_of_a_list_is_a_resource_of_its_own() {
    let list =
        "-- app/templates/a.yaml\nkind: List\nitems:\n- apiVersion: v1\n  kind: Secret\n  $0";
    check_offers(list, &["stringData: "], &[]);
}

#[test]
fn a_helper_has_the_fields_of_where_it_lands() {
    let helper = "-- app/templates/_pod.tpl\n{{- define \"container\" -}}\n";
    check_offers(
        &format!("{helper}name: web\nli$0\n{{{{- end }}}}"),
        &["livenessProbe: "],
        &["name"],
    );
    check_says(
        &format!("{VALUES}{helper}ima$0ge: web\n{{{{- end }}}}"),
        &["`spec.template.spec.containers[0].image`", "Container image name"],
    );
}

#[test]
fn values_have_the_fields_of_where_they_would_land() {
    check_offers("-- app/values.yaml\nresources:\n  $0", &["limits: ", "requests: "], &[]);
    check_offers("-- app/values.yaml\nresources: {$0}", &["limits: "], &[]);
    check_offers("-- app/values.yaml\ntolerations:\n  $0", &["- key: "], &[]);
    check_offers("-- app/values-prod.yaml\ntolerations:\n- key: a\n  $0", &["effect: "], &["key"]);
    check_offers("-- app/values.yaml\ntolerations:\n- effect: $0", &["NoExecute"], &[]);
    check_offers("-- app/values.yaml\npull: $0", &["IfNotPresent"], &[]);
    check_offers("-- app/values.yaml\nother:\n  $0", &[], &["limits", "key"]);
}

#[test]
fn a_value_is_described_as_the_field_that_it_becomes() {
    let limits = "containers[0].resources.limits`";
    check_says(&format!("{VALUES}resources:\n  lim$0its: {{cpu: 1}}"), &["chart default", limits]);
    check_says(&format!("{VALUES}reso$0urces:\n  limits: {{cpu: 1}}"), &["`ResourceRequirements`"]);
    check_says(&format!("{VALUES}reso$0urces: {{}}"), &["`ResourceRequirements`"]);
    check_says(&format!("{VALUES}tol$0erations: []"), &["`[]Toleration`"]);
    check_says(&format!("{VALUES}tol$0erations: [{{key: a}}]"), &["`[]Toleration`"]);
    check_says(&format!("{VALUES}pu$0ll: Always"), &["Image pull policy"]);
}

#[test]
fn a_field_in_a_template_is_described_whether_or_not_it_renders() {
    check_says(&format!("{VALUES}{SERVICE}  ty$0pe: NodePort"), &["`spec.type`** · Service"]);
    let unused = format!("{SERVICE}  {{{{ if false }}}}\n  ty$0pe: NodePort\n  {{{{ end }}}}");
    check_says(&unused, &["`spec.type`** · Service"]);
    assert_eq!(hover(&format!("{SERVICE}  unkn$0own: 1")), "");
}

#[test]
fn a_toleration_is_put_in_words() {
    for (fields, words) in [
        ("operator: Exists", "Tolerates every taint, whatever its effect. The pod may run"),
        (
            "key: a, value: b, effect: NoSchedule",
            "`a` with the value `b`, if its effect is `NoSchedule`",
        ),
        ("key: a, effect: NoExecute, tolerationSeconds: 300", "is evicted after 5 minutes"),
        ("key: a, effect: NoExecute, tolerationSeconds: 0", "is evicted as soon as"),
        ("key: a, operator: Exists, value: b", "The API server refuses this"),
    ] {
        check_says(&format!("{VALUES}tolerations:\n- {{$0{fields}}}"), &[words]);
    }
    let pod = "-- app/templates/a.yaml\napiVersion: v1\nkind: Pod\nspec:\n  tolerations:\n";
    check_says(
        &format!("{VALUES}{pod}  - ke$0y: {{{{ .Chart.Name }}}}"),
        &["the taint `app` with no"],
    );
    check_says(
        &format!("{pod}{{{{ if false }}}}\n  - ke$0y: a\n{{{{ end }}}}"),
        &["the taint `a`"],
    );
}

#[test]
fn a_toleration_lists_the_nodes_that_it_opens() {
    let nodes = "-- helm-layers.yaml\nnodes: nodes.yaml\n-- nodes.yaml\nitems:
- {metadata: {name: one}, spec: {taints: [{key: gpu, effect: NoSchedule}]}}
- {metadata: {name: two}, spec: {taints: [{key: gpu, effect: NoExecute}, {key: b, effect: NoSchedule}]}}
- {metadata: {name: three}}\n";
    let table = "| one | `gpu:NoSchedule` | |\n| two | `gpu:NoExecute` | `b:NoSchedule` |\n\n";
    check_says(&format!("{nodes}{VALUES}tolerations:\n- k$0ey: gpu"), &[table]);
    check_says(&format!("{nodes}{VALUES}tolerations:\n- k$0ey: c"), &["No saved node has such"]);
}

#[test]
fn a_custom_resource_has_the_fields_of_its_crd() {
    let files = "-- app/crds/widget.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  group: acme.io
  names: {kind: Widget}
  versions:
  - name: v1
    served: true
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              colour: {type: string, enum: [red, blue], description: 'See [this](x).'}
-- app/templates/a.yaml
apiVersion: acme.io/v1
kind: Widget
spec:
";
    check_offers(&format!("{files}  $0"), &["colour: "], &[]);
    check_offers(&format!("{files}  colour: $0"), &["red", "blue"], &[]);
    let from_values = format!("{files}  {{{{- toYaml .Values.widget | nindent 2 }}}}\n{VALUES}");
    check_offers(&format!("{from_values}widget:\n  $0"), &["colour: "], &[]);
    check_says(
        &format!("{from_values}widget:\n  col$0our: red"),
        &[r"See \[this\](x).", "One of `red` and `blue`."],
    );
}
