//! `diff`: what differs, why, and what stays hidden.

use std::process::Command;

use serde_json::json;

use crate::scratch::Scratch;
use crate::{WEB, assert_has};

const APP: &str = r#"-- web/values.yaml
replicas: 1
limits: {cpu: 1, memory: 1Gi}
env:
  - {name: A, value: a}
  - {name: B, value: b}
ingress: false
password: hunter2
-- web/values-prod.yaml
replicas: 3
-- web/templates/_labels.tpl
{{- define "labels" }}
app: web
version: {{ .Chart.Version }}
{{- end }}
-- web/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  app.ini: |
    mode = fast
    dsn = db://ann:{{ .Values.password }}@db
    size = 1
-- web/templates/secret.yaml
apiVersion: v1
kind: Secret
metadata: {name: web}
data:
  password: {{ .Values.password | b64enc }}
  token: {{ randAlphaNum 8 | b64enc }}
-- web/templates/web.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {{- include "labels" . | indent 4 }}
  annotations:
    config: {{ include "web/templates/config.yaml" . | sha256sum }}
    at: {{ now | date "15:04:05" | quote }}
spec:
  replicas: {{ .Values.replicas }}
  template:
    spec:
      containers:
        - name: web
          env: {{- toYaml .Values.env | nindent 12 }}
          {{- with .Values.limits }}
          resources:
            limits: {{- toYaml . | nindent 14 }}
          {{- end }}
{{- if .Values.ingress }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web, annotations: {id: {{ uuidv4 }}}}
{{- end }}
"#;
const NONE: [&str; 0] = [];

impl Scratch {
    fn git(&self, line: &str) {
        let mut git = Command::new("git");
        git.args([
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]);
        let output = git.args(line.split(' ')).current_dir(&self.root).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn committed(self) -> Scratch {
        ["init", "add .", "commit -m start"].iter().for_each(|line| self.git(line));
        self
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert_has(&self.read(name), old);
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    /// Each as `subject field verb <- causes`.
    fn changes(&self, arguments: &str) -> Vec<String> {
        let text = |json: &serde_json::Value| json.as_str().unwrap_or_default().to_string();
        let cause = |it: &serde_json::Value| {
            format!("{} {}:{}", text(&it["key"]), text(&it["file"]), it["line"])
        };
        let describe = |it: &serde_json::Value| {
            let causes: Vec<_> = it["causes"].as_array().unwrap().iter().map(cause).collect();
            let words = ["kind", "path", "field", "change"].map(|key| text(&it[key])).join(" ");
            format!("{words} <- {}", causes.join(", "))
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.json(&format!("diff {arguments}")).iter().map(describe).collect()
    }
}

fn app() -> Scratch {
    Scratch::new(&[WEB, APP].concat()).committed()
}

#[test]
fn a_value_is_the_cause_only_where_it_wins_and_only_of_its_own_field() {
    let repository = app();
    repository.replace("web/values.yaml", "replicas: 1", "replicas: 2");
    repository.replace("web/values.yaml", "{cpu: 1, memory: 1Gi}", "{cpu: 2, memory: 2Gi}");
    assert_eq!(
        repository.stdout("diff"),
        "\
default / web
  Deployment/web
    spec.replicas: 1 → 2
      because of replicas 1 → 2 at web/values.yaml:1

default and prod / web
  Deployment/web
    spec.template.spec.containers[name=web].resources.limits.cpu: 1 → 2
      because of limits.cpu 1 → 2 at web/values.yaml:2
    spec.template.spec.containers[name=web].resources.limits.memory: 1Gi → 2Gi
      because of limits.memory 1Gi → 2Gi at web/values.yaml:2
"
    );
    assert_eq!(repository.run("diff --exit-code").status, 1);
    repository.git("commit -am more");
    assert_eq!(repository.stdout("diff --exit-code"), "");
    assert_eq!(repository.changes("--against HEAD~ --env prod").len(), 2);
}

#[test]
fn list_items_are_matched_by_their_keys() {
    let repository = app();
    let env = "Deployment spec.template.spec.containers[name=web].env";
    repository.replace("web/values.yaml", "env:\n", "env:\n  - {name: Z, value: z}\n");
    assert_eq!(
        repository.changes(""),
        [format!("{env}[name=Z] added <- env[0].name web/values.yaml:4")]
    );
    repository.git("checkout .");
    repository.replace("web/values.yaml", "  - {name: A, value: a}\n", "");
    assert_eq!(
        repository.changes(""),
        [format!("{env}[name=A] removed <- env[0].name web/values.yaml:4")]
    );
    repository.replace("web/values.yaml", "b}\n", "b}\n  - {name: A, value: a}\n");
    assert_has(&repository.stdout("diff"), "env (order): name=A, name=B → name=B, name=A");
}

#[test]
fn an_edit_of_a_template_or_of_chart_yaml_is_a_cause_even_under_a_checksum() {
    let repository = app();
    repository.replace("web/templates/config.yaml", "size = 1", "size = 2");
    repository.replace("web/templates/_labels.tpl", "app: web", "app: shop");
    repository.replace("web/Chart.yaml", "1.0.0", "1.1.0");
    assert_eq!(
        repository.changes(""),
        [
            r"ConfigMap data.app\.ini changed <- web/templates/config.yaml:8",
            "Deployment metadata.annotations.config changed <- web/templates/config.yaml:8",
            "Deployment metadata.labels.app changed <- web/templates/_labels.tpl:2",
            "Deployment metadata.labels.version changed <- web/Chart.yaml:1",
        ]
    );
    assert_has(&repository.stdout("diff"), "      - size = 1\n      + size = 2\n");
    assert_eq!(repository.changes("web/templates/config.yaml").len(), 1);
}

#[test]
fn scenario_35_what_is_generated_makes_no_noise_and_is_marked() {
    let repository = app();
    repository.replace("web/templates/web.yaml", "apiVersion", "# {{ randAlpha 3 }}\napiVersion");
    assert_eq!(repository.changes(""), NONE);
    repository.replace("web/values-prod.yaml", "3", "3\ningress: true");
    assert_eq!(repository.changes(""), ["Ingress added <- ingress web/values-prod.yaml:2"]);
    assert_has(&repository.stdout("diff"), "added (generated)");
}

#[test]
fn a_secret_is_hidden_wherever_it_lands_unless_it_is_asked_for() {
    let repository = app();
    repository.replace("web/values.yaml", "hunter2", "swordfish");
    repository.replace("web/templates/secret.yaml", "  token", "  pin: MTIzNA==\n  token");
    repository.write("web/values-eu.yaml", "password: letmein");
    for format in ["text", "json", "markdown"] {
        let shown = repository.stdout(&format!("diff --format {format}"));
        for secret in ["hunter2", "swordfish", "c3dvcmRmaXNo", "aHVudGVyMg", "MTIzNA", "letmein"] {
            assert!(!shown.contains(secret), "{shown}");
        }
    }
    let shown = repository.stdout("diff");
    assert_has(
        &shown,
        "data.password: <hidden> → <hidden>\n      because of password <hidden> → <hidden> at web/values.yaml:7",
    );
    assert_has(&shown, "      - dsn = db://ann:<hidden>\n      + dsn = db://ann:<hidden>\n");
    assert_has(&repository.stdout("diff --show-secrets"), "password hunter2 → swordfish");
}

#[test]
fn two_environments_are_compared_without_git() {
    let repository = Scratch::of_fixture("arena");
    let changes = repository.json("diff charts/lobby --env prod --against-env dev");
    let level = changes.iter().find(|it| it["new"] == "  level: error\n").unwrap();
    assert_eq!(level["old"], "  level: debug\n");
    assert_eq!(level["causes"][0]["key"], "log.level");
    assert_eq!(level["targets"].as_array().unwrap().len(), 2);
    repository.fails("diff", 1, &["not a git repository", "--against-env"]);
    repository.fails("diff --against-env qa", 2, &["there is no environment `qa`"]);
}

#[test]
fn a_revision_has_its_own_files_and_links_but_shares_what_git_ignores() {
    let map =
        |name: &str| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}}}");
    let repository = Scratch::new(&format!(
        "{WEB}-- .gitignore\n*.tgz\n-- db/Chart.yaml\n{{apiVersion: v2, name: db, version: 1.0.0}}\n\
        -- db/templates/a.yaml\n{}\n-- shared/a.yaml\n{}\n-- web/templates/shared -> ../../shared\n",
        map("db"),
        map("old")
    ));
    repository.package("db", "web/charts/db-1.0.0.tgz");
    let repository = repository.committed();
    let index = std::fs::read(repository.path(".git/index")).unwrap();
    repository.write("web/Chart.yaml", repository.read("web/Chart.yaml"));
    std::fs::remove_dir_all(repository.path("shared")).unwrap();
    repository.write("shared/deep/b.yaml", map("new"));
    repository.write("api/Chart.yaml", "{apiVersion: v2, name: api, version: 1.0.0}");
    repository.write("api/templates/a.yaml", map("api"));
    std::fs::remove_dir_all(repository.path("db")).unwrap();
    let changes = repository.json("diff");
    let outline: Vec<_> =
        changes.iter().map(|it| json!([it["targets"][0], it["name"], it["change"]])).collect();
    let expected = json!([
        ["default / api", "api", "added"],
        ["default / web", "new", "added"],
        ["default / web", "old", "removed"],
        ["default / db", "db", "removed"],
    ]);
    assert_eq!(json!(outline), expected);
    assert_eq!(repository.changes("api"), ["ConfigMap added <- api/Chart.yaml:1"]);
    assert_eq!(std::fs::read(repository.path(".git/index")).unwrap(), index);
    repository.fails("diff --against nope", 1, &["git knows no revision `nope`"]);
}

#[test]
fn what_fails_to_render_is_an_error_and_not_a_removal() {
    let repository = app();
    repository.replace("web/templates/config.yaml", "fast", "{{ fail .Values.password }}");
    let run = repository.run("diff");
    assert_eq!((run.status, run.stdout.as_str()), (1, ""));
    assert_has(&run.stderr, "default and prod / web fails now");
    assert!(!run.stderr.contains("hunter2"), "{}", run.stderr);
}

#[test]
fn markdown_keeps_users_text_as_text() {
    let repository = app();
    repository.replace("web/values.yaml", "value: a", "value: '`![x](http://a)'");
    repository.replace("web/templates/config.yaml", "size = 1", "```\n    <img src=x>");
    let shown = repository.stdout("diff --format markdown");
    assert_has(&shown, "`a` → `` \"`![x](http://a)\" ``");
    assert_has(&shown, "  ````diff\n  - size = 1\n  + ```\n  + <img src=x>\n  ````\n");
}

#[test]
fn a_quoted_file_keeps_the_lines_that_hold_no_secret() {
    let repository = app();
    repository.write(
        "web/app.ini",
        "size = {{ .Values.replicas }}\nword = {{ quote .Values.password }}\n",
    );
    repository.replace(
        "web/templates/config.yaml",
        "\ndata:",
        "\ndata:\n  more: {{ tpl (.Files.Get \"app.ini\") . | quote }}",
    );
    let shown = repository.stdout("diff --env default");
    assert_has(&shown, "      + size = 1\n      + word = \"<hidden>\n");
}

#[test]
fn a_required_value_that_goes_is_an_error() {
    let repository = app();
    repository.replace(
        "web/templates/web.yaml",
        ".Values.replicas",
        "required \"how many?\" .Values.replicas",
    );
    repository.git("commit -am more");
    repository.replace("web/values.yaml", "replicas: 1\n", "");
    let run = repository.run("diff");
    assert_eq!(run.status, 1);
    assert_has(&run.stderr, "default / web fails now");
}

#[test]
fn a_secret_that_is_a_key_or_names_an_item_is_hidden_too() {
    let repository = app();
    repository.replace(
        "web/templates/config.yaml",
        "\ndata:",
        "\ndata:\n  {{ .Values.password }}: a",
    );
    repository.replace("web/templates/web.yaml", "- name: web", "- name: {{ .Values.password }}");
    repository.git("commit -am more");
    repository.replace("web/values.yaml", "hunter2", "hunter3");
    repository.write("web/values-eu.yaml", "{}");
    let shown = repository.stdout("diff");
    assert!(!shown.contains("hunter"), "{shown}");
    assert_has(&shown, "containers[name=<hidden>]: added");
}

#[test]
fn a_define_behind_a_secret_s_is_no_part_of_it() {
    let repository = app();
    let helpers = "{{ define \"s\" }}\nkind: Secret\ndata: {}\n{{ end }}{{ define \"n\" }}{{ .Values.replicas }}{{ end }}";
    repository.write("web/templates/_more.tpl", helpers);
    repository.replace("web/values.yaml", "replicas: 1", "replicas: 2");
    assert_has(&repository.stdout("diff"), "spec.replicas: 1 → 2");
}

#[test]
fn what_is_asked_for_may_be_gone_but_not_misspelt() {
    let repository = app();
    std::fs::remove_file(repository.path("web/values-prod.yaml")).unwrap();
    assert_eq!(repository.changes("--env prod").len(), 3);
    repository.fails("diff --env prd", 2, &["there is no environment `prd`"]);
    repository.fails("diff -s templates/wbe.yaml", 1, &["no output comes from templates/wbe.yaml"]);
}

#[test]
fn large_integers_are_compared_exactly() {
    let repository = app();
    repository
        .write("web/templates/id.yaml", "{apiVersion: a.b/v1, kind: T, id: 9007199254740992}");
    let repository = repository.committed();
    repository.replace("web/templates/id.yaml", "0992", "0993");
    assert_has(&repository.stdout("diff"), "id: 9007199254740992 → 9007199254740993");
}

#[test]
fn a_library_shows_in_its_users_and_a_new_address_renames_files() {
    let repository = Scratch::of_fixture("arena").committed();
    repository.replace("charts/kit/templates/_process.tpl", "region:", "area:");
    assert!(!repository.changes("charts/kit").is_empty());
    repository.git("checkout .");
    repository.replace("values/default/hosts/deploy.yaml", "zone_id: 1", "zone_id: 2");
    let changes = repository.changes("charts/lobby --env dev");
    assert_has(&changes[0], "lobby/bin/start_1.2.11.1.sh (path) changed <- bus_addr");
}

#[test]
fn a_secret_stays_hidden_where_only_the_trace_passes_the_limit() {
    // The first loop leaves just enough of the allowance for the second, unless that is traced.
    let busy =
        "{{ range 33 }}{{ $_ := repeat 20000000 `x` }}{{ end }}{{ range 200000 }}{{ end }}\n";
    for file in ["web/templates/config.yaml", "web/templates/secret.yaml"] {
        let scratch = Scratch::new(&format!("{WEB}{APP}"));
        // It includes the ConfigMap, whose loops would then run twice.
        scratch.write("web/templates/web.yaml", "");
        scratch.write(file, busy.to_string() + &scratch.read(file));
        let scratch = scratch.committed();
        scratch.replace("web/values.yaml", "hunter2", "hunter3");
        let shown = scratch.stdout("diff --env default");
        assert_has(&shown, "ConfigMap/web");
        assert!(!shown.contains("hunter"), "{shown}");
    }
}
