//! The dot that a template file starts with.

use values::{Cause, Map, MapType, Value};

use super::{Member, chart_object, files_object};
use crate::helm::Tree;
use crate::{Resolved, Sources};

/// One context per chart of the tree. All files of a chart share it, and see each other's changes.
pub struct Contexts<'a> {
    resolved: &'a Resolved,
    charts: Vec<(&'a Tree, Map)>,
}

/// The objects that are the same for every chart. An instance has neither.
pub struct Cluster {
    pub release: Value,
    pub capabilities: Value,
}

impl<'a> Contexts<'a> {
    pub fn new(
        sources: &Sources,
        resolved: &'a Resolved,
        cluster: &Cluster,
        traced: bool,
    ) -> Contexts<'a> {
        let mut contexts = Contexts { resolved, charts: Vec::new() };
        let values = Value::thaw(&resolved.values, traced.then(|| Cause::root(&resolved.values)));
        if traced {
            super::switches::note_modules(resolved, &values);
        }
        contexts.add(sources, &resolved.tree, values, cluster, traced);
        contexts
    }

    fn add(
        &mut self,
        sources: &Sources,
        tree: &'a Tree,
        values: Value,
        cluster: &Cluster,
        traced: bool,
    ) -> Map {
        let dialect = self.resolved.dialect;
        let own = values.as_map().cloned().unwrap_or_default();
        let mut subcharts = Vec::new();
        for subchart in &tree.subcharts {
            // Helm reads the name as a path here, so a chart named `a.b` misses its own section.
            let step = |outer: Value, key| outer.as_map()?.get(key);
            let section =
                subchart.name.split('.').try_fold(values.clone(), step).unwrap_or_default();
            if let Some(section) =
                section.as_map().filter(|_| self.resolved.target.instance().is_none())
            {
                share_globals(&own, section);
            }
            subcharts.push((
                subchart.name.as_str(),
                self.add(sources, subchart, section, cluster, traced).into(),
            ));
        }
        let is_root = std::ptr::eq(tree, &self.resolved.tree);
        let context = Map::from_iter([
            ("Values", Value::from(own.as_type(MapType::Values(dialect))).caused_by(values.cause)),
            ("Chart", chart_object::build(tree, is_root, dialect)),
            ("Files", files_object::build(sources, tree, traced)),
            ("Release", cluster.release.clone()),
            ("Capabilities", cluster.capabilities.clone()),
            ("Subcharts", Map::from_iter(subcharts).into()),
        ]);
        self.charts.push((tree, context.clone()));
        context
    }

    pub fn for_template(&self, member: &Member) -> Value {
        let (_, context) = self
            .charts
            .iter()
            .find(|(tree, _)| std::ptr::eq(*tree, member.tree))
            .expect("every chart has a context");
        let values_type = MapType::Values(self.resolved.dialect);
        let names = [
            ("Name", member.name.as_str().into()),
            ("BasePath", format!("{}/templates", member.tree.prefix).into()),
        ];
        context.insert("Template", Map::of(values_type, names).into());
        context.as_type(values_type).into()
    }
}

/// The maps from `global.a.b` down are one object in Helm, so `set` on one shows in every chart.
fn share_globals(parent: &Map, section: &Map) {
    let map_at = |map: &Map, key: &[u8]| map.get(key).and_then(|value| value.as_map().cloned());
    let (Some(ours), Some(theirs)) = (map_at(parent, b"global"), map_at(section, b"global")) else {
        return;
    };
    for (first, outer) in ours.snapshot() {
        let (Some(outer), Some(copy)) = (outer.as_map(), map_at(&theirs, &first)) else { continue };
        for (second, shared) in outer.snapshot() {
            if shared.as_map().is_some() && map_at(&copy, &second).is_some() {
                copy.insert(second, shared);
            }
        }
    }
}
