//! Upgrades that the saved live objects show to conflict.

use super::{Check, Family, Finding, Member, Rule, Severity};
use crate::owners::{Fate, Request, live_at, owners};

pub const CHECKS: &[Check] = &[Check {
    rules: &[&CONFLICT, &INVALID_FILE],
    run: |family| family.in_each(|member| in_release(family, member)),
}];

const CONFLICT: Rule = Rule {
    name: "field-conflict",
    severity: Severity::Warning,
    summary: "Another manager owns this field in the cluster and has another value there, so a \
        server-side apply, as in Helm 4's upgrade, fails. The cluster's objects are those of the \
        file that `live` names in `helm-layers.yaml`; see [field owners](owners.md).",
    example: "\
-- helm-layers.yaml
live: live.yaml
-- live.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: web
  managedFields:
    - {manager: kubectl-edit, operation: Update, fieldsV1: {'f:data': {'f:level': {}}}}
data: {level: debug}
-- app/values.yaml
$0level: info
-- app/templates/config.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  level: {{ .Values.level }}",
    near_miss: ["info", "debug"],
};

const INVALID_FILE: Rule = Rule {
    name: "invalid-live-file",
    severity: Severity::Error,
    summary: "The file that `live` names in `helm-layers.yaml` is not the output of \
        `kubectl get -o yaml --show-managed-fields`.",
    example: "\
-- helm-layers.yaml
$0live: live.yaml
-- live.yaml
apiVersion: v1
kind: ConfigMap
metadata: {name: web}",
    near_miss: ["{name: web}", "{name: web, managedFields: [{manager: helm, operation: Apply}]}"],
};

fn in_release(family: &Family, member: &Member) -> Vec<Finding> {
    let target = &member.resolved.target;
    let Some((path, named_at)) =
        target.environment.live.as_ref().filter(|_| target.instance().is_none())
    else {
        return Vec::new();
    };
    let live = match live_at(family.sources, path) {
        Ok(live) => live,
        Err(problem) => return vec![INVALID_FILE.found(problem.or_at(*named_at))],
    };
    // Other rules tell why a release does not render.
    let report = owners(family.snapshot, target, &live, &Request::default()).unwrap_or_default();
    let conflicts = report.predictions.into_iter().filter(|it| it.fate == Fate::Conflicts);
    conflicts.map(|it| CONFLICT.found(it.problem.or_at(*named_at))).collect()
}
