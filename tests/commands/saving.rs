//! Files as people save them give the clean file's result, or a refusal that names the cause.

use crate::scratch::{Scratch, names_under};
use crate::{WEB, assert_has};

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn results_and_places_do_not_depend_on_how_yaml_was_saved() {
    let ways: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| text.trim_end().into(),
        |text| utf16(&format!("\u{feff}{text}").replace('\n', "\r\n"), u16::to_le_bytes),
        |text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes),
    ];
    for fixture in ["shop", "arena"] {
        let scratch = Scratch::of_fixture(fixture);
        let results = || {
            ["render preview --env prod --blame", "check --hints --format json"]
                .map(|line| scratch.stdout(line))
        };
        let clean = results();
        let files: Vec<_> = names_under(&scratch.root)
            .into_iter()
            .filter(|name| name.ends_with(".yaml") && !name.contains("templates/"))
            .map(|name| (scratch.read(&name), name))
            .collect();
        for (number, way) in ways.iter().enumerate() {
            files.iter().for_each(|(text, name)| scratch.write(name, way(text)));
            assert_eq!(results(), clean, "{fixture}, way {number}");
        }
    }
}

#[test]
fn paths_and_keys_may_hold_any_letters() {
    let scratch = Scratch::new(
        r#"-- my chärt/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- my chärt/values.yaml
# Nothing yet.
-- my chärt/values-生 产.yaml
größe: {名: 2}
-- my chärt/templates/ä b.yaml
a: {{ get (.Values.größe | default dict) "名" }}"#,
    );
    assert_eq!(
        scratch.stdout("render preview 'my chärt' --env '生 产'"),
        "---\n# Source: web/templates/ä b.yaml\na: 2\n"
    );
    assert_has(&scratch.explained("größe.名 --env '生 产'")[1], "my chärt/values-生 产.yaml:1");
}

#[test]
fn what_helm_refuses_has_its_cause_named() {
    let scratch = Scratch::new(WEB);
    for (bytes, cause) in [
        (b"a:\n\tb: 1\n".to_vec(), "indented with a tab"),
        (b"a: caf\xe9\n".to_vec(), "save the file as UTF-8"),
        (utf16("a: 1\n", u16::to_le_bytes), "if the file is UTF-16"),
    ] {
        scratch.write("web/values.yaml", bytes);
        scratch.fails("values web", 1, &["web/values.yaml:", cause]);
    }
}

#[test]
fn a_helper_or_a_schema_in_utf_16_is_named_as_the_cause() {
    let in_utf_16 = |text: &str| {
        Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes))
    };
    let repository =
        Scratch::new(&format!("{}-- web/templates/a.yaml\n# {{{{ include `h` . }}}}", crate::WEB));
    repository.write("web/templates/_h.tpl", in_utf_16("{{ define `h` }}a{{ end }}"));
    repository.fails("render preview web", 1, &["_h.tpl", "saved as UTF-16"]);
    repository.write("web/templates/_h.tpl", "{{ define `h` }}a{{ end }}");
    repository.write("web/values.schema.json", in_utf_16("{}"));
    repository.fails("render preview web", 1, &["values.schema.json", "saved as UTF-16"]);
}
