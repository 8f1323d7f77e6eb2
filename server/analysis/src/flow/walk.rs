//! Walks every branch of the templates, keeping the shapes of the dot and the variables.

use std::collections::HashSet;

use chart::{Resolved, Sources};
use template::syntax::{Block, Control, Item, Keyword, Number, Operand, Pipeline, Term};
use values::{Span, Step, Text, ValuePath};

use super::shape::{Shape, Shapes, below, keys, or_unknown, union};
use super::{Escape, Flow, Probe, Program};
use crate::Snapshot;
use crate::outline::unquoted;

const MAX_CALL_DEPTH: usize = 24;
/// Bodies that are walked for one target. The largest public charts need a few thousand.
const MAX_WALKS: usize = 50_000;

pub struct Walker<'a> {
    snapshot: &'a Snapshot,
    pub sources: &'a Sources,
    pub resolved: &'a Resolved,
    pub program: &'a Program,
    pub probe: Option<&'a Probe>,
    pub flow: Flow,
    pub variables: Vec<(Text, Shapes)>,
    /// The keys that `set` has added to any map.
    pub keys_set: HashSet<Step>,
    /// Each body, with each argument that it has been walked with.
    walked: HashSet<(Span, Shapes)>,
    depth: usize,
    /// The chart whose `.Values` are meant where the receiver is not known.
    home: ValuePath,
    is_guessing: bool,
    has_open_calls: bool,
}

pub fn all(
    snapshot: &Snapshot,
    resolved: &Resolved,
    program: &Program,
    probe: Option<&Probe>,
) -> Flow {
    let mut walker = Walker {
        snapshot,
        sources: &snapshot.sources,
        resolved,
        program,
        probe,
        flow: Flow::default(),
        variables: Vec::new(),
        keys_set: HashSet::new(),
        walked: HashSet::new(),
        depth: 0,
        home: ValuePath::default(),
        is_guessing: false,
        has_open_calls: false,
    };
    // Outside a define the dot does not depend on any other file.
    let only = probe
        .filter(|probe| {
            probe.template.defines.iter().all(|define| !define.span.touches(probe.offset))
        })
        .map(|probe| probe.template.file);
    let files =
        || program.files.iter().filter(|file| only.is_none_or(|only| only == file.template.file));
    for file in files().filter(|file| !file.is_partial || only.is_some()) {
        walker.home = file.mount.clone();
        walker.body(
            Span::start_of(file.template.file),
            &file.template.body,
            vec![Shape::Context(file.mount.clone())],
        );
    }
    // A string in a layer would most likely be given its chart's context.
    if let Some(Probe { template, .. }) = probe {
        for mount in resolved.mounts_of(template.file).into_iter().take(1) {
            walker.home = program
                .charts
                .iter()
                .map(|(at, ..)| at)
                .find(|at| *at == mount)
                .cloned()
                .unwrap_or_default();
            walker.body(
                Span::start_of(template.file),
                &template.body,
                vec![Shape::Context(walker.home.clone())],
            );
        }
    }
    // A define that nothing calls would most likely be given the context.
    let called: HashSet<Span> = walker.walked.iter().map(|(span, _)| *span).collect();
    walker.is_guessing = true;
    walker.has_open_calls = walker.flow.computed_calls.iter().any(|(_, name)| name.is_none());
    for file in files() {
        walker.home = file.mount.clone();
        for define in
            file.template.defines.iter().filter(|define| !called.contains(&define.name.span))
        {
            walker.body(define.name.span, &define.body, vec![Shape::Context(file.mount.clone())]);
        }
    }
    walker.flow.called = called;
    walker.flow.spellings.sort();
    walker.flow.spellings.dedup();
    // Files are numbered as they are first read, so that order differs from one start to the next.
    let mut by_file: Vec<&[Span]> =
        walker.flow.spellings.chunk_by(|a, b| a.file == b.file).collect();
    by_file.sort_by_cached_key(|spans| {
        snapshot.sources.file(spans[0].file).map(|file| file.path.clone())
    });
    walker.flow.spellings = by_file.concat();
    walker.flow
}

impl Walker<'_> {
    /// Walks a file, a define or a string, which `place` identifies, once for each argument.
    pub fn body(&mut self, place: Span, body: &Block, argument: Shapes) {
        if self.snapshot.is_cancelled()
            || self.depth == MAX_CALL_DEPTH
            || self.walked.len() == MAX_WALKS
            || !self.walked.insert((place, argument.clone()))
        {
            return;
        }
        let outer = std::mem::replace(&mut self.variables, vec![("$".into(), argument.clone())]);
        self.depth += 1;
        self.block(body, &argument);
        self.depth -= 1;
        self.variables = outer;
    }

    pub fn call(&mut self, name: &Text, argument: Shapes) {
        if let Some(found) = self.program.library.get(name) {
            self.body(found.span(), found.body(), argument);
        }
    }

    fn block(&mut self, block: &Block, dot: &Shapes) {
        for item in block {
            match item {
                Item::Action(_, pipeline) => {
                    let printed = self.pipeline(pipeline, dot, false);
                    if pipeline.variables.is_empty() {
                        self.escape(pipeline.span, &printed, true);
                    }
                }
                Item::Call(call) => {
                    let argument =
                        call.argument.as_ref().map(|argument| self.pipeline(argument, dot, false));
                    self.flow.calls.insert(
                        unquoted(&call.name.text, call.name.span).span,
                        call.name.text.clone(),
                    );
                    self.call(&call.name.text, argument.unwrap_or_default());
                }
                Item::Control(control) => values::deeper(|| self.control(control, dot)),
                Item::Text(_) | Item::Break(_) | Item::Continue(_) => {}
            }
        }
    }

    fn control(&mut self, control: &Control, dot: &Shapes) {
        let outer = self.variables.len();
        let subject = self.pipeline(&control.pipeline, dot, control.keyword == Keyword::Range);
        match control.keyword {
            Keyword::If => self.block(&control.body, dot),
            Keyword::With => self.block(&control.body, &subject),
            Keyword::Range => {
                self.escape(control.pipeline.span, &subject, false);
                let (before, element) = (self.variables.clone(), below(&subject, &Step::Each));
                self.block(&control.body, &element);
                // What one turn assigns, the next can read.
                self.variables.truncate(before.len());
                if before
                    .iter()
                    .zip(&self.variables)
                    .any(|((_, old), (_, new))| keys(new).count() > keys(old).count())
                {
                    self.block(&control.body, &element);
                }
            }
        }
        control.otherwise.iter().for_each(|(_, block)| self.block(block, dot));
        self.variables.truncate(outer);
    }

    pub fn pipeline(&mut self, pipeline: &Pipeline, dot: &Shapes, is_range: bool) -> Shapes {
        let value = or_unknown(
            pipeline
                .commands
                .iter()
                .fold(None, |piped, command| Some(self.command(command, piped, dot)))
                .unwrap_or_default(),
        );
        for (position, variable) in pipeline.variables.iter().enumerate() {
            let held = match is_range {
                true if position + 1 == pipeline.variables.len() => below(&value, &Step::Each),
                true => vec![Shape::Unknown],
                false => value.clone(),
            };
            self.note(variable.span, &held, false);
            match self.variable(&variable.text).filter(|_| pipeline.assigns) {
                // The assignment may not run, so the variable could hold either.
                Some(known) => *known = union(known.drain(..).chain(held)),
                None => self.variables.push((variable.text.clone(), held)),
            }
        }
        value
    }

    pub fn operand(&mut self, operand: &Operand, dot: &Shapes) -> Shapes {
        let mut shapes = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name).cloned().unwrap_or_default(),
            Term::Group(pipeline) => values::deeper(|| self.pipeline(pipeline, dot, false)),
            Term::Str(text) => return vec![Shape::Text(text.clone())],
            Term::Number(Number::Int(index @ 0..)) => return vec![Shape::Index(*index as usize)],
            Term::Function(function) if function.name == "dict" => {
                return vec![Shape::Dict(Default::default())];
            }
            Term::Function(function) if function.name == "list" => {
                return vec![Shape::List(Default::default())];
            }
            Term::Bool(flag) => return vec![Shape::Flag(*flag)],
            _ => return Vec::new(),
        };
        if matches!(operand.term, Term::Variable(_))
            || (matches!(operand.term, Term::Dot) && operand.fields.is_empty())
        {
            self.note(operand.span_through(0), &shapes, false);
        }
        for field in &operand.fields {
            shapes = self.read(field.span, &shapes, &Step::Key(field.text.clone()));
        }
        shapes
    }

    /// Takes one step that is spelled out at `span`.
    pub fn read(&mut self, span: Span, holder: &Shapes, step: &Step) -> Shapes {
        if self.probe.is_some_and(|probe| {
            probe.template.file == span.file && span.range().contains(&probe.offset)
        }) {
            self.flow.probed = union(self.flow.probed.drain(..).chain(holder.clone()));
        }
        let mut shapes = below(holder, step);
        if self.keys_set.contains(step) {
            shapes
                .iter_mut()
                .filter(|shape| **shape == Shape::Absent)
                .for_each(|shape| *shape = Shape::Unknown);
        }
        let is_values = *step == Step::key("Values");
        // However a helper is handed the context, its `Values` are most likely the chart's.
        if is_values && keys(&shapes).next().is_none() {
            shapes = vec![Shape::Key(self.home.clone())];
        }
        for shape in holder.iter().filter(|_| !is_values) {
            match shape {
                Shape::Dict(entries)
                    if entries.iter().any(|(key, _)| Step::Key(key.clone()) == *step) =>
                {
                    self.flow.from_dicts.insert(span);
                }
                Shape::Unknown if self.may_run() => {
                    drop(self.flow.unsure.insert(span, step.clone()))
                }
                _ => {}
            }
        }
        // A dict's entry may hold a key, but its name is the template's own.
        let spelled = below(&keys(holder).cloned().map(Shape::Key).collect(), step);
        match spelled.is_empty() || *step == Step::key("AsMap") {
            true => self.note(span, &shapes, false),
            false => self.note(span, &spelled, true),
        }
        shapes
    }

    fn note(&mut self, span: Span, shapes: &Shapes, is_spelled: bool) {
        if keys(shapes).next().is_none() {
            if !self.is_guessing {
                let known = self.flow.others.entry(span).or_default();
                *known = union(known.drain(..).chain(shapes.iter().cloned()));
            }
            return;
        }
        if self.is_guessing && !self.flow.reads.contains_key(&span) {
            self.flow.guessed.push(span);
        }
        let known = self.flow.reads.entry(span).or_default();
        for key in keys(shapes) {
            if !known.contains(key) {
                known.push(key.clone());
            }
        }
        self.flow.spellings.extend(is_spelled.then_some(span));
    }

    /// Notes that the names in these values matter to the output.
    pub fn escape(&mut self, span: Span, shapes: &Shapes, is_deep: bool) {
        if !self.may_run() {
            return;
        }
        for shape in shapes {
            match shape {
                Shape::Key(key) => {
                    self.flow.escapes.push(Escape { span, key: key.clone(), is_deep, names: None })
                }
                Shape::Dict(entries) if is_deep => {
                    entries.iter().for_each(|(_, inner)| self.escape(span, inner, true))
                }
                Shape::List(items) if is_deep => {
                    items.iter().for_each(|inner| self.escape(span, inner, true))
                }
                _ => {}
            }
        }
    }

    /// A define that nothing calls by name may still be what a computed include means.
    fn may_run(&self) -> bool {
        !self.is_guessing || self.has_open_calls
    }

    pub fn variable(&mut self, name: &Text) -> Option<&mut Shapes> {
        self.variables
            .iter_mut()
            .rev()
            .find(|(candidate, _)| candidate == name)
            .map(|(_, shapes)| shapes)
    }
}
