use crate::testing::{GAME, Project, UMBRELLA};

fn hover(changes: &str, environment: &str) -> Option<String> {
    let project =
        Project::new(&[GAME, UMBRELLA].concat()).edited(changes).in_environment(environment);
    let (path, offset) = project.cursor();
    super::hover(&project.snapshot, &path, offset).map(|hover| hover.markdown)
}

#[track_caller]
fn check(changes: &str, environment: &str, expected: &str) {
    assert_eq!(hover(changes, environment).unwrap(), expected.trim());
}

/// The hover must say each of these, in this order.
#[track_caller]
fn check_says(changes: &str, environment: &str, parts: &[&str]) {
    let markdown = hover(changes, environment).unwrap();
    parts.iter().fold(markdown.as_str(), |rest, part| {
        rest.split_once(part).unwrap_or_else(|| panic!("{part} is missing from\n{markdown}")).1
    });
}

#[test]
fn a_key_leads_with_the_answer() {
    check(
        "-- values/dev/lobby.yaml\nlog:\n  le$0vel: debug\n-- values/prod/lobby.yaml\nlog: {level: error}",
        "dev",
        "
**`log.level`** = `debug` · dev / lobby 1.1.11.1

| | layer | value | |
|---|---|---|---|
| **wins** | service file | `debug` | dev/lobby.yaml:2 |
| overridden | chart default | `info` | lobby/values.yaml:2 |
| overridden | global | `warn` | default/global.yaml:2 |

Chart defaults outrank `global.yaml`. In default: `info`. In prod: `error`.",
    );
}

#[test]
fn a_shared_layer_groups_charts_by_outcome() {
    check_says(
        "-- values/default/global.yaml\nlog:\n  level: wa$0rn",
        "default",
        &[
            "This line is **overridden** for lobby, and **wins** for robot.",
            "= `info` · default / lobby 1.1.11.1",
            "= `warn` · default / robot 1.1.12.1",
        ],
    );
    check_says(
        "-- values/default/global.yaml\nre$0gion: eu",
        "default",
        &["= `eu` · default / lobby 1.1.11.1; default / robot 1.1.12.1"],
    );
}

#[test]
fn a_layer_outside_the_environment_is_shown_in_one_that_uses_it() {
    check_says("-- values/dev/lobby.yaml\npo$0rt: 1", "default", &["= `1` · dev / lobby 1.1.11.1"]);
}

#[test]
fn a_null_is_used_up_by_one_step() {
    check_says(
        "-- values/dev/lobby.yaml\nlog:\n  le$0vel:",
        "dev",
        &[
            "= `warn`",
            "| deletes | service file | `null` |",
            "| overridden | chart default | `info` |",
            "| **wins** | global | `warn` |",
            "used up",
        ],
    );
}

#[test]
fn a_module_says_why_it_is_on_or_off() {
    let module = "-- values/default/modules/cache.yaml\nenabled: false\nsi$0ze: 64\n";
    check_says(
        module,
        "default",
        &[
            "**`cache.size`** is not set",
            "| inactive | module | `64` |",
            "is off: its own `enabled` is false at default/modules/cache.yaml:1",
        ],
    );
    check_says(
        &format!("{module}-- values/dev/lobby.yaml\ncache: {{enabled: true}}"),
        "dev",
        &[
            "**wins** for lobby, and is inactive for robot",
            "is on: `cache.enabled` is true at dev/lobby.yaml:1",
        ],
    );
    check_says(
        "-- values/default/modules/cache.yaml\nenabled: 'true'\nsi$0ze: 1",
        "default",
        &["is off: `cache.enabled` is text"],
    );
}

#[test]
fn a_read_is_followed_through_with_variables_and_helpers() {
    for template in [
        "{{ .Values.log.le$0vel }}",
        "{{ with .Values.log }}{{ .le$0vel }}{{ end }}",
        "{{ with .Values.log.level }}{{ $0. }}{{ end }}",
        "{{ range until 2 }}{{ $.Values.log.le$0vel }}{{ end }}",
        "{{ $log := .Values.log }}{{ $log.le$0vel }}",
        "{{ $le$0vel := .Values.log.level | default \"x\" }}",
        "{{ index .Values \"log\" \"le$0vel\" }}",
        "{{ (.Values.log).le$0vel }} {{ .Values. }}",
        "{{ if false }}{{ $root := . }}{{ with $root.Values.log }}{{ .le$0vel }}{{ end }}{{ end }}",
    ] {
        check_says(
            &format!("-- charts/lobby/a.tpl\n{template}"),
            "dev",
            &["**`log.level`** = `debug` · dev / lobby 1.1.11.1"],
        );
    }
    let library =
        "-- charts/kit/templates/_log.tpl\n{{ define \"kit.level\" }}{{ .le$0vel }}{{ end }}";
    check_says(library, "dev", &["**`log.level`** = `debug` · dev / lobby 1.1.11.1"]);
}

#[test]
fn a_loop_shows_each_element() {
    let values = "-- values/dev/lobby.yaml\nrooms:\n  - size: 4\n  - size: 8\n";
    for condition in ["true", "false"] {
        check_says(
            &format!(
                "{values}-- charts/lobby/a.tpl\n{{{{ if {condition} }}}}{{{{ range $room := .Values.rooms }}}}{{{{ $room.si$0ze }}}}{{{{ end }}}}{{{{ end }}}}"
            ),
            "dev",
            &[
                "**`$room.size`** has 2 values",
                "| `4` | `rooms[0].size` dev/lobby.yaml:2 |",
                "| `8` | `rooms[1].size` dev/lobby.yaml:3 |",
            ],
        );
    }
}

#[test]
fn a_branch_that_did_not_run_names_its_condition() {
    check_says(
        "-- charts/lobby/a.tpl\n{{ if .Values.tls }}\n{{ .Values.po$0rt }}{{ end }}",
        "default",
        &["**`port`** = `7000`", "This branch did not run: `.Values.tls` on line 1 is false."],
    );
}

#[test]
fn a_helper_shows_each_value_with_its_caller_or_turn() {
    let template = "-- charts/lobby/a.tpl\n{{ define \"h\" }}{{ .v$0alue }}{{ end }}\n{{ include \"h\" (dict \"value\" .Values.port) }}\n{{ include \"h\" (dict \"value\" (upper .Values.log.level)) }}";
    let rows = [
        "| from lobby/a.tpl:2 | `7000` | `port` lobby/values.yaml:3 |",
        "| from lobby/a.tpl:3 | `INFO` | `log.level` |",
    ];
    check_says(template, "default", &rows);
    check_says(
        "-- charts/lobby/a.tpl\n{{ range list 5 6 }}{{ $0. }}{{ end }}",
        "default",
        &["| turn `0` | `5` |", "| turn `1` | `6` |"],
    );
}

#[test]
fn a_dead_branch_of_a_helper_resolves_through_its_argument() {
    let helper = "-- charts/lobby/a.tpl\n{{ define \"h\" }}{{ if .log.off }}{{ .log.le$0vel }}{{ end }}{{ end }}";
    let called = format!("{helper}{{{{ include \"h\" (dict \"log\" .Values.log) }}}}");
    check_says(
        &called,
        "default",
        &["**`log.level`** = `info`", "This branch did not run: `.log.off` on line 1 is false."],
    );
    check_says(helper, "default", &["No template calls this helper"]);
}

#[test]
fn an_argument_of_a_helper_that_did_not_run_is_foreseen() {
    let helper = |read: &str, argument: &str| {
        format!(
            "-- charts/robot/a.tpl\n{{{{ define \"h\" }}}}{read}{{{{ end }}}}{{{{ if false }}}}{{{{ include \"h\" {argument} }}}}{{{{ end }}}}"
        )
    };
    let read = "{{ .a$0 }}";
    check_says(&helper(read, "(dict \"a\" $)"), "default", &["would be a chart's context"]);
    check_says(&helper(read, "(dict \"a\" \"x\")"), "default", &["would be `x`"]);
    check_says(&helper(read, "(dict \"b\" 1)"), "default", &["would be unset"]);
    for unsure in [
        helper(read, "(merge dict (fromYaml \"a: 1\"))"),
        helper(read, "(dict (lower \"A\") 1)"),
        helper("{{ $_ := set . \"a\" 1 }}{{ .a$0 }}", "dict"),
    ] {
        assert!(!hover(&unsure, "default").unwrap().contains("would be"), "{unsure}");
    }
    check_says(
        &helper("{{ range default list .l }}{{ .a$0 }}{{ end }}", "dict"),
        "default",
        &["would be unset"],
    );
    check_says(
        "-- charts/robot/a.tpl\n{{ $d := dict \"a\" 1 }}{{ if .Values.log }}{{ or .Values.log $d.a$0 }}{{ end }}",
        "default",
        &["would be `1`", "did not need this"],
    );
    check_says(
        "-- charts/robot/a.tpl\n{{ define \"h\" }}{{ .a$0 }}{{ end }}",
        "default",
        &["No template calls this helper"],
    );
}

#[test]
fn a_read_inside_a_tpl_string_is_answered_in_the_values_file() {
    for string in
        ["'at {{ .Values.po$0rt }}'", "|\n  a\n  {{ with .Values }}{{ .po$0rt }}{{ end }}"]
    {
        for call in ["tpl .Values.motd .", "tpl (toYaml .Values.motd) ."] {
            let changes = format!(
                "-- values/dev/lobby.yaml\nmotd: {string}\n-- charts/lobby/a.tpl\n\n{{{{ {call} }}}}"
            );
            check_says(&changes, "dev", &["**`port`** = `7000`", "Called from lobby/a.tpl:2."]);
        }
    }
}

#[test]
fn files_under_templates_show_the_release() {
    check_says(
        "-- charts/lobby/templates/map.yaml\nid: {{ .Values.type$0_id }}",
        "default",
        &["= `11` · default / lobby\n", "| **wins** | deploy entry |"],
    );
    check_says(
        "-- charts/lobby/templates/map.yaml\nname: {{ .Release.Na$0me }}",
        "default",
        &["**`.Release.Name`** = `release-name`"],
    );
}

#[test]
fn a_misspelt_read_suggests_the_key() {
    check_says(
        "-- charts/lobby/a.tpl\n{{ .Values.log.le$0vl }}",
        "default",
        &["is not set", "Did you mean `log.level`?"],
    );
}

#[test]
fn a_deploy_entry_lists_its_instances_or_its_replacement() {
    let changes = "-- values/default/deploy.yaml\nworld_id: 2\nzone_id: 3\nproc_desc:\n- {chart_name: lob$0by, instance_type_id: 11, instance_count: 2, start_instance_id: 5}\n-- values/prod/site/deploy.yaml\nproc_desc: []";
    check_says(
        changes,
        "default",
        &[
            "**`lobby`** has 2 instances · default",
            "`2.3.11.5`",
            "`2.3.11.6`",
            "In prod, prod/site/deploy.yaml:1 replaces this file.",
        ],
    );
    check_says(
        changes,
        "prod",
        &["**Not used** · prod", "prod/site/deploy.yaml:1 replaces this file whole"],
    );
}

#[test]
fn a_half_typed_layer_is_left_out_and_named() {
    for broken in ["a: 1\nlo\nb: 2", "a: 1\nb: [", "a: 1\na: 2"] {
        let changes =
            format!("-- values/dev/lobby.yaml\n{broken}\n-- charts/lobby/values.yaml\npo$0rt: 1");
        check_says(
            &changes,
            "dev",
            &["= `1` · dev", "This leaves out dev/lobby.yaml:2, which does not load."],
        );
    }
    check_says(
        "-- charts/lobby/charts/stray\n-- charts/lobby/values.yaml\npo$0rt: 1",
        "dev",
        &["No value can be worked out", "stray"],
    );
}

#[test]
fn a_key_shows_its_comment_and_its_description() {
    check_says(
        "-- shop/values.yaml\nmain: {si$0ze: 2}",
        "default",
        &["How much it can `hold`.", "In GiB."],
    );
    for comment in [
        "# Rooms per <b>hall</b>.\n# other: 1\nrooms: 1",
        "## @param x No.\n## @param rooms [array] Rooms per <b>hall</b>.\n##\nx: 1\nrooms: 1",
        "rooms: 1 # Rooms per <b>hall</b>.",
    ] {
        let markdown = hover(&format!("-- charts/robot/values.yaml\n{comment}\n-- charts/robot/a.tpl\n{{{{ .Values.ro$0oms }}}}"), "default").unwrap();
        assert_eq!(markdown.lines().last(), Some(r"Rooms per \<b\>hall\</b\>."));
    }
}

#[test]
fn functions_objects_and_settings_are_described() {
    check_says(
        "-- lone.gotmpl\n{{ trimSu$0ffix }}",
        "default",
        &["trimSuffix suffix:string text:string"],
    );
    check_says(
        "-- lone.gotmpl\n{{ $.Release.Na$0me }}",
        "default",
        &["**`.Release.Name`**", "The release's name."],
    );
    check_says(
        "-- helm-layers.yaml\nhelmVer$0sion: 3",
        "default",
        &["The Helm whose output releases match."],
    );
    let chart = "-- charts/robot/Chart.yaml\nname: robot\nversion: 1.0.0\ndependencies: [{na$0me: kit, repository: 'file://../kit'}]";
    check_says(chart, "default", &["**`kit`** 1.0.0 · charts/kit", "own Chart.yaml"]);
}

#[test]
fn a_define_shows_what_it_renders_to_here() {
    let call = "-- shop/charts/db/templates/db.yaml\nname: {{ include \"db.na$0me\" . }}";
    check(
        call,
        "default",
        "**`db.name`** · default / shop\n\n```yaml\ndb-main\n```\n\nIts name.\n\nDefined at db/templates/\\_h.tpl:1.",
    );
    check_says(call, "prod", &["db-spare", "db-main"]);
    check_says(
        "-- shop/templates/_h.tpl\n{{ define \"db.na$0me\" }}mine{{ end }}",
        "default",
        &["mine", "which replaces db/templates/\\_h.tpl:1"],
    );
    check_says(
        "-- shop/templates/a.yaml\n{{ .Files.Get \"no$0ne\" }}",
        "default",
        &["reads as empty"],
    );
}

#[test]
fn a_dashed_key_is_read_through_index() {
    check_says(
        "-- charts/robot/values.yaml\nmy-key: {a.b: 1}\n-- charts/robot/a.tpl\n{{ index .Values \"my-key\" \"a$0.b\" }}",
        "default",
        &[r"**`my-key.a\.b`** = `1`"],
    );
}

#[test]
fn users_text_stays_text() {
    check_says(
        "-- values/dev/lobby.yaml\nno$0te: 'a|b `![x](y)`'",
        "dev",
        &["| `` a\\|b `![x](y)` `` |"],
    );
    check_says("-- values/[x](y)/lobby.yaml\npo$0rt: 1", "dev", &["· \\[x\\](y) / lobby"]);
}

#[test]
fn there_is_none_away_from_keys_or_charts() {
    assert_eq!(hover("-- values/dev/lobby.yaml\n# a com$0ment\nport: 1", "dev"), None);
    assert_eq!(hover("-- values/dev/other.yaml\npo$0rt: 1", "dev"), None);
    assert_eq!(hover("-- charts/lobby/a.tpl\nte$0xt {{ .Values.port }}", "dev"), None);
}

#[test]
fn a_template_is_known_through_the_files_that_use_it() {
    let as_text = "-- charts/robot/robot.ini.tpl\n{{ tpl (.Files.Get `part.template`) (dict `who` `world`) }}\n\
        -- charts/robot/part.template\n{{ if .who }}{{ .w$0ho }}{{ end }}";
    let project = Project::new(GAME).edited(as_text);
    Project::every_output(&project.snapshot);
    let (path, offset) = project.cursor();
    assert!(super::hover(&project.snapshot, &path, offset).unwrap().markdown.contains("`world`"));

    let included = "-- shop/templates/a.yaml\n{{ if .db }}# {{ .db.si$0ze }}{{ end }}\n-- shop/templates/b.yaml\n\
        {{ if false }}{{ include (print .Template.BasePath `/a.yaml`) (dict `db` .Values.main) }}{{ end }}";
    check_says(included, "default", &["`main.size`", "`2`"]);
}
