//! Modules that stay off, or that do not land where their author expects.

use std::collections::HashSet;

use chart::groups::{Module, Switch};
use chart::sources::Storage;
use chart::{Layer, LayerKind, Sources};
use values::{Content, FileId, Node, Problem, Route, Span, Step, Text, ValuePath};

use super::group_of;
use crate::edit::Edit;
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};

pub const CHECK: Check =
    Check { rules: &[&BAD_SWITCH, &NEVER_ON, &SETTINGS_WHILE_OFF, &WRAPPED, &NAMESAKE], run };

pub const BAD_SWITCH: Rule = Rule {
    name: "invalid-module-switch",
    severity: Severity::Warning,
    summary: "Only a boolean `enabled` turns a module on or off. Text, a number, or `cache: true` in \
        place of `cache: {enabled: true}` does not.",
    example: "-- values/default/modules/cache.yaml\n$0enabled: \"true\"",
    near_miss: ["\"true\"", "true"],
};

pub const NEVER_ON: Rule = Rule {
    name: "module-never-enabled",
    severity: Severity::Warning,
    summary: "A module is off for every chart in every environment. It is a hint where an \
        `enabled: false` says so.",
    example: "-- values/default/modules/cache.yaml\n$0size: 64",
    near_miss: ["size: 64", "enabled: true"],
};

pub const SETTINGS_WHILE_OFF: Rule = Rule {
    name: "settings-for-disabled-module",
    severity: Severity::Warning,
    summary: "A file has settings for a module that is off wherever that file applies.",
    example: "\
-- values/default/modules/cache.yaml
enabled: false
-- values/default/lobby.yaml
$0cache: {size: 128}",
    near_miss: ["size: 128", "size: 128, enabled: true"],
};

pub const WRAPPED: Rule = Rule {
    name: "module-wrapped-in-its-name",
    severity: Severity::Warning,
    summary: "A module's file already lands under the module's name, so repeating that name nests \
        its keys twice.",
    example: "-- values/default/modules/cache.yaml\n$0cache: {enabled: true}",
    near_miss: ["cache: {enabled: true}", "enabled: true"],
};

pub const NAMESAKE: Rule = Rule {
    name: "namesake-modules",
    severity: Severity::Info,
    summary: "Two files of one group merge into one module, because subfolders of `modules/` are no \
        part of a module's name.",
    example: "\
-- values/default/modules/eu/cache.yaml
enabled: true
-- values/default/modules/us/cache.yaml
$0enabled: true",
    near_miss: ["us/cache", "us/queue"],
};

/// Each module that is on for some target, with each file that this target reads.
type OnWith<'f> = HashSet<(&'f Text, FileId)>;

fn run(family: &Family) -> Vec<Finding> {
    let mut on_with = OnWith::new();
    for Member { resolved, .. } in &family.members {
        for module in resolved.modules.iter().filter(|module| module.is_on) {
            on_with.extend(resolved.layers.iter().map(|layer| (&module.name, layer.file())));
        }
    }
    let of_member = |member: &Member| {
        let modules = member.resolved.modules.iter();
        modules.flat_map(|module| of_module(family, member, module, &on_with)).collect()
    };
    // All of these lie in the files themselves, whichever target reads them.
    family.in_each(of_member).into_iter().map(|found| Finding { target: None, ..found }).collect()
}

fn of_module(family: &Family, member: &Member, module: &Module, on_with: &OnWith) -> Vec<Finding> {
    let (resolved, name) = (&member.resolved, &module.name);
    let key = ValuePath::of_keys([name]);
    let sections: Vec<(&Layer, &Node)> = resolved
        .layers
        .iter()
        .filter_map(|layer| Some((layer, layer.values.at(key.strip_prefix(&layer.mount[..])?)?)))
        .collect();
    let files: Vec<&Layer> = sections
        .iter()
        .filter_map(|(layer, _)| (layer.kind == LayerKind::Module).then_some(*layer))
        .collect();
    let Some(lowest) = files.last() else { return Vec::new() };

    let switches = sections.iter().filter_map(|(_, node)| bad_switch(family.sources, name, node));
    let mut found: Vec<Finding> = switches
        .chain(files.iter().filter_map(|file| wrapped(family, member, name, file)))
        .collect();
    // Those say why the module is off, and a target that does not load may be the one to turn it on.
    if found.is_empty() && !module.is_on && family.failures.is_empty() {
        let is_never_on = |layer: &Layer| !on_with.contains(&(name, layer.file()));
        if is_never_on(lowest) {
            found.push(never_on(module, lowest));
        }
        let above = sections.iter().filter(|(layer, _)| layer.file() != lowest.file());
        found.extend(
            above
                .filter(|(layer, _)| is_never_on(layer))
                .filter_map(|(layer, section)| settings_while_off(module, layer, section)),
        );
    }
    let group = |layer| group_of(family.sources, resolved, layer);
    let namesakes = files
        .windows(2)
        .filter(|pair| pair[0].file() != pair[1].file() && group(pair[0]) == group(pair[1]));
    found.extend(namesakes.map(|pair| {
        let message = format!("this file merges with another one into the module `{name}`");
        NAMESAKE.found(
            Problem::at(Span::start_of(pair[0].file()), message)
                .related(Span::start_of(pair[1].file()), "this one ranks lower")
                .help("rename one of them, if they are meant to be two modules"),
        )
    }));
    found
}

/// Points to what keeps the module off.
pub fn with_switch(problem: Problem, module: &Module) -> Problem {
    match &module.switch {
        Switch::Above(origin) | Switch::Own(origin) => {
            problem.related(origin.key, "this turns the module off")
        }
        Switch::Missing(_) => problem.note("a module is off unless its `enabled` is true"),
    }
}

fn bad_switch(sources: &Sources, name: &Text, section: &Node) -> Option<Finding> {
    let (node, message, replacement) = match section.as_bool() {
        Some(flag) => (
            section,
            format!("a boolean at `{name}` takes the module's place instead of switching it"),
            Some(format!("{{enabled: {flag}}}")),
        ),
        None => {
            let node = section.get("enabled")?;
            let meant = match &node.content {
                Content::Null | Content::Bool(_) => return None,
                Content::Str(text) => text.lossy().to_lowercase().parse::<bool>().ok(),
                _ => None,
            };
            let message = format!(
                "`{name}.enabled` is {}, so it does not switch the module",
                node.described()
            );
            (node, message, meant.map(|flag| flag.to_string()))
        }
    };
    let help = format!("write `{}`", replacement.as_deref().unwrap_or("true` or `false"));
    let finding = BAD_SWITCH.found(Problem::at(node.origin.key, message).help(help));
    // Behind an alias the value is shared with other keys.
    let file = sources
        .file(node.origin.file())
        .filter(|file| file.storage == Storage::Disk && node.origin.route == Route::Direct);
    Some(match replacement.zip(file) {
        Some((text, file)) => finding.fixed_by(
            format!("Write `{text}`"),
            vec![Edit { path: file.path.clone(), range: node.origin.value_span().range(), text }],
        ),
        None => finding,
    })
}

fn wrapped(family: &Family, member: &Member, name: &Text, file: &Layer) -> Option<Finding> {
    let inner = file.values.get(name).filter(|inner| inner.is_map())?;
    let twice = file.mount.child(Step::Key(name.clone()));
    let is_read = || family.flow(member).spelled().any(|(_, key)| key.starts_with(&twice));
    let message = format!("these keys land under `{twice}`");
    (file.values.entries().len() == 1 && !is_read()).then(|| {
        WRAPPED
            .found(Problem::at(inner.origin.key, message).help("move them to the top of the file"))
    })
}

fn never_on(module: &Module, file: &Layer) -> Finding {
    let name = &module.name;
    let switch = file.values.get("enabled");
    let place = switch.map_or(Span::start_of(file.file()), |switch| switch.origin.key);
    let problem = Problem::at(place, format!("nothing turns the module `{name}` on"))
        .help(format!("set `enabled: true` here, or `{name}.enabled` for the charts that need it"));
    let is_deliberate = !matches!(module.switch, Switch::Missing(_));
    NEVER_ON.found(problem).at_most(if is_deliberate { Severity::Hint } else { Severity::Warning })
}

fn settings_while_off(module: &Module, layer: &Layer, section: &Node) -> Option<Finding> {
    let (_, first) = section.entries().first().filter(|_| section.get("enabled").is_none())?;
    let place = if layer.kind == LayerKind::Module { first.origin.key } else { section.origin.key };
    let problem =
        Problem::at(place, format!("the module `{}` is off wherever this applies", module.name))
            .help("add `enabled: true` beside these settings");
    // A chart may keep settings ready for whoever turns the module on.
    let severity =
        if layer.kind == LayerKind::ChartDefault { Severity::Hint } else { Severity::Warning };
    Some(SETTINGS_WHILE_OFF.found(with_switch(problem, module)).at_most(severity))
}
