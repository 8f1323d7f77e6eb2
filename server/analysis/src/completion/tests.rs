use super::Completion;
use crate::testing::{GAME, Project, UMBRELLA};

fn complete(changes: &str) -> (String, Vec<Completion>) {
    let project = Project::new(&[GAME, UMBRELLA].concat()).edited(changes);
    let (path, offset) = project.cursor();
    (
        project.snapshot.sources.read(&path).unwrap().text().to_string(),
        super::completions(&project.snapshot, &path, offset),
    )
}

#[track_caller]
fn check(changes: &str, expected: &str) {
    assert_eq!(
        complete(changes).1.iter().map(|found| found.label.as_str()).collect::<Vec<_>>().join(" "),
        expected,
        "{changes}"
    );
}

/// Accepts one completion, and gives its detail and the file's new text.
#[track_caller]
fn accept(changes: &str, label: &str) -> (String, String) {
    let (mut text, found) = complete(changes);
    let chosen = found
        .into_iter()
        .find(|found| found.label == label)
        .unwrap_or_else(|| panic!("{label} is not offered"));
    text.replace_range(chosen.range, &chosen.text);
    (chosen.detail, text.trim_end().into())
}

#[test]
fn values_are_offered_in_the_current_scope_while_half_typed() {
    for template in [
        "{{ .Values.log.$0 }}",
        "a: {{ .Values.log.le$0\nb: {{ 1 }}",
        "{{ with .Values.log }}{{ quote (default 1 .$0",
        "{{ $l := .Values.log }}{{ if false }}{{ $l.$0 }}{{ end }}",
        "{{ index .Values \"log\" \"$0",
        "{{ define \"h\" }}{{ .l.$0 }}{{ end }}{{ include \"h\" (dict \"l\" .Values.log) }}",
    ] {
        check(&format!("-- charts/lobby/a.tpl\n{template}"), "level");
    }
    check(
        "-- charts/lobby/values.yaml\nl: [{a: 1}, {b: 2}]\n-- charts/lobby/a.tpl\n{{ range .Values.l }}{{ .$0 }}{{ end }}",
        "a b",
    );
    check("-- shop/charts/db/templates/a.yaml\n{{ .Values.$0 }}", "enabled global size");
    check(
        "-- charts/kit/templates/_log.tpl\n{{ define \"kit.level\" }}{{ .$0 }}{{ end }}",
        "level",
    );
}

#[test]
fn a_value_comes_with_its_origin() {
    assert_eq!(
        accept("-- charts/lobby/a.tpl\n{{ .Values.po$0x }}", "port"),
        ("7000 · chart default lobby/values.yaml:3".into(), "{{ .Values.port }}".into())
    );
    assert_eq!(
        accept(
            "-- values/dev/lobby.yaml\ntrace: 1\n-- charts/lobby/a.tpl\n{{ .Values.$0 }}",
            "trace"
        )
        .0,
        "in dev: 1 · service file dev/lobby.yaml:1"
    );
}

#[test]
fn a_key_that_needs_index_is_inserted_so() {
    let with = |template: &str| {
        format!(
            "-- charts/robot/values.yaml\nm: {{my-key: 1, a.b: 2}}\n-- charts/robot/a.tpl\n{template}"
        )
    };
    assert_eq!(
        accept(&with("{{ .Values.m.my$0 }}"), "my-key").1,
        r#"{{ index .Values.m "my-key" }}"#
    );
    assert_eq!(
        accept(&with("{{ with .Values.m }}{{ quote .$0 }}{{ end }}"), "a.b").1,
        r#"{{ with .Values.m }}{{ quote (index . "a.b") }}{{ end }}"#
    );
}

#[test]
fn a_dashed_key_is_offered_after_its_dash_and_before_a_field() {
    let with = |template: &str| {
        format!("-- charts/robot/values.yaml\nmy-key: {{a: 1}}\n-- charts/robot/a.tpl\n{template}")
    };
    assert_eq!(
        accept(&with("{{ .Values.my-k$0 }}"), "my-key").1,
        r#"{{ index .Values "my-key" }}"#
    );
    assert_eq!(
        accept(&with("{{ .Values.$0.a }}"), "my-key").1,
        r#"{{ (index .Values "my-key").a }}"#
    );
}

#[test]
fn an_empty_list_s_elements_have_the_keys_that_templates_read() {
    let read = "-- charts/robot/values.yaml\nl: []\n-- charts/robot/b.tpl\n{{ range .Values.l }}{{ .host }}{{ end }}";
    check(
        &format!(
            "{read}\n-- charts/robot/a.tpl\n{{{{ range .Values.l }}}}{{{{ .h$0 }}}}{{{{ end }}}}"
        ),
        "host",
    );
}

#[test]
fn a_layer_s_strings_quoted_keys_and_values_complete() {
    check("-- values/dev/lobby.yaml\nmotd: \"{{ .Values.log.$0 }}\"", "level");
    assert_eq!(accept("-- values/dev/lobby.yaml\nlog:\n  \"le$0\"", "level").1, "log:\n  level:");
    check("-- values/dev/lobby.yaml\nlog:\n  level: $0", "info");
}

#[test]
fn objects_variables_names_and_files_are_offered() {
    check(
        "-- shop/templates/b.yaml\n{{ .$0 }}",
        "Values Release Chart Files Capabilities Template Subcharts",
    );
    check(
        "-- shop/templates/b.yaml\n{{ range until 1 }}{{ $.Capabilities.KubeVersion.$0",
        "Version GitVersion Major Minor",
    );
    check("-- shop/templates/b.yaml\n{{ .Subcharts.$0 }}", "main");
    check(
        "-- shop/templates/b.yaml\n{{ $a := 1 }}{{ if 1 }}{{ $gone := 1 }}{{ end }}{{ range $k, $v := . }}{{ $$0 }}{{ end }}",
        "$v $k $a $",
    );
    check("-- shop/templates/b.yaml\n{{ include \"d$0\" . }}", "db.name");
    check(
        "-- shop/files/a.ini\n-- shop/templates/b.yaml\n{{ .Files.Get \"$0",
        "files/a.ini values-prod.yaml",
    );
}

#[test]
fn functions_and_blocks_are_offered_also_outside_a_chart() {
    assert_eq!(
        accept("-- lone.gotmpl\n{{ 1 | nin$0 }}", "nindent"),
        ("nindent spaces:int text:string".into(), "{{ 1 | nindent }}".into())
    );
    assert_eq!(
        accept("-- lone.gotmpl\n{{- wi$0 }}", "with … end").1,
        "{{- with ${1:value} }}\n$0\n{{- end }}"
    );
    assert_eq!(
        accept("-- lone.gotmpl\n  if$0", "if … end").1,
        "  {{- if ${1:condition} }}\n$0\n{{- end }}"
    );
    check("-- lone.gotmpl\nkey: te$0", "");
    check("-- lone.gotmpl\n{{/* .$0 */}}", "");
}

#[test]
fn a_layer_is_offered_what_lower_layers_and_templates_know() {
    check("-- values/dev/lobby.yaml\nlog:\n  $0", "level");
    check("-- values/dev/lobby.yaml\nlog: {x: 1, le$0", "level");
    check("-- values/dev/lobby.yaml\ncache:\n  enabled: true\n  s$0\nport: 1", "size");
    check(
        "-- charts/lobby/a.tpl\n{{ if .Values.log.file }}{{ end }}\n-- values/dev/lobby.yaml\nlog:\n  level: x\n  $0",
        "file",
    );
    assert_eq!(
        accept("-- values/dev/lobby.yaml\nport: 1\nca$0", "cache"),
        ("module, off".into(), "port: 1\ncache:".into())
    );
    check("-- values/dev/lobby.yaml\n# lo$0", "");
}

#[test]
fn subcharts_go_by_their_alias_and_bring_their_schema() {
    assert_eq!(accept("-- shop/values-prod.yaml\n$0", "spare").0, "subchart db");
    check("-- shop/values-prod.yaml\nmain:\n  $0", "global size mode");
    check("-- shop/values-prod.yaml\nspare:\n  $0", "enabled size mode global");
    check("-- shop/values-prod.yaml\nmain:\n  mode: $0", "fast safe");
    check("-- shop/values-prod.yaml\nspare:\n  enabled: t$0", "true false");
}

#[test]
fn the_fixed_files_know_their_keys_and_charts() {
    let deploy = "-- values/default/deploy.yaml\nproc_desc:\n- chart_name: lobby\n";
    check(
        &format!("{deploy}  instance_count: 1\n  $0"),
        "instance_type_id start_instance_id world_instance",
    );
    check(&format!("{deploy}- chart_name: $0"), "lobby robot");
    check(
        "-- charts/robot/Chart.yaml\nname: robot\nversion: 1.0.0\ntype: $0",
        "application library",
    );
    check(
        "-- charts/robot/Chart.yaml\nname: robot\nversion: 1.0.0\ndependencies:\n  - name: $0",
        "kit lobby shop",
    );
    check(
        "-- helm-layers.yaml\nenvironments:\n  eu:\n    groups: [$0",
        "values/default values/dev",
    );
    assert_eq!(accept("-- helm-layers.yaml\nhelm$0", "helmVersion").1, "helmVersion:");
}
