//! A HelmRelease's values after an overlay, against what `kustomize build` prints.

use crate::{Scratch, output_of, tool};

const BASE: &str = "-- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- web/templates/a.yaml
values: {{ toJson .Values }}
namespace: {{ .Release.Namespace }}
name: {{ .Release.Name }}
-- base/kustomization.yaml
namespace: first
resources: [release.yaml]
generatorOptions: {labels: {from: generator}}
configMapGenerator: [{name: shared, literals: [one=1, two=2], files: [values.yaml]}]
configurations: [names.yaml]
-- base/values.yaml
shared: base
-- base/names.yaml
nameReference: [{kind: ConfigMap, version: v1, fieldSpecs: [{kind: HelmRelease, path: spec/valuesFrom/name}]}]
-- base/release.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, labels: {tier: web}}
spec:
  chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}
  valuesFrom:
    - {kind: ConfigMap, name: shared}
    - {kind: ConfigMap, name: shared, valuesKey: one, targetPath: one}
    - {kind: ConfigMap, name: shared, valuesKey: two, targetPath: two, optional: true}
  values:
    text: base
    map: {a: 1, b: {c: 2}}
    list: [{name: x, v: 1}, {name: z, v: 2}]
    a/b: 1
    nothing: null
    blank:
-- part/kustomization.yaml
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches: [{target: {kind: HelmRelease}, patch: '- {op: add, path: /spec/values/text, value: part}'}]
-- prod/values.yaml
shared: prod
-- prod/more.env
# A comment.
two=from=file
-- prod/patch.yaml
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app, namespace: first}
spec: {values: {text: file}}
";

const MERGE_PATCHES: &[&str] = &[
    "{text: new, map: {b: {d: 3}}, more: {e: 4}}",
    "{list: [{name: x, w: 2}]}",
    "{text: null, absent: null, map: {a: null}, more: {e: null, f: 1}}",
    "{map: {$patch: replace, z: 1}}",
    "{map: {b: {$patch: delete}}}",
    "{map: {$patch: merge, z: 1}}",
    "{$patch: replace, only: 1}",
    "{map: {}, list: []}",
    "{list: [{name: x, w: null}]}",
    "{list: [{name: q}, {$patch: replace}]}",
    "{nothing: {a: 1}}",
    "{map: text}",
    "{text: {a: 1}}",
    "{list: {a: 1}}",
    "{text: 5}",
    "{text: {$patch: replace, a: 1}}",
    "{list: {$patch: delete}}",
    "{map: {$patch: replace, a: {now: map}}}",
    "null",
];

const JSON_PATCHES: &[&str] = &[
    "{op: replace, path: /spec/values/map/a, value: {deep: 1}}",
    "{op: add, path: /spec/values/map, value: {z: null}}",
    "{op: add, path: /spec/values/list/-, value: 3}, {op: add, path: /spec/values/list/0, value: 0}",
    "{op: replace, path: /spec/values/list/1/v, value: 9}, {op: remove, path: /spec/values/list/0}",
    "{op: remove, path: /spec/values/a~1b}",
    "{op: remove, path: /spec/values/list/-1}",
    "{op: add, path: /spec/values/list/-1, value: 3}",
    "{op: copy, from: /spec/values/map, path: /spec/values/twin}",
    "{op: move, from: /spec/values/map/b, path: /spec/values/text}",
    "{op: test, path: /spec/values/map/b, value: {c: 2}}",
    "{op: test, path: /spec/values/text, value: other}",
    "{op: replace, path: /spec/values/absent, value: 1}",
    "{op: remove, path: /spec/values/absent}",
    "{op: add, path: /spec/values/absent/deep, value: 1}",
    "{op: add, path: /spec/values/list/5, value: 1}",
    "{op: replace, path: /metadata/name, value: other}",
];

const TARGETS: &[&str] = &[
    "{name: a.*}",
    "{name: ap}",
    "{group: helm.toolkit.fluxcd.io, version: v2}",
    "{kind: HelmRelease, version: v1}",
    "{kind: HelmRelease, namespace: first}",
    "{kind: HelmRelease, namespace: default}",
    "{kind: HelmRelease, namespace: other}",
    "{labelSelector: 'tier in (db, web),!canary'}",
    "{kind: HelmRelease, labelSelector: tier!=web}",
    "{annotationSelector: tier=web}",
];

const FIELDS: &[&str] = &[
    "namespace: second\nnamePrefix: p-\nnameSuffix: -s\npatches: [{path: patch.yaml}]",
    "patchesStrategicMerge: [patch.yaml]",
    "components: [../part]",
    "patches: [{target: {name: app}, patch: '[{\"op\": \"remove\", \"path\": \"/spec/values/text\"}]'}]",
    "components: [../part]\npatches: [{path: patch.yaml}]",
    "patches: [{path: patch.yaml}]\npatchesJson6902: [{target: {kind: HelmRelease, name: app}, patch: '- {op: add, path: /spec/values/text, value: last}'}]",
    "patches: [{patch: '{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: app}, spec: {values: {text: new}}}'}]",
    "configMapGenerator: [{name: shared, behavior: merge, files: [values.yaml], envs: [more.env]}]",
    "configMapGenerator: [{name: shared, behavior: replace, files: [values.yaml], literals: ['one=\"x\"']}]",
];

#[test]
#[ignore = "needs KUSTOMIZE"]
fn an_overlay_gives_what_its_build_gives() {
    let patch = |target: &str, text: String| {
        format!("patches:\n- target: {target}\n  patch: |\n    {text}")
    };
    let merge = |values: &str| {
        format!(
            "{{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {{name: any}}, spec: {{values: {values}}}}}"
        )
    };
    let overlays = (MERGE_PATCHES.iter().map(|it| patch("{kind: HelmRelease}", merge(it))))
        .chain(JSON_PATCHES.iter().map(|it| {
            patch("{kind: HelmRelease}", format!("- {}", it.replace("}, {op", "}\n    - {op")))
        }))
        .chain(TARGETS.iter().map(|it| patch(it, merge("{text: selected}"))))
        .chain(FIELDS.iter().map(|it| it.to_string()));
    let mut differences = Vec::new();
    for overlay in overlays {
        let scratch = Scratch::new(&format!(
            "{BASE}-- prod/kustomization.yaml\nresources: [../base]\n{overlay}"
        ));
        let ours = scratch.ours("render preview --env prod");
        // What Kustomize prints needs no overlay, so reading it back involves none of the engine.
        let theirs =
            output_of(scratch.command(tool("KUSTOMIZE")).args(["build", "prod"])).map(|built| {
                let (chart, _) = BASE.split_once("-- base/").unwrap();
                let flat = Scratch::new(&format!(
                    "{chart}-- clusters/prod/sync.yaml\n{SYNC}\n-- built/all.yaml\n{built}"
                ));
                flat.ours("render preview --env prod").unwrap()
            });
        if ours.as_ref().ok() != theirs.as_ref().ok() {
            differences.push(format!("{overlay}\nours: {ours:?}\nKustomize: {theirs:?}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n\n"));
}

const SYNC: &str = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: all}, spec: {path: built, sourceRef: {kind: GitRepository, name: flux-system}}}";
