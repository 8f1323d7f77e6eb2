//! Times whole processes.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::inputs::Input;
use crate::scratch::BINARY;
use crate::{Options, Timing, contents, timed};

/// Gives the time of `helm template`, which is also the measure of the editor.
pub fn time(options: &Options, input: &Input) -> Option<Timing> {
    let out = input.repository.path("out");
    let measure = |program: &Path, line: &str| {
        Timing::of(options.runs, || {
            // It does not exist before the first run.
            _ = fs::remove_dir_all(&out);
            let mut command = Command::new(program);
            command
                .args(line.split(' '))
                .current_dir(&input.repository.root)
                .env("KUBECONFIG", "")
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            timed(|| {
                // Findings are no failure of the run.
                let highest = i32::from(line == "check");
                assert!(
                    command.status().unwrap().code().is_some_and(|code| code <= highest),
                    "{} {line} failed on {}",
                    program.display(),
                    input.name
                )
            })
        })
    };
    let ours = |line: &str| measure(BINARY.as_ref(), line);

    let helm = options
        .helm
        .as_ref()
        .filter(|_| input.groups.is_none())
        .map(|helm| measure(helm, "template release-name ."));
    ours("render preview .").report(input, "`render preview`", helm.clone().map(|it| ("Helm", it)));
    ours("render preview . --blame").report(input, "`render preview --blame`", None);
    let key = crate::editor::first_key(input).1;
    for (work, line) in [
        ("explain", format!("explain {key}")),
        ("values --blame", "values --blame".into()),
        ("targets", "targets".into()),
    ] {
        ours(&line).report(input, &format!("`{work}`"), None);
    }
    let Some(groups) = &input.groups else { return helm };
    for (work, subject) in [("merge-values", input.chart.as_str()), ("template", "charts")] {
        let line = format!("{work} {subject} -p {groups} -o out");
        let (timing, written) = (ours(&line), contents(&out));
        let peer = options.atdtool.as_ref().map(|atdtool| ("atdtool", measure(atdtool, &line)));
        assert!(written == contents(&out), "atdtool writes something else");
        timing.report(input, &format!("`{work}`"), peer);
    }
    fs::remove_dir_all(out).unwrap();
    helm
}
