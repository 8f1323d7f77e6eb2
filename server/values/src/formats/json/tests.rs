//! What Go does with these inputs.

use super::{Style, read, write};
use crate::formats::testing::{FILE, as_json, attributions, source, value, written};
use crate::{Field, Struct, Value};

#[test]
fn styles_differ_in_escapes_and_layout() {
    let value = value(r#"{"<": [1e21, {}], b: "\L\b\x01é"}"#);
    let escaped = written(|value, out| write(value, out, Style::Escaped), &value).unwrap();
    assert_eq!(escaped, r#"{"\u003c":[1e+21,{}],"b":"\u2028\b\u0001é"}"#);
    let raw = written(|value, out| write(value, out, Style::Raw), &value).unwrap();
    assert_eq!(raw, escaped.replace("\\u003c", "<"));
    let pretty = written(|value, out| write(value, out, Style::Pretty), &value).unwrap();
    assert!(pretty.starts_with("{\n  \"\\u003c\": [\n    1e+21,\n    {}\n  ],\n  \"b\": "));
}

#[test]
fn a_record_keeps_the_order_of_its_fields() {
    let fields = vec![Field::new("Z", &b"\xff"[..]), Field::new("A", true).json("a")];
    let record = Value::record(Struct { type_name: "T", fields });
    let text = written(|value, out| write(value, out, Style::Raw), &record).unwrap();
    assert_eq!(text, r#"{"Z":"\ufffd","a":true}"#);
}

#[test]
fn keys_and_scalars_are_attributed() {
    let found = attributions(|value, out| write(value, out, Style::Raw), "a: [1, []]");
    assert_eq!(found, [r#"\"a\" <- a"#, "1 <- a[0]", "[] <- a[1]"]);
}

#[test]
fn reading_repairs_text_and_keeps_spans() {
    let text = r#" {"a": 1, "a": ["\ud83d\ude00\ud83d\u0041\/", -0.5e1]} "#;
    let root = read(FILE, text.as_bytes()).unwrap();
    assert_eq!(as_json(&root), "{\"a\":[\"😀\u{fffd}A/\",-5]}");
    assert_eq!(source(text, &root.get("a").unwrap().as_list().unwrap()[1]).1, "-0.5e1");
}

#[test]
fn errors_are_worded_as_in_go() {
    let message = |text: &str| read(FILE, text.as_bytes()).unwrap_err().message.clone();
    assert_eq!(message("[1"), "unexpected end of JSON input");
    assert_eq!(message("[1,]"), "invalid character ']' looking for beginning of value");
    assert_eq!(message("tru"), "invalid character ' ' in literal true (expecting 'e')");
    assert_eq!(message("01"), "invalid character '1' after top-level value");
    assert!(message(&"[".repeat(200_000)).contains("nested more than"));
}
