//! What lets a function say which part of its arguments a result comes from.

use std::ops::Range;

use values::cause::{Link, Piece};
use values::{Cause, Data, Value};

use crate::function::{Argument, Traced, Type};

/// A typed argument, and the value that it was read from.
pub struct Sourced<'a, A>(pub A, pub &'a Value);

impl<'a, A: Argument<'a>> Argument<'a> for Sourced<'a, A> {
    const TYPE: Type = A::TYPE;

    #[inline]
    fn accept(value: &'a Value) -> Option<Self> {
        Some(Sourced(A::accept(value)?, value))
    }
}

/// The bytes of `whole` in `range`. If that is all of them, nothing is copied.
pub fn excerpt(whole: Traced, range: Range<usize>) -> Value {
    if range.len() == whole.text.len() {
        return Value::from(whole.text.clone()).caused_by(whole.cause.cloned());
    }
    let cause = whole.cause.filter(|_| !range.is_empty()).map(|cause| {
        let offset = Some(range.start as u32);
        let piece = Piece { range: 0..range.len() as u32, cause: cause.clone(), offset };
        Cause::new(Link::Pieces(vec![piece]))
    });
    Value::from(&whole.text[range]).caused_by(cause)
}

/// `picked`, noting the values that decided for it.
pub fn chosen<'a>(picked: &Value, deciders: impl IntoIterator<Item = &'a Value>) -> Value {
    let conditions = deciders.into_iter().filter_map(|value| value.cause.clone()).collect();
    Value { data: picked.data.clone(), cause: Cause::chosen(picked.cause.clone(), conditions) }
}

/// Prepares values to be held by a list or map that is made from `sources`.
///
/// There, no value becomes a null. An element without a cause would take its holder's, and so be
/// blamed on its neighbours; it gets a cause that names nothing.
#[inline]
pub fn storing<'a>(sources: impl IntoIterator<Item = &'a Value>) -> impl Fn(&Value) -> Value {
    let is_traced = sources.into_iter().any(|source| source.cause.is_some());
    let nothing = is_traced.then(|| Cause::new(Link::Derived(Vec::new())));
    move |value| Value {
        data: if value.is_nil() { Data::Nil } else { value.data.clone() },
        cause: value.cause.as_ref().or(nothing.as_ref()).cloned(),
    }
}
