//! Times `targets` on generated GitOps repositories, in which each tool declares as many releases.

use std::process::Command;

use serde_json::Value as Json;

use crate::inputs::Input;
use crate::scratch::{BINARY, Scratch, helm_cache_in};
use crate::{Options, Timing, timed};

const ENVIRONMENTS: [&str; 2] = ["staging", "prod"];
/// For each release, so many files declare nothing.
const OTHER_FILES: usize = 4;

/// Each tool's file for the release `NAME` of the chart `CHART`, beside its `values.yaml`.
const DECLARATIONS: &[(&str, &str)] = &[
    (
        "application.yaml",
        "apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: NAME}
spec:
  source:
    repoURL: https://example.com/team/gitops.git
    path: charts/CHART
    helm:
      valueFiles: [../../FOLDER/values.yaml]
      valuesObject: {replicas: 3}",
    ),
    (
        "release.yaml",
        "apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: NAME}
spec: {url: 'ssh://git@example.com/team/gitops'}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: NAME}
spec:
  chart:
    spec:
      chart: charts/CHART
      sourceRef: {kind: GitRepository, name: NAME}
      valuesFiles: [charts/CHART/values.yaml, FOLDER/values.yaml]
  values: {replicas: 3}",
    ),
    (
        "helmfile.yaml",
        "releases:
  - name: NAME
    chart: ../../../charts/CHART
    values: [values.yaml, {replicas: 3}]",
    ),
    (
        "kustomization.yaml",
        "helmCharts:
  - name: CHART
    repo: https://charts.example.com
    version: 1.0.0
    releaseName: NAME
    valuesFile: values.yaml
    valuesInline: {replicas: 3}",
    ),
];

pub fn time(options: &Options) {
    for charts in [2, 125] {
        let releases = charts * ENVIRONMENTS.len() * DECLARATIONS.len();
        let name = format!("GitOps repository, {releases} releases");
        let input = Input { name, repository: generate(charts), chart: ".".into(), groups: None };
        let root = &input.repository.root;
        let targets = |arguments: &[&str]| {
            let mut command = Command::new(BINARY);
            command.arg("targets").args(arguments).current_dir(root).envs(helm_cache_in(root));
            let output = command.output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            output.stdout
        };
        let listed: Vec<Json> = serde_json::from_slice(&targets(&["--format", "json"])).unwrap();
        assert_eq!(listed.len(), releases + charts, "each release, and each chart's defaults");
        Timing::of(options.runs, || timed(|| targets(&[]))).report(&input, "`targets`", None);
    }
}

fn generate(charts: usize) -> Scratch {
    let repository =
        Scratch::new("-- .git/config\n[remote \"origin\"]\nurl = git@example.com:team/gitops.git");
    let values =
        String::from_iter((0..20).map(|key| format!("key{key}: {{on: true, size: {key}}}\n")));
    let manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: other}\ndata: {a: b}\n";
    for chart in (0..charts).map(|number| format!("app{number}")) {
        let metadata = format!("{{apiVersion: v2, name: {chart}, version: 1.0.0}}");
        repository.write(&format!("charts/{chart}/Chart.yaml"), metadata);
        repository.write(&format!("charts/{chart}/values.yaml"), &values);
        repository.write(&format!("charts/{chart}/templates/a.yaml"), manifest);
        repository.package(
            &format!("charts/{chart}"),
            &format!(".git/helm/repository/{chart}-1.0.0.tgz"),
        );
        for environment in ENVIRONMENTS {
            for (tool, (file, text)) in DECLARATIONS.iter().enumerate() {
                let name = format!("{chart}-{environment}-{tool}");
                let folder = format!("clusters/{environment}/{name}");
                let text =
                    text.replace("NAME", &name).replace("CHART", &chart).replace("FOLDER", &folder);
                repository.write(&format!("{folder}/{file}"), text);
                repository.write(&format!("{folder}/values.yaml"), &values);
                for other in 0..OTHER_FILES {
                    repository.write(&format!("{folder}/other{other}.yaml"), manifest);
                }
            }
        }
    }
    repository
}
