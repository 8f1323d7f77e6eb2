//! Fills an ApplicationSet's templates. Each string is a template of its own.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;
use rustc_hash::FxHashMap;
use template::source_map::SourceMap;
use template::{Chance, Evaluator, Library, Runtime, Template, Trace};
use values::{Content, Dialect, FileId, Node, Origin, Problem, Result, Text, Value};

use super::generators::flattened;
use crate::declared::Repository;
use crate::declared::repository::{is_set, list};

/// Stands for the string that is being filled.
const STRING: FileId = FileId(0);

/// What each `helm.values` that was a template holds, by its origin.
pub type FilledValues = FxHashMap<Origin, Result<Node>>;

pub struct Filler<'a> {
    pub repository: &'a Repository<'a>,
    /// Otherwise `{{name}}` is all that there is.
    pub is_go: bool,
    refuses_absent_keys: bool,
    parsed: RefCell<FxHashMap<Text, Result<Library>>>,
}

#[derive(Default)]
struct Filled {
    text: Vec<u8>,
    /// In the order of the text.
    pieces: Vec<Piece>,
}

struct Piece {
    start: usize,
    /// What wrote it, in the template.
    writer: Range<usize>,
    is_copy: bool,
}

impl<'a> Filler<'a> {
    pub fn new(repository: &'a Repository<'a>, set: &Node) -> Filler<'a> {
        let last_option = list(set, "spec.goTemplateOptions").last().and_then(Node::as_text);
        Filler {
            repository,
            is_go: is_set(set, "spec.goTemplate"),
            refuses_absent_keys: last_option.is_some_and(|it| *it == "missingkey=error"),
            parsed: RefCell::default(),
        }
    }

    /// A map in the shape in which this style of template takes it.
    pub fn parameters(&self, map: Node) -> Node {
        if self.is_go { map } else { flattened(&map) }
    }

    pub fn fill(&self, node: &Node, parameters: &Node, blocks: &mut FilledValues) -> Result<Node> {
        self.fill_at(node, b"", false, parameters, blocks)
    }

    /// The map that a string holds once it is filled. Each key keeps its line in the template.
    pub fn yaml(&self, scalar: &Node, parameters: &Node) -> Result<Node> {
        let template = scalar.as_text().cloned().unwrap_or_default();
        self.read(scalar, &self.run(&template, parameters, scalar.origin, true)?)
    }

    fn read(&self, scalar: &Node, filled: &Filled) -> Result<Node> {
        self.repository.values_made_from(scalar, &filled.text, &|range| filled.writers_of(range))
    }

    fn fill_at(
        &self,
        node: &Node,
        key: &[u8],
        is_in_values: bool,
        parameters: &Node,
        blocks: &mut FilledValues,
    ) -> Result<Node> {
        let is_in_values = is_in_values || key == b"valuesObject";
        let mut inner = |key: &[u8], it: &Node| {
            values::deeper(|| self.fill_at(it, key, is_in_values, parameters, blocks))
        };
        let content = match &node.content {
            Content::List(items) => Content::List(Arc::new(
                items.iter().map(|it| inner(b"", it)).collect::<Result<_>>()?,
            )),
            Content::Map(table) => {
                let entry = |(key, it): &(Text, Node)| {
                    let filled = self.run(key, parameters, Origin::at(it.origin.key), false)?;
                    Ok((Text::new(filled.text), inner(key, it)?))
                };
                Content::Map(table.entries().iter().map(entry).collect::<Result<_>>()?)
            }
            Content::Str(template) if template.contains_str("{{") => {
                // A key of the values has to stay where it is written.
                if let Some(given) =
                    self.sole_parameter(template, parameters).filter(|_| !is_in_values)
                {
                    return Ok(Node::new(given.content.clone(), given.origin));
                }
                let is_block = key == b"values" && !is_in_values;
                let filled = self.run(template, parameters, node.origin, is_block)?;
                if is_block {
                    blocks.insert(node.origin, self.read(node, &filled));
                }
                Content::Str(Text::new(filled.text))
            }
            _ => return Ok(node.clone()),
        };
        Ok(Node::new(content, node.origin))
    }

    /// The text that a template such as `{{.name}}` only hands on, if a file spells it.
    fn sole_parameter<'p>(&self, template: &Text, parameters: &'p Node) -> Option<&'p Node> {
        let name = template.strip_prefix(b"{{")?.strip_suffix(b"}}")?.trim();
        let given = match self.is_go {
            true => name.strip_prefix(b".")?.split_str(".").try_fold(parameters, |it, key| {
                it.get(key)
                    .filter(|_| key.iter().all(|it| it.is_ascii_alphanumeric() || *it == b'_'))
            }),
            false => parameters.get(name),
        };
        given.filter(|it| it.as_text().is_some() && it.origin != Origin::NONE)
    }

    fn run(
        &self,
        template: &Text,
        parameters: &Node,
        at: Origin,
        is_traced: bool,
    ) -> Result<Filled> {
        let filled = match self.is_go && template.contains_str("{{") {
            true => self.run_go(template, parameters, is_traced),
            false => replace_names(template, parameters),
        };
        filled.map_err(|problem| Problem::at(at.value_span(), problem.message.clone()))
    }

    fn run_go(&self, template: &Text, parameters: &Node, is_traced: bool) -> Result<Filled> {
        let mut parsed = self.parsed.borrow_mut();
        let library = parsed.entry(template.clone()).or_insert_with(|| parse(template));
        let library = library.as_ref().map_err(Clone::clone)?;
        let mut evaluator = Evaluator::new(library, Runtime::new(Dialect::HELM_4, Chance::Stable));
        let source = template.clone();
        let texts: template::source_map::Texts = Arc::new(move |_| Some(source.clone()));
        let watch = self.refuses_absent_keys.then_some(STRING);
        let trace = || Trace { texts: texts.clone(), watch, sightings: Vec::new() };
        evaluator.trace = (is_traced || self.refuses_absent_keys).then(trace);
        let outcome = evaluator.render_verbatim(b"", Value::thaw(parameters, None));
        let sightings = evaluator.trace.iter().flat_map(|trace| &trace.sightings);
        let empty = sightings.filter(|it| it.value.is_nil() && it.span.file == STRING);
        let is_absent = |read: &&[u8]| {
            read.rsplit_once_str(".")
                .is_some_and(|(_, key)| !key.is_empty() && !has_null(parameters, key))
        };
        if let Some(read) = empty.map(|it| &template[it.span.range()]).find(is_absent) {
            let read = read.as_bstr();
            return Err(format!("`{read}` is not set, which `missingkey=error` forbids").into());
        }
        // The reason may quote a parameter, which may be secret.
        let failure = |_| Problem::new("this template fails with a generator's parameters");
        let (text, cause) = outcome.map_err(failure)?.finish();
        let segments = SourceMap::new(cause.as_ref(), text.len(), &texts).segments;
        let pieces = segments.iter().filter(|it| !it.range.is_empty()).map(|it| Piece {
            start: it.range.start,
            writer: it.writer.range(),
            is_copy: it.is_copy,
        });
        Ok(Filled { text: text.to_vec(), pieces: pieces.collect() })
    }
}

/// To a template, a key that is null looks like one that is absent.
fn has_null(node: &Node, key: &[u8]) -> bool {
    node.get(key).is_some_and(Node::is_null)
        || node.children().any(|(_, it)| values::deeper(|| has_null(it, key)))
}

fn parse(source: &Text) -> Result<Library> {
    let template = Arc::new(Template::parse_for_argo(STRING, source.clone()));
    if let Some(problem) = template.problems(Dialect::HELM_4).into_iter().next() {
        return Err(problem);
    }
    let mut library = Library::default();
    library.add(Text::EMPTY, &template);
    Ok(library)
}

/// A name that is no parameter's stays as it is written.
fn replace_names(template: &[u8], parameters: &Node) -> Result<Filled> {
    let (mut filled, mut copied, mut from) = (Filled::default(), 0, 0);
    let mut write = |text: &[u8], writer, is_copy| {
        filled.pieces.push(Piece { start: filled.text.len(), writer, is_copy });
        filled.text.extend_from_slice(text);
    };
    while let Some(start) = template[from..].find("{{").map(|it| from + it) {
        let Some(length) = template[start + 2..].find("}}") else { break };
        from = start + length + 4;
        if let Some(text) =
            parameters.get(template[start + 2..from - 2].trim()).and_then(Node::as_text)
        {
            write(&template[copied..start], copied..start, true);
            write(text, start..from, false);
            copied = from;
        }
    }
    write(&template[copied..], copied..template.len(), true);
    Ok(filled)
}

impl Filled {
    /// The part of the template that wrote a part of the text.
    fn writers_of(&self, range: Range<usize>) -> Range<usize> {
        let writer = |offset: usize| match self.pieces
            [..self.pieces.partition_point(|it| it.start <= offset)]
            .last()
        {
            Some(piece) if piece.is_copy => {
                let start = piece.writer.start + offset - piece.start;
                start..start + 1
            }
            Some(piece) => piece.writer.clone(),
            None => 0..0,
        };
        let start = writer(range.start).start;
        start..if range.is_empty() { start } else { writer(range.end - 1).end.max(start) }
    }
}
