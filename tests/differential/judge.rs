//! Runs Helm and our binary on one round, and compares what they did.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, thread};

use bstr::{BString, ByteSlice};

use crate::round::Round;

/// Go swaps the two keys of a small map in one run of eight, so a few repeats would miss it.
const REPEATS: usize = 30;

/// Imports can tie a map into itself, and Helm then never finishes.
const PATIENCE: Duration = Duration::from_secs(5);

pub struct Helm {
    pub major: &'static str,
    program: PathBuf,
}

pub enum Verdict {
    SameOutput,
    BothFail,
    /// Helm's own answer varies between runs, or never comes.
    Unstable,
    Differs(String),
}

struct Run {
    /// What it printed, then what it wrote to `out`; `None` after a failure.
    output: Option<BString>,
    status: Option<i32>,
    errors: String,
}

impl Helm {
    pub fn from_environment(major: &'static str) -> Helm {
        let program = env::var_os(format!("HELM{major}"))
            .unwrap_or_else(|| panic!("set HELM{major} to the path of Helm {major}"));
        Helm { major, program: std::path::absolute(program).unwrap() }
    }

    pub fn judge(&self, round: &Round) -> Verdict {
        let folder = round.write();
        let run_helm = || {
            let mut command = Command::new(&self.program);
            run(command.args(["template", "release-name"]), round, folder.path())
        };
        let (theirs, ours) = (run_helm(), self.imitate(round, folder.path()));
        let difference = match (&theirs.output, &ours.output) {
            _ if !matches!(ours.status, Some(0..=2)) => format!("we crash\n{}", ours.errors),
            _ if theirs.status.is_none() || theirs.errors.contains("stack overflow") => {
                return Verdict::Unstable;
            }
            (None, None) => return Verdict::BothFail,
            (Some(theirs), Some(ours)) if theirs == ours => return Verdict::SameOutput,
            _ if (0..REPEATS).any(|_| run_helm().output != theirs.output) => {
                return Verdict::Unstable;
            }
            (Some(theirs), Some(ours)) => first_difference(theirs, ours),
            (None, _) => format!("only Helm fails\n{}", theirs.errors),
            (_, None) => format!("only we fail\n{}", ours.errors),
        };
        let flags = shlex::try_join(round.flags.iter().map(String::as_str)).unwrap();
        let kept = folder.keep();
        Verdict::Differs(format!("{}\nin {}: chart {flags}", difference.trim_end(), kept.display()))
    }

    /// What our binary complains of, if it fails.
    pub fn our_errors(&self, round: &Round) -> Option<String> {
        let run = self.imitate(round, round.write().path());
        (run.status == Some(1)).then_some(run.errors)
    }

    fn imitate(&self, round: &Round, folder: &Path) -> Run {
        let mut command = Command::new(env!("CARGO_BIN_EXE_helm-layers"));
        run(command.args(["render", "preview", "--helm-version", self.major]), round, folder)
    }
}

fn run(command: &mut Command, round: &Round, folder: &Path) -> Run {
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

fn first_difference(theirs: &[u8], ours: &[u8]) -> String {
    let same = theirs.iter().zip(ours).take_while(|(theirs, ours)| theirs == ours).count();
    let source = theirs[..same].lines().rfind(|line| line.starts_with(b"# Source: "));
    let [theirs, ours] = [theirs, ours]
        .map(|text| text[same.saturating_sub(80)..text.len().min(same + 80)].as_bstr());
    let source = source.unwrap_or_default().as_bstr();
    format!("the output differs after `{source}`\nHelm: {theirs:?}\nours: {ours:?}")
}
