//! Evaluates pipelines, their commands, and the arguments of functions.

use values::{
    Cause, Data, Int, Kind, Problem, ProblemKind, Record, Result, Span, Text, Value, work,
};

use super::addressed::pass_by_value;
use super::statements::Place;
use super::tracing::{result_cause, with_printed_contexts};
use super::{Evaluator, check_length, cost};
use crate::function::{Arguments, Body, Function, Type};
use crate::syntax::{Name, Number, Operand, Pipeline, Term};

/// These print a map of any kind, with all that is in it.
const PRINTERS: [&str; 7] = ["print", "println", "printf", "toString", "cat", "quote", "squote"];

/// What follows the head of a command: the written arguments, then the piped one.
#[derive(Default)]
pub struct Tail<'t> {
    pub operands: &'t [Operand],
    pub piped: Option<Value>,
}

impl Tail<'_> {
    pub fn len(&self) -> usize {
        self.operands.len() + usize::from(self.piped.is_some())
    }
}

impl Evaluator<'_> {
    pub(super) fn pipeline(&mut self, place: Place, pipeline: &Pipeline) -> Result<Value> {
        let mut piped = None;
        for command in &pipeline.commands {
            let mut value =
                self.operand(place, &command[0], Tail { operands: &command[1..], piped })?;
            // Passing through a pipeline is what turns one nil into the other.
            if matches!(value.data, Data::Nil) {
                if matches!(command[0].term, Term::Nil) {
                    return Err(Problem::at(command[0].span, "`nil` is not a command"));
                }
                value.data = Data::Missing;
            }
            piped = Some(value);
        }
        let value = piped.unwrap_or_default();
        for variable in &pipeline.variables {
            if pipeline.assigns {
                self.assign(variable, value.clone())?;
            } else {
                self.sight(|| variable.span, &value);
                self.variables.push((variable.text.clone(), value.clone()));
            }
        }
        Ok(value)
    }

    pub(super) fn assign(&mut self, variable: &Name, value: Value) -> Result<()> {
        self.sight(|| variable.span, &value);
        *self.variable(&variable.text, variable.span)? = value;
        Ok(())
    }

    fn variable(&mut self, name: &Text, span: Span) -> Result<&mut Value> {
        let visible = &mut self.variables[self.first_variable..];
        let position = visible.iter().rposition(|(candidate, _)| candidate == name);
        let passed = visible.len() - position.unwrap_or(0);
        work::spend(cost::VARIABLE * passed).map_err(|problem| problem.or_at(span))?;
        let found = position.map(|position| &mut visible[position].1);
        found.ok_or_else(|| {
            Problem::at(span, format!("undefined variable `{name}`"))
                .help("declare it with `:=` before this block")
        })
    }

    /// Evaluates an operand. The tail goes to its last field if it has one, else to its function.
    fn operand(&mut self, place: Place, operand: &Operand, tail: Tail) -> Result<Value> {
        if operand.fields.is_empty() {
            if let Term::Function(function) = operand.term {
                return self.call(place, function, operand.span, tail);
            }
            if tail.len() > 0 {
                return Err(not_a_function(place, operand.span));
            }
        }
        let held;
        let receiver = match &operand.term {
            Term::Dot => place.dot,
            term => {
                held = self.term(place, term, operand.span)?;
                &held
            }
        };
        if matches!(operand.term, Term::Variable(_))
            || (matches!(operand.term, Term::Dot) && operand.fields.is_empty())
        {
            self.sight(|| operand.span_through(0), receiver);
        }
        self.fields(place, receiver, operand, tail)
    }

    fn term(&mut self, place: Place, term: &Term, span: Span) -> Result<Value> {
        Ok(match term {
            Term::Dot => place.dot.clone(),
            Term::Variable(name) => self.variable(name, span)?.clone(),
            Term::Function(function) => self.call(place, function, span, Tail::default())?,
            Term::Group(pipeline) => values::deeper(|| self.pipeline(place, pipeline))?,
            Term::Nil => Value::NIL,
            Term::Bool(flag) => (*flag).into(),
            Term::Str(text) => text.clone().into(),
            Term::Number(Number::Int(int)) => (*int as isize).into(),
            Term::Number(Number::Float(float)) => (*float).into(),
            Term::Number(Number::Complex(real, imaginary)) => {
                Value::record(Complex(*real, *imaginary))
            }
            Term::Number(Number::Large(int)) => {
                return Err(Problem::at(span, format!("{int} overflows an int")));
            }
            Term::Invalid => return Err(Problem::at(span, "this does not parse")),
        })
    }

    /// Evaluates an argument. A constant takes the type that is wanted, if it can.
    #[inline]
    pub(super) fn argument(
        &mut self,
        place: Place,
        operand: &Operand,
        wanted: impl FnOnce() -> Type,
    ) -> Result<Value> {
        match operand.term {
            Term::Nil => return Ok(Value::MISSING),
            Term::Number(number) => match (number, wanted()) {
                (Number::Int(int), Type::Int(go_type)) if int >= 0 || !go_type.is_unsigned() => {
                    return Ok(Int::new(int, go_type).into());
                }
                (Number::Float(float), Type::Int(go_type)) => {
                    if let Some(int) = values::float::whole(float) {
                        return Ok(Int::new(int, go_type).into());
                    }
                }
                (Number::Int(int), Type::Float) => return Ok((int as f64).into()),
                (Number::Large(int), Type::Float) => return Ok((int as f64).into()),
                _ => {}
            },
            _ => {}
        }
        self.operand(place, operand, Tail::default())
    }

    fn call(
        &mut self,
        place: Place,
        function: &'static Function,
        name: Span,
        tail: Tail,
    ) -> Result<Value> {
        let span = tail.operands.last().map_or(name, |last| name.to(last.span));
        function.check_arity(tail.len()).map_err(|problem| problem.or_at(span))?;
        if let Body::StopAt(truth) = function.body {
            return self.short_circuit(place, truth, tail);
        }
        let first = self.arguments.len();
        for (position, operand) in tail.operands.iter().enumerate() {
            let value = self.argument(place, operand, || function.type_at(position))?;
            self.arguments.push(value);
        }
        self.arguments.extend(tail.piped);
        self.arguments[first..].iter_mut().for_each(pass_by_value);

        if self.trace.is_some() && function.name == "set" {
            self.trace_set();
        }

        self.spend(cost::FUNCTION + cost::of_reading(function, &self.arguments[first..]), span)?;
        let mut arguments = Arguments::new(&self.arguments[first..], &self.runtime);
        let result = match function.body {
            Body::Plain(body) => body(&mut arguments),
            Body::Hosted => self.ask_host(function, span, &self.arguments[first..]),
            _ => arguments.take::<&Text>().map(|text| text.clone().into()),
        };
        let refused = arguments.refused;
        let result = result.or_else(|problem| self.excuse(problem, &self.arguments[first..]));
        let result = result.map_err(|mut problem| {
            if refused.is_none() {
                self.quote_arguments(&mut problem, function.name, &self.arguments[first..]);
            }
            problem
        });
        let result = match (result, &mut self.unset) {
            // With a constant, `required` is only another way to write `fail`.
            (Err(problem), Some(unset))
                if problem.kind == ProblemKind::Required
                    && !tail.operands.get(1).is_some_and(is_constant) =>
            {
                unset.push(problem.or_at(span));
                Ok(Value::from("unset").caused_by(self.arguments[first + 1].cause.clone()))
            }
            (result, _) => result,
        };
        let mut value = result.map_err(|mut problem| {
            if !matches!(function.name, "required" | "fail") || refused.is_some() {
                problem.message = format!("`{}`: {}", function.name, problem.message);
            }
            let refused = refused.and_then(|position| tail.operands.get(position));
            problem.or_at(refused.map_or(span, |operand| operand.span))
        })?;
        if let (Body::Include | Body::Tpl, Data::Str(text)) = (function.body, &value.data) {
            let context = self.arguments.pop().expect("the arity was checked");
            let cause = self.arguments.pop().and_then(|text| text.cause);
            return match function.body {
                Body::Include => self.include(span, text, context).map(|included| Value {
                    cause: Cause::chosen(included.cause, Vec::from_iter(cause)),
                    ..included
                }),
                _ => self.tpl(span, text, cause, context),
            };
        }
        if let Data::Str(text) = &value.data {
            check_length(text.len()).map_err(|problem| problem.or_at(span))?;
        }
        work::spend(cost::of_making(function, &value)).map_err(|problem| problem.or_at(span))?;
        if self.trace.is_some() {
            value.cause = result_cause(value.cause, Some(function), self.arguments[first..].iter());
            if PRINTERS.contains(&function.name) {
                value.cause = with_printed_contexts(value.cause, &self.arguments[first..]);
            }
        }
        self.arguments.truncate(first);
        Ok(value)
    }

    fn short_circuit(&mut self, place: Place, stop_at: bool, tail: Tail) -> Result<Value> {
        let mut passed = Vec::new();
        let mut value = Value::MISSING;
        let mut piped = tail.piped;
        for operand in tail.operands {
            passed.extend(value.cause.take());
            value = self.argument(place, operand, || Type::Any)?;
            if value.is_true() == stop_at {
                piped = None;
                break;
            }
        }
        if let Some(piped) = piped {
            passed.extend(std::mem::replace(&mut value, piped).cause);
        }
        value.cause = Cause::chosen(value.cause, passed);
        Ok(value)
    }
}

pub fn not_a_function(place: Place, span: Span) -> Problem {
    let text = String::from_utf8_lossy(place.template.text(span));
    Problem::at(span, format!("`{text}` is not a function, but is given arguments"))
        .help("a function comes first in a command; put a nested call in parentheses")
}

/// A complex constant. Nothing computes with one, but it prints.
struct Complex(f64, f64);

impl Record for Complex {
    fn type_name(&self) -> &'static str {
        "complex128"
    }

    fn kind(&self) -> Kind {
        Kind::Complex
    }

    fn is_true(&self) -> bool {
        self.0 != 0.0 || self.1 != 0.0
    }

    /// JSON has no form for it, just as for NaN.
    fn marshal(&self) -> Option<Value> {
        Some(f64::NAN.into())
    }

    fn display(&self) -> Option<Text> {
        let sign = if self.1.is_sign_negative() { "" } else { "+" };
        let [real, imaginary] = [self.0, self.1].map(values::float::shortest);
        Some(format!("({real}{sign}{imaginary}i)").into())
    }
}

fn is_constant(operand: &Operand) -> bool {
    matches!(operand.term, Term::Nil | Term::Str(_))
}
