//! Keys in a group that lose to a layer which their author would expect to rank lower.

use chart::{Layer, LayerKind, Resolved};
use values::{Content, Node, Problem, Step, Value, ValuePath};

use super::{group_of, has_groups};
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};
use crate::show;

pub const CHECK: Check = Check { rules: &[&OVERRIDDEN, &INSTANCE_KEY], run };

pub const OVERRIDDEN: Rule = Rule {
    name: "overridden-group-key",
    severity: Severity::Warning,
    summary: "A key in `global.yaml` or a module loses to the chart's own `values.yaml`, or to a file \
        of an earlier group. It is a hint where both values are equal, or where a chart only adjusts \
        a module's default that other charts use.",
    example: "\
-- charts/lobby/values.yaml
log_level: debug
-- values/default/global.yaml
$0log_level: info",
    near_miss: ["default/global.yaml", "default/lobby.yaml"],
};

pub const INSTANCE_KEY: Rule = Rule {
    name: "instance-key-in-values",
    severity: Severity::Warning,
    summary: "A group sets a key such as `world_id` or `bus_addr`, which every instance takes from \
        `deploy.yaml` instead. It is a hint where a release still uses the value.",
    example: "-- values/default/lobby.yaml\n$0zone_id: 4",
    near_miss: ["zone_id", "zone_name"],
};

fn run(family: &Family) -> Vec<Finding> {
    family.in_each(|member| {
        let resolved = &member.resolved;
        let mut found = Vec::new();
        for layer in resolved.layers.iter().filter(|_| has_groups(member)) {
            if matches!(layer.kind, LayerKind::Global | LayerKind::Module)
                && resolved.is_active(layer)
            {
                found.extend(overridden(family, resolved, layer));
            }
            if matches!(
                layer.kind,
                LayerKind::Global | LayerKind::ServiceFile | LayerKind::ChartDefault
            ) {
                found.extend(instance_keys(family, member, layer));
            }
        }
        found
    })
}

fn overridden(family: &Family, resolved: &Resolved, layer: &Layer) -> Vec<Finding> {
    let group = group_of(family.sources, resolved, layer);
    // To override a layer from its own group or a later one is what groups are for.
    let is_rival = |other: &&Layer| match other.kind {
        LayerKind::ChartDefault => true,
        LayerKind::ServiceFile => group_of(family.sources, resolved, other) < group,
        LayerKind::Global => {
            layer.kind == LayerKind::Module && group_of(family.sources, resolved, other) < group
        }
        _ => false,
    };
    let rivals: Vec<&Layer> = resolved.layers.iter().filter(is_rival).collect();
    let is_module_default = layer.kind == LayerKind::Module && group == Some(0);
    let judge = |(key, node): (ValuePath, &Node)| {
        let is_switch = key.len() == 2 && key[1] == Step::key("enabled");
        // A null in a service file can remove the rival, and so uncover this key.
        if wins(resolved, &key, node) || (is_module_default && is_switch) {
            return None;
        }
        let (rival, winner) = rivals.iter().find_map(|rival| {
            Some((rival, rival.values.at(&key).filter(|winner| !winner.is_null())?))
        })?;
        let (by, rank) = match rival.kind {
            LayerKind::ChartDefault => ("the chart's own values.yaml", "a chart's defaults"),
            LayerKind::ServiceFile => ("an earlier group's service file", "service files"),
            _ => ("an earlier group's global.yaml", "global files"),
        };
        let own = if layer.kind == LayerKind::Global { "global.yaml" } else { "modules" };
        let problem = Problem::at(node.origin.key, format!("`{key}` is overridden by {by}"))
            .related(winner.origin.key, "this ranks higher")
            .note(format!("{rank} rank above {own}, whatever the order of the groups"))
            .help("set it in this group's service file for the chart, or remove the other key");
        let is_harmless = as_written(node) == as_written(winner)
            || (is_module_default
                && family.members.iter().any(|other| wins(&other.resolved, &key, node)));
        let severity = if is_harmless { Severity::Hint } else { Severity::Warning };
        Some(OVERRIDDEN.found(problem).at_most(severity))
    };
    let mut settings = Vec::new();
    collect_settings(&layer.values, layer.mount.clone(), &mut settings);
    settings.into_iter().filter_map(judge).collect()
}

fn wins(resolved: &Resolved, key: &ValuePath, node: &Node) -> bool {
    resolved.values.at(key).is_some_and(|value| value.origin == node.origin)
}

/// The same for equal values, though a chart and a group read numbers as different types.
fn as_written(node: &Node) -> String {
    let mut node = node.clone();
    node.make_numbers_floats();
    show::as_yaml(&Value::thaw(&node, None))
}

/// The scalars and lists, which win or lose whole.
fn collect_settings<'n>(node: &'n Node, key: ValuePath, found: &mut Vec<(ValuePath, &'n Node)>) {
    match &node.content {
        Content::Null => {}
        Content::Map(_) => node
            .children()
            .for_each(|(step, child)| collect_settings(child, key.child(step), found)),
        _ => found.push((key, node)),
    }
}

fn instance_keys(family: &Family, member: &Member, layer: &Layer) -> Vec<Finding> {
    let own = member.resolved.layers.iter().filter(|own| own.kind == LayerKind::Instance);
    let judge = |(key, given): &(values::Text, Node)| {
        let node = layer.values.get(key).filter(|node| !node.is_null())?;
        let printed = |node| template::print::to_text(&Value::thaw(node, None)).ok();
        // Unlike the instance's id, the type's is the same for all instances of an entry.
        if key == "type_id" && printed(node) == printed(given) {
            return None;
        }
        // Releases get no such keys, and in a chart's own values they show what it expects.
        let serves_a_release = family.members.iter().any(|other| {
            other.resolved.target.instance().is_none()
                && !other.resolved.mounts_of(layer.file()).is_empty()
        });
        let severity = match (layer.kind, serves_a_release) {
            (LayerKind::ChartDefault, true) => return None,
            (LayerKind::ChartDefault, false) | (_, true) => Severity::Hint,
            _ => Severity::Warning,
        };
        let problem = Problem::at(
            node.origin.key,
            format!("instances take `{key}` from deploy.yaml instead"),
        )
        .related(given.origin.key, "it comes from here")
        .help("change deploy.yaml to change it for instances");
        Some(INSTANCE_KEY.found(problem).at_most(severity))
    };
    own.flat_map(|own| own.values.entries()).filter_map(judge).collect()
}
