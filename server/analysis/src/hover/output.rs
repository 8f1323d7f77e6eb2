//! The hover of a line of a preview: its blame, and who owns the field in the cluster.

use bstr::ByteSlice;

use super::{key, markdown};
use crate::blame::LineBlame;
use crate::{Snapshot, owners, show};

pub fn of_output(snapshot: &Snapshot, blame: &LineBlame) -> String {
    let sources = &snapshot.sources;
    let place = |span| markdown::text(&show::short_place(sources, span));
    let mut blocks = vec![format!(
        "Written by **{}** · {}",
        place(blame.writer),
        markdown::text(&blame.resolved.target.name())
    )];
    if let Some(file) = sources.file(blame.writer.file) {
        let line = file.lines().text(file.lines().number_of(blame.writer.start as usize));
        blocks.push(markdown::code_block("helm", &line.trim().to_str_lossy()));
    }
    if !blame.via.is_empty() {
        blocks.push(format!(
            "Called from {}.",
            blame.via.iter().map(|call| place(*call)).collect::<Vec<_>>().join(", from ")
        ));
    }
    for (title, keys) in [("made from", &blame.values), ("appears because of", &blame.conditions)] {
        blocks.extend(
            (!keys.is_empty()).then(|| key::table_of(sources, &blame.resolved, title, keys)),
        );
    }
    blocks.extend(ownership(snapshot, blame));
    blocks.join("\n\n")
}

fn ownership(snapshot: &Snapshot, blame: &LineBlame) -> Option<String> {
    let (output, offset) = blame.place;
    let (managers, conflicts) = owners::at(snapshot, &blame.resolved.target, output, offset)
        .filter(|(managers, _)| !managers.is_empty())?;
    let names = managers
        .iter()
        .map(|it| format!("{} by {}", markdown::code(&it.to_string()), it.operation()));
    let warning = if conflicts { " **The next upgrade conflicts here.**" } else { "" };
    Some(format!("Owners in the cluster: {}.{warning}", show::list(names, 6)))
}
