//! An index of a source map, for asking about many keys without reading all segments for each.

use std::collections::BTreeMap;
use std::ops::Range;

use values::{Step, ValuePath};

use super::{Segment, Source, SourceMap, Sources, join};

pub struct ByKey<'m> {
    map: &'m SourceMap,
    /// Positions in the map's sources.
    sources: BTreeMap<&'m [Step], Vec<usize>>,
    /// For each source, the positions of the segments that it is a part of.
    segments: Vec<Vec<u32>>,
}

impl<'m> ByKey<'m> {
    pub fn of_values(map: &'m SourceMap) -> ByKey<'m> {
        ByKey::new(map, |segment| &segment.values)
    }

    pub fn of_conditions(map: &'m SourceMap) -> ByKey<'m> {
        ByKey::new(map, |segment| &segment.conditions)
    }

    fn new(map: &'m SourceMap, part: fn(&Segment) -> &Sources) -> ByKey<'m> {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        for (id, source) in map.sources.iter().enumerate() {
            sources.entry(&source.key[..]).or_default().push(id);
        }
        let mut segments = vec![Vec::new(); map.sources.len()];
        for (position, segment) in (0..).zip(&map.segments) {
            part(segment).iter().for_each(|id| segments[*id as usize].push(position));
        }
        ByKey { map, sources, segments }
    }

    /// The output of the sources that are `wanted`, among those at, above or below one of `keys`.
    pub fn outputs(
        &self,
        keys: &[ValuePath],
        wanted: impl Fn(&Source) -> bool,
    ) -> Vec<Range<usize>> {
        let mut positions: Vec<u32> = Vec::new();
        for key in keys {
            let above = (0..key.len()).filter_map(|length| self.sources.get(&key[..length]));
            let below = self.sources.range(&key[..]..).take_while(|(it, _)| it.starts_with(key));
            let near = above.chain(below.map(|(_, ids)| ids)).flatten();
            let ids = near.filter(|id| wanted(&self.map.sources[**id]));
            positions.extend(ids.flat_map(|id| &self.segments[*id]));
        }
        positions.sort_unstable();
        join(positions.into_iter().map(|it| self.map.segments[it as usize].range.clone()))
    }
}
