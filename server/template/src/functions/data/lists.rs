//! Functions that build lists and take them apart. None changes the list it is given.

use values::{Data, List, ListType, Problem, Result, Value};

use super::conversions::to_int;
use super::limits::check_count;
use super::tracing::storing;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("list" => list(elements), "A list of the arguments."),
    function!("tuple" => list(elements), "An older name for `list`."),
    function!("first" => first(list), "The first element, or nil."),
    function!("mustFirst" => first(list), "The same as `first`."),
    function!("last" => last(list), "The last element, or nil."),
    function!("mustLast" => last(list), "The same as `last`."),
    function!("rest" => rest(list), "All elements but the first."),
    function!("mustRest" => rest(list), "The same as `rest`."),
    function!("initial" => initial(list), "All elements but the last."),
    function!("mustInitial" => initial(list), "The same as `initial`."),
    function!("append" => append(list, element), "A new list with the element at its end."),
    function!("mustAppend" => append(list, element), "The same as `append`."),
    function!("push" => append(list, element), "An older name for `append`."),
    function!("mustPush" => append(list, element), "An older name for `mustAppend`."),
    function!("prepend" => prepend(list, element), "A new list with the element at its start."),
    function!("mustPrepend" => prepend(list, element), "The same as `prepend`."),
    function!("concat" => concat(lists), "The elements of all the lists, in one."),
    function!("reverse" => reverse(list), "The elements in the opposite order."),
    function!("mustReverse" => reverse(list), "The same as `reverse`."),
    function!("compact" => compact(list), "The list without its empty elements."),
    function!("mustCompact" => compact(list), "The same as `compact`."),
    function!("slice" => slice(list, bounds), "The elements from a start up to an end, both optional. It refuses strings."),
    function!("mustSlice" => slice(list, bounds), "The same as `slice`."),
    function!("chunk" => chunk(size, list), "The elements in lists of that size; the last may be shorter."),
    function!("mustChunk" => chunk(size, list), "The same as `chunk`."),
];

/// The elements of a slice of any type, as Go's reflection reads them.
pub fn as_slice(value: &Value) -> Option<List> {
    match &value.underlying().data {
        Data::List(list) => Some(list.clone()),
        Data::Bytes(bytes) => Some(bytes.iter().copied().map(Value::from).collect()),
        _ => None,
    }
}

pub fn to_slice(value: &Value) -> Result<List> {
    as_slice(value).ok_or_else(|| match value.is_nil() {
        true => Problem::new("expected a list, got no value")
            .help("set the value, or add `| default list`"),
        false => Problem::new(format!("expected a list, got {}", value.type_name())),
    })
}

fn list(elements: &[Value]) -> List {
    elements.iter().map(storing(elements)).collect()
}

fn first(list: &Value) -> Result<Value> {
    Ok(to_slice(list)?.get(0).unwrap_or(Value::NIL))
}

fn last(list: &Value) -> Result<Value> {
    Ok(to_slice(list)?.items().last().cloned().unwrap_or(Value::NIL))
}

fn rest(list: &Value) -> Result<List> {
    Ok(others(to_slice(list)?.items().split_first()))
}

fn initial(list: &Value) -> Result<List> {
    Ok(others(to_slice(list)?.items().split_last()))
}

fn others(split: Option<(&Value, &[Value])>) -> List {
    split.map_or_else(|| List::nil(ListType::Any), |(_, others)| copy_of(others))
}

fn copy_of(items: &[Value]) -> List {
    List::new(ListType::Any, items.to_vec())
}

fn append(list: &Value, element: &Value) -> Result<List> {
    concat(&[list.clone(), only(element)])
}

fn prepend(list: &Value, element: &Value) -> Result<List> {
    concat(&[only(element), list.clone()])
}

fn only(element: &Value) -> Value {
    Value::from(copy_of(std::slice::from_ref(element))).caused_by(element.cause.clone())
}

fn concat(lists: &[Value]) -> Result<List> {
    let (mut all, store) = (Vec::new(), storing(lists));
    for holder in lists {
        let list = to_slice(holder)?;
        check_count(all.len() + list.len())?;
        all.extend(list.items().iter().map(|item| match (&item.cause, &holder.cause) {
            // An element of a computed list has that list's cause, and takes it along.
            (None, Some(_)) => store(item).caused_by(holder.cause.clone()),
            _ => store(item),
        }));
    }
    Ok(if all.is_empty() { List::nil(ListType::Any) } else { List::new(ListType::Any, all) })
}

fn reverse(list: &Value) -> Result<List> {
    Ok(to_slice(list)?.items().iter().rev().cloned().collect())
}

fn compact(list: &Value) -> Result<List> {
    Ok(to_slice(list)?.items().iter().filter(|item| item.is_true()).cloned().collect())
}

fn slice(value: &Value, bounds: &[Value]) -> Result<Value> {
    let list = to_slice(value)?;
    let length = list.len() as isize;
    if length == 0 {
        return Ok(Value::NIL);
    }
    let (start, end) = (bounds.first().map_or(0, to_int), bounds.get(1).map_or(length, to_int));
    if start < 0 || !(start..=length).contains(&end) {
        return Err(format!("{start} to {end} is no range in a list of length {length}").into());
    }
    let range = start as usize..end as usize;
    Ok(match &value.data {
        Data::Bytes(bytes) => Data::Bytes(bytes[range].into()).into(),
        Data::List(_) => List::new(list.go_type(), list.items()[range].to_vec()).into(),
        _ => List::new(ListType::Other(value.type_name()), list.items()[range].to_vec()).into(),
    })
}

fn chunk(size: isize, list: &Value) -> Result<List> {
    let whole = to_slice(list)?;
    let chunks = match size {
        1.. => whole.items().chunks(size as usize).map(|chunk| copy_of(chunk).into()).collect(),
        // Sprig's arithmetic happens to get through with these negative sizes.
        ..=-2 if whole.len() == 1 => vec![copy_of(&whole.items()).into()],
        ..=-1 if (2..=size.unsigned_abs() + 1).contains(&whole.len()) => Vec::new(),
        _ => return Err(format!("the size must be at least 1, not {size}").into()),
    };
    Ok(List::new(ListType::Other("[][]interface {}"), chunks))
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn some_empty_lists_are_nil() {
        check(
            r#"{{ printf "%#v %#v" (concat list) (initial (list 1)) }}"#,
            "[]interface {}(nil) []interface {}{}",
        );
    }

    #[test]
    fn a_slice_keeps_its_type() {
        check(
            r#"{{ slice (until 4) 1 3 | printf "%#v" }} {{ slice list 5 | typeOf }}"#,
            "[]int{1, 2} <nil>",
        );
        check_fails(r#"{{ slice "abc" 1 }}"#, "expected a list, got string");
        check_fails("{{ slice (list 1) 2 }}", "no range");
    }

    #[test]
    fn chunks_need_a_size() {
        check(
            "{{ chunk 2 (until 3) }} {{ chunk -2 (list 1) }} {{ chunk -2 (list 1 2) }}",
            "[[0 1] [2]] [[1]] []",
        );
        check_fails("{{ chunk 0 (list 1) }}", "at least 1");
    }

    #[test]
    fn an_absent_value_is_stored_as_null() {
        check_fails("{{ range list nil }}{{ .a }}{{ end }}", "not set");
    }
}
