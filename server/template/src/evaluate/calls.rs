//! Runs one template from another: `template`, `include` and `tpl`.

use std::sync::Arc;

use bstr::ByteSlice;
use values::cause::{Frame, Scope};
use values::{Cause, Data, Draft, FileId, Problem, Result, Span, Text, Value};

use super::Evaluator;
use super::cost;
use super::statements::Place;
use crate::source_map::Flattener;
use crate::syntax::Block;
use crate::{Definition, Template};

/// How often Helm lets `include` run one name inside itself.
const MAX_INCLUDE_DEPTH: usize = 1000;
/// This leaves room for several names in one cycle.
const MAX_CALL_DEPTH: usize = 5000;
/// A longer chain of calls in an error says nothing new.
const MAX_CALLS_SHOWN: usize = 20;

impl Evaluator<'_> {
    pub(super) fn find(&mut self, name: &[u8]) -> Result<Definition> {
        if let Some(called) = self.called.as_mut().filter(|called| !called.contains(name)) {
            called.insert(name.into());
        }
        let library = self.overlays.last().unwrap_or(self.library);
        library.get(name).cloned().ok_or_else(|| library.missing(name))
    }

    /// Runs a template's body with `context` as its dot and its `$`.
    pub(super) fn run(
        &mut self,
        template: &Template,
        body: &Block,
        mut context: Value,
        out: &mut Draft,
    ) -> Result<()> {
        if self.depth == MAX_CALL_DEPTH {
            let problem = Problem::new(format!(
                "templates call each other deeper than the limit of {MAX_CALL_DEPTH}"
            ));
            return Err(problem.help("look for a template that includes itself without end"));
        }
        if context.is_nil() {
            context.data = Data::Missing;
        }
        let outer_variables = std::mem::replace(&mut self.first_variable, self.variables.len());
        self.variables.push(("$".into(), context.clone()));
        self.depth += 1;
        let outcome = values::deeper(|| self.block(Place { template, dot: &context }, body, out));
        self.depth -= 1;
        self.variables.truncate(std::mem::replace(&mut self.first_variable, outer_variables));
        outcome.map(drop)
    }

    pub(super) fn call_template(
        &mut self,
        span: Span,
        name: &Text,
        context: Value,
        out: &mut Draft,
    ) -> Result<()> {
        self.step(cost::TEMPLATE, span)?;
        let found = self.find(name).map_err(|problem| problem.or_at(span))?;
        // Only a render that keeps going gets here with a file that does not parse.
        if self.unset.is_some()
            && let Some(problem) = found.template.problems(self.runtime.dialect).into_iter().next()
        {
            return Err(problem);
        }
        let run = |this: &mut Self| {
            let start = out.bytes.len();
            let outcome = this.run(&found.template, found.body(), context, out);
            this.sight_result([span, found.span()], &out.bytes[start..]);
            outcome
        };
        self.within(|| Scope::Call { span }, run).map_err(|problem| match problem.span {
            None => problem.or_at(span),
            Some(_) if problem.related.len() >= MAX_CALLS_SHOWN => problem,
            Some(_) => problem.related(span, format!("in `{name}`, included here")),
        })
    }

    pub(super) fn include(&mut self, span: Span, name: &Text, context: Value) -> Result<Value> {
        let levels = || self.included.iter().filter(|running| *running == name).count();
        if self.included.len() > MAX_INCLUDE_DEPTH && levels() > MAX_INCLUDE_DEPTH {
            let message =
                format!("`{name}` includes itself deeper than the limit of {MAX_INCLUDE_DEPTH}");
            return Err(Problem::at(span, message).help("give the recursion a way to end"));
        }
        let mut out = Draft::default();
        self.included.push(name.clone());
        let outcome = self.call_template(span, name, context, &mut out);
        self.included.pop();
        outcome.map(|()| out.into())
    }

    pub(super) fn tpl(
        &mut self,
        span: Span,
        source: &Text,
        cause: Option<Cause>,
        context: Value,
    ) -> Result<Value> {
        self.step(cost::TEMPLATE, span)?;
        if !self.parsed_strings.contains_key(source) {
            self.spend(cost::of_parsing(source), span)?;
        }
        let parse = || {
            Arc::new(match self.host {
                Some(_) => Template::parse_for_helmfile(FileId::NONE, source, 0..source.len()),
                None => Template::parse(FileId::NONE, source.clone()),
            })
        };
        let template = self.parsed_strings.entry(source.clone()).or_insert_with(parse).clone();
        // The string's defines hold for what it includes, and no longer.
        let overlays = self.overlays.len();
        if !template.defines.is_empty() {
            let mut overlay = self.overlays.last().unwrap_or(self.library).clone();
            overlay.add_defines(&template);
            self.overlays.push(overlay);
        }
        let mut out = Draft::default();
        let scope = || Scope::Tpl { span, source: source.clone(), cause: cause.clone() };
        let outcome = self.within(scope, |this| {
            let parsed =
                template.problems(this.runtime.dialect).into_iter().next().map_or(Ok(()), Err);
            let outcome =
                parsed.and_then(|()| this.run(&template, &template.body, context, &mut out));
            outcome.map_err(|problem| this.place_in_files(problem, span))
        });
        self.overlays.truncate(overlays);
        outcome.map_err(|problem| self.leave_string(problem, source, cause.as_ref(), span))?;
        Ok(self.finished(out).into())
    }

    /// A trace knows where the running `tpl` string is written, unless that is in the `call` itself.
    fn place_in_files(&self, mut problem: Problem, call: Span) -> Problem {
        let Some(trace) = &self.trace else { return problem };
        let mut flattener = Flattener::new(&trace.texts);
        let call = flattener.locate(call, self.frame.as_ref().and_then(Frame::outer));
        let details = &mut *problem;
        for span in details.span.iter_mut().chain(details.related.iter_mut().map(|(span, _)| span))
        {
            *span = Some(flattener.locate(*span, self.frame.as_ref()))
                .filter(|place| *place != call)
                .unwrap_or(*span);
        }
        problem
    }

    /// Moves a problem out of a `tpl` string, which is no file, to the call that rendered it.
    fn leave_string(
        &self,
        mut problem: Problem,
        source: &[u8],
        cause: Option<&Cause>,
        call: Span,
    ) -> Problem {
        let in_string = |span: &Span| span.file == FileId::NONE;
        let place = problem
            .span
            .into_iter()
            .chain(problem.related.iter().map(|related| related.0))
            .find(in_string);
        if let Some(before) = place.and_then(|place| source.get(..place.start as usize)) {
            let number = before.find_iter("\n").count();
            let start = before.rfind_byte(b'\n').map_or(0, |end| end + 1);
            let line = source[start..].lines().next().unwrap_or_default();
            self.quote(&mut problem, source, cause, start..start + line.len());
            let line = line.trim().as_bstr();
            problem
                .notes
                .push(format!("in line {} of the text given to `tpl`: {line}", number + 1));
        }
        problem.related.retain(|related| !in_string(&related.0));
        match problem.span.take_if(|span| in_string(span)) {
            None if problem.span.is_some() && problem.related.len() < MAX_CALLS_SHOWN => {
                problem.related(call, "in text that `tpl` renders here")
            }
            _ => problem.or_at(call),
        }
    }
}
