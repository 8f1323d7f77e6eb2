//! The hover of a line of a preview: its blame.

use bstr::ByteSlice;
use chart::Sources;

use super::{key, markdown};
use crate::blame::LineBlame;
use crate::show;

pub fn of_output(sources: &Sources, blame: &LineBlame) -> String {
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
    blocks.join("\n\n")
}
