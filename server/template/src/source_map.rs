//! For every byte of a traced text: what wrote it, through which calls, and from which values.

mod flatten;
mod place;
mod reverse;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use values::{Cause, FileId, Origin, Span, Text, ValuePath};

pub use flatten::Flattener;
pub use reverse::Effect;

/// Gives the text of a file that a span names.
pub type Texts = Arc<dyn Fn(FileId) -> Option<Text> + Send + Sync>;

/// A value of the layers that played a part.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub key: ValuePath,
    /// `None` if no layer sets it.
    pub origin: Option<Origin>,
    /// Only its name was used, not what it holds.
    pub is_name_only: bool,
}

/// Sorted positions in [`SourceMap::sources`].
type Sources = Arc<[u32]>;

/// A run of bytes with one cause. It is empty where an empty value, or a block that wrote nothing, stands.
#[derive(Clone, Debug)]
pub struct Segment {
    pub range: Range<usize>,
    /// The text or action that wrote it. Inside a `tpl` string this may lie in a values file.
    pub writer: Span,
    /// The bytes are those of `writer`, one for one.
    pub is_copy: bool,
    pub trail: Arc<Trail>,
    /// Actions further out that printed the result of the writer.
    pub carriers: Arc<[Span]>,
    values: Sources,
    conditions: Sources,
}

/// The calls and blocks that a writer ran in, innermost first.
#[derive(Debug, Default)]
pub struct Trail {
    pub calls: Vec<Span>,
    pub blocks: Vec<Span>,
}

#[derive(Default)]
pub struct SourceMap {
    /// In the order of the text.
    pub segments: Vec<Segment>,
    pub sources: Vec<Source>,
    reverse: OnceLock<reverse::Reverse>,
}

/// The causes of a stretch of text, such as a line.
#[derive(Debug)]
pub struct Blame<'m> {
    pub writer: Span,
    /// The `include`, `template` and `tpl` calls that led to the writer, innermost first.
    pub via: &'m [Span],
    /// What the text was made from.
    pub values: Vec<&'m Source>,
    /// What let it appear, or picked its values.
    pub conditions: Vec<&'m Source>,
}

impl SourceMap {
    pub fn new(cause: Option<&Cause>, length: usize, texts: &Texts) -> SourceMap {
        let mut flattener = Flattener::new(texts);
        let segments = cause.map(|cause| flattener.segments(cause, 0..length)).unwrap_or_default();
        SourceMap::of(segments, flattener)
    }

    pub(crate) fn of(segments: Vec<Segment>, flattener: Flattener) -> SourceMap {
        SourceMap { segments, sources: flattener.sources, reverse: OnceLock::new() }
    }

    pub fn source_at(&self, offset: usize) -> Option<&Segment> {
        self.touching(offset..offset + 1).find(|segment| segment.range.contains(&offset))
    }

    /// The segments that share a byte with `range`, and the empty ones in it or at its ends.
    pub fn touching(&self, range: Range<usize>) -> impl Iterator<Item = &Segment> + Clone {
        let first = self.segments.partition_point(|segment| segment.range.end < range.start);
        let near = self.segments[first..]
            .iter()
            .take_while(move |segment| segment.range.start <= range.end);
        near.filter(move |segment| {
            segment.range.is_empty()
                || (segment.range.start < range.end && range.start < segment.range.end)
        })
    }

    pub fn values(&self, segment: &Segment) -> impl Iterator<Item = &Source> {
        segment.values.iter().map(|id| &self.sources[*id as usize])
    }

    pub fn conditions(&self, segment: &Segment) -> impl Iterator<Item = &Source> {
        segment.conditions.iter().map(|id| &self.sources[*id as usize])
    }

    /// The blame of `range` in `text`. Its writer is that of the first byte that is not blank.
    pub fn blame(&self, text: &[u8], range: Range<usize>) -> Option<Blame<'_>> {
        let visible = text.get(range.clone())?.iter().position(|byte| !byte.is_ascii_whitespace());
        let offset = visible
            .map_or(range.end, |blanks| range.start + blanks)
            .min(text.len().checked_sub(1)?);
        let author = self.source_at(offset)?;
        let segments = self.touching(range).chain([author]);
        let values =
            most_exact(segments.clone().flat_map(|segment| self.values(segment)).collect());
        let mut conditions =
            distinct(segments.flat_map(|segment| self.conditions(segment)).collect());
        conditions.retain(|condition| values.iter().all(|value| value.key != condition.key));
        Some(Blame {
            writer: author.writer_of(offset..range_end(author, text, offset)),
            via: &author.trail.calls,
            values,
            conditions,
        })
    }

    /// The output that the template text or action at `offset` wrote, printed or let run.
    /// Of copied text, only the part within `line`, the line that holds the offset, counts.
    pub fn outputs_of(&self, file: FileId, offset: usize, line: Range<usize>) -> Vec<Range<usize>> {
        let holds = |span: &Span| span.file == file && span.range().contains(&offset);
        let is_on_text =
            self.segments.iter().any(|segment| segment.is_copy && holds(&segment.writer));
        let output = |segment: &Segment| {
            if segment.is_copy && segment.writer.file == file {
                let (written, start) = (segment.writer.range(), segment.range.start);
                let shared = written.start.max(line.start)..written.end.min(line.end);
                if !shared.is_empty() && is_on_text {
                    return Some(
                        start + shared.start - written.start..start + shared.end - written.start,
                    );
                }
            }
            let mut spans =
                segment.carriers.iter().chain(&segment.trail.calls).chain(&segment.trail.blocks);
            ((!segment.is_copy && holds(&segment.writer)) || spans.any(holds))
                .then(|| segment.range.clone())
        };
        join(self.segments.iter().filter_map(output))
    }
}

fn range_end(segment: &Segment, text: &[u8], offset: usize) -> usize {
    memchr::memchr(b'\n', &text[offset..segment.range.end])
        .map_or(segment.range.end, |length| offset + length)
}

impl Segment {
    /// The part of the writer that gave these bytes of the output.
    pub fn writer_of(&self, output: Range<usize>) -> Span {
        let at = |offset: usize| self.writer.start as usize + offset - self.range.start;
        if self.is_copy {
            Span::new(self.writer.file, at(output.start)..at(output.end))
        } else {
            self.writer
        }
    }
}

fn distinct(mut sources: Vec<&Source>) -> Vec<&Source> {
    let mut seen = rustc_hash::FxHashSet::default();
    sources.retain(|source| seen.insert(&source.key));
    sources
}

/// Naming `env[0].name` says all that naming the dash of `env[0]` would.
fn most_exact(mut sources: Vec<&Source>) -> Vec<&Source> {
    if sources.iter().any(|source| source.is_name_only) {
        let parents: rustc_hash::FxHashSet<_> = sources
            .iter()
            .flat_map(|source| (0..source.key.len()).map(|length| &source.key[..length]))
            .collect();
        sources.retain(|source| !source.is_name_only || !parents.contains(&source.key[..]));
    }
    distinct(sources)
}

/// Makes one range of those that touch.
fn join(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut joined = Vec::new();
    ranges.for_each(|range| extend_joined(&mut joined, range));
    joined
}

/// Adds a range that starts no earlier than the last, or widens that one if they touch.
fn extend_joined(joined: &mut Vec<Range<usize>>, range: Range<usize>) {
    match joined.last_mut().filter(|last| last.end >= range.start) {
        Some(last) => last.end = last.end.max(range.end),
        None => joined.push(range),
    }
}
