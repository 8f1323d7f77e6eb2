//! The allowance of a render, so that no template can take all time or memory.
//!
//! A unit is about a byte that is made, or a nanosecond. It is counted and not measured, so a chart
//! that passes once always does. Outside [`allowing`] nothing is counted.

use std::cell::Cell;

use crate::{Problem, ProblemKind, Result, Value};

pub const PER_RENDER: u64 = 700_000_000;
/// Bytes of one file's output, of one string, or of what a document's aliases copy.
pub const MAX_TEXT: usize = 128 << 20;

thread_local! {
    static LEFT: Cell<u64> = const { Cell::new(u64::MAX) };
}

/// Runs `work` on the units that are `left`, and takes off what it spent.
pub fn allowing<T>(left: &mut u64, work: impl FnOnce() -> T) -> T {
    /// A thread outlives a request that panics.
    struct Restore(u64);
    impl Drop for Restore {
        fn drop(&mut self) {
            LEFT.set(self.0);
        }
    }
    let _outer = Restore(LEFT.replace(*left));
    let result = work();
    *left = LEFT.get();
    result
}

/// Once it has failed it always does, so a function that swallows the error only delays it.
#[inline]
pub fn spend(units: usize) -> Result<()> {
    let left = LEFT.get().saturating_sub(units as u64);
    LEFT.set(left);
    if left == 0 { Err(spent()) } else { Ok(()) }
}

/// Ends the render at a limit that another file, or another try, would only take as long to reach.
#[cold]
pub fn give_up(problem: impl Into<Problem>) -> Problem {
    if LEFT.get() <= PER_RENDER {
        LEFT.set(0);
    }
    problem.into().of_kind(ProblemKind::Limit)
}

/// For writing one value at `depth`, apart from what it holds.
#[inline]
pub fn spend_on_writing(value: &Value, depth: usize) -> Result<()> {
    spend(120 + 2 * depth + 4 * value.as_text().map_or(0, |text| text.len()))
}

#[cold]
fn spent() -> Problem {
    Problem::new(format!(
        "the render passed the limit of {} million units of work",
        PER_RENDER / 1_000_000
    ))
    .help("look for a loop or a recursion that does far more than was meant")
}
