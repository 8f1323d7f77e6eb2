//! Whatever stops a target from loading or rendering.

use values::Problem;

use super::{Check, Family, Finding, Rule, Severity};

pub const CHECKS: &[Check] = &[Check { rules: &[&INVALID], run }];

const INVALID: Rule = Rule {
    name: "render-error",
    severity: Severity::Error,
    summary: "A template fails.",
    example: "-- app/templates/a.yaml\n$0a: {{ div 1 0 }}",
    near_miss: ["div 1 0", "div 1 1"],
};

pub fn of_problem(problem: Problem) -> Finding {
    INVALID.found(problem)
}

fn run(family: &Family) -> Vec<Finding> {
    let failures = family
        .failures
        .iter()
        .map(|(problem, target)| Finding { target: target.clone(), ..of_problem(problem.clone()) });
    let missing = family
        .environments
        .iter()
        .flat_map(|(_, environment)| family.workspace.missing_charts(family.sources, environment));
    // A guessed environment may be only one of several files that are meant to go together.
    let errors = |member: &super::Member| {
        let severity = if member.resolved.target.environment.is_guess {
            Severity::Warning
        } else {
            Severity::Error
        };
        let errors = family
            .rendered(member)
            .errors
            .clone()
            .into_iter()
            .map(|problem| of_problem(problem).at_most(severity));
        errors
            .chain(
                member
                    .resolved
                    .warnings()
                    .map(|problem| of_problem(problem.clone()).at_most(Severity::Warning)),
            )
            .collect()
    };
    failures.chain(missing.map(of_problem)).chain(family.in_each(errors)).collect()
}
