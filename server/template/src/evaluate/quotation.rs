//! Notes which values the words of a problem were made from, so that a reader can withhold them.

use std::ops::Range;

use bstr::ByteSlice;
use values::{Cause, Problem, ProblemKind, Quotation, Value, ValuePath};

use super::Evaluator;
use super::tracing::whole_cause;
use crate::source_map::{Flattener, Source, SourceMap};

/// Their failures name only the types of their arguments.
const DISCREET: [&str; 7] = ["eq", "ne", "lt", "le", "gt", "ge", "len"];

impl Evaluator<'_> {
    /// For a function or method that failed on arguments of the right types.
    #[cold]
    pub(super) fn quote_arguments(&self, problem: &mut Problem, name: &str, arguments: &[Value]) {
        let Some(trace) = self.trace.as_ref().filter(|_| !DISCREET.contains(&name)) else { return };
        if let (ProblemKind::Required | ProblemKind::Fail, [message, ..]) =
            (problem.kind, arguments)
            && let Some(text) = message.as_text()
        {
            return self.quote(problem, text, message.cause.as_ref(), 0..text.len());
        }
        // Nothing tells which of a function's words repeat an argument. `index` repeats only keys.
        let repeated = arguments.iter().skip(usize::from(name == "index"));
        let Some(cause) = Cause::derived(repeated.filter_map(whole_cause)) else { return };
        let keys = keys(&Flattener::with_the_root(&trace.texts).values_of(&cause));
        let parts = vec![(problem.message.clone(), keys)];
        problem.quotations.push(Quotation { parts });
    }

    /// Notes that the problem repeats the bytes in `window` of a string with this cause.
    #[cold]
    pub(super) fn quote(
        &self,
        problem: &mut Problem,
        text: &[u8],
        cause: Option<&Cause>,
        window: Range<usize>,
    ) {
        let (Some(trace), Some(cause)) = (&self.trace, cause) else { return };
        let mut flattener = Flattener::with_the_root(&trace.texts);
        let segments = flattener.segments(cause, window.clone());
        let map = SourceMap::of(segments, flattener);
        let text = &text[window];
        // A function that counts bytes may cut a character in two, so parts are made of whole ones.
        let mut parts: Vec<(String, Vec<ValuePath>)> = Vec::new();
        for (start, end, character) in text.char_indices() {
            let segments = map.touching(start..end).filter(|segment| !segment.range.is_empty());
            let keys = keys(segments.flat_map(|segment| map.values(segment)));
            match parts.last_mut().filter(|(_, known)| *known == keys) {
                Some((words, _)) => words.push(character),
                None => parts.push((character.into(), keys)),
            }
        }
        problem.quotations.push(Quotation { parts });
    }
}

fn keys<'s>(sources: impl IntoIterator<Item = &'s Source>) -> Vec<ValuePath> {
    let data = sources.into_iter().filter(|source| !source.is_name_only);
    data.map(|source| source.key.clone()).collect()
}
