//! `deploy.yaml` files that are replaced, incomplete, or give two processes one address.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use chart::groups::{Deploy, Instance, deploy_files};
use chart::{LayerKind, Sources};
use values::Problem;

use super::checked_stacks;
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};
use crate::show;

pub const CHECK: Check = Check { rules: &[&REPLACED, &INCOMPLETE, &COLLISION, &TOO_WIDE], run };

pub const REPLACED: Rule = Rule {
    name: "replaced-deploy-file",
    severity: Severity::Warning,
    summary: "The last `deploy.yaml` replaces all others whole, even from a subfolder such as `old/`. \
        Where a later group replaces it, this is a hint, or information if charts drop out.",
    example: "\
-- values/default/deploy.yaml
$0{world_id: 1, zone_id: 2, proc_desc: []}
-- values/default/old/deploy.yaml
{world_id: 1, zone_id: 1, proc_desc: []}",
    near_miss: ["old/deploy.yaml", "old/deploy.yaml.bak"],
};

pub const INCOMPLETE: Rule = Rule {
    name: "incomplete-deploy-file",
    severity: Severity::Warning,
    summary: "`deploy.yaml` leaves out an id, its processes or a count. That counts as zero, and is \
        never taken from an earlier file.",
    example: "\
-- values/default/deploy.yaml
world_id: 1
zone_id: 1
proc_desc:
$0  - {chart_name: lobby, instance_type_id: 11}",
    near_miss: ["11}", "11, instance_count: 1}"],
};

pub const COLLISION: Rule = Rule {
    name: "colliding-addresses",
    severity: Severity::Warning,
    summary: "Two instances get one address, from overlapping entries or from a `bus_addr` that is set \
        for all of them. Instances of one chart then overwrite each other's files.",
    example: "\
-- values/default/deploy.yaml
world_id: 1
zone_id: 1
proc_desc:
  - {chart_name: lobby, instance_type_id: 11, instance_count: 2, start_instance_id: 1}
$0  - {chart_name: lobby, instance_type_id: 11, instance_count: 1, start_instance_id: 2}",
    near_miss: ["start_instance_id: 2", "start_instance_id: 3"],
};

pub const TOO_WIDE: Rule = Rule {
    name: "id-too-wide",
    severity: Severity::Warning,
    summary: "In the older dialect of `deploy.yaml`, an id needs more bits than `bus_addr_template` \
        gives it, so `uniq_id` no longer tells the instance from others.",
    example: "\
-- values/default/deploy.yaml
world_id: 1
$0zone_id: 256
proc_desc:
  - {chart_name: lobby, instance_type_id: 11, num: 1, start_ins_id: 1}",
    near_miss: ["256", "255"],
};

fn run(family: &Family) -> Vec<Finding> {
    let sources = family.sources;
    let mut found = family.in_each(|member| fixed_address(member).into_iter().collect());
    for groups in checked_stacks(family) {
        let Ok(Some(winner)) = Deploy::find(sources, groups) else { continue };
        let mut files = deploy_files(sources, groups).unwrap_or_default();
        let Some(last) = files.pop() else { continue };
        let mut earlier = Vec::new();
        for path in files {
            let deploy = sources.read(&path).and_then(|file| Deploy::read(&file)).ok().flatten();
            let Some(deploy) = deploy.filter(|deploy| deploy.start != winner.start) else {
                continue;
            };
            let holds_both = |group: &PathBuf| path.starts_with(group) && last.starts_with(group);
            found.push(replaced(sources, &deploy, &winner, groups.iter().any(holds_both)));
            earlier.push(deploy);
        }
        let firsts: Vec<Instance> =
            winner.entries.iter().filter_map(|entry| winner.instances_of(entry).next()).collect();
        found.extend(incomplete(&winner, &earlier));
        found.extend(too_wide(&winner, &firsts));
        found.extend(collisions(firsts));
    }
    found
}

fn replaced(sources: &Sources, loser: &Deploy, winner: &Deploy, in_one_group: bool) -> Finding {
    let shown = sources.locate(winner.start).unwrap_or_default().0;
    let problem = Problem::at(loser.start, format!("{shown} replaces this file whole"))
        .related(winner.start, "this one is found last");
    let names = loser.entries.iter().map(|entry| &entry.chart_name);
    let dropped = show::distinct(
        names.filter(|name| winner.entries.iter().all(|entry| entry.chart_name != **name)),
    );
    if in_one_group {
        REPLACED.found(problem.help("keep one deploy.yaml in a group, and rename the others"))
    } else if dropped.is_empty() {
        REPLACED.found(problem).at_most(Severity::Hint)
    } else {
        let help = format!("list {} there too, if they are to run", show::list(dropped, 5));
        REPLACED.found(problem.help(help)).at_most(Severity::Info)
    }
}

fn incomplete(winner: &Deploy, earlier: &[Deploy]) -> Vec<Finding> {
    let top = winner.omitted.iter().map(|key| {
        let is_id = *key != "proc_desc";
        let outcome = if is_id { "so it is 0" } else { "so nothing runs" };
        let problem = Problem::at(winner.start, format!("`{key}` is missing, {outcome}"))
            .help(format!("add `{key}` to this file"));
        match earlier.iter().rfind(|other| !other.omitted.contains(key)) {
            Some(other) => {
                INCOMPLETE.found(problem.related(other.start, "nothing is taken from this file"))
            }
            // `--set global.world_id` may supply it.
            None if is_id => INCOMPLETE.found(problem).at_most(Severity::Hint),
            None => INCOMPLETE.found(problem),
        }
    });
    let counts = winner.entries.iter().filter_map(|entry| {
        let key = entry.omitted_count?;
        let message = format!("`{key}` is missing, so no `{}` runs", entry.chart_name);
        let problem = Problem::at(entry.chart_name_span, message);
        Some(
            INCOMPLETE
                .found(problem.help(format!("add `{key}: 1`, or `{key}: 0` if that is meant"))),
        )
    });
    top.chain(counts).collect()
}

fn last_id(first: &Instance) -> i128 {
    first.id + first.entry.count - 1
}

/// `firsts` has the first instance of each entry.
fn collisions(mut firsts: Vec<Instance>) -> Vec<Finding> {
    firsts.sort_by_key(|first| first.id);
    let (mut furthest, mut found) = (HashMap::<_, &Instance>::new(), Vec::new());
    for first in &firsts {
        let [_, zone, kind, _] = first.parts().map(|part| part.number);
        if let Some(other) = furthest.get(&(zone, kind)).filter(|other| last_id(other) >= first.id)
        {
            let message = format!("two instances have the address {}", first.address());
            found.push(
                COLLISION.found(
                    Problem::at(first.entry.first.origin.key, message)
                        .related(other.entry.chart_name_span, "this entry has it too")
                        .help(format!(
                            "start at {}, or use another `instance_type_id`",
                            last_id(other) + 1
                        )),
                ),
            );
        }
        let known = furthest.entry((zone, kind)).or_insert(first);
        *known = std::cmp::max_by_key(*known, first, |instance| last_id(instance));
    }
    found
}

fn too_wide(deploy: &Arc<Deploy>, firsts: &[Instance]) -> Vec<Finding> {
    let Some(bits) = deploy.bits else { return Vec::new() };
    // The world comes first, so it also gets the bits of parts with other names.
    let [_, zone, kind, instance] = bits.widths;
    let widths = [32 - zone - kind - instance, zone, kind, instance];
    let parts = firsts.iter().flat_map(|first| {
        let id = if first.id < 0 { first.id } else { last_id(first) };
        Instance { id, ..first.clone() }
            .parts()
            .into_iter()
            .zip(widths)
            .zip(["world", "zone", "type", "instance"])
    });
    parts
        .filter(|((id, width), _)| !(0..1 << width).contains(&id.number))
        .map(|((id, width), name)| {
            let message = format!("the {name} id {} does not fit its {width} bits", id.number);
            let problem = Problem::at(id.origin.key, message);
            TOO_WIDE.found(problem.help("lower it, or give it more bits in `bus_addr_template`"))
        })
        .collect()
}

fn fixed_address(member: &Member) -> Option<Finding> {
    let resolved = &member.resolved;
    let Instance { deploy, entry, .. } = resolved.target.instance()?;
    let of_chart = deploy.entries.iter().filter(|other| other.chart_name == entry.chart_name);
    let mut above = resolved.layers.iter().take_while(|layer| layer.kind != LayerKind::Instance);
    let address = above.find_map(|layer| layer.values.get("bus_addr"))?;
    let problem = Problem::at(address.origin.key, "this gives every instance the same `bus_addr`")
        .help("remove it, so that each takes its own from deploy.yaml");
    (of_chart.map(|other| other.count).sum::<i128>() > 1).then(|| COLLISION.found(problem))
}
