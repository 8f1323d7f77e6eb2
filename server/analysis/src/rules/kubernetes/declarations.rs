//! The rules about manifests, as the manual shows them.

use crate::rules::{Rule, Severity};

pub const UNKNOWN_FIELD: Rule = Rule {
    name: "unknown-field",
    severity: Severity::Error,
    summary: "A manifest has a field that its schema lacks. It is only a warning if the schema is older than the target's Kubernetes.",
    example: "\
-- app/values.yaml
ports:
  - port: 80
$0    targetport: 8080
-- app/templates/a.yaml
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports: {{- toYaml .Values.ports | nindent 4 }}",
    near_miss: ["targetport", "targetPort"],
};

pub const WRONG_TYPE: Rule = Rule {
    name: "wrong-field-type",
    severity: Severity::Error,
    summary: "A field of a manifest has the wrong type, or is not the quantity or base64 text that it must be.",
    example: "\
-- app/values.yaml
$0debug: true
-- app/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  debug: {{ .Values.debug }}",
    near_miss: [".Values.debug", ".Values.debug | quote"],
};

pub const INVALID_CHOICE: Rule = Rule {
    name: "invalid-choice",
    severity: Severity::Error,
    summary: "A field of a manifest holds none of the values that its schema lists.",
    example: "\
-- app/values.yaml
$0type: Nodeport
-- app/templates/a.yaml
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  type: {{ .Values.type }}
  ports: [{port: 80}]",
    near_miss: ["Nodeport", "NodePort"],
};

pub const MISSING_FIELD: Rule = Rule {
    name: "missing-field",
    severity: Severity::Error,
    summary: "A manifest lacks a field that the API server requires and has no default for.",
    example: "\
-- app/templates/a.yaml
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports:
$0    - name: http",
    near_miss: ["name: http", "port: 80"],
};

pub const OUT_OF_RANGE: Rule = Rule {
    name: "out-of-range",
    severity: Severity::Error,
    summary: "A port is not between 1 and 65535, or a number, a length or a count of items or keys is outside the bounds that its CRD sets.",
    example: "\
-- app/values.yaml
$0port: 80800
-- app/templates/a.yaml
apiVersion: v1
kind: Service
metadata: {name: web}
spec:
  ports:
    - port: {{ .Values.port }}",
    near_miss: ["80800", "8080"],
};

pub const PATTERN_MISMATCH: Rule = Rule {
    name: "pattern-mismatch",
    severity: Severity::Error,
    summary: "A text in a custom resource does not match the `pattern` that its CRD sets.",
    example: "\
-- app/crds/widgets.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            interval: {type: string, pattern: '^[0-9]+[smh]$'}
-- app/values.yaml
$0interval: 30sec
-- app/templates/a.yaml
apiVersion: example.com/v1
kind: Widget
metadata: {name: web}
interval: {{ .Values.interval }}",
    near_miss: ["30sec", "30s"],
};

pub const SELECTOR_MISMATCH: Rule = Rule {
    name: "selector-mismatch",
    severity: Severity::Error,
    summary: "A workload's selector does not match the labels of its own pod.",
    example: "\
-- app/values.yaml
podLabels:
$0  app: shop
-- app/templates/a.yaml
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {{- toYaml .Values.podLabels | nindent 8 }}
    spec:
      containers: [{name: web, image: nginx}]",
    near_miss: ["app: shop", "app: web"],
};

pub const MISSING_VOLUME: Rule = Rule {
    name: "missing-volume",
    severity: Severity::Error,
    summary: "A container mounts a volume that is neither among its pod's `volumes` nor among a StatefulSet's `volumeClaimTemplates`.",
    example: "\
-- app/templates/a.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  volumes: [{name: cache, emptyDir: {}}]
  containers:
    - name: web
      image: nginx
      volumeMounts:
$0        - {name: caches, mountPath: /tmp}",
    near_miss: ["caches", "cache"],
};

pub const DUPLICATE_CONTAINER: Rule = Rule {
    name: "duplicate-container",
    severity: Severity::Error,
    summary: "Two containers of a pod have the same name. Init containers count.",
    example: "\
-- app/values.yaml
sidecars:
$0  - {name: web, image: envoy}
-- app/templates/a.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
    - {name: web, image: nginx}
    {{- toYaml .Values.sidecars | nindent 4 }}",
    near_miss: ["web, image: envoy", "proxy, image: envoy"],
};

pub const INVALID_NAME: Rule = Rule {
    name: "invalid-name",
    severity: Severity::Error,
    summary: "The name of a resource, namespace, container, volume, port or data key is too long or has characters that its kind does not allow.",
    example: "\
-- app/values.yaml
$0name: my_app
-- app/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Values.name }}",
    near_miss: ["my_app", "my-app"],
};

pub const INVALID_LABEL: Rule = Rule {
    name: "invalid-label",
    severity: Severity::Error,
    summary: "A label, a selector or an annotation's key is too long or has characters that are not allowed.",
    example: "\
-- app/values.yaml
$0version: 1.0.0+build
-- app/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  labels:
    version: {{ .Values.version }}",
    near_miss: ["+build", "_build"],
};

pub const DUPLICATE_RESOURCE: Rule = Rule {
    name: "duplicate-resource",
    severity: Severity::Warning,
    summary: "A release has two manifests for one resource, so the install fails or one overwrites the other. Hooks do not count.",
    example: "\
-- app/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
-- app/templates/b.yaml
apiVersion: v1
kind: ConfigMap
$0metadata: {name: web, namespace: default}",
    near_miss: ["namespace: default", "namespace: other"],
};

pub const REMOVED_API: Rule = Rule {
    name: "removed-api",
    severity: Severity::Error,
    summary: "The target's Kubernetes no longer serves this `apiVersion`. Without `kubeVersion` in the configuration, that is the version Helm assumes.",
    example: "\
-- app/templates/a.yaml
$0apiVersion: policy/v1beta1
kind: PodDisruptionBudget
metadata: {name: web}",
    near_miss: ["v1beta1", "v1"],
};

pub const UNSERVED_KIND: Rule = Rule {
    name: "unserved-kind",
    severity: Severity::Error,
    summary: "A resource's group is known, but does not serve its kind or version. If the cluster may have more than is known here, it is a warning for a likely misspelling or a version, and else a hint.",
    example: "\
-- app/crds/widgets.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
-- app/templates/a.yaml
$0apiVersion: example.com/v2
kind: Widget
metadata: {name: web}",
    near_miss: ["example.com/v2", "example.com/v1"],
};

pub const MISNAMED_CRD: Rule = Rule {
    name: "misnamed-crd",
    severity: Severity::Error,
    summary: "A CustomResourceDefinition must be named `<plural>.<group>`.",
    example: "\
-- app/crds/widgets.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
$0metadata: {name: widget.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}",
    near_miss: ["widget.example", "widgets.example"],
};

pub const INVALID_CRD_FILE: Rule = Rule {
    name: "invalid-crd-file",
    severity: Severity::Error,
    summary: "A file in `crds/`, or one listed as `crds` in the configuration, is missing or does not load, so its resources are not checked. Helm cannot install such a file.",
    example: "\
-- app/crds/a.yaml
# Generated.
---
$0kind: a: b",
    near_miss: ["kind: a: b", ""],
};

pub const INVALID_OPENAPI: Rule = Rule {
    name: "invalid-openapi",
    severity: Severity::Error,
    summary: "The file that `openapi` names in the configuration is missing or is no OpenAPI v2 document, so manifests are not checked.",
    example: "\
-- helm-layers.yaml
openapi: cluster.json
-- cluster.json
$0{\"paths\": {}}
-- app/templates/a.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}",
    near_miss: ["openapi: cluster.json", "namespace: web"],
};
