//! No error rests on a layer that cannot be known offline.

use std::collections::HashMap;

use chart::Resolved;
use chart::declared::Unknown;

use crate::rules::{Family, Finding, Severity};

pub fn soften(family: &Family, findings: &mut [Finding]) {
    let doubtful = family.checked().filter(|member| member.resolved.unknowns().next().is_some());
    let doubtful: HashMap<_, _> =
        doubtful.map(|it| (it.resolved.target.identity(), &it.resolved)).collect();
    let is_error = |it: &&mut Finding| it.rule.severity == Severity::Error && !doubtful.is_empty();
    for finding in findings.iter_mut().filter(is_error) {
        let resolved = finding.target.as_ref().and_then(|target| doubtful.get(&target.identity()));
        if let Some(unknown) = resolved.and_then(|resolved| excuse(resolved, finding)) {
            finding.at_most = finding.at_most.max(Severity::Info);
            finding.problem.notes.push(format!("this could be changed by {}", unknown.what));
        }
    }
}

fn excuse<'r>(resolved: &'r Resolved, finding: &Finding) -> Option<&'r Unknown> {
    let problem = &finding.problem;
    // A value that is wrong in itself can only be mended from above.
    let is_in_output = finding.rule.reads_output() && finding.rule.name != "missing-field";
    let rank = problem.span.filter(|_| is_in_output).and_then(|span| resolved.rank_of(span));
    let could_mend = |(position, unknown): &(usize, &Unknown)| {
        rank.is_none_or(|rank| *position < rank)
            && problem.key.as_ref().is_none_or(|key| unknown.could_set(key))
    };
    resolved.unknowns().find(could_mend).map(|(_, unknown)| unknown)
}
