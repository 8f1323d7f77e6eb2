//! Tab completion. Shells and Helm ask the program itself, so their scripts list no commands.

use clap::CommandFactory;
use clap_complete::env::Shells;
use clap_complete::{CompleteEnv, Shell};

use super::arguments::Cli;
use super::{Outcome, terminal};

/// Names the shell that is asking. The Helm plugin's `plugin.complete` sets it too.
const VARIABLE: &str = "HELM_LAYERS_COMPLETE";
const PROGRAM: &str = "helm-layers";

pub fn script(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    Shells::builtins()
        .completer(&shell.to_string())
        .expect("every shell has a completer")
        .write_registration(VARIABLE, PROGRAM, PROGRAM, PROGRAM, &mut script)
        .expect("memory can be written to");
    terminal::print(script)
}

/// Prints the candidates and exits, if a script is asking.
pub fn answer() {
    CompleteEnv::with_factory(Cli::command).var(VARIABLE).complete();
}
