//! Sprig's merges, which change their first map and share what they take from the others, and the
//! deep copy that guards against both.

use values::{Data, List, Map, MapType, Problem, Result, Value};

use super::limits::Walk;
use crate::function::{Function, Rest, function};

pub const FUNCTIONS: &[Function] = &[
    function!("merge" => merge(destination, sources), "Fills the first map from the others, at every depth. Its own values win unless they are empty, as false and 0 are."),
    function!("mustMerge" => merge(destination, sources), "The same as `merge`."),
    function!("mergeOverwrite" => merge_overwrite(destination, sources), "Writes the other maps into the first, at every depth. The last value wins, even nil."),
    function!("mustMergeOverwrite" => merge_overwrite(destination, sources), "The same as `mergeOverwrite`."),
    function!("deepCopy" => deep_copy(value), "A copy that shares no map or list with the value."),
    function!("mustDeepCopy" => deep_copy(value), "The same as `deepCopy`."),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Winner {
    Destination,
    Source,
}

fn merge(destination: Map, Rest(sources): Rest<Map>) -> Result<Map> {
    merge_all(destination, &sources, Winner::Destination)
}

fn merge_overwrite(destination: Map, Rest(sources): Rest<Map>) -> Result<Map> {
    merge_all(destination, &sources, Winner::Source)
}

fn merge_all(mut destination: Map, sources: &[Map], winner: Winner) -> Result<Map> {
    if destination.is_nil() && !sources.iter().all(Map::is_nil) {
        destination = Map::default();
    }
    for source in sources {
        merge_into(&destination, source, winner, &mut Walk::default())?;
    }
    Ok(destination)
}

fn merge_into(destination: &Map, source: &Map, winner: Winner, walk: &mut Walk) -> Result<()> {
    if destination.is_same(source) || destination.is_nil() {
        return Ok(());
    }
    walk.enter(source.len(), |walk| {
        // The source may lie inside the destination, and change on the way.
        for (key, offered) in source.snapshot() {
            let replaces = match destination.get(&key) {
                _ if offered.is_nil() => winner == Winner::Source,
                None => true,
                Some(held) => match (held.underlying().as_map(), offered.underlying().as_map()) {
                    (Some(held), Some(offered)) => {
                        merge_into(held, offered, winner, walk)?;
                        held.is_empty()
                    }
                    _ => winner == Winner::Source || !held.is_true(),
                },
            };
            if replaces {
                check_element_type(destination, source)?;
                destination.insert(key, offered);
            }
        }
        Ok(())
    })
}

/// A map of strings or bytes takes entries only from another of its type.
fn check_element_type(destination: &Map, source: &Map) -> Result<()> {
    match (destination.go_type(), source.go_type()) {
        (into @ (MapType::Strings | MapType::Bytes), from) if into != from => {
            Err(format!("cannot merge a {} into a {}", from.name(), into.name()).into())
        }
        _ => Ok(()),
    }
}

fn deep_copy(value: &Value) -> Result<Value> {
    if value.is_nil() {
        let problem = Problem::new("there is no value to copy");
        return Err(problem.help("set the value, or add `| default dict`"));
    }
    copy(value, &mut Walk::default())
}

fn copy(value: &Value, walk: &mut Walk) -> Result<Value> {
    let data = match &value.data {
        Data::Map(map) if !map.is_nil() => Data::Map(copy_map(map, walk)?),
        Data::List(list) if !list.is_nil() => Data::List(copy_list(list, walk)?),
        unchangeable => unchangeable.clone(),
    };
    Ok(Value { data, cause: value.cause.clone() })
}

fn copy_map(map: &Map, walk: &mut Walk) -> Result<Map> {
    if let Some(copied) = map.copy_if_untouched() {
        return Ok(copied);
    }
    walk.enter(map.len(), |walk| {
        let entries = map.entries();
        let copies = entries.iter().map(|(key, value)| Ok((key.clone(), copy(value, walk)?)));
        Ok(Map::of(map.go_type(), copies.collect::<Result<Vec<_>>>()?))
    })
}

fn copy_list(list: &List, walk: &mut Walk) -> Result<List> {
    if let Some(copied) = list.copy_if_untouched() {
        return Ok(copied);
    }
    walk.enter(list.len(), |walk| {
        let copies = list.items().iter().map(|item| copy(item, walk)).collect::<Result<_>>()?;
        Ok(List::new(list.go_type(), copies))
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn empty_values_lose_and_nil_wins_only_by_overwriting() {
        check(
            r#"{{ merge (dict "a" false "b" 1) (dict "a" true "b" 2 "c" nil) }}"#,
            "map[a:true b:1]",
        );
        check(
            r#"{{ mergeOverwrite (dict "a" 1 "b" (dict "x" 1)) (dict "a" nil "b" dict) }}"#,
            "map[a:<nil> b:map[x:1]]",
        );
    }

    #[test]
    fn nested_maps_are_shared_unless_copied() {
        check(
            r#"{{ $a := dict "m" (dict "x" 1) }}{{ $_ := merge dict $a (dict "m" (dict "y" 2)) }}{{ $a }}"#,
            "map[m:map[x:1 y:2]]",
        );
        check(
            r#"{{ $a := dict "m" (dict "x" 1) }}{{ $_ := set (deepCopy $a).m "y" 2 }}{{ $a }}"#,
            "map[m:map[x:1]]",
        );
    }

    #[test]
    fn a_map_may_meet_itself() {
        check(
            r#"{{ $a := dict "m" (dict "m" (dict "x" 1)) }}{{ merge $a $a $a.m }}"#,
            "map[m:map[m:map[x:1] x:1]]",
        );
        check_fails(
            r#"{{ $m := dict }}{{ set $m "m" $m | deepCopy }}"#,
            "nested more than the limit",
        );
    }
}
