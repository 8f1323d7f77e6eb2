//! Code actions on a value: override it in an environment, remove an override that changes nothing,
//! or mend the way a template spells it.

pub(crate) mod dashed_key;
mod yaml_edit;

use std::path::{Path, PathBuf};

use chart::Environment;
use chart::groups::service_name;
use values::merge::Outcome;
use values::{Node, Span, Step, Value, ValuePath};

use crate::edit::{Edit, applied, first_difference};
use crate::explain::explain;
use crate::symbol::{Home, Symbol, symbol_at};
use crate::usage::{self, Use};
use crate::{Snapshot, show};

const MAX_ENVIRONMENTS: usize = 8;

pub struct Action {
    pub title: String,
    /// It mends an error; the others rewrite what already works.
    pub is_fix: bool,
    pub edit: Edit,
}

pub fn actions(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Action> {
    let template = snapshot
        .sources
        .read(path)
        .ok()
        .filter(|_| usage::role(&snapshot.sources, path).is_template());
    if let Some(fix) = template.and_then(|file| dashed_key::fix(&file, offset)) {
        return vec![fix];
    }
    match symbol_at(snapshot, path, offset).ok().flatten() {
        Some(Symbol::Key { span, homes }) => removal(snapshot, path, span, &homes)
            .into_iter()
            .chain(overrides(snapshot, &homes[0]))
            .collect(),
        Some(Symbol::Read(symbol)) => {
            let home = symbol.setting.as_ref().and_then(|setting| {
                match &setting.keys(snapshot, &symbol.read)[..] {
                    [key] => Some(Home {
                        chosen: setting.chosen.clone(),
                        resolved: setting.resolved.clone(),
                        key: key.clone(),
                    }),
                    _ => None,
                }
            });
            home.iter().flat_map(|home| overrides(snapshot, home)).collect()
        }
        _ => Vec::new(),
    }
}

/// One action for each environment whose own file does not set the key yet.
fn overrides(snapshot: &Snapshot, home: &Home) -> Vec<Action> {
    let Home { chosen, resolved, key } = home;
    // Lists do not merge, so an element can only be overridden with all of its list.
    let key =
        ValuePath(key.iter().take_while(|step| matches!(step, Step::Key(_))).cloned().collect());
    let targets = [resolved.target.clone()]
        .into_iter()
        .chain(chosen.counterparts(&snapshot.sources, &resolved.target));
    let offer = |target: chart::Target| {
        let file = own_file(snapshot, chosen, &target.environment)?;
        let value = snapshot
            .resolve(&target)
            .ok()?
            .values
            .at(&key)
            .or(resolved.values.at(&key))
            .map_or("".into(), |node| Value::thaw(node, None));
        let edit = yaml_edit::insertion(&snapshot.sources, &file, &key, &value)?;
        // The new line must be the one that wins, as it would not against what deploy.yaml gives.
        let edited = applied(snapshot, std::slice::from_ref(&edit));
        let explanation = explain(&*edited.resolve(&target).ok()?, &key);
        let wins = explanation.decisive()?.node.origin.file()
            == edited.sources.read(&file).ok()?.id
            && explanation.value.is_some();
        wins.then(|| Action {
            title: format!(
                "Override `{key}` in {} ({})",
                target.environment.name,
                snapshot.sources.display(&file)
            ),
            is_fix: false,
            edit,
        })
    };
    targets.filter(|_| !key.is_empty()).take(MAX_ENVIRONMENTS).filter_map(offer).collect()
}

/// The highest file of an environment that is this chart's alone.
fn own_file(snapshot: &Snapshot, chosen: &Use, environment: &Environment) -> Option<PathBuf> {
    let last_file = environment.shared_layers().into_iter().rev().find_map(|(path, _)| path);
    let is_file = environment.release.is_some() || !environment.files.is_empty();
    last_file.filter(|_| is_file).map(PathBuf::from).or_else(|| {
        let name =
            service_name(&snapshot.sources, &*usage::load(&snapshot.sources, &chosen.chart).ok()?)
                .ok()?;
        Some(environment.groups.last()?.join(format!("{name}.yaml")))
    })
}

fn removal(snapshot: &Snapshot, path: &Path, cursor: Span, homes: &[Home]) -> Option<Action> {
    let text = |node: &Node| show::as_yaml(&Value::thaw(node, None));
    let explanation = explain(&homes[0].resolved, &homes[0].key);
    let position = explanation
        .rows
        .iter()
        .position(|row| row.node.origin.key == cursor || row.node.origin.value_span() == cursor)?;
    let [own, below] = explanation.rows.get(position..position + 2)? else { return None };
    (below.outcome == Outcome::Overridden && text(&own.node) == text(&below.node)).then_some(())?;

    let edit = yaml_edit::removal(
        &*snapshot.sources.read(path).ok()?,
        own.node.origin.key.start as usize,
    )?;
    let edits = std::slice::from_ref(&edit);
    let edited = applied(snapshot, edits);
    let uses: Vec<Use> = homes.iter().map(|home| home.chosen.clone()).collect();
    let values = |snapshot: &Snapshot, target| {
        snapshot.resolve(target).ok().map(|resolved| text(&resolved.values))
    };
    let targets: Vec<_> =
        uses.iter().flat_map(|chosen| chosen.everywhere(&snapshot.sources)).flatten().collect();
    // Equal values can still render differently, since a number's type depends on its layer.
    let changes_nothing =
        targets.iter().all(|target| values(snapshot, target) == values(&edited, target))
            && first_difference(snapshot, edits, &uses).is_none();
    changes_nothing.then(|| Action {
        title: format!(
            "Remove this override: {} has the same value",
            show::short_place(&snapshot.sources, below.node.origin.key)
        ),
        is_fix: false,
        edit,
    })
}

#[cfg(test)]
mod tests {
    use crate::edit::applied;
    use crate::testing::{GAME, Project, UMBRELLA};

    /// The text of the file after the action whose title starts so, if that is offered.
    fn after(changes: &str, title: &str) -> Option<String> {
        let project = Project::new(&[GAME, UMBRELLA].concat()).edited(changes);
        let (path, offset) = project.cursor();
        let action = super::actions(&project.snapshot, &path, offset)
            .into_iter()
            .find(|action| action.title.starts_with(title))?;
        Some(
            applied(&project.snapshot, std::slice::from_ref(&action.edit))
                .sources
                .read(&action.edit.path)
                .unwrap()
                .text()
                .to_string(),
        )
    }

    const LEVEL: &str = "-- charts/robot/a.tpl\n{{ .Values.log.le$0vel }}\n";

    #[test]
    fn an_override_creates_the_file_with_nested_keys() {
        assert_eq!(
            after(LEVEL, "Override `log.level` in dev (values/dev/robot.yaml)").unwrap(),
            "log:\n  level: warn\n"
        );
        assert_eq!(
            after(
                "-- shop/charts/db/values.yaml\nl: [a, b$0]\nsize: 1",
                "Override `main.l` in prod"
            )
            .unwrap(),
            "spare:\n  enabled: true\n  size: 9\nmain:\n  l:\n  - a\n  - b\n"
        );
    }

    #[test]
    fn an_override_keeps_comments_indentation_and_line_ends() {
        for (before, expected) in [
            (
                "# top\r\nlog:\r\n    file: a # why\r\n\r\n# next\r\nz: 1\r",
                "# top\r\nlog:\r\n    file: a # why\r\n    level: warn\r\n\r\n# next\r\nz: 1\r\n",
            ),
            ("a:\n    b: 1\n# end", "a:\n    b: 1\n# end\nlog:\n    level: warn\n"),
            ("log: {} # none", "log: # none\n  level: warn\n"),
            ("log: {file: a}", "log: {\"level\": \"warn\", file: a}\n"),
            ("log:\nz: 1", "log:\n  level: warn\nz: 1\n"),
        ] {
            assert_eq!(
                after(
                    &format!("{LEVEL}-- values/dev/robot.yaml\n{before}"),
                    "Override `log.level` in dev"
                )
                .unwrap(),
                expected
            );
        }
    }

    #[test]
    fn no_override_is_offered_where_it_exists_or_could_not_win() {
        assert_eq!(after(&LEVEL.replace("robot", "lobby"), "Override `log.level` in dev"), None);
        assert_eq!(after("-- charts/robot/a.tpl\n{{ .Values.zone$0_id }}", "Override"), None);
        for would_change in ["log: &a\n  s: 1\nz: *a", "log:\n  s: |+\n    a\n\n\nz: 1"] {
            assert_eq!(
                after(
                    &format!("{LEVEL}-- values/dev/robot.yaml\n{would_change}"),
                    "Override `log.level` in dev"
                ),
                None
            );
        }
    }

    #[test]
    fn a_dashed_key_is_rewritten_to_index() {
        let fixed = |template: &str| after(&format!("-- charts/robot/a.tpl\n{template}"), "Write");
        assert_eq!(
            fixed("{{ if $.Values.a$0-b.c }}{{ end }}").unwrap(),
            "{{ if (index $.Values \"a-b\" \"c\") }}{{ end }}\n"
        );
        assert_eq!(fixed("{{- .a-$0b }}").unwrap(), "{{- index . \"a-b\" }}\n");
        assert_eq!(fixed("a: .Values.a-$0b {{ \".a-b\" }}"), None);
    }

    #[test]
    fn a_redundant_override_goes_with_the_parents_that_it_leaves_empty() {
        assert_eq!(
            after(
                "-- values/dev/lobby.yaml\n# kept\nlog:\n  le$0vel: info # also kept\nport: 1",
                "Remove"
            )
            .unwrap(),
            "# kept\n  # also kept\nport: 1\n"
        );
        assert_eq!(
            after("-- values/dev/lobby.yaml\nlog:\n  le$0vel: info\n  file: a", "Remove").unwrap(),
            "log:\n  file: a\n"
        );
    }

    #[test]
    fn an_override_that_matters_anywhere_stays() {
        assert_eq!(after("-- values/dev/lobby.yaml\nlog: {le$0vel: debug}", "Remove"), None);
        let zero = "-- charts/robot/values.yaml\nn0: 0\n-- charts/robot/a.tpl\n{{ .Values.n0 | default 5 }}\n-- values/dev/robot.yaml\nn$00: 0";
        assert_eq!(after(zero, "Remove"), None);
    }
}
