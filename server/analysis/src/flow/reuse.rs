//! Takes a flow over from another environment, or from before an edit, if it would come out the same.

use std::sync::Arc;

use chart::{ChartFile, File, Resolved, Sources};
use values::{Span, Text, ValuePath};

use super::loose_texts::strings_at;
use super::{Flow, Program};
use crate::Snapshot;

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

pub fn or_else(
    snapshot: &Snapshot,
    resolved: &Resolved,
    program: Program,
    walk: impl FnOnce(&Program) -> Flow,
) -> Arc<Flow> {
    let (sources, key) = (&snapshot.sources, key(resolved, &program));
    let holds = |earlier: &Arc<Walked>, program: &Program| {
        let Inputs { strings, files } = &earlier.flow.inputs;
        earlier.program.is_same(program)
            && files.iter().all(|(file, content)| file.read(sources).ok() == *content)
            && strings.iter().all(|(key, found)| written_at(sources, resolved, key) == *found)
    };
    sources.in_turn(&key, || {
        if let Some(earlier) = sources.leftover(&key).filter(|it| holds(it, &program)) {
            return earlier.flow.clone();
        }
        let flow = Arc::new(walk(&program));
        if !snapshot.is_cancelled() {
            sources.leave(&key, Arc::new(Walked { program, flow: flow.clone() }));
        }
        flow
    })
}

pub fn written_at(sources: &Sources, resolved: &Resolved, key: &ValuePath) -> Vec<(Span, Text)> {
    let written = |span: Span| Some((span, sources.file(span.file)?.slice(span).into()));
    strings_at(resolved, key).into_iter().filter_map(written).collect()
}

fn key(resolved: &Resolved, program: &Program) -> String {
    let charts = Vec::from_iter(program.charts.iter().map(|(.., prefix)| prefix));
    format!("{:?} {} {charts:?}", resolved.target.chart, resolved.target.kind_name())
}
