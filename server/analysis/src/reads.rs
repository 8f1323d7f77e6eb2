//! Finds what a template reads, by following the dot and the variables through its text. This
//! also answers for branches that no render enters.

use template::Template;
use template::syntax::{Block, Command, Control, Item, Keyword, Number, Operand, Pipeline, Term};
use values::{Span, Step, Text, ValuePath};

/// A dot, a variable, a field, or a key given to `index`, `get` or `dig`.
pub struct Read {
    pub span: Span,
    /// The expression that the evaluator reports, and the keys that lead from its value to this one.
    pub expression: Span,
    pub further: Vec<Step>,
    /// What the text alone tells.
    pub known: Known,
    /// The name of the define that it stands in.
    pub define: Option<Span>,
    /// The branches that it stands in, outermost first.
    pub guards: Vec<Guard>,
}

#[derive(Clone, Copy)]
pub struct Guard {
    pub keyword: Keyword,
    pub condition: Span,
    /// The block that holds the read.
    pub block: Span,
    pub is_else: bool,
}

pub type Known = Option<Path>;

#[derive(Clone, PartialEq)]
pub struct Path {
    pub base: Base,
    pub steps: ValuePath,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    /// The chart's own `.Values`.
    Values,
    /// What the file or define is given as its dot.
    Argument,
}

impl Path {
    fn of(base: Base) -> Known {
        Some(Path { base, steps: ValuePath::default() })
    }

    fn join(&self, steps: &[Step]) -> Path {
        Path { base: self.base, steps: self.steps.join(steps) }
    }

    fn child(&self, step: Step) -> Path {
        self.join(&[step])
    }
}

pub fn reads(template: &Template) -> Vec<Read> {
    let mut finder =
        Finder { reads: Vec::new(), variables: Vec::new(), guards: Vec::new(), define: None };
    let defines = template.defines.iter().map(|define| (Some(define.name.span), &define.body));
    for (define, body) in [(None, &template.body)].into_iter().chain(defines) {
        finder.variables = vec![("$".into(), Path::of(Base::Argument))];
        finder.define = define;
        finder.block(body, &Path::of(Base::Argument));
    }
    finder.reads
}

struct Finder {
    reads: Vec<Read>,
    variables: Vec<(Text, Known)>,
    guards: Vec<Guard>,
    define: Option<Span>,
}

impl Finder {
    fn block(&mut self, block: &Block, dot: &Known) {
        for item in block {
            match item {
                Item::Action(_, pipeline) => drop(self.pipeline(pipeline, dot, false)),
                Item::Call(call) => {
                    drop(call.argument.as_ref().map(|argument| self.pipeline(argument, dot, false)))
                }
                Item::Control(control) => self.control(control, dot),
                Item::Text(_) | Item::Break(_) | Item::Continue(_) => {}
            }
        }
    }

    fn control(&mut self, control: &Control, dot: &Known) {
        let variables = self.variables.len();
        let subject = self.pipeline(&control.pipeline, dot, control.keyword == Keyword::Range);
        let inner_dot = match control.keyword {
            Keyword::If => dot.clone(),
            Keyword::With => subject,
            Keyword::Range => subject.map(|path| path.child(Step::Each)),
        };
        let body_end = control.otherwise.as_ref().map_or(control.end, |(action, _)| *action).start;
        let body = (false, control.open.end, body_end, &control.body, &inner_dot);
        let otherwise = control
            .otherwise
            .as_ref()
            .map(|(action, block)| (true, action.start, control.end.start, block, dot));
        for (is_else, start, end, block, dot) in [body].into_iter().chain(otherwise) {
            let span = Span { start, end, ..control.open };
            self.guards.push(Guard {
                keyword: control.keyword,
                condition: control.pipeline.span,
                block: span,
                is_else,
            });
            self.block(block, dot);
            self.guards.pop();
        }
        self.variables.truncate(variables);
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Known, is_range: bool) -> Known {
        let value = pipeline
            .commands
            .iter()
            .fold(None, |piped, command| Some(self.command(command, piped, dot)))
            .flatten();
        for (position, variable) in pipeline.variables.iter().enumerate() {
            let is_element = position + 1 == pipeline.variables.len();
            let held = value
                .clone()
                .filter(|_| is_element)
                .map(|path| if is_range { path.child(Step::Each) } else { path });
            self.add(variable.span, variable.span, Vec::new(), held.clone());
            match self.variable(&variable.text).filter(|_| pipeline.assigns) {
                // After an assignment that may not have run, the variable could hold either.
                Some(known) if *known != held => *known = None,
                Some(_) => {}
                None => self.variables.push((variable.text.clone(), held)),
            }
        }
        value
    }

    fn command(&mut self, command: &Command, piped: Option<Known>, dot: &Known) -> Known {
        let mut values: Vec<Known> =
            command.iter().map(|operand| self.operand(operand, dot)).chain(piped).collect();
        let Term::Function(function) = command[0].term else { return values.swap_remove(0) };
        let last = values.len() - 1;
        let (holder, keys) = match function.name {
            "index" | "get" if last > 1 => (1, 2..last + 1),
            "dig" if last > 2 => (last, 1..last - 1),
            // These hand their last argument on, or a stand-in where it is missing.
            "default" | "required" | "deepCopy" | "mustDeepCopy" => {
                return values.swap_remove(last);
            }
            _ => return None,
        };
        let mut further = Vec::new();
        for position in keys {
            let key = command.get(position)?;
            further.push(match &key.term {
                Term::Str(text) => Step::Key(text.clone()),
                Term::Number(Number::Int(index)) => Step::Index(usize::try_from(*index).ok()?),
                _ => return None,
            });
            let expression = command.get(holder).map_or(Span::NONE, |operand| operand.span);
            self.add(
                key.span,
                expression,
                further.clone(),
                values[holder].as_ref().map(|path| path.join(&further)),
            );
        }
        Some(values[holder].as_ref()?.join(&further))
    }

    fn operand(&mut self, operand: &Operand, dot: &Known) -> Known {
        let mut known = match &operand.term {
            Term::Dot => dot.clone(),
            Term::Variable(name) => self.variable(name).and_then(|known| known.clone()),
            Term::Group(pipeline) => self.pipeline(pipeline, dot, false),
            _ => return None,
        };
        if matches!(operand.term, Term::Variable(_))
            || (matches!(operand.term, Term::Dot) && operand.fields.is_empty())
        {
            let span = operand.span_through(0);
            self.add(span, span, Vec::new(), known.clone());
        }
        for (position, field) in
            operand.fields.iter().enumerate().filter(|(_, field)| !field.text.is_empty())
        {
            known = match known {
                Some(path) if field.text == "AsMap" => Some(path),
                // However a helper is handed the context, its `Values` are the chart's.
                None | Some(Path { base: Base::Argument, .. }) if field.text == "Values" => {
                    Path::of(Base::Values)
                }
                known => known.map(|path| path.child(Step::Key(field.text.clone()))),
            };
            self.add(field.span, operand.span_through(position + 1), Vec::new(), known.clone());
        }
        known
    }

    fn variable(&mut self, name: &Text) -> Option<&mut Known> {
        self.variables
            .iter_mut()
            .rev()
            .find(|(candidate, _)| candidate == name)
            .map(|(_, known)| known)
    }

    fn add(&mut self, span: Span, expression: Span, further: Vec<Step>, known: Known) {
        self.reads.push(Read {
            span,
            expression,
            further,
            known,
            define: self.define,
            guards: self.guards.clone(),
        });
    }
}
