//! Argo CD's Application and ApplicationSet.

mod application;
mod build_environment;
mod generators;
mod git;
mod layers;
mod patch;
mod paths;
mod template;
#[cfg(test)]
mod tests;

use std::path::Path;

use values::{Node, Problem, Result};

use super::repository::{at, list, text};
use super::{Found, Repository};
use application::Application;
use template::Filler;

/// All of a template that has a say in a release.
const FILLED: [&str; 6] = [
    "metadata.name",
    "spec.project",
    "spec.destination.namespace",
    "spec.source",
    "spec.sources",
    "spec.sourceHydrator.drySource",
];

pub fn find(repository: &Repository, found: &mut Found) {
    let kinds = ["Application", "ApplicationSet"];
    for (file, resource) in repository.resources("argoproj.io", &kinds, found) {
        match &*text(&resource, "kind") {
            "Application" => Application::new(repository, file, resource).declare(found),
            _ => declare_set(repository, file, &resource, found),
        }
    }
}

fn declare_set(repository: &Repository, file: &Path, set: &Node, found: &mut Found) {
    let filler = Filler::new(repository, set);
    for generator in list(set, "spec.generators") {
        let declared = template_for(set, generator).and_then(|template| {
            for parameters in generators::generate(&filler, generator)? {
                match generated(&filler, file, set, &template, &parameters) {
                    Ok(application) => application.declare(found),
                    Err(problem) => found.unread.push(problem),
                }
            }
            Ok(())
        });
        found.unread.extend(declared.err());
    }
}

/// A generator may have a template of its own, whose gaps the set's fills.
fn template_for(set: &Node, generator: &Node) -> Result<Node> {
    let Some(shared) = at(set, "spec.template") else {
        let place = at(set, "kind").unwrap_or(set).origin.key;
        return Err(Problem::at(place, "this ApplicationSet has no `template`"));
    };
    let own = generator.entries().iter().find_map(|(_, it)| at(it, "template"));
    Ok(own.map_or_else(|| shared.clone(), |own| patch::apply(shared, &patch::without_blanks(own))))
}

fn generated<'a>(
    filler: &Filler<'a>,
    file: &'a Path,
    set: &Node,
    template: &Node,
    parameters: &Node,
) -> Result<Application<'a>> {
    let mut application = Application::new(filler.repository, file, template.clone());
    for path in FILLED {
        let part = path.split('.').try_fold(&mut application.resource, Node::get_mut);
        if let Some(part) = part {
            *part = filler.fill(part, parameters, &mut application.filled_values)?;
        }
    }
    if let Some(patch) = at(set, "spec.templatePatch") {
        let patch = filler.yaml(patch, parameters)?;
        application.resource = patch::apply(&application.resource, &patch);
    }
    let holders = parameters.entries().iter().map(|(_, it)| it.origin.file());
    let holders = holders.filter_map(|id| filler.repository.sources.file(id));
    application.more_files.extend(holders.map(|file| file.path.clone()));
    application.more_files.dedup();
    Ok(application)
}
