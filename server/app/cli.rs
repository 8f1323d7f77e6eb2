//! The command line: parses it, runs one command, and turns the outcome into an exit status.

mod arguments;
mod atdtool;
mod check;
mod completions;
mod diff;
mod effective_values;
mod explain;
mod gutter;
mod images;
mod owners;
mod plugin;
mod preview;
mod report;
mod selection;
mod targets;
mod terminal;

use std::process::ExitCode;
use std::sync::Arc;

use chart::Sources;
use clap::{CommandFactory, FromArgMatches};
use values::Problem;

use crate::disk::RealDisk;
use arguments::{Cli, Command, Render};

/// Why a command did not succeed.
pub enum Failure {
    Usage(Problem),
    Problems(Vec<Problem>),
    /// The command's own output says why.
    Findings,
}

type Outcome<T = ()> = Result<T, Failure>;

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::Problems(vec![problem])
    }
}

pub fn run() -> ExitCode {
    completions::answer();
    // Windows gives the main thread only 1 MiB of stack.
    stacker::grow(crate::STACK_SIZE, || execute(parse()))
}

fn parse() -> Command {
    let grammar = plugin::restore_flags(Cli::command().bin_name(plugin::program_name()));
    Cli::from_arg_matches(&grammar.get_matches()).unwrap_or_else(|error| error.exit()).command
}

fn execute(command: Command) -> ExitCode {
    let current = match std::env::current_dir() {
        Ok(current) => current,
        Err(error) => {
            terminal::note(&format!("error: cannot find the current folder: {error}"));
            return ExitCode::FAILURE;
        }
    };
    let pool = rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_SIZE);
    // The server's own thread is busy with messages. A command's saves starting and waking another.
    let is_server = matches!(command, Command::Serve { .. });
    // Without threads of its own, the pool would still run everything on this one.
    _ = if is_server { pool } else { pool.use_current_thread() }.build_global();
    let sources = Sources::new(Arc::new(RealDisk), current);
    let outcome = match command {
        Command::Serve { .. } => return crate::lsp::serve(sources.absolute("")),
        Command::Render(Render::Preview(arguments)) if arguments.watch => {
            preview::watch(&sources, &arguments)
        }
        Command::Render(Render::Preview(arguments)) => preview::run(&sources, &arguments),
        Command::Explain(arguments) => explain::run(&sources, &arguments),
        Command::Values(arguments) => effective_values::run(&sources, &arguments),
        Command::Targets(arguments) => targets::run(&sources, &arguments),
        Command::Images(arguments) => images::run(&sources, &arguments),
        Command::Check(arguments) => check::run(&sources, &arguments),
        Command::Diff(arguments) => diff::run(&sources, &arguments),
        Command::Owners(arguments) => owners::run(&sources, &arguments),
        Command::MergeValues(arguments) => atdtool::merge_values(&sources, &arguments),
        Command::Template(arguments) => atdtool::template(&sources, &arguments),
        Command::Completions { shell } => completions::script(shell),
    };
    let status = report::conclude(&sources, outcome);
    // The process ends here, and freeing every parsed file first would only delay that.
    std::mem::forget(sources);
    status
}
