//! The rules about loading and rendering.

use crate::rules::{Rule, Severity};

pub const ALL: &[&Rule] = &[
    &SYNTAX,
    &UNKNOWN_FUNCTION,
    &ARGUMENT_COUNT,
    &MISSING_DEFINE,
    &NIL_DEREFERENCE,
    &NO_SUCH_FIELD,
    &REQUIRED,
    &UNSET,
    &FAIL,
    &RENDER,
    &INVALID_MANIFEST,
    &INVALID_INSTANCE_FILE,
    &SCHEMA,
    &STALE_PACKAGE,
    &HELMIGNORE,
    &UNKNOWN_CHART,
    &LOAD,
];

pub const SYNTAX: Rule = Rule {
    name: "template-syntax",
    severity: Severity::Error,
    summary: "A template does not parse, which stops the whole chart.",
    example: "-- app/templates/a.yaml\n$0size: {{ .Values.max-size }}",
    near_miss: [".Values.max-size", "index .Values \"max-size\""],
};

pub const UNKNOWN_FUNCTION: Rule = Rule {
    name: "unknown-function",
    severity: Severity::Error,
    summary: "A template calls a function that Helm does not have.",
    example: "-- app/templates/a.yaml\n$0name: {{ uper \"a\" }}",
    near_miss: ["uper", "upper"],
};

pub const ARGUMENT_COUNT: Rule = Rule {
    name: "wrong-argument-count",
    severity: Severity::Error,
    summary: "A function gets too many or too few arguments. In a branch that no environment takes, it is a warning.",
    example: "-- app/templates/a.yaml\n$0name: {{ \"a\" | trunc }}",
    near_miss: ["trunc", "trunc 63"],
};

pub const MISSING_DEFINE: Rule = Rule {
    name: "missing-define",
    severity: Severity::Error,
    summary: "An `include` or `template` names nothing. In a branch that no environment takes, it is a warning; a library may leave a define to its users.",
    example: "-- app/templates/_helpers.tpl\n{{ define \"app.name\" }}app{{ end }}\n-- app/templates/a.yaml\n$0name: {{ include \"app.nmae\" . }}",
    near_miss: ["nmae", "name"],
};

pub const NIL_DEREFERENCE: Rule = Rule {
    name: "nil-dereference",
    severity: Severity::Error,
    summary: "A key is read from a map that is not set. `default` does not help, because the read fails first.",
    example: "-- app/templates/a.yaml\n$0port: {{ .Values.service.port | default 80 }}",
    near_miss: [".Values.service", "(.Values.service)"],
};

pub const NO_SUCH_FIELD: Rule = Rule {
    name: "no-such-field",
    severity: Severity::Error,
    summary: "A field is read from something that has none of that name, often from the dot inside `range` or `with`.",
    example: "-- app/templates/a.yaml\n{{ range list \"a\" \"b\" }}\n$0{{ . }}: {{ .Chart.Name }}\n{{ end }}",
    near_miss: [" .Chart", " $.Chart"],
};

pub const REQUIRED: Rule = Rule {
    name: "failed-required",
    severity: Severity::Error,
    summary: "A `required` value is empty in an environment, though a layer empties it or another environment sets it.",
    example: "-- app/values.yaml\nhost: example.com\n-- app/values-prod.yaml\nhost: \"\"\n-- app/templates/a.yaml\n$0host: {{ required \"host is needed\" .Values.host }}",
    near_miss: ["host: \"\"", "host: example.org"],
};

pub const UNSET: Rule = Rule {
    name: "deploy-time-value",
    severity: Severity::Info,
    summary: "No layer sets a `required` value, so it is probably given at deploy time. The rest is checked with a stand-in.",
    example: "-- app/templates/a.yaml\n$0tag: {{ required \"tag is needed\" .Values.tag }}",
    near_miss: [".Values.tag", ".Chart.Version"],
};

pub const FAIL: Rule = Rule {
    name: "fail-called",
    severity: Severity::Error,
    summary: "A template reaches a `fail`.",
    example: "-- app/values.yaml\nreplicas: 0\n-- app/templates/a.yaml\n$0{{ if not .Values.replicas }}{{ fail \"replicas must be positive\" }}{{ end }}",
    near_miss: ["replicas: 0", "replicas: 1"],
};

pub const RENDER: Rule = Rule {
    name: "render-error",
    severity: Severity::Error,
    summary: "A template fails in a way that no other rule names.",
    example: "-- app/templates/a.yaml\n$0share: {{ div 1 0 }}",
    near_miss: ["div 1 0", "div 1 1"],
};

pub const INVALID_MANIFEST: Rule = Rule {
    name: "invalid-manifest",
    severity: Severity::Error,
    summary: "What a template renders is not YAML, or not a manifest. The template or values line that breaks it is marked.",
    example: "-- app/values.yaml\n$0title: 'note: hello'\n-- app/templates/a.yaml\ntitle: {{ .Values.title }}",
    near_miss: [".title }}", ".title | quote }}"],
};

pub const INVALID_INSTANCE_FILE: Rule = Rule {
    name: "invalid-instance-file",
    severity: Severity::Warning,
    summary: "An instance's `.yaml` or `.json` file does not parse. atdtool writes it all the same.",
    example: "-- charts/lobby/cfg/lobby.json.tpl\n$0{\"zone\": {{ .Values.zone_id }},}",
    near_miss: [",}", " }"],
};

pub const SCHEMA: Rule = Rule {
    name: "values-schema",
    severity: Severity::Error,
    summary: "A value does not fit the chart's `values.schema.json`.",
    example: "-- app/values.schema.json\n{\"properties\": {\"port\": {\"type\": \"integer\"}}}\n-- app/values.yaml\n$0port: http\n-- app/templates/a.yaml\nport: {{ .Values.port }}",
    near_miss: ["http", "80"],
};

pub const STALE_PACKAGE: Rule = Rule {
    name: "stale-dependency",
    severity: Severity::Warning,
    summary: "The copy of a `file://` dependency in `charts/` differs from its source, and Helm deploys the copy.",
    example: "-- app/Chart.yaml\napiVersion: v2\nname: app\nversion: 1.0.0\ndependencies:\n$0  - {name: kit, version: \"*\", repository: \"file://../kit\"}\n-- app/charts/kit/Chart.yaml\n{apiVersion: v2, name: kit, version: 1.0.0}\n-- kit/Chart.yaml\n{apiVersion: v2, name: kit, version: 1.1.0}",
    near_miss: ["1.1.0", "1.0.0"],
};

pub const HELMIGNORE: Rule = Rule {
    name: "unreadable-helmignore",
    severity: Severity::Error,
    summary: "Helm refuses a pattern in `.helmignore`. A file whose encoding or line ends keep it from matching is a warning.",
    example: "-- app/.helmignore\n$0**/*.bak",
    near_miss: ["**/", ""],
};

pub const UNKNOWN_CHART: Rule = Rule {
    name: "unknown-chart",
    severity: Severity::Error,
    summary: "A `chart_name` in `deploy.yaml` names no chart.",
    example: "-- values/default/deploy.yaml\nproc_desc:\n  - {chart_name: lobby, instance_type_id: 11, instance_count: 1}\n$0  - {chart_name: loby, instance_type_id: 12, instance_count: 1}",
    near_miss: ["loby", "lobby"],
};

pub const LOAD: Rule = Rule {
    name: "load-error",
    severity: Severity::Error,
    summary: "A chart, a layer or a `deploy.yaml` does not load.",
    example: "-- app/values.yaml\n$0port: 80: 443",
    near_miss: ["80: 443", "80"],
};
