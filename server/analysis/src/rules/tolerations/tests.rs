use super::invalid::{INVALID, KEY};
use super::placement::{INVALID_FILE, KEPT_OFF};
use crate::rules::testing::{findings, fixed};

const CRON_JOB: &str = "\
-- app/templates/job.yaml
apiVersion: batch/v1
kind: CronJob
spec:
  jobTemplate:
    spec:
      template:
        spec:
          tolerations: {{- toYaml .Values.tolerations | nindent 12 }}
-- app/values.yaml
tolerations:
";

#[test]
fn a_flaw_is_reported_in_the_layer_that_has_it() {
    let files =
        format!("{CRON_JOB}- key: a\n-- app/values-prod.yaml\ntolerations:\n- key: a\n- value: b");
    assert_eq!(
        findings(&KEY, &files),
        [
            "app/values-prod.yaml:3 a toleration without a `key` needs `operator: Exists` (prod only)"
        ]
    );
}

#[test]
fn a_misspelt_word_is_fixed_where_it_is_written() {
    let values = fixed(&INVALID, &format!("{CRON_JOB}- {{key: exists, operator: 'exists'}}"));
    assert_eq!(values.unwrap(), "tolerations:\n- {key: exists, operator: 'Exists'}\n");
    let pod = "apiVersion: v1\nkind: Pod\nspec:\n  tolerations:\n  - key: a\n    effect: NoExecut";
    assert_eq!(
        fixed(&INVALID, &format!("-- app/templates/a.yaml\n{pod}")).unwrap(),
        format!("{pod}e\n")
    );
}

#[test]
fn a_custom_resource_is_no_workload() {
    let files = format!("{}- value: b", CRON_JOB.replace("batch/v1", "acme.io/v1"));
    assert_eq!(findings(&KEY, &files), [""; 0]);
}

#[test]
fn a_workload_is_flagged_only_if_every_allowed_node_keeps_it_off() {
    let cordoned = "{key: node.kubernetes.io/unschedulable, effect: NoSchedule}";
    let offline = "{key: node.kubernetes.io/network-unavailable, effect: NoSchedule}";
    let gpu = "{key: acme.io/gpu, value: large, effect: NoSchedule}";
    let selector = "nodeSelector: {pool: a}";
    let with = |more: &str| format!("{selector}, {more}");
    for (taint, kind, spec, is_flagged) in [
        (gpu, "Deployment", selector.into(), true),
        (gpu, "Deployment", String::new(), false),
        (gpu, "Deployment", "nodeSelector: {pool: none}".into(), false),
        (gpu, "Deployment", with("tolerations: [{key: acme.io/gpu, value: large}]"), false),
        (gpu, "Deployment", with("tolerations: [{key: acme.io/gpu, value: small}]"), true),
        (gpu, "Deployment", with("tolerations: [{operator: Exists, effect: NoExecute}]"), true),
        (gpu, "Deployment", with("tolerations: [{operator: Exists}]"), false),
        (gpu, "Deployment", with("containers: [{resources: {limits: {acme.io/gpu: 1}}}]"), false),
        (gpu, "Deployment", with("runtimeClassName: gpu"), false),
        (gpu, "Deployment", "nodeName: one".into(), false),
        ("{key: a, effect: NoExecute}", "Deployment", "nodeName: one".into(), true),
        (
            "{key: node.kubernetes.io/not-ready, effect: NoExecute}",
            "Deployment",
            selector.into(),
            false,
        ),
        (cordoned, "Deployment", selector.into(), true),
        (cordoned, "DaemonSet", selector.into(), false),
        (offline, "DaemonSet", selector.into(), true),
        (offline, "DaemonSet", with("hostNetwork: true"), false),
    ] {
        let files = format!(
            "-- helm-layers.yaml\nnodes: nodes.yaml\n-- nodes.yaml\nitems:
- {{metadata: {{name: one, labels: {{pool: a}}}}, spec: {{taints: [{taint}]}}}}
- {{metadata: {{name: two}}}}
-- app/templates/a.yaml
{{apiVersion: apps/v1, kind: {kind}, spec: {{template: {{spec: {{{spec}}}}}}}}}"
        );
        assert_eq!(findings(&KEPT_OFF, &files).len(), usize::from(is_flagged), "{files}");
    }
}

#[test]
fn required_node_affinity_narrows_the_nodes() {
    let labels = |requirements: &str| format!("{{matchExpressions: [{requirements}]}}");
    let in_pool = "{key: pool, operator: In, values: [a]}";
    for (terms, is_flagged) in [
        (labels(in_pool), true),
        (labels("{key: pool, operator: NotIn, values: [a]}"), false),
        (labels("{key: pool, operator: Exists}"), true),
        (labels("{key: pool, operator: DoesNotExist}"), false),
        (labels("{key: cores, operator: Gt, values: ['4']}"), true),
        (labels("{key: cores, operator: Lt, values: ['9']}"), false),
        (labels(&format!("{in_pool}, {{key: cores, operator: Exists}}")), true),
        (format!("{}, {}", labels(in_pool), labels("{key: cores, operator: Exists}")), false),
        (format!("{}, {{}}", labels(in_pool)), true),
        ("{matchFields: [{key: metadata.name, operator: In, values: [one]}]}".into(), true),
        ("{matchFields: [{key: metadata.name, operator: In, values: [two]}]}".into(), false),
    ] {
        let files = format!(
            "-- helm-layers.yaml\nnodes: nodes.yaml\n-- nodes.yaml\nitems:
- metadata: {{name: one, labels: {{pool: a, cores: '8'}}}}
  spec: {{taints: [{{key: gpu, effect: NoSchedule}}]}}
- metadata: {{name: two, labels: {{cores: '4'}}}}
-- app/templates/a.yaml
apiVersion: v1
kind: Pod
spec:
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{terms}]}}"
        );
        let found = findings(&KEPT_OFF, &files);
        assert_eq!(found.len(), usize::from(is_flagged), "{terms}");
        assert!(found.iter().all(|it| it.starts_with("app/templates/a.yaml:6 ")), "{found:?}");
    }
}

#[test]
fn a_bad_file_of_nodes_is_reported_at_its_fault() {
    for (text, expected) in [
        ("NAME STATUS", "nodes.yaml:1 this is not a Node"),
        ("", "nodes.yaml:1 this is not a Node"),
        ("metadata: {name: a}\nspec:\n  taints: none", "nodes.yaml:3 `taints` must be a list"),
        ("metadata: {name: a}\nspec:\n  taints:\n  - key: a", "nodes.yaml:4 a taint needs"),
        ("items: [", "nodes.yaml:"),
    ] {
        let files = format!("-- helm-layers.yaml\nnodes: nodes.yaml\n-- nodes.yaml\n{text}");
        let found = findings(&INVALID_FILE, &files);
        assert!(found.len() == 1 && found[0].starts_with(expected), "{text}: {found:?}");
    }
}
