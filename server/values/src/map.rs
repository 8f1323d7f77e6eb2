//! Go's maps: shared by reference, so `set` and `merge` are visible to every holder.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::{Rc, Weak};

use crate::access::{Aspect, Site};
use crate::{Cause, Data, Dialect, Step, Table, Text, Value, cycles};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapType {
    Any,
    Strings,
    /// `map[string][]byte`.
    Bytes,
    /// Helm's own name for `map[string]interface {}`. It has methods, and fails type assertions.
    Values(&'static Dialect),
}

impl MapType {
    pub fn name(self) -> &'static str {
        match self {
            MapType::Any => "map[string]interface {}",
            MapType::Strings => "map[string]string",
            MapType::Bytes => "map[string][]uint8",
            MapType::Values(dialect) => dialect.values_type,
        }
    }
}

#[derive(Clone)]
pub struct Map(Rc<Handle>);

pub(crate) struct WeakMap(Weak<Handle>);

impl WeakMap {
    pub fn upgrade(&self) -> Option<Map> {
        self.0.upgrade().map(Map)
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

/// One view of the entries; a conversion between map types gives another view of the same ones.
struct Handle {
    go_type: MapType,
    storage: Storage,
    site: Site,
    may_hold_itself: Cell<bool>,
}

enum Storage {
    Nil(RefCell<Entries>),
    Own(RefCell<Entries>),
    Thawing { table: Table, cause: Option<Cause>, entries: OnceCell<RefCell<Entries>> },
    View(Map),
}

type Entries = BTreeMap<Text, Value>;

/// A loop can nest maps millions deep, which a plain recursive drop would not survive.
impl Drop for Handle {
    fn drop(&mut self) {
        let storage = std::mem::replace(&mut self.storage, Storage::Nil(RefCell::default()));
        crate::deeper(|| drop(storage));
    }
}

impl Map {
    pub fn new(go_type: MapType) -> Map {
        Map::with(go_type, Storage::Own(RefCell::default()), Site::here())
    }

    /// A nil map reads as empty, but JSON writes it as `null` and Go refuses to add to it.
    pub fn nil(go_type: MapType) -> Map {
        Map::with(go_type, Storage::Nil(RefCell::default()), Site::here())
    }

    pub fn of<K: Into<Text>>(
        go_type: MapType,
        entries: impl IntoIterator<Item = (K, Value)>,
    ) -> Map {
        let entries = entries.into_iter().map(|(key, value)| (key.into(), value));
        Map::with(go_type, Storage::Own(RefCell::new(entries.collect())), Site::here())
    }

    pub(crate) fn thaw(table: Table, cause: Option<Cause>, site: Site) -> Map {
        Map::with(MapType::Any, Storage::Thawing { table, cause, entries: OnceCell::new() }, site)
    }

    fn with(go_type: MapType, storage: Storage, site: Site) -> Map {
        Map(Rc::new(Handle { go_type, storage, site, may_hold_itself: Cell::new(false) }))
    }

    /// The same map under another Go type.
    pub fn as_type(&self, go_type: MapType) -> Map {
        if go_type == self.go_type() {
            return self.clone();
        }
        Map::with(go_type, Storage::View(self.owner().clone()), self.0.site)
    }

    pub fn go_type(&self) -> MapType {
        self.0.go_type
    }

    pub fn is_nil(&self) -> bool {
        matches!(self.owner().0.storage, Storage::Nil(_))
    }

    /// Whether a change to one map is a change to the other.
    pub fn is_same(&self, other: &Map) -> bool {
        Rc::ptr_eq(&self.owner().0, &other.owner().0)
    }

    /// Whether nothing else holds it, as is so for one that was just made.
    pub fn is_unshared(&self) -> bool {
        Rc::strong_count(&self.owner().0) == 1
    }

    pub fn len(&self) -> usize {
        self.0.site.read(Aspect::Length);
        self.untouched()
            .map_or_else(|| self.cell().borrow().len(), |(table, _)| table.entries().len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.0.site.read(Aspect::Entry(key.as_ref()));
        self.cell().borrow().get(key.as_ref()).cloned()
    }

    /// The entries in key order. Let go of them before changing any map that may be this one.
    #[inline]
    pub fn entries(&self) -> Ref<'_, BTreeMap<Text, Value>> {
        self.0.site.read(Aspect::Entries);
        self.cell().borrow()
    }

    /// The entries as they are now, for loops that may change the map.
    pub fn snapshot(&self) -> Vec<(Text, Value)> {
        self.entries().iter().map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    /// Does nothing to a nil map; callers for whom that is an error ask [`Map::is_nil`] first.
    pub fn insert(&self, key: impl Into<Text>, value: Value) {
        if self.is_nil() {
            return;
        }
        let is_collection = matches!(value.data, Data::Map(_) | Data::List(_) | Data::Record(_));
        if is_collection && !self.owner().0.may_hold_itself.get() {
            self.owner().0.may_hold_itself.set(cycles::note(self));
        }
        let key = key.into();
        self.0.site.write(&key);
        self.cell().borrow_mut().insert(key, value);
    }

    pub fn remove(&self, key: impl AsRef<[u8]>) -> Option<Value> {
        self.0.site.write(key.as_ref());
        self.cell().borrow_mut().remove(key.as_ref())
    }

    /// An independent deep copy at no cost, which exists while no entry has been read.
    pub fn copy_if_untouched(&self) -> Option<Map> {
        let (table, cause) = self.untouched()?;
        Some(
            Map::thaw(table.clone(), cause.clone(), self.0.site.of_a_copy())
                .as_type(self.go_type()),
        )
    }

    pub(crate) fn downgrade(&self) -> WeakMap {
        WeakMap(Rc::downgrade(&self.owner().0))
    }

    pub(crate) fn address(&self) -> *const () {
        Rc::as_ptr(&self.owner().0).cast()
    }

    pub(crate) fn untouched(&self) -> Option<(&Table, &Option<Cause>)> {
        match &self.owner().0.storage {
            Storage::Thawing { table, cause, entries } if entries.get().is_none() => {
                Some((table, cause))
            }
            _ => None,
        }
    }

    fn owner(&self) -> &Map {
        if let Storage::View(owner) = &self.0.storage { owner } else { self }
    }

    #[inline]
    fn cell(&self) -> &RefCell<Entries> {
        match &self.0.storage {
            Storage::Nil(entries) | Storage::Own(entries) => entries,
            Storage::View(owner) => owner.cell(),
            Storage::Thawing { table, cause, entries } => entries.get_or_init(|| {
                let thawed = table.entries().iter().map(|(key, node)| {
                    let cause =
                        cause.as_ref().map(|map| map.child(Step::Key(key.clone()), Some(node)));
                    (
                        key.clone(),
                        Value::thaw_at(node, cause, || self.0.site.below_key(key.as_bytes())),
                    )
                });
                RefCell::new(thawed.collect())
            }),
        }
    }
}

impl Default for Map {
    fn default() -> Map {
        Map::new(MapType::Any)
    }
}

impl<K: Into<Text>> FromIterator<(K, Value)> for Map {
    fn from_iter<I: IntoIterator<Item = (K, Value)>>(entries: I) -> Map {
        Map::of(MapType::Any, entries)
    }
}

impl fmt::Debug for Map {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Only the keys, since a map can hold itself.
        f.debug_set().entries(self.entries().keys()).finish()
    }
}
