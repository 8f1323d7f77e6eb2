//! What the evaluator saw in one template file, kept as plain data.

use std::sync::Arc;

use chart::{File, Target};
use template::Trace;
use values::{Cause, Data, Result, Span, ValuePath};

use crate::{Snapshot, show};

pub struct Sightings {
    pub seen: Vec<Seen>,
    /// Whether any part of the file ran.
    pub ran: bool,
}

pub struct Seen {
    pub span: Span,
    /// The key, if the value is one from the layers.
    pub path: Option<ValuePath>,
    /// A short form of any other value; `None` if there was none.
    pub shown: Option<String>,
}

pub fn sightings(snapshot: &Snapshot, target: &Target, file: &File) -> Result<Arc<Sightings>> {
    snapshot.per_target(target, &format!("{:?}", file.id), |sources, resolved, observer| {
        observer.trace = Some(Trace {
            watch: Some(Span::new(file.id, 0..u32::MAX as usize)),
            ..Trace::default()
        });
        let rendered = chart::render(sources, resolved, &snapshot.options(target), observer);
        let keep = |sighting: template::Sighting| {
            let path = sighting.value.cause.as_ref().and_then(Cause::path);
            let shown =
                (path.is_none() && !sighting.value.is_nil()).then(|| match &sighting.value.data {
                    // A context holds every file and value of the chart, which would take long to spell out.
                    Data::Map(map) => format!(
                        "a map of {}",
                        show::list(map.entries().keys().map(|key| key.lossy()), 8)
                    ),
                    Data::List(list) if list.items().iter().any(|item| item.as_map().is_some()) => {
                        format!("a list of {}", list.len())
                    }
                    Data::Record(record) => {
                        record.display().map_or(record.type_name().into(), |text| text.to_string())
                    }
                    _ => show::brief_value(&sighting.value),
                });
            Seen { span: sighting.span, path, shown }
        };
        let seen: Vec<Seen> =
            observer.trace.take().into_iter().flat_map(|trace| trace.sightings).map(keep).collect();
        Sightings {
            ran: !seen.is_empty()
                || rendered.outputs.iter().any(|output| output.template == file.id),
            seen,
        }
    })
}
