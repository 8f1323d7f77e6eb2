//! Nulls that remove nothing, or something that was not meant.

use bstr::ByteSlice;
use chart::LayerKind;
use values::contest::contenders;
use values::merge::Outcome;
use values::{Node, Problem, Span, Step, ValuePath};

use super::own::{self, OwnLayer};
use super::readers::{Readers, follow};
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&IDLE, &BLANK, &SPENT], run };

pub const IDLE: Rule = Rule {
    name: "null-deletes-nothing",
    severity: Severity::Warning,
    summary: "No lower layer has the key, so the null removes nothing and stays in the values. It \
        is only a hint where a template reads the key, since the null may then be meant as a value.",
    example: "-- app/values.yaml\nlimits: {memory: 1Gi}\n\
        -- app/values-prod.yaml\nlimits:\n  $0memroy: null",
    near_miss: ["memroy", "memory"],
};

pub const BLANK: Rule = Rule {
    name: "blank-key-deletes",
    severity: Severity::Warning,
    summary: "A key with nothing behind it is a null, and removes the lower layer's value. This \
        happens when the last line below a key is commented out.",
    example: "-- app/values.yaml\nlimits: {memory: 1Gi}\n\
        -- app/values-prod.yaml\n$0limits:\n  # memory: 2Gi",
    near_miss: ["# memory", "memory"],
};

pub const SPENT: Rule = Rule {
    name: "null-used-up",
    severity: Severity::Warning,
    summary: "A null removes the key from one layer and is then gone, even if that layer held \
        another null. A still lower layer's value takes the key's place.",
    example: "-- values/default/global.yaml\nproxy: shared\n-- charts/lobby/values.yaml\nproxy: own\n\
        -- values/default/lobby.yaml\n$0proxy: null",
    near_miss: ["proxy: shared", "port: 80"],
};

fn run(family: &Family) -> Vec<Finding> {
    let deleting = |member: &Member| {
        let of_layer = |own: OwnLayer| own.in_merged_keys(|key, node| deletion(&own, key, node));
        own::layers(family.sources, member).into_iter().flat_map(of_layer).collect()
    };
    let idle = own::layers_with_uses(family)
        .into_iter()
        .flat_map(|uses| uses[0].in_merged_keys(|key, node| idle(family, &uses, key, node)));
    family.in_each(deleting).into_iter().chain(idle).collect()
}

fn deletion(own: &OwnLayer, key: &ValuePath, node: &Node) -> Option<Finding> {
    let values = Some(&own.member.resolved.values).filter(|_| node.is_null())?;
    let all = contenders(values, key);
    all.iter().find(|one| one.node.origin == node.origin && one.outcome == Outcome::Deletes)?;
    let (_, removed) = own.lower(key).next()?;
    let span = node.origin.key;
    match values.at(key).filter(|left| !left.is_null()) {
        Some(left) => {
            let (_, shown) = own.lower(key).find(|(_, lower)| lower.origin == left.origin)?;
            let what = if removed.is_null() { "this other null" } else { "this value" };
            let problem = Problem::at(span, format!("`{key}` is still set despite this null"))
                .related(removed.origin.key, format!("the null is used up on {what}"))
                .related(shown.origin.key, "so this value takes its place")
                .help("set the value that you want, or remove the key from the lower layer");
            Some(SPENT.found(problem))
        }
        None if node.origin.value_span().is_empty() && !own::is_empty(removed) => {
            let problem = Problem::at(span, format!("`{key}` is blank, which removes its value"))
                .related(removed.origin.key, "this value is removed")
                .help("remove the line to keep the value, or write `null` if this is meant");
            let finding = BLANK.found(problem);
            // The value goes after the colon and any anchor, and before a comment.
            let rest = own.file.text()[span.end as usize..].lines().next().unwrap_or_default();
            let written = rest[..rest.find(" #").unwrap_or(rest.len())].trim_ascii_end();
            let end = span.end + written.len() as u32;
            Some(match written.fields().collect::<Vec<_>>()[..] {
                [b":"] | [b":", [b'&', ..]] if written.find_byteset(",}]").is_none() => {
                    let edits =
                        own::replacing(&own.file, Span { start: end, end, ..span }, " null");
                    finding.fixed_by("Write `null`", edits)
                }
                _ => finding,
            })
        }
        None => None,
    }
}

/// In the lowest layers a null only declares a key, and a global's may be meant for a subchart.
fn idle(family: &Family, uses: &[OwnLayer], key: &ValuePath, node: &Node) -> Option<Finding> {
    let own = &uses[0];
    let overrides =
        matches!(own.layer.kind, LayerKind::Set | LayerKind::ValuesFile | LayerKind::ServiceFile)
            || own.layer.is_embedded();
    let meets_something = |own: &OwnLayer| {
        own.member.resolved.unknowns().any(|(_, unknown)| unknown.could_set(key))
            || own.lower(key).next().is_some()
            || contenders(&own.member.resolved.values, key).len() > 1
    };
    if !node.is_null()
        || !overrides
        || key.contains(&Step::key("global"))
        || uses.iter().any(meets_something)
    {
        return None;
    }
    let (Step::Key(name), parent) = key.split_last()? else { return None };
    let message = format!("this null removes nothing, since no lower layer sets `{key}`");
    let finding = IDLE.found(Problem::at(node.origin.key, message).help("remove the line"));
    let holder = own::node_in(own.layer, parent)?;
    let lower_names = own.lower(parent).flat_map(|(_, lower)| lower.entries());
    let unset = lower_names.filter(|(other, _)| holder.get(other).is_none());
    if let Some(meant) = own::likely_spelling(&name.lossy(), unset.map(|(other, _)| other.lossy()))
    {
        return Some(own::with_spelling(finding, &own.file, node.origin.key, &meant));
    }
    let is_read = |own: &OwnLayer| !follow(&[&Readers::of(family, own.member).top], key).is_empty();
    Some(if uses.iter().any(is_read) { finding.at_most(Severity::Hint) } else { finding })
}
