//! Mistakes in groups of global.yaml, service files, modules and deploy.yaml.

mod deploy;
mod instance_templates;
mod modules;
mod numbers;
mod overridden;
mod reads;
mod stray_files;
#[cfg(test)]
mod tests;
mod unset_reads;

use std::path::{Path, PathBuf};

use chart::{Layer, Resolved, Sources};
use values::Span;

use super::{Check, Family, Member, Rule};
use crate::show;

pub const CHECKS: &[Check] = &[
    overridden::CHECK,
    stray_files::CHECK,
    modules::CHECK,
    unset_reads::CHECK,
    deploy::CHECK,
    instance_templates::CHECK,
    numbers::CHECK,
];

/// These tell why a value is missing, which a failed render does not.
pub const UNSET_READS: &[&Rule] = unset_reads::CHECK.rules;

fn has_groups(member: &Member) -> bool {
    !member.resolved.target.environment.groups.is_empty()
}

/// The groups of each environment that is checked, or that has no target to tell by.
fn checked_stacks<'f>(family: &'f Family) -> Vec<&'f Vec<PathBuf>> {
    let stacks = family.environments.iter().map(|(_, environment)| &environment.groups);
    let mut stacks = show::distinct(stacks.filter(|groups| !groups.is_empty()));
    stacks.retain(|groups| {
        let uses = |member: &Member| member.resolved.target.environment.groups == **groups;
        family.checked().any(uses) || !family.members.iter().any(uses)
    });
    stacks
}

/// Which of the target's groups holds the layer, counted from the lowest.
fn group_of(sources: &Sources, resolved: &Resolved, layer: &Layer) -> Option<usize> {
    let file = sources.file(layer.file())?;
    resolved.target.environment.groups.iter().rposition(|group| file.path.starts_with(group))
}

fn start_of(sources: &Sources, path: &Path) -> Option<Span> {
    sources.read(path).ok().map(|file| Span::start_of(file.id))
}
