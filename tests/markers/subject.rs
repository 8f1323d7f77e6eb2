//! One target, driven through the command line.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value as Json, json};

pub const LAYER: &str = "marked.yaml";

pub struct Subject {
    chart: PathBuf,
    flags: String,
    scratch: tempfile::TempDir,
    values: Json,
    pub baseline: Vec<Line>,
    /// The writers of lines that differ from run to run, such as passwords.
    unsteady: HashSet<String>,
}

pub struct Line {
    path: String,
    pub text: String,
    pub blame: Json,
}

/// A scalar of the effective values.
pub struct Leaf {
    steps: Vec<Json>,
    pub value: Json,
}

impl Subject {
    /// Gives `None` if the chart does not render.
    pub fn new(chart: &Path, flags: &str) -> Option<Subject> {
        let scratch = tempfile::tempdir().unwrap();
        let mut subject = Subject {
            chart: chart.into(),
            flags: flags.into(),
            scratch,
            values: Json::Null,
            baseline: Vec::new(),
            unsteady: HashSet::new(),
        };
        subject.baseline = subject.render("{}")?;
        subject.values = subject.run(&["values"], "{}")?[0]["values"].take();
        let again = subject.render("{}")?;
        let repeated: HashSet<_> = again.iter().map(Line::identity).collect();
        subject.unsteady = subject
            .baseline
            .iter()
            .filter(|line| !repeated.contains(&line.identity()))
            .map(Line::writer)
            .collect();
        Some(subject)
    }

    fn run(&self, command: &[&str], layer: &str) -> Option<Json> {
        std::fs::write(self.scratch.path().join(LAYER), layer).unwrap();
        let mut process = Command::new(env!("CARGO_BIN_EXE_helm-layers"));
        process
            .args(command)
            .arg(&self.chart)
            .args(self.flags.split(' '))
            .args(["-f", LAYER, "--format", "json"]);
        let output = process.current_dir(&self.scratch).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 1)),
            "{}\n{}",
            self.chart.display(),
            String::from_utf8_lossy(&output.stderr)
        );
        output.status.success().then(|| serde_json::from_slice(&output.stdout).unwrap())
    }

    /// The lines that are not blank, or `None` if the chart refuses the layer.
    pub fn render(&self, layer: &str) -> Option<Vec<Line>> {
        let mut lines = Vec::new();
        for item in self.run(&["render", "preview", "--blame"], layer)?.as_array_mut().unwrap() {
            let Json::Array(blames) = item["lines"].take() else {
                panic!("every output has lines")
            };
            let texts: Vec<&str> = item["text"].as_str().unwrap().lines().collect();
            assert_eq!(texts.len(), blames.len());
            // The address is part of an instance's file names, and may be what changes.
            let path: String = item["path"].as_str().unwrap().split('_').next().unwrap().into();
            let line =
                |(text, blame): (&str, Json)| Line { path: path.clone(), text: text.into(), blame };
            lines.extend(
                texts.into_iter().zip(blames).filter(|(text, _)| !text.trim().is_empty()).map(line),
            );
        }
        Some(lines)
    }

    pub fn leaves(&self) -> Vec<Leaf> {
        fn below(value: &Json, steps: Vec<Json>) -> Vec<Leaf> {
            let children: Vec<(Json, &Json)> = match value {
                Json::Object(map) => map.iter().map(|(key, child)| (json!(key), child)).collect(),
                Json::Array(items) => {
                    items.iter().enumerate().map(|(index, child)| (json!(index), child)).collect()
                }
                _ => return vec![Leaf { steps, value: value.clone() }],
            };
            children
                .into_iter()
                .flat_map(|(step, child)| below(child, [&steps[..], &[step]].concat()))
                .collect()
        }
        below(&self.values, Vec::new())
    }

    /// A layer that sets only `leaf`. Lists do not merge, so one on the way is repeated whole.
    pub fn layer_with(&self, leaf: &Leaf, value: Json) -> String {
        fn set(effective: &Json, steps: &[Json], value: Json, in_list: bool) -> Json {
            let Some((step, rest)) = steps.split_first() else { return value };
            let mut holder =
                if in_list || step.is_number() { effective.clone() } else { json!({}) };
            match step.as_str() {
                Some(key) => holder[key] = set(&effective[key], rest, value, in_list),
                None => {
                    let index = step.as_u64().unwrap() as usize;
                    holder[index] = set(&effective[index], rest, value, true);
                }
            }
            holder
        }
        serde_json::to_string_pretty(&set(&self.values, &leaf.steps, value, false)).unwrap()
    }

    pub fn is_steady(&self, line: &Line) -> bool {
        !self.unsteady.contains(&line.writer())
    }

    pub fn describe(&self, fault: &str, leaf: &Leaf, line: &Line) -> String {
        let text: String = line.text.trim().chars().take(80).collect();
        format!(
            "{fault}: {} {}: {} {text}",
            self.chart.file_name().unwrap().display(),
            leaf.key(),
            line.writer()
        )
    }
}

impl Line {
    pub fn identity(&self) -> (&str, &str) {
        (&self.path, &self.text)
    }

    fn writer(&self) -> String {
        format!(
            "{}:{}",
            self.blame["file"].as_str().expect("every line has a writer"),
            self.blame["line"]
        )
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        ["values", "conditions"]
            .into_iter()
            .flat_map(|part| self.blame[part].as_array().unwrap())
            .map(|item| item["key"].as_str().unwrap())
    }
}

impl Leaf {
    fn key(&self) -> String {
        let spell = |step: &Json| match step.as_str() {
            Some(key) => {
                format!(".{}", key.replace('\\', r"\\").replace('.', r"\.").replace('[', r"\["))
            }
            None => format!("[{step}]"),
        };
        self.steps.iter().map(spell).collect::<String>()[1..].into()
    }

    /// A global goes by a longer key in each subchart.
    pub fn is_called(&self, key: &str) -> bool {
        let from_global = |key: &str| key.find("global.").map(|start| key[start..].to_string());
        key == self.key()
            || from_global(key).is_some_and(|tail| Some(tail) == from_global(&self.key()))
    }

    /// Whether `key` is this leaf, or a map or list around it.
    pub fn lies_in(&self, key: &str) -> bool {
        (1..=self.steps.len()).any(|length| {
            Leaf { steps: self.steps[..length].to_vec(), value: Json::Null }.is_called(key)
        })
    }
}
