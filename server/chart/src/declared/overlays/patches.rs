//! Loads a kustomization's patches and finds the resources that each is for.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;

use values::formats::yaml;
use values::{Content, Node, Origin, Problem, Result};

use super::selector::Selector;
use super::{Build, Builder, Overlay, Resource, broken, json_patch, merge_patch};
use crate::declared::repository::{READING, at, is_set, text};

impl Builder<'_> {
    /// `entry` is a map, or in the older fields a path or the patch's text.
    pub(super) fn patch(&mut self, overlay: &Overlay, entry: &Node, build: &mut Build) {
        let is_path = entry.as_text().is_some_and(|it| !it.contains(&b':'));
        let name = at(entry, "path").or(is_path.then_some(entry));
        let file = name.map(|name| Rc::<Path>::from(overlay.path(name)));
        self.used.extend(file.as_deref().map(Path::to_path_buf));
        self.steps += 1 + build.resources.len() / 128;

        let selector = at(entry, "target").map(Selector::new);
        let is_selected = |it: &Resource| selector.as_ref().is_none_or(|own| own.selects(it));
        build.patches_a_release |= text(entry, "target.kind") == "HelmRelease";
        if selector.is_some() && !build.resources.iter().any(is_selected) {
            return;
        }
        let written = name.or(at(entry, "patch")).unwrap_or(entry);
        let place = written.origin.value_span();
        let documents = match &file {
            Some(file) => self.repository.documents(file).iter().cloned().collect(),
            None => self.documents_in(written),
        };
        let documents: Vec<Node> = match documents {
            Ok(documents) => documents,
            Err(problem) => {
                for resource in build.resources.iter_mut().filter(|it| is_selected(it)) {
                    resource.doubt(place, "a patch that does not load", Vec::new());
                    resource.more_files.extend(file.clone());
                }
                return build.problems.push(broken(&problem.or_at(place)));
            }
        };
        for patch in &documents {
            if selector.is_none() && !patch.is_map() {
                let problem = Problem::at(place, "a patch that is no map needs a `target`");
                build.doubt_all(place, "a patch without a target");
                build.problems.push(broken(&problem));
                continue;
            }
            let (is_meant, mut is_used) = (Resource::meant_by(patch), false);
            build.resources.retain_mut(|resource| {
                if !selector.as_ref().map_or_else(|| is_meant(resource), |it| it.selects(resource))
                {
                    return true;
                }
                is_used = true;
                resource.more_files.extend(file.clone());
                match patch.as_list() {
                    Some(operations) => json_patch::apply(resource, operations),
                    None if merge_patch::is_deletion(patch) => return false,
                    None => merge_patch::apply(
                        resource,
                        patch,
                        is_set(entry, "options.allowNameChange"),
                    ),
                }
                resource.note_id();
                true
            });
            if !is_used && selector.is_none() && text(patch, "kind") == "HelmRelease" {
                build.patches_a_release = true;
                let message = "this patch matches no HelmRelease that is here";
                let place = at(patch, "metadata.name").map_or(place, |it| it.origin.value_span());
                let help = "without a `target`, its apiVersion, name and namespace must all match";
                build.problems.push(Problem::at(place, message).help(help));
            }
        }
    }

    fn documents_in(&self, written: &Node) -> Result<Vec<Node>> {
        let Some(text) = written.as_text() else { return Ok(vec![written.clone()]) };
        if text.starts_with(b"[") && serde_json::from_slice::<serde_json::Value>(text).is_err() {
            return Err(Problem::new(
                "Kustomize reads a patch that starts with `[` as JSON, which this is not",
            ));
        }
        let documents = yaml::read_documents(written.origin.file(), text, READING).into_iter();
        let all = documents
            .collect::<Result<_>>()
            .map(|it| Node::new(Content::List(Arc::new(it)), Origin::NONE));
        let all = self.repository.placed_in(written, all, &|range| range)?;
        Ok(all.as_list().unwrap_or_default().to_vec())
    }
}
