//! Argo CD's Application.

use std::path::Path;

use values::formats::set::Flag;
use values::{Node, Problem, ProblemKind};

use super::repository::{at, is_set, list, some_text, text};
use super::{Declaration, Found, Given, Remote, Repository};
use crate::LayerKind;
use crate::sources::normalize;
use crate::workspace::is_chart;

pub fn find(repository: &Repository, found: &mut Found) {
    for (_, set) in repository.resources("argoproj.io", &["ApplicationSet"], found) {
        let generators = list(&set, "spec.generators").iter().flat_map(Node::entries);
        let unread = generators
            .filter(|(_, it)| at(it, "elements").is_none_or(|it| it.children().next().is_some()));
        found.unread.extend(unread.map(|(name, it)| {
            Problem::at(it.origin.key, format!("the `{name}` generator is not read"))
        }));
    }
    for (path, application) in repository.resources("argoproj.io", &["Application"], found) {
        let source = at(&application, "spec.source");
        found
            .declarations
            .extend(source.and_then(|it| declaration(repository, path, &application, it)));
    }
}

fn declaration(
    repository: &Repository,
    file: &Path,
    application: &Node,
    source: &Node,
) -> Option<Declaration> {
    let (name, place) =
        (text(application, "metadata.name"), at(application, "metadata.name")?.origin.value_span());
    let mut it = Declaration::new("Argo CD", place, name.clone(), file.parent()?.into());
    let (url, chart) = (text(source, "repoURL"), some_text(source, "chart"));
    let (version, is_git) = (text(source, "targetRevision"), chart.is_none());
    repository.set_chart(
        &mut it,
        Remote { url, name: chart.unwrap_or(text(source, "path")), version, is_git },
    );
    if is_git && !is_chart(repository.sources, &it.chart) {
        return None;
    }
    it.release_name = some_text(source, "helm.releaseName").or(Some(name));
    it.aliases.extend(it.release_name.clone());
    it.namespace = some_text(application, "spec.destination.namespace");

    for file in list(source, "helm.valueFiles") {
        let (name, place) = (file.as_text()?.to_string(), file.origin.value_span());
        let may_be_missing = is_set(source, "helm.ignoreMissingValueFiles");
        it.layers.push(match is_git {
            true => Given::File { path: normalize(&it.chart.join(name)), place, may_be_missing },
            false => Given::InChart { name, place, may_be_missing },
        });
    }
    match (at(source, "helm.valuesObject"), at(source, "helm.values")) {
        (Some(object), dead) => {
            it.layers.push(Given::Values(LayerKind::Inline, object.clone()));
            it.warnings.extend(dead.map(|dead| {
                Problem::at(
                    dead.origin.key,
                    "Argo CD ignores `values` where there is `valuesObject`",
                )
                .related(object.origin.key, "only this counts")
                .help("move these values into `valuesObject`")
                .of_kind(ProblemKind::IgnoredValues)
            }));
        }
        (None, Some(text)) => it.layers.push(repository.inline(LayerKind::Inline, text)),
        (None, None) => {}
    }
    for parameter in list(source, "helm.parameters") {
        let name = at(parameter, "name")?.origin.value_span();
        it.layers.push(Given::Assignment {
            kind: LayerKind::Parameter,
            flag: if is_set(parameter, "forceString") { Flag::String } else { Flag::Typed },
            text: format!("{}={}", text(parameter, "name"), text(parameter, "value")),
            name,
            value: at(parameter, "value").map_or(name, |value| value.origin.value_span()),
        });
    }
    Some(it)
}
