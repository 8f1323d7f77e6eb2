//! How a target's templates use each value that they read.

use std::collections::HashMap;
use std::sync::Arc;

use chart::render::members;
use template::syntax::{Block, Command, Item, Keyword, Operand, Pipeline, Term};
use values::{Span, ValuePath};

use crate::flow::Flow;
use crate::rules::{Family, Member};

/// One value that a function, a condition or the output takes.
pub struct Taken<'t> {
    pub taker: Taker,
    /// All that the taker is given, a piped value last. A computed one is `None`.
    pub arguments: &'t [Option<&'t Operand>],
    pub position: usize,
    pub operand: &'t Operand,
    pub key: &'t ValuePath,
    /// What is made of it goes to the output, through no function that expects an absent value.
    pub is_printed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Taker {
    Function(&'static str),
    Control(Keyword),
    Action,
}

const EXPECT_ABSENCE: [&str; 18] = [
    "default", "coalesce", "or", "and", "not", "empty", "ternary", "required", "eq", "ne", "dig",
    "kindIs", "typeIs", "hasKey", "include", "dict", "list", "set",
];

/// Visits each read that can mean only one key.
pub fn each_taken(family: &Family, member: &Member, visit: &mut dyn FnMut(Taken)) {
    let mut walker = Walker { flow: &family.flow(member), visit };
    for file in
        members(&member.resolved).iter().filter_map(|own| own.file.read(family.sources).ok())
    {
        let template = file.template();
        walker.block(&template.body);
        template.defines.iter().for_each(|define| walker.block(&define.body));
    }
}

pub fn key_of<'f>(flow: &'f Flow, operand: &Operand) -> Option<&'f ValuePath> {
    let span = operand.fields.last().map_or(operand.span, |field| field.span);
    if let [key] = &flow.reads.get(&span)?[..] { Some(key) } else { None }
}

/// The type of what a render finds at `read`, if it gets there. This costs a render for each file.
pub fn found_at(family: &Family, member: &Member, read: Span) -> Option<values::Kind> {
    let (snapshot, target) = (family.snapshot, &member.resolved.target);
    let detail = format!("kinds in {:?}", read.file);
    let kinds: Arc<HashMap<Span, values::Kind>> = snapshot
        .per_target(target, &detail, |snapshot, resolved, observer| {
            observer.trace = Some(snapshot.sources.trace(Some(read.file)));
            snapshot.run(resolved, observer);
            let seen = observer.trace.take().into_iter().flat_map(|trace| trace.sightings);
            seen.map(|seen| (seen.span, seen.value.kind())).collect()
        })
        .ok()?;
    kinds.get(&read).copied()
}

struct Walker<'w> {
    flow: &'w Flow,
    visit: &'w mut dyn FnMut(Taken),
}

impl Walker<'_> {
    fn block(&mut self, block: &Block) {
        for item in block {
            match item {
                Item::Action(_, pipeline) => {
                    self.whole(pipeline, Taker::Action, pipeline.variables.is_empty())
                }
                Item::Control(control) => values::deeper(|| {
                    self.whole(&control.pipeline, Taker::Control(control.keyword), false);
                    self.block(&control.body);
                    control.otherwise.iter().for_each(|(_, block)| self.block(block));
                }),
                Item::Call(call) => call
                    .argument
                    .iter()
                    .for_each(|argument| self.whole(argument, Taker::Action, false)),
                Item::Text(_) | Item::Break(_) | Item::Continue(_) => {}
            }
        }
    }

    fn whole(&mut self, pipeline: &Pipeline, taker: Taker, is_printed: bool) {
        if let [command] = &pipeline.commands[..] {
            self.give(taker, &[lone(command)], is_printed);
        }
        self.pipeline(pipeline, is_printed);
    }

    fn pipeline(&mut self, pipeline: &Pipeline, is_printed: bool) {
        let expects_absence =
            |command| function(command).is_some_and(|name| EXPECT_ABSENCE.contains(&name));
        let is_printed = is_printed && !pipeline.commands.iter().any(expects_absence);
        let mut piped = None;
        for command in &pipeline.commands {
            if let Some(name) = function(command) {
                let arguments: Vec<_> =
                    command[1..].iter().map(|operand| Some(bare(operand))).chain(piped).collect();
                self.give(Taker::Function(name), &arguments, is_printed);
            }
            for operand in command {
                if let Term::Group(inner) = &operand.term {
                    values::deeper(|| self.pipeline(inner, is_printed));
                }
            }
            piped = Some(lone(command));
        }
    }

    fn give(&mut self, taker: Taker, arguments: &[Option<&Operand>], is_printed: bool) {
        for (position, operand) in arguments.iter().enumerate() {
            if let Some(operand) = *operand
                && let Some(key) = key_of(self.flow, operand)
            {
                (self.visit)(Taken { taker, arguments, position, operand, key, is_printed });
            }
        }
    }
}

fn function(command: &Command) -> Option<&'static str> {
    if let Term::Function(function) = command[0].term { Some(function.name) } else { None }
}

fn lone(command: &Command) -> Option<&Operand> {
    if let [operand] = &command[..] { Some(bare(operand)) } else { None }
}

/// Without parentheses that only wrap it.
fn bare(mut operand: &Operand) -> &Operand {
    while let (Term::Group(inner), []) = (&operand.term, &operand.fields[..])
        && let [command] = &inner.commands[..]
        && let [only] = &command[..]
    {
        operand = only;
    }
    operand
}
