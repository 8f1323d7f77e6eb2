//! Kustomize builds a chart that prints all that it is given, and so must we.

use crate::scratch::Scratch;
use crate::{output_of, tool};

const CHART: &str = r#"-- base/charts/web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- base/charts/web/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  seen: {{ list .Values .Release.Name .Release.Namespace (eq .Capabilities.KubeVersion.Minor "21") (.Capabilities.APIVersions.Has "x/v1") | toJson | b64enc }}
"#;

/// What the chart saw when `overlay` was built, or none if the build failed.
#[track_caller]
fn compare(files: &str, overlay: &str) -> Option<String> {
    let repository = Scratch::new(&format!("{CHART}{files}"));
    let seen = |output: &String| {
        let encoded = output.split("seen: ").nth(1).unwrap().lines().next().unwrap();
        String::from_utf8(data_encoding::BASE64.decode(encoded.as_bytes()).unwrap()).unwrap()
    };
    let outcomes = [3, 4].map(|major| {
        repository.write("helm-layers.yaml", format!("helmVersion: {major}"));
        let mut kustomize = repository.command(tool("KUSTOMIZE"));
        kustomize.args(["build", overlay, "--enable-helm", "--helm-command"]);
        let theirs = output_of(kustomize.arg(tool(&format!("HELM{major}"))));
        let ours = repository
            .ours(&format!("render preview {overlay}/kustomization.yaml --env {overlay}"));
        let [expected, found] = [&theirs, &ours].map(|it| it.as_ref().ok().map(seen));
        assert_eq!(found, expected, "Helm {major}\n{files}\n{:?}\n{:?}", theirs.err(), ours.err());
        expected
    });
    outcomes.into_iter().next_back()?
}

#[track_caller]
fn entry(defaults: &str, file: &str, fields: &str) -> Option<String> {
    let files = format!(
        "-- base/charts/web/values.yaml\n{defaults}\n-- base/f.yaml\n{file}\n-- base/more.yaml\n{{e: 4, j: null}}\n\
         -- base/kustomization.yaml\nhelmCharts: [{{name: web, {fields}}}]"
    );
    compare(&files, "base")
}

#[test]
#[ignore = "needs KUSTOMIZE, HELM3 and HELM4"]
fn values_merge_as_they_do_in_kustomize() {
    let defaults = "{a: 1, b: 1, c: 1, d: 1, e: 1, f: 1, g: 1, h: {x: 1}, i: 1, j: 1, k: {x: 1, z: 1}, l: [1], m: 1, q: {x: 1}}";
    let nulls =
        "a: 2\nb: null\nc:\nd: ~\ne: 2\ng: null\nh: {x: 2}\ni: null\nk: {x: null, z: }\nl: [2]\nm:";
    let spellings = "b: yes\nc: 010\nd: 2020-01-01\nr: [off, 'on', True]\ns: &s {p: 1}\nt: *s\nu: {<<: *s, v: 1}\nw: [*s]";
    for inline in [
        "{}",
        "{e: 3, h: {z: 3}, l: [3], big: 12345678, flag: yes}",
        "{a: null, f: null, e: 3, g: 3, h: null, i: null, l: null, m: 3, q: {x: null}, z: }",
    ] {
        for mode in ["override", "merge", "replace"] {
            let fields = format!("valuesMerge: {mode}, valuesInline: {inline}");
            for file in [nulls, spellings] {
                let both = format!("{fields}, valuesFile: f.yaml");
                assert!(entry(defaults, file, &both).is_some());
                assert!(entry(file, "", &fields).is_some());
            }
        }
    }
    for (file, inline) in [
        (nulls, "{e: 3, j: 3}, additionalValuesFiles: [f.yaml, more.yaml]"),
        (nulls, "{h: {$patch: replace, z: 3}, k: {$patch: delete}}"),
        (spellings, "{t: {p: 3}, u: {p: 3}}"),
        ("a: 2\n---\nb: 2", "{c: 3}"),
    ] {
        let fields = format!("valuesFile: f.yaml, valuesInline: {inline}");
        assert!(entry(defaults, file, &fields).is_some());
    }
}

#[test]
#[ignore = "needs KUSTOMIZE, HELM3 and HELM4"]
fn what_kustomize_refuses_is_refused() {
    for (file, fields) in [
        ("a: {x: 1}", "valuesFile: f.yaml, valuesInline: {a: 1}"),
        ("a: &a 1\nb: *a", "valuesFile: f.yaml, valuesInline: {b: 1}, valuesMerge: merge"),
        ("# Nothing.", "valuesFile: f.yaml, valuesInline: {a: 1}"),
        ("", "valuesInline: {a: [1]}"),
        ("", "valuesInline: 'a: 1'"),
        ("", "valuesFile: missing.yaml"),
        ("", "additionalValuesFiles: [missing.yaml]"),
        ("", "valuesMerge: deep"),
        ("", "values: {a: 1}"),
        ("", "kubeVersion: 1.30"),
        ("", "releaseName: a, nameTemplate: b"),
    ] {
        assert_eq!(entry("a: 1", file, fields), None, "{fields}");
    }
    assert_eq!(compare("-- base/kustomization.yaml\nhelmCharts: [{name: web}]", "base"), None);
}

#[test]
#[ignore = "needs KUSTOMIZE, HELM3 and HELM4"]
fn the_release_and_the_cluster_are_the_same() {
    let fields = "releaseName: shop, namespace: front, kubeVersion: 1.21.0, apiVersions: [x/v1]";
    assert_eq!(entry("a: 1", "", fields).unwrap(), r#"[{"a":1},"shop","front",true,true]"#);
    assert!(entry("a: 1", "", "nameTemplate: plain, version: 9.0.0").is_some());

    for own in ["", "namespace: own"] {
        let files = format!(
            "-- base/charts/web/values.yaml\na: 1\n-- base/kustomization.yaml\n{own}\nhelmCharts: [{{name: web}}]\n\
             -- middle/kustomization.yaml\nresources: [../base]\n\
             -- prod/kustomization.yaml\n{{namespace: live, resources: [../middle]}}"
        );
        assert!(compare(&files, "prod").is_some());
    }
}

#[test]
#[ignore = "needs KUSTOMIZE, HELM3 and HELM4"]
fn the_chart_is_taken_from_the_same_folder() {
    let moved = |to: &str| {
        format!("{}-- base/{to}/values.yaml\nfrom: {to}\n", CHART.replace("charts/web", to))
    };
    let pulled = "helmCharts: [{name: web, repo: 'file:///never-read', version: 1.0.0}]";
    let generator = "generators: [g.yaml]\n-- base/g.yaml\n\
        {apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, name: web, chartHome: own}";
    for (to, kustomization) in [
        ("own/web", "helmGlobals: {chartHome: own}\nhelmCharts: [{name: web}]"),
        ("charts/web-1.0.0/web", pulled),
        ("own/web", generator),
    ] {
        let files = format!("{}-- base/kustomization.yaml\n{kustomization}", moved(to));
        assert!(compare(&files, "base").unwrap().contains(to));
    }
}
