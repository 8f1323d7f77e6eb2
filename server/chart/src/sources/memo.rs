//! Results that last for as long as everything they read stays the same.

use std::any::{Any, TypeId};
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Question, Sources, lock};

/// The questions that a result asked, and the results that it used.
#[derive(Default)]
pub struct Footprint {
    pub questions: Vec<Question>,
    used: Vec<Arc<Footprint>>,
}

#[derive(Clone)]
struct Memo {
    value: Arc<dyn Any + Send + Sync>,
    footprint: Arc<Footprint>,
}

#[derive(Clone, Default)]
pub struct Memos(FxHashMap<Key, Memo>);

type Key = (TypeId, Arc<str>);
pub type Computing = FxHashMap<Key, Arc<Mutex<()>>>;
pub type Leftovers = FxHashMap<Key, Arc<dyn Any + Send + Sync>>;

fn key_of<T: 'static>(key: &str) -> Key {
    (TypeId::of::<T>(), key.into())
}

impl Sources {
    /// Computes a result once per `key` and type. `compute` must read only through the handle it gets.
    pub fn memo<T: Clone + Send + Sync + 'static>(
        &self,
        key: &str,
        compute: impl FnOnce(&Sources) -> T,
    ) -> T {
        self.memo_unless_cancelled(key, |sources| Some(compute(sources)))
            .expect("nothing cancels it")
    }

    /// Makes a second thread wait for the first, whose result it can then use. `work` must start no
    /// parallel work, since a thread that waits for that may take up the same question.
    pub fn in_turn<T: 'static>(&self, key: &str, work: impl FnOnce() -> T) -> T {
        let turn = lock(&self.view.computing).entry(key_of::<T>(key)).or_default().clone();
        let _ours = lock(&turn);
        work()
    }

    pub fn memo_in_turn<T: Clone + Send + Sync + 'static>(
        &self,
        key: &str,
        compute: impl FnOnce(&Sources) -> T,
    ) -> T {
        self.in_turn(key, || self.memo(key, compute))
    }

    /// Keeps something for later views, whatever changes. Who takes it must check that it still holds.
    pub fn leave<T: Send + Sync + 'static>(&self, key: &str, value: Arc<T>) {
        // The one before is freed after the lock.
        let _before = lock(&self.view.leftovers).insert(key_of::<T>(key), value);
    }

    pub fn leftover<T: Send + Sync + 'static>(&self, key: &str) -> Option<Arc<T>> {
        lock(&self.view.leftovers).get(&key_of::<T>(key))?.clone().downcast().ok()
    }

    /// As [`Sources::memo`], for work that may give up, which is never remembered.
    pub fn memo_unless_cancelled<T: Clone + Send + Sync + 'static>(
        &self,
        key: &str,
        compute: impl FnOnce(&Sources) -> Option<T>,
    ) -> Option<T> {
        let key = key_of::<T>(key);
        let known = lock(&self.view.memos).0.get(&key).cloned();
        let memo = match known {
            Some(memo) => memo,
            None => {
                let footprint = Arc::<Mutex<Footprint>>::default();
                let value = compute(&Sources {
                    view: self.view.clone(),
                    footprint: Some(footprint.clone()),
                })?;
                let memo = Memo {
                    value: Arc::new(value),
                    footprint: Arc::new(std::mem::take(&mut lock(&footprint))),
                };
                lock(&self.view.memos).0.entry(key).or_insert(memo).clone()
            }
        };
        if let Some(footprint) = &self.footprint {
            lock(footprint).used.push(memo.footprint);
        }
        memo.value.downcast_ref().cloned()
    }
}

impl Memos {
    /// The results that asked none of the `changed` questions, themselves or through others.
    pub fn surviving(&self, changed: &FxHashSet<Question>) -> Memos {
        let mut verdicts = FxHashMap::default();
        let kept =
            self.0.iter().filter(|(_, memo)| !is_reached(&memo.footprint, changed, &mut verdicts));
        Memos(kept.map(|(key, memo)| (key.clone(), memo.clone())).collect())
    }
}

fn is_reached(
    footprint: &Arc<Footprint>,
    changed: &FxHashSet<Question>,
    verdicts: &mut FxHashMap<*const Footprint, bool>,
) -> bool {
    if let Some(verdict) = verdicts.get(&Arc::as_ptr(footprint)) {
        return *verdict;
    }
    let verdict = footprint.questions.iter().any(|question| changed.contains(question))
        || footprint.used.iter().any(|used| is_reached(used, changed, verdicts));
    verdicts.insert(Arc::as_ptr(footprint), verdict);
    verdict
}
