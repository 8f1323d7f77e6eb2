//! The saved nodes of an environment's cluster.

use chart::{Environment, Sources};
use kube::ClusterNode;
use values::formats::yaml;
use values::{Result, Span};

use crate::symbol::LENIENT;

/// Empty if the configuration names no file.
pub fn nodes(sources: &Sources, environment: &Environment) -> Result<Vec<ClusterNode>> {
    let Some(path) = &environment.nodes else { return Ok(Vec::new()) };
    let read = |sources: &Sources| {
        let file = sources.read(path).map_err(|problem| {
            let config = environment.config_file.as_ref().and_then(|it| sources.read(it).ok());
            config.into_iter().fold(problem, |problem, it| problem.or_at(Span::start_of(it.id)))
        })?;
        let mut nodes =
            yaml::read(file.id, file.text(), LENIENT).and_then(|it| ClusterNode::all_in(&it));
        if let Err(problem) = &mut nodes {
            let place = problem.span.filter(|span| span.file == file.id);
            problem.span = place.or(Some(Span::start_of(file.id)));
        }
        nodes
    };
    let key = format!("{path:?} {:?}", environment.config_file);
    sources.memo(&key, read).map_err(|problem| {
        problem.help("`nodes` in helm-layers.yaml names the output of `kubectl get nodes -o yaml`")
    })
}
