//! What the evaluator saw in one file, kept as plain data.

use std::sync::Arc;

use chart::{File, Target};
use template::Sighting;
use template::source_map::Flattener;
use values::cause::{Frame, Scope};
use values::{Cause, Data, FileId, Result, Span, Step, Text, Value, ValuePath};

use crate::{Snapshot, show};

pub struct Sightings {
    pub seen: Vec<Seen>,
    /// Whether any part of the file ran.
    pub ran: bool,
    /// No error cut the render short.
    pub is_whole: bool,
}

pub struct Seen {
    pub span: Span,
    /// The key, if the value is one from the layers.
    pub path: Option<ValuePath>,
    /// A short form of any other value; `None` if there was none.
    pub shown: Option<String>,
    /// For a map that a template built, the keys of those entries that are from the layers.
    pub entries: Vec<(Text, ValuePath)>,
    pub cause: Option<Cause>,
    /// The innermost call that led here from another file or define.
    pub caller: Option<Span>,
    /// The turn of the innermost loop since that call.
    pub turn: Option<Step>,
}

impl Seen {
    /// The key that `steps` lead to from this value.
    pub fn key_below(&self, steps: &[Step]) -> Option<ValuePath> {
        if let Some(path) = &self.path {
            return Some(path.join(steps));
        }
        let (first, rest) = steps.split_first()?;
        self.entries
            .iter()
            .find(|(key, _)| *first == Step::Key(key.clone()))
            .map(|(_, path)| path.join(rest))
    }
}

pub fn sightings(snapshot: &Snapshot, target: &Target, file: &File) -> Result<Arc<Sightings>> {
    snapshot.per_target(target, &format!("{:?}", file.id), |sources, resolved, observer| {
        observer.trace = Some(sources.trace(Some(file.id)));
        let rendered = chart::render(sources, resolved, &snapshot.options(target), observer);
        let trace = observer.trace.take().expect("a render hands its trace back");
        let mut flattener = Flattener::new(&trace.texts);
        let seen: Vec<Seen> = trace
            .sightings
            .iter()
            .filter_map(|sighting| keep(&mut flattener, sighting, file.id))
            .collect();
        Sightings {
            ran: !seen.is_empty()
                || rendered.outputs.iter().any(|output| output.template == file.id),
            is_whole: rendered.is_whole,
            seen,
        }
    })
}

fn keep(
    flattener: &mut Flattener,
    Sighting { span, value, frame }: &Sighting,
    file: FileId,
) -> Option<Seen> {
    let span = Some(flattener.locate(*span, frame.as_ref())).filter(|span| span.file == file)?;
    let path = value.cause.as_ref().and_then(Cause::path);
    let frames = || frame.iter().flat_map(Frame::outwards);
    let is_call = |frame: &&Frame| matches!(frame.scope(), Scope::Call { .. } | Scope::Tpl { .. });
    let turn = frames().take_while(|frame| !is_call(frame)).find_map(|frame| match frame.scope() {
        Scope::Turn { step, .. } => Some(step.clone()),
        _ => None,
    });
    let built = value.as_map().filter(|_| path.is_none()).map(|map| map.entries());
    let entries = built
        .iter()
        .flat_map(|entries| entries.iter())
        .filter_map(|(key, entry)| Some((key.clone(), entry.cause.as_ref()?.path()?)));
    Some(Seen {
        span,
        shown: (path.is_none() && !value.is_nil()).then(|| describe(value)),
        entries: entries.collect(),
        path,
        cause: value.cause.clone(),
        caller: frames()
            .find(is_call)
            .map(|call| flattener.locate(call.scope().span(), call.outer())),
        turn,
    })
}

/// A context holds every file and value of the chart, so collections are not spelled out.
fn describe(value: &Value) -> String {
    match &value.data {
        Data::Map(map) if !map.is_empty() => {
            format!("a map of {}", show::list(map.entries().keys().map(|key| key.lossy()), 8))
        }
        Data::List(list) if list.items().iter().any(|item| item.as_map().is_some()) => {
            format!("a list of {}", list.len())
        }
        Data::Record(record) => {
            record.display().map_or(record.type_name().into(), |text| text.to_string())
        }
        _ => show::brief_value(value),
    }
}
