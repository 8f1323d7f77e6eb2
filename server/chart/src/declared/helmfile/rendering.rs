//! Runs helmfile's templates, and reads its YAML.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use template::source_map::SourceMap;
use template::{Chance, Evaluator, Library, Runtime, Template};
use values::formats::yaml::{self, Numbers, Reading};
use values::{
    Cause, Content, Dialect, FileId, Map, Node, Problem, Result, Span, Step, Text, Value,
};

use super::files;
use super::output::Output;
use super::outside::Outside;
use super::partial::{Doubt, Partial, visit};
use crate::Sources;
use crate::sources::File;

/// What a template sees.
#[derive(Clone, Default)]
pub struct Scope {
    pub environment: String,
    /// From the top-level `values`.
    pub defaults: Partial,
    /// From the environment.
    pub values: Partial,
    /// The fields of `.Release`, in a release's own templates.
    pub release: Vec<(&'static str, Partial)>,
    pub labels: Vec<(Text, Partial)>,
    /// The helmfile's own `namespace`, and the environment's `kubeContext`.
    pub namespace: String,
    pub kube_context: String,
}

/// Who reads the YAML, which decides what its plain words mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Reader {
    Helm,
    Helmfile,
}

/// Why a file gives nothing.
pub enum Failure {
    /// helmfile would fail too.
    Broken(Problem),
    Unknown(Doubt),
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Failure {
        Failure::Broken(problem)
    }
}

impl Scope {
    pub fn merged_values(&self) -> Partial {
        self.defaults.overlaid(&self.values)
    }

    /// The documents that a part of a file renders to. Paths in it count from `folder`.
    pub fn render_part(
        &self,
        sources: &Sources,
        folder: &Path,
        file: &File,
        part: Range<usize>,
        reader: Reader,
    ) -> Result<Vec<Partial>, Failure> {
        let output =
            self.run(sources, folder, &parsed(sources, file, part), Span::start_of(file.id))?;
        let read = |document: Result<Node>| match document {
            Ok(node) => Ok(output.partial(node)),
            Err(problem) => Err(output.failure(problem)),
        };
        documents(FileId::NONE, &output.text, reader).into_iter().map(read).collect()
    }

    /// Renders a string of a release. It keeps its place.
    pub fn render_text(
        &self,
        sources: &Sources,
        folder: &Path,
        field: &Partial,
    ) -> Result<Partial> {
        let Some(text) = field.node.as_text().filter(|it| it.lossy().contains("{{")) else {
            return Ok(field.clone());
        };
        let template = Arc::new(Template::parse_for_helmfile(FileId::NONE, text, 0..text.len()));
        let mut rendered = field.clone();
        match self.run(sources, folder, &template, field.place()) {
            Ok(output) => {
                rendered.doubts.extend(output.doubts().map(|it| it.at(&[])));
                rendered.node.content = Content::Str(output.text.into());
            }
            Err(Failure::Unknown(doubt)) => rendered.doubts.push(doubt),
            Err(Failure::Broken(problem)) => return Err(problem),
        }
        Ok(rendered)
    }

    fn run<'s>(
        &self,
        sources: &'s Sources,
        folder: &Path,
        template: &Arc<Template>,
        place: Span,
    ) -> Result<Output<'s>, Failure> {
        let placed = |mut problem: Problem| {
            problem.span.take_if(|span| span.file == FileId::NONE);
            Failure::Broken(problem.or_at(place))
        };
        let mut library = Library::default();
        let mut add = |name: &str, template: &Arc<Template>| {
            library.add(name.into(), template);
            template
                .problems(Dialect::HELM_4)
                .into_iter()
                .next()
                .map_or(Ok(()), Err)
                .map_err(placed)
        };
        for path in files::matching(sources, folder, "_*.tpl") {
            let file = sources.read(&path).map_err(placed)?;
            add(&sources.display(&path), &parsed(sources, &file, 0..file.text().len()))?;
        }
        add("", template)?;

        let values = self.merged_values();
        let outside =
            Outside { sources, folder, place, doubts: &values.doubts, drawn: Default::default() };
        let mut evaluator = Evaluator::new(&library, Runtime::new(Dialect::HELM_4, Chance::Stable));
        evaluator.trace = Some(sources.trace(None));
        evaluator.host = Some(&outside);
        let (draft, outcome) = evaluator.render(b"", self.context(&values.node, &outside));
        outcome.map_err(|problem| placed(without_values(problem)))?;
        let (text, cause) = draft.finish();
        let map = SourceMap::new(cause.as_ref(), text.len(), &sources.texts());
        let doubts = map.segments.iter().map(|it| outside.doubt_in(&map, it)).collect();
        Ok(Output { sources, place, text, map, doubts })
    }

    fn context(&self, values: &Node, outside: &Outside) -> Value {
        let thaw = |node: &Node| Value::thaw(node, Some(Cause::root(node)));
        let environment = Map::from_iter([
            ("Name", self.environment.as_str().into()),
            ("KubeContext", self.kube_context.as_str().into()),
            ("Values", thaw(&self.values.node)),
            ("Defaults", thaw(&self.defaults.node)),
        ]);
        let values = thaw(values);
        let context = Map::from_iter([
            ("Environment", environment.into()),
            ("Namespace", self.namespace.as_str().into()),
            ("StateValues", values.clone()),
            ("Values", values),
        ]);
        if !self.release.is_empty() {
            let release =
                Map::from_iter(self.release.iter().map(|(name, it)| (*name, outside.text(it))));
            let labels = self.labels.iter().map(|(name, it)| (name.clone(), outside.text(it)));
            release.insert("Labels", Map::from_iter(labels).into());
            context.insert("Release", release.into());
            context.insert("KubeContext", "".into());
            context.insert("Chart", "".into());
        }
        context.into()
    }
}

/// Nothing here tells which values are secret, so the words that repeat any are cut.
fn without_values(mut problem: Problem) -> Problem {
    for quotation in std::mem::take(&mut problem.quotations) {
        let words = String::from_iter(quotation.parts.iter().map(|(words, _)| words.as_str()));
        let hidden =
            quotation.parts.iter().map(|(words, keys)| if keys.is_empty() { words } else { "…" });
        if let Some(start) = problem.message.strip_suffix(&words) {
            problem.message = format!("{start}{}", String::from_iter(hidden));
        }
    }
    problem.notes.clear();
    problem.key = None;
    problem
}

fn parsed(sources: &Sources, file: &File, part: Range<usize>) -> Arc<Template> {
    sources.memo(&format!("helmfile's template {:?} {part:?}", file.path), |sources| {
        // Reading it again is what ties the result to the file.
        let _ = sources.read(&file.path);
        Arc::new(Template::parse_for_helmfile(file.id, file.text(), part))
    })
}

pub fn documents(file: FileId, text: &[u8], reader: Reader) -> Vec<Result<Node>> {
    let reading =
        Reading { numbers: Numbers::Exact, refuses_duplicates: false, merges_documents: false };
    let mut documents = yaml::read_documents(file, text, reading);
    for node in documents.iter_mut().flatten().filter(|_| reader == Reader::Helmfile) {
        visit(node, &mut Vec::new(), &mut |key, node| respell(text, key, node));
    }
    documents
}

/// helmfile reads YAML 1.2, in which `yes` is text, and its text fields keep a number as written.
fn respell(text: &[u8], key: &[Step], node: &mut Node) {
    // An anchor may stand before the word.
    let written = |span: Span| {
        let words = text.get(span.range()).unwrap_or_default();
        Text::new(words.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default())
    };
    let is_old_boolean = |word: &Text| {
        ["y", "n", "yes", "no", "on", "off"]
            .iter()
            .any(|it| word.eq_ignore_ascii_case(it.as_bytes()))
    };
    let is_text_field = match key {
        [Step::Key(top), _, Step::Key(field)] if top == "releases" || top == "templates" => {
            ["name", "namespace", "version", "kubeVersion"].iter().any(|it| field == it)
        }
        [_, _, Step::Key(list), Step::Index(_), Step::Key(field)] => {
            field == "value" && ["set", "setString", "setTemplate"].iter().any(|it| list == it)
        }
        [Step::Key(field)] => field == "kubeVersion",
        _ => false,
    };
    let word = || written(node.origin.value_span());
    match &node.content {
        Content::Bool(_) if is_old_boolean(&word()) => node.content = Content::Str(word()),
        Content::Int(_) | Content::Float(_) if is_text_field => node.content = Content::Str(word()),
        _ => {}
    }
    for name in ["true", "false"] {
        if let Some(word) = node.get(name).map(|it| written(it.origin.key)).filter(is_old_boolean)
            && let Some(table) = node.as_table_mut()
            && let Some(entry) = table.remove(name)
        {
            table.insert(word, entry);
        }
    }
}
