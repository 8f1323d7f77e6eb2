//! The hover in `deploy.yaml`: the instances that an entry gives, or the file that replaces this one.

use std::sync::Arc;

use chart::groups::{Deploy, DeployEntry, deploy_files};
use values::Span;

use super::markdown;
use crate::explain::Sentence;
use crate::usage::Use;
use crate::{Snapshot, show};

const MAX_ROWS: usize = 12;

pub fn in_deploy(
    snapshot: &Snapshot,
    deploy: &Arc<Deploy>,
    entry: Option<&Arc<DeployEntry>>,
    uses: &[Use],
) -> Vec<String> {
    let sources = &snapshot.sources;
    let Use { workspace, chart, environment } = &uses[0];
    // The file that takes this one's place in an environment that has both.
    let replacement = |groups: &[std::path::PathBuf]| {
        let files: Vec<_> = deploy_files(sources, groups)
            .ok()?
            .iter()
            .filter_map(|path| Some(sources.read(path).ok()?.id))
            .collect();
        files
            .last()
            .copied()
            .filter(|last| *last != deploy.start.file && files.contains(&deploy.start.file))
    };
    let name = markdown::text(&environment.name);
    if let Some(winner) = replacement(&environment.groups) {
        let sentence = Sentence::default()
            .place(Span::start_of(winner))
            .text(" replaces this file whole: the last ")
            .code("deploy.yaml")
            .text(" wins.");
        return vec![format!("**Not used** · {name}"), markdown::sentence(sources, &sentence)];
    }

    let counted = |count: i128| format!("{count} instance{}", if count == 1 { "" } else { "s" });
    let mut blocks = match entry {
        Some(entry) => {
            let rows = deploy.instances_of(entry).map(|instance| {
                [instance.id.to_string(), markdown::code_cell(&instance.address())]
            });
            let table =
                (entry.count > 0).then(|| markdown::table(["instance", "address"], rows, MAX_ROWS));
            let heading = format!(
                "**{}** has {} · {name}",
                markdown::code(&entry.chart_name),
                counted(entry.count)
            );
            let is_world = entry.world_instance.map(|_| "A world instance has zone 0.".to_string());
            [heading].into_iter().chain(table).chain(is_world).collect()
        }
        None => {
            let row = |entry: &Arc<DeployEntry>| {
                let addresses = deploy
                    .instances_of(entry)
                    .map(|instance| markdown::code_cell(&instance.address()));
                [markdown::text(&entry.chart_name), show::list(addresses, 3)]
            };
            let heading = format!(
                "**{}** · {name}",
                counted(deploy.entries.iter().map(|entry| entry.count).sum())
            );
            vec![
                heading,
                markdown::table(["chart", "addresses"], deploy.entries.iter().map(row), MAX_ROWS),
            ]
        }
    };
    for other in workspace.environments(sources, chart) {
        if let Some(winner) = replacement(&other.groups) {
            let sentence = Sentence::new(format!("In {}, ", other.name))
                .place(Span::start_of(winner))
                .text(" replaces this file.");
            blocks.push(markdown::sentence(sources, &sentence));
        }
    }
    blocks
}
