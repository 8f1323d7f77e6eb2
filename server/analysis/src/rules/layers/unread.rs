//! Keys that nothing reads, and the likely reasons.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use chart::{LayerKind, Target};
use rayon::prelude::*;
use values::{Node, Problem, Route, Step, Text, ValuePath};

use super::own::{self, OwnLayer};
use super::readers::{Readers, Reads, follow};
use super::scalars::is_converted_key;
use crate::rules::{Check, Family, Finding, Rule, Severity};

pub const CHECK: Check = Check { rules: &[&UNREAD, &UNREAD_DEFAULT, &UNALIASED, &DOTTED], run };

pub const UNREAD: Rule = Rule {
    name: "unread-key",
    severity: Severity::Warning,
    summary: "No template reads the key, in any branch or in any chart that uses the layer, so \
        setting it has no effect. Keys below a map that is used whole, as by `toYaml`, count as read.",
    example: "-- app/templates/a.yaml\nreplicas: {{ .Values.replicas }}\n\
        -- app/values-prod.yaml\n$0replicsa: 3",
    near_miss: [".Values.replicas", "toJson .Values"],
};

pub const UNREAD_DEFAULT: Rule = Rule {
    name: "unread-default",
    severity: Severity::Hint,
    summary: "No template reads this key of the chart's own `values.yaml`. It may be left over, or \
        be there for a parent chart or another tool.",
    example: "-- app/templates/a.yaml\nport: {{ .Values.port }}\n\
        -- app/values.yaml\nport: 80\n$0legacy: true",
    near_miss: ["legacy", "enabled"],
};

pub const UNALIASED: Rule = Rule {
    name: "unaliased-subchart-key",
    severity: Severity::Warning,
    summary: "A subchart with an alias takes its values from under the alias. Those under its own \
        name never reach it.",
    example: "-- app/Chart.yaml\napiVersion: v2\nname: app\nversion: 1.0.0\n\
        dependencies: [{name: redis, alias: cache, version: 1.0.0}]\n\
        -- app/charts/redis/Chart.yaml\n{apiVersion: v2, name: redis, version: 1.0.0}\n\
        -- app/charts/redis/templates/a.yaml\nport: {{ .Values.port }}\n\
        -- app/values.yaml\n$0redis:\n  port: 6380",
    near_miss: ["redis:", "cache:"],
};

pub const DOTTED: Rule = Rule {
    name: "dotted-key",
    severity: Severity::Warning,
    summary: "In a values file a dot is part of the key's name. Only `--set` reads it as a path.",
    example: "-- app/templates/a.yaml\ntag: {{ (.Values.image).tag }}\n\
        -- app/values-prod.yaml\n$0image.tag: stable",
    near_miss: ["image.tag:", "image:\n  tag:"],
};

/// After so many pairs of names in one layer, no more spellings are offered.
const MAX_COMPARISONS: usize = 500_000;

fn run(family: &Family) -> Vec<Finding> {
    let has_stand_in = |failed: &Target| {
        let mut loaded = family.members.iter().map(|member| &member.resolved.target);
        loaded.any(|other| other.chart == failed.chart && other.kind_name() == failed.kind_name())
    };
    if !family.failures.iter().all(|(_, target)| target.as_ref().is_some_and(has_stand_in)) {
        return Vec::new();
    }
    let readers: Vec<_> =
        family.members.par_iter().map(|member| (member, Readers::of(family, member))).collect();
    let of_layer = |uses: Vec<OwnLayer>| {
        let is_user = |member| uses.iter().any(|own| std::ptr::eq(own.member, member));
        let readers: Vec<&Readers> =
            readers.iter().filter(|(member, _)| is_user(*member)).map(|(_, of)| of).collect();
        let (own, tops) = (&uses[0], readers.iter().map(|of| &of.top).collect::<Vec<_>>());
        let mut search = Search { own, readers, aliased: BTreeSet::new(), found: Vec::new() };
        search.note_aliases(&own.layer.values);
        search.below(&own.layer.values, &own.layer.mount, &follow(&tops, &own.layer.mount));
        search.found
    };
    // A module that is off everywhere is at fault as a whole, if at all.
    let is_ever_on =
        |uses: &Vec<OwnLayer>| uses.iter().any(|own| own.member.resolved.is_active(own.layer));
    own::layers_with_uses(family).into_iter().filter(is_ever_on).flat_map(of_layer).collect()
}

struct Search<'a> {
    own: &'a OwnLayer<'a>,
    readers: Vec<&'a Readers>,
    /// Where the values start that an alias copies to another place.
    aliased: BTreeSet<u32>,
    found: Vec<Finding>,
}

impl Search<'_> {
    fn note_aliases(&mut self, node: &Node) {
        self.aliased.extend((node.origin.route != Route::Direct).then_some(node.origin.value.0));
        node.children().for_each(|(_, child)| self.note_aliases(child));
    }

    fn below(&mut self, holder: &Node, path: &ValuePath, reads: &[&Reads]) {
        if reads.iter().any(|at| at.is_whole) {
            return;
        }
        // What a key that nothing reads may have been meant for.
        let unset = LazyCell::new(|| {
            let read = reads.iter().flat_map(|at| at.below.keys());
            let unset = read.filter_map(|step| match step {
                Step::Key(read) if holder.get(read).is_none() => Some(read.to_string()),
                _ => None,
            });
            unset.collect::<Vec<_>>()
        });
        for (step, node) in holder.children().filter(|(_, node)| node.origin.route == Route::Direct)
        {
            let (key, further) =
                (path.child(step.clone()), follow(reads, std::slice::from_ref(&step)));
            match step {
                _ if !further.is_empty() => self.below(node, &key, &further),
                Step::Key(name) if !self.is_excused(&name, node) => {
                    let is_in_reach = self.found.len() * unset.len() <= MAX_COMPARISONS;
                    let unset = if is_in_reach { &unset[..] } else { &[] };
                    self.found.push(self.explain(&key, &name, node, holder, reads, unset));
                }
                _ => {}
            }
        }
    }

    /// Nulls and keys that YAML converts have rules of their own.
    fn is_excused(&self, name: &Text, node: &Node) -> bool {
        let first_aliased = self.aliased.range(node.origin.key.start..).next();
        first_aliased.is_some_and(|start| *start < node.origin.value.1)
            || (node.is_null() && self.own.layer.kind != LayerKind::ChartDefault)
            || is_converted_key(&self.own.file, name, node)
            || self.readers.iter().any(|of| of.loose_names.contains(&Step::Key(name.clone())))
    }

    fn explain(
        &self,
        key: &ValuePath,
        name: &Text,
        node: &Node,
        holder: &Node,
        reads: &[&Reads],
        unset: &[String],
    ) -> Finding {
        let name = name.lossy();
        let special = self.unaliased(key, &name, node, holder);
        if let Some(finding) = special.or_else(|| self.dotted(&name, node, holder, reads)) {
            return finding;
        }
        let charts = self.own.member.resolved.charts();
        let is_for_subchart = charts[1..].iter().any(|(mount, _)| key.starts_with(mount));
        let is_default = self.own.layer.kind == LayerKind::ChartDefault && !is_for_subchart;
        let rule = if is_default { &UNREAD_DEFAULT } else { &UNREAD };
        let problem = Problem::at(node.origin.key, format!("nothing reads `{key}`"));
        let finding = rule.found(problem.help("remove it, or check its name and indentation"));
        // At the top, these count as read only because a parent chart might.
        let is_for_parents = |read: &str| key.len() == 1 && ["enabled", "exports"].contains(&read);
        match own::likely_spelling(&name, unset.iter().filter(|read| !is_for_parents(read))) {
            Some(meant) => own::with_spelling(finding, &self.own.file, node.origin.key, meant),
            None => finding,
        }
    }

    fn unaliased(&self, key: &[Step], name: &str, node: &Node, holder: &Node) -> Option<Finding> {
        let charts = self.own.member.resolved.charts();
        let (_, parent) = charts.iter().find(|(mount, _)| mount[..] == key[..key.len() - 1])?;
        let dependencies = parent.metadata.dependencies().iter();
        let aliased: Vec<_> = dependencies
            .filter(|dependency| dependency.name == name && !dependency.alias.is_empty())
            .collect();
        let first = aliased.first()?;
        let aliases = aliased.iter().map(|dependency| format!("`{}`", dependency.alias));
        let aliases = crate::show::list(aliases, 3);
        let message = format!("the subchart `{name}` goes by {aliases}, so these values miss it");
        let problem = Problem::at(node.origin.key, message)
            .related(first.span, "the alias is given here")
            .help(format!("move them under {aliases}"));
        let finding = UNALIASED.found(problem);
        Some(match aliased.len() == 1 && holder.get(&first.alias).is_none() {
            true => own::with_spelling(finding, &self.own.file, node.origin.key, &first.alias),
            false => finding,
        })
    }

    fn dotted(&self, name: &str, node: &Node, holder: &Node, reads: &[&Reads]) -> Option<Finding> {
        let parts: Vec<&str> = name.split('.').collect();
        if parts.len() == 1 || follow(reads, &ValuePath::of_keys(&parts)).is_empty() {
            return None;
        }
        let (file, span) = (&self.own.file, node.origin.key);
        let problem = Problem::at(span, format!("`{name}` is one key with a dot in its name"))
            .help("write each part as a key of its own, indented below the one before");
        let finding = DOTTED.found(problem);
        let line = file.lines().range(file.lines().number_of(span.start as usize));
        let indent = &file.text()[line.start..span.start as usize];
        let is_alone = indent.iter().all(|byte| *byte == b' ')
            && node.origin.value.1 as usize <= line.end
            && !file.slice(holder.origin.value_span()).starts_with(b"{");
        let shares_first =
            |(other, _): &&(Text, Node)| other.lossy().split('.').next() == Some(parts[0]);
        if !is_alone || holder.entries().iter().filter(shares_first).count() > 1 {
            return Some(finding);
        }
        let nest = |text: String, (depth, part): (usize, &&str)| {
            format!("{text}:\n{}{part}", " ".repeat(indent.len() + 2 * depth))
        };
        let nested = parts.iter().enumerate().skip(1).fold(parts[0].to_string(), nest);
        Some(finding.fixed_by("Nest the keys", own::replacing(file, span, nested)))
    }
}
