//! Takes a flow over from another environment, or from before an edit, if it would come out the same.

use std::sync::Arc;

use chart::{ChartFile, File, Resolved, Sources};
use values::{Span, Text, ValuePath};

use super::loose_texts::strings_at;
use super::{Flow, Program};

/// All that a walk looked at, apart from its program.
#[derive(Default)]
pub struct Inputs {
    /// The keys that `tpl` is given, each with its strings that hold an action, as they are written.
    pub strings: Vec<(ValuePath, Vec<(Span, Text)>)>,
    pub files: Vec<(ChartFile, Option<Arc<File>>)>,
}

struct Walked {
    program: Program,
    flow: Arc<Flow>,
}

pub fn earlier(sources: &Sources, resolved: &Resolved, program: &Program) -> Option<Arc<Flow>> {
    let walked = sources.leftover::<Walked>(&key(resolved, program))?;
    let Inputs { strings, files } = &walked.flow.inputs;
    let holds = walked.program.is_same(program)
        && files.iter().all(|(file, content)| file.read(sources).ok() == *content)
        && strings.iter().all(|(key, found)| written_at(sources, resolved, key) == *found);
    holds.then(|| walked.flow.clone())
}

pub fn leave(sources: &Sources, resolved: &Resolved, program: Program, flow: Arc<Flow>) {
    sources.leave(&key(resolved, &program), Arc::new(Walked { program, flow }));
}

pub fn written_at(sources: &Sources, resolved: &Resolved, key: &ValuePath) -> Vec<(Span, Text)> {
    let written = |span: Span| Some((span, sources.file(span.file)?.slice(span).into()));
    strings_at(resolved, key).into_iter().filter_map(written).collect()
}

fn key(resolved: &Resolved, program: &Program) -> String {
    let charts = Vec::from_iter(program.charts.iter().map(|(.., prefix)| prefix));
    format!("{:?} {} {charts:?}", resolved.target.chart, resolved.target.kind_name())
}
