//! `helm layers` under real Helm 3 and 4:
//!
//!     HELM3=… HELM4=… cargo test --test plugin -- --ignored
#![cfg(unix)]

#[expect(dead_code, reason = "other tests use the rest")]
#[path = "../support/scratch.rs"]
mod scratch;

use std::env;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use scratch::{BINARY, Scratch};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/editors/helm-plugin");
const PLUGIN_COPY: &str = "a checkout/editors/helm-plugin";

const FILES: &str = "
-- web/Chart.yaml
{apiVersion: v2, name: web, version: 1.0.0}
-- web/templates/map.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web, namespace: {{ .Release.Namespace }}}
data: {helm: {{ substr 0 2 .Capabilities.HelmVersion.Version }}}
{{ .Values.extra }}";

const KUBECONFIG: &str = "
current-context: here
contexts: [{name: here, context: {cluster: idle, namespace: team}}]
clusters: [{name: idle, cluster: {server: 'https://ADDRESS'}}]";

/// One Helm, with a home of its own and a copy of the plugin, both at paths with a space.
struct Helm {
    major: u8,
    scratch: Scratch,
    path: Vec<PathBuf>,
    /// A kubeconfig counts only if it names a server, although nothing connects to it.
    _server: TcpListener,
}

impl Helm {
    fn both() -> [Helm; 2] {
        [3, 4].map(|major| {
            let scratch = Scratch::new(FILES);
            fs::create_dir_all(scratch.path(PLUGIN_COPY)).unwrap();
            for name in scratch::names_under(Path::new(PLUGIN)) {
                fs::copy(Path::new(PLUGIN).join(&name), scratch.path(PLUGIN_COPY).join(name))
                    .unwrap();
            }
            let server = TcpListener::bind("127.0.0.1:0").unwrap();
            let address = server.local_addr().unwrap().to_string();
            scratch.write("team.kubeconfig", KUBECONFIG.replace("ADDRESS", &address));
            Helm { major, scratch, _server: server, path: vec!["/usr/bin".into(), "/bin".into()] }
        })
    }

    fn both_with_plugin() -> [Helm; 2] {
        Helm::both().map(|mut helm| {
            helm.put_on_path(BINARY);
            helm.prints(&format!("plugin install '{PLUGIN}'"), "Installed plugin: layers");
            helm
        })
    }

    fn put_on_path(&mut self, program: &str) {
        self.path.insert(0, Path::new(program).parent().unwrap().into());
    }

    fn command(&self, line: &str) -> Command {
        let mut helm = Command::new(env::var_os(format!("HELM{}", self.major)).unwrap());
        helm.args(shlex::split(line).unwrap())
            .current_dir(&self.scratch.root)
            .env("PATH", env::join_paths(&self.path).unwrap())
            .env("HELM_DATA_HOME", self.scratch.path("helm data"))
            .env("KUBECONFIG", "/dev/null")
            .env_remove("HELM_PLUGINS")
            .env_remove("HELM_NAMESPACE");
        helm
    }

    #[track_caller]
    fn prints(&self, line: &str, part: &str) {
        assert_ends(&mut self.command(line), 0, part);
    }
}

#[track_caller]
fn assert_ends(command: &mut Command, status: i32, part: &str) {
    let Output { status: ended, stdout, stderr } = command.output().unwrap();
    let text = String::from_utf8([stdout, stderr].concat()).unwrap();
    assert!(ended.code() == Some(status) && text.contains(part), "{command:?}: {ended}\n{text}");
}

#[test]
fn the_plugin_has_the_version_of_the_program() {
    let manifest = fs::read_to_string(Path::new(PLUGIN).join("plugin.yaml")).unwrap();
    assert!(manifest.contains(concat!("\nversion: ", env!("CARGO_PKG_VERSION"), "\n")));
}

#[test]
fn helms_variables_count_only_for_this_plugin() {
    let scratch = Scratch::new(FILES);
    let mut direct = Command::new(BINARY);
    direct.args(["render", "preview", "web"]).current_dir(&scratch.root);
    direct.env("HELM_NAMESPACE", "shop");
    assert_ends(&mut direct, 0, "namespace: default}");
    assert_ends(direct.env("HELM_PLUGIN_NAME", "secrets"), 0, "namespace: default}");
    assert_ends(direct.env("HELM_PLUGIN_NAME", "layers"), 0, "namespace: shop}");
}

#[test]
#[ignore = "needs Helm"]
fn it_prints_what_the_calling_helm_does() {
    for helm in Helm::both_with_plugin() {
        let flags = r#"web -n shop --set-json 'extra="note: a  $HOME *"'"#;
        let [real, ours] = ["template release-name", "layers render preview"]
            .map(|command| helm.command(&format!("{command} {flags}")).output().unwrap());
        assert!(real.status.success());
        assert_eq!(String::from_utf8(ours.stdout), String::from_utf8(real.stdout));
    }
}

#[test]
#[ignore = "needs Helm"]
fn a_named_namespace_beats_the_configuration_which_beats_the_kubeconfig() {
    for helm in Helm::both_with_plugin() {
        let gives = |flags: &str, namespace: &str| {
            let line = format!("layers render preview web {flags}");
            helm.prints(&line, &format!("namespace: {namespace}}}"));
        };
        gives("", "default");
        gives("--kubeconfig team.kubeconfig", "team");
        helm.scratch.write("helm-layers.yaml", "environments: {prod: {namespace: shop}}");
        gives("--kubeconfig team.kubeconfig", "team");
        gives("--env prod", "shop");
        gives("--env prod --kubeconfig team.kubeconfig", "shop");
        gives("--env prod -n other", "other");
        gives("--env prod -nother", "other");
        gives("--env prod --namespace=default", "default");
        helm.prints("-n other layers render preview web --env prod", "namespace: other}");
        let mut exported = helm.command("layers render preview web --env prod");
        assert_ends(exported.env("HELM_NAMESPACE", "other"), 0, "namespace: other}");
    }
}

#[test]
#[ignore = "needs Helm"]
fn the_flag_and_the_configuration_beat_the_calling_helms_version() {
    for helm in Helm::both_with_plugin() {
        let (own, other) = (helm.major, 7 - helm.major);
        let gives = |flags: &str, major: u8| {
            helm.prints(&format!("layers render preview web {flags}"), &format!("helm: v{major}"));
        };
        gives("", own);
        gives(&format!("--helm-version {other}"), other);
        helm.scratch.write("helm-layers.yaml", format!("helmVersion: {other}"));
        gives("", other);
        gives(&format!("--helm-version {own}"), own);
    }
}

#[test]
#[ignore = "needs Helm"]
fn check_sees_the_calling_helm_too() {
    for helm in Helm::both_with_plugin() {
        helm.scratch.write(
            "web/templates/seen.yaml",
            "{{ fail (print .Release.Namespace ` on ` .Capabilities.HelmVersion.Version) }}",
        );
        let mut check = helm.command("layers check --kubeconfig team.kubeconfig");
        assert_ends(&mut check, 1, &format!("team on v{}", helm.major));
    }
}

#[test]
#[ignore = "needs Helm"]
fn images_sees_the_calling_helm_too() {
    for helm in Helm::both_with_plugin() {
        let image =
            "{{ .Release.Namespace }}/web:{{ substr 0 2 .Capabilities.HelmVersion.Version }}";
        helm.scratch.write(
            "web/templates/pod.yaml",
            format!("apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: main\n    image: {image}"),
        );
        helm.prints("layers images web -n shop", &format!("main: shop/web:v{}\n", helm.major));
    }
}

#[test]
#[ignore = "needs Helm"]
fn usage_debug_and_completion_pass_through_helm() {
    for helm in Helm::both_with_plugin() {
        helm.prints("layers --help", "Usage: helm layers <COMMAND>");
        assert_ends(&mut helm.command("layers explain"), 2, "Usage: helm layers explain <KEY>");
        let mut broken = helm.command("layers render preview web --set extra=[ --debug");
        assert_ends(&mut broken, 1, "kind: ConfigMap");
        helm.prints("__complete layers expl", "explain\tShow a key");
        helm.prints("__complete layers check --deny", "--deny-warnings\t");
        helm.prints("__complete layers check --format s", "sarif\n");
        helm.prints("__complete layers check we", "web/\n:2\n");
    }
}

#[test]
#[ignore = "needs Helm"]
fn a_missing_program_is_named_and_can_be_added_later() {
    for mut helm in Helm::both() {
        for line in [&format!("plugin install '{PLUGIN_COPY}'"), "layers targets"] {
            assert_ends(&mut helm.command(line), 1, "there is no helm-layers program on PATH");
        }
        helm.put_on_path(BINARY);
        helm.prints("layers targets", "default / web");
    }
}

#[test]
#[ignore = "needs Helm"]
fn installing_builds_the_checkout_if_there_is_no_program() {
    for mut helm in Helm::both() {
        // A release build of the real checkout would take minutes.
        let package = "name = \"helm-layers\"\nversion = \"1.0.0\"\n";
        let write = |name, text: &str| helm.scratch.write(&format!("a checkout/{name}"), text);
        write("Cargo.toml", &format!("[package]\n{package}edition = \"2024\""));
        write("Cargo.lock", &format!("version = 4\n[[package]]\n{package}"));
        write("src/main.rs", "fn main() { println!(\"built here\") }");
        helm.put_on_path(env!("CARGO"));
        helm.prints(&format!("plugin install '{PLUGIN_COPY}'"), "Building helm-layers");
        helm.prints("layers", "built here");
    }
}
