//! Go to definition: the line that wins.

use std::path::Path;

use chart::Resolved;
use chart::workspace::names_chart;
use values::{Span, ValuePath};

use crate::Snapshot;
use crate::explain::explain;
use crate::symbol::{Symbol, symbol_at};

/// One place for each distinct winner, since a shared layer or a loop can have several.
pub fn definition(snapshot: &Snapshot, path: &Path, offset: usize) -> Vec<Span> {
    let places: Vec<Span> = match symbol_at(snapshot, path, offset).ok().flatten() {
        Some(Symbol::Key { homes, .. }) => {
            homes.iter().filter_map(|home| winner(&home.resolved, &home.key)).collect()
        }
        Some(Symbol::Read(read)) => {
            read.keys(snapshot).iter().filter_map(|key| winner(&read.resolved, key)).collect()
        }
        Some(Symbol::Deploy { entry: Some(entry), uses, .. }) => {
            let charts = uses.iter().filter(|chosen| names_chart(&entry.chart_name, &chosen.chart));
            charts
                .filter_map(|chosen| {
                    Some(Span::start_of(
                        snapshot.sources.read(&chosen.chart.join("Chart.yaml")).ok()?.id,
                    ))
                })
                .collect()
        }
        _ => Vec::new(),
    };
    crate::show::distinct(places)
}

/// For a key that ends up unset, the line that removed it, or else the highest that tried to set it.
pub fn winner(resolved: &Resolved, key: &ValuePath) -> Option<Span> {
    let explanation = explain(resolved, key);
    Some(explanation.decisive().or(explanation.rows.first())?.node.origin.key)
}

#[cfg(test)]
mod tests {
    use crate::testing::{GAME, Project};

    #[track_caller]
    fn check(changes: &str, environment: &str, expected: &[&str]) {
        let project = Project::new(&[GAME, changes].concat()).in_environment(environment);
        let (path, offset) = project.cursor();
        let places = super::definition(&project.snapshot, &path, offset);
        assert_eq!(
            places.into_iter().map(|span| project.place(span)).collect::<Vec<_>>(),
            expected
        );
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
    fn a_deleted_key_leads_to_the_null() {
        let changes =
            "-- values/dev/lobby.yaml\nport: ~\n-- charts/lobby/cfg/a.tpl\n{{ .Values.po$0rt }}\n";
        check(changes, "dev", &["values/dev/lobby.yaml:1"]);
    }

    #[test]
    fn an_entry_leads_to_its_chart() {
        let deploy = "-- values/default/deploy.yaml\nproc_desc:\n- {chart_name: ro$0bot, instance_type_id: 2}\n";
        check(deploy, "default", &["charts/robot/Chart.yaml:1"]);
    }
}
