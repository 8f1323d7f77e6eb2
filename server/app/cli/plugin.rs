//! What changes when Helm runs the program as `helm layers`.

use std::env;
use std::ffi::OsString;
use std::process::Command as Process;
use std::sync::{Arc, LazyLock};

use chart::Workspace;
use clap::{Arg, Command};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use values::Dialect;

use super::terminal;

const NAMESPACE: &str = "HELM_NAMESPACE";

/// The Helm that started this process.
struct Caller {
    namespace: Option<String>,
    /// The user named the namespace, as opposed to Helm taking the kubeconfig's or `default`.
    names_namespace: bool,
    debug: bool,
    version: LazyLock<Option<&'static Dialect>>,
}

/// Another plugin that runs this program passes the same variables on, under its own name.
static CALLER: LazyLock<Option<Caller>> = LazyLock::new(|| {
    env::var_os("HELM_PLUGIN_NAME").filter(|name| name == "layers")?;
    let namespace = env::var(NAMESPACE).ok().filter(|namespace| !namespace.is_empty());
    Some(Caller {
        names_namespace: parent_names_namespace()
            .unwrap_or(namespace.as_deref() != Some("default")),
        namespace,
        debug: env::var_os("HELM_DEBUG").is_some_and(|debug| debug == "true"),
        version: LazyLock::new(ask_version),
    })
});

/// What the user typed to start the program.
pub fn program_name() -> &'static str {
    if CALLER.is_some() { "helm layers" } else { "helm-layers" }
}

/// Gives every command back the flags that Helm takes for itself.
pub fn restore_flags(mut command: Command) -> Command {
    let Some(caller) = &*CALLER else { return command };
    // A command has no flags until it is built.
    command.build();
    let restore = |flag: Arg| match (flag.get_long(), caller.namespace.as_deref()) {
        (Some("namespace"), Some(namespace)) if caller.names_namespace => {
            flag.default_value(namespace).hide_default_value(true)
        }
        (Some("debug"), _) if caller.debug => flag.default_value("true"),
        _ => flag,
    };
    command.mut_args(restore).mut_subcommands(restore_flags)
}

/// Puts Helm's own namespace and version where the configuration names none.
pub fn with_defaults(mut workspace: Arc<Workspace>) -> Arc<Workspace> {
    if let Some(caller) = &*CALLER {
        let everywhere = &mut Arc::make_mut(&mut workspace).config.everywhere;
        everywhere.namespace = everywhere.namespace.take().or_else(|| caller.namespace.clone());
        everywhere.helm = everywhere.helm.or_else(|| *caller.version);
    }
    workspace
}

/// Helm sets the variable alike for `-n default` and for no flag, so only its own command line
/// and environment tell the two apart.
fn parent_names_namespace() -> Option<bool> {
    let mut system = System::new().ok()?;
    let wanted = ProcessRefreshKind::nothing()
        .without_tasks()
        .with_cmd(UpdateKind::Always)
        .with_environ(UpdateKind::Always);
    let own = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, wanted);
    let parent = system.process(own)?.parent()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[parent]), false, wanted);
    let helm = system.process(parent)?;
    // A version manager's shim may stand between Helm and this process.
    let is_helm = helm.cmd().iter().any(|word| word == "layers");
    is_helm.then(|| names_namespace(helm.cmd(), helm.environ()))
}

fn names_namespace(words: &[OsString], variables: &[OsString]) -> bool {
    let is_flag = |word: &OsString| {
        matches!(word.to_string_lossy().split('=').next(), Some("-n" | "--namespace"))
    };
    let is_variable = |entry: &OsString| {
        let entry = entry.to_string_lossy();
        entry.split_once('=').is_some_and(|(name, value)| name == NAMESPACE && !value.is_empty())
    };
    words.iter().any(is_flag) || variables.iter().any(is_variable)
}

fn ask_version() -> Option<&'static Dialect> {
    let ask = || {
        let mut helm = Process::new(env::var_os("HELM_BIN")?);
        let answer = helm.args(["version", "--template", "{{.Version}}"]).output().ok()?.stdout;
        Dialect::of_helm(str::from_utf8(&answer).ok()?.trim_start_matches('v').split('.').next()?)
    };
    ask().or_else(|| {
        terminal::note("note: `helm version` names neither Helm 3 nor 4; `--helm-version` chooses");
        None
    })
}
