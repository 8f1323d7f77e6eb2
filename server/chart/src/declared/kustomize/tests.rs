use crate::declared::testing::{WEB, declared};

const HOME: &str = "helmGlobals: {chartHome: ..}";

fn with_web(files: &str) -> Vec<String> {
    declared(&format!("{WEB}-- web/values.yaml\n{{a: chart, b: chart}}\n{files}"))
}

#[test]
fn additional_files_rank_above_inline_values_and_those_above_the_file() {
    let found = with_web(&format!(
        "-- prod/kustomization.yaml\n{HOME}\nhelmCharts:\n- name: web\n  releaseName: shop\n  namespace: front\n  \
         valuesFile: f.yaml\n  valuesInline: {{b: inline, c: inline}}\n  additionalValuesFiles: [more.yaml]\n\
         -- prod/f.yaml\n{{a: file, b: file}}\n-- prod/more.yaml\nc: more"
    ));
    assert_eq!(
        found,
        [
            r#"prod / shop (release shop in front): {"a":"file","b":"inline","c":"more"} <- values file prod/more.yaml:1, inline values prod/kustomization.yaml:7, values file prod/f.yaml:1, chart default web/values.yaml:1"#
        ]
    );
}

#[test]
fn each_overlay_gives_its_name_and_namespace_even_past_a_cycle() {
    let found = with_web(&format!(
        "-- base/kustomization.yaml\n{HOME}\nhelmCharts: [{{name: web}}]\nresources: [../middle]\n\
         -- middle/kustomization.yaml\nresources: [../base]\n\
         -- dev/kustomization.yaml\nresources: [../base/]\n\
         -- prod/kustomization.yml\n{{namespace: live, components: [../middle]}}"
    ));
    let heads = Vec::from_iter(found.iter().map(|line| line.split(':').next().unwrap()));
    assert_eq!(
        heads,
        ["dev / web (release release-name in -)", "prod / web (release release-name in live)"]
    );
}

#[test]
fn an_absent_chart_keeps_its_layers_and_what_cannot_be_known_is_marked() {
    let entry =
        "name: db, repo: 'https://charts.example.com', version: 1.0.0, valuesInline: {a: 1}";
    let layers = |more: &str| {
        let found =
            declared(&format!("-- k/kustomization.yaml\nhelmCharts: [{{{entry}, {more}}}]"));
        found[0].split_once("): ").unwrap().1.replace(" k/kustomization.yaml:1", "")
    };
    assert_eq!(layers(""), r#"{"a":1} <- inline values, unknown"#);
    assert_eq!(layers("valuesMerge: merge"), r#"{"a":1} <- unknown, inline values, unknown"#);
    for file in ["'https://example.com/v.yaml'", "charts/db-1.0.0/db/big.yaml"] {
        assert_eq!(
            layers(&format!("valuesFile: {file}")),
            r#"{"a":1} <- inline values, unknown, unknown"#
        );
    }
}

#[test]
fn what_gives_no_target_says_why_and_other_kustomizations_stay_silent() {
    let found = declared(
        "-- a/kustomization.yaml\nhelmCharts:\n- repo: x\n- {name: web, kubeVersion: 1.30}\n\
         -- b/kustomization.yaml\nhelmChartInflationGenerator: []\n\
         -- c/kustomization.yaml\ngenerators: [\n-- d/other.yaml\nhelmCharts: [{name: web}]",
    );
    assert_eq!(
        found,
        [
            "unread: a/kustomization.yaml:2 this chart has no `name`",
            "unread: a/kustomization.yaml:3 `kubeVersion` must be text, but is a number",
            "unread: b/kustomization.yaml:1 the deprecated `helmChartInflationGenerator` is not read",
        ]
    );
}
