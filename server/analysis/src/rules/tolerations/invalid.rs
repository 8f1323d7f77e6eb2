//! Tolerations that the API server refuses.

use kube::tolerations::{EFFECTS, Flaw, OPERATORS};
use kube::{PodSpec, Toleration};
use values::{Node, Problem, Step};

use crate::edit::Edit;
use crate::manifests::{Manifest, Part, manifests};
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&INVALID, &VALUE, &KEY, &SECONDS], run };

/// A pod whose tolerations are these lines of `values.yaml`.
macro_rules! example {
    ($lines:literal) => {
        concat!(
            "-- app/values.yaml\ntolerations:\n",
            $lines,
            "
-- app/templates/pod.yaml
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers: [{name: web, image: nginx}]
  tolerations: {{- toYaml .Values.tolerations | nindent 4 }}"
        )
    };
}

pub const INVALID: Rule = Rule {
    name: "invalid-toleration",
    severity: Severity::Error,
    summary: "A toleration has an unknown `operator` or `effect`, or a `key` or `value` that no \
        label could have. The API server refuses the workload.",
    example: example!("  - key: gpu\n$0    effect: NoSchedul"),
    near_miss: ["NoSchedul", "NoSchedule"],
};

pub const VALUE: Rule = Rule {
    name: "toleration-exists-with-value",
    severity: Severity::Error,
    summary: "`operator: Exists` matches any value, so the API server refuses a `value` beside it.",
    example: example!("  - key: gpu\n    operator: Exists\n$0    value: large"),
    near_miss: ["Exists", "Equal"],
};

pub const KEY: Rule = Rule {
    name: "toleration-without-key",
    severity: Severity::Error,
    summary: "A toleration without a `key` matches every taint. The API server takes it only with \
        `operator: Exists`.",
    example: example!("  - effect: NoSchedule\n$0    operator: Equal"),
    near_miss: ["Equal", "Exists"],
};

pub const SECONDS: Rule = Rule {
    name: "toleration-seconds-without-no-execute",
    severity: Severity::Error,
    summary: "`tolerationSeconds` delays an eviction, and only `NoExecute` evicts. The API server \
        refuses it with any other `effect`, or with none.",
    example: example!("  - key: gpu\n    effect: NoSchedule\n$0    tolerationSeconds: 60"),
    near_miss: ["NoSchedule", "NoExecute"],
};

fn run(family: &Family) -> Vec<Finding> {
    family.in_each(|member| {
        let mut found = Vec::new();
        for manifest in manifests(family.snapshot, &member.resolved.target).iter() {
            let Some(pod) = PodSpec::of(&manifest.node) else { continue };
            let list = pod.node.get("tolerations").and_then(Node::as_list).unwrap_or_default();
            for (index, node) in list.iter().enumerate() {
                let Some(toleration) = Toleration::read(node) else { continue };
                let field = pod.field.join(&[Step::key("tolerations"), Step::Index(index)]);
                let report = |flaw| finding(family, member, manifest, &field, &toleration, flaw);
                found.extend(toleration.flaws().into_iter().map(report));
            }
        }
        found
    })
}

fn finding(
    family: &Family,
    member: &Member,
    manifest: &Manifest,
    field: &[Step],
    toleration: &Toleration,
    flaw: Flaw,
) -> Finding {
    let at = |name: &str| {
        let field = [field, &[Step::key(name)]].concat();
        manifest.fault(family.snapshot, &member.resolved, &field, Part::Value, flaw.message())
    };
    let finding = match flaw {
        Flaw::Key => INVALID.found(at("key").help(
            "write a name of at most 63 letters, digits, `-`, `_` and `.`, after an optional \
            `example.com/`; the value and the effect have fields of their own",
        )),
        Flaw::Value => INVALID.found(at("value").help(
            "write at most 63 letters, digits, `-`, `_` and `.`; `operator: Exists` matches any value",
        )),
        Flaw::Operator => misspelt(family, at("operator"), toleration.operator, &OPERATORS),
        Flaw::Effect => misspelt(family, at("effect"), toleration.effect, &EFFECTS),
        Flaw::Comparison => {
            let help = "the cluster needs Kubernetes 1.35 and `TaintTolerationComparisonOperators`";
            INVALID.found(at("operator").help(help)).at_most(Severity::Warning)
        }
        Flaw::ValueWithExists => VALUE.found(
            at("value").help("remove `value` to match any value, or write `operator: Equal`"),
        ),
        Flaw::EmptyKeyWithoutExists => {
            let has_key = manifest.node.at(field).is_some_and(|node| node.get("key").is_some());
            let help = "name the taint's `key`, or write `operator: Exists` to match every key";
            KEY.found(at(if has_key { "key" } else { "operator" }).help(help))
        }
        Flaw::SecondsWithoutNoExecute => SECONDS.found(
            at("tolerationSeconds").help("remove `tolerationSeconds`, or write `effect: NoExecute`"),
        ),
    };
    // A guessed environment may be only one of several files that are meant to go together.
    match member.resolved.target.environment.is_guess {
        true => finding.at_most(Severity::Warning),
        false => finding,
    }
}

/// It offers the likely word, and fixes the line if the wrong one stands there as it is.
fn misspelt(family: &Family, problem: Problem, written: &str, words: &[&'static str]) -> Finding {
    let same_letters = words.iter().copied().find(|word| word.eq_ignore_ascii_case(written));
    let Some(word) = same_letters.or_else(|| template::closest(written, words.iter().copied()))
    else {
        return INVALID.found(problem);
    };
    let edit = problem.span.and_then(|span| {
        let file = family.sources.file(span.file)?;
        let line = file.lines().range(file.lines().number_of(span.start as usize));
        let rest = str::from_utf8(file.text().get(span.start as usize..line.end)?).ok()?;
        let (_, value) =
            rest.split_once(':').filter(|_| !rest.starts_with(written)).unwrap_or(("", rest));
        let value = value.trim_start_matches([' ', '"', '\'']);
        let start = line.end - value.len();
        let range = start..start + written.len();
        value.starts_with(written).then(|| Edit {
            path: file.path.clone(),
            range,
            text: word.into(),
        })
    });
    let finding = INVALID.found(problem.help(format!("did you mean `{word}`?")));
    edit.into_iter().fold(finding, |it, edit| it.fixed_by(format!("Change to {word}"), vec![edit]))
}
