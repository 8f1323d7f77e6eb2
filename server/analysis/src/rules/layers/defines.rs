//! Defines with one name and different bodies. All charts of a target share one set of names.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use chart::helm::Tree;
use chart::render::members;
use template::Template;
use template::syntax::Define;
use values::{Problem, Span};

use super::own;
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};
use crate::show;

pub const CHECK: Check =
    Check { rules: &[&CLASH], run: |family| family.in_each(|it| run(family, it)) };

pub const CLASH: Rule = Rule {
    name: "clashing-define",
    severity: Severity::Warning,
    summary: "A chart and its subcharts share their template names, and only one define of each \
        name is used. A parent may override a subchart's on purpose; two versions of one subchart \
        give a hint.",
    example: "-- app/templates/_a.tpl\n{{ define \"port\" }}80{{ end }}\n\
        -- app/templates/_b.tpl\n$0{{ define \"port\" }}443{{ end }}",
    near_miss: ["443", "80"],
};

#[derive(Clone, Copy)]
struct Candidate<'a> {
    tree: &'a Tree,
    template: &'a Template,
    define: &'a Define,
}

fn run(family: &Family, member: &Member) -> Vec<Finding> {
    let resolved = &member.resolved;
    let files: Vec<_> = members(resolved)
        .into_iter()
        .filter_map(|it| Some((it.tree, it.file.read(family.sources).ok()?)))
        .collect();
    let mut by_name: BTreeMap<_, Vec<Candidate>> = BTreeMap::new();
    for (tree, file) in &files {
        let template = file.template();
        for define in template.defines.iter().filter(|define| !template.is_blank(&define.body)) {
            by_name.entry(&define.name.text).or_default().push(Candidate {
                tree,
                template,
                define,
            });
        }
    }
    let clashes = by_name.values().flat_map(|all| {
        let (winner, losers) = all.split_last().expect("a name has a define");
        losers.iter().filter(|loser| loser.clashes_with(winner)).map(|loser| (*loser, *winner))
    });
    let (own, foreign): (Vec<_>, Vec<_>) = clashes.partition(|(loser, _)| {
        own::editable(family.sources, resolved, loser.template.file).is_some()
    });
    let in_own_files = own.into_iter().map(|(loser, winner)| {
        let name = &loser.define.name;
        let message = format!("another define of `{}` is used in place of this one", name.text);
        let problem = Problem::at(name.span, message)
            .related(winner.define.name.span, "this one is used")
            .help("rename or remove one of them");
        CLASH.found(problem)
    });
    let pairs =
        show::group_by(foreign, |(loser, winner)| (&loser.tree.prefix, &winner.tree.prefix));
    let between = pairs.iter().filter_map(|clashes| between_subcharts(&resolved.tree, clashes));
    in_own_files.chain(between).collect()
}

/// One finding for two subcharts, on the dependency that brings in the one that loses.
fn between_subcharts(top: &Tree, clashes: &[(Candidate, Candidate)]) -> Option<Finding> {
    let (loser, winner) = clashes[0];
    if loser.tree.chart.path == winner.tree.chart.path {
        return None;
    }
    let bringer = top.subcharts.iter().find(|subchart| holds(subchart, loser.tree))?;
    let metadata = &top.chart.metadata;
    let listed = metadata.dependencies().iter().find(|it| it.name == bringer.chart.metadata.name);
    let span = listed.map_or(metadata.span("name"), |dependency| dependency.span);
    let names = clashes.iter().map(|(loser, _)| format!("`{}`", loser.define.name.text));
    let (lost, used) = (&loser.tree.chart.metadata, &winner.tree.chart.metadata);
    let message = format!(
        "{} {} replaces {} of {} {}",
        used.name,
        used.version,
        show::list(names, 2),
        lost.name,
        lost.version
    );
    let problem = Problem::at(span, message)
        .related(loser.define.name.span, "this define is not used")
        .related(winner.define.name.span, "this one is")
        .help("choose versions of the subcharts whose defines agree");
    let finding = CLASH.found(problem);
    Some(if lost.name == used.name { finding.at_most(Severity::Hint) } else { finding })
}

fn holds(outer: &Tree, inner: &Tree) -> bool {
    std::ptr::eq(outer, inner) || outer.subcharts.iter().any(|subchart| holds(subchart, inner))
}

impl Candidate<'_> {
    /// A `block` is there to be replaced, and the parser reports two defines in one file.
    fn clashes_with(&self, winner: &Candidate) -> bool {
        let is_override = !std::ptr::eq(winner.tree, self.tree) && holds(winner.tree, self.tree);
        let keyword = self.template.text(self.define.open).trim_start_with(|c| "{- ".contains(c));
        !is_override
            && self.template.file != winner.template.file
            && self.body() != winner.body()
            && !keyword.starts_with(b"block")
    }

    fn body(&self) -> &[u8] {
        let Define { open, end, .. } = self.define;
        self.template.text(Span { start: open.end, end: end.start.max(open.end), ..*open }).trim()
    }
}
