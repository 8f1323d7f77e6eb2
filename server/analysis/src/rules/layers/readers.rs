//! All that may read a target's values: its templates, Helm and atdtool. In doubt, a key is read.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;
use chart::{Chart, Resolved};
use values::{Node, Step, ValuePath};

use crate::flow::{Flow, loose_texts};
use crate::rules::{Family, Member};

/// What atdtool reads or sets at the top of the values.
const ATDTOOL_KEYS: [&str; 7] =
    ["type_name", "func_name", "world_id", "zone_id", "instance_id", "type_id", "bus_addr"];

pub struct Readers {
    pub top: Reads,
    /// The fields that are read from something of which the origin is not known.
    pub loose_names: HashSet<Step>,
}

/// The reads at and below one key.
#[derive(Default)]
pub struct Reads {
    /// All that lies below counts as read.
    pub is_whole: bool,
    pub below: BTreeMap<Step, Reads>,
}

/// The reads that `path` leads to from any of `reads`. None means that nothing reads it.
pub fn follow<'r>(reads: &[&'r Reads], path: &[Step]) -> Vec<&'r Reads> {
    let step_down = |reads: Vec<&'r Reads>, step: &Step| match reads.iter().find(|at| at.is_whole) {
        Some(whole) => vec![*whole],
        None => {
            let next = reads.iter().flat_map(|at| [at.below.get(step), at.below.get(&Step::Each)]);
            next.flatten().collect()
        }
    };
    path.iter().fold(reads.to_vec(), step_down)
}

impl Readers {
    pub fn of(family: &Family, member: &Member) -> Readers {
        let (sources, resolved, flow) = (family.sources, &*member.resolved, family.flow(member));
        let mut top = Reads { is_whole: resolved.tree.chart.is_absent, ..Reads::default() };
        top.add_templates(&flow);
        for (mount, chart) in resolved.charts() {
            top.add_helm(resolved, &mount, chart);
        }
        for (mount, text) in loose_texts(sources, resolved, &flow) {
            sources.file(text.file).inspect(|file| top.add_mentions(&mount, file.slice(text)));
        }
        if !resolved.target.environment.groups.is_empty() {
            top.add_atdtool(resolved);
        }
        Readers { top, loose_names: flow.unsure.values().cloned().collect() }
    }
}

impl Reads {
    fn add(&mut self, path: &[Step]) -> &mut Reads {
        path.iter().fold(self, |at, step| at.below.entry(step.clone()).or_default())
    }

    fn add_templates(&mut self, flow: &Flow) {
        flow.reads.values().flatten().for_each(|key| _ = self.add(key));
        for escape in &flow.escapes {
            let at = self.add(&escape.key);
            match &escape.names {
                _ if escape.is_deep => at.is_whole = true,
                Some(names) => names.iter().for_each(|name| _ = at.add(&[Step::key(name)])),
                None => _ = at.add(&[Step::Each]),
            }
        }
        self.below.values_mut().for_each(Reads::make_ends_whole);
    }

    /// A map from which no key is read matters as a whole, if only for being empty or not.
    fn make_ends_whole(&mut self) {
        self.is_whole |= self.below.is_empty();
        self.below.values_mut().for_each(Reads::make_ends_whole);
    }

    fn add_mentions(&mut self, mount: &ValuePath, text: &[u8]) {
        const START: &str = ".Values.";
        for start in text.find_iter(START) {
            let rest = &text[start + START.len()..];
            let is_in_chain = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._".contains(byte);
            let chain = &rest[..rest.iter().take_while(is_in_chain).count()];
            self.add(&mount.join(&ValuePath::of_keys(chain.split_str(".")))).is_whole = true;
        }
    }

    fn add_helm(&mut self, resolved: &Resolved, mount: &ValuePath, chart: &Chart) {
        // A parent chart, which need not be in the workspace, reads these.
        let for_parents = ["global", "exports"].into_iter();
        for name in for_parents.chain(mount.is_empty().then_some("enabled")) {
            self.add(&mount.child(Step::key(name))).is_whole = true;
        }
        let is_off = resolved.disabled.iter().any(|off| off.mount == *mount);
        let dotted = |path: &str| ValuePath::of_keys(path.trim().split('.'));
        for dependency in chart.metadata.dependencies() {
            for condition in dependency.condition.split(',') {
                self.add(&mount.join(&dotted(condition)));
            }
            for tag in dependency.tags.iter().flatten() {
                self.add(&ValuePath::of_keys(["tags", tag]));
            }
            let name =
                if dependency.alias.is_empty() { &dependency.name } else { &dependency.alias };
            let section = mount.child(Step::key(name));
            let imports = dependency.import_values.iter().flatten();
            for child in imports.filter_map(|import| import.get("child").and_then(Node::as_text)) {
                self.add(&section.join(&dotted(&child.lossy()))).is_whole = true;
            }
            // Below a chart that is off no alias is applied, so its subcharts' reads lie elsewhere.
            self.add(&section).is_whole |= is_off;
            // The helpers of a library that is missing could read anything.
            if chart.subcharts.iter().all(|subchart| subchart.metadata.name != dependency.name) {
                self.add(mount).is_whole = true;
            }
        }
    }

    fn add_atdtool(&mut self, resolved: &Resolved) {
        for name in ATDTOOL_KEYS {
            self.add(&[Step::key(name)]);
        }
        for module in &resolved.modules {
            self.add(&[Step::Key(module.name.clone()), Step::key("enabled")]);
        }
    }
}
