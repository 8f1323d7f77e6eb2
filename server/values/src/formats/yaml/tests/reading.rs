//! Reading: meaning, origins and errors.

use crate::contest::contenders;
use crate::formats::testing::{CHART, FILE, as_json, node, source};
use crate::formats::yaml::{self, Numbers, Reading};
use crate::{Content, MAX_DEPTH, Node, Problem, Route, Step};

const HELM_4: Reading = Reading { merges_documents: true, ..CHART };
const GROUP: Reading = Reading { numbers: Numbers::Json, refuses_duplicates: true, ..CHART };

#[track_caller]
fn check(text: &str, json: &str) {
    assert_eq!(as_json(&node(text)), json, "{text}");
}

fn values(text: &str, reading: Reading) -> Node {
    yaml::read_values(FILE, text.as_bytes(), reading).unwrap()
}

#[track_caller]
fn check_fails(text: &str, reading: Reading, culprit: &str, words: &str) -> Problem {
    let problem = yaml::read_values(FILE, text.as_bytes(), reading).expect_err(text);
    let advice = format!("{problem}: {}", problem.help.as_deref().unwrap_or_default());
    assert!(advice.contains(words), "{text}: {advice}");
    assert_eq!(&text[problem.span.unwrap().range()], culprit, "{text}: {advice}");
    problem
}

fn at<'a>(root: &'a Node, path: &str) -> &'a Node {
    path.split('.').fold(root, |node, key| node.get(key).unwrap())
}

#[test]
fn a_no_break_space_is_named_as_the_cause() {
    check_fails("a:\u{a0}1\n\nb: 2\n", CHART, "\u{a0}", "no-break space");
    check_fails("a: 1\nb:\u{a0}2\nc: 3\n", CHART, "\u{a0}", "no-break space");
}

#[test]
fn plain_scalars_follow_yaml_1_1() {
    check("[y, Off, oN, ~, 'no']", r#"[true,false,"oN",null,"no"]"#);
    check("[0755, 089, 0x1F, 0o17, 0b-11, 1_0, 1e3, .5, +1]", "[493,89,31,15,-3,10,1000,0.5,1]");
    check(
        "[12:30, 2001-01-01, 1e999, -inf, ._5]",
        r#"["12:30","2001-01-01","1e999","-inf","._5"]"#,
    );
}

#[test]
fn keys_resolve_and_then_become_text() {
    let keys = "{on: a, 0x1F: b, 3.14159265: c, .inf: d}";
    check(keys, r#"{".inf":"d","3.1415927":"c","31":"b","true":"a"}"#);
}

#[test]
fn standard_tags_convert_and_others_leave_text() {
    check("[!!str 1, !!int '2', !!float 3, !!binary aGk=, !x 4, ! 5]", r#"["1",2,3,"hi","4","5"]"#);
    check_fails("a: !!int x", CHART, "x", "does not fit its tag `!!int`");
}

#[test]
fn numbers_take_the_type_of_the_reading() {
    let text = "a: [1.50, 18446744073709551615]";
    assert_eq!(as_json(&values(text, CHART)), r#"{"a":[1.5,18446744073709552000]}"#);
    assert_eq!(as_json(&values(text, GROUP)), r#"{"a":[1.5,18446744073709551615]}"#);
    assert!(
        matches!(at(&values("a: 2.0", GROUP), "a").content, Content::Number(ref n) if n == "2")
    );
    let exact = values("a: 2", Reading { numbers: Numbers::Exact, ..CHART });
    assert!(matches!(at(&exact, "a").content, Content::Int(_)));
}

#[test]
fn helm_takes_what_libyaml_refuses() {
    let text = r#"{a: "it\'s \\ \'", b:, c: [d:], e: f}"#;
    check(text, r#"{"a":"it's \\ '","b:":null,"c":["d:"],"e":"f"}"#);
    assert_eq!(source(text, at(&node(text), "a")).1, r#""it\'s \\ \'""#);
    assert_eq!(source(text, at(&node(text), "e")), ("e", "f"));
}

#[test]
fn a_tag_may_hold_brackets_and_commas() {
    check("a: !x[1],y!\nb: [!x, c]", r#"{"a":"","b":["c"]}"#);
}

#[test]
fn a_byte_order_mark_inside_the_text_is_a_character() {
    check("\u{feff}a: 1\n\u{feff}b: 2", "{\"a\":1,\"\u{feff}b\":2}");
}

#[test]
fn helm_refuses_what_libyaml_takes() {
    check_fails("%YAML 1.2\n---\n", CHART, "%", "only YAML 1.1");
    check_fails("a: [b?c]", CHART, "?", "in quotes");
    check_fails(r#"a: "b\/""#, CHART, "\\", "unknown escape");
}

#[test]
fn a_merge_key_applies_where_it_stands() {
    check("{a: 1, b: 1, <<: [{a: 2}, {a: 3, b: 3, c: 3}], c: 4}", r#"{"a":2,"b":3,"c":4}"#);
    check("'<<': {a: <<}", r#"{"<<":{"a":"<<"}}"#);
    check_fails("l: &l [{a: 1}]\n<<: *l", CHART, "*l", "cannot merge a list");
}

#[test]
fn origins_cover_the_content_and_nothing_else() {
    let text = "é: &x !!map # c\n  b: |\n    t\n\n  l:\n  - &y 1\n  - {}\n\n# end\nz:\n";
    let root = node(text);
    assert_eq!(source(text, at(&root, "é")), ("é", "b: |\n    t\n\n  l:\n  - &y 1\n  - {}"));
    assert_eq!(source(text, at(&root, "é.b")), ("b", "|\n    t"));
    assert_eq!(source(text, at(&root, "é.l")), ("l", "- &y 1\n  - {}"));
    assert_eq!(source(text, &at(&root, "é.l").as_list().unwrap()[0]), ("1", "1"));
    assert_eq!(source(text, at(&root, "z")), ("z", ""));
}

#[test]
fn copies_know_their_route() {
    let text = "a: &a {m: {k: 1}}\nb: *a\nc: {<<: *a}";
    let root = node(text);
    assert_eq!(source(text, at(&root, "b")), ("b", "{m: {k: 1}}"));
    let routes = ["a.m.k", "b.m.k", "c.m.k"].map(|path| at(&root, path).origin.route);
    assert_eq!(routes, [Route::Direct, Route::Alias(21), Route::MergeKey(32)]);
}

#[test]
fn an_overridden_key_stays_in_the_history() {
    let text = "a: 1\n<<: {a: 2}\n---\na: 3";
    let root = values(text, HELM_4);
    let found = contenders(&root, &[Step::Key("a".into())]);
    let found: Vec<_> = found.iter().map(|contender| source(text, contender.node).1).collect();
    assert_eq!(found, ["3", "2", "1"]);
}

#[test]
fn helm_4_merges_documents_line_by_line() {
    let text = "---\na: {b: 1}\r\n--- # next\r\n---\na: {c: ~}\nd: |\r\r\n  x";
    assert_eq!(as_json(&values(text, HELM_4)), r#"{"a":{"b":1,"c":null},"d":"x\n"}"#);
    assert_eq!(source(text, at(&values(text, HELM_4), "d")), ("d", "|\r\r\n  x"));
    assert_eq!(as_json(&values(text, CHART)), r#"{"a":{"b":1}}"#);
    check_fails("a: [", HELM_4, "", "expected a value");
    check_fails("a: 1\n--- {b: 2}\n", HELM_4, "--- {b: 2}", "separator");
}

#[test]
fn a_values_file_is_a_map() {
    for text in ["", "# only\n", "~", "---\n"] {
        assert_eq!([CHART, HELM_4].map(|reading| as_json(&values(text, reading))), ["{}", "{}"]);
    }
    check_fails("- a\n", CHART, "- a", "not a list");
}

#[test]
fn byte_order_marks_are_decoded() {
    let texts = [&b"\xef\xbb\xbfa"[..], b"\xff\xfea\0", b"\xfe\xff\0a", b"a"];
    assert!(texts.iter().all(|text| *yaml::decode(text) == *b"a"));
}

#[test]
fn usual_slips_get_a_next_step() {
    check_fails("a:\n\tb: 1", CHART, "\t", "indent with spaces");
    check_fails("a: {{ .b }}", CHART, "{ .b }", "put a template in quotes");
    check_fails("a: {{ .b }}-c", CHART, "-", "put a template in quotes");
    check_fails("a: b: c", CHART, ":", "quote text");
    check_fails("a: 'b\n", CHART, "'", "never closed");
    check_fails("a: *b", CHART, "*b", "unknown anchor `b`");
    check_fails("a: &a [*a]", CHART, "*a", "contains itself");
    check_fails("~: 1", CHART, "~", "cannot be null");
    check_fails("a: [.inf]", CHART, ".inf", "in quotes");
    let twice = check_fails("a: 1\n'a': 2", GROUP, "'a'", "`a` is set twice");
    assert_eq!(twice.related[0].0.range(), 0..1);
    let broken = yaml::read(FILE, b"a: 1 # \xff", CHART).unwrap_err();
    assert_eq!((&*broken.message, broken.span.unwrap().start), ("the text is not valid UTF-8", 7));
}

#[test]
fn an_overridden_infinity_does_no_harm() {
    check("a: .inf\na: 1", r#"{"a":1}"#);
}

#[test]
fn nesting_and_aliases_are_bounded() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    check(&nested(MAX_DEPTH), &nested(MAX_DEPTH));
    check_fails(&"[".repeat(200_000), CHART, "[", "nested more than");
    check_fails(&format!("a: &a {}\nb: [[*a]]", nested(MAX_DEPTH - 1)), CHART, "*a", "nested more");
    let level = |n: usize| format!("l{n}: &l{n} [{}]\n", format!("*l{},", n - 1).repeat(9));
    let bomb = format!("l0: &l0 x\n{}", (1..20).map(level).collect::<String>());
    check_fails(&bomb, CHART, "*l3", "too many values");
}

#[test]
fn a_manifest_is_checked_whole_but_built_in_part() {
    let head = |text: &str| yaml::check_manifest(text.as_bytes()).map(|node| as_json(&node));
    let text = "spec: {x: &m {name: a}}\nmetadata: *m\n<<: {Kind: K, data: 1}";
    assert_eq!(head(text).unwrap(), r#"{"Kind":"K","metadata":{"name":"a"}}"#);
    assert_eq!(head("[a]").unwrap(), r#"["a"]"#);
    for text in ["spec: [.nan]", "spec: {~: 1}", "spec: [!!int a]", "spec: {<<: 1}"] {
        assert_eq!(
            head(text).unwrap_err().message,
            yaml::read(FILE, text.as_bytes(), CHART).unwrap_err().message
        );
    }
}
