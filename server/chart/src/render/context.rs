//! The dot that a template file starts with.

use std::cell::OnceCell;

use values::access::Site;
use values::formats::json;
use values::{Cause, Draft, Map, MapType, Text, Value};

use super::files_object::{self, FilesRead};
use super::{chart_object, switches};
use crate::helm::Tree;
use crate::{Resolved, Sources};

/// One context per chart of the tree. All files of a chart share it, and see each other's changes.
pub struct Contexts<'a> {
    resolved: &'a Resolved,
    cluster: Cluster,
    charts: Vec<Context<'a>>,
    pub files_read: FilesRead,
}

struct Context<'a> {
    tree: &'a Tree,
    dot: Map,
    base_path: Value,
    /// If not, its `.Values` is an empty map that is no part of the layers.
    has_section: bool,
    switches: OnceCell<Vec<Cause>>,
}

/// The objects that are the same for every chart. An instance has neither.
#[derive(Clone)]
pub struct Cluster {
    pub release: Value,
    pub capabilities: Value,
}

impl Cluster {
    pub const NONE: Cluster = Cluster { release: Value::NIL, capabilities: Value::NIL };
}

impl<'a> Contexts<'a> {
    pub fn new(
        sources: &Sources,
        resolved: &'a Resolved,
        cluster: &Cluster,
        traced: bool,
    ) -> Contexts<'a> {
        let mut contexts = Contexts {
            resolved,
            cluster: cluster.clone(),
            charts: Vec::new(),
            files_read: FilesRead::default(),
        };
        let cause = traced.then(|| Cause::root(&resolved.values));
        let values = Value::thaw_at(&resolved.values, cause, || Site::VALUES);
        if traced {
            switches::note_modules(resolved, &values);
        }
        contexts.add(sources, &resolved.tree, values, traced);
        contexts
    }

    fn add(&mut self, sources: &Sources, tree: &'a Tree, values: Value, traced: bool) -> Map {
        let dialect = self.resolved.dialect;
        let has_section = values.as_map().is_some();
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
                self.add(sources, subchart, section, traced).into(),
            ));
        }
        let is_root = std::ptr::eq(tree, &self.resolved.tree);
        let context = Map::from_iter([
            ("Values", Value::from(own.as_type(MapType::Values(dialect))).caused_by(values.cause)),
            ("Chart", chart_object::build(tree, is_root, dialect)),
            ("Files", files_object::build(sources, &self.files_read, tree, traced)),
            ("Release", self.cluster.release.clone()),
            ("Capabilities", self.cluster.capabilities.clone()),
            ("Subcharts", Map::from_iter(subcharts).into()),
        ]);
        let base_path = format!("{}/templates", tree.prefix).into();
        self.charts.push(Context {
            tree,
            dot: context.clone(),
            base_path,
            has_section,
            switches: OnceCell::new(),
        });
        context
    }

    /// All that they are made from, apart from the chart and the values. With the same chart, it
    /// also settles which files run, and in what order.
    pub fn setting(&self) -> String {
        let charts = Vec::from_iter(self.charts.iter().map(|it| (&it.tree.prefix, it.has_section)));
        let cluster = [&self.cluster.release, &self.cluster.capabilities].map(spelled_out);
        format!("{} {charts:?} {cluster:?}", self.resolved.dialect.name)
    }

    /// A number for a chart, which is the same in every render of the same charts.
    pub fn number_of(&self, tree: &Tree) -> usize {
        let position = self.charts.iter().position(|it| std::ptr::eq(it.tree, tree));
        position.expect("every chart has a context")
    }

    pub fn for_template(&self, name: &str, chart: usize) -> Value {
        let Context { dot, base_path, .. } = &self.charts[chart];
        let values_type = MapType::Values(self.resolved.dialect);
        let names = [("Name", name.into()), ("BasePath", base_path.clone())];
        dot.insert("Template", Map::of(values_type, names).into());
        dot.as_type(values_type).into()
    }

    /// Makes what keeps a chart on a condition of its output.
    pub fn with_switches(&self, cause: Option<Cause>, chart: usize) -> Option<Cause> {
        let (cause, Context { tree, switches, .. }) = (cause?, &self.charts[chart]);
        let switches = switches.get_or_init(|| switches::of_subchart(self.resolved, tree));
        Cause::chosen(Some(cause), switches.clone())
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

/// As JSON, which unlike Go's printing follows pointers.
fn spelled_out(object: &Value) -> Text {
    let mut draft = Draft::default();
    json::write(object, &mut draft, json::Style::Raw)
        .expect("it holds only text, numbers and flags");
    draft.bytes.into()
}
