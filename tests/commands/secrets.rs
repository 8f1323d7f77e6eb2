//! No diagnostic shows a Secret's data, in any format of `check` or in the editor.

use std::path::PathBuf;
use std::sync::Arc;

use analysis::{Settings, Snapshot};
use chart::Sources;
use chart::sources::{Change, NoDisk};

use crate::scratch::Scratch;
use crate::{WEB, assert_has};

const SECRET: &str = "-- web/templates/secret.yaml\napiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n";
/// Puts `word` into a Secret.
const DATA: &str = "  a: {{ .Values.word | quote }}\n";
const WORD: &str = "-- web/values.yaml\nword: hunter2\n";
const SCHEMA: &str =
    "-- web/values.schema.json\n{\"properties\": {\"word\": {\"pattern\": \"^x\"}}}\n";

/// The words of the diagnostics, with all files open.
fn in_editor(files: &str) -> String {
    let root = PathBuf::from("/repo");
    let files = format!("\n{files}");
    let files = files.split("\n-- ").skip(1).map(|file| file.split_once('\n').unwrap());
    let open: Vec<_> = files.clone().map(|(name, _)| root.join(name)).collect();
    let edits =
        files.map(|(name, text)| Change::Edited(root.join(name), format!("{text}\n").into()));
    let sources = Sources::new(Arc::new(NoDisk), root.clone()).updated(edits.collect::<Vec<_>>());
    let snapshot = Snapshot::new(sources, vec![root], Settings::default());
    let early = open.iter().flat_map(|path| analysis::without_rendering(&snapshot, path));
    let words = |found: analysis::Diagnostic| {
        let (problem, title) = (&found.problem, found.fix.as_ref().map(|fix| &fix.title));
        let labels = Vec::from_iter(problem.related.iter().map(|(_, label)| label));
        format!("{} {:?}\n", found.headline(), (&problem.notes, &problem.help, labels, title))
    };
    early.chain(analysis::diagnostics(&snapshot, &Default::default(), &open)).map(words).collect()
}

#[track_caller]
fn check(files: &[&str], shown: &str, withheld: &str) {
    let files = [WEB, &files.concat()].concat();
    let repository = Scratch::new(&files);
    let formats = ["text", "json", "sarif", "github"].map(|format| {
        let run = repository.run(&format!("check --hints --format {format}"));
        run.stdout + &run.stderr
    });
    for printed in formats.into_iter().chain([in_editor(&files)]) {
        assert_has(&printed, shown);
        assert!(!printed.contains(withheld), "{files}\n{printed}");
    }
}

fn other(text: &str) -> String {
    format!("-- web/templates/a.yaml\n{text}\n")
}

#[test]
fn a_secret_is_hidden_whatever_a_template_makes_of_it() {
    for (made, withheld) in [
        ("b64enc .Values.word", "aHVudGVy"),
        ("trunc 4 .Values.word", "hunt"),
        ("upper .Values.word", "HUNTER"),
        (".Values.word | splitList \"n\" | last", "ter2"),
        (".Values.word | splitList \"n\" | join \"-\"", "ter2"),
        ("replace \"X\" (upper .Values.word) \"X\"", "HUNTER"),
        ("regexReplaceAll \"X\" \"X\" (upper .Values.word)", "HUNTER"),
        ("printf (upper .Values.word)", "HUNTER"),
        ("printf \"%x\" .Values.word", "68756e74"),
        ("toJson .Values | upper", "HUNTER"),
        ("toYaml .Values | upper", "HUNTER"),
        ("print .Values | upper", "HUNTER"),
        ("print . | upper", "HUNTER"),
        ("toString . | upper", "HUNTER"),
        ("printf \"%v\" (dict \"root\" .) | upper", "HUNTER"),
        ("tpl \"{{ . }}\" . | upper", "HUNTER"),
        ("toJson . | upper", "HUNTER"),
        ("dict .Values.word 1 | keys | first | upper", "HUNTER"),
        ("dict \"a\" .Values.word | values | toString | upper", "HUNTER"),
        ("tpl \"{{ upper .Values.word }}\" .", "HUNTER"),
    ] {
        let fails = other(&format!("{{{{ fail (print \"weak: \" ({made})) }}}}"));
        check(&[SECRET, DATA, WORD, &fails], "weak: ", withheld);
    }
    let fails = "  a: {{ fail (b64enc .Values.word) }}\n";
    check(&[SECRET, fails, WORD], "<hidden>", "aHVudGVy");
    let requires = other("# {{ required (print \"for \" (upper .Values.word)) .Values.host }}");
    check(&[SECRET, DATA, WORD, &requires], "for <hidden>", "HUNTER");
}

#[test]
fn a_short_secret_is_hidden_and_the_other_words_stay() {
    let values = "-- web/values.yaml\nword: zq\nuser: ann\n";
    let fails = other("{{ fail (printf \"%s has %s!\" .Values.user .Values.word) }}");
    check(&[SECRET, DATA, values, &fails], "ann has <hidden>!", "zq");
}

#[test]
fn a_function_does_not_repeat_a_secret() {
    let fails = other("{{ semver (upper .Values.word) }}");
    check(&[SECRET, DATA, WORD, &fails], "`semver`: <hidden>", "HUNTER");
    let compares = other("{{ eq .Values.word 1 }}");
    check(&[SECRET, DATA, WORD, &compares], "cannot compare string with int", "hunter2");
    let renders = other("{{ tpl (b64dec .Values.word) . }}");
    let values = "-- web/values.yaml\nword: YXt7aHVudGVyMn19\n";
    check(&[SECRET, DATA, values, &renders], "unknown function `<hidden>`", "hunter2");
}

#[test]
fn a_secret_is_followed_through_code_that_does_not_run() {
    let helpers = r#"-- web/templates/_h.tpl
{{ define "outer" }}{{ include "inner" (dict "root" .) }}{{ end }}
{{ define "inner" }}{{ .root.Values.word | b64enc }}{{ end }}
{{ define "named" }}{{ index .root.Values (last (splitList "." .key)) }}{{ end }}
-- web/files/a.conf
{{ .Values.word }}
"#;
    let values = "-- web/values.yaml\nword: hunter2\ntext: '{{ .Values.word }}'\n";
    for (before, data) in [
        ("", "include \"outer\" ."),
        ("", "template \"outer\" ."),
        ("{{ $made := include \"outer\" . }}", "$made"),
        ("{{ $made := dict }}{{ $_ := set $made \"a\" (b64enc .Values.word) }}", "$made.a"),
        ("", "tpl .Values.text ."),
        ("", "tpl (.Files.Get \"files/a.conf\") ."),
    ] {
        let secret =
            SECRET.replace("apiVersion", &format!("{{{{ if false }}}}{before}\napiVersion"));
        let data = format!("  a: {{{{ {data} }}}}\n{{{{ end }}}}\n");
        check(&[&secret, &data, helpers, values, SCHEMA], "does not fit", "hunter2");
    }
    let secret =
        SECRET.replace("apiVersion", "{{ with and false (b64enc .Values.word) }}\napiVersion");
    check(&[&secret, "  a: {{ . }}\n{{ end }}\n", WORD, SCHEMA], "does not fit", "hunter2");

    let by_name = "  {{ if false }}a: {{ include \"named\" (dict \"root\" . \"key\" \"db.word\") }}{{ end }}\n";
    let nested = "-- web/values.yaml\ndb: {word: hunter2}\n";
    let fails = other("{{ fail (print \"weak: \" .Values.db.word) }}");
    check(&[SECRET, by_name, helpers, nested, &fails], "weak: <hidden>", "hunter2");
}

#[test]
fn what_only_decides_or_shares_a_helper_is_shown() {
    let data = "  {{ if .Values.mode }}a: {{ include \"h\" .Values.word }}{{ end }}\n";
    let helper = "-- web/templates/_h.tpl\n{{ define \"h\" }}{{ . }}{{ end }}\n";
    let values = "-- web/values.yaml\nword: hunter2\nmode: strict\n";
    let fails = other("{{ fail (print (include \"h\" .Values.mode) \" \" .Values.word) }}");
    check(&[SECRET, data, helper, values, &fails], "strict <hidden>", "hunter2");
}

#[test]
fn a_configuration_that_does_not_load_shows_no_values() {
    for (set, shown) in [
        ("set: {word: hunter2", "expected `,`"),
        ("set: {word: *hunter2}", "unknown anchor"),
        ("sett: {word: hunter2}", "unknown key `sett`"),
        ("set:\n      - word=hunter2", "`set` must be"),
        ("set: {'a[0]': hunter2}", "cannot set"),
    ] {
        let config = format!("-- helm-layers.yaml\nenvironments:\n  dev:\n    {set}\n");
        check(&[SECRET, DATA, &config], shown, "hunter2");
    }
}

#[test]
fn a_parser_does_not_quote_a_piece_of_a_secret() {
    for (value, shown) in [("*hunter2", "unknown anchor"), ("!!int hunter2", "does not fit")] {
        let values = format!("-- web/values.yaml\nword: {value}\n");
        check(&[SECRET, DATA, &values], shown, "hunter2");
    }
    let values = "-- web/values.yaml\nword: 'a{{hunter2}}'\n";
    check(&[SECRET, "  a: {{ tpl .Values.word . }}\n", values], "unknown function", "hunter2");
    check(&[SECRET, "  a: *hunter2\n"], "unknown anchor", "hunter2");
    let starred = "-- web/values.yaml\nword: '*hunter2'\n";
    check(&[SECRET, "  a: {{ .Values.word }}\n", starred], "unknown anchor", "hunter2");
}

#[test]
fn a_manifest_is_quoted_without_what_was_made_of_a_secret() {
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ";
    let name = other(&format!("{map}{{{{ upper .Values.word }}}}"));
    check(&[SECRET, DATA, WORD, &name], "name", "HUNTER");
    let broken = other(&format!("{map}{{{{ upper .Values.word }}}}: x"));
    check(&[SECRET, DATA, WORD, &broken], "valid manifest", "HUNTER");
    let plain = SECRET.replace("stringData", "data");
    check(&[&plain, "  a: hunter2!\n"], "base64", "hunter2");
}

#[test]
fn a_snippet_ends_before_a_secret() {
    check(&[SECRET, "  a: {{ .Values.b.c }}:hunter2\n"], "`.Values.b.c`", "hunter2");
    let helper = "-- web/templates/_h.tpl\n{{ define \"h\" }}{{ .Values.b.c | default \"hunter2\" }}{{ end }}\n";
    check(&[SECRET, "  a: {{ include \"h\" . }}\n", helper], "`.Values.b.c`", "hunter2");
    let misspelt =
        "-- web/values.yaml\ndb: {password: a}\n-- web/values-eu.yaml\ndb: {pasword: hunter2}\n";
    check(&[SECRET, "  a: {{ .Values.db.password }}\n", misspelt], "pasword", "hunter2");
    let anchored = "-- web/values.yaml\nspare: &it hunter2\nword: *it\n";
    check(&[SECRET, DATA, anchored, SCHEMA], "does not fit", "hunter2");
    check(&[SECRET, DATA, "-- web/values.yaml\nword: 071717\n"], "octal", "71717");
}

#[test]
fn a_key_keeps_its_name_when_a_secret_is_spelled_the_same() {
    let values = "-- web/values.yaml\nword: colour\n-- web/values-eu.yaml\ncolour: red\n";
    check(&[SECRET, DATA, values], "nothing reads `colour`", "<hidden>");
}

#[test]
fn a_read_in_a_secret_s_own_template_is_named() {
    let values = "-- web/values.yaml\nword: 'hunter2{{ .Values.b.c }}'\n";
    check(
        &[SECRET, "  a: {{ tpl .Values.word . }}\n", values],
        "cannot read `.Values.b.c`",
        "hunter2",
    );
}

#[test]
fn a_secret_in_a_comment_hides_nothing_beyond_it() {
    let values = "-- web/values.yaml\n# kind: Secret\n# data:\n#   a: b\ndata: 1\nunread: plain\n";
    let printed =
        Scratch::new(&[WEB, values, "-- web/templates/a.yaml\n# {{ .Values.data }}"].concat())
            .run("check --hints")
            .stdout;
    assert_has(&printed, "unread: plain");
}

#[test]
fn a_flag_and_a_silencing_comment_are_no_misspelt_secrets() {
    let values =
        "-- web/values.yaml\nhelm-layer: hunter2\nhelm-layerz: true\n# helm-layers: ignore typo\n";
    let data = "  a: {{ index .Values `helm-layer` }}\n";
    let printed = Scratch::new(&[WEB, values, SECRET, data].concat()).run("check --hints").stdout;
    assert_has(&printed, "helm-layerz: true");
    assert_has(&printed, "there is no rule `typo`");
}
