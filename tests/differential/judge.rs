//! Runs Helm and our binary on one round, and compares what they did.

use std::env;
use std::path::PathBuf;
use std::process::Command;

use bstr::ByteSlice;

use crate::round::Round;
use crate::run::{preview, run};

/// Go swaps the two keys of a small map in one run of eight, so a few repeats would miss it.
const REPEATS: usize = 30;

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
        let (theirs, ours) = (run_helm(), preview(self.major, &[], round, folder.path()));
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
        Verdict::Differs(format!("{}\n{}", difference.trim_end(), round.keep(folder)))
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
