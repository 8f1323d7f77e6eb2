//! Renders that go on past a failure, so that one mistake hides no other. A file that fails is left
//! out, and an unset `required` value gets a stand-in. After a cancellation they are empty.

use std::sync::Arc;

use chart::render::{Observer, Rendered};
use chart::{Options, Resolved, Target};

use crate::Snapshot;
use crate::blame::{self, Traced};

pub fn rendered(snapshot: &Snapshot, target: &Target) -> Arc<Rendered> {
    let rendered = match snapshot.render(target) {
        Ok(rendered) if !rendered.is_whole && !rendered.is_spent => {
            snapshot.per_target(target, "keeps going", keep_going)
        }
        rendered => rendered,
    };
    rendered.unwrap_or_default()
}

pub fn traced(snapshot: &Snapshot, target: &Target) -> Arc<Traced> {
    let traced = match snapshot.render(target) {
        Ok(rendered) if rendered.is_spent => {
            let errors = rendered.errors.clone();
            Ok(Arc::new(Traced::new(Rendered { errors, is_spent: true, ..Rendered::default() })))
        }
        Ok(first) if !first.is_whole => {
            blame::traced_as(snapshot, target, true, |snapshot| rendered(snapshot, target))
        }
        _ => blame::traced(snapshot, target),
    };
    traced.unwrap_or_else(|_| Arc::new(Traced::new(Rendered::default())))
}

fn keep_going(snapshot: &Snapshot, resolved: &Arc<Resolved>, observer: &mut Observer) -> Rendered {
    let options = Options { keeps_going: true, ..snapshot.options(&resolved.target) };
    chart::render(&snapshot.sources, resolved, &options, observer)
}
