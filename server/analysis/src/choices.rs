//! The environments and instances that an editor can offer for a file.

use std::path::Path;

use chart::{Environment, Target};

use crate::preview::target_for;
use crate::usage::Use;
use crate::{Snapshot, show};

pub struct Choices {
    /// What the file is shown through now.
    pub current: Option<Target>,
    pub environments: Vec<String>,
    /// In the current environment.
    pub instances: Vec<Target>,
}

pub fn choices(snapshot: &Snapshot, path: &Path) -> Choices {
    let sources = &snapshot.sources;
    let uses = snapshot.uses(path).unwrap_or_default();
    let names = uses
        .iter()
        .flat_map(|chosen| chosen.workspace.environments(sources, &chosen.chart))
        .map(|environment| environment.name.clone());
    let instances = |Use { workspace, chart, environment }: &Use| {
        workspace.instances(sources, chart, environment).unwrap_or_default()
    };
    Choices {
        current: target_for(snapshot, path).ok(),
        environments: show::distinct([Environment::DEFAULT.to_string()].into_iter().chain(names)),
        instances: uses.iter().flat_map(instances).collect(),
    }
}
