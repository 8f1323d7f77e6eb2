//! Walks the graph of causes down to runs of bytes that each have one.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use values::cause::{Frame, Link, Piece, Scope};
use values::{Cause, FileId, Span, Text};

use super::place::{self, Line};
use super::{Segment, Source, Sources, Texts, Trail};

/// A window onto all of a text, whose length is not known.
const WHOLE: Range<usize> = 0..u32::MAX as usize;

/// The tables are keyed by address, so the causes must outlive the flattener.
pub struct Flattener<'a> {
    texts: &'a Texts,
    pub sources: Vec<Source>,
    ids: FxHashMap<Source, u32>,
    summaries: FxHashMap<*const Link, Summary>,
    frames: FxHashMap<*const Scope, (Arc<Trail>, Sources)>,
    lines: FxHashMap<*const Link, Rc<[Line]>>,
    in_strings: FxHashMap<(*const Scope, Span), Option<(Span, Sources)>>,
    blank: Context,
    names_the_root: bool,
}

/// What the links passed on the way down have said so far.
#[derive(Clone)]
struct Context {
    writer: Span,
    trail: Arc<Trail>,
    carriers: Arc<[Span]>,
    values: Sources,
    conditions: Sources,
    /// The text is the source of a `tpl`, so the value that holds it is also its writer.
    is_template: bool,
    /// The segments will be merged into one, so lines do not matter.
    is_summary: bool,
}

/// A cause taken as a whole.
#[derive(Clone)]
struct Summary {
    values: Sources,
    conditions: Sources,
    /// What first wrote a value that was then parsed and written again.
    author: Option<(Span, Arc<Trail>)>,
}

/// The bytes in `window` of some text, which stand at `at` in the output.
#[derive(Clone)]
struct View {
    window: Range<usize>,
    at: usize,
}

impl View {
    fn output(&self) -> Range<usize> {
        self.at..self.at + self.window.len()
    }

    /// The part of this view inside `range`, counted in a text in which that range starts at `offset`.
    fn part(&self, range: Range<usize>, offset: usize) -> View {
        let (start, end) = (range.start.max(self.window.start), range.end.min(self.window.end));
        View {
            window: offset + start - range.start..offset + end - range.start,
            at: self.at + start - self.window.start,
        }
    }
}

impl<'a> Flattener<'a> {
    pub fn new(texts: &'a Texts) -> Flattener<'a> {
        let none: Sources = Arc::default();
        let blank = Context {
            writer: Span::NONE,
            trail: Arc::default(),
            carriers: Arc::default(),
            values: none.clone(),
            conditions: none,
            is_template: false,
            is_summary: false,
        };
        Flattener {
            texts,
            sources: Vec::new(),
            ids: Default::default(),
            summaries: Default::default(),
            frames: Default::default(),
            lines: Default::default(),
            in_strings: Default::default(),
            blank,
            names_the_root: false,
        }
    }

    /// Counts the values as a whole as a source too, with the empty key. For blame that says nothing.
    pub(crate) fn with_the_root(texts: &'a Texts) -> Flattener<'a> {
        Flattener { names_the_root: true, ..Flattener::new(texts) }
    }

    pub fn segments(&mut self, cause: &Cause, window: Range<usize>) -> Vec<Segment> {
        self.collect(cause, window, &self.blank.clone())
    }

    /// The values that `cause` was made from.
    pub fn values_of(&mut self, cause: &Cause) -> Vec<Source> {
        self.summary(cause).values.iter().map(|id| self.sources[*id as usize].clone()).collect()
    }

    /// The place in a file of a span that ran in `frame`. Only spans in `tpl` strings need finding.
    pub fn locate(&mut self, span: Span, frame: Option<&Frame>) -> Span {
        self.in_string(span, frame).map_or(span, |(place, _)| place)
    }

    /// For a span in a `tpl` string: its place, and the values that hold that part of the string.
    fn in_string(&mut self, span: Span, frame: Option<&Frame>) -> Option<(Span, Sources)> {
        let enclosing = enclosing_tpl(span, frame)?;
        let key = (std::ptr::from_ref(enclosing.0.scope()), span);
        if let Some(known) = self.in_strings.get(&key) {
            return known.clone();
        }
        let found = self.find_in_string(span, enclosing);
        self.in_strings.insert(key, found.clone());
        found
    }

    fn find_in_string(
        &mut self,
        span: Span,
        (tpl, source, cause): (&Frame, &Text, Option<&Cause>),
    ) -> Option<(Span, Sources)> {
        let segments = cause.map(|cause| {
            self.collect(cause, span.range(), &Context { is_template: true, ..self.blank.clone() })
        });
        let values = union(segments.iter().flatten().map(|segment| &segment.values));
        let found = segments
            .iter()
            .flatten()
            .find(|segment| segment.writer.file != FileId::NONE && !segment.range.is_empty());
        let place = match found {
            Some(segment) if segment.is_copy => segment.writer,
            Some(segment) => self.search(segment.writer, source.get(span.range())?),
            None => self.locate(tpl.scope().span(), tpl.outer()),
        };
        Some((place, values))
    }

    /// Narrows `within` to `needle`, if that is written there.
    fn search(&self, within: Span, needle: &[u8]) -> Span {
        let found =
            (self.texts)(within.file).and_then(|text| text.get(within.range())?.find(needle));
        found.map_or(within, |offset| {
            Span::new(
                within.file,
                within.start as usize + offset..within.start as usize + offset + needle.len(),
            )
        })
    }

    fn collect(&mut self, cause: &Cause, window: Range<usize>, context: &Context) -> Vec<Segment> {
        let mut segments = Vec::new();
        self.split(cause, View { window, at: 0 }, context, &mut segments);
        segments
    }

    /// Adds the segments of a view onto the string with `cause`.
    fn split(&mut self, cause: &Cause, view: View, outer: &Context, out: &mut Vec<Segment>) {
        values::deeper(|| match cause.link() {
            Link::Pieces(pieces) => self.pieces(pieces, view, outer, out),
            Link::Copied { span, frame } => {
                let context = self.enter(*span, frame.as_ref(), outer);
                match enclosing_tpl(*span, frame.as_ref()) {
                    Some((_, _, Some(source))) => {
                        let view = view.part(0..span.range().len(), span.start as usize);
                        self.split(source, view, &Context { is_template: true, ..context }, out);
                    }
                    Some(_) => out.push(context.segment(view.output())),
                    None => out.push(context.copy(*span, &view)),
                }
            }
            Link::Printed { span, frame, value } => {
                let context = self.enter(*span, frame.as_ref(), outer);
                match value {
                    Some(value) => self.split(value, view, &context, out),
                    None => out.push(context.segment(view.output())),
                }
            }
            Link::Chosen { value: Some(value), conditions } => {
                let conditions = self.all_sources(conditions);
                self.split(
                    value,
                    view,
                    &Context {
                        conditions: union([&outer.conditions, &conditions]),
                        ..outer.clone()
                    },
                    out,
                );
            }
            Link::Entry { value: Some(value), .. } => self.split(value, view, outer, out),
            Link::File(span) => out.push(outer.written_by(*span).copy(*span, &view)),
            Link::Skipped { would_continue_the_line: false, .. } if !outer.is_summary => {}
            Link::Layered { origin: Some(origin), text: Some(text), .. } if outer.is_template => {
                let context = Context {
                    values: union([&outer.values, &self.summary(cause).values]),
                    ..outer.clone()
                };
                let scalar = (self.texts)(origin.file()).unwrap_or_default();
                for (line, view) in self.lines_in(
                    cause,
                    text,
                    scalar.get(origin.value_span().range()).unwrap_or_default(),
                    &view,
                ) {
                    let written = Span::new(
                        origin.file(),
                        origin.value.0 as usize + line.written.start
                            ..origin.value.0 as usize + line.written.end,
                    );
                    let context = Context { writer: written, ..context.clone() };
                    out.push(if line.is_copy {
                        context.copy(written, &view)
                    } else {
                        context.segment(view.output())
                    });
                }
            }
            Link::Parsed { document, value, text: Some(text), .. } if text.contains(&b'\n') => {
                let scalar =
                    document.text.get(value.start as usize..value.end as usize).unwrap_or_default();
                for (line, view) in self.lines_in(cause, text, scalar, &view) {
                    let start = value.start as usize + line.written.start;
                    match line.is_copy {
                        true => self.split(
                            &document.cause,
                            view.part(0..line.range.len(), start),
                            outer,
                            out,
                        ),
                        false => {
                            let summary = self.summary_of_part(
                                &document.cause,
                                start..start + line.written.len(),
                            );
                            out.push(outer.with(&summary).segment(view.output()));
                        }
                    }
                }
            }
            _ => self.whole(cause, view.output(), outer, out),
        });
    }

    fn pieces(&mut self, pieces: &[Piece], view: View, context: &Context, out: &mut Vec<Segment>) {
        let Range { start, end } = view.window;
        let first = pieces.partition_point(|piece| (piece.range.end as usize) < start);
        let mut done = view.at;
        for piece in pieces[first..].iter().take_while(|piece| piece.range.start as usize <= end) {
            let range = piece.range.start as usize..piece.range.end as usize;
            let part = view.part(range.clone(), piece.offset.unwrap_or(0) as usize);
            if part.window.is_empty() && !range.is_empty() {
                continue;
            }
            out.extend((done < part.at).then(|| context.segment(done..part.at)));
            done = part.output().end;
            match piece.offset {
                Some(_) => self.split(&piece.cause, part, context, out),
                None => self.whole(&piece.cause, part.output(), context, out),
            }
        }
        out.extend((done < view.output().end).then(|| context.segment(done..view.output().end)));
    }

    fn whole(
        &mut self,
        cause: &Cause,
        range: Range<usize>,
        outer: &Context,
        out: &mut Vec<Segment>,
    ) {
        let mut context = outer.with(&self.summary(cause));
        if let (true, Link::Layered { origin: Some(origin), .. }) =
            (outer.is_template, cause.plain().link())
        {
            context.writer = origin.value_span();
        }
        out.push(context.segment(range));
    }

    /// The lines of `text` that a view shows, each with a view that counts from the line's start.
    fn lines_in(
        &mut self,
        cause: &Cause,
        text: &Text,
        scalar: &[u8],
        view: &View,
    ) -> Vec<(Line, View)> {
        let lines =
            self.lines.entry(cause.link()).or_insert_with(|| place::lines(text, scalar).into());
        let first = lines.partition_point(|line| line.range.end <= view.window.start);
        let shown = lines[first..].iter().take_while(|line| line.range.start < view.window.end);
        shown.map(|line| (line.clone(), view.part(line.range.clone(), 0))).collect()
    }

    /// The context inside the text or action at `span`.
    fn enter(&mut self, span: Span, frame: Option<&Frame>, outer: &Context) -> Context {
        let (trail, conditions) = self.frame(frame);
        let (writer, held_by) =
            self.in_string(span, frame).unwrap_or((span, self.blank.values.clone()));
        let is_action = |span: Span| {
            enclosing_tpl(span, frame)
                .and_then(|(_, source, _)| source.get(span.range()))
                .is_some_and(|text| text.starts_with(b"{{"))
        };
        // Text in a string finds its own values, line by line.
        let values =
            if is_action(span) { union([&outer.values, &held_by]) } else { outer.values.clone() };
        Context {
            trail,
            values,
            conditions: union([&outer.conditions, &conditions]),
            ..outer.written_by(writer)
        }
    }

    fn frame(&mut self, frame: Option<&Frame>) -> (Arc<Trail>, Sources) {
        let Some(frame) = frame else {
            return (self.blank.trail.clone(), self.blank.conditions.clone());
        };
        let scope = frame.scope();
        if let Some(known) = self.frames.get(&std::ptr::from_ref(scope)) {
            return known.clone();
        }
        let (outer, conditions) = values::deeper(|| self.frame(frame.outer()));
        let mut trail = Trail { calls: outer.calls.clone(), blocks: outer.blocks.clone() };
        let list = if matches!(scope, Scope::Call { .. } | Scope::Tpl { .. }) {
            &mut trail.calls
        } else {
            &mut trail.blocks
        };
        list.insert(0, self.locate(scope.span(), frame.outer()));
        let known = (Arc::new(trail), union([&conditions, &self.all_sources(scope.condition())]));
        self.frames.insert(scope, known.clone());
        known
    }

    /// Whatever played any part in `causes`.
    fn all_sources<'c>(&mut self, causes: impl IntoIterator<Item = &'c Cause>) -> Sources {
        let summaries: Vec<Summary> = causes.into_iter().map(|cause| self.summary(cause)).collect();
        union(summaries.iter().flat_map(|summary| [&summary.values, &summary.conditions]))
    }

    fn summary(&mut self, cause: &Cause) -> Summary {
        if let Some(known) = self.summaries.get(&std::ptr::from_ref(cause.link())) {
            return known.clone();
        }
        let summary = values::deeper(|| self.summarise(cause, false));
        self.summaries.insert(cause.link(), summary.clone());
        summary
    }

    /// With `name_only`, it is the key before the value that is meant.
    fn summarise(&mut self, cause: &Cause, name_only: bool) -> Summary {
        let nothing = Summary {
            values: self.blank.values.clone(),
            conditions: self.blank.values.clone(),
            author: None,
        };
        let inner = |this: &mut Self, cause: &Option<Cause>| match cause {
            Some(cause) if name_only => values::deeper(|| this.summarise(cause, true)),
            Some(cause) => this.summary(cause),
            None => nothing.clone(),
        };
        match cause.link() {
            Link::Layered { parent: None, .. } if !self.names_the_root => nothing,
            Link::Layered { origin, .. } => {
                let source = Source {
                    key: cause.path().unwrap_or_default(),
                    origin: *origin,
                    is_name_only: name_only,
                };
                let id = *self.ids.entry(source).or_insert_with_key(|source| {
                    self.sources.push(source.clone());
                    self.sources.len() as u32 - 1
                });
                Summary { values: [id].into(), ..nothing }
            }
            Link::Parsed { document, key, value, .. } => {
                let range = if name_only { key } else { value };
                self.summary_of_part(&document.cause, range.start as usize..range.end as usize)
            }
            Link::Chosen { value, conditions } => {
                let summary = inner(self, value);
                Summary {
                    conditions: union([&summary.conditions, &self.all_sources(conditions)]),
                    ..summary
                }
            }
            Link::Entry { key, .. } if name_only => self.summary(key),
            Link::Entry { value, .. } => inner(self, value),
            _ if name_only => nothing,
            Link::Key(value) => self.summarise(value, true),
            Link::Skipped { condition, .. } => {
                Summary { conditions: self.all_sources([condition]), ..nothing }
            }
            Link::Derived(causes) => {
                let parts: Vec<Summary> = causes.iter().map(|cause| self.summary(cause)).collect();
                Summary {
                    values: union(parts.iter().map(|part| &part.values)),
                    conditions: union(parts.iter().map(|part| &part.conditions)),
                    author: None,
                }
            }
            Link::Pieces(_) | Link::File(_) | Link::Copied { .. } | Link::Printed { .. } => {
                Summary { author: None, ..self.summary_of_part(cause, WHOLE) }
            }
        }
    }

    fn summary_of_part(&mut self, cause: &Cause, window: Range<usize>) -> Summary {
        let segments = self.collect(
            cause,
            window.clone(),
            &Context { is_summary: window == WHOLE, ..self.blank.clone() },
        );
        let first = segments
            .iter()
            .find(|segment| !segment.range.is_empty())
            .filter(|segment| segment.writer.file != FileId::NONE);
        Summary {
            values: union(segments.iter().map(|segment| &segment.values)),
            conditions: union(segments.iter().map(|segment| &segment.conditions)),
            author: first.map(|segment| (segment.writer, segment.trail.clone())),
        }
    }
}

impl Context {
    fn written_by(&self, writer: Span) -> Context {
        let carriers = match self.writer.file {
            FileId::NONE => self.carriers.clone(),
            _ => self.carriers.iter().copied().chain([self.writer]).collect(),
        };
        Context { writer, carriers, ..self.clone() }
    }

    fn with(&self, summary: &Summary) -> Context {
        let base = match &summary.author {
            Some((writer, trail)) => Context { trail: trail.clone(), ..self.written_by(*writer) },
            None => self.clone(),
        };
        Context {
            values: union([&self.values, &summary.values]),
            conditions: union([&self.conditions, &summary.conditions]),
            ..base
        }
    }

    fn segment(&self, range: Range<usize>) -> Segment {
        let Context { writer, trail, carriers, values, conditions, .. } = self.clone();
        Segment { range, writer, is_copy: false, trail, carriers, values, conditions }
    }

    /// A segment whose bytes are those that the view shows of `span`.
    fn copy(&self, span: Span, view: &View) -> Segment {
        let start = span.start as usize + view.window.start;
        let writer =
            Span::new(span.file, start..(start + view.window.len()).min(u32::MAX as usize));
        Segment { writer, is_copy: true, ..self.segment(view.output()) }
    }
}

/// The `tpl` whose string a span without a file lies in, with that string and its cause.
fn enclosing_tpl(span: Span, frame: Option<&Frame>) -> Option<(&Frame, &Text, Option<&Cause>)> {
    frame.filter(|_| span.file == FileId::NONE)?.outwards().find_map(|frame| match frame.scope() {
        Scope::Tpl { source, cause, .. } => Some((frame, source, cause.as_ref())),
        _ => None,
    })
}

/// Most unions have at most one set that is not empty, and then allocate nothing.
fn union<'s>(sets: impl IntoIterator<Item = &'s Sources>) -> Sources {
    let mut filled = sets.into_iter().filter(|set| !set.is_empty());
    let Some(first) = filled.next() else { return Arc::default() };
    let mut last = first;
    let mut more: Vec<u32> = filled
        .filter(|set| !Arc::ptr_eq(std::mem::replace(&mut last, set), set))
        .flat_map(|set| set.iter().copied())
        .collect();
    if more.iter().all(|id| first.binary_search(id).is_ok()) {
        return first.clone();
    }
    more.extend_from_slice(first);
    more.sort_unstable();
    more.dedup();
    more.into()
}
