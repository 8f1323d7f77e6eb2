//! Checks values against each chart's `values.schema.json`. Nothing is ever fetched.

mod formats;
mod patterns;

use std::sync::Arc;

use boon::{
    CompileError, Compiler, ErrorKind, InstanceToken, SchemaIndex, Schemas, UrlLoader,
    ValidationError,
};
use serde_json::{Number, Value as Json};
use values::{Content, Data, Dialect, Node, Problem, Result, Span, Step, ValuePath};

use super::Tree;
use crate::{ChartFile, Sources};
use patterns::Patterns;

const LOCATION: &str = "file:///values.schema.json";

#[derive(Default)]
pub struct Findings {
    pub violations: Vec<Problem>,
    /// References that lead out of the file, whose rules were not checked.
    pub unchecked: Vec<Problem>,
}

struct Schema {
    compiled: Schemas,
    index: SchemaIndex,
    start: Span,
    patterns: Patterns,
    unchecked: Vec<Problem>,
}

pub fn check(sources: &Sources, tree: &Tree, values: &Node) -> Findings {
    let mut findings = Findings::default();
    for (mount, tree) in tree.mounts() {
        let (Some(file), Some(section)) = (&tree.chart.schema, values.at(&mount)) else { continue };
        let schema = match compile(sources, file) {
            Ok(schema) => schema,
            Err(problem) => {
                findings.violations.push(problem);
                continue;
            }
        };
        findings.unchecked.extend(schema.unchecked.iter().cloned());
        if let Err(error) = schema.compiled.validate(&to_json(section), schema.index) {
            for fault in faults(&error) {
                let problem = describe(fault, values, &mount, &tree.name, &schema.patterns);
                findings.violations.push(match problem.span {
                    Some(_) => problem.related(schema.start, "the schema"),
                    None => problem.or_at(schema.start),
                });
            }
        }
    }
    findings
}

fn compile(sources: &Sources, file: &ChartFile) -> Result<Arc<Schema>> {
    sources.memo(&format!("{:?}", file.path()), |sources| {
        let file = file.read(sources)?;
        let start = Span::start_of(file.id);
        let mut document: Json = serde_json::from_slice(&file.bytes).map_err(|error| {
            let offset = file.lines().range(error.line().saturating_sub(1)).start + error.column().saturating_sub(1);
            Problem::at(Span::new(file.id, offset..offset), format!("the values schema is not JSON: {error}"))
        })?;
        let mut patterns = Patterns::default();
        patterns.respell(&mut document);
        let mut unchecked = Vec::new();
        loop {
            let mut compiler = Compiler::new();
            compiler.use_loader(Box::new(Offline));
            formats::FORMATS.into_iter().for_each(|format| compiler.register_format(format));
            let mut compiled = Schemas::new();
            let outcome = match compiler.add_resource(LOCATION, document.clone()) {
                Ok(()) => compiler.compile(LOCATION, &mut compiled),
                Err(error) => Err(error),
            };
            match outcome {
                Ok(index) => return Ok(Arc::new(Schema { compiled, index, start, patterns, unchecked })),
                Err(CompileError::LoadUrlError { url, .. }) if drop_references(&mut document, &url) => {
                    unchecked.push(Problem::at(start, format!("the values schema refers to {url}, which is not fetched, so that part is unchecked")));
                }
                Err(error) => {
                    let reason = patterns.refusal.unwrap_or_else(|| format!("{error:#}"));
                    return Err(Problem::at(start, format!("the values schema is invalid: {reason}")));
                }
            }
        }
    })
}

struct Offline;

impl UrlLoader for Offline {
    fn load(&self, _url: &str) -> Result<Json, Box<dyn std::error::Error>> {
        Err("it lies outside the chart".into())
    }
}

/// Removes what refers to the document at `url`, and says whether there was any.
fn drop_references(schema: &mut Json, url: &str) -> bool {
    let leads_there = |target: &Json| {
        let document =
            target.as_str().and_then(|target| target.split('#').next()).unwrap_or_default();
        let document = document.trim_start_matches(['.', '/']);
        !document.is_empty() && url.trim_end_matches('/').ends_with(document.trim_end_matches('/'))
    };
    let mut dropped = false;
    let inner: Vec<&mut Json> = match schema {
        Json::Object(object) => {
            for keyword in ["$ref", "$schema"] {
                dropped |= object.get(keyword).is_some_and(leads_there)
                    && object.remove(keyword).is_some();
            }
            object.values_mut().collect()
        }
        Json::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    inner.into_iter().fold(dropped, |dropped, inner| drop_references(inner, url) | dropped)
}

/// The innermost errors; a choice that nothing satisfies counts as one.
fn faults<'e, 's, 'v>(error: &'e ValidationError<'s, 'v>) -> Vec<&'e ValidationError<'s, 'v>> {
    match &error.kind {
        ErrorKind::MultipleOf { got, want } if is_decimal_multiple(got, want) => Vec::new(),
        ErrorKind::AnyOf | ErrorKind::OneOf(_) => {
            let is_met = error.causes.iter().any(|choice| faults(choice).is_empty());
            if is_met { Vec::new() } else { vec![error] }
        }
        _ if error.causes.is_empty() => vec![error],
        _ => error.causes.iter().flat_map(faults).collect(),
    }
}

/// Helm divides exactly, so 0.3 is a multiple of 0.1, which in floats it is not.
fn is_decimal_multiple(number: &Number, factor: &Number) -> bool {
    let arguments = [number, factor].map(|number| number.as_f64().unwrap_or_default().into());
    let quotient = template::apply("divf", &arguments, Dialect::HELM_4).map(|value| value.data);
    matches!(quotient, Ok(Data::Float(quotient)) if quotient.fract() == 0.0)
}

fn describe(
    fault: &ValidationError,
    values: &Node,
    mount: &ValuePath,
    chart: &str,
    patterns: &Patterns,
) -> Problem {
    let reason = |fault: &ValidationError| match &fault.kind {
        ErrorKind::Pattern { got, want } => {
            format!("{got:?} does not match the pattern `{}`", patterns.as_written(want))
        }
        kind => kind.to_string(),
    };
    let steps = fault.instance_location.tokens.iter().map(|token| match token {
        InstanceToken::Prop(key) => Step::key(key.as_bytes()),
        InstanceToken::Item(index) => Step::Index(*index),
    });
    let path = mount.join(&steps.collect::<Vec<_>>());
    let subject = if path.is_empty() { "the values do".into() } else { format!("`{path}` does") };
    let mut problem =
        Problem::new(format!("{subject} not fit the values schema of {chart}: {}", reason(fault)));
    let culprit = match &fault.kind {
        ErrorKind::AdditionalProperties { got } => {
            got.first().map_or(path.clone(), |key| path.child(Step::key(key.as_bytes())))
        }
        _ => path,
    };
    problem.span = values
        .at(&culprit)
        .map(|node| node.origin.key)
        .filter(|span| !culprit.is_empty() && *span != Span::NONE);
    problem.notes.extend(fault.causes.iter().flat_map(faults).map(reason));
    problem
}

fn to_json(node: &Node) -> Json {
    match &node.content {
        Content::Null => Json::Null,
        Content::Bool(flag) => (*flag).into(),
        Content::Int(int) => int.as_i64().into(),
        // A whole float must equal the same number in an `enum`.
        Content::Float(float) if (*float as i64) as f64 == *float => (*float as i64).into(),
        Content::Float(float) => (*float).into(),
        Content::Number(text) => text.lossy().parse().unwrap_or_default(),
        Content::Str(text) => text.lossy().into(),
        Content::List(items) => items.iter().map(to_json).collect(),
        Content::Map(table) => {
            table.entries().iter().map(|(key, node)| (key.lossy(), to_json(node))).collect()
        }
    }
}
