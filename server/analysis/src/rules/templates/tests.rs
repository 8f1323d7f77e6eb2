use super::table::*;
use crate::rules::testing::{findings, fixed};

const A: &str = "-- app/templates/a.yaml\n";
const NONE: [&str; 0] = [];

fn places(rule: &super::Rule, files: &str) -> Vec<String> {
    findings(rule, files).iter().map(|found| found.split(' ').next().unwrap().into()).collect()
}

#[test]
fn a_root_object_inside_range_gets_a_dollar() {
    for (rule, item) in [(&NO_SUCH_FIELD, "\"a\""), (&NIL_DEREFERENCE, "dict")] {
        let text = format!("{{{{ range list {item} }}}}a: {{{{ .Chart.Name }}}}{{{{ end }}}}\n");
        assert_eq!(fixed(rule, &[A, &text].concat()), Some(text.replace(".Chart", "$.Chart")));
    }
}

#[test]
fn a_dashed_key_is_read_with_index() {
    let mended = fixed(&SYNTAX, &format!("{A}a: {{{{ .Values.my-key }}}}"));
    assert_eq!(mended.unwrap(), "a: {{ index .Values \"my-key\" }}\n");
}

#[test]
fn a_default_covers_only_the_last_key() {
    let read = [A, "a: {{ .Values.a.b | default 1 }}\n"].concat();
    assert_eq!(findings(&NIL_DEREFERENCE, &format!("{read}-- app/values.yaml\na: {{}}")), NONE);
    let mended = fixed(&NIL_DEREFERENCE, &read).unwrap();
    assert_eq!(mended, "a: {{ (.Values.a).b | default 1 }}\n");
    assert_eq!(findings(&NIL_DEREFERENCE, &[A, &mended].concat()), NONE);
}

#[test]
fn bad_indentation_after_a_long_loop_is_marked_in_the_template() {
    let text = "data:\n{{- range until 100 }}\n  k{{ . }}: v\n{{- end }}\n bad: 1";
    assert_eq!(places(&INVALID_MANIFEST, &[A, text].concat()), ["app/templates/a.yaml:5"]);
}

#[test]
fn one_failing_file_hides_no_other() {
    let files = [
        A,
        "{{ if }}\n-- app/templates/b.yaml\n{{ .Values.a.b }}\n-- app/templates/c.yaml\na: b: c",
    ]
    .concat();
    assert!(places(&SYNTAX, &files).contains(&"app/templates/a.yaml:1".into()));
    assert_eq!(places(&NIL_DEREFERENCE, &files), ["app/templates/b.yaml:1"]);
    assert_eq!(places(&INVALID_MANIFEST, &files), ["app/templates/c.yaml:1"]);
}

#[test]
fn branches_that_do_not_run_are_checked() {
    let files =
        [A, "{{ if false }}\n{{ upper }}\n{{ include \"gone\" . }}\n{{ 1 | add1 }}{{ end }}"]
            .concat();
    assert_eq!(places(&ARGUMENT_COUNT, &files), ["app/templates/a.yaml:2"]);
    assert_eq!(places(&MISSING_DEFINE, &files), ["app/templates/a.yaml:3"]);
}

#[test]
fn a_library_may_leave_a_define_to_its_user() {
    let files = "-- app/charts/kit/Chart.yaml\n{apiVersion: v2, name: kit, version: 1.0.0, type: library}
-- app/charts/kit/templates/_kit.tpl\n{{ define \"kit\" }}{{ if .Values.on }}{{ include \"hook\" . }}{{ end }}{{ end }}
-- app/templates/a.yaml\n{{ include \"kit\" . }}";
    assert_eq!(findings(&MISSING_DEFINE, files), NONE);
}

#[test]
fn a_value_for_deploy_time_is_noted_once_and_hides_nothing() {
    let files = "-- app/values-prod.yaml\nx: 1\n-- app/templates/a.yaml\na: {{ required \"needed\" .Values.tag }}\nb: {{ .Values.a.b }}
-- app/templates/b.yaml\na: {{ .Values.tag | b64enc }}";
    assert_eq!(
        findings(&UNSET, files),
        [
            "app/templates/a.yaml:1 no layer sets the required `tag`, so it must be given at deploy time"
        ]
    );
    assert_eq!(places(&NIL_DEREFERENCE, files), ["app/templates/a.yaml:2"]);
    assert_eq!([findings(&REQUIRED, files), findings(&RENDER, files)].concat(), NONE);
}

#[test]
fn a_stand_in_is_not_blamed_for_the_output() {
    let files =
        [A, "a:\n  b: 1\n{{ required \"needed\" .Values.more | toYaml | indent 2 }}\n  c: 1"]
            .concat();
    assert_eq!(findings(&INVALID_MANIFEST, &files), NONE);
}

#[test]
fn a_required_value_that_one_environment_forgets_fails_there() {
    let files = "-- app/values-dev.yaml\nhost: a\n-- app/values-prod.yaml\nx: 1\n-- app/templates/a.yaml\na: {{ required \"no host\" .Values.host }}";
    assert_eq!(findings(&REQUIRED, files), ["app/templates/a.yaml:1 no host (prod only)"]);
}

#[test]
fn a_value_that_breaks_the_yaml_of_an_instance_is_marked() {
    let files = "-- charts/lobby/values.yaml\nmotd: 'a: b'\n-- charts/lobby/cfg/lobby.yaml.tpl\nmotd: {{ .Values.motd }}";
    assert_eq!(places(&INVALID_INSTANCE_FILE, files), ["charts/lobby/values.yaml:1"]);
}
