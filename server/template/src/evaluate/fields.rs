//! Reads fields and calls methods.

use bstr::ByteSlice;
use values::{Data, Dialect, Map, MapType, Problem, ProblemKind, Result, Text, Value};

use super::Evaluator;
use super::expressions::{Tail, not_a_function};
use super::hosting::no_entry;
use super::statements::Place;
use super::tracing::{element_cause, result_cause};
use crate::closest;
use crate::function::{Arguments, Type};
use crate::functions::element;
use crate::syntax::{Operand, Term};

impl Evaluator<'_> {
    /// Reads the fields of `operand` from `receiver`. Only the last one gets the tail.
    pub(super) fn fields(
        &mut self,
        place: Place,
        receiver: &Value,
        operand: &Operand,
        tail: Tail,
    ) -> Result<Value> {
        let Some(last) = operand.fields.len().checked_sub(1) else { return Ok(receiver.clone()) };
        let mut held = None;
        for position in 0..last {
            held = Some(self.field(
                place,
                held.as_ref().unwrap_or(receiver),
                operand,
                position,
                Tail::default(),
            )?);
        }
        self.field(place, held.as_ref().unwrap_or(receiver), operand, last, tail)
    }

    #[inline]
    fn field(
        &mut self,
        place: Place,
        receiver: &Value,
        operand: &Operand,
        position: usize,
        tail: Tail,
    ) -> Result<Value> {
        let name = &operand.fields[position].text;
        let value = match &receiver.data {
            Data::Map(map) if !is_values_method(map, name) => {
                if tail.len() > 0 {
                    return Err(not_a_function(place, operand.span));
                }
                let mut value = element(receiver, map, name);
                value.cause = element_cause(value.cause, &receiver.cause);
                if self.host.is_some() && map.get(name).is_none() {
                    return self.excuse(no_entry(place, operand, position), &[value]);
                }
                value
            }
            Data::Missing => {
                let step = || values::Step::Key(name.clone());
                Value::MISSING
                    .caused_by(receiver.cause.as_ref().map(|cause| cause.child(step(), None)))
            }
            _ => self
                .member(place, receiver, operand, position, tail)
                .or_else(|problem| self.excuse(problem, std::slice::from_ref(receiver)))?,
        };
        self.sight(|| operand.span_through(position + 1), &value);
        Ok(value)
    }

    /// A method, or a field of a record.
    fn member(
        &mut self,
        place: Place,
        receiver: &Value,
        operand: &Operand,
        position: usize,
        tail: Tail,
    ) -> Result<Value> {
        let name = &operand.fields[position].text;
        let span = operand.span_through(position + 1);
        let written =
            tail.operands.iter().map(|argument| self.argument(place, argument, || Type::Any));
        let mut arguments = written.collect::<Result<Vec<Value>>>()?;
        arguments.extend(tail.piped);

        let value = match call_method(receiver, &name.lossy(), &arguments) {
            Some(result) => result.map_err(|mut problem| {
                self.quote_arguments(&mut problem, &name.lossy(), &arguments);
                problem.message = format!("`{name}`: {}", problem.message);
                problem.or_at(span)
            })?,
            None => {
                let value = read_field(receiver, name).ok_or_else(|| {
                    no_field(
                        place,
                        &self.variables[self.first_variable].1,
                        receiver,
                        operand,
                        position,
                    )
                })?;
                if !arguments.is_empty() {
                    return Err(not_a_function(place, span));
                }
                value
            }
        };
        if self.trace.is_none() {
            return Ok(value);
        }
        Ok(Value {
            cause: result_cause(value.cause, None, arguments.iter().chain([receiver])),
            ..value
        })
    }
}

fn read_field(receiver: &Value, name: &Text) -> Option<Value> {
    let Data::Record(record) = &receiver.data else { return None };
    // A field in lower case is private: it prints, but cannot be read.
    let is_public = name.first().is_some_and(u8::is_ascii_uppercase);
    match record.fields().iter().find(|field| is_public && name == field.name) {
        Some(field) => Some(field.value.clone()),
        None => Some(element(receiver, record.underlying()?.as_map()?, name)),
    }
}

fn call_method(receiver: &Value, name: &str, arguments: &[Value]) -> Option<Result<Value>> {
    match &receiver.data {
        Data::Record(record) => record.call(name, arguments),
        Data::Map(map) => match map.go_type() {
            MapType::Values(dialect) => Some(values_method(map, dialect, name, arguments)),
            _ => None,
        },
        Data::Number(text) => {
            let refusal = |wanted| Problem::new(format!("{text} is not {wanted}"));
            let converted = match name {
                "String" => Ok(text.clone().into()),
                "Int64" => {
                    text.lossy().parse::<i64>().map(Value::from).map_err(|_| refusal("an int64"))
                }
                "Float64" => {
                    text.lossy().parse::<f64>().map(Value::from).map_err(|_| refusal("a float64"))
                }
                _ => return None,
            };
            Some(Arguments::of_method(arguments, 0).and(converted))
        }
        _ => None,
    }
}

/// These methods hide keys of the same name.
#[inline]
fn is_values_method(map: &Map, name: &[u8]) -> bool {
    matches!(map.go_type(), MapType::Values(_))
        && matches!(name, b"AsMap" | b"YAML" | b"Table" | b"PathValue" | b"Encode")
}

fn values_method(
    map: &Map,
    dialect: &'static Dialect,
    name: &str,
    arguments: &[Value],
) -> Result<Value> {
    let table = |keys: &[&[u8]]| {
        keys.iter().try_fold(map.clone(), |outer, key| {
            let inner = outer.get(key).and_then(|value| value.as_map().cloned());
            inner.ok_or_else(|| Problem::new(format!("`{}` is not a map", key.as_bstr())))
        })
    };
    match name {
        "AsMap" => {
            Arguments::of_method(arguments, 0)?;
            Ok(if map.is_empty() { Map::default() } else { map.as_type(MapType::Any) }.into())
        }
        "YAML" => {
            Arguments::of_method(arguments, 0)?;
            crate::functions::yaml_document(&map.clone().into())
        }
        "Table" | "PathValue" => {
            let path: &[u8] = Arguments::of_method(arguments, 1)?.take()?;
            let keys: Vec<&[u8]> = path.split_str(".").collect();
            if name == "Table" {
                return Ok(table(&keys)?.as_type(MapType::Values(dialect)).into());
            }
            let (last, above) = keys.split_last().expect("a split gives at least one part");
            let leaf = table(above)?.get(last).filter(|value| value.as_map().is_none());
            leaf.ok_or_else(|| format!("`{}` is not a value", path.as_bstr()).into())
        }
        _ => Err("takes a writer, which no template has".into()),
    }
}

#[cold]
fn no_field(
    place: Place,
    root: &Value,
    receiver: &Value,
    operand: &Operand,
    position: usize,
) -> Problem {
    let text = |count| place.template.text(operand.span_through(count)).to_str_lossy();
    let (read, name) = (text(position + 1), &operand.fields[position].text);
    let holder = Some(text(position)).filter(|holder| !holder.is_empty()).unwrap_or(".".into());
    let span = operand.span_through(position + 1);
    let mut problem = if receiver.is_nil() {
        Problem::at(span, format!("cannot read `{read}`, because `{holder}` is not set"))
            .of_kind(ProblemKind::NilDereference)
    } else {
        let found = receiver.type_name();
        Problem::at(
            span,
            format!("cannot read `{read}`: `{holder}` is {found}, which has no field `{name}`"),
        )
        .of_kind(ProblemKind::NoSuchField)
    };
    problem.key = receiver.cause.as_ref().and_then(values::Cause::path);
    if receiver.is_nil() {
        let above = operand.fields[..position].iter();
        problem.absent_fields = above.map(|field| field.text.clone()).collect();
    }

    let first = &operand.fields[0].text;
    let has_first = |value: &Value| {
        value.as_map().and_then(|map| map.get(first)).is_some_and(|found| !found.is_nil())
    };
    if matches!(operand.term, Term::Dot) && has_first(root) && !has_first(place.dot) {
        return problem
            .help(format!(
                "inside `range` and `with` the dot is the current value; write `${read}`"
            ))
            .replaced_by(format!("${read}"));
    }
    if receiver.is_nil() && position == 1 && first == "Values" {
        return problem
            .help("here the dot is not the chart's context; pass `.` or `$` to the helper");
    }
    if receiver.is_nil() {
        let guarded = format!("({holder}).{name}");
        return problem
            .help(format!("set it in a layer, or write `{guarded}` to get nothing instead"))
            .replaced_by(guarded);
    }
    if let Data::Record(record) = &receiver.data
        && let Some(likely) = closest(&name.lossy(), record.fields().iter().map(|field| field.name))
    {
        return problem.help(format!("did you mean `{likely}`?"));
    }
    problem
}
