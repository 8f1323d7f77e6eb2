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

/// `value` as a map holds it under `key`.
#[inline]
pub fn keyed(key: &Value, value: Value) -> Value {
    let Some(key) = key.cause.clone() else { return value };
    Value { data: value.data, cause: Some(Cause::new(Link::Entry { key, value: value.cause })) }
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

#[cfg(test)]
mod tests {
    use values::{Dialect, Map, Node, Origin, Step};

    use super::*;
    use crate::function::{Arguments, Body};
    use crate::{Chance, Runtime};

    /// `value`, as if a layer held it at `key`.
    fn layered(key: &str, value: impl Into<Value>) -> Value {
        let root = Cause::root(&Node::empty_map(Origin::NONE));
        value.into().caused_by(Some(root.child(Step::Key(key.into()), None)))
    }

    fn call(name: &str, arguments: &[Value]) -> Value {
        let function = crate::functions::find(name.as_bytes()).unwrap();
        let Body::Plain(body) = function.body else { panic!("`{name}` is not a plain function") };
        let runtime = Runtime::new(Dialect::HELM_4, Chance::Stable);
        body(&mut Arguments::new(arguments, &runtime)).unwrap()
    }

    /// A piece reads `range=cause`, with `@offset` if it is a copy.
    fn describe(cause: &Cause) -> String {
        let all = |causes: &[Cause]| causes.iter().map(describe).collect::<Vec<_>>().join(" ");
        let piece = |piece: &Piece| {
            let offset = piece.offset.map(|offset| format!("@{offset}")).unwrap_or_default();
            format!("{:?}={}{offset}", piece.range, describe(&piece.cause))
        };
        match cause.link() {
            Link::Pieces(pieces) => pieces.iter().map(piece).collect::<Vec<_>>().join(" "),
            Link::Derived(causes) => format!("from({})", all(causes)),
            Link::Chosen { value, conditions } => {
                format!("{} because {}", all(value.as_slice()), all(conditions))
            }
            _ => cause.path().unwrap().to_string(),
        }
    }

    #[track_caller]
    fn check_cause(value: Value, expected: &str) {
        assert_eq!(value.cause.as_ref().map(describe).as_deref(), Some(expected));
    }

    #[test]
    fn copied_text_knows_where_it_was() {
        check_cause(call("nindent", &[2_isize.into(), layered("a", "x\ny")]), "3..5=a@0 7..8=a@2");
        check_cause(call("trim", &[layered("a", " xy ")]), "0..2=a@1");
        check_cause(call("trunc", &[63_isize.into(), layered("a", "xy")]), "a");
        check_cause(call("quote", &[layered("a", "x"), layered("b", "\n")]), "1..2=a@0 4..8=b");
        let arguments = ["%s:%03d".into(), layered("a", "x"), layered("b", 7_isize)];
        check_cause(call("printf", &arguments), "0..1=a@0 2..5=b");
    }

    #[test]
    fn a_picked_value_knows_what_decided() {
        check_cause(call("default", &[layered("a", "x"), layered("b", "")]), "a because b");
        check_cause(call("default", &[layered("a", "x"), layered("b", "y")]), "b");
        let arguments = [layered("a", "x"), layered("b", "y"), layered("c", false)];
        check_cause(call("ternary", &arguments), "b because c");
    }

    #[test]
    fn an_absent_key_keeps_its_path() {
        let map = layered("a", Map::default());
        check_cause(call("get", &[map.clone(), "b".into()]), "a.b");
        check_cause(call("hasKey", &[map.clone(), "b".into()]), "from(a.b)");
        check_cause(call("dig", &["b".into(), layered("c", "x"), map]), "c because a.b");
    }

    #[test]
    fn elements_keep_their_own_causes() {
        let map = call("dict", &["x".into(), layered("a", "1"), "y".into(), "literal".into()]);
        let merged = call("merge", &[Map::default().into(), call("deepCopy", &[map])]);
        check_cause(call("get", &[merged.clone(), "x".into()]), "a");
        check_cause(call("get", &[merged, "y".into()]), "from()");

        let list = call("append", &[call("list", &["literal".into()]), layered("a", "1")]);
        check_cause(call("first", std::slice::from_ref(&list)), "from()");
        check_cause(call("last", &[list]), "a");
    }
}
