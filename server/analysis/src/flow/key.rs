//! Paths that are cheap to copy, hash and compare, which is most of what a walk does with them.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use values::{Step, ValuePath};

/// Only those from the same [`Keys`] can be compared.
#[derive(Clone, Debug, Default, Eq)]
pub struct Key(Arc<ValuePath>);

/// Makes each path once.
#[derive(Default)]
pub struct Keys {
    top: Key,
    children: RefCell<FxHashMap<(*const ValuePath, Step), Key>>,
}

impl Keys {
    pub fn of(&self, path: &[Step]) -> Key {
        path.iter().fold(self.top.clone(), |key, step| self.child(&key, step))
    }

    pub fn child(&self, key: &Key, step: &Step) -> Key {
        let mut children = self.children.borrow_mut();
        let child = children.entry((Arc::as_ptr(&key.0), step.clone()));
        child.or_insert_with(|| Key(Arc::new(key.child(step.clone())))).clone()
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Key) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Deref for Key {
    type Target = ValuePath;

    fn deref(&self) -> &ValuePath {
        &self.0
    }
}
