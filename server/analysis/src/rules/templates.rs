//! Whatever stops a target from loading or rendering.

mod declared;
mod required;
mod table;
#[cfg(test)]
mod tests;
mod unreached;

use chart::Sources;
use chart::render::manifests::in_instance_file;
use chart::sources::Storage;
use values::{Problem, ProblemKind};

pub use required::StandIns;

use super::{Check, Family, Finding, Member, Rule, Severity};
use crate::actions::dashed_key;
use crate::blame::Traced;
use crate::edit::Edit;

pub const CHECKS: &[Check] =
    &[Check { rules: table::ALL, run }, Check { rules: declared::ALL, run: declared::run }];
pub const FAILED_READS: &[&Rule] = &[&table::NIL_DEREFERENCE, &table::RENDER];
pub const OF_OUTPUT: &[&Rule] = &[&table::INVALID_MANIFEST, &table::INVALID_INSTANCE_FILE];

/// For a problem that comes from loading or parsing.
pub fn of_problem(sources: &Sources, problem: Problem) -> Finding {
    by_kind(sources, problem, &table::LOAD)
}

fn by_kind(sources: &Sources, problem: Problem, otherwise: &'static Rule) -> Finding {
    let rule = match problem.kind {
        ProblemKind::Other | ProblemKind::Limit => otherwise,
        ProblemKind::Syntax => &table::SYNTAX,
        ProblemKind::UnknownFunction => &table::UNKNOWN_FUNCTION,
        ProblemKind::ArgumentCount => &table::ARGUMENT_COUNT,
        ProblemKind::MissingDefine => &table::MISSING_DEFINE,
        ProblemKind::NilDereference => &table::NIL_DEREFERENCE,
        ProblemKind::NoSuchField => &table::NO_SUCH_FIELD,
        ProblemKind::Required => &table::REQUIRED,
        ProblemKind::Fail => &table::FAIL,
        ProblemKind::InvalidManifest => &table::INVALID_MANIFEST,
        ProblemKind::SchemaViolation => &table::SCHEMA,
        ProblemKind::StalePackage => &table::STALE_PACKAGE,
        ProblemKind::HelmIgnore => &table::HELMIGNORE,
        ProblemKind::IgnoredValues => &declared::IGNORED_VALUES,
        ProblemKind::AbsentChart => &declared::ABSENT_CHART,
        ProblemKind::BrokenDeclaration => &declared::BROKEN,
        ProblemKind::UnreadDeclaration => &declared::UNREAD,
    };
    match fix(sources, &problem) {
        Some(edit) => rule.found(problem).fixed_by(format!("Write `{}`", edit.text), vec![edit]),
        None => rule.found(problem),
    }
}

fn fix(sources: &Sources, problem: &Problem) -> Option<Edit> {
    let span = problem.span?;
    let file = sources.file(span.file).filter(|file| file.storage == Storage::Disk)?;
    match &problem.replacement {
        // A problem in a `tpl` string has moved away from the place of its replacement.
        Some((place, text)) if *place == span => {
            Some(Edit { path: file.path.clone(), range: span.range(), text: text.clone() })
        }
        _ if problem.kind == ProblemKind::Syntax => {
            Some(dashed_key::fix(&file, span.start as usize)?.edit)
        }
        _ => None,
    }
}

fn run(family: &Family) -> Vec<Finding> {
    let mut found = of_loading(family);
    found.extend(family.in_each(|member| of_member(family, member)));
    // What does not parse fails wherever it is used.
    for finding in &mut found {
        finding.target.take_if(|_| {
            matches!(finding.problem.kind, ProblemKind::Syntax | ProblemKind::UnknownFunction)
        });
    }
    let unreached = unreached::findings(family, &found);
    [found, unreached].concat()
}

fn of_loading(family: &Family) -> Vec<Finding> {
    let Family { sources, workspace, .. } = family;
    let mut found = Vec::new();
    for (chart, environment) in family.checked_environments() {
        let unreadable = workspace.instances(sources, chart, environment).err();
        found.extend(unreadable.map(|problem| of_problem(sources, problem)));
        let missing = workspace.missing_charts(sources, environment);
        found.extend(missing.into_iter().map(|problem| table::UNKNOWN_CHART.found(problem)));
    }
    for (problem, target) in &family.failures {
        found.extend(
            target.iter().map(|target| of_problem(sources, problem.clone()).in_target(target)),
        );
    }
    found
}

fn of_member(family: &Family, member: &Member) -> Vec<Finding> {
    let (sources, rendered) = (family.sources, family.rendered(member));
    let warnings = member.resolved.warnings();
    let mut found: Vec<_> = warnings
        .map(|problem| of_problem(sources, problem.clone()).at_most(Severity::Warning))
        .collect();
    let is_instance = member.resolved.target.instance().is_some();
    let invalid_files = |traced: &Traced| -> Vec<Problem> {
        let outputs = traced.rendered.outputs.iter().enumerate().filter(|_| is_instance);
        outputs
            .filter_map(|(at, output)| in_instance_file(output, || traced.map(sources, at)))
            .collect()
    };
    if rendered.errors.is_empty() && rendered.unset.is_empty() && !is_instance {
        return found;
    }

    let with_maps = family.traced(member);
    let traced = &with_maps.rendered;
    let errors =
        traced.errors.iter().filter(|problem| !required::follows_from(&traced.unset, problem));
    found.extend(errors.map(|problem| by_kind(sources, problem.clone(), &table::RENDER)));
    found.extend(traced.unset.iter().map(|problem| required::finding(family, member, problem)));
    found.extend(
        invalid_files(&with_maps)
            .into_iter()
            .map(|problem| table::INVALID_INSTANCE_FILE.found(problem)),
    );
    // A guessed environment may be only one of several files that are meant to go together.
    if member.resolved.target.environment.is_guess {
        for finding in found.iter_mut().filter(|finding| may_lack_a_value(finding.problem.kind)) {
            finding.at_most = Severity::Warning;
        }
    }
    found
}

fn may_lack_a_value(kind: ProblemKind) -> bool {
    !matches!(kind, ProblemKind::Syntax | ProblemKind::UnknownFunction | ProblemKind::ArgumentCount)
}
