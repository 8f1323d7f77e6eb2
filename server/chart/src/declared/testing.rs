//! Shows what a workspace declares, as text.

use std::path::Path;
use std::sync::Arc;

use values::formats::json;
use values::{Draft, Problem, Value};

use crate::sources::{Change, NoDisk};
use crate::{Options, Sources, Target, Workspace, resolve};

pub const WEB: &str =
    "-- web/Chart.yaml\n{apiVersion: v2, name: web, version: 1.0.0}\n-- web/templates/a.yaml\n";

/// In `files`, a line `-- path` starts a file. Each declared target gives a line, as in
/// `prod / web (release web in shop): {"port":80} <- inline values app.yaml:9`. What is not read follows.
pub fn declared(files: &str) -> Vec<String> {
    let root = Path::new("/repo");
    let text = format!("\n{}", files.trim_end());
    let edits = text.split("\n-- ").skip(1).map(|file| {
        let (name, text) = file.split_once('\n').unwrap_or((file, ""));
        Change::Edited(root.join(name), format!("{text}\n").into())
    });
    let sources = &Sources::new(Arc::new(NoDisk), root.into()).updated(edits);
    let workspace = Workspace::discover(sources, root, &[]).unwrap();
    let place =
        |span| sources.locate(span).map_or(String::new(), |(file, line)| format!("{file}:{line}"));
    let problem =
        |it: &Problem| format!("{} {}", it.span.map(place).unwrap_or_default(), it.message);
    let describe = |target: Target| {
        let (release, namespace) =
            (&target.environment.release_name, &target.environment.namespace);
        let [release, namespace] = [release, namespace].map(|it| it.as_deref().unwrap_or("-"));
        let outcome = resolve(sources, &target, &Options::default()).map(|resolved| {
            let mut draft = Draft::default();
            json::write(&Value::thaw(&resolved.values, None), &mut draft, json::Style::Raw)
                .unwrap();
            let layers = resolved
                .layers
                .iter()
                .map(|it| format!("{} {}", it.kind.name(), place(it.start())));
            format!(
                "{} <- {}",
                String::from_utf8_lossy(&draft.bytes),
                Vec::from_iter(layers).join(", ")
            )
        });
        format!(
            "{} (release {release} in {namespace}): {}",
            target.name(),
            outcome.unwrap_or_else(|it| problem(&it))
        )
    };
    let mut lines = Vec::new();
    for chart in &workspace.charts {
        let environments =
            workspace.environments(sources, chart).into_iter().filter(|it| it.release.is_some());
        lines.extend(
            environments.map(|environment| describe(workspace.release(chart, &environment))),
        );
    }
    lines.extend(workspace.declared.unread.iter().map(|it| format!("unread: {}", problem(it))));
    lines
}

#[test]
fn namesakes_are_told_apart_by_folder() {
    let application = "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app}, spec: {source: {path: web}}}";
    let found = declared(&format!(
        "{WEB}-- eu/apps/a.yaml\n{application}\n-- us/apps/a.yaml\n{application}\n---\n{application}"
    ));
    let names: Vec<_> = found.iter().map(|line| line.split(" / ").next().unwrap()).collect();
    assert_eq!(names, ["eu/apps/app", "us/apps/app", "us/apps/app-2"]);
}
