//! What the evaluator saw in one file, kept as plain data.

use std::sync::Arc;

use chart::{File, Target};
use template::Sighting;
use template::source_map::Flattener;
use values::cause::{Frame, Scope};
use values::{Cause, Data, FileId, Result, Span, Step, Text, Value, ValuePath};

use crate::{Snapshot, show};

pub struct Sightings {
    /// In the order of the text, and at one place in the order of the render.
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
    /// It is what a call rendered, which is then shown in full.
    pub is_result: bool,
    pub cause: Option<Cause>,
    /// The innermost call that led here from another file or define.
    pub caller: Option<Span>,
    /// The turn of the innermost loop since that call.
    pub turn: Option<Step>,
}

impl Seen {
    pub fn covers(&self, span: Span) -> bool {
        self.span == span
            || (self.is_result && self.span.start <= span.start && span.end <= self.span.end)
    }
}

impl Sightings {
    pub fn at(&self, span: Span) -> impl Iterator<Item = &Seen> {
        self.seen[self.seen.partition_point(|seen| seen.span < span)..]
            .iter()
            .take_while(move |seen| seen.span == span)
    }
}

pub fn sightings(snapshot: &Snapshot, target: &Target, file: &File) -> Result<Arc<Sightings>> {
    snapshot.per_target(target, &format!("{:?}", file.id), |snapshot, resolved, observer| {
        observer.trace = Some(snapshot.sources.trace(Some(file.id)));
        let rendered = snapshot.run(resolved, observer);
        let trace = observer.trace.take().expect("a render hands its trace back");
        let mut flattener = Flattener::new(&trace.texts);
        let mut seen: Vec<Seen> = trace
            .sightings
            .iter()
            .filter_map(|sighting| keep(&mut flattener, sighting, file.id))
            .collect();
        seen.sort_by_key(|seen| seen.span);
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
    Sighting { span, is_result, value, frame }: &Sighting,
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
    Some(Seen {
        span,
        shown: (path.is_none() && !value.is_nil()).then(|| {
            value.as_text().filter(|_| *is_result).map_or_else(|| describe(value), Text::to_string)
        }),
        is_result: *is_result,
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
