//! `--set` flags that atdtool's commands accept, but that likely do not do what was meant.

use std::path::{Path, PathBuf};

use values::contest::contenders;
use values::{Node, Problem, Result, Step, ValuePath};

use super::{Deploy, merge_values, read_set};
use crate::{Overrides, Sources};

const GLOBAL: &str = "global";

pub fn for_template(sources: &Sources, deploy: &Deploy, flags: &Overrides) -> Result<Vec<Problem>> {
    let given = read_set(sources, flags)?;
    let charts = || deploy.entries.iter().map(|entry| entry.chart_name.as_str());
    let mut notes = Vec::new();
    for (prefix, section) in given.entries() {
        let is_chart = charts().any(|chart| *prefix == chart);
        if !section.is_map() || !(is_chart || prefix == GLOBAL) {
            let help = match template::closest(&prefix.lossy(), charts().chain([GLOBAL])) {
                Some(likely) if section.is_map() => format!("did you mean `{likely}`?"),
                _ => "start the key with `global.` or with a `chart_name` of deploy.yaml".into(),
            };
            notes.push(Problem::new(format!("`--set {prefix}` reaches no chart")).help(help));
        } else if is_chart && prefix != GLOBAL {
            let is_replaced = |key| given.get(GLOBAL).is_some_and(|all| all.get(key).is_some());
            let replaced = section.entries().iter().filter(|(key, _)| is_replaced(key));
            notes.extend(replaced.map(|(key, _)| {
                Problem::new(format!("`--set global.{key}` replaces all of `--set {prefix}.{key}`"))
                    .help("use one of the two prefixes for this key")
            }));
        }
    }
    let sets_zone = given.get(GLOBAL).is_some_and(|all| all.get("zone_id").is_some());
    let zoneless = deploy.entries.iter().filter(|entry| sets_zone && entry.count > 0);
    notes.extend(zoneless.filter_map(|entry| entry.world_instance).map(|span| {
        Problem::at(
            span,
            "`--set global.zone_id` also reaches this world instance, whose address keeps zone 0",
        )
    }));
    note_surprises(&given, &ValuePath::default(), flags, &mut notes);
    Ok(notes)
}

pub fn for_merge_values(
    sources: &Sources,
    chart: &Path,
    groups: &[PathBuf],
    flags: &Overrides,
) -> Result<Vec<Problem>> {
    let (given, mut notes) = (read_set(sources, flags)?, Vec::new());
    let folder = chart.file_name().unwrap_or_default().to_string_lossy();
    for prefix in [GLOBAL, &folder] {
        let Some(section) = given.get(prefix) else { continue };
        let below = merge_values(sources, chart, groups, &Overrides::default())?;
        let has = |keys: &[&[u8]]| !contenders(&below, &ValuePath::of_keys(keys)).is_empty();
        // Helm's own `global` is a map like any other, so only a key of the top level is suspect.
        let misplaced = section.entries().iter().filter(|(key, _)| {
            !has(&[prefix.as_bytes(), key]) && (has(&[key]) || !has(&[prefix.as_bytes()]))
        });
        notes.extend(misplaced.map(|(key, _)| {
            Problem::new(format!("`merge-values` keeps the prefix of `--set {prefix}.{key}`"))
                .help(format!("write `--set {key}` for the top-level key"))
        }));
    }
    note_surprises(&given, &ValuePath::default(), flags, &mut notes);
    Ok(notes)
}

/// Where the syntax of `--set` differs from YAML's.
fn note_surprises(node: &Node, key: &ValuePath, flags: &Overrides, notes: &mut Vec<Problem>) {
    let is_written =
        |after: &str| flags.flags.iter().any(|(_, text)| text.contains(&format!("{key}{after}")));
    let is_fraction = |text: &str| text.contains('.') && text.parse::<f64>().is_ok();
    let surprise = if node.as_text().is_some_and(|text| is_fraction(&text.lossy())) {
        Some("gives text, since only whole numbers are read as numbers")
    } else if node.as_list().is_some() && is_written("={}") {
        Some("gives a list of one empty string, not an empty list or map")
    } else if node.as_list().is_some()
        && is_written("[")
        && !key.iter().any(|step| matches!(step, Step::Index(_)))
    {
        Some("replaces the whole list, not only the elements that it names")
    } else {
        None
    };
    notes.extend(surprise.map(|surprise| Problem::new(format!("`--set {key}` {surprise}"))));
    for (step, child) in node.children() {
        note_surprises(child, &key.child(step), flags, notes);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use values::formats::set::Flag;

    use super::*;
    use crate::sources::{Change, NoDisk};

    /// The notes of `template`, and those of `merge-values`.
    fn notes(set: &str) -> [Vec<String>; 2] {
        let files = [
            ("lobby/Chart.yaml", "{apiVersion: v2, name: lobby, version: 1.0.0}"),
            ("lobby/values.yaml", "{port: 1, global: {region: eu}}"),
            (
                "group/deploy.yaml",
                "proc_desc: [{chart_name: lobby, instance_type_id: 1, instance_count: 1, world_instance: true}]",
            ),
        ];
        let empty = Sources::new(Arc::new(NoDisk), std::env::temp_dir());
        let sources = empty
            .updated(files.map(|(name, text)| Change::Edited(empty.absolute(name), text.into())));
        let groups = [sources.absolute("group")];
        let flags = Overrides { flags: vec![(Flag::Typed, set.into())], ..Overrides::default() };
        let deploy = Deploy::find(&sources, &groups).unwrap().unwrap();
        [
            for_template(&sources, &deploy, &flags),
            for_merge_values(&sources, &sources.absolute("lobby"), &groups, &flags),
        ]
        .map(|notes| notes.unwrap().iter().map(ToString::to_string).collect())
    }

    #[test]
    fn each_command_notes_the_spelling_of_the_other() {
        assert_eq!(notes("port=2"), [vec!["`--set port` reaches no chart"], vec![]]);
        assert_eq!(
            notes("global.port=2"),
            [vec![], vec!["`merge-values` keeps the prefix of `--set global.port`"]]
        );
        assert_eq!(notes("global.region=us").concat(), [""; 0]);
    }

    #[test]
    fn global_keys_reach_further_than_they_seem_to() {
        assert_eq!(
            notes("global.db.x=1,lobby.db.y=2,global.zone_id=3")[0],
            [
                "`--set global.db` replaces all of `--set lobby.db`",
                "`--set global.zone_id` also reaches this world instance, whose address keeps zone 0"
            ]
        );
    }

    #[test]
    fn set_is_not_yaml() {
        assert_eq!(
            notes("a=1.5,b={},c[1]=x,d={x,y},e=1.2.3")[1],
            [
                "`--set a` gives text, since only whole numbers are read as numbers",
                "`--set b` gives a list of one empty string, not an empty list or map",
                "`--set c` replaces the whole list, not only the elements that it names"
            ]
        );
    }
}
