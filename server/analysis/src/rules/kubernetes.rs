//! Manifests that the API server would refuse.

mod declarations;
mod duplicates;
#[cfg(test)]
mod tests;

use bstr::ByteSlice;
use chart::sources::Storage;
use declarations::*;
use kube::{Fault, Flaw};
use values::{Node, Problem, Span, Step};

use super::{Check, Family, Finding, Member, Rule, Severity};
use crate::cluster;
use crate::edit::Edit;
use crate::manifests::{Manifest, Part, manifests};

pub const CHECKS: &[Check] = &[Check {
    rules: &[
        &UNKNOWN_FIELD,
        &WRONG_TYPE,
        &INVALID_CHOICE,
        &MISSING_FIELD,
        &OUT_OF_RANGE,
        &PATTERN_MISMATCH,
        &SELECTOR_MISMATCH,
        &MISSING_VOLUME,
        &DUPLICATE_CONTAINER,
        &INVALID_NAME,
        &INVALID_LABEL,
        &DUPLICATE_RESOURCE,
        &REMOVED_API,
        &UNSERVED_KIND,
        &MISNAMED_CRD,
        &INVALID_CRD_FILE,
        &INVALID_OPENAPI,
    ],
    run: |family| family.in_each(|member| in_release(family, member)),
}];

fn in_release(family: &Family, member: &Member) -> Vec<Finding> {
    let (snapshot, sources, resolved) = (family.snapshot, family.sources, &member.resolved);
    let target = &resolved.target;
    let manifests = manifests(snapshot, target);
    let crd_files = cluster::crd_files(sources, resolved);
    if target.instance().is_some() || (manifests.is_empty() && crd_files.is_empty()) {
        return Vec::new();
    }
    let config = target.environment.config_file.as_ref().and_then(|path| sources.read(path).ok());
    let in_config = config.map_or(Span::NONE, |file| Span::start_of(file.id));
    if let Some(path) = &target.environment.openapi
        && let Err(problem) = cluster::saved(sources, path)
    {
        return vec![INVALID_OPENAPI.found(problem.or_at(in_config))];
    }
    let api_versions: Vec<&str> = manifests.iter().map(Manifest::api_version).collect();
    let schemas = cluster::schemas(snapshot, target, &api_versions);
    let minor = cluster::minor_version(snapshot, target);

    let mut found = duplicates::among(family, member, &manifests, &schemas);
    for manifest in manifests.iter() {
        for fault in schemas.faults(&manifest.node, minor, template::functions::is_match) {
            let part = if fault.is_in_key { Part::Key } else { Part::Value };
            let problem = manifest.fault(snapshot, resolved, &fault.field, part, &fault.message);
            found.push(finding(family, &manifest.node, fault, problem));
        }
    }
    for file in &crd_files {
        for stored in cluster::stored(sources, file).iter().flatten() {
            for fault in schemas.faults_in_head(stored, minor) {
                let node = stored.at(&fault.field).unwrap_or(stored);
                let problem = Problem::at(node.origin.key, &fault.message);
                found.push(finding(family, stored, fault, problem));
            }
        }
    }

    for file in crd_files.into_iter().map(Ok).chain(cluster::configured_files(sources, target)) {
        let problems = match file {
            Ok(file) => cluster::stored(sources, &file)
                .iter()
                .filter_map(|it| it.as_ref().err().cloned())
                .collect(),
            Err(problem) => vec![problem.or_at(in_config)],
        };
        found.extend(problems.into_iter().map(|problem| INVALID_CRD_FILE.found(problem)));
    }

    // The user cannot change a package, and needs to hear of it only if the release fails.
    let is_packed =
        |span: Span| sources.file(span.file).is_some_and(|file| file.storage == Storage::Packed);
    found.retain(|finding| {
        [finding.rule.severity, finding.at_most] == [Severity::Error; 2]
            || !finding.problem.span.is_some_and(is_packed)
    });
    // A guessed environment may be only one of several files that are meant to go together.
    if target.environment.is_guess {
        for finding in found.iter_mut().filter(|finding| finding.at_most == Severity::Error) {
            finding.at_most = Severity::Warning;
        }
    }
    found
}

fn rule_for(flaw: Flaw) -> &'static Rule {
    match flaw {
        Flaw::UnknownField => &UNKNOWN_FIELD,
        Flaw::WrongType => &WRONG_TYPE,
        Flaw::NotAChoice => &INVALID_CHOICE,
        Flaw::MissingField => &MISSING_FIELD,
        Flaw::OutOfRange => &OUT_OF_RANGE,
        Flaw::Pattern => &PATTERN_MISMATCH,
        Flaw::Selector => &SELECTOR_MISMATCH,
        Flaw::MissingVolume => &MISSING_VOLUME,
        Flaw::DuplicateContainer => &DUPLICATE_CONTAINER,
        Flaw::Name => &INVALID_NAME,
        Flaw::Label => &INVALID_LABEL,
        Flaw::CrdName => &MISNAMED_CRD,
        Flaw::Removed => &REMOVED_API,
        Flaw::NotServed => &UNSERVED_KIND,
    }
}

fn finding(family: &Family, manifest: &Node, fault: Fault, mut problem: Problem) -> Finding {
    let written = match fault.field.last() {
        Some(Step::Key(key)) if fault.is_in_key => Some(key),
        _ => manifest.at(&fault.field).and_then(Node::as_text),
    };
    let meant = written.and_then(|text| template::closest(&text.lossy(), &fault.candidates));
    problem.help = fault.help.or(meant.map(|meant| format!("did you mean `{meant}`?")));
    let mut severity = if fault.doubt.is_some() { Severity::Warning } else { Severity::Error };
    // Charts often ship only some of a group's CRDs, so a kind that resembles none of them may well exist.
    if fault.flaw == Flaw::NotServed
        && fault.doubt.is_some()
        && !fault.candidates.is_empty()
        && meant.is_none()
    {
        severity = Severity::Hint;
    }
    if fault.flaw == Flaw::MissingField && fault.doubt.is_some() {
        severity = Severity::Hint;
    }
    if fault.flaw == Flaw::Removed && asks_the_cluster(family, &problem) {
        severity = Severity::Hint;
        problem = problem.note("the template looks at `.Capabilities.APIVersions`, so on a cluster it may choose another");
    }
    problem.notes.extend(fault.doubt);

    // It is safe to respell only what is written as such at the place.
    let respelling = problem.span.zip(written).zip(meant).and_then(|((span, written), meant)| {
        let file = family.sources.file(span.file).filter(|file| file.storage != Storage::Packed)?;
        let range = span.start as usize..span.end as usize;
        (file.text().get(range.clone())? == written.as_bytes()).then(|| Edit {
            path: file.path.clone(),
            range,
            text: meant.clone(),
        })
    });
    let finding = rule_for(fault.flaw).found(problem).at_most(severity);
    match respelling {
        Some(edit) => finding.fixed_by(format!("Change to `{}`", edit.text), vec![edit]),
        None => finding,
    }
}

/// Offline, Helm's list of API versions lacks some that clusters have, and has some that are gone.
fn asks_the_cluster(family: &Family, problem: &Problem) -> bool {
    let places = problem.span.iter().chain(problem.related.iter().map(|(span, _)| span));
    let mut files = places.filter_map(|span| family.sources.file(span.file));
    files.any(|file| file.text().contains_str(".APIVersions"))
}
