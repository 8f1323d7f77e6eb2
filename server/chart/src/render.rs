//! Runs a target's templates.

mod capabilities;
mod chart_object;
mod context;
mod files_object;
mod instance;
pub mod manifests;
mod release;
mod retrace;
mod reuse;
mod switches;

use std::cmp::Reverse;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use template::source_map::SourceMap;
use template::{Chance, Evaluator, Library, Runtime, Trace};
use values::{Cause, FileId, Problem, ProblemKind, Result, Text};

pub use instance::is_instance_template;
pub use release::name_from_template;
pub use retrace::retrace;

use crate::helm::Tree;
use crate::{Chart, ChartFile, File, Options, Resolved, Sources};
use context::Contexts;
use manifests::{Document, Documents};
use reuse::{Reuse, Runs};

/// One template's result.
#[derive(Clone, Debug)]
pub struct Output {
    /// For a release the template's name; for an instance the file to write, below the output folder.
    pub path: String,
    pub template: FileId,
    pub text: Text,
    /// The cause of each part of the text, in a traced render.
    pub cause: Option<Cause>,
    /// Its file's position among those that ran.
    run: usize,
    /// Every render that takes this output over shares them.
    documents: Arc<OnceLock<Documents>>,
}

impl Output {
    pub fn new(path: String, template: FileId, text: Text, cause: Option<Cause>) -> Output {
        Output { path, template, text, cause, run: 0, documents: Arc::default() }
    }

    /// It is empty unless the render was traced.
    pub fn source_map(&self, sources: &Sources) -> SourceMap {
        SourceMap::new(self.cause.as_ref(), self.text.len(), &sources.texts())
    }
}

#[derive(Default)]
pub struct Rendered {
    /// In the order of their paths. After a failure, what rendered until then; a render that keeps
    /// going leaves that file out.
    pub outputs: Vec<Output>,
    /// A release's manifests, in the order in which Helm prints them.
    pub documents: Vec<Document>,
    /// Why the real tool would fail. Every file that fails is reported, not just the first.
    pub errors: Vec<Problem>,
    /// Each `required` that got a stand-in, in a render that keeps going.
    pub unset: Vec<Problem>,
    pub notes: Vec<Problem>,
    /// Every template ran to its end, even if what they wrote is not valid.
    pub is_whole: bool,
    /// It used up its allowance, so another try would only double the wait.
    pub is_spent: bool,
    /// It was a rehearsal that met keys or password hashes, and left them out.
    pub lacks_slow_work: bool,
    /// What [`retrace`] needs. A render with real chance keeps none, since no other follows it.
    pub runs: Option<Arc<Runs>>,
}

/// Ways to watch or stop a render.
#[derive(Default)]
pub struct Observer<'a> {
    /// Asks for causes; afterwards it holds what was seen.
    pub trace: Option<Trace>,
    pub cancelled: Option<&'a AtomicBool>,
}

pub fn render(
    sources: &Sources,
    resolved: &Resolved,
    options: &Options,
    observer: &mut Observer,
) -> Rendered {
    let mut rendered = Rendered::default();
    let outcome = match resolved.target.instance() {
        Some(instance) => {
            instance::render(sources, resolved, instance, options, observer, &mut rendered)
        }
        None => release::render(sources, resolved, options, observer, &mut rendered),
    };
    rendered.errors.extend(outcome.err());
    if rendered.lacks_slow_work && rendered.is_spent {
        // Even a failed render can be printed, and must show no stand-in.
        return Rendered { errors: rendered.errors, is_spent: true, ..Rendered::default() };
    }
    if rendered.lacks_slow_work {
        observer.trace.iter_mut().for_each(|trace| trace.sightings.clear());
        let in_earnest = Options { rehearses: false, ..options.clone() };
        return render(sources, resolved, &in_earnest, observer);
    }
    // An error in rendered text or in a `tpl` string carries a note in place of its true place, which only a trace knows.
    if observer.trace.is_none()
        && !rendered.is_spent
        && rendered.errors.iter().any(|problem| !problem.notes.is_empty())
    {
        let mut tracing =
            Observer { trace: Some(sources.trace(None)), cancelled: observer.cancelled };
        let exact = render(sources, resolved, options, &mut tracing).errors;
        if !exact.is_empty() {
            rendered.errors = exact;
        }
    }
    rendered
}

/// A template file, as one chart of the tree uses it.
pub struct Member<'a> {
    pub name: String,
    pub file: &'a ChartFile,
    pub tree: &'a Tree,
}

/// The templates of a target in the order in which they are parsed and run: deepest first, then
/// by name from the end. Of several defines with one name, the one parsed last wins.
pub fn members(resolved: &Resolved) -> Vec<Member<'_>> {
    let mut members = Vec::new();
    for (mount, tree) in resolved.tree.mounts() {
        let files: Vec<&ChartFile> = match resolved.target.instance() {
            Some(_) if mount.is_empty() => {
                tree.chart.files.iter().filter(|file| is_instance_template(&file.name)).collect()
            }
            _ => tree.chart.templates.iter().collect(),
        };
        let usable = files
            .into_iter()
            .filter(|file| !tree.chart.metadata.is_library() || is_partial(&file.name));
        members.extend(usable.map(|file| Member {
            name: format!("{}/{}", tree.prefix, file.name),
            file,
            tree,
        }));
    }
    // Charts that aliases share can give one name twice, and the later chart's takes it.
    members.reverse();
    members.sort_by_cached_key(|member| {
        Reverse((member.name.matches('/').count(), member.name.clone()))
    });
    members.dedup_by(|a, b| a.name == b.name);
    members
}

/// A file that only lends its defines.
pub fn is_partial(name: &str) -> bool {
    name.rsplit('/').next().is_some_and(|base| base.starts_with('_'))
}

/// The parse stays with each file, so a second render finds it done.
fn parse(sources: &Sources, files: Vec<&ChartFile>) -> Result<Vec<Arc<File>>> {
    let parse = |file: &ChartFile| file.read(sources).inspect(|file| _ = file.template());
    files.into_par_iter().with_min_len(4).map(parse).collect::<Vec<_>>().into_iter().collect()
}

/// Parses what any release of `chart` will need, whatever its values are.
pub fn parse_ahead(sources: &Sources, chart: &Arc<Chart>) {
    let libraries = chart.subcharts.iter().filter(|subchart| subchart.metadata.is_library());
    let files = [chart].into_iter().chain(libraries).flat_map(|chart| &chart.templates);
    _ = parse(sources, files.collect());
}

/// Runs every template. Outputs get the templates' names, and `each_output` sees them as they come.
fn run(
    sources: &Sources,
    resolved: &Resolved,
    contexts: &Contexts,
    options: &Options,
    observer: &mut Observer,
    rendered: &mut Rendered,
    each_output: &dyn Fn(&Output),
) -> Result<()> {
    let members = members(resolved);
    let files = parse(sources, members.iter().map(|member| member.file).collect())?;
    let mut library = Library::default();
    let mut syntax_errors = Vec::new();
    for (member, file) in members.iter().zip(&files) {
        library.add(Text::new(&member.name), file.template());
        syntax_errors.extend(file.template().problems(resolved.dialect));
    }
    let parses = syntax_errors.is_empty();
    syntax_errors.into_iter().for_each(|problem| rendered.fail(problem));
    if !parses && !options.keeps_going {
        return Ok(());
    }

    let library = Arc::new(library);
    let mut reuse = (parses && options.chance != Chance::Real)
        .then(|| Reuse::new(sources, resolved, &library, contexts));
    let mut evaluator = Evaluator::new(&library, Runtime::new(resolved.dialect, options.chance));
    evaluator.runtime.is_rehearsal = options.rehearses;
    evaluator.trace = observer.trace.take();
    evaluator.cancelled = observer.cancelled;
    let mut is_whole = parses;
    let running = members.iter().zip(&files).filter(|(member, _)| !is_partial(&member.name));
    for (position, (member, file)) in running.enumerate() {
        if !parses && !file.template().problems(resolved.dialect).is_empty() {
            continue;
        }
        let chart = contexts.number_of(member.tree);
        let context = contexts.for_template(&member.name, chart);
        let (mut outcome, mut unset) = (Ok(()), Vec::new());
        let run = |evaluator: &mut Evaluator| {
            evaluator.unset = options.keeps_going.then(Vec::new);
            let draft;
            (draft, outcome) = evaluator.render(member.name.as_bytes(), context);
            unset = evaluator.unset.take().unwrap_or_default();
            let (text, cause) = draft.finish();
            let cause = contexts.with_switches(cause, chart);
            let output = Output::new(member.name.clone(), file.id, text.into(), cause);
            (Output { run: position, ..output }, outcome.is_ok() && unset.is_empty())
        };
        let output = match &mut reuse {
            Some(reuse) => reuse.next((&member.name, chart), &mut evaluator, run),
            None => run(&mut evaluator).0,
        };
        // A stand-in may be what a function refuses, and a syntax error may hide a define.
        let is_sure = outcome.as_ref().is_err_and(|problem| match problem.kind {
            ProblemKind::MissingDefine => parses,
            ProblemKind::NilDereference | ProblemKind::ArgumentCount => true,
            _ => unset.is_empty(),
        });
        rendered.unset.extend(unset);
        if outcome.is_ok() {
            each_output(&output);
        }
        if outcome.is_ok() || !options.keeps_going {
            rendered.outputs.push(output);
        }
        if let Err(mut problem) = outcome {
            is_whole = false;
            if problem.kind == ProblemKind::MissingDefine
                && let Some((file, advice)) =
                    files.iter().find_map(|it| Some((it, it.advice_on_encoding()?)))
            {
                problem = problem.related(
                    values::Span::start_of(file.id),
                    format!("no define in this file counts, since {advice}"),
                );
            }
            if is_sure || evaluator.is_spent() {
                rendered.fail(problem.or_at(values::Span::start_of(file.id)));
            }
            if evaluator.is_spent() {
                break;
            }
        }
    }
    rendered.is_spent = evaluator.is_spent();
    // One that was cut short would take the place of one that knows more.
    let reuse = reuse.filter(|_| !rendered.is_spent);
    rendered.runs = reuse.map(|reuse| reuse.finish(sources, contexts));
    rendered.lacks_slow_work = evaluator.runtime.has_skipped();
    observer.trace = evaluator.trace;
    rendered.is_whole = is_whole;
    rendered.outputs.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(())
}

impl Rendered {
    /// One broken helper fails every file that includes it, which is still one error.
    fn fail(&mut self, problem: Problem) {
        if !self
            .errors
            .iter()
            .any(|known| known.span == problem.span && known.message == problem.message)
        {
            self.errors.push(problem);
        }
    }
}
