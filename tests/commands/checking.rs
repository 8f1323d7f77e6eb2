//! `check`: its selection, formats, levels and exit status.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{WEB, assert_has};

/// `web` fails in prod, and `api` everywhere.
const TWO_CHARTS: &str = "-- helm-layers.yaml
environments:
  dev: {charts: [web], files: [dev.yaml]}
  prod: {charts: [web], files: [prod.yaml]}
-- dev.yaml
tls: {port: 2}
-- prod.yaml
tls: null
-- web/values.yaml
tls: {port: 1}
-- web/templates/a.yaml
# {{ .Values.tls.port }}
-- api/Chart.yaml
{apiVersion: v2, name: api, version: 1.0.0}
-- api/templates/a.yaml
# {{ div 1 0 }}
";
const IN_API: &str = "error render-error api/templates/a.yaml:1";
const IN_WEB: &str = "error nil-dereference web/templates/a.yaml:1";
const NONE: [&str; 0] = [];

fn web(files: &str) -> Scratch {
    Scratch::new(&[WEB, files].concat())
}

impl Scratch {
    fn findings(&self, arguments: &str) -> Vec<Json> {
        let run = self.run(&format!("check {arguments} --format json"));
        serde_json::from_str(&run.stdout).expect(&run.stderr)
    }

    /// Each as `severity rule file:line`, without hints.
    fn found(&self, arguments: &str) -> Vec<String> {
        let describe = |found: &Json| {
            let [severity, rule, file] =
                ["severity", "rule", "file"].map(|key| found[key].as_str().unwrap());
            format!("{severity} {rule} {file}:{}", found["line"])
        };
        self.findings(arguments)
            .iter()
            .filter(|found| found["severity"] != "hint")
            .map(describe)
            .collect()
    }
}

#[test]
fn a_path_an_environment_and_values_narrow_it() {
    let repository = web(TWO_CHARTS);
    assert_eq!(repository.found(""), [IN_API, IN_WEB]);
    assert_eq!(repository.found("api"), [IN_API]);
    assert_eq!(repository.found("web --env prod"), [IN_WEB]);
    for arguments in ["web --env dev", "web --set tls.port=3", "web -f dev.yaml"] {
        assert!(!repository.found(arguments).contains(&IN_WEB.into()), "{arguments}");
    }
    repository.fails("check --env qa", 2, &["there is no environment `qa`"]);

    repository.write("prod.yaml", "tls: [");
    assert_eq!(repository.findings("web")[0]["rule"], "load-error");
    assert_eq!(repository.found("web --env dev"), NONE);
}

#[test]
fn groups_narrow_it() {
    let repository = Scratch::new(&format!(
        "{}-- values/prod/deploy.yaml\nproc_desc: 1\n-- values/dev/global.yaml",
        analysis::rules::EXAMPLE_BASE
    ));
    assert_eq!(repository.found(""), ["error load-error values/prod/deploy.yaml:1"]);
    assert_eq!(repository.found("--env dev"), NONE);
    assert_eq!(repository.found("charts -p values/default"), NONE);
    assert_eq!(repository.found("charts -p values/default,values/prod"), repository.found(""));
}

#[test]
fn each_format_names_the_rule_the_place_and_the_environment() {
    let repository = web(TWO_CHARTS);
    let headline = "cannot read `.Values.tls.port`, because `.Values.tls` is not set (prod only)";
    let [text, sarif, github] = ["text", "sarif", "github"].map(|format| {
        let run = repository.run(&format!("check web --format {format}"));
        assert_eq!((run.status, run.stderr.as_str()), (1, ""));
        run.stdout
    });
    assert_has(
        &text,
        &format!("error[nil-dereference]: {headline}\n --> web/templates/a.yaml:1:6"),
    );
    assert_has(&text, "1 | # {{ .Values.tls.port }}");
    assert_has(
        &github,
        &format!(
            "::error file=web/templates/a.yaml,line=1,col=6,title=nil-dereference::{headline}%0A"
        ),
    );
    let sarif: Json = serde_json::from_str(&sarif).unwrap();
    let result = &sarif["runs"][0]["results"][0];
    assert_eq!([&result["ruleId"], &result["level"]], ["nil-dereference", "error"]);
    assert_eq!(
        result["locations"][0]["physicalLocation"],
        json!({"artifactLocation": {"uri": "web/templates/a.yaml"}, "region": {"startLine": 1, "startColumn": 6, "endLine": 1, "endColumn": 22}})
    );
    assert_eq!(repository.findings("web")[0]["targets"], json!(["prod / web"]));
}

#[test]
fn levels_decide_the_exit_status() {
    let repository = web("-- web/templates/a.yaml\n# {{ div 1 0 }}");
    for (level, statuses) in
        [("error", [1, 1]), ("warning", [0, 1]), ("info", [0, 0]), ("off", [0, 0])]
    {
        repository.write("helm-layers.yaml", format!("rules: {{render-error: {level}}}"));
        assert_eq!(
            ["check", "check --deny-warnings"].map(|line| repository.run(line).status),
            statuses
        );
        let expected =
            (level != "off").then(|| format!("{level} render-error web/templates/a.yaml:1"));
        assert_eq!(repository.found(""), Vec::from_iter(expected));
    }
}

#[test]
fn a_comment_silences_the_rules_that_it_names() {
    let found = |text: &str| web(&format!("-- web/templates/a.yaml\n{text}")).found("");
    assert_eq!(found("{{ div 1 0 }} # helm-layers: ignore render-error for now"), NONE);
    assert_eq!(
        found("{{/* helm-layers: ignore fail-called, render-error */}}\n{{ div 1 0 }}"),
        NONE
    );
    assert_eq!(
        found("# helm-layers: ignore render-eror\n{{ div 1 0 }}"),
        [
            "warning unknown-rule web/templates/a.yaml:1",
            "error render-error web/templates/a.yaml:2"
        ]
    );
}

#[test]
fn a_library_that_nothing_uses_is_parsed() {
    let repository = Scratch::new(
        "-- kit/Chart.yaml\n{apiVersion: v2, name: kit, version: 1.0.0, type: library}\n-- kit/templates/_a.tpl\n{{ end }}",
    );
    assert_eq!(repository.found(""), ["error template-syntax kit/templates/_a.tpl:1"]);
}

#[test]
fn the_users_text_stays_text() {
    let repository =
        web("-- web/templates/a.yaml\n{{ fail \"100%\\n::error::\\x1b[2J\\r\" }} # \x1b[2J");
    for format in ["text", "json", "sarif", "github"] {
        let printed = repository.run(&format!("check --format {format}")).stdout;
        assert_has(&printed, "100%");
        assert!(!printed.contains(['\x1b', '\r']), "{printed:?}");
        assert!(!printed.contains("\n::error::"), "{printed:?}");
    }
    assert_has(&repository.run("check --format github").stdout, "::100%25%0A::error::");
}

#[test]
fn the_data_of_a_secret_is_never_printed() {
    let secret = "-- web/templates/secret.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n";
    let schema = "-- web/values.schema.json\n{\"properties\": {\"word\": {\"pattern\": \"^x\"}}}";
    let word = "-- web/values.yaml\nword: hunter2";
    for (rule, files) in [
        (
            "invalid-manifest",
            "  a: {{ .Values.word }}\n-- web/values.yaml\nword: 'hunter2: x'".into(),
        ),
        ("invalid-manifest", "  a: hunter2: x".into()),
        ("values-schema", format!("  a: {{{{ .Values.word | b64enc }}}}\n{word}\n{schema}")),
        (
            "values-schema",
            format!("  {{{{ if false }}}}a: {{{{ .Values.word }}}}{{{{ end }}}}\n{word}\n{schema}"),
        ),
        (
            "values-schema",
            format!(
                "  a: {{{{ include \"w\" . }}}}\n-- web/templates/_w.tpl\n{{{{ define \"w\" }}}}{{{{ .Values.word }}}}{{{{ end }}}}\n{word}\n{schema}"
            ),
        ),
        ("fail-called", format!("  a: {{{{ fail (print \"weak: \" .Values.word) }}}}\n{word}")),
        ("load-error", format!("  a: {{{{ .Values.word }}}}\n{word}: x")),
    ] {
        let repository = web(&[secret, &files].concat());
        for format in ["text", "json", "sarif", "github"] {
            let run = repository.run(&format!("check --hints --format {format}"));
            assert_has(&run.stdout, rule);
            assert!(!(run.stdout.clone() + &run.stderr).contains("hunter2"), "{}", run.stdout);
        }
    }
    assert_has(
        &web(&format!("-- web/templates/a.yaml\n{word}\n{schema}")).run("check").stdout,
        "word: hunter2",
    );
}

#[test]
fn a_starter_chart_is_clean_though_its_templates_are_not_yaml() {
    let repository = web(r#"-- web/values.yaml
port: 80
annotations: {}
exposed: false
-- web/templates/_names.tpl
{{- define "web.name" -}}
{{ printf "%s-%s" .Release.Name .Chart.Name | trunc 63 }}
{{- end }}
{{- define "web.labels" -}}
app: {{ include "web.name" . }}
{{- end }}
-- web/templates/NOTES.txt
Open: {{ include "web.name" . }}: port {{ .Values.port }}
-- web/templates/service.yaml
apiVersion: v1
kind: Service
metadata:
  name: {{ include "web.name" . }}
  {{- with .Values.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- if .Values.exposed }}
  type: LoadBalancer
  {{- end }}
  selector:
    {{- include "web.labels" . | nindent 4 }}
  ports:
    - port: {{ .Values.port }}
"#);
    assert_eq!(repository.stdout("check --hints"), "nothing found\n");
}

fn groups(files: &str) -> Scratch {
    Scratch::new(&[analysis::rules::EXAMPLE_BASE, files].concat())
}

#[test]
fn a_module_read_that_fails_the_render_is_one_error() {
    let repository = groups(
        "-- values/default/modules/cache.yaml\n{enabled: true, size: 1}\n-- values/dev/modules/cache.yaml\nenabled: false\n-- charts/lobby/a.tpl\n{{ .Values.cache.size }}",
    );
    assert_eq!(repository.found(""), ["error unguarded-module-read charts/lobby/a.tpl:1"]);
    repository.write("helm-layers.yaml", "rules: {unguarded-module-read: off}");
    assert_eq!(repository.found(""), ["error nil-dereference charts/lobby/a.tpl:1"]);
}

#[test]
fn only_the_release_itself_is_said_to_be_missing_from_an_instance() {
    for (read, is_said) in [
        (".Release.Name", true),
        ("$.Capabilities.KubeVersion", true),
        (".Values.Release.name", false),
        (".Values.lastRelease.name", false),
    ] {
        let run = groups(&format!("-- charts/lobby/a.tpl\n{{{{ {read} }}}}")).run("check");
        assert_has(&run.stdout, "nil-dereference");
        assert_eq!(run.stdout.contains("an instance has no release"), is_said, "{read}");
    }
}

/// atdtool 1.0.3 gives each id that is flagged here the `uniq_id` of another address.
#[test]
fn an_id_is_too_wide_where_it_spills_over() {
    let spare = "bus_addr_template: spare:4.world:4.zone:8.function:8.instance:8";
    for (world, first, template, is_flagged) in [
        (255, 254, "", false),
        (256, 1, "", true),
        (1, 255, "", true),
        (1, -1, "", true),
        (44, 1, spare, false),
        (300, 1, spare, true),
    ] {
        let repository = groups("");
        let entry =
            format!("chart_name: lobby, instance_type_id: 1, num: 2, start_ins_id: {first}");
        repository.write(
            "values/default/deploy.yaml",
            format!("world_id: {world}\nzone_id: 1\nproc_desc: [{{{entry}}}]\n{template}"),
        );
        let found = repository.found("").concat();
        assert_eq!(found.contains("id-too-wide"), is_flagged, "{world} {first} {template}");
    }
}

/// atdtool copies UTF-16 as it stands, and of a subchart it writes only `templates/`.
#[test]
fn templates_that_an_instance_does_not_get_are_flagged() {
    let repository = groups(
        "-- charts/lobby/templates/own.tpl\n# {{ 1 }}\n-- charts/lobby/charts/db/Chart.yaml\n{apiVersion: v2, name: db, version: 1.0.0}\n\
        -- charts/lobby/charts/db/cfg/outside.tpl\n# {{ 1 }}\n-- charts/lobby/charts/db/templates/inside.tpl\n# {{ 1 }}",
    );
    for (name, text) in [("wide", "\u{feff}{{ 1 }}"), ("plain", "\u{feff}1")] {
        let bytes = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        repository.write(&format!("charts/lobby/{name}.tpl"), bytes);
    }
    let found = repository.findings("");
    let unwritten = found.iter().filter(|found| found["rule"] == "template-not-written");
    assert_eq!(
        Vec::from_iter(unwritten.map(|found| &found["file"])),
        ["charts/db/cfg/outside", "templates/own", "wide"]
            .map(|name| json!(format!("charts/lobby/{name}.tpl")))
            .each_ref()
    );
}

/// atdtool then finds no `deploy.yaml`, and writes nothing.
#[cfg(unix)]
#[test]
fn a_linked_group_loses_its_deploy_file() {
    let repository = groups(
        "-- shared/README\n-- values/prod -> ../shared\n-- values/prod/deploy.yaml\n{world_id: 2, zone_id: 1, proc_desc: []}",
    );
    assert_eq!(
        repository.found("charts -p values/prod"),
        ["warning linked-group-folder values/prod/deploy.yaml:1"]
    );
}

#[test]
fn a_guessed_environment_is_no_excuse_for_a_fault_of_the_defaults() {
    let repository =
        web("-- web/values-prod.yaml\nstrict: true\n-- web/templates/a.yaml\n# {{ div 1 0 }}\n\
        -- web/templates/b.yaml\n# {{ if .Values.strict }}{{ .Values.tls.port }}{{ end }}\n");
    assert_eq!(
        repository.found("--env prod"),
        [
            "error render-error web/templates/a.yaml:1",
            "warning nil-dereference web/templates/b.yaml:1"
        ]
    );
}

#[test]
fn a_broken_configuration_is_a_finding_in_every_format() {
    let repository = web("-- helm-layers.yaml\nenviroments: {}\n");
    assert_eq!(repository.found(""), ["error load-error helm-layers.yaml:1"]);
}

#[test]
fn a_schema_does_not_ask_again_for_a_value_that_comes_at_deploy_time() {
    let schema = r#"{"properties": {"tag": {"minLength": 1}}, "required": ["tag"]}"#;
    for values in ["tag: ''", "{}"] {
        let repository = web(&format!(
            "-- web/values.yaml\n{values}\n-- web/values.schema.json\n{schema}\n-- web/templates/a.yaml\n# {{{{ required \"\" .Values.tag }}}}\n"
        ));
        assert_eq!(repository.found(""), ["info deploy-time-value web/templates/a.yaml:1"]);
    }
}

#[test]
fn a_helper_with_the_wrong_context_is_not_told_to_guard_it() {
    let helper = "{{ define \"h\" }}{{ .Values.x }}{{ end }}# {{ include \"h\" dict }}";
    let run = web(&format!("-- web/templates/a.yaml\n{helper}\n")).run("check");
    assert_has(&run.stdout, "pass `.` or `$` to the helper");
}

#[test]
fn a_module_in_a_misspelt_folder_is_reported() {
    let repository = Scratch::new(analysis::rules::EXAMPLE_BASE);
    repository.write("values/default/module/cache.yaml", "enabled: true");
    assert_eq!(
        repository.found(""),
        ["warning misplaced-group-file values/default/module/cache.yaml:1"]
    );
}
