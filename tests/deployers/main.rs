//! Compares declared releases with what the real deployment tools make of the same files.
//!
//!     HELM3=… HELM4=… HELMFILE=… KUSTOMIZE=… cargo test --test deployers -- --ignored

mod helmfile;
mod kustomize;
mod overlays;
mod pulling;
#[path = "../support/scratch.rs"]
#[allow(dead_code)]
mod scratch;

use std::env;
use std::path::PathBuf;
use std::process::Command;

use scratch::{BINARY, Scratch};

/// The executable that an environment variable names.
fn tool(variable: &str) -> PathBuf {
    env::var_os(variable).unwrap_or_else(|| panic!("{variable} names the executable")).into()
}

impl Scratch {
    /// Runs in the repository, with no cluster and with a home folder of its own, which git would ignore.
    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .envs(env::var_os("PATH").map(|it| ("PATH", it)));
        command.env("HOME", self.path(".git/home")).env("KUBECONFIG", "/dev/null");
        command
    }

    fn ours(&self, line: &str) -> Result<String, String> {
        output_of(self.command(BINARY).args(shlex::split(line).unwrap()))
    }
}

/// What it prints, or on failure its errors.
fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    if output.status.success() { Ok(stdout) } else { Err(stderr) }
}
