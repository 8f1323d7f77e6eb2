//! Frees maps that hold themselves, as after `set . "root" .`, which reference counts never would.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::map::WeakMap;
use crate::{Data, Map, Text, Value};

thread_local! {
    static CHANGED: RefCell<Option<Vec<WeakMap>>> = const { RefCell::new(None) };
}

/// The maps that were given a collection, of which every cycle has one. Dropping it cuts the cycles.
#[derive(Default)]
pub struct Cycles(Vec<WeakMap>);

impl Cycles {
    /// Runs `work`, and notes the maps that it changes.
    pub fn watching<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let outer = CHANGED.replace(Some(std::mem::take(&mut self.0)));
        let result = work();
        self.0 = CHANGED.replace(outer).unwrap_or_default();
        result
    }
}

impl Drop for Cycles {
    fn drop(&mut self) {
        let mut walk = Walk::default();
        for map in self.0.iter().filter_map(WeakMap::upgrade) {
            walk.cut_in(&map);
        }
    }
}

/// Gives false if nothing is watching.
pub(crate) fn note(map: &Map) -> bool {
    CHANGED.with_borrow_mut(|changed| {
        let Some(changed) = changed else { return false };
        if changed.len() == changed.capacity() {
            changed.retain(WeakMap::is_alive);
            changed.reserve(changed.len());
        }
        changed.push(map.downgrade());
        true
    })
}

/// By address, whether a collection leads back to a map that is being walked.
#[derive(Default)]
struct Walk(FxHashMap<*const (), bool>);

impl Walk {
    /// Gives true for a map that is being walked. Any other has no cycle left afterwards.
    fn cut_in(&mut self, map: &Map) -> bool {
        if map.untouched().is_some() {
            return false;
        }
        self.once(map.address(), |walk| {
            let entries = map.entries();
            let closing = entries.iter().filter(|(_, value)| walk.leads_back(value));
            let keys: Vec<Text> = closing.map(|(key, _)| key.clone()).collect();
            drop(entries);
            // A hover may still show the map.
            keys.into_iter().for_each(|key| map.insert(key, "(a map that holds itself)".into()));
            false
        })
    }

    fn leads_back(&mut self, value: &Value) -> bool {
        match &value.data {
            Data::Map(map) => self.cut_in(map),
            Data::List(list) if !list.is_untouched() => {
                self.once(list.address(), |walk| list.items().iter().any(|it| walk.leads_back(it)))
            }
            Data::Record(record) => record.fields().iter().any(|it| self.leads_back(&it.value)),
            _ => false,
        }
    }

    fn once(&mut self, address: *const (), visit: impl FnOnce(&mut Walk) -> bool) -> bool {
        if let Some(&known) = self.0.get(&address) {
            return known;
        }
        self.0.insert(address, true);
        let leads_back = crate::deeper(|| visit(self));
        self.0.insert(address, leads_back);
        leads_back
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{List, MapType};

    #[test]
    fn a_map_that_holds_itself_is_freed() {
        let wrappers: [fn(Map) -> Value; 4] = [
            Value::from,
            |map| map.as_type(MapType::Strings).into(),
            |map| Map::from_iter([("inner", map.into())]).into(),
            |map| List::from_iter([Value::from(map)]).into(),
        ];
        for wrap in wrappers {
            let (mut cycles, map) = (Cycles::default(), Map::default());
            cycles.watching(|| map.insert("self", wrap(map.clone())));
            let weak = map.downgrade();
            drop(map);
            assert!(weak.is_alive());
            drop(cycles);
            assert!(!weak.is_alive());
        }
    }

    #[test]
    fn a_map_that_is_only_shared_stays_whole() {
        let (mut cycles, map, shared) = (Cycles::default(), Map::default(), Map::default());
        cycles.watching(|| ["a", "b"].map(|key| map.insert(key, shared.clone().into())));
        drop(cycles);
        assert!(map.entries().values().all(|it| it.as_map().is_some_and(|it| it.is_same(&shared))));
    }
}
