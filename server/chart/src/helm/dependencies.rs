//! Applies a chart's `dependencies`: aliases, conditions, tags and imports.
//!
//! An alias is a shallow copy in Helm, so two aliases of one chart can share what lies below them,
//! and whatever is decided for one then shows in the other. Numbered slots model that sharing.

use std::sync::Arc;

use rayon::prelude::*;
use values::merge::Nulls;
use values::{Dialect, Node, Origin, Problem, Result, Step, ValuePath};

use super::{Disabled, Tree, fill, imports};
use crate::{Chart, Dependency, Sources};

/// The tree that `user_values` select. `defaults` stands in for the top chart's `values.yaml`.
pub fn configure(
    sources: &Sources,
    chart: &Arc<Chart>,
    defaults: Node,
    user_values: &Node,
    dialect: &'static Dialect,
) -> Result<(Tree, Vec<Disabled>)> {
    let mut slots = Slots {
        dialect,
        charts: Vec::new(),
        lists: Vec::new(),
        entries: Vec::new(),
        disabled: Vec::new(),
    };
    // Helm reads these even for a subchart that is off.
    chart.subcharts.par_iter().for_each(|subchart| _ = subchart.values(sources));
    let top = slots.add(sources, chart, None)?;
    slots.charts[top].defaults = defaults;
    slots.select(top, user_values, &ValuePath::default())?;
    slots.import(top)?;
    Ok((slots.tree(top), slots.disabled))
}

const MAX_CHARTS: usize = 20_000;

struct Slots {
    dialect: &'static Dialect,
    charts: Vec<Slot>,
    /// Dependency lists, as positions in `entries`.
    lists: Vec<Option<Vec<usize>>>,
    entries: Vec<Dependency>,
    disabled: Vec<Disabled>,
}

#[derive(Clone)]
struct Slot {
    chart: Arc<Chart>,
    name: String,
    defaults: Node,
    /// The chart that last took this one in, which its templates are named after.
    parent: Option<usize>,
    subcharts: Vec<usize>,
    list: usize,
}

fn push<T>(items: &mut Vec<T>, item: T) -> usize {
    items.push(item);
    items.len() - 1
}

impl Slots {
    fn add(
        &mut self,
        sources: &Sources,
        chart: &Arc<Chart>,
        parent: Option<usize>,
    ) -> Result<usize> {
        let list = self.new_list(chart.metadata.dependencies.clone());
        let (name, defaults) = (chart.metadata.name.clone(), chart.values(sources)?);
        let slot = push(
            &mut self.charts,
            Slot { chart: chart.clone(), name, defaults, parent, subcharts: Vec::new(), list },
        );
        for subchart in &chart.subcharts {
            let added = self.add(sources, subchart, Some(slot))?;
            self.charts[slot].subcharts.push(added);
        }
        Ok(slot)
    }

    fn new_list(&mut self, dependencies: Option<Vec<Dependency>>) -> usize {
        let entries = dependencies
            .map(|all| all.into_iter().map(|entry| push(&mut self.entries, entry)).collect());
        push(&mut self.lists, entries)
    }

    fn dependencies(&self, slot: usize) -> Option<Vec<Dependency>> {
        Some(
            self.lists[self.charts[slot].list]
                .as_ref()?
                .iter()
                .map(|entry| self.entries[*entry].clone())
                .collect(),
        )
    }

    fn adopt(&mut self, slot: usize, subcharts: Vec<usize>) {
        subcharts.iter().for_each(|subchart| self.charts[*subchart].parent = Some(slot));
        self.charts[slot].subcharts = subcharts;
    }

    fn fits(&self, slot: usize, entry: usize) -> bool {
        let (slot, dependency) = (&self.charts[slot], &self.entries[entry]);
        slot.name == dependency.name && dependency.accepts(&slot.chart.metadata.version)
    }

    fn copy_as(&mut self, original: usize, name: String) -> usize {
        let list = match self.dialect.aliases_copy_subcharts {
            true => self.new_list(self.dependencies(original)),
            false => {
                let shared = self.lists[self.charts[original].list].clone();
                push(&mut self.lists, shared)
            }
        };
        let copy = Slot { name, list, ..self.charts[original].clone() };
        let slot = push(&mut self.charts, copy.clone());
        if self.dialect.aliases_copy_subcharts {
            let copies = copy
                .subcharts
                .iter()
                .map(|subchart| self.charts[*subchart].clone())
                .collect::<Vec<_>>();
            let copies =
                copies.into_iter().map(|subchart| push(&mut self.charts, subchart)).collect();
            self.adopt(slot, copies);
        }
        slot
    }

    /// Gives listed subcharts their names and removes those that are off. Without a list nothing
    /// below the chart is looked at.
    fn select(&mut self, slot: usize, values: &Node, mount: &ValuePath) -> Result<()> {
        let Some(mut entries) = self.lists[self.charts[slot].list].clone() else { return Ok(()) };
        if self.charts.len() > MAX_CHARTS {
            let message =
                format!("aliases make more than the limit of {MAX_CHARTS} copies of subcharts");
            return Err(Problem::at(
                self.charts[slot].chart.metadata.span("dependencies"),
                message,
            ));
        }
        let present = self.charts[slot].subcharts.clone();
        let is_listed = |subchart: &usize| entries.iter().any(|entry| self.fits(*subchart, *entry));
        let mut subcharts: Vec<usize> =
            present.iter().copied().filter(|subchart| !is_listed(subchart)).collect();
        for &entry in &entries {
            let key = self.entries[entry].key().to_string();
            if let Some(&found) = present.iter().find(|subchart| self.fits(**subchart, entry)) {
                subcharts.push(self.copy_as(found, key.clone()));
            }
            self.entries[entry].name = key;
        }
        self.adopt(slot, subcharts.clone());

        // At every depth Helm fills this chart's defaults in at the top of the whole tree's values.
        let values = fill(values.clone(), &self.tree(slot), Nulls::Delete, self.dialect)?;
        for &entry in &entries {
            let off = switch(&self.entries[entry], &values, mount).filter(|(enabled, _)| !enabled);
            self.entries[entry].enabled = off.is_none();
            let Some((_, switch)) = off else { continue };
            let name = &self.entries[entry].name;
            for off in subcharts.extract_if(.., |subchart| self.charts[*subchart].name == *name) {
                let (chart, mount) = (self.charts[off].chart.clone(), mount.child(Step::key(name)));
                self.disabled.push(Disabled { chart, mount, switch: switch.clone() });
            }
        }
        entries.retain(|entry| self.entries[*entry].enabled);
        for &subchart in &subcharts {
            self.select(subchart, &values, &mount.child(Step::key(&self.charts[subchart].name)))?;
        }
        self.lists[self.charts[slot].list] = Some(entries).filter(|entries| !entries.is_empty());
        self.adopt(slot, subcharts);
        Ok(())
    }

    /// Folds each subchart's defaults and imports into the defaults of a parent that lists any.
    fn import(&mut self, slot: usize) -> Result<()> {
        for subchart in self.charts[slot].subcharts.clone() {
            self.import(subchart)?;
        }
        let Some(entries) = self.lists[self.charts[slot].list].clone() else { return Ok(()) };
        let tree = self.tree(slot);
        let folded = fill(Node::empty_map(Origin::NONE), &tree, Nulls::Keep, self.dialect)?;
        let wanted =
            entries.iter().flat_map(|entry| imports::take(&mut self.entries[*entry])).collect();
        self.charts[slot].defaults = imports::apply(folded, wanted, &tree, self.dialect);
        Ok(())
    }

    fn tree(&self, slot: usize) -> Tree {
        let Slot { chart, name, defaults, subcharts, .. } = self.charts[slot].clone();
        let subcharts = subcharts.into_iter().map(|subchart| self.tree(subchart)).collect();
        Tree {
            chart,
            name,
            prefix: self.prefix(slot),
            defaults,
            dependencies: self.dependencies(slot),
            subcharts,
        }
    }

    fn prefix(&self, slot: usize) -> String {
        let Slot { name, parent, .. } = &self.charts[slot];
        parent.map_or(name.clone(), |parent| format!("{}/charts/{name}", self.prefix(parent)))
    }
}

/// Whether a dependency is on, and the value that decides that, if one does. The first condition
/// that is a boolean decides; without one, a false tag does, unless another tag is true.
pub fn switch(
    dependency: &Dependency,
    values: &Node,
    mount: &ValuePath,
) -> Option<(bool, ValuePath)> {
    let flag = |path: ValuePath| Some((values.at(&path)?.as_bool()?, path));
    let conditions =
        dependency.condition.trim().split(',').filter(|condition| !condition.is_empty());
    let by_condition = conditions
        .map(|condition| mount.join(&ValuePath::of_keys(condition.split('.'))))
        .find_map(flag);
    let tags =
        dependency.tags.iter().flatten().filter_map(|tag| flag(ValuePath::of_keys(["tags", tag])));
    by_condition.or_else(|| tags.max_by_key(|(enabled, _)| *enabled))
}
