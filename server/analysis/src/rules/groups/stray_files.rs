//! Files in a group that are never read, because of their name or their place.

use std::path::{Path, PathBuf};

use chart::groups::{DEPLOY_YAML, NAMING_KEYS, all_below, is_link, service_name};
use chart::{Chart, LayerKind, Loading, LocalDependencies, Sources};
use values::{Dialect, Problem, Span};

use super::{checked_stacks, has_groups, start_of};
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};
use crate::show;

pub const CHECK: Check = Check { rules: &[&UNREAD, &MISPLACED, &LINKED, &NAME_OUTSIDE], run };

pub const UNREAD: Rule = Rule {
    name: "unread-service-file",
    severity: Severity::Warning,
    summary: "No chart reads a service file. A chart reads the one named after its `type_name`, else \
        its `func_name`, else the `name` in `Chart.yaml`.",
    example: "\
-- charts/lobby/values.yaml
type_name: hall
-- values/default/lobby.yaml
$0port: 7000",
    near_miss: ["default/lobby.yaml", "default/hall.yaml"],
};

pub const MISPLACED: Rule = Rule {
    name: "misplaced-group-file",
    severity: Severity::Warning,
    summary: "A group's file is skipped because it ends in `.yml`, or because it is a global or \
        service file in a subfolder, or a module in a folder that is not quite named `modules`.",
    example: "-- values/default/lobby.yml\n$0port: 7000",
    near_miss: ["lobby.yml", "lobby.yaml"],
};

pub const LINKED: Rule = Rule {
    name: "linked-group-folder",
    severity: Severity::Warning,
    summary: "The search for modules and `deploy.yaml` enters no symbolic link to a folder, so the \
        files behind one are skipped.",
    example: "\
-- shared/README
-- values/default/modules -> ../../shared
-- values/default/modules/cache.yaml
$0enabled: true",
    near_miss: ["modules -> ", "notes -> "],
};

pub const NAME_OUTSIDE: Rule = Rule {
    name: "service-name-outside-chart",
    severity: Severity::Warning,
    summary: "`type_name` or `func_name` is set in a group, where it does not choose the service \
        file. It is a hint unless a file of that name exists.",
    example: "\
-- values/default/lobby.yaml
$0type_name: hall
-- values/default/hall.yaml
port: 7000",
    near_miss: ["values/default/lobby.yaml", "charts/lobby/values.yaml"],
};

struct Service {
    /// Of its service files.
    name: String,
    /// Its folder's name and the one in `Chart.yaml`.
    chart_names: [String; 2],
    named_at: Span,
}

fn run(family: &Family) -> Vec<Finding> {
    let groups = show::distinct(checked_stacks(family).into_iter().flatten());
    if groups.is_empty() {
        return Vec::new();
    }
    let charts = show::distinct(family.charts.iter().chain(&family.workspace.charts));
    let services: Vec<_> = charts.iter().map(|chart| service(family.sources, chart)).collect();
    // A chart that does not load may be the one that reads a file.
    let knows_all = services.iter().all(Option::is_some);
    let services: Vec<Service> = services.into_iter().flatten().collect();
    let is_layer = |path: &Path| {
        family.environments.iter().any(|(_, environment)| {
            environment.files.iter().any(|file| file == path)
                || environment.config_file.as_deref() == Some(path)
        })
    };
    let in_a_group = |path: &Path| {
        let mut all = family.environments.iter().flat_map(|(_, environment)| &environment.groups);
        all.any(|group| path.parent() == Some(group))
    };
    let mut found = family.in_each(|member| names_outside(family.sources, member));
    for group in groups {
        found.extend(behind_links(family.sources, group));
        for path in all_below(family.sources, group).iter().filter(|path| !is_layer(path)) {
            let stem = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_known = stem == "global" || services.iter().any(|service| service.name == stem);
            let is_module = path.starts_with(group.join("modules"));
            let folder = path.parent().filter(|folder| folder.parent() == Some(group));
            let is_in_misspelt_modules = folder.and_then(Path::file_name).is_some_and(|name| {
                template::closest(&name.to_string_lossy(), ["modules"]).is_some()
            });
            let start = || start_of(family.sources, path);
            let skipped = |reason: &str, help: String| {
                let message = format!("this file is not read, because {reason}");
                Some(MISPLACED.found(Problem::at(start()?, message).help(help)))
            };
            found.extend(match path.extension().and_then(|extension| extension.to_str()) {
                Some("yml") if is_known || is_module || stem == "deploy" => {
                    skipped("its name ends in `.yml`", format!("rename it to {stem}.yaml"))
                }
                Some("yaml") if is_module || path.ends_with(DEPLOY_YAML) => None,
                Some("yaml") if is_in_misspelt_modules => skipped(
                    "its folder is not named `modules`",
                    format!("move it to {}", family.sources.display(&group.join("modules"))),
                ),
                Some("yaml") if is_known && !in_a_group(path) => skipped(
                    "it lies in a subfolder of its group",
                    format!("move it to {}", family.sources.display(group)),
                ),
                Some("yaml") if !is_known && knows_all && in_a_group(path) => {
                    start().map(|start| unread(start, &stem, &services))
                }
                _ => None,
            });
        }
    }
    found
}

fn service(sources: &Sources, folder: &Path) -> Option<Service> {
    let loading =
        Loading { dialect: Dialect::ATDTOOL, local_dependencies: LocalDependencies::Always };
    let chart = Chart::load(sources, folder, loading).ok()?;
    let defaults = chart.values(sources).ok()?;
    let key = NAMING_KEYS.into_iter().find_map(|key| defaults.get(key));
    Some(Service {
        name: service_name(sources, &chart).ok()?,
        chart_names: [folder.file_name()?.to_string_lossy().into(), chart.metadata.name.clone()],
        named_at: key.map_or(chart.metadata.span("name"), |node| node.origin.key),
    })
}

fn unread(start: Span, stem: &str, services: &[Service]) -> Finding {
    let problem = Problem::at(start, format!("no chart reads {stem}.yaml"));
    let namesake =
        services.iter().find(|service| service.chart_names.iter().any(|name| name == stem));
    let names = services.iter().map(|service| service.name.as_str()).chain(["global", "deploy"]);
    match (namesake, template::closest(stem, names)) {
        (Some(Service { name, named_at, .. }), _) => UNREAD.found(
            problem
                .related(*named_at, format!("this makes the chart read {name}.yaml"))
                .help(format!("rename the file to {name}.yaml")),
        ),
        (None, Some(likely)) => UNREAD.found(problem.help(format!("did you mean {likely}.yaml?"))),
        // Its chart may be kept elsewhere.
        (None, None) => UNREAD
            .found(problem.help("name it after a chart's `type_name`, or move it to modules/"))
            .at_most(Severity::Info),
    }
}

fn behind_links(sources: &Sources, group: &Path) -> Vec<Finding> {
    let inner = all_below(sources, group).into_iter().filter(|path| sources.is_folder(path));
    let links = inner.chain(is_link(sources, group).then(|| group.into()));
    let modules = group.join("modules");
    let skipped = |link: PathBuf| {
        let is_wanted = |path: &PathBuf| {
            path.ends_with(DEPLOY_YAML)
                || (link.starts_with(&modules) && path.extension().is_some_and(|end| end == "yaml"))
        };
        let shown = sources.display(&link);
        let report = |path: PathBuf| {
            let message = format!("this file is skipped, because {shown} is a symbolic link");
            let problem = Problem::at(start_of(sources, &path)?, message);
            Some(LINKED.found(problem.help("make it a real folder, and link the files in it")))
        };
        all_below(sources, &link)
            .into_iter()
            .filter(is_wanted)
            .filter_map(report)
            .collect::<Vec<_>>()
    };
    links.flat_map(skipped).collect()
}

fn names_outside(sources: &Sources, member: &Member) -> Vec<Finding> {
    let resolved = &member.resolved;
    let name = has_groups(member).then(|| service_name(sources, &resolved.tree.chart));
    let Some(Ok(name)) = name else { return Vec::new() };
    let layers = resolved
        .layers
        .iter()
        .filter(|layer| matches!(layer.kind, LayerKind::ServiceFile | LayerKind::Global));
    let judge = |(layer, key): (&chart::Layer, &str)| {
        let node = layer.values.get(key)?;
        let wished = node.as_text().filter(|wished| **wished != name)?;
        let mut groups = resolved.target.environment.groups.iter();
        let exists = groups.any(|group| sources.is_file(&group.join(format!("{wished}.yaml"))));
        let problem =
            Problem::at(node.origin.key, format!("`{key}` does not choose the service file here"))
                .help("set it in the chart's own values.yaml");
        Some(NAME_OUTSIDE.found(problem).at_most(if exists {
            Severity::Warning
        } else {
            Severity::Hint
        }))
    };
    layers.flat_map(|layer| NAMING_KEYS.map(|key| (layer, key))).filter_map(judge).collect()
}
