//! Runs the recorded cases against the binary. README.md describes their format.

mod parse;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use bstr::{BString, ByteSlice};
use libtest_mimic::{Arguments, Failed, Trial};
use parse::{Case, Input};

fn main() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let mut trials = Vec::new();
    for (path, text) in files_below(&root, &root) {
        let Some((folder, _)) = path.split_once('/').filter(|_| path.ends_with(".txt")) else {
            continue;
        };
        for case in parse::cases(text.to_str().unwrap()) {
            let name = format!("{}/{}", path.trim_end_matches(".txt"), case.name);
            let needs_links = case.inputs.iter().any(|(_, input)| matches!(input, Input::Link(_)));
            // atdtool's answers name the platform that they were recorded on.
            let names_platform =
                folder == "layers" && case.written.values().any(|text| text.contains_str("linux"));
            let cannot_run =
                (needs_links && !cfg!(unix)) || (names_platform && !cfg!(target_os = "linux"));
            trials.push(Trial::test(name, move || run(&case)).with_ignored_flag(cannot_run));
        }
    }
    assert!(!trials.is_empty());
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn run(case: &Case) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    for (name, input) in &case.inputs {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap())?;
        match input {
            Input::File(bytes) => fs::write(path, bytes)?,
            #[cfg(unix)]
            Input::Link(target) => std::os::unix::fs::symlink(target, path)?,
            #[cfg(not(unix))]
            Input::Link(_) => unreachable!("such cases are ignored here"),
        }
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_helm-layers"));
    let output = command.args(&case.arguments).current_dir(&folder).env("TZ", "UTC").output()?;
    let stderr = output.stderr.as_bstr();
    let rule = &case.rule;
    match &case.error {
        Some(words) => {
            assert!(
                matches!(output.status.code(), Some(1 | 2)),
                "{rule}\nit must fail cleanly: {}\n{stderr}",
                output.status
            );
            for word in words {
                assert!(
                    stderr.contains_str(word),
                    "{rule}\nthe error must mention {word}:\n{stderr}"
                );
            }
        }
        None => {
            assert!(output.status.success(), "{rule}\n{stderr}");
            for note in &case.notes {
                assert!(stderr.contains_str(note), "{rule}\na note must say {note}:\n{stderr}");
            }
            if let Some(stdout) = &case.stdout {
                assert_eq!(output.stdout.as_bstr(), stdout, "{rule}");
            }
            assert_eq!(
                files_below(&folder.path().join("out"), folder.path()),
                case.written,
                "{rule}"
            );
        }
    }
    Ok(())
}

fn files_below(folder: &Path, base: &Path) -> BTreeMap<String, BString> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let files = entries.flat_map(|path| match path.is_dir() {
        true => files_below(&path, base),
        false => {
            let name = path.strip_prefix(base).unwrap().to_string_lossy().replace('\\', "/");
            BTreeMap::from([(name, fs::read(&path).unwrap().into())])
        }
    });
    files.collect()
}
