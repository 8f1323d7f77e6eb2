//! Each prediction of `owners` is checked by then doing the upgrade, with real Helm 4.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Output, Stdio};
use std::{env, thread};

use regex::Regex;
use serde_json::Value as Json;

use crate::scratch::{BINARY, Scratch};
use crate::with_apiserver;

const CHART: &str = r#"
-- app/Chart.yaml
{apiVersion: v2, name: app, version: 1.0.0}
-- app/values.yaml
replicas: 2
labels: {team: a}
env: {MODE: fast}
cpu: 0.5
port: http
selector: {app: web}
secrets: {password: first-password}
-- app/templates/all.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.labels }}
  annotations:
spec:
  {{- with .Values.replicas }}
  replicas: {{ . }}
  {{- end }}
  strategy: {}
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      securityContext: {}
      tolerations: []
      containers:
        - name: web
          image: nginx
          resources: {limits: {cpu: {{ .Values.cpu }}}}
          env:
            - {name: EMPTY, value: ""}
            {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ $value }}}
            {{- end }}
---
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec:
  selector: {{ toJson .Values.selector }}
  ports: [{port: 80, name: {{ .Values.port }}}]
---
apiVersion: v1
kind: Secret
metadata: {name: {{ .Release.Name }}}
stringData: {{ toJson .Values.secrets }}
"#;

/// What happens to the release `$R`, the flags of the next upgrade, and all that is predicted.
/// `…` stands for the path of the container.
const SCENARIOS: &[(&str, &str, &[&str])] = &[
    ("install", "--set replicas=3,labels.team=b", &[]),
    ("install", "--set labels.team=null", &["goes metadata.labels.team"]),
    (
        "install; kubectl label deploy $R team=b --overwrite",
        "",
        &["conflicts metadata.labels.team"],
    ),
    (
        "install; kubectl label deploy $R team=b --overwrite; upgrade --set labels.team=b",
        "--set labels.team=null",
        &["stays metadata.labels.team"],
    ),
    (
        "install; kubectl label deploy $R app.kubernetes.io/managed-by=me --overwrite",
        "",
        &[r"conflicts metadata.labels.app\.kubernetes\.io/managed-by"],
    ),
    ("install", "--set replicas=null", &["goes spec.replicas"]),
    ("install; kubectl scale deploy $R --replicas 5", "", &["conflicts spec.replicas"]),
    ("install; kubectl scale deploy $R --replicas 5", "--set replicas=5", &[]),
    (
        "install; kubectl scale deploy $R --replicas 5",
        "--set replicas=null",
        &["stays spec.replicas"],
    ),
    ("install; kubectl set env deploy/$R MODE=slow", "", &["conflicts ….env[name=MODE].value"]),
    // An item goes with its own owner, though another one has a field of it.
    (
        "install; kubectl set env deploy/$R MODE=slow",
        "--set env.MODE=null",
        &["goes ….env[name=MODE]"],
    ),
    (
        "install; kubectl set env deploy/$R LOG=all; upgrade --set env.LOG=all",
        "--set env.MODE=null",
        &["stays ….env[name=LOG]", "goes ….env[name=MODE]"],
    ),
    // A second applier shares a field by sending the same value.
    (
        "install; echo -e \"#\\n{apiVersion: apps/v1, kind: Deployment, spec: {replicas: 2}, \
         metadata: {name: $R, labels: {team: a}}}\" | apply --server-side",
        "--set labels.team=null,replicas=3",
        &["conflicts spec.replicas", "stays metadata.labels.team"],
    ),
    (
        "install; kubectl set resources deploy $R --limits cpu=1500m",
        "--set cpu=1.5",
        &["conflicts ….resources.limits.cpu"],
    ),
    (
        "install; patch deploy 'spec: {template: {spec: {tolerations: [{operator: Exists}]}}}'",
        "",
        &["conflicts spec.template.spec.tolerations"],
    ),
    (
        "install; patch deploy 'spec: {template: {spec: {securityContext: {runAsUser: 7}}}}'",
        "",
        &["stays spec.template.spec.securityContext.runAsUser"],
    ),
    ("install; patch service 'spec: {selector: {track: new}}'", "", &["conflicts spec.selector"]),
    (
        "install; patch service 'spec: {ports: [{port: 80, name: web}]}'",
        "",
        &["conflicts spec.ports[port=80,protocol=TCP].name"],
    ),
    (
        "install --set secrets.old=x; patch secret 'stringData: {password: second-password}'",
        "--set replicas=2",
        &["overwritten data.password", "stays data.old"],
    ),
    // What created the objects also owns the server's defaults.
    (
        "helm template $R app --set cpu=2m | apply; install --set cpu=2m --take-ownership",
        "--set cpu=2m,labels.team=null",
        &["stays metadata.labels.team"],
    ),
    (
        "install --server-side=false; kubectl scale deploy $R --replicas 5",
        "",
        &["overwritten spec.replicas"],
    ),
    (
        "install --server-side=false; kubectl scale deploy $R --replicas 5",
        "--server-side=true --set env.MODE=fast",
        &["conflicts spec.replicas"],
    ),
    (
        "install --server-side=false",
        "--server-side=true --set labels.team=null,replicas=3",
        &["goes metadata.labels.team"],
    ),
    // kubectl may change what is still as it last applied it, which a respelled quantity is not.
    (
        "helm template $R app | apply",
        "--field-manager kubectl --set replicas=3",
        &["conflicts ….resources.limits.cpu"],
    ),
    (
        "helm template $R app --set cpu=2m | apply",
        "--field-manager kubectl --set replicas=3,cpu=3m,labels.team=null",
        &["goes metadata.labels.team"],
    ),
];

const FUNCTIONS: &str = r#"
set -euo pipefail
helm() { "$HELM4" "$@" --disable-openapi-validation; }
apply() { kubectl apply --validate=false --filename - "$@"; }
install() { helm install $R app "$@"; }
upgrade() {
  if [[ ${1-} == --field-manager ]]; then
    helm template $R app "${@:3}" | apply --server-side --field-manager $2
  else
    helm upgrade $R app --reset-values "$@"
  fi
}
patch() { kubectl patch $1 $R --patch "$2"; }
"#;

const CONTAINER: &str = "spec.template.spec.containers[name=web]";

/// It runs until its standard input closes.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        _ = self.0.wait();
    }
}

struct Release<'a> {
    scratch: &'a Scratch,
    kubeconfig: &'a str,
    name: String,
}

impl Release<'_> {
    fn run(&self, script: &str) -> Output {
        Command::new("bash")
            .args(["-c", &format!("{FUNCTIONS}{script}")])
            .envs([("R", self.name.as_str()), ("KUBECONFIG", self.kubeconfig), ("OURS", BINARY)])
            .env("PATH", crate::path_with_tools())
            .env("HOME", self.scratch.path("home"))
            .current_dir(&self.scratch.root)
            .output()
            .unwrap()
    }

    fn stdout(&self, script: &str) -> String {
        let output = self.run(script);
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// As kubectl finds it; empty if it is not there.
    fn value(&self, prediction: &Json) -> String {
        let by_name = Regex::new(r"\[name=(\w+)\]").unwrap();
        let path = by_name.replace_all(text(&prediction["field"]), r#"[?(@.name=="$1")]"#);
        self.stdout(&format!(
            "kubectl get {} $R -o 'jsonpath={{.{path}}}'",
            text(&prediction["kind"])
        ))
    }

    fn check(&self, (history, flags, expected): (&str, &str, &[&str])) {
        let context = format!("after `{history}`, with `{flags}`");
        self.stdout(history);
        // Only Helm marks the objects with the release's name.
        let name = if flags.contains("--field-manager") { "--release-name $R" } else { "" };
        let output = self.run(&format!(
            "kubectl get deploy,service,secret -o yaml --show-managed-fields \
             --field-selector metadata.name=$R | \"$OURS\" owners app --live - --format json {flags} {name}"
        ));
        let predictions: Vec<Json> = serde_json::from_slice(&output.stdout)
            .unwrap_or_else(|_| panic!("{context}: {}", String::from_utf8_lossy(&output.stderr)));
        let told = |it: &Json| {
            format!("{} {}", text(&it["outcome"]), text(&it["field"]).replace(CONTAINER, "…"))
        };
        assert_eq!(Vec::from_iter(predictions.iter().map(told)), expected, "{context}");
        assert!(!String::from_utf8_lossy(&output.stdout).contains("-password"), "{context}");

        let (conflicts, others): (Vec<_>, Vec<_>) =
            predictions.iter().partition(|it| it["outcome"] == "conflicts");
        let before = Vec::from_iter(others.iter().map(|it| self.value(it)));
        let upgrade = self.run(&format!("upgrade {flags}"));
        let error = String::from_utf8_lossy(&upgrade.stderr).replace('"', "");
        assert_eq!(upgrade.status.success(), conflicts.is_empty(), "{context}: {error}");
        assert_eq!(output.status.success(), conflicts.is_empty(), "{context}");
        if !conflicts.is_empty() {
            assert!(
                error.contains(&format!("with {} conflict", conflicts.len())),
                "{context}: {error}"
            );
            for conflict in conflicts {
                let field = text(&conflict["field"]).replace('\\', "");
                let owner = text(&conflict["owners"][0]["manager"]);
                assert!(
                    error.contains(&field) && error.contains(&format!("with {owner}")),
                    "{context}: {error}"
                );
            }
            if !others.is_empty() {
                self.stdout(&format!("upgrade --force-conflicts {flags}"));
            }
        }
        for (prediction, before) in others.into_iter().zip(before) {
            let after = self.value(prediction);
            let came_true = match (text(&prediction["outcome"]), text(&prediction["field"])) {
                ("stays", _) => after == before,
                ("goes", "spec.replicas") => after == "1" && before != "1",
                ("goes", _) => after.is_empty(),
                _ => after != before && !after.is_empty(),
            };
            assert!(
                came_true && !before.is_empty(),
                "{context}: {before} became {after}: {prediction}"
            );
        }
    }
}

fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

#[test]
#[ignore = "needs KUBE_BIN and HELM4"]
fn each_prediction_comes_true_in_the_upgrade() {
    env::var("HELM4").expect("HELM4 names Helm 4's executable");
    let mut command = with_apiserver(r#"echo "$KUBECONFIG"; cat"#);
    let mut server = Server(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let kubeconfig = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
    let kubeconfig = &kubeconfig.expect("the API server starts").unwrap();
    let scratch = &Scratch::new(CHART.trim_start());
    const AT_ONCE: usize = 3;
    thread::scope(|scope| {
        for first in 0..AT_ONCE {
            scope.spawn(move || {
                for (index, scenario) in SCENARIOS.iter().enumerate().skip(first).step_by(AT_ONCE) {
                    Release { scratch, kubeconfig, name: format!("r{index}") }.check(*scenario);
                }
            });
        }
    });
}
