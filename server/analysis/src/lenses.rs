//! Code lenses: the preview and the selected target at the top, and a count of calls on each define.

use std::path::Path;

use values::Span;

use crate::Snapshot;
use crate::flow::flow;
use crate::mend::mended;
use crate::preview::target_for;
use crate::usage::role;

pub struct Lens {
    pub span: Span,
    pub title: String,
    pub kind: LensKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LensKind {
    Preview,
    Target,
    References,
}

pub fn lenses(snapshot: &Snapshot, path: &Path) -> Vec<Lens> {
    let snapshot = &mended(snapshot, path).0;
    let (Ok(file), Ok(target)) = (snapshot.sources.read(path), target_for(snapshot, path)) else {
        return Vec::new();
    };
    let top = |title, kind| Lens { span: Span::start_of(file.id), title, kind };
    let mut lenses =
        vec![top("Render preview".into(), LensKind::Preview), top(target.name(), LensKind::Target)];
    if role(&snapshot.sources, path).is_template() && !file.template().defines.is_empty() {
        // The text is the same in every environment, so one of each chart is enough.
        let uses = snapshot.uses(path).unwrap_or_default();
        let targets =
            uses.iter().flat_map(|chosen| snapshot.targets(chosen, path).unwrap_or_default());
        let flows: Vec<_> = targets.filter_map(|target| flow(snapshot, &target).ok()).collect();
        let calls: std::collections::BTreeMap<_, _> =
            flows.iter().flat_map(|flow| &flow.calls).collect();
        for define in &file.template().defines {
            let count = calls.values().filter(|name| ***name == define.name.text).count();
            let title = format!("{count} reference{}", if count == 1 { "" } else { "s" });
            lenses.push(Lens { span: define.name.span, title, kind: LensKind::References });
        }
    }
    lenses
}

#[cfg(test)]
mod tests {
    use crate::testing::{GAME, Project};

    #[test]
    fn a_helper_file_names_its_target_and_counts_calls() {
        let project = Project::new(GAME).edited(
            "-- charts/lobby/templates/b.yaml\n{{ if false }}{{ template \"kit.level\" }}{{ end }}",
        );
        let titles = |name| {
            super::lenses(&project.snapshot, &project.path(name))
                .into_iter()
                .map(|lens| lens.title)
                .collect::<Vec<_>>()
        };
        assert_eq!(
            titles("charts/kit/templates/_log.tpl"),
            ["Render preview", "default / lobby 1.1.11.1", "2 references"]
        );
        assert_eq!(titles("README.yaml"), [""; 0]);
    }
}
