//! Tab completion: scripts for shells, and answers for Helm.

use clap::CommandFactory;
use clap_complete::{CompleteEnv, Shell};

use super::arguments::Cli;
use super::{Outcome, terminal};

pub fn script(shell: Shell) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "helm-layers", &mut script);
    terminal::print(script)
}

/// Prints the candidates and exits, if the Helm plugin's `plugin.complete` is asking.
pub fn answer_helm() {
    CompleteEnv::with_factory(Cli::command).var("HELM_LAYERS_COMPLETE").complete();
}
