//! Takes a file's output over from an earlier render, if nothing that it used has changed.
//!
//! Files run in order and see each other's changes to the values. So a file is kept only if it
//! stands alone: it changed nothing shared, read nothing that another file changed, and left
//! nothing to chance. All others run every time, in their order.

use std::sync::Arc;

use template::{Definition, Evaluator, Library};
use values::access::{self, Marks};
use values::{FileId, Node, Step, Text};

use super::context::Contexts;
use super::files_object::FileRead;
use super::{Output, Rendered};
use crate::{Chart, Resolved, Sources};

/// What one render ran.
pub struct Runs {
    chart: Arc<Chart>,
    setting: String,
    values: Node,
    files_read: Vec<FileRead>,
    pub(super) library: Arc<Library>,
    pub(super) runs: Vec<Run>,
}

pub(super) struct Run {
    pub name: String,
    /// Its chart's number among the contexts.
    pub chart: usize,
    pub alone: Option<Arc<Alone>>,
}

/// The run of a file that stands alone.
pub(super) struct Alone {
    output: Output,
    reads: Marks,
    /// Its own template, and all that it called.
    templates: Vec<(Text, Option<Definition>)>,
    units: u64,
}

/// Follows one render.
pub(super) struct Reuse {
    earlier: Option<Arc<Runs>>,
    /// What differs from the earlier render's values.
    edited: Marks,
    /// What the files so far have changed.
    written: Marks,
    /// Under these a render looks for an earlier one, the likeliest first.
    keys: [String; 2],
    current: Runs,
}

impl Reuse {
    pub fn new(
        sources: &Sources,
        resolved: &Resolved,
        library: &Arc<Library>,
        contexts: &Contexts,
    ) -> Reuse {
        let Resolved { target, tree, values, .. } = resolved;
        let of_chart = format!("{:?} {}", target.chart, target.kind_name());
        let keys = [format!("{of_chart} {}", target.environment.name), of_chart];
        let setting = contexts.setting();
        let fits = |earlier: &Arc<Runs>| {
            Arc::ptr_eq(&earlier.chart, &tree.chart)
                && earlier.setting == setting
                && (earlier.files_read.iter())
                    .all(|(file, content)| contexts.files_read.read(sources, file).ok() == *content)
        };
        let earlier = keys.iter().filter_map(|key| sources.leftover(key)).find(fits);
        Reuse {
            edited: earlier
                .as_ref()
                .map(|it| Marks::between(&it.values, values))
                .unwrap_or_default(),
            earlier,
            written: Marks::default(),
            keys,
            current: Runs {
                chart: tree.chart.clone(),
                setting,
                values: values.clone(),
                files_read: Vec::new(),
                library: library.clone(),
                runs: Vec::new(),
            },
        }
    }

    /// The output of the next file: the earlier one if that holds, or else what `run` gives, which
    /// also says whether the file succeeded.
    pub fn next(
        &mut self,
        (name, chart): (&str, usize),
        evaluator: &mut Evaluator,
        run: impl FnOnce(&mut Evaluator) -> (Output, bool),
    ) -> Output {
        let (output, alone) = match self.holding(evaluator) {
            Some(alone) => {
                evaluator.units -= alone.units;
                (alone.output.clone(), Some(alone))
            }
            None => self.watch(evaluator, run),
        };
        self.current.runs.push(Run { name: name.into(), chart, alone });
        output
    }

    fn earlier_run(&self) -> Option<&Arc<Alone>> {
        self.earlier.as_ref()?.runs.get(self.current.runs.len())?.alone.as_ref()
    }

    fn holding(&self, evaluator: &Evaluator) -> Option<Arc<Alone>> {
        let (library, earlier) = (&self.current.library, self.earlier.as_ref()?);
        let alone = self.earlier_run()?;
        // A trace of one template needs only the runs that pass through it.
        let is_traced = evaluator.trace.as_ref().is_some_and(|trace| {
            trace.watch.is_none_or(|file| alone.uses(file) || !earlier.is_only_a_template(file))
        });
        let holds = !is_traced
            && alone.units < evaluator.units
            && !alone.reads.meets(&self.edited)
            && !alone.reads.meets(&self.written)
            && alone.templates.iter().all(|(name, used)| library.get(name) == used.as_ref());
        holds.then(|| alone.clone())
    }

    fn watch(
        &mut self,
        evaluator: &mut Evaluator,
        run: impl FnOnce(&mut Evaluator) -> (Output, bool),
    ) -> (Output, Option<Arc<Alone>>) {
        let (units, chances) = (evaluator.units_apart_from_trace(), evaluator.runtime.chances());
        evaluator.called = Some(Default::default());
        let ((mut output, succeeded), access) = access::watching(|| run(evaluator));
        // Reading a large output takes far longer than writing it again.
        if let Some(same) = self.earlier_run().filter(|earlier| earlier.output.text == output.text)
        {
            output.documents = same.output.documents.clone();
        }
        let called = evaluator.called.take().unwrap_or_default();
        let stands_alone = succeeded
            && chances == evaluator.runtime.chances()
            && access.writes.is_empty()
            && !access.reads.meets(&self.written);
        self.written.add(access.writes);
        let with_definition = |name: Text| {
            let definition = self.current.library.get(&name).cloned();
            (name, definition)
        };
        let alone = stands_alone.then(|| Alone {
            output: Output { cause: None, ..output.clone() },
            reads: access.reads,
            templates: called.into_iter().map(with_definition).collect(),
            units: units.saturating_sub(evaluator.units_apart_from_trace()),
        });
        (output, alone.map(Arc::new))
    }

    /// Leaves the runs for later renders.
    pub fn finish(self, sources: &Sources, contexts: &Contexts) -> Arc<Runs> {
        let runs = Arc::new(Runs { files_read: contexts.files_read.all(), ..self.current });
        self.keys.iter().for_each(|key| sources.leave(key, runs.clone()));
        runs
    }
}

impl Runs {
    /// Text from any other file reaches an output by ways that are not noted.
    fn is_only_a_template(&self, file: FileId) -> bool {
        let mut read = self.files_read.iter().flat_map(|(_, content)| content);
        self.library.has_file(file) && read.all(|content| content.id != file)
    }
}

impl Alone {
    fn uses(&self, file: FileId) -> bool {
        self.templates.iter().flat_map(|(_, used)| used).any(|used| used.template.file == file)
    }
}

impl Rendered {
    /// False only if the value at `key` is sure to have no part in the text of that output.
    pub fn may_hold(&self, output: usize, key: &[Step]) -> bool {
        self.alone(output).is_none_or(|alone| alone.reads.reach(key))
    }

    /// False only if `file` is a template that is sure to have no part in that output.
    pub fn may_use(&self, output: usize, file: FileId) -> bool {
        self.alone(output).is_none_or(|alone| alone.uses(file))
            || self.runs.as_ref().is_some_and(|runs| !runs.is_only_a_template(file))
    }

    /// False only if neither the time nor randomness has a part in that output.
    pub fn may_vary(&self, output: usize) -> bool {
        self.alone(output).is_none()
    }

    fn alone(&self, output: usize) -> Option<&Alone> {
        self.runs.as_ref()?.runs[self.outputs[output].run].alone.as_deref()
    }
}
