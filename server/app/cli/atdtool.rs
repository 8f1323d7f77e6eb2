//! `merge-values` and `template`: atdtool's two commands, with its flags and its bytes.

use std::collections::BTreeMap;
use std::path::{Component, PathBuf};
use std::sync::Arc;

use chart::groups::{Deploy, Instance, PrefixedSet, set_notes};
use chart::render::{Observer, Output};
use chart::sources::normalize;
use chart::{Environment, Options, Overrides, Sources, Target, TargetKind};
use rayon::prelude::*;
use values::formats::set::Flag;
use values::formats::yaml;
use values::{Draft, Problem, Value};

use super::arguments::{self, MergeValues, Template};
use super::selection::in_target;
use super::{Failure, Outcome, report, terminal};
use crate::disk::{write_file, write_files};

pub fn merge_values(sources: &Sources, arguments: &MergeValues) -> Outcome {
    let Some(output) = arguments.output.as_deref().filter(|output| !output.is_empty()) else {
        let help = format!(
            "`-o -` prints it, and `-o {}` replaces the chart's own values.yaml",
            arguments.chart.display()
        );
        return Err(Failure::Usage(Problem::new("say where the merged file goes").help(help)));
    };
    let groups = arguments::groups(sources, &arguments.values);
    let (chart, flags) = (sources.absolute(&arguments.chart), set_flags(&arguments.set));
    let merged = chart::groups::merge_values(sources, &chart, &groups, &flags)?;
    report::notes(sources, &set_notes::for_merge_values(sources, &chart, &groups, &flags)?);
    let mut draft = Draft::default();
    yaml::write(&Value::thaw(&merged, None), &mut draft)?;
    if output == "-" {
        return terminal::print(draft.bytes);
    }
    let name = output.rsplit(std::path::is_separator).next().unwrap_or(output);
    let path = sources.absolute(output);
    let is_folder = !name.contains('.') || name.ends_with('.') || sources.is_folder(&path);
    Ok(write_file(&if is_folder { path.join("values.yaml") } else { path }, &draft.bytes)?)
}

pub fn template(sources: &Sources, arguments: &Template) -> Outcome {
    let groups = arguments::groups(sources, &arguments.values);
    let missing = || {
        Problem::new("none of the groups has a deploy.yaml")
            .help("name the groups with `-p values/default,values/dev`")
    };
    let mut deploy = Arc::unwrap_or_clone(Deploy::find(sources, &groups)?.ok_or_else(missing)?);
    let flags = set_flags(&arguments.set);
    let prefixed_set = Some(PrefixedSet::apply(sources, &flags, &mut deploy)?);
    report::notes(sources, &set_notes::for_template(sources, &deploy, &flags)?);
    let options = Options { prefixed_set, ..Options::default() };
    let environment = Arc::new(Environment::of_groups(groups));
    let target = |instance: Instance| Target {
        chart: sources
            .absolute(arguments.root.join(instance.entry.chart_name.trim_start_matches('/'))),
        label: instance.entry.chart_name.clone(),
        environment: environment.clone(),
        kind: TargetKind::Instance(instance),
    };
    let targets: Vec<Target> = Arc::new(deploy).instances().map(target).collect();

    let render = |target: &Target| {
        let resolved = chart::resolve(sources, target, &options)?;
        let rendered = chart::render(sources, &resolved, &options, &mut Observer::default());
        Ok((resolved.tree.chart, rendered))
    };
    let (mut problems, mut charts, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
    for (target, outcome) in
        targets.iter().zip(targets.par_iter().map(render).collect::<Vec<values::Result<_>>>())
    {
        let errors = outcome.map_or_else(
            |problem| vec![problem],
            |(chart, rendered)| {
                charts.push(chart);
                outputs.extend(rendered.outputs.into_iter().map(|output| (target, output)));
                rendered.errors
            },
        );
        problems.extend(errors.into_iter().map(|problem| in_target(problem, target)));
    }
    charts.dedup_by(|a, b| a.path == b.path);
    report::notes(
        sources,
        charts.iter().flat_map(chart::Chart::with_subcharts).flat_map(|chart| chart.notes()),
    );
    if !problems.is_empty() {
        return Err(Failure::Problems(problems));
    }
    write_files(&arguments.output, &files(&outputs)?)?;
    let created = |target: &Target| {
        Some(format!(
            "create('{}', '{}') configuration success\n",
            terminal::harmless(&target.label),
            target.instance()?.address()
        ))
    };
    terminal::print(targets.iter().filter_map(created).collect::<String>())
}

/// Checks that every output stays in the output folder, and that no two disagree about a file.
fn files<'o>(outputs: &'o [(&Target, Output)]) -> values::Result<BTreeMap<PathBuf, &'o [u8]>> {
    let mut writers: BTreeMap<PathBuf, &(&Target, Output)> = BTreeMap::new();
    for writer @ (target, output) in outputs {
        let entry = |target: &Target| {
            target.instance().expect("only instances are written").entry.chart_name_span
        };
        let path = normalize(output.path.trim_start_matches('/').as_ref());
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            let problem = Problem::at(
                entry(target),
                format!("{} would be written outside the output folder", output.path),
            );
            return Err(in_target(
                problem.help("look for `..` in `chart_name` or `bus_addr`"),
                target,
            ));
        }
        if let Some((other, _)) =
            writers.insert(path, writer).filter(|(_, other)| other.text != output.text)
        {
            let message = format!(
                "{} and {} would write different contents to {}",
                other.name(),
                target.name(),
                output.path
            );
            return Err(Problem::at(entry(target), message)
                .help("give each instance an address of its own, and do not set `bus_addr`"));
        }
    }
    Ok(writers.into_iter().map(|(path, (_, output))| (path, output.text.as_bytes())).collect())
}

fn set_flags(texts: &[String]) -> Overrides {
    Overrides {
        flags: texts.iter().map(|text| (Flag::Typed, text.clone())).collect(),
        ..Overrides::default()
    }
}
