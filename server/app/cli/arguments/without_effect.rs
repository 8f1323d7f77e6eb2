//! Flags that `helm template` takes although they change nothing that it prints for a local chart.
//!
//! A value is refused if both Helms refuse it, so that a mistake in a script shows here too.

use clap::{Arg, ArgAction};
use values::numeral::{parse_float, parse_int};

use super::{boolean, items};

/// The labels that Helm itself puts on a release.
const RESERVED_LABELS: [&str; 6] =
    ["name", "owner", "status", "version", "createdAt", "modifiedAt"];

#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "atomic", "create-namespace", "devel", "disable-openapi-validation", "force", "force-conflicts",
    "force-replace", "hide-notes", "insecure-skip-tls-verify", "kube-insecure-skip-tls-verify",
    "pass-credentials", "plain-http", "render-subchart-notes", "replace", "rollback-on-failure",
    "skip-crds", "take-ownership", "wait-for-jobs",
];

#[rustfmt::skip]
const WITH_ANY_TEXT: &[&str] = &[
    "ca-file", "cert-file", "content-cache", "description", "key-file", "keyring", "kube-apiserver",
    "kube-as-group", "kube-as-user", "kube-ca-file", "kube-context", "kube-tls-server-name",
    "kube-token", "kubeconfig", "password", "registry-config", "repository-cache",
    "repository-config", "username", "version",
];

pub fn flags() -> Vec<Arg> {
    let flag = |name: &'static str| Arg::new(name).long(name).hide(true);
    let switch = |name| flag(name).action(ArgAction::SetTrue);
    let valued = |name| flag(name).value_name("VALUE").allow_hyphen_values(true);
    let optional = |name| flag(name).value_name("VALUE").num_args(0..=1).require_equals(true);
    let mut flags = vec![
        switch("generate-name").short('g'),
        optional("wait").value_parser(wait),
        optional("dry-run").value_parser(dry_run),
        valued("timeout").value_parser(duration),
        valued("qps").value_parser(float),
        valued("burst-limit").value_parser(integer),
        valued("labels").short('l').value_parser(labels),
        valued("color").alias("colour").value_parser(["never", "auto", "always"]),
    ];
    flags.extend(SWITCHES.iter().copied().map(switch));
    flags.extend(WITH_ANY_TEXT.iter().copied().map(valued));
    flags
}

fn require(holds: bool, advice: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(advice.into()) }
}

fn wait(text: &str) -> Result<(), String> {
    let is_strategy = matches!(text, "watcher" | "hookOnly" | "legacy");
    require(is_strategy || boolean(text).is_ok(), "write `watcher`, `hookOnly` or `legacy`")
}

fn dry_run(text: &str) -> Result<(), String> {
    let is_mode = matches!(text, "client" | "server" | "none" | "false" | "");
    require(is_mode || boolean(text) == Ok(true), "write `client` or `server`")
}

fn duration(text: &str) -> Result<(), String> {
    require(template::Duration::parse(text).is_ok(), "write a duration such as `90s` or `5m`")
}

fn float(text: &str) -> Result<(), String> {
    let fits = |number: f64| (number as f32).is_finite() == number.is_finite();
    require(parse_float(text).is_some_and(fits), "write a number")
}

fn integer(text: &str) -> Result<(), String> {
    require(parse_int(text).is_some_and(|int| i64::try_from(int).is_ok()), "write a whole number")
}

fn labels(text: &str) -> Result<(), String> {
    // A lone pair is not CSV, so its value may hold commas.
    let pairs = match text.matches('=').count() {
        0 | 1 => vec![text.trim_matches('"').into()],
        _ => items(&[text.into()]),
    };
    pairs.iter().try_for_each(|pair| {
        let (name, _) = pair.split_once('=').ok_or("write each label as `name=value`")?;
        require(!RESERVED_LABELS.contains(&name), &format!("Helm reserves the label `{name}`"))
    })
}
