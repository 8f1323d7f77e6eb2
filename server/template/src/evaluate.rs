//! Runs templates. With a [`Trace`], the same code also gives every value and byte its cause.

mod addressed;
mod calls;
mod cost;
mod expressions;
mod fields;
mod hosting;
mod quotation;
mod statements;
mod tracing;
mod verbatim;

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};
use values::cause::Frame;
use values::work::{self, MAX_TEXT};
use values::{Cycles, Dialect, Draft, Problem, Result, Span, Text, Value};

use crate::function::{Arguments, Body};
use crate::{Chance, Library, Runtime, Template, functions};
pub use addressed::Addressed;
pub use hosting::Host;
pub use tracing::{Sighting, Trace};

/// The state of one render, which may run many files.
pub struct Evaluator<'a> {
    library: &'a Library,
    pub runtime: Runtime,
    pub trace: Option<Trace>,
    /// Set from another thread, it ends the render with an error.
    pub cancelled: Option<&'a AtomicBool>,
    /// If present, a `required` that fails is noted here and gives a stand-in.
    pub unset: Option<Vec<Problem>>,
    /// If present, templates run by helmfile's rules.
    pub host: Option<&'a dyn Host>,
    /// If present, the name of each template that is looked for is noted here.
    pub called: Option<FxHashSet<Text>>,
    frame: Option<Frame>,
    variables: Vec<(Text, Value)>,
    /// Where the running template's variables start; a caller's are not visible.
    first_variable: usize,
    arguments: Vec<Value>,
    /// The defines of the `tpl` strings that are running, innermost last.
    overlays: Vec<Library>,
    parsed_strings: FxHashMap<Text, Arc<Template>>,
    /// The names that `include` is running, innermost last.
    included: Vec<Text>,
    depth: usize,
    /// What is left of its allowance.
    pub units: u64,
    spent_on_trace: Cell<u64>,
    cycles: Cycles,
}

impl<'a> Evaluator<'a> {
    pub fn new(library: &'a Library, runtime: Runtime) -> Evaluator<'a> {
        Evaluator {
            library,
            runtime,
            trace: None,
            cancelled: None,
            unset: None,
            host: None,
            called: None,
            frame: None,
            variables: Vec::new(),
            first_variable: 0,
            arguments: Vec::new(),
            overlays: Vec::new(),
            parsed_strings: FxHashMap::default(),
            included: Vec::new(),
            depth: 0,
            units: work::PER_RENDER,
            spent_on_trace: Cell::new(0),
            cycles: Cycles::default(),
        }
    }

    /// Renders the file `name`. After a failure the draft holds what was written until then.
    pub fn render(&mut self, name: &[u8], context: Value) -> (Draft, Result<()>) {
        let mut out = Draft::default();
        let outcome = self.run_file(name, context, &mut out);
        self.arguments.clear();
        self.frame = None;
        (self.finished(out), outcome)
    }

    fn run_file(&mut self, name: &[u8], context: Value, out: &mut Draft) -> Result<()> {
        let found = self.find(name)?;
        let (mut units, mut cycles) = (self.units, std::mem::take(&mut self.cycles));
        let run = || self.run(&found.template, found.body(), context, out);
        let outcome = work::allowing(&mut units, || cycles.watching(run));
        (self.units, self.cycles) = (units, cycles);
        outcome
    }

    /// Whether the render was cancelled or used up its allowance, so that no further file can succeed.
    pub fn is_spent(&self) -> bool {
        self.units == 0 || self.is_cancelled()
    }

    /// What would be left of its allowance without a trace.
    pub fn units_apart_from_trace(&self) -> u64 {
        self.units + self.spent_on_trace.get()
    }

    fn finished(&self, out: Draft) -> Draft {
        if self.host.is_some() { out } else { erase_no_value(out) }
    }

    fn is_cancelled(&self) -> bool {
        self.cancelled.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }

    /// Pays for one step.
    #[inline]
    fn spend(&self, units: usize, span: Span) -> Result<()> {
        let for_trace = if self.trace.is_some() { cost::TRACED } else { 0 };
        self.spent_on_trace.update(|spent| spent + for_trace as u64);
        work::spend(units + for_trace).map_err(|problem| problem.or_at(span))
    }

    /// The same for a call or a loop turn, which is all that can make a render long.
    #[inline]
    fn step(&self, units: usize, span: Span) -> Result<()> {
        if self.is_cancelled() {
            return Err(Problem::at(span, "the render was cancelled"));
        }
        self.spend(units, span)
    }
}

/// Calls a function outside any template, for code that must read a URL or a time as Go does.
pub fn apply(name: &str, arguments: &[Value], dialect: &'static Dialect) -> Result<Value> {
    let Some((function, Body::Plain(body))) =
        functions::find(name.as_bytes()).map(|function| (function, function.body))
    else {
        return Err(format!("there is no function `{name}` that works without a template").into());
    };
    function.check_arity(arguments.len())?;
    body(&mut Arguments::new(arguments, &Runtime::new(dialect, Chance::Stable)))
}

/// Refuses a string or an output that has grown past the limit.
#[inline]
pub(crate) fn check_length(length: usize) -> Result<()> {
    if length > MAX_TEXT {
        return Err(format!("the text would pass the limit of {} MiB", MAX_TEXT >> 20).into());
    }
    Ok(())
}

/// Helm prints an absent value as Go does and erases the words afterwards, whoever wrote them.
fn erase_no_value(draft: Draft) -> Draft {
    const WORDS: &[u8] = b"<no value>";
    if !draft.bytes.contains_str(WORDS) {
        return draft;
    }
    let (text, cause) = draft.finish();
    let mut erased = Draft::default();
    let mut offset = 0;
    for part in text.split_str(WORDS) {
        erased.copy(part, cause.as_ref(), offset);
        offset += part.len() + WORDS.len();
    }
    erased
}

#[cfg(test)]
mod tests;
