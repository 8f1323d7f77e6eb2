//! Mistakes that no render meets: in branches that no environment takes, and in libraries.

use std::collections::HashSet;
use std::path::Path;

use chart::render::{is_partial, members};
use template::Template;
use template::syntax::Calls;
use values::{Dialect, Problem};

use super::of_problem;
use crate::flow::Program;
use crate::rules::{Family, Finding, Member, Severity};
use crate::{show, usage};

pub fn findings(family: &Family, met: &[Finding]) -> Vec<Finding> {
    let sources = family.sources;
    let (mut errors, mut latent) = (Vec::new(), Vec::new());
    for library in &family.libraries {
        let chart = usage::load(sources, library).map_err(|problem| errors.push(problem));
        for file in
            chart.iter().flat_map(|chart| &chart.templates).filter(|file| is_partial(&file.name))
        {
            let Ok(file) = file.read(sources).map_err(|problem| errors.push(problem)) else {
                continue;
            };
            errors.extend(file.template().problems(Dialect::ATDTOOL));
            latent.extend(miscounted(file.template()));
        }
    }
    fn program_of(member: &Member) -> (&Path, &'static str) {
        (&member.resolved.target.chart, member.resolved.target.kind_name())
    }
    for same in show::group_by(family.checked(), |member| program_of(member)) {
        latent.extend(in_own_templates(family, same[0]));
    }
    let met: HashSet<_> =
        met.iter().map(|finding| (finding.problem.span, finding.rule.name)).collect();
    // Helm renders the chart as it stands, so these are no errors yet.
    let latent = latent.into_iter().map(|problem| {
        of_problem(sources, problem.note("it fails as soon as this line runs"))
            .at_most(Severity::Warning)
    });
    let errors = errors.into_iter().map(|problem| of_problem(sources, problem));
    errors
        .chain(latent)
        .filter(|finding| !met.contains(&(finding.problem.span, finding.rule.name)))
        .collect()
}

fn miscounted(template: &Template) -> Vec<Problem> {
    let blocks = template.defines.iter().map(|define| &define.body).chain([&template.body]);
    // Half a call has too few arguments, which its syntax error already says.
    let parses = template.problems(Dialect::ATDTOOL).is_empty();
    blocks.filter(|_| parses).flat_map(|block| Calls::of(block).miscounted).collect()
}

fn in_own_templates(family: &Family, member: &Member) -> Vec<Problem> {
    let resolved = &member.resolved;
    let program = Program::new(family.sources, resolved, None);
    let parses =
        program.files.iter().all(|file| file.template.problems(resolved.dialect).is_empty());
    let mut found = Vec::new();
    for own in members(resolved).iter().filter(|own| std::ptr::eq(own.tree, &resolved.tree)) {
        let Ok(file) = own.file.read(family.sources) else { continue };
        let template = file.template();
        found.extend(miscounted(template));
        let defines = template.defines.iter().map(|define| (Some(define.name.span), &define.body));
        let body = (!is_partial(&own.name)).then_some((None, &template.body));
        for (define, block) in defines.chain(body).filter(|_| parses) {
            // A define that nothing calls may be meant for a chart that has the rest.
            let is_called = || define.is_none_or(|name| family.flow(member).called.contains(&name));
            let included = Calls::of(block).included.into_iter();
            let missing =
                included.filter(|(_, name)| program.library.get(name).is_none() && is_called());
            found.extend(missing.map(|(span, name)| program.library.missing(&name).or_at(span)));
        }
    }
    found
}
