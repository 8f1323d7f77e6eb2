//! `owners` on saved objects. Whether its predictions come true is tested in tests/apiserver.

use serde_json::{Value as Json, json};

use crate::scratch::Scratch;
use crate::{WEB, assert_has};

/// Saved from a real server, after an install, a `kubectl scale` and a `kubectl label`.
const SAVED: &str = include_str!("../apiserver/shop-web.yaml");
const OWNERS: &str = "owners --env prod --live live.yaml";

fn shop(live: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::of_fixture("shop");
    scratch.write("live.yaml", live);
    scratch
}

fn predictions(scratch: &Scratch, line: &str) -> Vec<Json> {
    let run = scratch.run(&format!("{line} --format json"));
    serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr))
}

fn outcomes(scratch: &Scratch, line: &str) -> Vec<String> {
    let told = |it: &Json| format!("{} {}", it["outcome"], it["field"]).replace('"', "");
    predictions(scratch, line).iter().map(told).collect()
}

#[test]
fn a_conflict_names_its_owner_both_values_and_the_layer() {
    let scratch = shop(SAVED);
    let mut conflict = predictions(&scratch, OWNERS).remove(0);
    assert_has(conflict["advice"].take().as_str().unwrap(), "--force-conflicts");
    let target = format!("prod / {}", scratch.root.file_name().unwrap().display());
    let expected = json!({
        "target": target, "kind": "Deployment", "namespace": "shop", "name": "shop-web",
        "field": "spec.replicas", "outcome": "conflicts",
        "owners": [{"manager": "kubectl", "operation": "Update", "subresource": "scale"}],
        "live": 6, "rendered": 4, "key": "web.replicas", "file": "values-prod.yaml", "line": 7,
        "advice": null,
    });
    assert_eq!(conflict, expected);
    let run = scratch.run(OWNERS);
    assert_eq!(run.status, 1);
    assert_has(include_str!("../../docs/owners.md"), &run.stdout.replace(&target, "prod / shop"));
    assert_eq!(scratch.run(&format!("{OWNERS} --set web.replicas=6")).status, 0);
}

#[test]
fn helm_3_overwrites_where_helm_4_conflicts() {
    assert_eq!(
        outcomes(&shop(SAVED), &format!("{OWNERS} --helm-version 3")),
        ["overwritten spec.replicas", "may-stay metadata.labels.team"]
    );
}

#[test]
fn output_is_read_however_it_was_saved() {
    let other = "apiVersion: v1\nkind: Pod\nmetadata: {name: other}\n";
    let reading = values::formats::yaml::read_rendered(SAVED.as_bytes()).unwrap();
    let mut draft = values::Draft::default();
    let style = values::formats::json::Style::Raw;
    values::formats::json::write(&values::Value::thaw(&reading, None), &mut draft, style).unwrap();
    let as_json = String::from_utf8(draft.bytes).unwrap();
    let utf16 = format!("\u{feff}{}", SAVED.replace('\n', "\r\n"));
    for live in [
        format!("apiVersion: v1\nitems:\n- {}\nkind: List\n", SAVED.replace('\n', "\n  "))
            .into_bytes(),
        format!("---\n{other}---\n{SAVED}").into_bytes(),
        format!("{other}{SAVED}{other}").into_bytes(),
        format!("[\n{as_json}\n]").into_bytes(),
        format!("{{\"kind\": \"List\", \"items\": []}}\n{as_json}\n").into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        let found = outcomes(&shop(live), OWNERS);
        assert_eq!(found, ["conflicts spec.replicas", "stays metadata.labels.team"]);
    }
}

#[test]
fn input_that_cannot_be_compared_says_why() {
    let bare = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n";
    shop(bare).fails(OWNERS, 1, &["live.yaml has no `managedFields`", "--show-managed-fields"]);
    shop("").fails(OWNERS, 1, &["live.yaml holds no objects"]);
    shop("NAME READY\nweb 1/1\n").fails(OWNERS, 1, &["live.yaml:1: this is not an object"]);
    shop(format!("{bare}---\nkind: Pod\n")).fails(OWNERS, 1, &["live.yaml:5: "]);
    shop(SAVED.replace("f:replicas", "replicas")).fails(OWNERS, 1, &["a key in `fieldsV1`"]);
    shop(SAVED).fails(&format!("{OWNERS} --release-name x"), 1, &["their releases: shop in shop"]);
    shop(SAVED).fails("owners", 2, &["--live FILE"]);
}

#[test]
fn the_configured_file_serves_check_and_owners() {
    let scratch = shop(SAVED);
    scratch.write(
        "helm-layers.yaml",
        "environments: {prod: {files: [values-prod.yaml], releaseName: shop, live: live.yaml}}",
    );
    assert_eq!(outcomes(&scratch, "owners --env prod")[0], "conflicts spec.replicas");
    let mut found = predictions(&scratch, "check");
    found.retain(|it| it["rule"] == "field-conflict");
    let places = Vec::from_iter(found.iter().map(|it| format!("{}:{}", it["file"], it["line"])));
    assert_eq!(places, ["\"values-prod.yaml\":7"]);
}

const WITH_SECRETS: &str = r#"-- helm-layers.yaml
live: live.yaml
-- web/values.yaml
password: new-hunter
-- web/templates/all.yaml
apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  password: {{ .Values.password | b64enc }}
  token: {{ randAlpha 9 | b64enc }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  encoded: {{ .Values.password | b32enc }}
-- live.yaml
apiVersion: v1
kind: Secret
metadata:
  name: web
  annotations: {copy: b2xkLWh1bnRlcg==}
  managedFields:
  - manager: vault
    operation: Update
    fieldsV1: {f:data: {f:password: {}, f:token: {}}, f:metadata: {f:annotations: {f:copy: {}}}}
data: {password: b2xkLWh1bnRlcg==, token: b2xkLWh1bnRlcg==}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  managedFields:
  - {manager: vault, operation: Update, fieldsV1: {f:data: {f:encoded: {}, f:url: {}}}}
  - {manager: vault, operation: Apply, fieldsV1: {f:keys: {'v:"old-hunter"': {}}}}
keys: [old-hunter]
data: {encoded: N5WGILLIOVXHIZLS, url: 'db://me:old-hunter@db'}
"#;

#[test]
fn the_data_of_a_secret_shows_nowhere() {
    let scratch = Scratch::new(&[WEB, WITH_SECRETS].concat());
    assert_eq!(
        outcomes(&scratch, "owners"),
        [
            "conflicts data.password",
            "may-conflict data.token",
            "stays metadata.annotations.copy",
            "conflicts data.encoded",
            "stays data.url",
            "stays keys[=<hidden>]",
        ]
    );
    let assert_hidden = || {
        for line in ["owners", "owners --format json", "check", "check --format json"] {
            let run = scratch.run(line);
            let printed = run.stdout + &run.stderr;
            for secret in ["hunter", "b2xkLWh1", "bmV3LWh1", "N5WGILLI", "NZSXOLLI"] {
                assert!(!printed.contains(secret), "{line}: {printed}");
            }
        }
    };
    assert_hidden();
    scratch.write("live.yaml", scratch.read("live.yaml").replace("cg==, token", "cg==, [token"));
    scratch.fails("owners", 1, &["live.yaml:"]);
    assert_hidden();
}
