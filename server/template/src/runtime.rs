//! What functions may know beyond their arguments.

use std::cell::Cell;

use rand::SeedableRng;
use rand::rngs::{StdRng, SysRng};
use values::{Dialect, Result};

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

const MAX_SLOW_CALLS: usize = 500;

pub struct Runtime {
    pub dialect: &'static Dialect,
    pub chance: Chance,
    draws: Cell<u64>,
    slow_calls: Cell<usize>,
}

impl Runtime {
    pub fn new(dialect: &'static Dialect, chance: Chance) -> Runtime {
        Runtime { dialect, chance, draws: Cell::new(0), slow_calls: Cell::new(0) }
    }

    /// Numbers the stable stand-ins of one render, so that two calls still give different results.
    pub fn next_draw(&self) -> u64 {
        self.draws.replace(self.draws.get() + 1)
    }

    /// Counts a key or a password hash, which is slow by design.
    pub(crate) fn count_slow_call(&self) -> Result<()> {
        match self.slow_calls.replace(self.slow_calls.get() + 1) {
            ..MAX_SLOW_CALLS => Ok(()),
            _ => Err(format!(
                "the render passed the limit of {MAX_SLOW_CALLS} keys and password hashes"
            )
            .into()),
        }
    }

    /// A generator for one call. With [`Chance::Real`] it is fit for making keys.
    pub(crate) fn randomness(&self) -> Result<StdRng> {
        match self.chance {
            Chance::Real => StdRng::try_from_rng(&mut SysRng)
                .map_err(|error| format!("the system gives no random bytes: {error}").into()),
            Chance::Stable => Ok(StdRng::seed_from_u64(self.next_draw())),
            Chance::Uniform(seed) => Ok(StdRng::seed_from_u64(seed.into())),
        }
    }
}
