use crate::declared::testing::{WEB, declared};

const LOCAL: &str =
    "chart: {spec: {chart: ./web, sourceRef: {kind: GitRepository, name: flux-system}}}";

/// `spec` starts in line 6.
fn release(spec: &str) -> String {
    format!(
        "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: app}}\nspec:\n  {LOCAL}\n  {}\n",
        spec.replace('\n', "\n  ")
    )
}

fn applier(name: &str, spec: &str) -> String {
    format!(
        "---\n{{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {{name: {name}, namespace: flux-system}}, spec: {{sourceRef: {{kind: GitRepository, name: flux-system}}, {spec}}}}}\n"
    )
}

fn holder(kind: &str, name: &str, rest: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}, {rest}}}\n")
}

#[track_caller]
fn check(files: &str, expected: &[&str]) {
    assert_eq!(declared(&format!("{WEB}{files}")), expected);
}

#[track_caller]
fn check_values(files: &str, expected: &[&str]) {
    let found = declared(&format!("{WEB}{files}"));
    let values = found.iter().map(|it| it.split_once("): ").map_or(&**it, |it| it.1));
    let values = Vec::from_iter(values.map(|it| it.split(" <- ").next().unwrap()));
    assert_eq!(values, expected, "{found:#?}");
}

#[test]
fn values_files_replace_the_defaults_and_inline_values_beat_references() {
    let own = release("targetNamespace: shop\nvaluesFrom: [{kind: ConfigMap, name: m}, {kind: Secret, name: s, valuesKey: k}]\nvalues: {c: inline}")
        .replace("./web,", "./web, valuesFiles: [./web/big.yaml],");
    let map = holder("ConfigMap", "m", "data: {values.yaml: '{a: map, b: map}'}");
    let secret = holder("Secret", "s", "data: {k: e2I6IHMsIGM6IHN9}");
    check(
        &format!(
            "-- web/values.yaml\nlost: 1\n-- web/big.yaml\nbig: 1\n-- a.yaml\n{own}-- b.yaml\n{map}{secret}"
        ),
        &[
            r#"app / web (release shop-app in shop): {"a":"map","b":"s","big":1,"c":"inline"} <- inline values a.yaml:8, Secret b.yaml:4, ConfigMap b.yaml:2, values file web/big.yaml:1"#,
        ],
    );
}

#[test]
fn a_long_release_name_ends_in_its_hash() {
    let name = "release-name-with-very-long-name-which-is-longer-than-53-characters";
    assert_eq!(
        super::shortened(name.into()),
        "release-name-with-very-long-name-which-i-788ca0d0d7b0"
    );
}

#[test]
fn what_is_missing_or_encrypted_is_unknown() {
    let own = release(
        "valuesFrom:\n- {kind: Secret, name: gone}\n- {kind: Secret, name: s}\n- {kind: Secret, name: s, valuesKey: no-such, optional: true}",
    );
    let secret = holder("Secret", "s", "data: {values.yaml: 'ENC[AES256_GCM,data:x]'}");
    check(
        &format!("-- a.yaml\n{own}{secret}"),
        &["app / web (release app in -): {} <- unknown a.yaml:8, unknown a.yaml:7"],
    );
    check_values(
        &format!("-- a.yaml\n{}{secret}", own.replace(", optional: true", "")),
        &["a.yaml:9 the Secret `s` has no key `no-such`"],
    );
}

#[test]
fn a_target_path_outlasts_inline_values_only_inside_what_was_not_copied() {
    let map = holder("ConfigMap", "m", r#"data: {k: new, quoted: '"1"', commas: 'a,b'}"#);
    let set = |paths: &[&str], expected: &str| {
        let each = paths
            .iter()
            .map(|it| format!("{{kind: ConfigMap, name: m, valuesKey: k, targetPath: '{it}'}}"));
        let from = Vec::from_iter(each).join(", ");
        let own = release(&format!(
            "valuesFrom: [{from}]\nvalues: {{l: [{{u: old}}], m: {{k: old}}, t: old}}"
        ));
        check_values(&format!("-- a.yaml\n{own}{map}"), &[expected]);
    };
    set(&["l[0].u"], r#"{"l":[{"u":"new"}],"m":{"k":"old"},"t":"old"}"#);
    set(&["m.k"], r#"{"l":[{"u":"old"}],"m":{"k":"new"},"t":"old"}"#);
    set(&["t", "l[1].u", "m.k"], r#"{"l":[{"u":"old"}],"m":{"k":"old"},"t":"old"}"#);

    let from = |rest: &str| {
        let own =
            release(&format!("valuesFrom: [{{kind: ConfigMap, name: m, targetPath: a, {rest}}}]"));
        format!("-- a.yaml\n{own}{map}")
    };
    check_values(&from("valuesKey: quoted"), &[r#"{"a":"1"}"#]);
    check_values(&from("valuesKey: commas, literal: true"), &[r#"{"a":"a,b"}"#]);
    check_values(
        &from("valuesKey: commas"),
        &[
            r"a.yaml:6 Flux reads this path and the value from the ConfigMap `m` as `--set` would, and fails; a comma needs a `\` before it",
        ],
    );
}

#[test]
fn each_overlay_is_a_target_and_their_base_is_none() {
    let base = release("values: {a: base, b: base}");
    let patch = "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: app}, spec: {values: {a: prod, b: null}}}";
    check(
        &format!(
            "-- web/values.yaml\nb: default\n-- base/r.yaml\n{base}-- base/kustomization.yaml\nresources: [r.yaml]
-- dev/kustomization.yaml\nresources: [../base]\npatches:\n- target: {{kind: HelmRelease}}\n  patch: |\n    - {{op: add, path: /spec/values/c, value: dev}}
-- prod/p.yaml\n{patch}\n-- prod/kustomization.yaml\n{{namespace: shop, resources: [../base], patches: [{{path: p.yaml}}]}}"
        ),
        &[
            r#"dev / app (release app in -): {"a":"base","b":"base","c":"dev"} <- inline values dev/kustomization.yaml:5, inline values base/r.yaml:6, chart default web/values.yaml:1"#,
            r#"prod / app (release app in shop): {"a":"prod","b":"default"} <- inline values prod/p.yaml:1, inline values base/r.yaml:6, chart default web/values.yaml:1"#,
        ],
    );
}

#[test]
fn a_generated_name_needs_a_name_reference_and_stays_in_its_overlay() {
    let base = release("valuesFrom: [{kind: ConfigMap, name: m}]");
    let generator =
        "resources: [../base], configMapGenerator: [{name: m, files: [values.yaml=v.yaml]}]";
    check(
        &format!(
            "-- base/r.yaml\n{base}-- base/kustomization.yaml\nresources: [r.yaml]
-- a/v.yaml\nfrom: a\n-- a/names.yaml\nnameReference: [{{kind: ConfigMap, fieldSpecs: [{{kind: HelmRelease, path: spec/valuesFrom/name}}]}}]
-- a/kustomization.yaml\n{{{generator}, configurations: [names.yaml]}}
-- b/v.yaml\nfrom: b\n-- b/kustomization.yaml\n{{{generator}}}
-- c/v.yaml\nfrom: c\n-- c/kustomization.yaml\n{{{generator}, generatorOptions: {{disableNameSuffixHash: true}}}}
-- d/kustomization.yaml\nresources: [../base]"
        ),
        &[
            r#"a / app (release app in -): {"from":"a"} <- ConfigMap a/v.yaml:1"#,
            "b / app (release app in -): {} <- unknown base/r.yaml:6",
            r#"c / app (release app in -): {"from":"c"} <- ConfigMap c/v.yaml:1"#,
            "d / app (release app in -): {} <- unknown base/r.yaml:6",
        ],
    );
}

#[test]
fn a_cluster_patches_and_substitutes() {
    let own =
        release("values:\n  host: a.${DOMAIN}\n  port: '${PORT:=80}'\n  shell: $${HOME} $USER");
    let patch = "patches: [{target: {kind: HelmRelease}, patch: '- {op: add, path: /spec/values/x, value: 1}'}]";
    let from = |name: &str| {
        format!("path: ./apps, postBuild: {{substituteFrom: [{{kind: ConfigMap, name: {name}}}]}}")
    };
    let files = format!(
        "-- apps/r.yaml\n{own}-- clusters/eu/a.yaml\n{}{}-- clusters/plain/a.yaml\n{}-- clusters/us/a.yaml\n{}",
        applier("apps", &format!("{}, {patch}, targetNamespace: shop", from("settings"))),
        holder("ConfigMap", "settings", "data: {DOMAIN: eu.example}"),
        applier("apps", "path: ./apps"),
        applier("apps", &from("settings")),
    );
    check(
        &files,
        &[
            r#"eu / app (release app in shop): {"host":"a.eu.example","port":80,"shell":"${HOME} $USER","x":1} <- inline values clusters/eu/a.yaml:2, inline values apps/r.yaml:6"#,
            r#"plain / app (release app in -): {"host":"a.${DOMAIN}","port":"${PORT:=80}","shell":"$${HOME} $USER"} <- inline values apps/r.yaml:6"#,
            r#"us / app (release app in -): {"host":"a.${DOMAIN}","port":"${PORT:=80}","shell":"${HOME} $USER"} <- unknown apps/r.yaml:8, unknown apps/r.yaml:7, inline values apps/r.yaml:6"#,
        ],
    );
}

#[test]
fn a_kustomization_that_delivers_itself_patches_those_below_it_once() {
    let patch = "patches: [{target: {name: apps}, patch: '- {op: add, path: /spec/postBuild, value: {substitute: {A: top}}}'}]";
    check_values(
        &format!(
            "-- apps/r.yaml\n{}-- clusters/eu/apps.yaml\n{}-- clusters/eu/flux-system/sync.yaml\n{}",
            release("values:\n  a: ${A}"),
            applier("apps", "path: ./apps"),
            applier("flux-system", &format!("path: ./clusters/eu, {patch}")),
        ),
        &[r#"{"a":"top"}"#],
    );
}

#[test]
fn a_chart_comes_from_each_kind_of_source() {
    let source = |kind: &str, spec: &str| {
        format!(
            "---\n{{apiVersion: source.toolkit.fluxcd.io/v1, kind: {kind}, metadata: {{name: s}}, spec: {{{spec}}}}}\n"
        )
    };
    let sources = [
        source("OCIRepository", "url: 'oci://registry.example/charts/db', ref: {tag: 1.0.0}"),
        source("HelmChart", "chart: web, sourceRef: {kind: Bucket, name: s}"),
    ]
    .concat();
    for (chart, name) in [
        ("chartRef: {kind: OCIRepository, name: s}", "db"),
        ("chartRef: {kind: HelmChart, name: s}", "web"),
        ("chart: {spec: {chart: cache, sourceRef: {kind: HelmRepository, name: s}}}", "cache"),
    ] {
        let found =
            declared(&format!("{WEB}-- a.yaml\n{}{sources}", release("").replace(LOCAL, chart)));
        assert!(
            matches!(&found[..], [only] if only.starts_with(&format!("app / {name} "))),
            "{found:?}"
        );
        assert_eq!(found[0].contains("unknown"), name != "web");
    }
}

#[test]
fn faults_are_named_and_cycles_end() {
    let base = format!(
        "-- a/r.yaml\n{}-- a/kustomization.yaml\nresources: [r.yaml]\n",
        release("values: {a: 1}")
    );
    check_values(
        &format!(
            "{base}patches: [{{target: {{name: app}}, patch: '- {{op: remove, path: /spec/values/b}}'}}]"
        ),
        &["a/kustomization.yaml:2 this patch names a path that the resource does not have"],
    );
    check_values(
        &format!(
            "{base}components: [../c]\n-- c/kustomization.yaml\n{{kind: Component, components: [.]}}"
        ),
        &[r#"{"a":1}"#, "unread: c/kustomization.yaml:1 this kustomization includes itself"],
    );
    check(
        &format!(
            "{base}replacements: [{{targets: [{{select: {{name: app}}, fieldPaths: [spec.values.a]}}]}}]"
        ),
        &[
            r#"app / web (release app in -): {"a":1} <- unknown a/kustomization.yaml:2, inline values a/r.yaml:6"#,
        ],
    );
}

#[test]
fn an_artifact_leads_to_the_folder_that_it_is_made_from() {
    let own = release("values:\n  a: ${A}");
    let from = |kind: &str, path: &str| {
        applier("apps", &format!("path: {path}, postBuild: {{substitute: {{A: set}}}}"))
            .replace("GitRepository", kind)
    };
    let generator = "{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {name: g}, spec: {artifacts: [{name: flux-system, copy: [{from: '@git/k8s/apps/**', to: '@artifact/copied/'}]}]}}";
    for applier in [from("OCIRepository", "./apps"), from("ExternalArtifact", "./copied")] {
        check_values(
            &format!("-- k8s/apps/r.yaml\n{own}-- k8s/sync/a.yaml\n{applier}---\n{generator}"),
            &[r#"{"a":"set"}"#],
        );
    }
}

#[test]
fn a_generator_s_encrypted_file_gives_no_ciphertext() {
    check(
        &format!(
            "-- r.yaml\n{}-- v.yaml\nopen: 1\nkey: ENC[AES256_GCM,data:x]\nsops: {{mac: x}}
-- kustomization.yaml\n{{resources: [r.yaml], secretGenerator: [{{name: s, files: [values.yaml=v.yaml], options: {{disableNameSuffixHash: true}}}}]}}",
            release("valuesFrom: [{kind: Secret, name: s}]")
        ),
        &[r#"app / web (release app in -): {"open":1} <- unknown v.yaml:2, Secret v.yaml:1"#],
    );
}

#[test]
fn a_base_that_is_included_twice_at_every_level_is_one_release() {
    let level = |n| format!("-- l{n}/kustomization.yaml\nresources: [../l{0}, ../l{0}]\n", n - 1);
    check_values(
        &format!(
            "-- l0/r.yaml\n{}-- l0/kustomization.yaml\nresources: [r.yaml]\n{}",
            release(""),
            String::from_iter((1..40).map(level))
        ),
        &[
            "{}",
            "unread: l0/r.yaml:3 one kustomization includes this twice, which Kustomize refuses",
        ],
    );
}
