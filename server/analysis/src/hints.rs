//! Inlay hints: the value behind a read in a template, and the fate of a key that loses.

use std::ops::Range;
use std::path::Path;

use chart::File;
use values::merge::Outcome;
use values::{Node, Route, Span, Step, ValuePath};

use crate::embedded;
use crate::explain::explain;
use crate::mend::mended;
use crate::outline::{Outline, Read};
use crate::symbol::{Home, LENIENT, Setting, homes, setting};
use crate::usage::{Role, role};
use crate::{Snapshot, show};

const MAX_VALUE_LENGTH: usize = 30;

pub struct Hint {
    /// The hint stands at its end.
    pub after: Span,
    pub text: String,
}

pub fn hints(snapshot: &Snapshot, path: &Path, range: Range<usize>) -> Vec<Hint> {
    let snapshot = &mended(snapshot, path).0;
    let Ok(file) = snapshot.sources.read(path) else { return Vec::new() };
    let found = match role(&snapshot.sources, path) {
        Role::Values => Some(in_layers(snapshot, path, &file, &range)),
        role if role.is_template() => in_template(snapshot, path, &file, &range),
        _ => None,
    };
    found.unwrap_or_default()
}

fn in_template(
    snapshot: &Snapshot,
    path: &Path,
    file: &File,
    range: &Range<usize>,
) -> Option<Vec<Hint>> {
    let setting = setting(snapshot, path, file, |sightings| sightings.ran).ok()??;
    let outline = Outline::of(file.template());
    let is_declaration =
        |read: &Read| outline.variables.iter().any(|variable| variable.places[0] == read.span);
    let reads = outline.reads.iter().filter(|read| {
        read.is_last && range.contains(&(read.span.start as usize)) && !is_declaration(read)
    });
    Some(
        reads
            .filter_map(|read| {
                Some(Hint { after: read.span, text: value_of(snapshot, &setting, read)? })
            })
            .collect(),
    )
}

/// Maps and lists are left to the hover.
fn value_of(snapshot: &Snapshot, setting: &Setting, read: &Read) -> Option<String> {
    let nodes: Vec<Option<&Node>> =
        setting.keys(snapshot, read).iter().map(|key| setting.resolved.values.at(key)).collect();
    if nodes.iter().flatten().any(|node| node.children().next().is_some()) {
        return None;
    }
    Some(match &show::distinct(nodes.into_iter().map(|node| node.map(show::brief)))[..] {
        [] => return None,
        [None] => "not set".into(),
        [Some(value)] if value.chars().count() > MAX_VALUE_LENGTH => {
            format!("= {}…", value.chars().take(MAX_VALUE_LENGTH).collect::<String>())
        }
        [Some(value)] => format!("= {value}"),
        several => format!("= {} values", several.len()),
    })
}

fn in_layers(snapshot: &Snapshot, path: &Path, file: &File, range: &Range<usize>) -> Vec<Hint> {
    let embedded =
        show::group_by(embedded::layers(snapshot, path, None), |(layer, _)| layer.values.origin);
    let embedded = embedded
        .into_iter()
        .map(|same| (same[0].0.values.clone(), same.into_iter().map(|it| it.1).collect()));
    let whole = file.values(LENIENT).ok().zip(homes(snapshot, path, &[]).ok());
    let layers = whole.into_iter().chain(embedded);
    let mut found: Vec<Hint> = layers
        .flat_map(|(values, homes)| in_layer(snapshot, file, &values, &homes, range))
        .collect();
    found.sort_by_key(|hint| hint.after);
    found
}

fn in_layer(
    snapshot: &Snapshot,
    file: &File,
    values: &Node,
    homes: &[Home],
    range: &Range<usize>,
) -> Vec<Hint> {
    let mut leaves = Vec::new();
    collect(values, &ValuePath::default(), range, &mut leaves);
    let hint = |(key, node): &(ValuePath, Node)| {
        let beaten =
            homes.iter().filter_map(|home| Some((home, winner_over(snapshot, home, key, node)?)));
        let groups = show::group_by(beaten, |(_, winner)| winner.clone());
        let describe = |same: &Vec<(&Home, String)>| match same.len() == homes.len() {
            true => format!("by {}", same[0].1),
            false => format!(
                "for {} by {}",
                show::list(same.iter().map(|(home, _)| home_name(home)), 2),
                same[0].1
            ),
        };
        let line = file.lines().range(file.lines().number_of(node.origin.key.start as usize));
        (!groups.is_empty()).then(|| Hint {
            after: Span::new(file.id, line),
            text: format!("overridden {}", show::list(groups.iter().map(describe), 2)),
        })
    };
    leaves.iter().filter_map(hint).collect()
}

/// An aliased subchart's defaults have several homes in one chart.
fn home_name(home: &Home) -> String {
    home.key
        .last()
        .filter(|_| home.resolved.tree.mounts().iter().any(|(mount, _)| *mount == home.key))
        .map_or(home.resolved.target.label.clone(), |_| home.key.to_string())
}

fn collect(
    map: &Node,
    path: &ValuePath,
    range: &Range<usize>,
    leaves: &mut Vec<(ValuePath, Node)>,
) {
    for (name, node) in map.entries().iter().filter(|(_, node)| node.origin.route == Route::Direct)
    {
        let path = path.child(Step::Key(name.clone()));
        if !node.entries().is_empty() {
            collect(node, &path, range, leaves);
        } else if range.contains(&(node.origin.key.start as usize)) {
            leaves.push((path, node.clone()));
        }
    }
}

fn winner_over(
    snapshot: &Snapshot,
    home: &Home,
    written: &ValuePath,
    node: &Node,
) -> Option<String> {
    let explanation = explain(&home.resolved, &home.key.join(written));
    explanation
        .rows
        .iter()
        .find(|row| row.node.origin.key == node.origin.key && row.outcome == Outcome::Overridden)?;
    Some(show::short_place(&snapshot.sources, explanation.decisive()?.node.origin.key))
}

#[cfg(test)]
mod tests {
    use crate::testing::{GAME, Project};

    /// The file with its hints written in.
    fn hinted(changes: &str, name: &str, environment: &str) -> String {
        let project = Project::new(GAME).edited(changes).in_environment(environment);
        let mut text =
            project.snapshot.sources.read(&project.path(name)).unwrap().text().to_string();
        for hint in super::hints(&project.snapshot, &project.path(name), 0..usize::MAX).iter().rev()
        {
            text.insert_str(hint.after.end as usize, &format!("«{}»", hint.text));
        }
        text.trim_end().into()
    }

    #[test]
    fn a_read_is_followed_by_its_value() {
        let template = "{{ with .Values.log }}{{ $l := .level }}{{ $l }}{{ end }}{{ if .Values.no }}{{ get .Values \"port\" }}{{ end }}";
        let expected = "{{ with .Values.log }}{{ $l := .level«= debug» }}{{ $l«= debug» }}{{ end }}{{ if .Values.no«not set» }}{{ get .Values \"port\"«= 7000» }}{{ end }}";
        assert_eq!(
            hinted(&format!("-- charts/lobby/a.tpl\n{template}"), "charts/lobby/a.tpl", "dev"),
            expected
        );
    }

    #[test]
    fn a_key_that_loses_names_the_winner() {
        assert_eq!(
            hinted("", "charts/lobby/values.yaml", "dev"),
            "log:\n  level: info«overridden by dev/lobby.yaml:2»\nport: 7000"
        );
        assert_eq!(
            hinted("", "values/default/global.yaml", "default"),
            "log:\n  level: warn«overridden for lobby by lobby/values.yaml:2»"
        );
    }
}
