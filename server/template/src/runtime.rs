//! What functions may know beyond their arguments.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rand::SeedableRng;
use rand::rngs::{StdRng, SysRng};
use rustc_hash::FxHashMap;
use values::formats::yaml;
use values::{Dialect, Node, Result, Text};

/// Where the time and random bytes come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Chance {
    /// The clock and the system's randomness, for output that people deploy.
    Real,
    /// Stand-ins that are the same in every render, so that nothing flickers in an editor.
    Stable,
    /// Stand-ins that are also the same at every call, so that one call more shifts no other. Each
    /// number gives other stand-ins and another time.
    Uniform(u8),
}

const MAX_SLOW_CALLS: usize = 1000;

/// Both the bytes of a text, and the number of texts.
const MAX_KEPT_YAML: usize = 1024;

pub struct Runtime {
    pub dialect: &'static Dialect,
    chance: Chance,
    /// How often a result has depended on more than its arguments.
    chances: Cell<usize>,
    /// Slow work is only counted, so that a loop over it reaches the limit at once.
    pub is_rehearsal: bool,
    has_skipped: Rc<Cell<bool>>,
    draws: Cell<u64>,
    slow_calls: Cell<usize>,
    yaml_read: RefCell<FxHashMap<Text, Result<Node, String>>>,
}

impl Runtime {
    pub fn new(dialect: &'static Dialect, chance: Chance) -> Runtime {
        let (chances, has_skipped, draws, slow_calls, yaml_read) = Default::default();
        Runtime {
            dialect,
            chance,
            chances,
            is_rehearsal: false,
            has_skipped,
            draws,
            slow_calls,
            yaml_read,
        }
    }

    pub(crate) fn chance(&self) -> Chance {
        self.chances.update(|count| count + 1);
        self.chance
    }

    /// It grows with each use of the time, of randomness, or of a count that all files share.
    pub fn chances(&self) -> usize {
        self.chances.get() + self.slow_calls.get()
    }

    /// Numbers the stable stand-ins of one render, so that two calls still give different results.
    fn next_draw(&self) -> u64 {
        self.draws.replace(self.draws.get() + 1)
    }

    /// Counts a key, a signature or a password hash, which is slow by design.
    pub(crate) fn count_slow_call(&self) -> Result<()> {
        match self.slow_calls.replace(self.slow_calls.get() + 1) {
            ..MAX_SLOW_CALLS => Ok(()),
            _ => Err(values::work::give_up(format!(
                "the render passed the limit of {MAX_SLOW_CALLS} keys, signatures and password hashes"
            ))),
        }
    }

    /// Whether to leave out the slow work at hand, which this notes.
    pub(crate) fn skips_slow_work(&self) -> bool {
        self.has_skipped.set(self.is_rehearsal);
        self.is_rehearsal
    }

    /// Whether a stand-in takes the place of the key, signature or hash at hand.
    pub(crate) fn stands_in(&self) -> bool {
        self.chance() != Chance::Real || self.skips_slow_work()
    }

    /// Runs `make`, whose stand-ins count as left out only once the flag that this gives is set.
    pub(crate) fn putting_off<T>(
        &self,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<(T, Option<Rc<Cell<bool>>>)> {
        let before = self.has_skipped.get();
        let made = make()?;
        Ok((made, self.has_skipped.replace(before).then(|| self.has_skipped.clone())))
    }

    /// Whether it was a rehearsal that left something out, so that its output must not be used.
    pub fn has_skipped(&self) -> bool {
        self.has_skipped.get()
    }

    /// Helpers read the same few labels again for every resource, so short texts are read once.
    pub(crate) fn read_yaml(&self, text: &Text) -> Result<Node, String> {
        let read = || yaml::read_rendered(&yaml::decode(text));
        let mut known = self.yaml_read.borrow_mut();
        if text.len() > MAX_KEPT_YAML || known.len() == MAX_KEPT_YAML {
            return read();
        }
        known.entry(text.clone()).or_insert_with(read).clone()
    }

    /// A generator for one call. With [`Chance::Real`] it is fit for making keys.
    pub(crate) fn randomness(&self) -> Result<StdRng> {
        match self.chance() {
            Chance::Real => StdRng::try_from_rng(&mut SysRng)
                .map_err(|error| format!("the system gives no random bytes: {error}").into()),
            Chance::Stable => Ok(StdRng::seed_from_u64(self.next_draw())),
            Chance::Uniform(seed) => Ok(StdRng::seed_from_u64(seed.into())),
        }
    }
}
