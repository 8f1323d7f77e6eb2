//! What a file renders to: one template's output, or for a helper or a layer those of its target.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use bstr::ByteSlice;
use chart::Target;
use chart::render::{Output, Rendered};
use values::{Problem, Result};

use crate::Snapshot;
use crate::symbol::setting;
use crate::usage::role;

#[derive(Default)]
pub struct Preview {
    pub target: Option<Target>,
    pub outputs: Vec<Output>,
    /// Why the outputs are the last good ones, or only what rendered so far.
    pub error: Option<Problem>,
    /// Where the preview differs from what would be deployed.
    pub notes: Vec<Problem>,
}

/// What a preview falls back on while the text is broken. It outlives snapshots.
#[derive(Default)]
pub struct LastGood {
    renders: Mutex<HashMap<String, Arc<Rendered>>>,
    targets: Mutex<HashMap<PathBuf, Target>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl LastGood {
    /// Renders `target`, and remembers the result if it is good.
    pub(crate) fn render(&self, snapshot: &Snapshot, target: &Target) -> Result<Arc<Rendered>> {
        let rendered = snapshot.render(target)?;
        if rendered.errors.is_empty() {
            lock(&self.renders).insert(target.identity(), rendered.clone());
        }
        Ok(rendered)
    }
}

/// `only` asks for the output with that path.
pub fn preview(
    snapshot: &Snapshot,
    last_good: &LastGood,
    path: &Path,
    only: Option<&str>,
) -> Preview {
    let (target, current) = match target_for(snapshot, path) {
        Ok(target) => {
            lock(&last_good.targets).insert(path.into(), target.clone());
            let rendered = last_good.render(snapshot, &target);
            (Some(target), rendered)
        }
        Err(problem) => (lock(&last_good.targets).get(path).cloned(), Err(problem)),
    };
    let error = current
        .as_ref()
        .map_or_else(|problem| Some(problem.clone()), |rendered| rendered.errors.first().cloned());
    let Some(target) = target else { return Preview { error, ..Preview::default() } };

    // Text that rendered whole but is no valid manifest is just what the user needs to see.
    let whole = current.as_ref().ok().filter(|rendered| rendered.is_whole).cloned();
    let rendered = whole
        .or_else(|| lock(&last_good.renders).get(&target.identity()).cloned())
        .or(current.ok())
        .unwrap_or_default();
    let file = snapshot.sources.read(path).ok().map(|file| file.id);
    let has_own = rendered.outputs.iter().any(|output| Some(output.template) == file);
    let is_wanted = |output: &&Output| match only {
        Some(only) => output.path == only,
        None if has_own => Some(output.template) == file,
        None => target.instance().is_some() || !output.text.trim().is_empty(),
    };
    let notes = snapshot
        .resolve(&target)
        .iter()
        .flat_map(|resolved| resolved.warnings().cloned().chain(resolved.doubts()))
        .collect();
    Preview {
        outputs: rendered.outputs.iter().filter(is_wanted).cloned().collect(),
        target: Some(target),
        error,
        notes,
    }
}

/// The target that `path` is shown through.
pub fn target_for(snapshot: &Snapshot, path: &Path) -> Result<Target> {
    let uses = snapshot.uses(path)?;
    let first = uses.first().ok_or_else(|| {
        let problem = Problem::new(format!("no chart reads {}", snapshot.sources.display(path)));
        problem.help("preview a template, a chart's values or a file of a group")
    })?;
    let mut targets = snapshot.targets(first, path)?;
    // A library's helpers may serve only instances, or only releases.
    if role(&snapshot.sources, path).is_template()
        && (!path.starts_with(&first.chart) || path.starts_with(first.chart.join("charts")))
        && (targets.len() > 1 || uses.len() > 1)
        && let Ok(Some(found)) =
            setting(snapshot, path, &*snapshot.sources.read(path)?, |sightings| sightings.ran)
        && found.sightings.ran
    {
        return Ok(found.resolved.target.clone());
    }
    Ok(targets.swap_remove(0))
}

#[cfg(test)]
mod tests {
    use super::LastGood;
    use crate::testing::{GAME, Project};

    fn shown(project: &Project, last_good: &LastGood, path: &str) -> String {
        let preview = super::preview(&project.snapshot, last_good, &project.path(path), None);
        let outputs = preview
            .outputs
            .iter()
            .map(|output| format!("{}: {}", output.path, String::from_utf8_lossy(&output.text)));
        let error = preview.error.map_or(String::new(), |problem| format!("stale: {problem}"));
        format!(
            "{}\n{}{error}",
            preview.target.map(|target| target.name()).unwrap_or_default(),
            outputs.collect::<String>()
        )
    }

    #[test]
    fn a_template_shows_its_own_output_and_a_layer_its_target_s() {
        let (project, last_good) = (Project::new(GAME), LastGood::default());
        assert_eq!(
            shown(&project, &last_good, "charts/lobby/templates/map.yaml"),
            "default / lobby\nlobby/templates/map.yaml: port: 7000\n"
        );
        assert_eq!(
            shown(&project, &last_good, "values/dev/lobby.yaml"),
            "dev / lobby 1.1.11.1\nlobby/cfg/lobby_1.1.11.1.yaml: level: debug\n"
        );
    }

    #[test]
    fn the_selected_instance_decides_for_a_shared_layer() {
        let mut project = Project::new(GAME);
        project.snapshot.settings.instance = Some("1.1.12.1".into());
        let expected = "default / robot 1.1.12.1\nrobot/robot_1.1.12.1.ini: level = warn\n";
        assert_eq!(shown(&project, &LastGood::default(), "values/default/global.yaml"), expected);
    }

    #[test]
    fn a_library_is_shown_through_a_target_that_runs_it() {
        let preview =
            shown(&Project::new(GAME), &LastGood::default(), "charts/kit/templates/_log.tpl");
        assert_eq!(
            preview,
            "default / lobby 1.1.11.1\nlobby/cfg/lobby_1.1.11.1.yaml: level: info\n"
        );
    }

    #[test]
    fn broken_text_keeps_the_last_good_output() {
        let (project, last_good) = (Project::new(GAME), LastGood::default());
        let path = "charts/robot/robot.ini.tpl";
        let good = shown(&project, &last_good, path);
        for (changes, error) in [
            ("-- charts/robot/robot.ini.tpl\n{{ if }}\n", "stale: the action ends too early"),
            ("-- values/default/global.yaml\nlog: [\n", "stale: "),
            ("-- values/default/deploy.yaml\nproc_desc: 1\n", "stale: `proc_desc` must be a list"),
        ] {
            let broken = shown(&project.edited(changes), &last_good, path);
            assert!(broken.starts_with(&format!("{good}{error}")), "{broken}");
        }
    }

    #[test]
    fn without_a_good_render_it_shows_what_rendered_so_far() {
        let project =
            Project::new(GAME).edited("-- charts/robot/robot.ini.tpl\nfirst\n{{ fail \"no\" }}\n");
        let expected = "default / robot 1.1.12.1\nrobot/robot_1.1.12.1.ini: first\nstale: no";
        assert_eq!(shown(&project, &LastGood::default(), "charts/robot/robot.ini.tpl"), expected);
    }
}
