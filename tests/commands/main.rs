//! The command line, where no real tool has the answer: discovery, explanations and safe writing.

mod argo;
mod checking;
mod diffing;
mod discovery;
mod explaining;
mod flux;
mod helmfile;
mod imaging;
#[cfg(unix)]
mod interrupting;
#[cfg(unix)]
mod leaking;
mod limits;
mod manual;
mod owning;
mod previewing;
mod rules;
mod saving;
mod scenarios;
#[path = "../support/scratch.rs"]
mod scratch;
mod secrets;
mod writing;

use std::process::Command;

use scratch::{BINARY, Scratch};
use serde_json::Value as Json;

const WEB: &str = "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n";

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Scratch {
    fn run(&self, line: &str) -> Run {
        let output = Command::new(BINARY)
            .args(shlex::split(line).unwrap())
            .current_dir(&self.root)
            .envs(scratch::helm_cache_in(&self.root))
            .output()
            .unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { status: output.status.code().unwrap(), stdout, stderr }
    }

    #[track_caller]
    fn stdout(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.status, 0, "{line}\n{}", run.stderr);
        run.stdout
    }

    #[track_caller]
    fn json(&self, line: &str) -> Vec<Json> {
        serde_json::from_str(&self.stdout(&format!("{line} --format json"))).unwrap()
    }

    /// The command must exit with `status`, print nothing, and say each of `words`.
    #[track_caller]
    fn fails(&self, line: &str, status: i32, words: &[&str]) {
        let run = self.run(line);
        assert_eq!((run.status, run.stdout.as_str()), (status, ""), "{line}\n{}", run.stderr);
        words.iter().for_each(|part| assert_has(&run.stderr, part));
    }

    /// The effective value, then each layer as `outcome file:line value`, then the notes.
    #[track_caller]
    fn explained(&self, arguments: &str) -> Vec<String> {
        let item = self.json(&format!("explain {arguments}")).swap_remove(0);
        let text = |json: &Json| json.as_str().unwrap().to_string();
        let row = |layer: &Json| {
            format!(
                "{} {}:{} {}",
                text(&layer["outcome"]),
                text(&layer["file"]),
                layer["line"],
                layer["value"]
            )
        };
        let rows = item["layers"].as_array().unwrap().iter().map(row);
        [item["value"].to_string()]
            .into_iter()
            .chain(rows)
            .chain(item["notes"].as_array().unwrap().iter().map(text))
            .collect()
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part} is missing from\n{text}");
}
