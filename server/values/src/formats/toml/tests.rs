//! What Helm does with these inputs.

use super::{Moment, read, write};
use crate::formats::testing::{attributions, value, written};
use crate::{Dialect, Result, Value};

fn to_toml(yaml: &str) -> Result<String> {
    written(|value, out| write(value, out, Dialect::HELM_4), &value(yaml))
}

fn from_toml(text: &str, dialect: &Dialect) -> Result<Value> {
    let time = |moment: Moment| Ok(format!("{} {:?}", moment.rfc_3339, moment.local_zone).into());
    read(text.as_bytes(), None, dialect, &time)
}

#[test]
fn plain_keys_come_before_sections() {
    let text = to_toml(r#"{a: {b c: {}, l: [{k: "\t"}]}, gone: ~, z: [1, {m: true, x: ~}]}"#);
    let expected = "z = [1.0, {m = true, }]\n\n[a]\n  [a.\"b c\"]\n\n  [[a.l]]\n    k = \"\\t\"\n";
    assert_eq!(text.unwrap(), expected);
}

#[test]
fn only_helm_4_writes_exponents() {
    assert_eq!(to_toml("[1e6, 1e-5]").unwrap(), "[1e+06, 1e-05]");
    let older = written(|value, out| write(value, out, Dialect::HELM_3), &value("[1e6, 1e-5]"));
    assert_eq!(older.unwrap(), "[1000000.0, 0.00001]");
}

#[test]
fn some_values_cannot_be_written() {
    assert!(to_toml("a: [~]").unwrap_err().message.contains("nil element"));
    assert!(to_toml("[{}]").unwrap_err().message.contains("top-level"));
}

#[test]
fn headers_keys_and_scalars_are_attributed() {
    let found = attributions(|value, out| write(value, out, Dialect::HELM_4), "a: {b: [true]}");
    assert_eq!(found, ["[a] <- a", "b <- a.b", "true <- a.b[0]"]);
}

#[test]
fn reading_gives_go_types() {
    let root = from_toml("i = 0xf_f\nl = [{}]\nt = 03:04:05\n[[r]]", Dialect::HELM_4).unwrap();
    let get = |key| root.as_map().unwrap().get(key).unwrap();
    let types = ["i", "l", "r"].map(|key| get(key).type_name());
    assert_eq!(types, ["int64", "[]interface {}", "[]map[string]interface {}"]);
    assert_eq!(get("t").as_text().unwrap(), "0000-01-01T03:04:05Z Some(\"time-local\")");
    let problem = from_toml("\na = 9223372036854775808", Dialect::HELM_4).unwrap_err();
    assert_eq!(problem.message, "toml: line 2: 9223372036854775808 is out of range for int64");
}

#[test]
fn only_helm_4_reads_toml_1_1() {
    for text in [r#"a = "\x41""#, "a = {b = 1,}", "a = {\nb = 1}", "a = 03:04"] {
        assert!(from_toml(text, Dialect::HELM_4).is_ok(), "{text}");
        assert!(from_toml(text, Dialect::HELM_3).is_err(), "{text}");
    }
    assert!(from_toml("a = {b = [\n\"\\\\x\",\n]}", Dialect::HELM_3).is_ok());
}
