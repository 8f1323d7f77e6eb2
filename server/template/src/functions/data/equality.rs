//! Functions that compare whole values. Types count: the int 1 is not the float 1.

use std::rc::Rc;

use values::{Data, List, Record, Result, Value};

use super::limits::Walk;
use super::lists::to_slice;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("deepEqual" => deep_equal(left, right), "Whether two values have the same types and contents throughout."),
    function!("has" => has(element, list), "Whether the list holds the element, with the same type. Nil holds nothing."),
    function!("mustHas" => has(element, list), "The same as `has`."),
    function!("uniq" => unique(list), "The list without the elements that repeat an earlier one."),
    function!("mustUniq" => unique(list), "The same as `uniq`."),
    function!("without" => without(list, elements), "The list without these elements."),
    function!("mustWithout" => without(list, elements), "The same as `without`."),
];

fn deep_equal(left: &Value, right: &Value) -> Result<bool> {
    equal(left, right, &mut Walk::default())
}

fn has(element: &Value, list: &Value) -> Result<bool> {
    Ok(!list.is_nil() && holds(&to_slice(list)?.items(), element)?)
}

fn unique(list: &Value) -> Result<List> {
    keep(list, |kept, item| holds(kept, item).map(|repeated| !repeated))
}

fn without(list: &Value, unwanted: &[Value]) -> Result<List> {
    keep(list, |_, item| holds(unwanted, item).map(|listed| !listed))
}

/// The elements that `wanted` accepts, given those kept so far.
fn keep(list: &Value, wanted: impl Fn(&[Value], &Value) -> Result<bool>) -> Result<List> {
    let mut kept = Vec::new();
    for item in to_slice(list)?.items().iter() {
        if wanted(&kept, item)? {
            kept.push(item.clone());
        }
    }
    Ok(List::from_iter(kept))
}

fn holds(items: &[Value], wanted: &Value) -> Result<bool> {
    for item in items {
        if deep_equal(item, wanted)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// As in Go, a list or map equals itself unseen, even if it holds NaN.
fn equal(left: &Value, right: &Value, walk: &mut Walk) -> Result<bool> {
    values::work::spend(10 + left.as_text().map_or(0, |text| text.len() / 8))?;
    Ok(match (&left.data, &right.data) {
        (Data::Bool(left), Data::Bool(right)) => left == right,
        (Data::Int(left), Data::Int(right)) => left == right,
        (Data::Float(left), Data::Float(right)) => left == right,
        (Data::Str(left), Data::Str(right))
        | (Data::Number(left), Data::Number(right))
        | (Data::Bytes(left), Data::Bytes(right)) => left == right,
        (Data::List(left), Data::List(right)) => {
            let shape = |list: &List| (list.go_type(), list.is_nil(), list.len());
            shape(left) == shape(right) && {
                let (left, right) = (left.items(), right.items());
                std::ptr::eq(&*left, &*right) || all_equal(left.iter(), right.iter(), walk)?
            }
        }
        (Data::Map(left), Data::Map(right)) => {
            let shape = |map: &values::Map| (map.go_type(), map.is_nil(), map.len());
            shape(left) == shape(right)
                && (left.is_same(right) || {
                    let (left, right) = (left.entries(), right.entries());
                    left.keys().eq(right.keys()) && all_equal(left.values(), right.values(), walk)?
                })
        }
        (Data::Record(left), Data::Record(right)) => {
            Rc::ptr_eq(left, right) || records_equal(&**left, &**right, walk)?
        }
        _ => left.is_nil() && right.is_nil(),
    })
}

fn records_equal(left: &dyn Record, right: &dyn Record, walk: &mut Walk) -> Result<bool> {
    let contents = |record: &dyn Record| -> Vec<Value> {
        let fields = record.fields().iter().map(|field| field.value.clone());
        fields.chain(record.underlying()).chain(record.display().map(Value::from)).collect()
    };
    let (left_contents, right_contents) = (contents(left), contents(right));
    Ok(left.type_name() == right.type_name()
        && left_contents.len() == right_contents.len()
        && all_equal(left_contents.iter(), right_contents.iter(), walk)?)
}

fn all_equal<'a, I>(left: I, right: I, walk: &mut Walk) -> Result<bool>
where
    I: ExactSizeIterator<Item = &'a Value>,
{
    walk.enter(left.len(), |walk| {
        for (left, right) in left.zip(right) {
            if !equal(left, right, walk)? {
                return Ok(false);
            }
        }
        Ok(true)
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::check;

    #[test]
    fn types_count() {
        check(
            "{{ has 1 (list 1.0 (int64 1)) }} {{ has 1 nil }} {{ deepEqual list (rest list) }}",
            "false false false",
        );
        check(
            r#"{{ uniq (list 1 1.0 1 dict dict) }} {{ without (list 1 nil "1") nil 1 }}"#,
            "[1 1 map[]] [1]",
        );
    }

    #[test]
    fn a_map_that_holds_itself_equals_itself() {
        check(r#"{{ $m := dict }}{{ $_ := set $m "m" $m }}{{ deepEqual $m $m }}"#, "true");
    }
}
