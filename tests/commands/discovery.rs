//! Finding targets, with and without `helm-layers.yaml`.

use serde_json::json;

use crate::{Scratch, WEB, assert_has};

fn names(scratch: &Scratch, arguments: &str) -> Vec<String> {
    scratch
        .json(&format!("targets {arguments}"))
        .iter()
        .map(|target| target["name"].as_str().unwrap().into())
        .collect()
}

fn service(folder: &str) -> String {
    format!(
        "-- {folder}/Chart.yaml\n{{apiVersion: v2, name: app, version: 1.0.0}}\n-- {folder}/a.tpl\n{{{{ .Values.from }}}}\n"
    )
}

const DEPLOY: &str = "proc_desc: [{chart_name: app, instance_type_id: 7, instance_count: 1}]\n";

#[test]
fn a_target_lists_its_layers_from_the_highest_down() {
    let found = Scratch::of_fixture("arena").json("targets charts/leaderboard --env dev");
    let layer = |kind, file, active| json!({"kind": kind, "file": file, "active": active});
    let layers = [
        layer("instance", "values/default/hosts/deploy.yaml", true),
        layer("service file", "values/dev/rank.yaml", true),
        layer("chart default", "charts/leaderboard/values.yaml", true),
        layer("global", "values/dev/global.yaml", true),
        layer("global", "values/default/global.yaml", true),
        layer("module", "values/dev/modules/metrics.yaml", false),
        layer("module", "values/default/modules/redis.yaml", true),
        layer("module", "values/default/modules/metrics.yaml", false),
    ];
    let name = "dev / leaderboard 1.0.13.1";
    assert_eq!(
        found,
        [
            json!({"name": name, "kind": "instance", "environment": "dev", "chart": "charts/leaderboard", "address": "1.0.13.1", "layers": layers})
        ]
    );
}

#[test]
fn a_chart_with_groups_has_instances_and_a_release() {
    let arena = Scratch::of_fixture("arena");
    assert_eq!(
        names(&arena, "charts/gateway --env prod"),
        ["prod / gateway 2.1.12.1", "prod / gateway 2.1.12.2", "prod / gateway"]
    );
    assert_eq!(names(&arena, "--manifests --env dev"), ["dev / gateway", "dev / lobby"]);
}

#[test]
fn values_files_give_a_plain_chart_its_environments() {
    let files = [
        "values-eu.yaml",
        "values.us.yaml",
        "values.schema.yaml",
        "values/asia.yaml",
        "ci/tiny-values.yaml",
        "ci/other.yaml",
        "templates/a.yaml",
    ];
    let scratch = Scratch::new(
        &files.iter().fold(WEB.to_string(), |all, name| format!("{all}-- web/{name}\na: 1\n")),
    );
    assert_eq!(
        names(&scratch, ""),
        ["default / web", "eu / web", "us / web", "asia / web", "tiny / web"]
    );
    scratch.fails(
        "values --env mars",
        2,
        &["no environment `mars`", "default, eu, us, asia and tiny"],
    );
}

#[test]
fn groups_need_evidence() {
    let plain = format!(
        "{WEB}-- web/templates/a.yaml\na: 1\n-- values/default/global.yaml\nfrom: group\n-- values/default/deploy.yaml\nkind: Deployment\n"
    );
    assert_eq!(Scratch::new(&plain).explained("from web"), ["null"]);
    let with_modules = Scratch::new(
        &format!("{plain}-- values/default/modules/m.yaml\n{{}}\n")
            .replace("kind: Deployment", "{}"),
    );
    assert_eq!(with_modules.explained("from web")[0], "\"group\"");
    assert_has(&with_modules.stdout("values web"), "from: group");
}

#[test]
fn groups_apply_to_the_nearest_root_that_holds_their_charts() {
    let product = |name: &str| {
        format!(
            "{}-- {name}/values/default/global.yaml\nfrom: {name}\n-- {name}/values/default/a/b/deploy.yaml\n{DEPLOY}",
            service(&format!("{name}/charts/app"))
        )
    };
    let scratch = Scratch::new(&format!(
        "{}{}{WEB}-- web/templates/a.yaml\na: 1\n",
        product("one"),
        product("two")
    ));
    assert_eq!(
        names(&scratch, ""),
        ["default / one/charts/app 0.0.7.0", "default / two/charts/app 0.0.7.0", "default / web"]
    );
    assert_eq!(scratch.stdout("render preview two/charts/app/a.tpl"), "two\n");
    assert_eq!(scratch.explained("from web"), ["null"]);
}

#[test]
fn what_git_ignores_is_skipped() {
    let chart = |folder: &str| {
        format!("{WEB}-- web/templates/a.yaml\na: 1\n").replace("-- web/", &format!("-- {folder}/"))
    };
    let scratch = Scratch::new(&format!(
        "-- .gitignore\nbuild/\n*.old\n-- sub/.gitignore\n!b.old\n{}",
        ["build/a", "a.old", "sub/b.old", ".hidden/c"].map(chart).concat()
    ));
    assert_eq!(names(&scratch, ""), ["default / c", "default / b.old"]);
}

#[test]
fn groups_can_be_named_by_hand() {
    let scratch = Scratch::new(&format!(
        "{}-- x/global.yaml\nfrom: x\n-- x/deploy.yaml\n{DEPLOY}-- y/app.yaml\nfrom: later\n",
        service("app")
    ));
    assert_eq!(
        scratch.stdout("render preview app -p x,y"),
        "# y / app 0.0.7.0: app/a_0.0.7.0\nlater\n"
    );
}

#[test]
fn a_deploy_entry_without_a_chart_is_an_error() {
    let arena = Scratch::of_fixture("arena");
    arena.write(
        "values/default/hosts/deploy.yaml",
        arena.read("values/default/hosts/deploy.yaml").replace("gateway", "gatway"),
    );
    arena.fails(
        "render preview",
        1,
        &["no chart named `gatway`", "deploy.yaml:10", "did you mean `gateway`?"],
    );
}

/// Every key of the format. Files like this one must open in every later release.
const CONFIG: &str = "
charts: [apps]
helmVersion: 3
kubeVersion: 1.30
releaseName: shop
namespace: everywhere
apiVersions: [a.test/v1]
environments:
  no:
    - charts: [apps/web]
      files: [config/base.yaml, config/no.yaml]
      set: {image.tag: '1.10', replicas: 3}
      namespace: norway
      apiVersions: [b.test/v1]
    - groups: [layers]
";

fn configured() -> Scratch {
    let template = "a: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion }} {{ typeOf .Values }} {{ .Capabilities.APIVersions | toString | regexFind `a.test.*v1` }}";
    let web = format!("{WEB}-- web/values-guess.yaml\n-- web/templates/a.yaml\n{template}\n");
    Scratch::new(&format!(
        "-- helm-layers.yaml{CONFIG}{}{}{}-- config/base.yaml\nhost: base\n-- config/no.yaml\nhost: 'no'\n-- layers/deploy.yaml\n{DEPLOY}",
        web.replace("-- web/", "-- apps/web/"),
        web.replace("-- web/", "-- unlisted/"),
        service("apps/app"),
    ))
}

#[test]
fn the_configuration_overrides_discovery() {
    let scratch = configured();
    assert_eq!(names(&scratch, ""), ["no / app 0.0.7.0", "default / web", "no / web"]);
    assert_has(
        &scratch.stdout("render preview apps/web --env no"),
        "a: shop norway v1.30 chartutil.Values a.test/v1 b.test/v1",
    );
    assert_has(
        &scratch.stdout("render preview apps/web -n flag --helm-version 4"),
        "a: shop flag v1.30 common.Values",
    );
    assert_eq!(
        scratch.explained("image.tag apps/web --env no"),
        ["\"1.10\"", "wins helm-layers.yaml:11 \"1.10\""]
    );
    assert_eq!(
        scratch.explained("host config/no.yaml")[..3],
        ["\"no\"", "wins config/no.yaml:1 \"no\"", "overridden config/base.yaml:1 \"base\""]
    );
}

#[test]
fn a_mistake_in_the_configuration_is_marked() {
    let scratch = configured();
    for (right, wrong, words) in [
        ("files:", "file:", ["helm-layers.yaml:11", "did you mean `files`?"]),
        (
            "config/no.yaml",
            "config/none.yaml",
            ["helm-layers.yaml:11", "config/none.yaml does not exist"],
        ),
        ("helmVersion: 3", "helmVersion: 2", ["helm-layers.yaml:3", "must be 3 or 4"]),
    ] {
        scratch.write("helm-layers.yaml", CONFIG.replace(right, wrong));
        scratch.fails("targets", 1, &words);
    }
}

#[test]
fn the_schema_agrees_with_the_reader() {
    let scratch = Scratch::new(&format!("{WEB}-- web/templates/a.yaml\na: 1\n"));
    scratch.write("web/values.schema.json", include_str!("../../docs/helm-layers.schema.json"));
    scratch.write("web/values.yaml", CONFIG);
    assert_has(&scratch.stdout("render preview web"), "a: 1");
    scratch.write("web/values.yaml", CONFIG.replace("files:", "file:"));
    scratch.fails("render preview web", 1, &["'file'"]);
}

#[test]
fn braces_in_a_gitignore_are_plain_characters() {
    let scratch =
        Scratch::new(&format!("{}-- web/templates/a.yaml\n-- .gitignore\n{{web,x}}\n", crate::WEB));
    crate::assert_has(&scratch.stdout("targets"), "web");
}

#[test]
#[cfg(unix)]
fn a_configuration_that_is_no_file_is_not_passed_over() {
    let scratch = Scratch::new(crate::WEB);
    std::os::unix::fs::symlink("gone", scratch.path("helm-layers.yaml")).unwrap();
    scratch.fails("render preview web", 1, &["cannot read helm-layers.yaml"]);
}
