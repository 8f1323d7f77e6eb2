//! Go to definition: the line that wins.

use std::path::Path;

use chart::workspace::names_chart;
use chart::{Chart, Resolved, Sources};
use values::{Span, Step, ValuePath};

use crate::explain::explain;
use crate::flow::Program;
use crate::mend::mended;
use crate::symbol::{Home, Setting, Symbol, TemplateRead, symbol_at};
use crate::{Snapshot, show, usage};

/// One place for each distinct winner, since a shared layer or a loop can have several.
pub fn definition(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Span> {
    let snapshot = &mended(snapshot, path).0;
    let sources = &snapshot.sources;
    show::distinct(match symbol_at(snapshot, path, offset).ok().flatten() {
        Some(Symbol::Key { span, homes }) => of_key(span, &homes),
        Some(Symbol::Read(read)) => of_read(snapshot, &read),
        Some(Symbol::Define(name, setting)) => {
            Program::new(sources, &setting.resolved, None).definitions(&name.text)
        }
        Some(Symbol::File(name, setting)) => {
            chart_file(sources, &setting, name.span, &name.text).into_iter().collect()
        }
        Some(Symbol::Deploy { entry: Some(entry), uses, .. }) => {
            let charts = uses.iter().filter(|chosen| names_chart(&entry.chart_name, &chosen.chart));
            charts
                .filter_map(|chosen| {
                    Some(Span::start_of(sources.read(&chosen.chart.join("Chart.yaml")).ok()?.id))
                })
                .collect()
        }
        Some(Symbol::Field(span, key)) => dependency(sources, path, &key)
            .or_else(|| named_file(sources, path, span))
            .into_iter()
            .collect(),
        _ => Vec::new(),
    })
}

/// For a key that ends up unset, the line that removed it, or else the highest that tried to set it.
pub fn winner(resolved: &Resolved, key: &ValuePath) -> Option<Span> {
    let explanation = explain(resolved, key);
    Some(explanation.decisive().or(explanation.rows.first())?.node.origin.key)
}

/// From the one line that wins there would be nowhere to go, so the lines that it beats follow it.
fn of_key(cursor: Span, homes: &[Home]) -> Vec<Span> {
    let mut places =
        show::distinct(homes.iter().filter_map(|home| winner(&home.resolved, &home.key)));
    if places == [cursor] {
        places.extend(
            homes
                .iter()
                .flat_map(|home| explain(&home.resolved, &home.key).rows)
                .map(|row| row.node.origin.key),
        );
    }
    places
}

fn of_read(
    snapshot: &Snapshot,
    TemplateRead { read, variable, setting, .. }: &TemplateRead,
) -> Vec<Span> {
    let declaration = variable.as_ref().map(|places| places[0]);
    if declaration.is_some_and(|declaration| declaration != read.span) {
        return declaration.into_iter().collect();
    }
    let winners = setting.iter().flat_map(|setting| {
        setting.keys(snapshot, read).into_iter().filter_map(|key| winner(&setting.resolved, &key))
    });
    winners.collect()
}

/// The file with `name` in the chart of the template at `place`; for a library, in its user.
pub fn chart_file(sources: &Sources, setting: &Setting, place: Span, name: &[u8]) -> Option<Span> {
    let program = Program::new(sources, &setting.resolved, None);
    let mount = program
        .files
        .iter()
        .find(|file| file.template.file == place.file)
        .map(|file| file.mount.clone())
        .unwrap_or_default();
    let file =
        program.chart_at(&mount)?.0.files.iter().find(|file| file.name.as_bytes() == name)?;
    Some(Span::start_of(file.read(sources).ok()?.id))
}

/// The subchart that an entry of `dependencies` in the `Chart.yaml` at `path` stands for.
pub fn subchart(sources: &Sources, path: &Path, key: &ValuePath) -> Option<std::sync::Arc<Chart>> {
    let [Step::Key(list), Step::Index(position), ..] = &key[..] else { return None };
    let chart = usage::load(sources, path.parent()?).ok().filter(|_| list == "dependencies")?;
    let wanted = chart.metadata.dependencies().get(*position)?;
    let named = chart.subcharts.iter().filter(|subchart| subchart.metadata.name == wanted.name);
    named.max_by_key(|subchart| wanted.accepts(&subchart.metadata.version)).cloned()
}

fn dependency(sources: &Sources, path: &Path, key: &ValuePath) -> Option<Span> {
    Some(subchart(sources, path, key)?.metadata.span("name"))
}

/// A path in `helm-layers.yaml`.
fn named_file(sources: &Sources, path: &Path, span: Span) -> Option<Span> {
    let written = String::from_utf8_lossy(sources.file(span.file)?.slice(span))
        .trim_matches(['"', '\''])
        .to_string();
    let named = sources.absolute(path.with_file_name(written));
    let found = [named.join("Chart.yaml"), named.join("global.yaml"), named]
        .into_iter()
        .find(|path| sources.is_file(path))?;
    Some(Span::start_of(sources.read(&found).ok()?.id))
}

#[cfg(test)]
mod tests {
    use crate::testing::{GAME, Project, UMBRELLA};

    #[track_caller]
    fn check(changes: &str, environment: &str, expected: &[&str]) {
        let project =
            Project::new(&[GAME, UMBRELLA].concat()).edited(changes).in_environment(environment);
        let (path, offset) = project.cursor();
        assert_eq!(project.places(super::definition(&project.snapshot, &path, offset)), expected);
    }

    #[test]
    fn a_read_leads_to_the_layer_that_wins() {
        let template = "-- charts/lobby/cfg/a.tpl\n{{ with .Values.log }}{{ .le$0vel }}{{ end }}\n";
        check(template, "default", &["charts/lobby/values.yaml:2"]);
        check(template, "dev", &["values/dev/lobby.yaml:2"]);
    }

    #[test]
    fn a_shared_key_leads_to_each_chart_s_winner() {
        let global = "-- values/default/global.yaml\nlog:\n  le$0vel: warn\n";
        check(global, "default", &["charts/lobby/values.yaml:2", "values/default/global.yaml:2"]);
    }

    #[test]
    fn a_winner_leads_on_to_what_it_overrides() {
        check(
            "-- shop/values.yaml\nmain:\n  si$0ze: 2",
            "default",
            &["shop/values.yaml:2", "shop/charts/db/values.yaml:2"],
        );
    }

    #[test]
    fn a_deleted_key_leads_to_the_null() {
        let changes =
            "-- values/dev/lobby.yaml\nport: ~\n-- charts/lobby/cfg/a.tpl\n{{ .Values.po$0rt }}\n";
        check(changes, "dev", &["values/dev/lobby.yaml:1"]);
    }

    #[test]
    fn a_variable_leads_to_its_declaration_and_that_to_its_value() {
        let template = "-- charts/lobby/a.tpl\n{{ $p := 1 }}\n{{ if 1 }}{{ $p := .Values.port }}\n{{ $p }}{{ end }}\n{{ $p }}";
        check(
            &template.replace("{{ $p }}{{", "{{ $$0p }}{{"),
            "default",
            &["charts/lobby/a.tpl:2"],
        );
        check(
            &template.replace("end }}\n{{ $p", "end }}\n{{ $$0p"),
            "default",
            &["charts/lobby/a.tpl:1"],
        );
        check(
            &template.replace("$p := .", "$$0p := ."),
            "default",
            &["charts/lobby/values.yaml:3"],
        );
    }

    #[test]
    fn a_name_leads_to_the_define_that_wins_first() {
        let changes = "-- shop/templates/_h.tpl\n\n{{ define \"db.name\" }}mine{{ end }}\n-- shop/templates/b.yaml\n{{ template \"db.na$0me\" . }}";
        check(
            changes,
            "default",
            &["shop/templates/_h.tpl:2", "shop/charts/db/templates/_h.tpl:1"],
        );
        check(
            "-- charts/lobby/a.tpl\n{{ include \"kit.le$0vel\" . }}",
            "default",
            &["charts/kit/templates/_log.tpl:1"],
        );
    }

    #[test]
    fn a_path_leads_to_its_file() {
        check(
            "-- shop/files/a.ini\nx\n-- shop/templates/b.yaml\n{{ $.Files.Get \"files/a$0.ini\" }}",
            "default",
            &["shop/files/a.ini:1"],
        );
    }

    #[test]
    fn an_entry_and_a_dependency_lead_to_their_chart() {
        check(
            "-- values/default/deploy.yaml\nproc_desc:\n- {chart_name: ro$0bot, instance_type_id: 2}\n",
            "default",
            &["charts/robot/Chart.yaml:1"],
        );
        let chart = "-- charts/robot/Chart.yaml\nname: robot\nversion: 1.0.0\ndependencies: [{name: k$0it, repository: 'file://../kit'}]";
        check(chart, "default", &["charts/kit/Chart.yaml:1"]);
    }
}
