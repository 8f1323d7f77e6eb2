//! Writing: layout, quoting, order and tracing.

use crate::formats::testing::{attributions, value, written};
use crate::formats::yaml::{write, write_pretty};
use crate::{Data, List, ListType, Map, Value};

#[track_caller]
fn check(value: impl Into<Value>, standard: &str, pretty: &str) {
    let value = value.into();
    assert_eq!(written(write, &value).unwrap(), format!("{standard}\n"));
    assert_eq!(written(write_pretty, &value).unwrap(), format!("{pretty}\n"));
}

#[track_caller]
fn check_both(value: impl Into<Value>, expected: &str) {
    check(value, expected, expected);
}

#[test]
fn only_pretty_indents_lists() {
    check(
        value("a: [[1, 2], {b: {}, c: []}]"),
        "a:\n- - 1\n  - 2\n- b: {}\n  c: []",
        "a:\n  - - 1\n    - 2\n  - b: {}\n    c: []",
    );
}

#[test]
fn text_is_quoted_where_it_would_read_as_something_else() {
    for text in ["80:80", "-a", "a#b", "<<", "中文", "1.2.3"] {
        check_both(text, text);
    }
    for text in ["", "y", "1_000", "8080:22", "2001-1-1", ".inf"] {
        check_both(text, &format!("\"{text}\""));
    }
    for text in ["-", "a: b", "a #b", "*", " a", "a:", "---a"] {
        check_both(text, &format!("'{text}'"));
    }
    check_both("'", "''''");
    check_both("😀\t\x01", r#""\U0001F600\t\x01""#);
}

#[test]
fn lines_make_a_block_unless_it_would_lose_something() {
    check_both("a\n\nb", "|-\n  a\n\n  b");
    check_both(" a\n\n", "|2+\n   a\n");
    check_both("\na", "|2-\n\n  a");
    check_both("a \nb", r#""a \nb""#);
    check("a\n\tb\n", r#""a\n\tb\n""#, "|\n  a\n  \tb");
}

#[test]
fn only_the_standard_flavour_folds() {
    let long = "é".repeat(80);
    check(format!("{long} a b"), &format!("{long} a\n  b"), &format!("{long} a b"));
    check(format!("{long}\t  a"), &format!("\"{long}\\t\n  \\ a\""), &format!("\"{long}\\t  a\""));
}

#[test]
fn a_long_key_follows_a_question_mark() {
    let key = "k".repeat(129);
    check_both(value(&format!("{key}: [1, 2]")), &format!("? {key}\n: - 1\n  - 2"));
}

#[test]
fn numbers_nils_and_bytes_pass_through_json_unless_pretty() {
    check(12345678.0, "12345678", "1.2345678e+07");
    check(1e20, "1e+20", "1e+20");
    check(-0.0, "0", "-0");
    check(Data::Number("7".into()), "7", "\"7\"");
    check(List::nil(ListType::Any), "null", "[]");
    check(Data::Bytes("hi".into()), "aGk=", "- 104\n- 105");
    check(&b"\xe4\xb8"[..], "\u{fffd}\u{fffd}", "!!binary 5Lg=");
    check("a \u{85} b", "a b", r#""a \N b""#);
    for refused in [Value::from(f64::NAN), "\x7f".into()] {
        assert!(written(write, &refused).unwrap_err().message.contains("cannot hold"));
    }
}

#[test]
fn keys_are_in_natural_order() {
    check(
        value("{a10: 1, a9: 1, B: 1, _: 1, x1a: 1, x1_: 1}"),
        "_: 1\nB: 1\na9: 1\na10: 1\nx1_: 1\nx1a: 1",
        "_: 1\nB: 1\na9: 1\na10: 1\nx1a: 1\nx1_: 1",
    );
}

#[test]
fn a_cycle_in_the_order_loses_no_key() {
    let keys = (0..300).flat_map(|n| [format!("a{n}"), format!("a{n}b")]);
    let map: Map = keys.map(|key| (key, Value::NIL)).collect();
    let text = written(write, &map.into()).unwrap();
    assert_eq!(value(&text).as_map().unwrap().len(), 600);
}

#[test]
fn a_map_that_holds_itself_is_an_error() {
    let map = Map::default();
    map.insert("self", map.clone().into());
    assert!(written(write, &map.into()).unwrap_err().message.contains("nested more than"));
}

#[test]
fn each_part_is_attributed_to_its_value() {
    assert_eq!(
        attributions(write, "a: [{}]\nb: \"x\\ny\""),
        ["a <- a", "- <- a[0]", "{} <- a[0]", "b <- b", "|- <- b", "x\\n <- b @0", "y <- b @2"],
    );
}
