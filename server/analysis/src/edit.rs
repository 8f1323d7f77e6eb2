//! Changes to files, and trying them out before they are offered.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use chart::sources::Change;

use crate::Snapshot;
use crate::usage::Use;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    /// The file may not exist yet.
    pub path: PathBuf,
    pub range: Range<usize>,
    pub text: String,
}

/// The snapshot as it would be after `edits`, none of which overlap.
pub fn applied(snapshot: &Snapshot, edits: &[Edit]) -> Snapshot {
    let mut texts: BTreeMap<&PathBuf, Vec<u8>> = BTreeMap::new();
    let mut last_first: Vec<&Edit> = edits.iter().collect();
    last_first.sort_by_key(|edit| std::cmp::Reverse(edit.range.start));
    for Edit { path, range, text } in last_first {
        let old =
            || snapshot.sources.read(path).map(|file| file.text().to_vec()).unwrap_or_default();
        texts.entry(path).or_insert_with(old).splice(range.clone(), text.bytes());
    }
    let changes = texts.into_iter().map(|(path, text)| Change::Edited(path.clone(), text.into()));
    Snapshot { sources: snapshot.sources.updated(changes), ..snapshot.clone() }
}

/// What `edits` would change in the output of the charts in `uses`, in any environment.
pub fn first_difference(snapshot: &Snapshot, edits: &[Edit], uses: &[Use]) -> Option<String> {
    let edited = applied(snapshot, edits);
    let targets = |snapshot: &Snapshot| -> Vec<_> {
        // The configuration may be among the edited files, so the workspace is looked at afresh.
        let afresh = uses.iter().filter_map(|chosen| {
            let workspace = snapshot.workspaces(&chosen.workspace.root).ok()?.into_iter().next()?;
            Some(Use { workspace, ..chosen.clone() })
        });
        afresh.flat_map(|chosen| chosen.everywhere(&snapshot.sources)).flatten().collect()
    };
    let after = targets(&edited);
    targets(snapshot).into_iter().find_map(|target| {
        let outputs = |snapshot: &Snapshot, target| {
            let rendered = snapshot.render(target).ok()?;
            Some((
                rendered.errors.len(),
                rendered
                    .outputs
                    .iter()
                    .map(|output| (output.path.clone(), output.text.clone()))
                    .collect::<Vec<_>>(),
            ))
        };
        let twin =
            after.iter().find(|twin| twin.name() == target.name() && twin.chart == target.chart);
        let (old, new) = (outputs(snapshot, &target), twin.and_then(|twin| outputs(&edited, twin)));
        let changed = old
            .iter()
            .zip(&new)
            .flat_map(|(old, new)| old.1.iter().zip(&new.1))
            .find(|(old, new)| old != new);
        (old != new).then(|| {
            changed.map_or(target.name(), |(old, _)| format!("{} of {}", old.0, target.name()))
        })
    })
}

/// Reads `keys` from `holder` with `index`, in parentheses unless a command starts after `before`.
pub fn index_call<'k>(
    before: &[u8],
    holder: &str,
    keys: impl IntoIterator<Item = &'k str>,
) -> String {
    let keys: String = keys.into_iter().map(|key| format!(" {key:?}")).collect();
    let call = format!("index {}{keys}", if holder.is_empty() { "." } else { holder });
    let starts_command = before.trim_ascii_end().last().is_some_and(|last| b"{-(=".contains(last));
    if starts_command { call } else { format!("({call})") }
}
