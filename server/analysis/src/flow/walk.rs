//! Walks every branch of the templates, keeping the shapes of the dot and the variables.

use std::rc::Rc;

use bstr::ByteSlice;
use chart::{Resolved, Sources};
use rustc_hash::{FxHashMap, FxHashSet};
use template::Template;
use template::syntax::{Block, Control, Item, Keyword, Number, Operand, Pipeline, Term};
use values::{FileId, Span, Step, Text, ValuePath};

use super::key::{Key, Keys};
use super::printed::Printed;
use super::shape::{Shape, Shapes, add, below, keys, or_unknown, parts, union};
use super::{Escape, Flow, Probe, Program};
use crate::Snapshot;
use crate::outline::unquoted;

const MAX_CALL_DEPTH: usize = 24;
/// Bodies that are walked for one target. The largest public charts need a few thousand.
const MAX_WALKS: usize = 50_000;

/// The strings below a key that hold an action, parsed.
pub type Strings = Rc<[(Span, Template)]>;

pub struct Walker<'a> {
    snapshot: &'a Snapshot,
    pub sources: &'a Sources,
    pub resolved: &'a Resolved,
    pub program: &'a Program,
    pub probe: Option<&'a Probe>,
    pub flow: Flow,
    pub keys: Keys,
    pub variables: Vec<(Text, Shapes)>,
    /// From this position on, the variables were declared in the branch that is being walked.
    local_from: usize,
    /// The keys that `set` has added to any map.
    pub keys_set: FxHashSet<Step>,
    /// Each body, with each argument that it has been walked with.
    walked: FxHashMap<(Span, Shapes), Printed>,
    pub strings: FxHashMap<Key, Strings>,
    /// Each read with each of its keys, since a helper's read may have hundreds.
    noted: FxHashSet<(Span, Key)>,
    depth: usize,
    /// The chart whose `.Values` are meant where the receiver is not known.
    home: ValuePath,
    is_guessing: bool,
    has_open_calls: bool,
}

/// With `only`, it starts from that one file.
pub fn all(
    snapshot: &Snapshot,
    resolved: &Resolved,
    program: &Program,
    probe: Option<&Probe>,
    only: Option<FileId>,
) -> Flow {
    let mut walker = Walker {
        snapshot,
        sources: &snapshot.sources,
        resolved,
        program,
        probe,
        flow: Flow::default(),
        keys: Keys::default(),
        variables: Vec::new(),
        keys_set: FxHashSet::default(),
        local_from: 0,
        walked: FxHashMap::default(),
        strings: FxHashMap::default(),
        noted: FxHashSet::default(),
        depth: 0,
        home: ValuePath::default(),
        is_guessing: false,
        has_open_calls: false,
    };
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
    let called: FxHashSet<Span> = walker.walked.keys().map(|(span, _)| *span).collect();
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
    let mut spellings = Vec::from_iter(walker.flow.spellings.iter().copied());
    spellings.sort_unstable();
    // Files are numbered as they are first read, so that order differs from one start to the next.
    let mut by_file: Vec<&[Span]> = spellings.chunk_by(|a, b| a.file == b.file).collect();
    by_file.sort_by_cached_key(|spans| {
        snapshot.sources.file(spans[0].file).map(|file| file.path.clone())
    });
    walker.flow.spellings_in_order = by_file.concat();
    walker.flow
}

impl Walker<'_> {
    /// Walks a file, a define or a string, which `place` identifies, once for each argument.
    pub fn body(&mut self, place: Span, body: &Block, argument: Shapes) -> Printed {
        let walk = (place, argument);
        if let Some(printed) = self.walked.get(&walk) {
            return printed.clone();
        }
        if self.snapshot.is_cancelled()
            || self.depth == MAX_CALL_DEPTH
            || self.walked.len() == MAX_WALKS
        {
            return Printed::ANYTHING;
        }
        self.walked.insert(walk.clone(), Printed::ANYTHING);
        let variables = std::mem::replace(&mut self.variables, vec![("$".into(), walk.1.clone())]);
        let local_from = std::mem::take(&mut self.local_from);
        self.depth += 1;
        let printed = self.block(body, &walk.1);
        self.depth -= 1;
        (self.variables, self.local_from) = (variables, local_from);
        if printed.is_known() {
            self.walked.insert(walk, printed.clone());
        }
        printed
    }

    pub fn call(&mut self, name: &Text, argument: Shapes) -> Printed {
        let found = self.program.library.get(name);
        found.map_or(Printed::ANYTHING, |found| self.body(found.span(), found.body(), argument))
    }

    fn block(&mut self, block: &Block, dot: &Shapes) -> Printed {
        let mut printed = Printed::exactly(b"");
        for item in block {
            let next = match item {
                Item::Action(_, pipeline) => {
                    let value = self.pipeline(pipeline, dot, false);
                    if !pipeline.variables.is_empty() {
                        continue;
                    }
                    self.escape(pipeline.span, &value, true);
                    self.printed(&value)
                }
                Item::Call(call) => {
                    let argument =
                        call.argument.as_ref().map(|argument| self.pipeline(argument, dot, false));
                    self.flow.calls.insert(
                        unquoted(&call.name.text, call.name.span).span,
                        call.name.text.clone(),
                    );
                    self.call(&call.name.text, argument.unwrap_or_default())
                }
                Item::Control(control) => values::deeper(|| self.control(control, dot)),
                Item::Text(span) if printed.is_known() => self.text(*span),
                Item::Text(_) => continue,
                Item::Break(_) | Item::Continue(_) => Printed::ANYTHING,
            };
            printed = printed.then(next);
        }
        printed
    }

    fn text(&self, span: Span) -> Printed {
        match self.probe.filter(|probe| probe.template.file == span.file) {
            Some(_) => None,
            None => self.sources.file(span.file),
        }
        .map_or(Printed::ANYTHING, |file| Printed::exactly(file.slice(span)))
    }

    /// A block that may not run.
    fn branch(&mut self, block: &Block, dot: &Shapes) -> Printed {
        let (declared, local_from) = (self.variables.len(), self.local_from);
        self.local_from = declared;
        let printed = self.block(block, dot);
        self.variables.truncate(declared);
        self.local_from = local_from;
        printed
    }

    fn control(&mut self, control: &Control, dot: &Shapes) -> Printed {
        let outer = self.variables.len();
        let subject = self.pipeline(&control.pipeline, dot, control.keyword == Keyword::Range);
        self.flow.tested.extend(keys(&subject).cloned());
        let printed = match control.keyword {
            Keyword::If => self.branch(&control.body, dot),
            Keyword::With => self.branch(&control.body, &subject),
            Keyword::Range => {
                self.escape(control.pipeline.span, &subject, false);
                let turns = match dotted_paths(control, &subject) {
                    Some(paths) => self.along_paths(control, &paths),
                    None => {
                        self.any_turns(&control.body, &below(&self.keys, &subject, &Step::Each))
                    }
                };
                if turns.is_nothing() { turns } else { Printed::ANYTHING }
            }
        };
        let otherwise = control.otherwise.as_ref().map(|(_, block)| self.branch(block, dot));
        self.variables.truncate(outer);
        printed.or(otherwise.unwrap_or_else(|| Printed::exactly(b"")))
    }

    fn any_turns(&mut self, body: &Block, element: &Shapes) -> Printed {
        let before = self.variables.clone();
        let first = self.branch(body, element);
        // What one turn assigns, the next can read.
        let is_carried = |((_, old), (_, new)): (&(_, Shapes), &(_, Shapes))| old != new;
        if !before.iter().zip(&self.variables).any(is_carried) {
            return first;
        }
        let once = self.variables.clone();
        let second = self.branch(body, element);
        // A text that grows with each turn has more forms than two turns show.
        for ((_, old), (_, new)) in once.iter().zip(&mut self.variables) {
            if new.iter().any(|shape| matches!(shape, Shape::Text(_)) && !old.contains(shape)) {
                *new = union(new.drain(..).chain([Shape::Unknown]));
            }
        }
        first.or(second)
    }

    /// Takes each path's steps in order, as a helper does that looks up `"auth.password"`.
    fn along_paths(&mut self, control: &Control, paths: &[&Text]) -> Printed {
        let (before, mut printed) = (self.variables.clone(), Printed::exactly(b""));
        let mut after = vec![Shapes::new(); before.len()];
        for path in paths {
            self.variables.clone_from(&before);
            for part in parts(path) {
                if !control.pipeline.variables.is_empty() {
                    self.variables[before.len() - 1].1 = vec![part.clone()];
                }
                printed = printed.or(self.block(&control.body, &vec![part]));
                self.variables.truncate(before.len());
            }
            for (all, (_, shapes)) in after.iter_mut().zip(&self.variables) {
                *all = union(all.drain(..).chain(shapes.clone()));
            }
        }
        self.variables.iter_mut().zip(after).for_each(|((_, shapes), all)| *shapes = all);
        printed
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
                true if position + 1 == pipeline.variables.len() => {
                    below(&self.keys, &value, &Step::Each)
                }
                true => vec![Shape::Unknown],
                false => value.clone(),
            };
            self.note(variable.span, &held, false);
            let known = self.variables.iter().rposition(|(name, _)| *name == variable.text);
            match known.filter(|_| pipeline.assigns) {
                Some(at) if at >= self.local_from && !is_range => self.variables[at].1 = held,
                // The assignment may not run, so the variable could hold either.
                Some(at) => {
                    self.variables[at].1 = union(self.variables[at].1.drain(..).chain(held))
                }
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
            Term::Str(text) => {
                self.flow.quoted_actions.extend(text.contains_str("{{").then_some(operand.span));
                return vec![Shape::Text(text.clone())];
            }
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
        let mut shapes = below(&self.keys, holder, step);
        if self.keys_set.contains(step) {
            shapes
                .iter_mut()
                .filter(|shape| **shape == Shape::Absent)
                .for_each(|shape| *shape = Shape::Unknown);
        }
        let is_values = *step == Step::key("Values");
        // However a helper is handed the context, its `Values` are most likely the chart's.
        if is_values && keys(&shapes).next().is_none() {
            shapes = vec![Shape::Key(self.keys.of(&self.home))];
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
        match keys(holder).count() {
            0 => self.note(span, &shapes, false),
            _ if *step == Step::key("AsMap") => self.note(span, &shapes, false),
            count if count == holder.len() && !is_values => self.note(span, &shapes, true),
            _ => {
                let spelled =
                    below(&self.keys, &keys(holder).cloned().map(Shape::Key).collect(), step);
                self.note(span, &spelled, true)
            }
        }
        shapes
    }

    fn note(&mut self, span: Span, shapes: &Shapes, is_spelled: bool) {
        if keys(shapes).next().is_none() {
            if !self.is_guessing {
                let known = self.flow.others.entry(span).or_default();
                shapes.iter().for_each(|shape| add(known, shape.clone()));
            }
            return;
        }
        if self.is_guessing && !self.flow.reads.contains_key(&span) {
            self.flow.guessed.push(span);
        }
        let new = keys(shapes).filter(|key| self.noted.insert((span, Key::clone(key))));
        self.flow.reads.entry(span).or_default().extend(new.cloned());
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
    pub fn may_run(&self) -> bool {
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

/// The paths whose steps a loop runs through from first to last, if it can be nothing else.
fn dotted_paths<'s>(control: &Control, subject: &'s Shapes) -> Option<Vec<&'s Text>> {
    let jumps = |item: &Item| match item {
        Item::Control(inner) => inner.jumps,
        _ => matches!(item, Item::Break(_) | Item::Continue(_)),
    };
    let path = |shape: &'s Shape| if let Shape::Parts(path) = shape { Some(path) } else { None };
    let paths = subject.iter().map(path).collect::<Option<_>>()?;
    (!control.pipeline.assigns && !control.body.iter().any(jumps)).then_some(paths)
}
