//! Checks values against each chart's `values.schema.json`. Nothing is ever fetched.

mod effort;
mod formats;
mod multiples;
mod patterns;
mod walk;

use std::sync::Arc;

use boon::{
    CompileError, Compiler, ErrorKind, InstanceToken, SchemaIndex, Schemas, UrlLoader,
    ValidationError,
};
use bstr::ByteSlice;
use percent_encoding::percent_decode_str;
use serde_json::{Number, Value as Json};
use values::{Content, Node, Problem, ProblemKind, Result, Span, Step, ValuePath};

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
    validator: Validator,
    /// Those of its `multipleOf` keywords.
    factors: Vec<Number>,
    start: Span,
    has_references: bool,
    patterns: Patterns,
    unchecked: Vec<Problem>,
}

struct Validator {
    document: Json,
    compiled: Schemas,
    index: SchemaIndex,
}

impl Validator {
    fn new(document: &Json) -> Result<Validator, Box<CompileError>> {
        let mut compiler = Compiler::new();
        compiler.use_loader(Box::new(Offline));
        formats::FORMATS.into_iter().for_each(|format| compiler.register_format(format));
        compiler.add_resource(LOCATION, document.clone())?;
        let mut compiled = Schemas::new();
        let index = compiler.compile(LOCATION, &mut compiled)?;
        Ok(Validator { document: document.clone(), compiled, index })
    }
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
        let section = to_json(section);
        if schema.has_references && effort::is_excessive(&schema.validator.document, &section) {
            let reason =
                format!("its references make it pass the limit of {} checks", effort::MAX_CHECKS);
            findings.violations.push(invalid(schema.start, reason));
            continue;
        }
        let exact = multiples::misjudged(&schema.factors, &section)
            .then(|| multiples::made_exact(schema.validator.document.clone(), &section))
            .map(|document| Validator::new(&document));
        let validator = match &exact {
            None => &schema.validator,
            Some(Ok(validator)) => validator,
            Some(Err(error)) => {
                findings.violations.push(invalid(schema.start, format!("{error:#}")));
                continue;
            }
        };
        if let Err(error) = validator.compiled.validate(&section, validator.index) {
            let reason = |fault: &ValidationError| reason(fault, validator, &schema.patterns);
            for fault in faults(&error) {
                let problem = describe(fault, values, &mount, &tree.name, &reason);
                findings.violations.push(match problem.span {
                    Some(_) => problem.related(schema.start, "the schema"),
                    None => problem.or_at(schema.start),
                });
            }
        }
    }
    findings
}

/// Compiles a schema ahead of its first check.
pub fn prepare(sources: &Sources, file: &ChartFile) {
    _ = compile(sources, file);
}

fn compile(sources: &Sources, file: &ChartFile) -> Result<Arc<Schema>> {
    sources.memo_in_turn(&format!("{:?}", file.path()), |sources| {
        let file = file.read(sources)?;
        let start = Span::start_of(file.id);
        let mut document: Json = serde_json::from_slice(&file.bytes).map_err(|error| {
            let offset = file.lines().range(error.line().saturating_sub(1)).start
                + error.column().saturating_sub(1);
            let mut problem = Problem::at(
                Span::new(file.id, offset..offset),
                format!("the values schema is not JSON: {error}"),
            );
            problem.help = file.advice_on_encoding();
            problem
        })?;
        let mut patterns = Patterns::default();
        patterns.respell(&mut document);
        let (mut unchecked, has_references) = (Vec::new(), file.bytes.contains_str("$ref"));
        loop {
            match Validator::new(&document).map_err(|error| *error) {
                Ok(validator) => {
                    let factors = multiples::factors(&mut document);
                    return Ok(Arc::new(Schema {
                        validator,
                        factors,
                        start,
                        has_references,
                        patterns,
                        unchecked,
                    }));
                }
                Err(CompileError::LoadUrlError { url, .. }) if is_missing_file(sources, &url) => {
                    let reason = format!("it refers to {url}, which does not exist");
                    let help = "Helm looks at the root of the disk, not in the chart; use `$defs`";
                    return Err(invalid(start, reason).help(help));
                }
                Err(CompileError::LoadUrlError { url, .. })
                    if drop_references(&mut document, &url) =>
                {
                    let outcome = "which is not fetched, so that part is unchecked";
                    let message = format!("the values schema refers to {url}, {outcome}");
                    unchecked.push(Problem::at(start, message));
                }
                Err(error) => {
                    let reason = patterns.refusal.unwrap_or_else(|| format!("{error:#}"));
                    return Err(invalid(start, reason));
                }
            }
        }
    })
}

fn invalid(start: Span, reason: String) -> Problem {
    Problem::at(start, format!("the values schema is invalid: {reason}"))
}

/// The schema counts as lying at [`LOCATION`], so this is where a relative reference ends up.
fn is_missing_file(sources: &Sources, url: &str) -> bool {
    url.strip_prefix("file://").is_some_and(|path| {
        !sources.is_file(&sources.absolute(&*percent_decode_str(path).decode_utf8_lossy()))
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
        ErrorKind::AnyOf | ErrorKind::OneOf(_) => vec![error],
        _ if error.causes.is_empty() => vec![error],
        _ => error.causes.iter().flat_map(faults).collect(),
    }
}

fn reason(fault: &ValidationError, validator: &Validator, patterns: &Patterns) -> String {
    match (&fault.kind, multiples::factor_at(&validator.document, fault.schema_url)) {
        (ErrorKind::Not, Some(factor)) => format!("it is not a multiple of {factor}"),
        (ErrorKind::MultipleOf { want, .. }, _) => format!("it is not a multiple of {want}"),
        (ErrorKind::Pattern { got, want }, _) => {
            format!("{got:?} does not match the pattern `{}`", patterns.as_written(want))
        }
        (kind, _) => kind.to_string(),
    }
}

fn describe(
    fault: &ValidationError,
    values: &Node,
    mount: &ValuePath,
    chart: &str,
    reason: &dyn Fn(&ValidationError) -> String,
) -> Problem {
    let steps = fault.instance_location.tokens.iter().map(|token| match token {
        InstanceToken::Prop(key) => Step::key(key.as_bytes()),
        InstanceToken::Item(index) => Step::Index(*index),
    });
    let path = mount.join(&steps.collect::<Vec<_>>());
    let subject = if path.is_empty() { "the values do".into() } else { format!("`{path}` does") };
    let mut problem =
        Problem::new(format!("{subject} not fit the values schema of {chart}: {}", reason(fault)))
            .of_kind(ProblemKind::SchemaViolation);
    problem.key = match &fault.kind {
        ErrorKind::Required { want } if want.len() == 1 => Some(path.child(Step::key(want[0]))),
        _ => Some(path.clone()),
    };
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
        Content::Float(float) => values::float::whole(*float).map_or((*float).into(), Json::from),
        Content::Number(text) => text.lossy().parse().unwrap_or_default(),
        Content::Str(text) => text.lossy().into(),
        Content::List(items) => items.iter().map(to_json).collect(),
        Content::Map(table) => {
            table.entries().iter().map(|(key, node)| (key.lossy(), to_json(node))).collect()
        }
    }
}
