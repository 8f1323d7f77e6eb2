//! Situations that Helm's users report in public trackers, each cut down to its core.

use serde_json::json;

use crate::{Scratch, WEB, assert_has};

const DUMP: &str = "-- web/templates/a.yaml\nvalues: {{ toJson .Values }}\n";

fn subchart(name: &str, values: &str) -> String {
    format!(
        "-- web/charts/{name}/Chart.yaml\n{{apiVersion: v2, name: {name}, version: 1.0.0}}\n-- web/charts/{name}/values.yaml\n{values}\n"
    )
}

fn depending(dependencies: &str) -> String {
    format!(
        "-- web/Chart.yaml\n{{apiVersion: v2, name: web, version: 1.0.0, dependencies: [{dependencies}]}}\n"
    )
}

#[test]
fn a_list_is_replaced_and_the_lost_entries_are_named() {
    let scratch =
        Scratch::new(&format!("{WEB}{DUMP}-- web/values.yaml\nl: [a, b]\n-- over.yaml\nl: [c]"));
    let expected = [
        r#"["c"]"#,
        r#"wins over.yaml:1 ["c"]"#,
        r#"overridden web/values.yaml:1 ["a","b"]"#,
        "Lists are replaced, never merged. Lost: `a`, `b`.",
    ];
    assert_eq!(scratch.explained("l web -f over.yaml"), expected);
    assert_eq!(
        scratch.explained("l[1] web -f over.yaml")[..3],
        ["null", r#"deletes over.yaml:1 ["c"]"#, r#"overridden web/values.yaml:1 "b""#]
    );
}

#[test]
fn an_import_fills_gaps_and_never_sees_user_values() {
    let files = [
        depending("{name: db, version: 1.0.0, import-values: [data]}"),
        subchart("db", "exports:\n  data:\n    a: child\n    b: child"),
    ]
    .concat();
    let scratch = Scratch::new(&format!("{files}{DUMP}-- web/values.yaml\na: parent"));
    let own = scratch.explained("a web");
    assert_eq!(
        own[..3],
        [
            r#""parent""#,
            r#"wins web/values.yaml:1 "parent""#,
            r#"overridden web/charts/db/values.yaml:3 "child""#
        ]
    );
    assert_has(&own[3], "An imported value only fills a gap");
    let imported = scratch.explained("b web --set db.exports.data.b=user");
    assert_eq!(imported[..2], [r#""child""#, r#"wins web/charts/db/values.yaml:4 "child""#]);
    assert_has(&imported[2], "`import-values`");
}

#[test]
fn a_local_dependency_needs_no_packaging() {
    let library = "-- lib/Chart.yaml\n{apiVersion: v2, name: lib, version: 1.0.0, type: library}\n-- lib/templates/_a.tpl\n{{ define \"a\" }}source{{ end }}\n";
    let scratch = Scratch::new(&format!(
        "{}{library}-- web/templates/a.yaml\na: {{{{ include \"a\" . }}}}",
        depending("{name: lib, version: 1.0.0, repository: 'file://../lib'}")
    ));
    let run = scratch.run("render preview web");
    assert_has(&run.stdout, "a: source");
    assert_has(&run.stderr, "helm dependency build");
}

#[cfg(unix)]
#[test]
fn a_linked_subchart_keeps_its_path_and_a_circle_is_an_error() {
    use std::os::unix::fs::symlink;
    let scratch = Scratch::new(&format!(
        "{WEB}{DUMP}-- web/charts/.keep\n{}",
        subchart("shared", "a: 1").replace("web/charts/", "")
    ));
    symlink("../../shared", scratch.path("web/charts/shared")).unwrap();
    assert_eq!(scratch.explained("shared.a web"), ["1", "wins web/charts/shared/values.yaml:1 1"]);
    symlink("../web", scratch.path("shared/back")).unwrap();
    scratch.fails("render preview web", 1, &["in a circle"]);
}

#[test]
fn a_top_level_global_beats_the_subchart_s_section_and_defaults() {
    let scratch = Scratch::new(&format!(
        "{WEB}{DUMP}{}-- web/values.yaml\nglobal: {{r: top}}\n-- over.yaml\ndb: {{global: {{r: section}}}}",
        subchart("db", "global: {r: own}")
    ));
    let expected = [
        r#""top""#,
        r#"overridden over.yaml:1 "section""#,
        r#"wins web/values.yaml:1 "top""#,
        r#"overridden web/charts/db/values.yaml:1 "own""#,
        "A parent's `global` outranks a subchart's.",
        "It is handed down from a parent's `global`.",
    ];
    assert_eq!(scratch.explained("db.global.r web -f over.yaml"), expected);
}

#[test]
fn two_aliases_are_two_charts_and_the_plain_name_reaches_neither() {
    let files = [depending("{name: db, alias: primary, version: 1.0.0}, {name: db, alias: replica, version: 1.0.0}"), subchart("db", "size: 1")].concat();
    let scratch = Scratch::new(&format!(
        "{files}-- web/charts/db/templates/a.yaml\n{{{{ .Chart.Name }}}}: {{{{ .Values.size }}}}\n-- web/values.yaml\ndb: {{size: 9}}\nreplica: {{size: 2}}"
    ));
    let texts: Vec<_> =
        scratch.json("render preview web").iter().map(|item| item["text"].clone()).collect();
    assert_eq!(texts, ["primary: 1\n", "replica: 2\n"]);
    assert_eq!(scratch.explained("primary.size web"), ["1", "wins web/charts/db/values.yaml:1 1"]);
    assert_eq!(scratch.json("explain db.size web")[0]["outputs"], json!([]));
}

#[test]
fn a_parent_s_null_over_a_subchart_default_follows_the_helm_version() {
    let files =
        [depending("{name: db, version: 1.0.0}"), subchart("db", "probe: {http: get}")].concat();
    let scratch =
        Scratch::new(&format!("{files}{DUMP}-- web/values.yaml\ndb: {{probe: {{http: null}}}}"));
    let removed = [
        "null",
        "deletes web/values.yaml:1 null",
        r#"overridden web/charts/db/values.yaml:1 "get""#,
        "A null removes the value below it.",
    ];
    assert_eq!(scratch.explained("db.probe.http web --helm-version 3"), removed);
    let kept = [
        r#""get""#,
        "inactive web/values.yaml:1 null",
        r#"wins web/charts/db/values.yaml:1 "get""#,
        "Helm 4 drops nulls from a chart's own values.",
    ];
    assert_eq!(scratch.explained("db.probe.http web"), kept);
}

#[test]
fn a_null_over_a_map_that_only_the_parent_adds_stays() {
    let scratch = Scratch::new(&format!(
        "{WEB}{DUMP}{}-- web/values.yaml\ndb: {{extra: {{a: 1}}}}\n-- over.yaml\ndb: {{extra: null}}",
        subchart("db", "size: 1")
    ));
    assert_has(&scratch.stdout("render preview web -f over.yaml"), r#""extra":null"#);
    let explained = scratch.explained("db.extra web -f over.yaml");
    assert_eq!(
        explained[..3],
        ["null", "wins over.yaml:1 null", r#"overridden web/values.yaml:1 {"a":1}"#]
    );
    assert_has(&explained[3], "This null stays");
}

#[test]
fn subcharts_that_define_one_name_all_get_the_first_s() {
    let part = |name: &str| {
        format!(
            "{}-- web/charts/{name}/templates/a.yaml\n{{{{ define \"n\" }}}}by: {name}{{{{ end }}}}{{{{ include \"n\" . }}}}\n",
            subchart(name, "")
        )
    };
    let items =
        Scratch::new(&[WEB, &part("aa"), &part("bb")].concat()).json("render preview web --blame");
    let found: Vec<_> = items
        .iter()
        .map(|item| (item["text"].as_str().unwrap(), item["lines"][0]["file"].as_str().unwrap()))
        .collect();
    assert_eq!(found, [("by: aa\n", "web/charts/aa/templates/a.yaml"); 2]);
}

#[test]
fn a_million_from_a_file_prints_with_an_exponent() {
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\na: {{{{ .Values.size }}}}\n-- web/values.yaml\nsize: 1000000"
    ));
    assert_has(&scratch.stdout("render preview web"), "a: 1e+06");
    assert_has(
        &scratch.explained("size web")[2],
        "prints it as `1e+06`, unless it converts it with `int`",
    );
    assert_has(&scratch.stdout("render preview web --set size=1000000"), "a: 1000000");
}

#[test]
fn an_alias_is_a_copy_that_names_its_anchor() {
    let scratch = Scratch::new(&format!(
        "{WEB}{DUMP}-- web/values.yaml\nbase: &base\n  cpu: 1\ncopy: *base\nmerged:\n  <<: *base"
    ));
    for (key, how, line) in [("copy", "alias", 3), ("merged", "merge key", 5)] {
        let route = format!(
            "It comes through the {how} at web/values.yaml:{line} from the anchored value at web/values.yaml:2."
        );
        assert_eq!(
            scratch.explained(&format!("{key}.cpu web --set base.cpu=2")),
            ["1", "wins web/values.yaml:2 1", &route]
        );
    }
    scratch.write("web/values.yaml", "copy: *base\nbase: &base 1\n");
    scratch.fails("render preview web", 1, &["unknown anchor `base`", "web/values.yaml:1:7"]);
}

#[test]
fn what_helmignore_hides_is_not_there() {
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/.helmignore\nbroken.yaml\n*.key\n-- web/a.key\nsecret\n-- web/templates/broken.yaml\n{{{{ if\n-- web/templates/a.yaml\na: \"{{{{ .Files.Get \"a.key\" }}}}\""
    ));
    assert_eq!(
        scratch.stdout("render preview web"),
        "---\n# Source: web/templates/a.yaml\na: \"\"\n"
    );
}

#[test]
fn each_turn_through_a_saved_root_has_its_own_origin() {
    let template = "{{- $root := . }}\n{{- range $name, $pod := $root.Values.pods }}\n{{ $name }}: {{ $pod.size }}\n{{- end }}";
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\n{template}\n-- web/values.yaml\npods:\n  a: {{size: 1}}\n-- over.yaml\npods:\n\n  b: {{size: 2}}"
    ));
    let lines =
        scratch.json("render preview web --blame -f over.yaml").swap_remove(0)["lines"].take();
    assert_eq!(
        lines[1]["values"],
        json!([{"key": "pods.a.size", "file": "web/values.yaml", "line": 2}])
    );
    assert_eq!(lines[2]["values"], json!([{"key": "pods.b.size", "file": "over.yaml", "line": 3}]));
}

#[test]
fn invalid_yaml_after_a_long_loop_is_marked_in_the_template() {
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\ndata:\n{{{{- range until 300 }}}}\n  k{{{{ . }}}}: 1\n{{{{- end }}}}\n    wrong: 1"
    ));
    scratch.fails(
        "render preview web",
        1,
        &["--> web/templates/a.yaml:5:", "line 302 of the output"],
    );
}

#[test]
fn a_badly_indented_helper_is_marked_with_its_include() {
    let helper = "-- web/templates/_h.tpl\n{{ define \"labels\" -}}\na: 1\n  b: 2\n{{- end }}\n";
    let scratch = Scratch::new(&format!(
        "{WEB}{helper}-- web/templates/a.yaml\nlabels:\n  {{{{- include \"labels\" . | nindent 2 }}}}"
    ));
    scratch.fails(
        "render preview web",
        1,
        &["--> web/templates/_h.tpl:3:", "web/templates/a.yaml:2:", "included here"],
    );
    assert_has(&scratch.run("render preview web --debug").stdout, "labels:\n  a: 1\n    b: 2\n");
}

#[test]
fn a_value_that_breaks_its_line_is_marked_in_its_layer() {
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\nnote: {{{{ .Values.note }}}}\n-- web/values.yaml\n\nnote: 'a: b'"
    ));
    scratch.fails(
        "render preview web",
        1,
        &["--> web/values.yaml:2:", "web/templates/a.yaml:1:", "`quote`"],
    );
}

#[test]
fn an_error_in_a_tpl_string_is_marked_in_its_layer() {
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\nnote: {{{{ tpl .Values.note . }}}}\n-- web/values.yaml\nnote: |\n  fine\n  so {{{{ .Values.a.b }}}}"
    ));
    scratch.fails("render preview web", 1, &["--> web/values.yaml:3:9", "web/templates/a.yaml:1:"]);
}
