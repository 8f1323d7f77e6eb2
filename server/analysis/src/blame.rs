//! The source map of a target, both ways: from output to its causes, and from a cause to its output.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use chart::render::{Rendered, retrace};
use chart::sources::Lines;
use chart::{Options, Resolved, Sources, Target};
use rayon::prelude::*;
use template::source_map::{Blame, Effect, SourceMap};
use values::{Cause, Result, Span, Step, ValuePath, work};

use crate::Snapshot;
use crate::preview::target_for;
use crate::symbol::{Symbol, symbol_at};
use crate::usage::role;

/// A render with its source maps, each of which is worked out when it is first asked for.
pub struct Traced {
    pub rendered: Arc<Rendered>,
    /// What it takes to trace an output, if the render itself had no trace.
    untraced: Option<(Arc<Resolved>, Options)>,
    units: AtomicU64,
    causes: Vec<OnceLock<Option<Cause>>>,
    maps: Vec<OnceLock<SourceMap>>,
}

impl Traced {
    /// Of a render that had a trace.
    pub fn new(rendered: Rendered) -> Traced {
        Traced::of(Arc::new(rendered), None)
    }

    fn of(rendered: Arc<Rendered>, untraced: Option<(Arc<Resolved>, Options)>) -> Traced {
        let causes = rendered.outputs.iter().map(|_| OnceLock::new()).collect();
        let maps = rendered.outputs.iter().map(|_| OnceLock::new()).collect();
        Traced { rendered, untraced, units: work::PER_RENDER.into(), causes, maps }
    }

    /// Tracing many outputs at once costs less than asking for the map of each.
    pub fn trace(&self, sources: &Sources, outputs: impl IntoIterator<Item = usize>) {
        let new = Vec::from_iter(outputs.into_iter().filter(|it| self.causes[*it].get().is_none()));
        if let Some((resolved, options)) = self.untraced.as_ref().filter(|_| !new.is_empty()) {
            let before = self.units.load(Relaxed);
            let mut left = before;
            for (output, cause) in
                retrace(sources, resolved, options, &self.rendered, &new, &mut left)
            {
                self.causes[output].get_or_init(|| cause);
            }
            self.units.update(Relaxed, Relaxed, |units| units.saturating_sub(before - left));
        }
    }

    pub fn map(&self, sources: &Sources, position: usize) -> &SourceMap {
        self.maps[position].get_or_init(|| {
            let output = &self.rendered.outputs[position];
            self.trace(sources, [position]);
            let cause = self.causes[position].get().unwrap_or(&output.cause).as_ref();
            SourceMap::new(cause, output.text.len(), &sources.texts())
        })
    }
}

pub(crate) fn traced(snapshot: &Snapshot, target: &Target) -> Result<Arc<Traced>> {
    traced_as(snapshot, target, false, |snapshot| snapshot.render(target).unwrap_or_default())
}

/// `plain` gives the same render without a trace.
pub(crate) fn traced_as(
    snapshot: &Snapshot,
    target: &Target,
    keeps_going: bool,
    plain: impl FnOnce(&Snapshot) -> Arc<Rendered>,
) -> Result<Arc<Traced>> {
    snapshot.per_target(target, &keeps_going.to_string(), |snapshot, resolved, observer| {
        let (plain, options) =
            (plain(snapshot), Options { keeps_going, ..snapshot.options(target) });
        // Only a trace of the whole tells from which values an error's words were made.
        let is_clean = plain.errors.is_empty() && plain.is_whole && plain.unset.is_empty();
        if !is_clean && !plain.is_spent {
            observer.trace = Some(snapshot.sources.trace(None));
            let whole = chart::render(&snapshot.sources, resolved, &options, observer);
            if !whole.is_spent {
                return Traced::new(whole);
            }
        }
        Traced::of(plain, Some((resolved.clone(), options)))
    })
}

/// The key, and for a global its copies in the subcharts below.
pub(crate) fn with_copies(resolved: &Resolved, key: &ValuePath) -> Vec<ValuePath> {
    let mounts = resolved.tree.mounts();
    let origin = |path: &ValuePath| resolved.values.at(path).map(|node| node.origin);
    let mut keys = vec![key.clone()];
    for (mount, _) in &mounts {
        let Some(global) =
            key.strip_prefix(&mount[..]).filter(|rest| rest.first() == Some(&Step::key("global")))
        else {
            continue;
        };
        let copies = mounts
            .iter()
            .filter(|(below, _)| below.len() > mount.len() && below.starts_with(mount))
            .map(|(below, _)| below.join(global));
        keys.extend(copies.filter(|copy| origin(copy) == origin(key)));
    }
    keys
}

/// The causes of one line of output.
pub struct LineBlame {
    pub resolved: Arc<Resolved>,
    /// The position of the output, and the offset in it that was asked about.
    pub place: (usize, usize),
    /// What wrote the very byte that was asked about, and the calls that led there.
    pub writer: Span,
    pub via: Vec<Span>,
    /// The line's values; those of that byte come first.
    pub values: Vec<ValuePath>,
    /// How many of them that byte was made from.
    pub values_here: usize,
    pub conditions: Vec<ValuePath>,
}

/// Blames a place in the preview of `source`. `output` may be left out where the preview has only
/// that file's own. `offset` picks the place from the output's lines.
pub fn blame(
    snapshot: &Snapshot,
    source: &Path,
    output: Option<&str>,
    offset: impl FnOnce(&Lines) -> usize,
) -> Option<LineBlame> {
    let target = target_for(snapshot, source).ok()?;
    let traced = traced(snapshot, &target).ok()?;
    // A preview that shows an older text has no map.
    let outputs = Some(&traced.rendered)
        .filter(|rendered| rendered.is_whole)
        .map(|rendered| &rendered.outputs)?;
    let file = snapshot.sources.read(source).ok()?.id;
    let position = outputs.iter().position(|candidate| {
        output.map_or(candidate.template == file, |path| candidate.path == path)
    })?;
    let (text, map) = (&outputs[position].text, traced.map(&snapshot.sources, position));

    let lines = Lines::new(text.clone());
    let offset = offset(&lines);
    let line = lines.range(lines.number_of(offset));
    let Blame { writer, via, values, conditions } = map.blame(text, line.clone())?;
    let here = map.source_at(offset).filter(|_| !text[offset].is_ascii_whitespace());
    let keys_here = crate::show::distinct(
        here.into_iter().flat_map(|segment| map.values(segment)).map(|source| &source.key),
    );
    Some(LineBlame {
        resolved: snapshot.resolve(&target).ok()?,
        place: (position, offset),
        writer: here.map_or(writer, |segment| {
            segment.writer_of(segment.range.start.max(line.start)..segment.range.end.min(line.end))
        }),
        via: here.map_or(via, |segment| &segment.trail.calls).to_vec(),
        values_here: keys_here.len(),
        values: crate::show::distinct(
            keys_here.into_iter().chain(values.iter().map(|source| &source.key)).cloned(),
        ),
        conditions: conditions.iter().map(|source| source.key.clone()).collect(),
    })
}

impl LineBlame {
    /// Where a jump from the place leads: to the winning lines of its values, or else to the template.
    pub fn destinations(&self) -> Vec<Span> {
        let winners = self.values[..self.values_here]
            .iter()
            .filter_map(|key| crate::definition::winner(&self.resolved, key));
        Some(crate::show::distinct(winners))
            .filter(|winners| !winners.is_empty())
            .unwrap_or(vec![self.writer])
    }
}

pub struct OutputRanges {
    pub target: Target,
    pub traced: Arc<Traced>,
    pub ranges: Vec<OutputRange>,
}

pub struct OutputRange {
    /// A position in the outputs of [`OutputRanges::traced`].
    pub output: usize,
    pub range: Range<usize>,
    /// The key only let this text appear.
    pub is_condition: bool,
}

/// The output that comes from a place in a template, or from a key in a layer.
pub fn output_ranges(snapshot: &Snapshot, path: &Path, offset: usize) -> Option<OutputRanges> {
    output_ranges_in(snapshot, target_for(snapshot, path).ok()?, path, offset)
}

pub(crate) fn output_ranges_in(
    snapshot: &Snapshot,
    target: Target,
    path: &Path,
    offset: usize,
) -> Option<OutputRanges> {
    let sources = &snapshot.sources;
    let file = sources.read(path).ok()?;
    let keys: Vec<ValuePath> = match role(sources, path).is_template() {
        true => Vec::new(),
        false => match symbol_at(snapshot, path, offset).ok()?? {
            Symbol::Key { homes, .. } => homes
                .into_iter()
                .filter(|home| home.resolved.target.chart == target.chart)
                .filter(|home| home.resolved.target.environment.name == target.environment.name)
                .map(|home| home.key)
                .collect(),
            _ => Vec::new(),
        },
    };
    let keys = crate::show::distinct(keys);
    let traced = traced(snapshot, &target).ok()?;
    let resolved = snapshot.resolve(&target).ok()?;
    let line = file.lines().range(file.lines().number_of(offset));
    let mut ranges = Vec::new();
    let copies = Vec::from_iter(keys.iter().map(|key| with_copies(&resolved, key)));
    let outputs = 0..traced.rendered.outputs.len();
    let concerned = Vec::from_iter(outputs.filter(|it| traced.rendered.may_use(*it, file.id)));
    let share = concerned.len().div_ceil(rayon::current_num_threads()).max(1);
    concerned.par_chunks(share).for_each(|outputs| {
        traced.trace(sources, outputs.iter().copied());
        outputs.iter().for_each(|output| _ = traced.map(sources, *output));
    });
    for output in concerned {
        let map = traced.map(sources, output);
        let mut add = |found: Vec<Range<usize>>, is_condition| {
            ranges.extend(found.into_iter().map(|range| OutputRange {
                output,
                range,
                is_condition,
            }))
        };
        if keys.is_empty() {
            add(map.outputs_of(file.id, offset, line.clone()), false);
        }
        for keys in &copies {
            add(map.outputs_of_keys(keys, Effect::Value), false);
            add(map.outputs_of_keys(keys, Effect::Condition), true);
        }
    }
    Some(OutputRanges { target, traced, ranges })
}

#[cfg(test)]
mod tests;
