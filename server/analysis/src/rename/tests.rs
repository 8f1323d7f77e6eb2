use crate::edit::applied;
use crate::testing::{GAME, Project, UMBRELLA};

fn project(changes: &str) -> Project {
    Project::new(&[GAME, UMBRELLA].concat()).edited(changes)
}

/// The lines that change, as they are afterwards. Every target must render as before.
#[track_caller]
fn check(changes: &str, name: &str, expected: &[&str]) {
    let project = project(changes);
    let (path, offset) = project.cursor();
    let edits = super::rename(&project.snapshot, &path, offset, name).unwrap();
    let after = applied(&project.snapshot, &edits);
    assert_eq!(Project::every_output(&after), Project::every_output(&project.snapshot));
    let line = |edit: &crate::edit::Edit| {
        let number =
            project.snapshot.sources.read(&edit.path).unwrap().lines().number_of(edit.range.start);
        let file = after.sources.read(&edit.path).unwrap();
        format!(
            "{}: {}",
            after.sources.display(&edit.path),
            String::from_utf8_lossy(file.lines().text(number)).trim()
        )
    };
    let mut lines: Vec<String> = edits.iter().map(line).collect();
    lines.sort();
    lines.dedup();
    assert_eq!(lines, expected);
}

#[track_caller]
fn check_refused(changes: &str, name: &str, expected: &str) {
    let project = project(changes);
    let (path, offset) = project.cursor();
    let problem = super::rename(&project.snapshot, &path, offset, name).unwrap_err();
    let message = crate::show::problem(&project.snapshot.sources, &problem);
    assert!(message.starts_with(expected), "{message}");
}

#[test]
fn a_key_changes_in_every_layer_chart_and_helper() {
    let expected = [
        "charts/kit/templates/_log.tpl: {{ define \"kit.level\" }}{{ .rank }}{{ end }}",
        "charts/lobby/values.yaml: rank: info",
        "charts/robot/robot.ini.tpl: level = {{ .Values.log.rank }}",
        "values/default/global.yaml: rank: warn",
        "values/dev/lobby.yaml: \"rank\": debug # loud",
    ];
    check("-- values/dev/lobby.yaml\nlog:\n  \"le$0vel\": debug # loud", "rank", &expected);
}

#[test]
fn a_subchart_s_key_changes_under_each_alias_and_in_its_schema() {
    let expected = [
        "shop/charts/db/templates/db.yaml: size: {{ .Values.disk }}",
        "shop/charts/db/values.schema.json: {\"required\": [\"disk\"], \"properties\": {\"disk\": {\"description\": \"In GiB.\"}, \"mode\": {\"enum\": [\"fast\", \"safe\"]}}}",
        "shop/charts/db/values.yaml: disk: 1",
        "shop/templates/b.yaml: {{ if false }}{{ dig \"main\" \"disk\" 0 .Values.AsMap }}{{ end }}",
        "shop/values-prod.yaml: disk: 9",
        "shop/values.yaml: disk: 2",
    ];
    check(
        "-- shop/templates/b.yaml\n{{ if false }}{{ dig \"main\" \"si$0ze\" 0 .Values.AsMap }}{{ end }}",
        "disk",
        &expected,
    );
}

#[test]
fn a_condition_a_configured_set_and_a_tpl_string_follow() {
    let changes = "-- helm-layers.yaml\nenvironments:\n  big: {charts: [shop], set: {spare.enabled: true}}\n-- shop/values.yaml\nspare: {ena$0bled: false}\nnote: '{{ .Values.spare.enabled }}'\n-- shop/templates/b.yaml\na: {{ tpl .Values.note . }}";
    let expected = [
        "helm-layers.yaml: big: {charts: [shop], set: {spare.wanted: true}}",
        "shop/Chart.yaml: - {name: db, alias: spare, version: 1.0.0, condition: spare.wanted}",
        "shop/values.yaml: note: '{{ .Values.spare.wanted }}'",
        "shop/values.yaml: spare: {wanted: false}",
    ];
    check(changes, "wanted", &expected);
}

#[test]
fn a_key_of_one_element_changes_in_all() {
    let changes = "-- charts/robot/values.yaml\nl:\n- a$0: 1\n- a: 2\nm:\n  x: {b: 1}\n  z: {b: 2}\n-- charts/robot/a.tpl\n{{ range .Values.l }}{{ .a }}{{ end }}\n{{ range .Values.m }}{{ get . \"b\" }}{{ end }}";
    check(
        changes,
        "c",
        &[
            "charts/robot/a.tpl: {{ range .Values.l }}{{ .c }}{{ end }}",
            "charts/robot/values.yaml: - c: 1",
            "charts/robot/values.yaml: - c: 2",
        ],
    );
    let in_map = changes.replace("$0", "").replace("x: {b", "x: {$0b");
    check(
        &in_map,
        "on",
        &[
            "charts/robot/a.tpl: {{ range .Values.m }}{{ get . \"on\" }}{{ end }}",
            "charts/robot/values.yaml: x: {\"on\": 1}",
            "charts/robot/values.yaml: z: {\"on\": 2}",
        ],
    );
}

#[test]
fn a_use_that_cannot_be_rewritten_is_named() {
    let with = |template: &str| {
        format!(
            "-- charts/robot/values.yaml\nnet: {{po$0rt: 1}}\nother: {{port: 2}}\n-- charts/robot/a.tpl\n\n{{{{ if false }}}}{template}{{{{ end }}}}"
        )
    };
    check_refused(
        &with("{{ index .Values.net .Values.which }}"),
        "x",
        "charts/robot/a.tpl:2: `net` is read by keys that are computed",
    );
    check_refused(
        &with("{{ toYaml .Values }}"),
        "x",
        "charts/robot/a.tpl:2: `.Values` is used whole",
    );
    check_refused(
        &with("{{ (or .Values.net .Values.other).port }}"),
        "x",
        "charts/robot/a.tpl:2: this also reads `other.port`",
    );
    check_refused(
        &with("{{ .Values.net.port }}"),
        "a-b",
        "charts/robot/a.tpl:2: `a-b` cannot follow a dot",
    );
    check_refused(
        &with("{{ .Values.net.host }}"),
        "host",
        "charts/robot/a.tpl:2: `net.host` is already in use",
    );
    check_refused(
        "-- charts/robot/values.yaml\na: &a {k$0: 1}\nb: *a",
        "x",
        "charts/robot/values.yaml:1: an alias also makes this line `b.k`",
    );
    check_refused(
        "-- values/dev/lobby.yaml\nca$0che: {size: 1}",
        "x",
        "values/default/modules/cache.yaml:1: `cache` is a module",
    );
    check_refused(
        "-- charts/robot/a.tpl\n{{ .Values.zone$0_id }}",
        "x",
        "values/default/deploy.yaml:2: deploy.yaml gives `zone_id` its name",
    );
}

#[test]
fn a_name_that_the_tools_read_cannot_change() {
    check_refused(
        "-- values/dev/lobby.yaml\ncache: {enab$0led: true}\n-- charts/lobby/a.tpl\n{{ (.Values.cache).size }}",
        "x",
        "the new name would change lobby/a_1.1.11.1 of dev / lobby",
    );
}

#[test]
fn a_define_changes_with_its_calls() {
    let expected = [
        "charts/kit/templates/_log.tpl: {{ define \"kit.rank\" }}{{ .level }}{{ end }}",
        "charts/lobby/cfg/lobby.yaml.tpl: level: {{ include \"kit.rank\" .Values.log }}",
    ];
    let call =
        "-- charts/lobby/cfg/lobby.yaml.tpl\nlevel: {{ include \"kit.le$0vel\" .Values.log }}\n";
    check(call, "kit.rank", &expected);
    check_refused(
        &format!(
            "{call}-- charts/lobby/a.tpl\n{{{{ if false }}}}{{{{ include .Values.x . }}}}{{{{ end }}}}"
        ),
        "y",
        "charts/lobby/a.tpl:1: this include computes its name",
    );
    check_refused(
        &format!("{call}-- charts/lobby/a.tpl\n{{{{ define \"y\" }}}}{{{{ end }}}}"),
        "y",
        "charts/lobby/a.tpl:1: `y` is already defined",
    );
}

#[test]
fn a_variable_changes_within_its_scope() {
    let template = "-- charts/robot/a.tpl\n{{ $a := 1 }}{{ $b := 2 }}\n{{ with $a := 3 }}{{ $$0a }}{{ $b }}{{ end }}";
    check(template, "c", &["charts/robot/a.tpl: {{ with $c := 3 }}{{ $c }}{{ $b }}{{ end }}"]);
    check_refused(template, "$b", "charts/robot/a.tpl:1: `$b` is already declared");
}

#[test]
fn a_use_in_a_branch_that_is_off_is_never_passed_by() {
    let values = "-- shop/values.yaml\nm: {k$0k: 1}\ns: '{{ .Values.m.kk }}'\n-- shop/f/x\n{{ .Values.m.kk }}\n";
    let with = |template: &str| {
        format!(
            "{values}-- shop/templates/b.yaml\n{{{{ define \"h\" }}}}{{{{ toJson .Values.m }}}}{{{{ end }}}}\n{{{{ if false }}}}{template}{{{{ end }}}}"
        )
    };
    for (template, expected) in [
        (
            "{{ (.Values.m | default (dict \"kk\" 5)).kk }}",
            "shop/templates/b.yaml:2: this also reads a key that a template writes",
        ),
        (
            "{{ (.Values.m | default (fromYaml \"kk: 5\")).kk }}",
            "shop/templates/b.yaml:2: this reads from a map that is only known",
        ),
        ("{{ tpl (.Files.Glob \"f/*\").AsConfig . }}", "shop/f/x:1: this text may be rendered"),
        (
            "{{ tpl (.Files.Get \"f/x\") . }}{{ tpl (quote .Values.s) . }}",
            "shop/values.yaml:2: this text may be rendered",
        ),
        (
            "{{ tpl (.Files.Get \"f/x\") . }}{{ tpl .Values.s . }}{{ tpl \"{{ .Values.m.kk }}\" . }}",
            "shop/templates/b.yaml:2: this text may be rendered",
        ),
        (
            "{{ $_ := set . \"cfg\" .Values.m }}{{ .cfg.kk }}",
            "shop/templates/b.yaml:2: `m` is used whole",
        ),
        ("{{ $_ := merge .Values.other .Values.m }}", "shop/templates/b.yaml:2: `m` is used whole"),
        ("{{ $d := dict .Release.Name .Values.m }}", "shop/templates/b.yaml:2: `m` is used whole"),
        ("{{ .Values.PathValue \"m.kk\" }}", "shop/templates/b.yaml:2: `.Values` is used whole"),
        ("{{ include .Values.which . }}", "shop/templates/b.yaml:1: `m` is used whole"),
        (
            "{{ (index .Values .Values.which).kk }}",
            "shop/templates/b.yaml:2: this may reach `m.kk` through keys that are computed",
        ),
    ] {
        check_refused(&with(template), "zz", expected);
    }
    let carried = "{{ $v := dict }}{{ range until 2 }}{{ $v.kk }}{{ $v = $.Values.m }}{{ end }}";
    check(
        &with(carried),
        "zz",
        &[
            &format!(
                "shop/templates/b.yaml: {{{{ if false }}}}{}{{{{ end }}}}",
                carried.replace("kk", "zz")
            ),
            "shop/values.yaml: m: {zz: 1}",
        ],
    );
    check_refused("-- shop/values.yaml\nglo$0bal: {zone: eu}", "zz", "Helm itself gives `global`");
}

#[test]
fn a_loop_over_names_touches_only_those() {
    let changes = "-- shop/values.yaml\nweb: {up: 1}\ningress: {u$0p: 1}\n-- shop/templates/b.yaml\n{{ range list \"web\" \"db\" }}{{ if (index $.Values .).up }}{{ end }}{{ end }}";
    check(changes, "a,b", &["shop/values.yaml: ingress: {\"a,b\": 1}"]);
}

#[test]
fn a_schema_s_conditions_and_a_param_comment_follow() {
    let schema = r#"{"if": {"required": ["on"]}, "then": {"required": ["kk"]}, "dependencies": {"kk": ["x"], "y": ["kk"]}}"#;
    let changes = format!(
        "-- shop/values.yaml\n## @param kk.a What.\nk$0k: {{a: 1}}\nx: 1\n-- shop/values.schema.json\n{schema}"
    );
    check(
        &changes,
        "zz",
        &[
            &format!("shop/values.schema.json: {}", schema.replace("kk", "zz")),
            "shop/values.yaml: ## @param zz.a What.",
            "shop/values.yaml: zz: {a: 1}",
        ],
    );
}

#[test]
fn a_helper_that_looks_up_dotted_paths_holds_back_only_their_keys() {
    let with = |values: &str, path: &str| {
        format!(
            r#"-- shop/values.yaml
{values}
-- shop/templates/_at.tpl
{{{{ define "at" }}}}{{{{ $at := .top.Values }}}}{{{{ range splitList "." .path }}}}{{{{ $at = index $at . }}}}{{{{ end }}}}{{{{ $at }}}}{{{{ end }}}}
{{{{ define "under" }}}}{{{{ if .is }}}}auth{{{{ else }}}}sso{{{{ end }}}}{{{{ end }}}}
{{{{ define "unused" }}}}{{{{ include "at" . }}}}{{{{ end }}}}
-- shop/templates/b.yaml
{{{{ if false }}}}{{{{ include "at" (dict "top" $ "path" {path}) }}}}{{{{ end }}}}"#
        )
    };
    let built = r#"(printf "%s.user" (include "under" .))"#;
    for path in [r#""auth.user""#, built] {
        check(
            &with("auth: {user: a, ro$0le: b}", path),
            "zz",
            &["shop/values.yaml: auth: {user: a, zz: b}"],
        );
        check(&with("us$0er: a", path), "zz", &["shop/values.yaml: zz: a"]);
        check_refused(
            &with("auth: {us$0er: a}", path),
            "zz",
            "shop/templates/_at.tpl:1: `auth` is read",
        );
    }
    check_refused(
        &with("sso: {us$0er: a}", built),
        "zz",
        "shop/templates/_at.tpl:1: `sso` is read",
    );
    check_refused(&with("auth: {ro$0le: b}", ".Release.Name"), "zz", "shop/templates/_at.tpl:1: ");
}
