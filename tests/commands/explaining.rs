//! `explain` and `values`: every origin, and the rule that decided.

use serde_json::json;

use crate::{Scratch, WEB, assert_has};

#[test]
fn explain_has_the_documented_shape() {
    let found =
        Scratch::of_fixture("arena").json("explain log.level --env dev --instance 1.1.11.2");
    let layer = |kind, file, line, value, outcome| json!({"kind": kind, "file": file, "line": line, "value": value, "outcome": outcome});
    let layers = [
        layer("service file", "values/dev/lobby.yaml", 2, "debug", "wins"),
        layer("chart default", "charts/lobby/values.yaml", 6, "info", "overridden"),
        layer("global", "values/default/global.yaml", 4, "warn", "overridden"),
    ];
    let outputs = [
        json!({"path": "lobby/cfg/lobby_1.1.11.2.yaml", "line": 8, "resource": null, "field": null, "role": "value"}),
    ];
    let notes = ["Chart defaults outrank `global.yaml`."];
    assert_eq!(
        found,
        [
            json!({"target": "dev / lobby 1.1.11.2", "key": "log.level", "value": "debug", "layers": layers, "notes": notes, "outputs": outputs})
        ]
    );
}

#[test]
fn explain_says_where_a_value_ends_up() {
    let shop = Scratch::of_fixture("shop");
    let places = |key: &str| -> Vec<String> {
        let item = shop.json(&format!("explain {key} --env prod")).swap_remove(0);
        let place = |output: &serde_json::Value| {
            ["role", "resource", "field"].map(|part| output[part].as_str().unwrap()).join(" ")
        };
        item["outputs"].as_array().unwrap().iter().map(place).collect()
    };
    let container = "spec.template.spec.containers[0]";
    assert_eq!(
        places("web.resources.requests.cpu")[0],
        format!("value Deployment/release-name-web {container}.resources.requests.cpu")
    );
    assert_eq!(
        places("web.image.tag")[0],
        format!("condition Deployment/release-name-web {container}.image")
    );
    // Templates read a global through their own chart's copy.
    assert_eq!(places("global.registry").len(), 4);
    assert_eq!(
        places("orders.global.registry"),
        [format!("value StatefulSet/release-name-orders {container}.image")]
    );
}

#[test]
fn a_map_explains_its_leaves_even_those_that_are_gone() {
    let found = Scratch::of_fixture("shop").json("explain web.resources --env prod");
    let leaves: Vec<String> = found
        .iter()
        .map(|item| format!("{} {}", item["key"].as_str().unwrap(), item["value"]))
        .collect();
    assert_eq!(
        leaves,
        [
            "web.resources.limits.cpu null",
            "web.resources.requests.cpu \"1\"",
            "web.resources.requests.memory \"128Mi\""
        ]
    );
}

#[test]
fn a_null_cancels_exactly_one_step() {
    let arena = Scratch::of_fixture("arena");
    arena.write("values/dev/lobby.yaml", "log:\n  level:\n");
    let rows = [
        "\"warn\"",
        "deletes values/dev/lobby.yaml:2 null",
        "overridden charts/lobby/values.yaml:6 \"info\"",
        "wins values/default/global.yaml:4 \"warn\"",
    ];
    assert_eq!(arena.explained("log.level charts/lobby --env dev")[..4], rows);
}

#[test]
fn flags_rank_above_every_layer_of_an_instance() {
    let arena = Scratch::of_fixture("arena");
    arena.write("mine.yaml", "zone_id: 8\nmetrics: {enabled: true}");
    let flags = "charts/lobby --env dev -f mine.yaml --set zone_id=9";
    assert_eq!(
        arena.explained(&format!("zone_id {flags}"))[..4],
        [
            "9",
            "wins --set:1 9",
            "overridden mine.yaml:1 8",
            "overridden values/default/hosts/deploy.yaml:2 1"
        ]
    );
    for kind in ["", "--manifests"] {
        assert_eq!(arena.explained(&format!("metrics.interval {flags} {kind}"))[0], "\"15s\"");
    }
}

#[test]
fn a_module_that_is_off_is_inactive() {
    let expected = [
        "null",
        "inactive values/default/modules/metrics.yaml:4 \"15s\"",
        "Module `metrics` is off: its own `enabled` is false at values/dev/modules/metrics.yaml:1, and no layer above sets it.",
    ];
    assert_eq!(
        Scratch::of_fixture("arena").explained("metrics.interval charts/lobby --env dev"),
        expected
    );
}

#[test]
fn a_release_takes_its_type_id_from_deploy_yaml_unless_a_layer_has_one() {
    let arena = Scratch::of_fixture("arena");
    assert_eq!(
        arena.explained("type_id charts/gateway --manifests"),
        ["12", "wins values/default/hosts/deploy.yaml:11 12"]
    );
    arena.write("values/default/gateway.yaml", "type_id: 40");
    assert_eq!(
        arena.explained("type_id charts/gateway --manifests"),
        ["40", "wins values/default/gateway.yaml:1 40"]
    );
}

#[test]
fn a_release_is_merge_values_followed_by_helm() {
    let arena = Scratch::of_fixture("arena");
    let direct = arena.stdout("render preview charts/lobby --manifests --env prod");
    arena.stdout(
        "merge-values charts/lobby -p values/default,values/prod -s type_id=11 -o charts/lobby",
    );
    std::fs::remove_dir_all(arena.path("values")).unwrap();
    assert_eq!(arena.stdout("render preview charts/lobby"), direct);
}

#[test]
fn values_with_blame_is_the_same_yaml_with_origins() {
    let long = "word ".repeat(30);
    let scratch = Scratch::new(&format!(
        "{WEB}-- web/templates/a.yaml\n{{{{ toJson .Values }}}}\n-- web/values.yaml\nblock: |\n  a\n  b\nlong: {long}\nlist:\n- {{a: 1}}\n- []\n"
    ));
    let blamed = scratch.stdout("values web --blame --set port=1");
    let comments: Vec<&str> =
        blamed.lines().skip(1).filter_map(|line| Some(line.split_once(" # ")?.1)).collect();
    assert_eq!(
        comments,
        [
            "web/values.yaml:1",
            "web/values.yaml:6",
            "web/values.yaml:7",
            "web/values.yaml:4",
            "--set"
        ]
    );
    let before = scratch.stdout("render preview web --set port=1");
    scratch.write("web/values.yaml", blamed);
    assert_eq!(scratch.stdout("render preview web"), before);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let scratch = Scratch::new(&format!("{WEB}-- web/values.yaml\n\"k\\e[2J\": \"v\\e[2J\"\n"));
    let text = scratch.stdout("explain '' web");
    assert_has(&text, "[2J");
    assert!(!text.contains('\x1b'));
}

#[test]
fn a_pattern_that_stands_for_no_key_is_not_set() {
    assert_has(&Scratch::new(WEB).stdout("explain nope[*] web"), "nope[*] is not set");
}
