use values::{Dialect, FileId};

use crate::Template;
use crate::syntax::Item;
use crate::testing::{check, check_fails, render};

#[test]
fn blocks_branch_and_loop() {
    check(
        "{{ range $i := 5 }}{{ if eq $i 1 }}{{ continue }}{{ else if eq $i 3 }}{{ break }}{{ end }}{{ . }}{{ end }}",
        "02",
    );
    check("a {{- with 0 }}x{{ else with 2 }}{{ . }}{{ end -}} \n b", "a2b");
    check("{{ $x := 1 }}{{ if true }}{{ $x = 2 }}{{ $x := 3 }}{{ end }}{{ $x }}", "2");
}

#[test]
fn the_two_nils_differ() {
    check("[{{ (.a).b.c }}]", "[]");
    check_fails("{{ .a.b }}", "cannot read `.a.b`, because `.a` is not set");
}

#[test]
fn an_error_lists_the_calls_that_led_to_it() {
    let source = r#"{{ define "a" }}{{ include "b" . }}{{ end }}{{ define "b" }}{{ fail "no" }}{{ end }}{{ tpl "{{ include \"a\" . }}" . }}"#;
    let problem = render(source).unwrap_err();
    assert_eq!(&source[problem.span.unwrap().range()], r#"fail "no""#);
    let chain: Vec<&str> =
        problem.related.iter().map(|(span, _)| &source[span.range()][..3]).collect();
    assert_eq!(chain, ["inc", "tpl"]);
    assert_eq!(problem.notes, [r#"in line 1 of the text given to `tpl`: {{ include "a" . }}"#]);
}

#[test]
fn endless_work_is_refused() {
    check_fails(
        r#"{{ define "a" }}{{ include "a" . }}{{ end }}{{ template "a" }}"#,
        "includes itself deeper than the limit of 1000",
    );
    check_fails(
        r#"{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}"#,
        "limit of 5000",
    );
    check_fails(&format!("{{{{ {} }}}}", "(".repeat(200_000)), "limit of 1000");
    check_fails(&"{{ if 1 }}".repeat(200_000), "limit of 1000");
}

#[test]
fn parsing_goes_on_after_an_error() {
    let source = "{{ .Values. }} {{ nope 1 }} {{ .a \nb: {{ if .c }}";
    let template = Template::parse(FileId(0), source.into());
    let messages: Vec<String> =
        template.problems(Dialect::HELM_4).iter().map(ToString::to_string).collect();
    let expected = [
        "a field's name must start with a letter",
        "unknown function `nope`",
        "this action is never closed",
        "this `if` has no `end`",
    ];
    assert_eq!(messages, expected);
    let Item::Action(_, pipeline) = &template.body[0] else { panic!("an action comes first") };
    let fields: Vec<String> =
        pipeline.commands[0][0].fields.iter().map(|field| field.text.to_string()).collect();
    assert_eq!(fields, ["Values", ""]);
}
