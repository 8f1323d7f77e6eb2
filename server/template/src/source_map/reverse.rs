//! The way from a value to its output, indexed so that asking about many keys stays linear.

use std::ops::Range;

use values::{Step, ValuePath};

use super::{Source, SourceMap, extend_joined, join};

/// The part that a value has in some output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The text was made from it.
    Value,
    /// It let the text appear.
    Condition,
}

pub(super) struct Reverse {
    /// The positions of the sources, in the order of their keys.
    by_key: Vec<usize>,
    /// For each source, its output under each effect.
    outputs: Vec<[Vec<Range<usize>>; 2]>,
}

impl SourceMap {
    /// The output that was made from the values that are `wanted`.
    pub fn outputs_from(&self, wanted: impl Fn(&Source) -> bool) -> Vec<Range<usize>> {
        self.gather((0..self.sources.len()).filter(|id| wanted(&self.sources[*id])), Effect::Value)
    }

    /// The output of the value at any of `keys`, of its parts, and of a map or list that was used
    /// whole around it.
    pub fn outputs_of_keys(&self, keys: &[ValuePath], effect: Effect) -> Vec<Range<usize>> {
        let by_key = &self.reverse().by_key;
        let key_of = |id: &usize| &self.sources[*id].key[..];
        let from = |key: &[Step]| by_key[by_key.partition_point(|id| key_of(id) < key)..].iter();
        let near = keys.iter().flat_map(|key| {
            let above = (0..key.len()).flat_map(move |length| {
                from(&key[..length]).take_while(move |id| key_of(id) == &key[..length])
            });
            let below = from(key).take_while(move |id| key_of(id).starts_with(key));
            above.filter(|id| !self.sources[**id].is_name_only).chain(below)
        });
        self.gather(near.copied(), effect)
    }

    fn gather(&self, ids: impl Iterator<Item = usize>, effect: Effect) -> Vec<Range<usize>> {
        let mut ranges =
            Vec::from_iter(ids.flat_map(|id| &self.reverse().outputs[id][effect as usize]));
        ranges.sort_unstable_by_key(|range| (range.start, range.end));
        join(ranges.into_iter().cloned())
    }

    fn reverse(&self) -> &Reverse {
        self.reverse.get_or_init(|| {
            let mut by_key = Vec::from_iter(0..self.sources.len());
            by_key.sort_by_key(|id| &self.sources[*id].key[..]);
            let mut outputs = vec![[Vec::new(), Vec::new()]; self.sources.len()];
            for segment in &self.segments {
                for (effect, ids) in [&segment.values, &segment.conditions].into_iter().enumerate()
                {
                    for id in ids.iter() {
                        extend_joined(&mut outputs[*id as usize][effect], segment.range.clone());
                    }
                }
            }
            Reverse { by_key, outputs }
        })
    }
}
