//! Runs blocks: text, actions, branches and loops.

use values::cause::{Link, Scope};
use values::{Cause, Data, Draft, Int, Problem, Result, Step, Value};

use super::tracing::whole_cause;
use super::{Evaluator, check_length, cost};
use crate::print;
use crate::syntax::{Block, Control, Item, Keyword, Template};

/// How a block ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Finished,
    Break,
    Continue,
}

/// What stays the same while a block runs.
#[derive(Clone, Copy)]
pub struct Place<'p> {
    pub template: &'p Template,
    pub dot: &'p Value,
}

impl Evaluator<'_> {
    pub(super) fn block(&mut self, place: Place, block: &Block, out: &mut Draft) -> Result<Flow> {
        for item in block {
            let start = out.bytes.len();
            match item {
                Item::Text(span) => {
                    out.bytes.extend_from_slice(place.template.text(*span));
                    if self.trace.is_some() {
                        let copied =
                            Cause::new(Link::Copied { span: *span, frame: self.frame.clone() });
                        out.attribute_copy(start, Some(&copied), 0);
                    }
                    check_length(out.bytes.len()).map_err(|problem| problem.or_at(*span))?;
                    self.spend(cost::ITEM + 2 * (out.bytes.len() - start), *span)?;
                }
                Item::Action(span, pipeline) => {
                    let value = self.pipeline(place, pipeline)?;
                    if pipeline.variables.is_empty() {
                        let printed = print::write_action(&mut out.bytes, &value)
                            .and_then(|()| check_length(out.bytes.len()));
                        printed.map_err(|problem| problem.or_at(*span))?;
                        if self.trace.is_some() {
                            self.trace_print(out, start, *span, value);
                        }
                    }
                    self.spend(cost::ITEM + 2 * (out.bytes.len() - start), *span)?;
                }
                Item::Control(control) => {
                    self.spend(cost::ITEM, control.open)?;
                    let variables = self.variables.len();
                    let subject = self.pipeline(place, &control.pipeline)?;
                    let subject = self.visitable(control, subject);
                    let condition = self.trace.as_ref().and_then(|_| whole_cause(&subject));
                    let flow =
                        values::deeper(|| self.control(place, control, &subject, &condition, out))?;
                    self.variables.truncate(variables);
                    if let Some(condition) = condition {
                        self.mark_block(control, &condition, out);
                        self.trace_control(place.template, control, condition, out, start);
                    }
                    if flow != Flow::Finished {
                        return Ok(flow);
                    }
                }
                Item::Call(call) => {
                    let argument =
                        call.argument.as_ref().map(|argument| self.pipeline(place, argument));
                    let context = argument.transpose()?.unwrap_or_default();
                    self.call_template(call.span, &call.name.text, context, out)?;
                }
                Item::Break(_) => return Ok(Flow::Break),
                Item::Continue(_) => return Ok(Flow::Continue),
            }
        }
        Ok(Flow::Finished)
    }

    fn control(
        &mut self,
        place: Place,
        control: &Control,
        subject: &Value,
        condition: &Option<Cause>,
        out: &mut Draft,
    ) -> Result<Flow> {
        let branch = || Scope::Branch { span: control.open, condition: condition.clone() };
        match control.keyword {
            Keyword::Range if self.range(place, control, subject, out)? => {
                return Ok(Flow::Finished);
            }
            Keyword::If | Keyword::With if subject.is_true() => {
                let dot = if control.keyword == Keyword::With { subject } else { place.dot };
                return self
                    .within(branch, |this| this.block(Place { dot, ..place }, &control.body, out));
            }
            _ => {}
        }
        let Some((_, otherwise)) = &control.otherwise else { return Ok(Flow::Finished) };
        Ok(match self.within(branch, |this| this.block(place, otherwise, out))? {
            // In Go a range catches a `break` from its own `else`, which belongs to the outer loop.
            Flow::Break if control.keyword == Keyword::Range => Flow::Finished,
            flow => flow,
        })
    }

    /// Returns whether there was anything to visit.
    fn range(
        &mut self,
        place: Place,
        control: &Control,
        subject: &Value,
        out: &mut Draft,
    ) -> Result<bool> {
        let pipeline = &control.pipeline;
        let variables = self.variables.len();
        let turns = turns(subject, pipeline.variables.len())
            .map_err(|problem| problem.or_at(pipeline.span))?;
        self.spend(cost::ITEM * subject.as_map().map_or(0, values::Map::len), control.open)?;
        let mut visited = false;
        for (step, element) in turns {
            visited = true;
            self.step(cost::TURN, control.open)?;
            if let [first, _] = &pipeline.variables[..] {
                let key = match &step {
                    Step::Key(key) => {
                        Value::from(key.clone()).caused_by(element.cause.as_ref().map(Cause::key))
                    }
                    Step::Index(index) => Value::from(*index),
                    Step::Each => unreachable!("a turn has a key or a position"),
                };
                self.assign(first, key)?;
            }
            if let Some(last) = pipeline.variables.last() {
                self.assign(last, element.clone())?;
            }
            let turn = || Scope::Turn { span: control.open, step, over: subject.cause.clone() };
            let flow = self.within(turn, |this| {
                this.block(Place { dot: &element, ..place }, &control.body, out)
            })?;
            self.variables.truncate(variables);
            if flow == Flow::Break {
                break;
            }
        }
        Ok(visited)
    }
}

fn turns(subject: &Value, variables: usize) -> Result<Box<dyn Iterator<Item = (Step, Value)>>> {
    let cause = subject.cause.clone();
    // Elements of a computed collection have no cause of their own.
    let inherit = move |mut element: Value| {
        element.cause = element.cause.or_else(|| cause.clone());
        element
    };
    Ok(match subject.underlying().data.clone() {
        Data::Missing | Data::Nil => Box::new(std::iter::empty()),
        Data::List(list) => {
            Box::new((0..).map_while(move |at| Some((Step::Index(at), inherit(list.get(at)?)))))
        }
        Data::Bytes(bytes) => {
            Box::new((0..bytes.len()).map(move |at| (Step::Index(at), inherit(bytes[at].into()))))
        }
        Data::Map(map) => Box::new(
            map.snapshot().into_iter().map(move |(key, value)| (Step::Key(key), inherit(value))),
        ),
        Data::Int(_) if variables > 1 => {
            return Err("a range over an integer takes one variable".into());
        }
        Data::Int(count) => Box::new((0..count.wide()).map(move |at| {
            (Step::Index(at as usize), inherit(Int::new(at, count.go_type).into()))
        })),
        other => {
            let problem = Problem::new(format!("`range` cannot visit {}", subject.type_name()));
            return Err(match other {
                Data::Float(_) | Data::Number(_) => problem.help("to count, convert it with `int`"),
                _ => problem.help("it takes a list, a map or an integer"),
            });
        }
    })
}
