use super::{defines, documents, nulls, numbers, scalars, shapes, unread};
use crate::rules::testing::{findings, fixed};
use crate::rules::{EXAMPLE_BASE, Rule, Severity};
use crate::testing::Project;

const NONE: [&str; 0] = [];
const SUBCHART: &str = "-- app/Chart.yaml
apiVersion: v2
name: app
version: 1.0.0
dependencies:
- name: db
  version: 1.0.0
  condition: db.use
  tags: [storage]
  import-values: [{child: shared, parent: fromDb}]
-- app/charts/db/Chart.yaml
{apiVersion: v2, name: db, version: 1.0.0}
-- app/charts/db/values.yaml
{size: 1, leftOver: 1}
-- app/charts/db/templates/a.yaml
size: {{ .Values.size }}{{ define \"name\" }}db{{ end }}
";

fn severities(rule: &Rule, files: &str) -> Vec<Severity> {
    let project = Project::new(EXAMPLE_BASE).edited(files);
    let open = [project.path("app/Chart.yaml")];
    let found = crate::diagnostics(&project.snapshot, &Default::default(), &open).into_iter();
    found.filter(|found| found.rule == rule).map(|found| found.severity).collect()
}

fn fixed_example(rule: &Rule) -> String {
    fixed(rule, rule.example).unwrap()
}

#[test]
fn scenario_28_a_misspelt_key_is_marked_and_corrected() {
    let files = "-- app/templates/a.yaml
{{ if false }}{{ range .Values.hosts }}{{ .name }}{{ end }}{{ end }}
-- app/values-prod.yaml
hosts:
- nmae: a";
    assert_eq!(
        findings(&unread::UNREAD, files),
        ["app/values-prod.yaml:2 nothing reads `hosts[0].nmae`"]
    );
    assert_eq!(fixed(&unread::UNREAD, files).unwrap(), "hosts:\n- name: a\n");
}

#[test]
fn what_helm_reads_and_what_holds_an_anchor_is_not_unread() {
    let values = "-- app/values-prod.yaml
sizes: {large: &large 9}
global: {zone: eu}
tags: {storage: true}
db: {use: true, size: *large, shared: {a: 1}, enabled: false}";
    let files = [SUBCHART, values].concat();
    assert_eq!(
        findings(&unread::UNREAD, &files),
        ["app/values-prod.yaml:4 nothing reads `db.enabled`"]
    );
    assert_eq!(findings(&unread::UNREAD_DEFAULT, &files), NONE);
}

#[test]
fn a_file_that_tpl_may_be_given_counts_as_a_reader() {
    let files = "-- app/templates/a.yaml
{{ range $name, $_ := .Files.Glob \"conf/*\" }}{{ tpl ($.Files.Get $name) $ }}{{ end }}
-- app/conf/a.txt
port: {{ .Values.port }}
-- app/values-prod.yaml
port: 80";
    assert_eq!(findings(&unread::UNREAD, files), NONE);
}

#[test]
fn a_shared_layer_needs_only_one_reader() {
    let files = "-- charts/lobby/a.tpl
{{ .Values.zone }}{{ .Values.cache.size }}
-- charts/robot/Chart.yaml
{apiVersion: v2, name: robot, version: 1.0.0}
-- charts/robot/a.tpl
{{ .Values.speed }}
-- values/default/deploy.yaml
proc_desc:
- {chart_name: lobby, instance_type_id: 1, instance_count: 1}
- {chart_name: robot, instance_type_id: 2, instance_count: 1}
-- values/default/modules/cache.yaml
{enabled: true, size: 1}
-- values/default/global.yaml
{zone: eu, speed: 1, colour: red}";
    assert_eq!(
        findings(&unread::UNREAD, files),
        ["values/default/global.yaml:1 nothing reads `colour`"]
    );
}

#[test]
fn fixes_give_what_was_meant() {
    assert_eq!(fixed_example(&unread::UNALIASED), "cache:\n  port: 6380\n");
    assert_eq!(fixed_example(&unread::DOTTED), "image:\n  tag: stable\n");
    assert_eq!(fixed_example(&nulls::IDLE), "limits:\n  memory: null\n");
    assert_eq!(fixed_example(&nulls::BLANK), "limits: null\n  # memory: 2Gi\n");
    assert_eq!(fixed_example(&scalars::KEY), "position:\n  x: 1\n  \"y\": 2\n");
    assert_eq!(fixed_example(&scalars::NUMBER), "image:\n  tag: \"1.10\"\n");
}

#[test]
fn a_null_that_cancels_another_is_used_up() {
    let files = "-- values/default/global.yaml\nproxy: shared
-- charts/lobby/values.yaml\nproxy: null
-- values/default/lobby.yaml\nproxy: null";
    assert_eq!(
        findings(&nulls::SPENT, files),
        ["values/default/lobby.yaml:1 `proxy` is still set despite this null"]
    );
}

#[test]
fn a_null_that_a_template_prints_is_only_a_hint() {
    let files = "-- app/templates/a.yaml\n{{ toYaml .Values.strategy }}
-- app/values-prod.yaml\nstrategy: {rollingUpdate: null}";
    assert_eq!(severities(&nulls::IDLE, files), [Severity::Hint]);
}

#[test]
fn a_placeholder_may_be_replaced_by_any_type() {
    let files = "-- app/values.yaml\n{a: {}, b: [], c: ''}\n-- app/values-prod.yaml\n{a: [1], b: {k: 1}, c: {k: 1}}";
    assert_eq!(findings(&shapes::CLASH, files), NONE);
}

#[test]
fn deliberate_modes_and_switches_are_no_warnings() {
    let files = "-- app/values.yaml\n{defaultMode: 0755, cpu: 1.0, enabled: yes, debug: yes}";
    assert_eq!(findings(&scalars::NUMBER, files), NONE);
    assert_eq!(severities(&scalars::BOOLEAN, files), [Severity::Hint]);
}

#[test]
fn an_octal_id_is_marked_in_deploy_yaml() {
    let files = "-- values/default/deploy.yaml
proc_desc: [{chart_name: lobby, instance_type_id: 010, instance_count: 1}]";
    assert_eq!(
        findings(&scalars::NUMBER, files),
        [
            "values/default/deploy.yaml:1 YAML reads `proc_desc[0].instance_type_id` as an octal number"
        ]
    );
}

#[test]
fn scenario_26_a_million_in_exponent_form_gets_a_cast() {
    let rule = &numbers::EXPONENT;
    assert_eq!(severities(rule, rule.example), [Severity::Warning]);
    assert_eq!(fixed_example(rule), "maxBytes: {{ .Values.maxBytes | int64 | quote }}\n");
    assert_eq!(severities(rule, &rule.example.replace(" | quote", "")), [Severity::Hint]);
    let also_text = format!("{}\n-- app/values-prod.yaml\nmaxBytes: 1Gi", rule.example);
    assert_eq!(fixed(rule, &also_text).unwrap(), "maxBytes: \"1000000\"\n");
}

#[test]
fn helm_4_merges_documents_so_their_keys_are_no_duplicates() {
    let files = "-- app/values.yaml\nbase: &b {x: 1}\na: {<<: *b, x: 2}\n---\na: {z: 1}";
    assert_eq!(findings(&documents::DUPLICATE, files), NONE);
    assert_eq!(findings(&documents::IGNORED, files), NONE);
    assert_eq!(findings(&documents::DUPLICATE, "-- app/values.yaml\n{a: 1, a: 2}").len(), 1);
}

#[test]
fn a_parent_may_override_a_define_but_must_not_lose_to_it() {
    let with = |path: &str| {
        format!("{SUBCHART}-- app/templates/{path}\n{{{{ define \"name\" }}}}app{{{{ end }}}}")
    };
    assert_eq!(findings(&defines::CLASH, &with("_h.tpl")), NONE);
    assert_eq!(
        findings(&defines::CLASH, &with("a/b/c/_h.tpl")),
        ["app/templates/a/b/c/_h.tpl:1 another define of `name` is used in place of this one"]
    );
}

#[test]
fn a_helper_that_looks_up_dotted_paths_reads_only_those_that_are_spelled() {
    let files = r#"-- app/templates/a.yaml
{{ define "at" }}{{ $at := .top.Values }}{{ range splitList "." .path }}{{ $at = index $at . }}{{ end }}{{ $at }}{{ end }}
user: {{ include "at" (dict "top" $ "path" "auth.user") }}
-- app/values-prod.yaml
auth: {user: a}
colour: red"#;
    assert_eq!(findings(&unread::UNREAD, files), ["app/values-prod.yaml:2 nothing reads `colour`"]);
}

#[test]
fn a_key_that_only_a_quoted_template_reads_is_read() {
    let files = "-- app/templates/a.yaml\nsize: {{ tpl \"{{ .Values.size }}\" . }}\n-- app/values-prod.yaml\nsize: 1\ncolour: red";
    assert_eq!(findings(&unread::UNREAD, files), ["app/values-prod.yaml:2 nothing reads `colour`"]);
}

#[test]
fn quotes_are_offered_only_where_text_will_do() {
    let tag = |template: &str, more: &str| {
        let files =
            format!("-- app/values.yaml\ntag: 1.10\n-- app/templates/a.yaml\n{template}\n{more}");
        assert_eq!(findings(&scalars::NUMBER, &files).len(), 1);
        fixed(&scalars::NUMBER, &files)
    };
    assert_eq!(tag("a: {{ .Values.tag | default 1 }}", "").unwrap(), "tag: \"1.10\"\n");
    assert_eq!(tag("a: {{ gt .Values.tag 1.0 }}", ""), None);
    assert_eq!(tag("a: {{ printf \"%.2f\" .Values.tag }}", ""), None);
    let schema = "-- app/values.schema.json\n{\"properties\": {\"tag\": {\"type\": \"number\"}}}";
    assert_eq!(tag("a: {{ .Values.tag }}", schema), None);

    let switch = "-- app/values.yaml\ndebug: no\n-- app/templates/a.yaml\n{{ if .Values.debug }}a: 1{{ end }}";
    assert_eq!(findings(&scalars::BOOLEAN, switch), [""; 0]);
    let beside_text =
        format!("{switch}\n-- app/values.yaml\ndebug: all\n-- app/values-prod.yaml\ndebug: no");
    assert_eq!(findings(&scalars::BOOLEAN, &beside_text).len(), 1);
    assert_eq!(fixed(&scalars::BOOLEAN, &beside_text), None);
}

#[test]
fn null_is_written_after_an_anchor() {
    let files = "-- app/values.yaml\nres: {cpu: 1}\n-- app/values-prod.yaml\nres: &r";
    assert_eq!(fixed(&nulls::BLANK, files).unwrap(), "res: &r null\n");
}

#[test]
fn no_spelling_is_offered_that_nothing_here_reads() {
    let files = "-- app/values-prod.yaml\nenable: true";
    assert_eq!(findings(&unread::UNREAD, files).len(), 1);
    assert_eq!(fixed(&unread::UNREAD, files), None);
}
