//! Leads from rendered YAML back to the template: what wrote each key, and which keys are in doubt.

use std::ops::Range;

use bstr::ByteSlice;
use template::source_map::{Segment, SourceMap};
use values::{FileId, Node, Origin, Problem, Route, Span, Step, ValuePath};

use super::partial::{Doubt, Partial, STAND_IN, visit};
use super::rendering::Failure;
use crate::Sources;

pub struct Output<'a> {
    pub sources: &'a Sources,
    /// For what no file wrote.
    pub place: Span,
    pub text: Vec<u8>,
    pub map: SourceMap,
    /// One for each segment.
    pub doubts: Vec<Option<Doubt>>,
}

impl Output<'_> {
    pub fn doubts(&self) -> impl Iterator<Item = &Doubt> {
        self.doubts.iter().flatten()
    }

    /// A stand-in may be all that keeps the text from parsing.
    pub fn failure(&self, problem: Problem) -> Failure {
        match self.doubts().min_by_key(|it| it.has_value) {
            Some(doubt) => Failure::Unknown(doubt.at(&[])),
            None => {
                let place = problem.span.map_or(self.place, |span| self.writer(span.range()));
                Failure::Broken(Problem::at(place, "this does not render to valid YAML"))
            }
        }
    }

    /// `node` is a document of the text.
    pub fn partial(&self, mut node: Node) -> Partial {
        let doubts = self.doubts_in(&mut node);
        node.relocate(&|origin| {
            let (key, value) =
                (self.writer(origin.key.range()), self.writer(origin.value_span().range()));
            let value = if value.file == key.file { value } else { key };
            let alias = |at: u32| {
                Some(self.writer(at as usize..at as usize + 1)).filter(|it| it.file == key.file)
            };
            let route = match origin.route {
                Route::Direct => None,
                Route::Alias(at) => alias(at).map(|it| Route::Alias(it.start)),
                Route::MergeKey(at) => alias(at).map(|it| Route::MergeKey(it.start)),
            };
            Origin { key, value: (value.start, value.end), route: route.unwrap_or(Route::Direct) }
        });
        Partial { node, doubts }
    }

    fn writer(&self, range: Range<usize>) -> Span {
        let of_byte = |at: usize| Some(self.map.source_at(at)?.writer_of(at..at + 1));
        let Some(first) = of_byte(range.start).filter(|it| it.file != FileId::NONE) else {
            return self.place;
        };
        match range.end.checked_sub(1).and_then(of_byte) {
            _ if range.is_empty() => Span { end: first.start, ..first },
            Some(last) if last.file == first.file && last.end >= first.end => first.to(last),
            _ => first,
        }
    }

    fn doubts_in(&self, document: &mut Node) -> Vec<Doubt> {
        let (mut found, mut printed, mut mark) = (Vec::new(), Vec::new(), None);
        for (segment, doubt) in self.map.segments.iter().zip(&self.doubts) {
            let Some(doubt) = doubt else { continue };
            // A block's mark speaks for its text, and for the note that it was skipped.
            let is_text = segment.is_copy && doubt.has_value && !segment.trail.blocks.is_empty();
            if is_text
                || (mark.as_ref() == Some(&segment.range) && segment.writer.file == FileId::NONE)
            {
                continue;
            }
            match self.keys_of_block(document, segment) {
                Some(keys) => {
                    mark = Some(segment.range.clone());
                    found.extend(keys.iter().map(|key| Doubt { has_value: true, ..doubt.at(key) }));
                }
                None => printed.push((segment.range.clone(), doubt, false)),
            }
        }
        if printed.is_empty() {
            return found;
        }
        let mut within = |range: Range<usize>| {
            let first = printed.partition_point(|it| it.0.end < range.start);
            let near = printed[first..].iter_mut().take_while(|it| it.0.start <= range.end);
            let shared = near
                .filter(|it| it.0.is_empty() || (it.0.start < range.end && range.start < it.0.end));
            let doubts = shared.map(|(_, doubt, is_placed)| {
                *is_placed = true;
                *doubt
            });
            doubts.min_by_key(|it| it.has_value)
        };
        visit(document, &mut Vec::new(), &mut |key, node| {
            let (name, mut value) = (node.origin.key.range(), node.origin.value_span().range());
            if let Some((Step::Key(_), above)) = key.split_last()
                && let Some(doubt) = within(name.clone())
            {
                found.extend([doubt.at(key), Doubt { has_value: true, ..doubt.at(above) }]);
            }
            if node.children().next().is_some() {
                return;
            }
            if value.is_empty() || (node.is_null() && value == name) {
                value = name.end..name.end;
            }
            // An empty stand-in may stand just outside the scalar.
            let is_gap = |byte: &&u8| b": \t".contains(byte);
            value.start -=
                self.text[..value.start].iter().rev().take_while(|it| **it == b' ').count();
            value.end += self.text[value.end..].iter().take_while(is_gap).count();
            let is_stand_in = node.as_text().is_some_and(|it| it.contains_str(STAND_IN));
            found.extend(
                within(value)
                    .map(|it| Doubt { has_value: it.has_value && !is_stand_in, ..it.at(key) }),
            );
        });
        // What lies in no key and no comment could have written any lines.
        let is_loose = |range: &Range<usize>| {
            let bytes = &self.text[range.clone()];
            (bytes.is_empty() || bytes.iter().any(u8::is_ascii_alphanumeric))
                && !self.line_before(range.start).contains(&b'#')
        };
        let loose = printed.iter().filter(|(range, _, is_placed)| !is_placed && is_loose(range));
        found.extend(loose.map(|(_, doubt, _)| Doubt { has_value: true, ..doubt.at(&[]) }));
        found.dedup();
        found
    }

    fn line_before(&self, offset: usize) -> &[u8] {
        self.text[..offset].rsplit_str("\n").next().unwrap_or_default()
    }

    fn written(&self, segment: &Segment) -> Option<Vec<u8>> {
        Some(self.sources.file(segment.writer.file)?.text().get(segment.writer.range())?.into())
    }

    /// If `segment` marks the end of an `if`, `with` or `range` that has lines of its own, the keys
    /// that any of its branches could write. They are told from the indentation of its text.
    fn keys_of_block(&self, document: &Node, segment: &Segment) -> Option<Vec<ValuePath>> {
        let block = segment.range.is_empty().then(|| self.written(segment))??;
        if block.find_iter("{{").count() < 2 {
            return None;
        }
        let file = self.sources.file(segment.writer.file)?;
        let before = file.text()[..segment.writer.start as usize].rsplit_str("\n").next()?;
        let is_in_a_line = !without_silent_actions(before).trim().is_empty();
        let block = without_silent_actions(&[before, &block].concat());
        let is_blank = |line: &&[u8]| matches!(line.trim_start(), [] | [b'#', ..]);
        let lines = Vec::from_iter(block.lines().filter(|line| !is_blank(line)));
        if is_in_a_line && lines.len() == 1 {
            return None;
        }
        let is_action = |line: &[u8]| line.trim_start().starts_with(b"{{");
        let is_nested = |line: &[u8]| is_action(line) && line.contains_str("indent");
        let indent = |line: &[u8]| line.len() - line.trim_start().len();
        let Some((first, rest)) = lines.split_first() else { return Some(Vec::new()) };
        let lines =
            Vec::from_iter([first].into_iter().chain(rest.iter().filter(|it| !is_nested(it))));
        if lines.iter().any(|line| is_action(line)) {
            return Some(vec![ValuePath::default()]);
        }
        let least = lines.iter().map(|line| indent(line)).min()?;
        let outermost =
            Vec::from_iter(lines.iter().filter(|it| indent(it) == least).map(|it| it.trim()));
        // A list's dashes may stand in the column of its key.
        let column = least + usize::from(outermost.iter().all(|it| it.starts_with(b"-")));
        let (holder, node) = self.holder(document, segment.range.start, column);
        let name = |line: &&[u8]| {
            let name = line.split_once_str(":")?.0;
            let is_plain = name.iter().all(|it| it.is_ascii_alphanumeric() || b"_-./".contains(it));
            is_plain.then(|| holder.child(Step::key(name)))
        };
        // A caller may have indented the text further.
        let is_exact = segment.trail.calls.is_empty() && (node.is_map() || node.is_null());
        let named: Option<Vec<_>> = outermost.iter().map(name).collect();
        Some(named.filter(|_| is_exact).unwrap_or(vec![holder]))
    }

    /// The innermost node that a line at `offset`, indented to `column`, would belong to.
    fn holder<'n>(
        &self,
        document: &'n Node,
        offset: usize,
        column: usize,
    ) -> (ValuePath, &'n Node) {
        let (mut key, mut node) = (ValuePath::default(), document);
        loop {
            let start = |it: &Node| it.origin.key.start as usize;
            let earlier = node.children().filter(|(_, it)| start(it) < offset);
            let Some((step, last)) = earlier.max_by_key(|(_, it)| start(it)) else { break };
            let line = self.line_before(start(last));
            let own = match step {
                Step::Index(_) => line.rfind_byte(b'-').unwrap_or(line.len()) + 1,
                _ => line.len(),
            };
            if own >= column {
                break;
            }
            (key, node) = (key.child(step), last);
        }
        (key, node)
    }
}

/// Template text without the actions that print nothing. The others are put on one line each.
fn without_silent_actions(text: &[u8]) -> Vec<u8> {
    let mut pieces = text.split_str("{{");
    let mut kept = pieces.next().unwrap_or_default().to_vec();
    for piece in pieces {
        let (action, after) = piece.split_once_str("}}").unwrap_or((piece, b""));
        let mut words = action.trim_start_with(|it| it == '-').fields();
        let is_silent = match (words.next().unwrap_or_default(), words.next()) {
            (b"if" | b"else" | b"end" | b"with" | b"range" | b"fail", _) => true,
            (first, second) => first.starts_with(b"/*") || matches!(second, Some(b":=" | b"=")),
        };
        if !is_silent {
            kept.extend([b"{{", &action.replace("\n", " ")[..], b"}}"].concat());
        }
        kept.extend(after);
    }
    kept
}
