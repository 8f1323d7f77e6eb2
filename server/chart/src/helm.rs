//! Helm's own layering: which subcharts take part, and how defaults fill in under the user's values.

mod defaults;
mod dependencies;
mod globals;
mod imports;
pub(crate) mod schema;

use std::sync::Arc;

use values::{Node, Step, ValuePath};

pub(crate) use defaults::fill;
pub(crate) use dependencies::{configure, switch};

use crate::{Chart, Dependency};

/// A chart as one target uses it: under its alias, with only the subcharts that are on.
#[derive(Clone)]
pub struct Tree {
    pub chart: Arc<Chart>,
    pub name: String,
    /// The start of its templates' names, such as `shop/charts/db`.
    pub prefix: String,
    /// Its `values.yaml`, and after imports everything that was folded into that.
    pub(crate) defaults: Node,
    /// The dependency list as `.Chart` shows it.
    pub(crate) dependencies: Option<Vec<Dependency>>,
    pub subcharts: Vec<Tree>,
}

impl Tree {
    /// Every chart of the tree with the path of its values, parents before their subcharts.
    pub fn mounts(&self) -> Vec<(ValuePath, &Tree)> {
        let mut found = vec![(ValuePath::default(), self)];
        let mut next = 0;
        while let Some((mount, tree)) = found.get(next).cloned() {
            found.extend(
                tree.subcharts
                    .iter()
                    .map(|subchart| (mount.child(Step::key(&subchart.name)), subchart)),
            );
            next += 1;
        }
        found
    }
}

/// A subchart that a condition or a tag has switched off.
#[derive(Clone)]
pub struct Disabled {
    pub chart: Arc<Chart>,
    pub mount: ValuePath,
    /// The value that is false.
    pub switch: ValuePath,
}
