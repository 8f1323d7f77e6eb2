//! Runs templates by helmfile's rules: an absent key is an error, and some values cannot be known.

use bstr::ByteSlice;
use values::cause::{Frame, Link};
use values::{Cause, Draft, Problem, ProblemKind, Result, Span, Value};

use super::Evaluator;
use super::statements::Place;
use super::tracing::whole_cause;
use crate::function::Function;
use crate::syntax::{Control, Keyword, Operand};

/// What lies outside a template.
pub trait Host {
    /// Answers a function that would read a file or the environment, or run a program.
    fn call(&self, function: &'static str, span: Span, arguments: &[Value]) -> Result<Value>;

    /// A stand-in, if something with this cause depends on what cannot be known.
    fn stand_in(&self, cause: &Cause) -> Option<Value>;
}

impl Evaluator<'_> {
    pub(super) fn ask_host(
        &self,
        function: &Function,
        span: Span,
        arguments: &[Value],
    ) -> Result<Value> {
        self.host.ok_or("only helmfile has this function")?.call(function.name, span, arguments)
    }

    /// A failure that rests on a stand-in might not happen with the real value.
    #[cold]
    pub(super) fn excuse(&self, problem: Problem, inputs: &[Value]) -> Result<Value> {
        let Some(host) = self.host else { return Err(problem) };
        let frames = self.frame.iter().flat_map(Frame::outwards);
        let conditions = frames.filter_map(|frame| frame.scope().condition().cloned()).collect();
        let cause =
            Cause::chosen(Cause::derived(inputs.iter().filter_map(whole_cause)), conditions);
        match cause.and_then(|cause| host.stand_in(&cause)) {
            Some(_) if problem.kind == ProblemKind::Fail => Ok("".into()),
            Some(stand_in) => Ok(stand_in),
            None => Err(problem),
        }
    }

    /// A stand-in is a string, which `range` would refuse, so it gets nothing to visit instead.
    #[inline]
    pub(super) fn visitable(&self, control: &Control, subject: Value) -> Value {
        match (self.host, &subject.cause) {
            (Some(host), Some(cause))
                if control.keyword == Keyword::Range
                    && subject.as_text().is_some()
                    && host.stand_in(cause).is_some() =>
            {
                Value::NIL.caused_by(subject.cause)
            }
            _ => subject,
        }
    }

    /// Leaves an empty piece whose writer is the whole block, so that the host can tell from the
    /// source map what the branches that did not run would have written.
    pub(super) fn mark_block(&self, control: &Control, condition: &Cause, out: &mut Draft) {
        if self.host.is_some() {
            let mark = Link::Printed {
                span: control.open.to(control.end),
                frame: self.frame.clone(),
                value: Cause::chosen(None, vec![condition.clone()]),
            };
            out.attribute_copy(out.bytes.len(), Some(&Cause::new(mark)), 0);
        }
    }
}

#[cold]
pub fn no_entry(place: Place, operand: &Operand, position: usize) -> Problem {
    let span = operand.span_through(position + 1);
    let read = place.template.text(span).as_bstr();
    Problem::at(span, format!("`{read}` is not set, which helmfile takes as an error"))
        .help("set it, or read it with `get` and a default")
}
