//! Input that would take all time or memory is refused with its file and the limit.

use crate::WEB;
use crate::scratch::Scratch;

const TEMPLATE: &str = "web/templates/a.yaml";

#[track_caller]
fn check(files: &str, words: &[&str]) {
    Scratch::new(&[WEB, files].concat()).fails("render preview web", 1, words);
}

#[test]
fn work_is_bounded_however_it_is_spread() {
    let big = r#"{{ $s := repeat 20000000 "x" }}"#;
    for template in [
        "{{ range 100000 }}{{ $_ := until 1000000 }}{{ end }}",
        "{{ $l := until 1000000 }}{{ range 100000 }}{{ $l = append $l 1 }}{{ end }}",
        &format!(
            "{big}{{{{ $l := list }}}}{{{{ range 1000 }}}}{{{{ $l = append $l (print $s .) }}}}{{{{ end }}}}"
        ),
        "{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}",
        // These three swallow their errors.
        "{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}",
        "{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toYaml $l }}",
        "{{ $m := dict }}{{ range 99 }}{{ $m = dict `a` $m `b` $m }}{{ end }}{{ toToml $m }}",
    ] {
        check(&format!("-- {TEMPLATE}\n{template}"), &[TEMPLATE, "million units of work"]);
    }
    check(
        &format!("-- {TEMPLATE}\n{{{{ repeat 9000000000 `x` }}}}"),
        &[TEMPLATE, "limit of 128 MiB"],
    );
}

#[test]
fn keys_are_counted_before_any_is_made() {
    for call in ["genPrivateKey `rsa`", "bcrypt `a`", "derivePassword 1 `long` `a` `b` `c`"] {
        let files =
            format!("-- {TEMPLATE}\n{{{{ range 1001 }}}}{{{{ $_ := {call} }}}}{{{{ end }}}}");
        check(&files, &[TEMPLATE, "limit of 1000 keys"]);
        let found = Scratch::new(&[WEB, &files].concat()).run("check").stdout;
        crate::assert_has(&found, "limit of 1000 keys");
    }
}

#[test]
fn no_stand_in_of_the_count_reaches_the_output() {
    let files = format!(
        "{WEB}-- {TEMPLATE}\n# {{{{ set .Values `runs` (add1 .Values.runs) | pluck `runs` }}}} {{{{ bcrypt `a` }}}}"
    );
    let printed = Scratch::new(&files).stdout("render preview web");
    crate::assert_has(&printed, "# [1] $2a$10$");
    assert!(!printed.contains("StandIn"), "{printed}");

    let endless = "-- web/templates/0.yaml\n{{ range 1000 }}{{ $_ := bcrypt `b` }}{{ end }}";
    let failed = Scratch::new(&format!("{files}\n{endless}")).run("render preview web --debug");
    crate::assert_has(&failed.stderr, "limit of 1000 keys");
    assert!(!failed.stdout.contains("StandIn"), "{}", failed.stdout);
}

#[test]
fn values_that_a_loop_nests_are_freed_without_overflow() {
    let nested =
        "{{ $v := list }}{{ range 200000 }}{{ $v = list (dict `a` $v) }}{{ end }}# {{ len $v }}";
    let printed =
        Scratch::new(&format!("{WEB}-- {TEMPLATE}\n{nested}")).stdout("render preview web");
    crate::assert_has(&printed, "# 1");
}

#[test]
fn aliases_may_not_multiply_values_or_bytes() {
    let level = |at: usize| format!("a{}: &a{0} [{}]\n", at + 1, format!("*a{at},").repeat(9));
    let laughs: String = (0..12).map(level).collect();
    check(&format!("-- web/values.yaml\na0: &a0 x\n{laughs}"), &["web/values.yaml", "limit"]);
    let copies =
        format!("-- web/values.yaml\na: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(200));
    check(&copies, &["web/values.yaml", "limit of 128 MiB"]);
    check(
        &format!("-- web/values.yaml\na: {}", "[".repeat(200_000)),
        &["web/values.yaml", "limit of 500"],
    );
}

#[test]
fn a_schema_s_references_may_not_multiply() {
    let level = |at: usize| {
        let next = format!(r##"{{"$ref": "#/definitions/a{}"}}"##, at + 1);
        format!(r#""a{at}": {{"allOf": [{next}, {next}]}},"#)
    };
    let levels: String = (0..60).map(level).collect();
    let schema =
        format!(r##"{{"$ref": "#/definitions/a0", "definitions": {{{levels} "a60": {{}}}}}}"##);
    check(
        &format!("-- web/values.schema.json\n{schema}"),
        &["web/values.schema.json", "limit of 2000000 checks"],
    );
}

#[test]
fn subcharts_may_not_multiply_through_aliases() {
    let aliases: String =
        (0..8).map(|at| format!("{{name: c, version: 1.0.0, alias: a{at}}},")).collect();
    let chart = |depth: usize| {
        let dependencies = if depth < 11 { &aliases[..] } else { "" };
        let folder = "charts/c/".repeat(depth);
        format!(
            "-- web/{folder}Chart.yaml\n{{apiVersion: v2, name: c, version: 1.0.0, dependencies: [{dependencies}]}}\n"
        )
    };
    check(&(0..12).map(chart).collect::<String>(), &["Chart.yaml", "limit of 20000 copies"]);
}

#[test]
#[cfg(unix)]
fn links_may_not_multiply_files_or_run_in_a_circle() {
    let level = |at: usize| format!("-- {at}/a -> ../{0}\n-- {at}/b -> ../{0}\n", at + 1);
    let files: String = (0..200).map(|at| format!("-- 30/{at}\n")).collect();
    let links: String = (0..30).map(level).collect();
    check(&format!("{links}{files}-- web/files -> ../0"), &["web/files", "limit of 100000 files"]);
    check("-- web/templates/up -> ..", &["web/templates/up", "in a circle"]);
}

#[test]
fn a_huge_file_that_nothing_names_is_not_searched() {
    let broken = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: [\n";
    let findings = |padding: usize| {
        let files = format!("{WEB}-- dump.yaml\n{broken}#{}", "x".repeat(padding));
        Scratch::new(&files).run("check").stdout
    };
    crate::assert_has(&findings(1), "dump.yaml");
    assert!(!findings(16 << 20).contains("dump.yaml"));
}

#[test]
fn no_search_or_lookup_takes_the_square_of_its_input() {
    let overshooting = "{{ regexFindAll `a.*b|a` (repeat 300000 `a`) -1 | len }}";
    check(&format!("-- {TEMPLATE}\n{overshooting}"), &[TEMPLATE, "million units of work"]);
    let declarations: String = (0..1001).map(|at| format!("{{{{ $v{at} := 1 }}}}")).collect();
    check(&format!("-- {TEMPLATE}\n{declarations}"), &[TEMPLATE, "limit of 1000"]);

    let usual = "# {{ regexSplit `( *,)+` (repeat 100000 `ab ,`) -1 | len }}";
    let files = format!("{WEB}-- {TEMPLATE}\n{}{usual}", "{{ $_ := 1 }}".repeat(2000));
    crate::assert_has(&Scratch::new(&files).stdout("render preview web"), "# 100001");
}

#[test]
fn documents_and_patterns_are_counted() {
    let documents = "{{ repeat 100001 \"a: 1\\n---\\n\" }}";
    check(&format!("-- {TEMPLATE}\n{documents}"), &[TEMPLATE, "limit of 100000"]);
    let schema = r#"{"properties": {"a": {"pattern": "\\pL{900}\\pL{900}"}}}"#;
    check(&format!("-- web/values.schema.json\n{schema}"), &["values.schema.json", "limit of"]);
}
