//! The calls in a block, whether or not they would run.

use values::{Problem, Span, Text};

use super::{Block, Item, Operand, Pipeline, Term};

#[derive(Default)]
pub struct Calls {
    /// Functions that get the wrong number of arguments.
    pub miscounted: Vec<Problem>,
    /// Each `include` or `template` whose name is written out, with that name.
    pub included: Vec<(Span, Text)>,
}

impl Calls {
    pub fn of(block: &Block) -> Calls {
        let mut calls = Calls::default();
        calls.block(block);
        calls
    }

    fn block(&mut self, block: &Block) {
        for item in block {
            match item {
                Item::Action(_, pipeline) => self.pipeline(pipeline),
                Item::Control(control) => values::deeper(|| {
                    self.pipeline(&control.pipeline);
                    self.block(&control.body);
                    control.otherwise.iter().for_each(|(_, block)| self.block(block));
                }),
                Item::Call(call) => {
                    self.included.push((call.span, call.name.text.clone()));
                    call.argument.iter().for_each(|pipeline| self.pipeline(pipeline));
                }
                Item::Text(_) | Item::Break(_) | Item::Continue(_) => {}
            }
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        for (position, command) in pipeline.commands.iter().enumerate() {
            self.operand(&command[0], &command[1..], position > 0);
            command[1..].iter().for_each(|argument| self.operand(argument, &[], false));
        }
    }

    fn operand(&mut self, operand: &Operand, arguments: &[Operand], is_piped: bool) {
        match &operand.term {
            Term::Group(pipeline) => values::deeper(|| self.pipeline(pipeline)),
            // With fields, the arguments are those of a method.
            Term::Function(function) if operand.fields.is_empty() => {
                let span = arguments.last().map_or(operand.span, |last| operand.span.to(last.span));
                let counted = function.check_arity(arguments.len() + usize::from(is_piped));
                self.miscounted.extend(counted.err().map(|problem| problem.or_at(span)));
                if let ("include", [Operand { term: Term::Str(name), .. }, ..]) =
                    (function.name, arguments)
                {
                    self.included.push((span, name.clone()));
                }
            }
            _ => {}
        }
    }
}
