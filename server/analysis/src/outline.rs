//! What a template's text alone tells: its reads, variables, calls, names and blocks.

use template::Template;
use template::function::Function;
use template::syntax::{
    Block, Command, Control, Item, Keyword, Name, Number, Operand, Pipeline, Term,
};
use values::{Span, Step, Text};

#[derive(Default)]
pub struct Outline {
    pub reads: Vec<Read>,
    pub variables: Vec<Variable>,
    pub calls: Vec<Call>,
    /// The names of templates where they are defined or called, without their quotes.
    pub names: Vec<Name>,
    /// The paths given to methods of `.Files`, without their quotes.
    pub paths: Vec<Name>,
    pub strings: Vec<Span>,
    pub constants: Vec<Span>,
    /// For each block, its actions from the opening one to `end`.
    pub blocks: Vec<Vec<Span>>,
    /// Every action, with its braces.
    pub actions: Vec<Span>,
    /// Every operand, command and pipeline.
    pub expressions: Vec<Span>,
}

/// A dot, a variable, a field, or a key given to `index`, `get` or `dig`.
#[derive(Clone)]
pub struct Read {
    pub span: Span,
    /// The expression that the evaluator reports, and the keys that lead from its value to this one.
    pub expression: Span,
    pub further: Vec<Step>,
    /// No further field or key is read from it.
    pub is_last: bool,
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

pub struct Variable {
    pub name: Text,
    /// The declaration comes first.
    pub places: Vec<Span>,
    /// Where the name means this variable, unless another hides it.
    pub scope: Span,
}

pub struct Call {
    pub function: &'static Function,
    pub name: Span,
    pub arguments: Vec<Span>,
    pub is_piped: bool,
}

/// What the cursor is on in a template.
pub enum Token<'o> {
    Read(&'o Read),
    Function(&'o Call),
    Name(&'o Name),
    Path(&'o Name),
}

impl Outline {
    pub fn of(template: &Template) -> Outline {
        let mut walker = Walker {
            outline: Outline::default(),
            visible: Vec::new(),
            guards: Vec::new(),
            define: None,
        };
        walker.body(&template.body, template.source.len() as u32);
        for define in &template.defines {
            walker.define = Some(define.name.span);
            walker.outline.names.push(unquoted(&define.name.text, define.name.span));
            walker.add_block(vec![define.open, define.end]);
            walker.body(&define.body, define.end.start);
        }
        // A `block` is both a define and a call.
        walker.outline.names.sort_by_key(|name| name.span);
        walker.outline.names.dedup_by_key(|name| name.span);
        walker.outline.actions.sort();
        walker.outline.actions.dedup();
        walker.outline
    }

    pub fn token_at(&self, offset: usize) -> Option<Token<'_>> {
        let quoted = |name: &&Name| {
            ((name.span.start as usize).saturating_sub(1)..=name.span.end as usize)
                .contains(&offset)
        };
        let read = self
            .reads
            .iter()
            .filter(|read| read.span.touches(offset))
            .max_by_key(|read| read.span.start);
        read.map(Token::Read)
            .or_else(|| {
                self.calls.iter().find(|call| call.name.touches(offset)).map(Token::Function)
            })
            .or_else(|| self.names.iter().find(quoted).map(Token::Name))
            .or_else(|| self.paths.iter().find(quoted).map(Token::Path))
    }

    pub fn variable_at(&self, span: Span) -> Option<&Variable> {
        self.variables.iter().find(|variable| variable.places.contains(&span))
    }
}

pub fn unquoted(text: &Text, literal: Span) -> Name {
    let start = (literal.start + 1).min(literal.end);
    Name {
        text: text.clone(),
        span: Span { start, end: literal.end.saturating_sub(1).max(start), ..literal },
    }
}

/// For a function that reads from a map or list: the position of that holder among its operands,
/// and those of its keys. `last` is the position of its last argument, which may be piped.
pub fn lookup(function: &Function, last: usize) -> Option<(usize, std::ops::Range<usize>)> {
    match function.name {
        "index" | "get" | "hasKey" if last > 1 => Some((1, 2..last + 1)),
        "dig" if last > 2 => Some((last, 1..last - 1)),
        _ => None,
    }
}

struct Walker {
    outline: Outline,
    /// Positions in the outline's variables.
    visible: Vec<usize>,
    guards: Vec<Guard>,
    define: Option<Span>,
}

impl Walker {
    fn body(&mut self, block: &Block, end: u32) {
        self.block(block);
        self.end_scope(0, end);
    }

    fn end_scope(&mut self, outer: usize, end: u32) {
        self.visible
            .drain(outer..)
            .for_each(|variable| self.outline.variables[variable].scope.end = end);
    }

    fn add_block(&mut self, mut actions: Vec<Span>) {
        actions.retain(|action| !action.is_empty());
        self.outline.actions.extend(&actions);
        self.outline.blocks.push(actions);
    }

    fn block(&mut self, block: &Block) {
        for item in block {
            match item {
                Item::Text(_) => {}
                Item::Break(span) | Item::Continue(span) => self.outline.actions.push(*span),
                Item::Action(span, pipeline) => {
                    self.outline.actions.push(*span);
                    self.pipeline(pipeline);
                }
                Item::Call(call) => {
                    self.outline.actions.push(call.span);
                    self.outline.names.push(unquoted(&call.name.text, call.name.span));
                    call.argument.iter().for_each(|argument| self.pipeline(argument));
                }
                Item::Control(control) => {
                    let mut actions = vec![control.open];
                    values::deeper(|| self.control(control, &mut actions));
                    actions.push(control.end);
                    self.add_block(actions);
                }
            }
        }
    }

    /// Adds each `else` to `actions`, those of an `else if` chain too.
    fn control(&mut self, control: &Control, actions: &mut Vec<Span>) {
        let outer = self.visible.len();
        self.pipeline(&control.pipeline);
        let guard = |start, end, is_else| Guard {
            keyword: control.keyword,
            condition: control.pipeline.span,
            block: Span { start, end, ..control.open },
            is_else,
        };
        self.guards.push(guard(
            control.open.end,
            control.otherwise.as_ref().map_or(control.end, |(action, _)| *action).start,
            false,
        ));
        self.block(&control.body);
        self.guards.pop();
        if let Some((action, block)) = &control.otherwise {
            actions.push(*action);
            self.guards.push(guard(action.start, control.end.start, true));
            match &block[..] {
                [Item::Control(chained)] if chained.open == *action => {
                    values::deeper(|| self.control(chained, actions))
                }
                _ => self.block(block),
            }
            self.guards.pop();
        }
        self.end_scope(outer, control.end.start);
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        self.outline.expressions.push(pipeline.span);
        for (position, command) in pipeline.commands.iter().enumerate() {
            self.command(command, position > 0);
        }
        for Name { text, span } in &pipeline.variables {
            self.read(*span, *span, Vec::new(), true);
            if pipeline.assigns {
                self.refer(text, *span);
            } else {
                self.visible.push(self.outline.variables.len());
                self.outline.variables.push(Variable {
                    name: text.clone(),
                    places: vec![*span],
                    scope: Span { start: pipeline.span.end, ..*span },
                });
            }
        }
    }

    fn refer(&mut self, name: &Text, span: Span) {
        let variables = &mut self.outline.variables;
        if let Some(found) =
            self.visible.iter().rfind(|variable| variables[**variable].name == *name)
        {
            variables[*found].places.push(span);
        }
    }

    fn command(&mut self, command: &Command, is_piped: bool) {
        self.outline.expressions.push(command[0].span.to(command[command.len() - 1].span));
        command.iter().for_each(|operand| self.operand(operand));
        let text_at = |position: usize| match command.get(position)? {
            Operand { term: Term::Str(text), span, .. } => Some(unquoted(text, *span)),
            _ => None,
        };
        if let [.., holder, method] = &command[0].fields[..]
            && holder.text == "Files"
            && matches!(&*method.text, b"Get" | b"GetBytes" | b"Lines")
        {
            self.outline.paths.extend(text_at(1));
        }
        let Term::Function(function) = command[0].term else { return };
        let call = self
            .outline
            .calls
            .iter_mut()
            .rfind(|call| call.name == command[0].span_through(0))
            .expect("the operand was walked");
        (call.arguments, call.is_piped) =
            (command[1..].iter().map(|argument| argument.span).collect(), is_piped);
        self.outline.names.extend(text_at(1).filter(|_| function.name == "include"));

        let Some((holder, keys)) = lookup(function, command.len() - usize::from(!is_piped)) else {
            return;
        };
        let expression = command.get(holder).map_or(Span::NONE, |operand| operand.span);
        let mut further = Vec::new();
        for position in keys.clone() {
            further.push(match command.get(position).map(|key| &key.term) {
                Some(Term::Str(text)) => Step::Key(text.clone()),
                Some(Term::Number(Number::Int(index @ 0..))) => Step::Index(*index as usize),
                _ => return,
            });
            self.read(
                command[position].span,
                expression,
                further.clone(),
                position + 1 == keys.end,
            );
        }
    }

    fn operand(&mut self, operand: &Operand) {
        self.outline.expressions.push(operand.span);
        let head = operand.span_through(0);
        match &operand.term {
            Term::Dot if operand.fields.is_empty() => self.read(head, head, Vec::new(), true),
            Term::Variable(name) => {
                self.refer(name, head);
                self.read(head, head, Vec::new(), operand.fields.is_empty());
            }
            Term::Function(function) => self.outline.calls.push(Call {
                function,
                name: head,
                arguments: Vec::new(),
                is_piped: false,
            }),
            Term::Group(pipeline) => values::deeper(|| self.pipeline(pipeline)),
            Term::Str(_) => self.outline.strings.push(head),
            Term::Nil | Term::Bool(_) | Term::Number(_) => self.outline.constants.push(head),
            Term::Dot | Term::Invalid => {}
        }
        for (position, field) in
            operand.fields.iter().enumerate().filter(|(_, field)| !field.text.is_empty())
        {
            self.read(
                field.span,
                operand.span_through(position + 1),
                Vec::new(),
                position + 1 == operand.fields.len(),
            );
        }
    }

    fn read(&mut self, span: Span, expression: Span, further: Vec<Step>, is_last: bool) {
        self.outline.reads.push(Read {
            span,
            expression,
            further,
            is_last,
            define: self.define,
            guards: self.guards.clone(),
        });
    }
}
