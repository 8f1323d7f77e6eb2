//! A field's fate in words, and what to do about it.

use values::Node;

use super::HELM;
use super::fates::{Fate, Field, Upgrade};
use crate::show;

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Fate::Conflicts => "conflicts",
            Fate::MayConflict => "may-conflict",
            Fate::Overwritten => "overwritten",
            Fate::MayBeOverwritten => "may-be-overwritten",
            Fate::Stays => "stays",
            Fate::MayStay => "may-stay",
            Fate::Goes => "goes",
        }
    }
}

pub fn message(field: &Field, fate: Fate) -> String {
    let value = |node: &Option<Node>| node.as_ref().map_or("nothing".into(), show::brief);
    let (name, live, rendered) = (&field.name, value(&field.live), value(&field.rendered));
    let owners = show::list(show::distinct(field.owners.iter().map(ToString::to_string)), 4);
    let values = format!("{live} in the cluster, {rendered} in the chart");
    match fate {
        Fate::Conflicts => format!("{name} conflicts with {owners}: {values}"),
        Fate::MayConflict => format!(
            "{name} may conflict with {owners}: {live} in the cluster, generated in the chart"
        ),
        Fate::Overwritten => format!("{name} is overwritten, though {owners} set it: {values}"),
        Fate::MayBeOverwritten => {
            format!("{name} may be overwritten, though {owners} set it: {values}")
        }
        Fate::Stays if owners.is_empty() => format!("{name} stays, with no owner: {live}"),
        Fate::Stays => format!("{name} stays, owned by {owners}: {live}"),
        Fate::MayStay => format!("{name} may stay, owned by {owners}: {live}"),
        Fate::Goes => format!("{name} goes: {live}"),
    }
}

pub fn remedy(field: &Field, fate: Fate, upgrade: Upgrade) -> String {
    let verb = if upgrade.manager == HELM { "upgrade" } else { "apply" };
    let force = format!("to take the field over, {verb} with --force-conflicts");
    let is_scaled = field.owners.iter().any(|owner| owner.subresource == "scale");
    match fate {
        Fate::Conflicts if is_scaled => {
            format!("if an autoscaler sets it, stop rendering it; {force}")
        }
        Fate::Conflicts if field.is_quantity => {
            format!(
                "render the cluster's value as a string spelled the same, or stop rendering it; {force}"
            )
        }
        Fate::Conflicts => format!("render the cluster's value, or stop rendering it; {force}"),
        Fate::MayConflict => {
            format!("it does unless the chart reuses the live value with `lookup`; {force}")
        }
        Fate::Overwritten => "to keep the cluster's value, put it in the chart".into(),
        Fate::MayBeOverwritten => {
            "it is if the chart's value has changed since the last revision".into()
        }
        Fate::Stays if field.owners.is_empty() => {
            "no apply removes a key that came through `stringData`; delete it with `kubectl edit`"
                .into()
        }
        Fate::Stays => {
            "to be rid of it, delete it with `kubectl edit`, or have its owner drop it".into()
        }
        Fate::MayStay => {
            "it goes only if the last revision rendered it; see `helm get manifest`".into()
        }
        Fate::Goes if field.name == "spec.replicas" => {
            "it falls back to its default, for a workload 1, until something scales it".into()
        }
        Fate::Goes => "it is removed, or reset to its default; to keep it, render it".into(),
    }
}
