//! What the evaluator notes in a traced render, beyond the causes that values carry along.

use bstr::ByteSlice;
use values::cause::{Frame, Link, Scope};
use values::{Cause, Data, Draft, FileId, Span, Value};

use super::Evaluator;
use crate::function::Function;
use crate::source_map::Texts;
use crate::syntax::{Block, Control, Item, Template, Term};

/// Asks for causes, and collects what the evaluator sees in one file.
pub struct Trace {
    pub texts: Texts,
    /// Every `tpl` string is watched with it, since any may turn out to be written in that file.
    pub watch: Option<FileId>,
    pub sightings: Vec<Sighting>,
}

/// One evaluation of a variable, a dot or a field, or the result of a call.
pub struct Sighting {
    /// From the start of the operand to the end of the field, or the call, or the name of its define.
    pub span: Span,
    pub is_result: bool,
    pub value: Value,
    pub frame: Option<Frame>,
}

impl Evaluator<'_> {
    /// Runs `work` inside `scope`, which is only built for a trace.
    #[inline]
    pub(super) fn within<T>(
        &mut self,
        scope: impl FnOnce() -> Scope,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = self.trace.is_some().then(|| {
            let inner = Frame::new(scope(), self.frame.clone());
            self.frame.replace(inner)
        });
        let result = work(self);
        if let Some(outer) = outer {
            self.frame = outer;
        }
        result
    }

    #[inline]
    pub(super) fn sight(&mut self, span: impl FnOnce() -> Span, value: &Value) {
        self.note(span, false, || value.clone());
    }

    #[inline]
    pub(super) fn sight_result(&mut self, places: [Span; 2], text: &[u8]) {
        places.into_iter().for_each(|span| self.note(|| span, true, || text.into()));
    }

    #[inline]
    fn note(
        &mut self,
        span: impl FnOnce() -> Span,
        is_result: bool,
        value: impl FnOnce() -> Value,
    ) {
        if let Some(Trace { watch: Some(watch), sightings, .. }) = &mut self.trace {
            let span = span();
            if span.file == *watch || span.file == FileId::NONE {
                sightings.push(Sighting {
                    span,
                    is_result,
                    value: value(),
                    frame: self.frame.clone(),
                });
            }
        }
    }

    /// Notes that the action at `span` printed `value`, from `start` on.
    pub(super) fn trace_print(&self, out: &mut Draft, start: usize, span: Span, value: Value) {
        let is_nil = value.is_nil();
        let value = with_printed_contexts(value.cause.clone(), &[value]);
        let printed = Cause::new(Link::Printed { span, frame: self.frame.clone(), value });
        out.attribute_copy(start, Some(&printed), 0);
        if is_nil {
            // The words `<no value>` will be erased, and their cause must outlast them.
            out.attribute_copy(out.bytes.len(), Some(&printed), 0);
        }
    }

    /// Notes all that depends on a block's condition, whether or not the block ran.
    pub(super) fn trace_control(
        &mut self,
        template: &Template,
        control: &Control,
        condition: Cause,
        out: &mut Draft,
        start: usize,
    ) {
        if out.bytes.len() == start {
            let is_line_open = out.bytes.last().is_some_and(|last| *last != b'\n');
            let blocks = [&control.body]
                .into_iter()
                .chain(control.otherwise.as_ref().map(|(_, block)| block));
            let would_continue_the_line =
                blocks.into_iter().any(|block| continues_line(template, block, is_line_open));
            out.attribute_copy(
                start,
                Some(&Cause::new(Link::Skipped {
                    condition: condition.clone(),
                    would_continue_the_line,
                })),
                0,
            );
        }
        for name in &control.changed_variables {
            if let Some((_, value)) = self.variables[self.first_variable..]
                .iter_mut()
                .rev()
                .find(|(candidate, _)| candidate == name)
            {
                value.cause = Cause::chosen(value.cause.take(), vec![condition.clone()]);
            }
        }
        if control.jumps {
            // It holds until the end of the enclosing block, which restores the frame.
            self.frame = Some(Frame::new(
                Scope::Branch { span: control.open, condition: Some(condition) },
                self.frame.take(),
            ));
        }
    }

    /// What `set` stores is there because of the blocks around the call.
    pub(super) fn trace_set(&mut self) {
        let frames = self.frame.iter().flat_map(Frame::outwards);
        let conditions = frames.filter_map(|frame| frame.scope().condition().cloned()).collect();
        if let Some(stored) = self.arguments.last_mut() {
            stored.cause = Cause::chosen(stored.cause.take(), conditions);
        }
    }
}

/// The cause of a value as a whole. A map that was filled step by step has only those of its entries.
pub fn whole_cause(value: &Value) -> Option<Cause> {
    value.cause.clone().or_else(|| match &value.data {
        // A context is no value, though it holds all of them.
        Data::Map(map) if map.get("Values").is_none() => {
            Cause::derived(map.entries().values().filter_map(|entry| entry.cause.clone()))
        }
        _ => None,
    })
}

/// A context has no cause, yet once it is printed the text is made from all its values.
pub fn with_printed_contexts(own: Option<Cause>, printed: &[Value]) -> Option<Cause> {
    /// `%T` prints even a map that holds itself.
    const MAX_DEPTH: usize = 4;
    fn collect(value: &Value, depth: usize, found: &mut Vec<Cause>) {
        let is_layered = |cause: &Cause| matches!(cause.plain().link(), Link::Layered { .. });
        match &value.data {
            _ if depth > MAX_DEPTH || value.cause.as_ref().is_some_and(is_layered) => {}
            Data::Map(map) => match map.get("Values").and_then(|values| values.cause) {
                Some(cause) => found.push(cause),
                None => map.entries().values().for_each(|entry| collect(entry, depth + 1, found)),
            },
            Data::List(list) => {
                list.items().iter().for_each(|item| collect(item, depth + 1, found))
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    printed.iter().for_each(|value| collect(value, 0, &mut found));
    if found.is_empty() { own } else { Cause::derived(own.into_iter().chain(found)) }
}

/// Completes the cause that a function or method gave its result. With none, the result is made
/// from all arguments; otherwise those that it does not mention, such as a width or a key, decided it.
pub fn result_cause<'v>(
    own: Option<Cause>,
    function: Option<&Function>,
    arguments: impl Iterator<Item = &'v Value>,
) -> Option<Cause> {
    let Some(own) = own else { return Cause::derived(arguments.filter_map(whole_cause)) };
    // These name their conditions themselves, and the argument that they pass over plays no part.
    if function.is_some_and(|function| {
        matches!(function.name, "default" | "coalesce" | "ternary" | "required" | "set" | "unset")
    }) {
        return Some(own);
    }
    let mut conditions = Vec::new();
    for argument in arguments {
        match (&argument.data, argument.cause.as_ref().filter(|cause| !mentions(&own, cause))) {
            (_, None) => {}
            (Data::Map(_) | Data::List(_), Some(cause)) => {
                conditions.extend(reasons(cause).cloned())
            }
            (_, Some(cause)) => conditions.push(cause.clone()),
        }
    }
    Cause::chosen(Some(own), conditions)
}

/// The cause of an element that was read from a holder: what picked the holder picked it too.
#[inline]
pub fn element_cause(own: Option<Cause>, holder: &Option<Cause>) -> Option<Cause> {
    match (own, holder) {
        (None, _) => holder.clone(),
        (own, None) => own,
        (own, Some(holder)) => Cause::chosen(own, reasons(holder).cloned().collect()),
    }
}

/// The conditions that picked a value.
fn reasons(cause: &Cause) -> impl Iterator<Item = &Cause> {
    let links = std::iter::successors(Some(cause.link()), |link| match link {
        Link::Chosen { value, .. } | Link::Entry { value, .. } => value.as_ref().map(Cause::link),
        _ => None,
    });
    links.flat_map(
        |link| if let Link::Chosen { conditions, .. } = link { &conditions[..] } else { &[] },
    )
}

fn mentions(result: &Cause, argument: &Cause) -> bool {
    result.is_same(argument)
        || match result.link() {
            Link::Pieces(pieces) => pieces.iter().any(|piece| piece.cause.is_same(argument)),
            Link::Parsed { document, .. } => document.cause.is_same(argument),
            _ => false,
        }
}

/// Whether the block's output would join the line at which it stands, rather than make lines of its own.
fn continues_line(template: &Template, block: &Block, is_line_open: bool) -> bool {
    let verdict = |item: &Item| match item {
        Item::Text(span) => {
            let first_line = template.text(*span).split_once_str("\n").map(|(first, _)| first);
            Some(first_line.is_none_or(|first| is_line_open && !first.trim().is_empty()))
        }
        Item::Action(_, pipeline) if pipeline.variables.is_empty() => {
            let last = pipeline.commands.last().map(|command| &command[0].term);
            Some(!matches!(last, Some(Term::Function(function)) if function.name == "nindent"))
        }
        Item::Control(control) => Some(continues_line(template, &control.body, is_line_open)),
        Item::Call(_) => Some(true),
        _ => None,
    };
    block.iter().find_map(verdict).unwrap_or(false)
}
