//! What Helm does with these flags.

use super::{Flag, apply};
use crate::contest::contenders;
use crate::formats::testing::{as_json, node, source};
use crate::{Dialect, FileId, Node, Result, Step};

fn set(base: &str, flag: Flag, text: &str) -> Result<Node> {
    let (mut values, mut read_file) = (node(base), |path: &str| Ok(format!("<{path}>").into()));
    apply(&mut values, flag, FileId(1), text, Dialect::HELM_4, &mut read_file).map(|()| values)
}

#[track_caller]
fn check(base: &str, flag: Flag, text: &str, json: &str) {
    assert_eq!(as_json(&set(base, flag, text).unwrap()), json, "{text}");
}

#[track_caller]
fn check_fails(text: &str, culprit: &str, words: &str) {
    let problem = set("{}", Flag::Typed, text).expect_err(text);
    assert!(problem.message.starts_with("--set: ") && problem.message.contains(words), "{problem}");
    assert_eq!(&text[problem.span.unwrap().range()], culprit);
}

#[test]
fn each_flag_reads_values_its_own_way() {
    let typed = r#"{"a":[true,null,0,"007",-7,"1.5"],"b":[""]}"#;
    check("{}", Flag::Typed, "a={TRUE,null,0,007,-007,1.5},b={}", typed);
    check("{}", Flag::String, r"a\.b=1\,2,c=", r#"{"a.b":"1,2","c":""}"#);
    check("{}", Flag::File, "a=x,b={y}", r#"{"a":"<x>","b":["<y>"]}"#);
    check("{}", Flag::Literal, r"a,b.c={1,\", r#"{"a,b":{"c":"{1,\\"}}"#);
    check("{}", Flag::Json, r#"a= {"b":1} ,c=,d[0]=2"#, r#"{"a":{"b":1},"c":null,"d":[2]}"#);
    check("a: {b: 1}", Flag::Json, r#" {"a":{"c":null}}"#, r#"{"a":{"b":1,"c":null}}"#);
}

#[test]
fn lists_are_edited_in_place_and_padded() {
    check("l: [1, 2]", Flag::Typed, "l[0].k=x,l[3][1]=y", r#"{"l":[{"k":"x"},2,null,[null,"y"]]}"#);
}

#[test]
fn an_argument_that_ends_early_stores_no_new_element() {
    check("{}", Flag::Typed, "a[0].k=", r#"{"a":[]}"#);
    check("a: [1]", Flag::Typed, "a[0].k=", r#"{"a":[{"k":""}]}"#);
    check("{}", Flag::Typed, "a[0]=", r#"{"a":[""]}"#);
    check("{}", Flag::Typed, "=x,a.", "{}");
}

#[test]
fn what_a_flag_replaces_stays_in_the_history() {
    let (text, path) = ("x=1,a.b=22", [Step::Key("a".into()), Step::Key("b".into())]);
    let values = set("a: {b: 1}", Flag::Typed, text).unwrap();
    let found = contenders(&values, &path);
    assert_eq!(source(text, found[0].node), ("b", "22"));
    assert_eq!(found[1].node.origin.file(), FileId(0));
}

#[test]
fn errors_name_the_flag_and_point_into_it() {
    check_fails("a=1,b.c", "b.c", "has no value");
    check_fails("a={1,2", "{1,2", "never closed");
    check_fails("a=null,a.b=1", "a", "`a` is already null, not a map");
    check_fails("a[-1]=1", "[-1]", "negative");
    check_fails("a[x]=1", "[x]", "not a list index");
    check_fails("a[0]x=1", "x", "after a list index");
    check_fails("a[65537]=1", "[65537]", "limit");
    check_fails("a.=1", "a", "missing");
    check_fails(&("a.".repeat(31) + "a=1"), &"a.".repeat(31), "at most 30");
}
