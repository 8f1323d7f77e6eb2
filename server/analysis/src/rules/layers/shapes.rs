//! Maps and lists that do not merge in the way that they seem to.

use chart::{Layer, LayerKind};
use values::{Node, Problem, Text, ValuePath};

use super::own::{self, OwnLayer};
use crate::rules::{Check, Family, Finding, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&CLASH, &EMPTY_MAP, &LIST], run };

pub const CLASH: Rule = Rule {
    name: "map-type-clash",
    severity: Severity::Warning,
    summary: "One layer has a map where another has something else. They cannot merge, so the \
        lower value is lost whole.",
    example: "-- app/values.yaml\nimage: {name: web, tag: stable}\n\
        -- app/values-prod.yaml\n$0image: web:edge",
    near_miss: ["web:edge", "{tag: edge}"],
};

pub const EMPTY_MAP: Rule = Rule {
    name: "empty-map-clears-nothing",
    severity: Severity::Warning,
    summary: "Maps merge, so `{}` leaves every key of the lower layers in place.",
    example: "-- app/values.yaml\nlimits: {memory: 1Gi}\n-- app/values-prod.yaml\n$0limits: {}",
    near_miss: ["{}", "null"],
};

pub const LIST: Rule = Rule {
    name: "list-replaced",
    severity: Severity::Hint,
    summary: "Lists never merge, not even by their items' names. The lower list's items are lost.",
    example: "-- app/values.yaml\nenv: [{name: ZONE, value: eu}]\n\
        -- app/values-prod.yaml\n$0env: [{name: MODE, value: fast}]",
    near_miss: ["MODE", "ZONE"],
};

fn run(family: &Family) -> Vec<Finding> {
    family.in_each(|member| {
        let of_layer = |own: OwnLayer| own.in_merged_keys(|key, node| compare(&own, key, node));
        own::layers(family.sources, member).into_iter().flat_map(of_layer).collect()
    })
}

fn compare(own: &OwnLayer, key: &ValuePath, node: &Node) -> Option<Finding> {
    let resolved = &own.member.resolved;
    let (layer, lower) = own.lower(key).find(|(layer, _)| resolved.is_active(layer))?;
    if node.is_null() || own::is_empty(lower) || is_matter_of_groups(own, layer, key) {
        return None;
    }
    let problem = |message: String, label: &str| {
        Problem::at(node.origin.key, message).related(lower.origin.key, label)
    };
    if node.is_map() != lower.is_map() {
        let (new, old) = (node.described(), lower.described());
        let problem = problem(format!("`{key}` is {new} here, and replaces {old}"), "this is lost")
            .help(format!("write it as {old}, unless the templates take both"));
        let switches_off = own::is_empty(node) || node.as_bool() == Some(false);
        return Some(CLASH.found(problem).at_most(unless_deliberate(switches_off)));
    }
    if node.is_map() && own::is_empty(node) && !own::is_empty(resolved.values.at(key)?) {
        let problem = problem(format!("`{{}}` does not clear `{key}`"), "these keys stay")
            .help("write `null` to remove the map, or remove the line to keep it");
        let is_placeholder = own.layer.kind == LayerKind::ChartDefault;
        return Some(EMPTY_MAP.found(problem).at_most(unless_deliberate(is_placeholder)));
    }
    let (kept, before) = (item_names(node)?, item_names(lower)?);
    (!kept.is_empty() && before.iter().any(|name| !kept.contains(name))).then(|| {
        let message = format!("this list replaces the lower `{key}`, and leaves out some items");
        LIST.found(problem(message, "this list is lost").help("repeat the items that should stay"))
    })
}

/// The rules for groups report a chart default over a group's key, and a value in a module's place.
fn is_matter_of_groups(own: &OwnLayer, lower: &Layer, key: &ValuePath) -> bool {
    (own.layer.kind == LayerKind::ChartDefault && lower.kind != LayerKind::SubchartDefault)
        || lower.mount == *key
}

fn unless_deliberate(may_be_deliberate: bool) -> Severity {
    if may_be_deliberate { Severity::Hint } else { Severity::Error }
}

fn item_names(list: &Node) -> Option<Vec<&Text>> {
    list.as_list()?.iter().map(|item| item.get("name")?.as_text()).collect()
}
