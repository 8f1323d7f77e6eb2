//! Functions that build, read and change maps. Go lists keys in random order; we sort them.

use values::{Cause, List, ListType, Map, MapType, Problem, Result, Text, Value};

use super::tracing::{Sourced, chosen, keyed, storing};
use crate::function::{Function, Rest, function};
use crate::functions::element;
use crate::print::to_string;

pub const FUNCTIONS: &[Function] = &[
    function!("dict" => dict(keys_and_values), "A map from keys and values in turn."),
    function!("get" => get(map, key), "The value at the key, or the empty string."),
    function!("hasKey" => has_key(map, key), "Whether the map has the key, even if it holds nil."),
    function!("dig" => dig(keys_fallback_and_map), "Reads through nested maps: `dig \"a\" \"b\" fallback map`. It refuses `.Values` itself."),
    function!("set" => set(map, key, value), "Puts the value into the map itself, and gives the map."),
    function!("unset" => unset(map, key), "Removes the key from the map itself, and gives the map."),
    function!("keys" => keys(maps), "The keys of the maps. Helm's order is random, so add `sortAlpha`."),
    function!("values" => values(map), "The values of the map. Helm's order is random."),
    function!("pluck" => pluck(key, maps), "The value at the key in each map that has it."),
    function!("pick" => pick(map, keys), "A new map with only these keys."),
    function!("omit" => omit(map, keys), "A new map without these keys."),
];

fn dict(keys_and_values: &[Value]) -> Result<Map> {
    let (map, store) = (Map::default(), storing(keys_and_values));
    for pair in keys_and_values.chunks(2) {
        let value = pair.get(1).map_or_else(|| Text::EMPTY.into(), &store);
        map.insert(to_string(&pair[0])?, keyed(&pair[0], value));
    }
    Ok(map)
}

fn get(Sourced(map, holder): Sourced<Map>, key: &Text) -> Value {
    map.get(key)
        .unwrap_or_else(|| Value::from(Text::EMPTY).caused_by(element(holder, &map, key).cause))
}

fn has_key(Sourced(map, holder): Sourced<Map>, key: &Text) -> Value {
    // The answer rests on one key, not on the whole map.
    let cause =
        holder.cause.as_ref().and_then(|_| Cause::derived(element(holder, &map, key).cause));
    Value::from(map.get(key).is_some()).caused_by(cause)
}

fn dig(arguments: &[Value]) -> Result<Value> {
    let [keys @ .., fallback, root] = arguments else { return Err(too_few_to_dig()) };
    if keys.is_empty() {
        return Err(too_few_to_dig());
    }
    if let Some(key) = keys.iter().find(|key| key.as_text().is_none()) {
        return Err(format!("a key must be a string, not {}", key.type_name()).into());
    }
    let mut holder = root.clone();
    for key in keys.iter().filter_map(Value::as_text) {
        let map = match holder.as_map() {
            Some(map) if map.go_type() == MapType::Any => map,
            _ => return Err(cannot_dig(&holder, key)),
        };
        match map.get(key) {
            Some(inner) => holder = inner,
            None => return Ok(chosen(fallback, [&element(&holder, map, key)])),
        }
    }
    Ok(holder)
}

fn too_few_to_dig() -> Problem {
    Problem::new("takes at least one key, then a fallback and a map")
}

fn cannot_dig(holder: &Value, key: &Text) -> Problem {
    let found = if holder.is_nil() { "no value" } else { holder.type_name() };
    let problem = Problem::new(format!("expected a plain map to read `{key}` from, got {found}"));
    match holder.as_map().map(Map::go_type) {
        Some(MapType::Values(_)) => problem.help("pass `.Values.AsMap` in place of `.Values`"),
        _ => problem,
    }
}

fn set(
    Sourced(map, holder): Sourced<Map>,
    Sourced(key, name): Sourced<&Text>,
    value: &Value,
) -> Result<Value> {
    if map.is_nil() {
        let problem = Problem::new(format!("cannot add `{key}` to a nil map"));
        return Err(problem.help("set the map, or add `| default dict`"));
    }
    map.insert(key.clone(), keyed(name, storing([holder])(value)));
    Ok(Value::from(map).caused_by(holder.cause.clone()))
}

fn unset(Sourced(map, holder): Sourced<Map>, key: &Text) -> Value {
    map.remove(key);
    Value::from(map).caused_by(holder.cause.clone())
}

fn keys(Rest(maps): Rest<Map>) -> List {
    let mut keys = Vec::new();
    for map in maps {
        keys.extend(map.entries().iter().map(|(key, value)| {
            Value::from(key.clone()).caused_by(value.cause.as_ref().map(Cause::key))
        }));
    }
    List::new(ListType::Strings, keys)
}

fn values(map: Map) -> List {
    map.entries().values().cloned().collect()
}

fn pluck(key: &Text, Rest(maps): Rest<Map>) -> List {
    maps.iter().filter_map(|map| map.get(key)).collect()
}

fn pick(map: Map, Rest(keys): Rest<&Text>) -> Map {
    keys.into_iter().filter_map(|key| Some((key.clone(), map.get(key)?))).collect()
}

fn omit(map: Map, Rest(keys): Rest<&Text>) -> Map {
    let entries = map.entries();
    let kept = entries.iter().filter(|(key, _)| !keys.contains(key));
    kept.map(|(key, value)| (key.clone(), value.clone())).collect()
}

#[cfg(test)]
mod tests {
    use crate::testing::{check, check_fails};

    #[test]
    fn set_changes_the_map_and_omit_does_not() {
        check(
            r#"{{ $m := dict "a" 1 2 }}{{ $_ := set $m "b" 3 }}{{ omit $m "a" }} {{ $m }}"#,
            "map[2: b:3] map[2: a:1 b:3]",
        );
        check_fails(r#"{{ set nil "a" 1 }}"#, "nil map");
    }

    #[test]
    fn a_null_is_still_a_key() {
        check(
            r#"{{ $m := dict "a" nil }}{{ hasKey $m "a" }} {{ dig "a" 1 $m | typeOf }} {{ dig "b" "c" 1 $m }}"#,
            "true <nil> 1",
        );
        check_fails(r#"{{ dig "a" "b" 1 (dict "a" nil) }}"#, "got no value");
    }
}
