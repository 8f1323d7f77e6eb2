//! Times `owners` against live objects that are made from the input's own render.

use std::process::{Command, Stdio};

use serde_json::{Map, Value as Json, json};
use values::Node;
use values::formats::yaml;

use crate::inputs::Input;
use crate::scratch::BINARY;
use crate::{Options, Timing, timed};

pub fn time(options: &Options, input: &Input) {
    let ours = |arguments: &[&str]| {
        let mut command = Command::new(BINARY);
        command.args(arguments).current_dir(input.repository.path(&input.chart));
        command.stderr(Stdio::null()).output().unwrap()
    };
    let rendered = String::from_utf8(ours(&["render", "preview", "--manifests"]).stdout).unwrap();
    let objects: Vec<String> = rendered.split("\n---\n").filter_map(as_live).collect();
    if objects.is_empty() {
        return;
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, objects.join("\n---\n")).unwrap();
    let line = ["owners", "--live", file.path().to_str().unwrap()];
    let timing = Timing::of(options.runs, || timed(|| assert!(ours(&line).status.success())));
    timing.report(input, "`owners`", None);
}

/// Helm owns all of it, and another manager a field that the chart lacks.
fn as_live(document: &str) -> Option<String> {
    let entries = json!([
        {"manager": "helm", "operation": "Apply", "fieldsV1": fields(&yaml::read_rendered(document.as_bytes()).ok()?)},
        {"manager": "kubectl-edit", "operation": "Update", "fieldsV1": {"f:note": {}}},
    ]);
    let (before, after) = document.split_once("\nmetadata:\n  ")?;
    Some(format!("{before}\nnote: added\nmetadata:\n  managedFields: {entries}\n  {after}"))
}

fn fields(node: &Node) -> Json {
    let named = node.entries().iter().map(|(key, below)| (format!("f:{key}"), fields(below)));
    let items = node.as_list().unwrap_or_default().iter().filter_map(|item| {
        let name = item.get("name")?.as_text()?.lossy();
        Some((format!("k:{}", json!({"name": name})), fields(item)))
    });
    Map::from_iter(named.chain(items)).into()
}
