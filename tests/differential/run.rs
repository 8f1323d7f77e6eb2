//! Runs one program on one round, and collects what it did.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use bstr::{BString, ByteSlice};

use crate::round::Round;

/// Imports can tie a map into itself, and Helm then never finishes.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Run {
    /// What it printed, then what it wrote to `out`; `None` after a failure.
    pub output: Option<BString>,
    pub status: Option<i32>,
    pub errors: String,
}

/// Our `render preview` in the manner of the Helm `major`, with `flags` before the round's own.
pub fn preview(major: &str, flags: &[&str], round: &Round, folder: &Path) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_helm-layers"));
    run(command.args(["render", "preview", "--helm-version", major]).args(flags), round, folder)
}

pub fn run(command: &mut Command, round: &Round, folder: &Path) -> Run {
    command.arg("chart").args(&round.flags).current_dir(folder);
    command.env("KUBECONFIG", "/dev/null").env_remove("HELM_NAMESPACE");
    let [stdout, stderr] = ["stdout", "stderr"].map(|name| folder.join(name));
    command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
        thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    let status = child.wait().unwrap();
    let mut output = fs::read(stdout).unwrap();
    take_written(&folder.join("out"), &mut output);
    Run {
        output: status.success().then(|| output.into()),
        status: status.code(),
        errors: fs::read(stderr).unwrap().to_str_lossy().into(),
    }
}

/// Moves the files at or below `path` into `output`, each after its name.
fn take_written(path: &Path, output: &mut Vec<u8>) {
    if path.is_file() {
        output.extend(format!("==> {}\n", path.display()).bytes());
        output.extend(fs::read(path).unwrap());
    } else if let Ok(entries) = fs::read_dir(path) {
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths.iter().for_each(|path| take_written(path, output));
        fs::remove_dir_all(path).unwrap();
    }
}
