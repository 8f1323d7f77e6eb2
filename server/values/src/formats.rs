//! Values as text: YAML, JSON, TOML and `--set`.

pub mod json;
pub mod set;
#[cfg(test)]
mod testing;
pub mod toml;
pub mod yaml;

use crate::{MAX_DEPTH, Problem, Result};

/// The depth of a collection's children, if values may nest that deeply.
pub fn descend(depth: usize) -> Result<usize> {
    if depth < MAX_DEPTH {
        Ok(depth + 1)
    } else {
        Err(too_deep().help("look for a `set` or `merge` that puts a map inside itself"))
    }
}

#[cold]
fn too_deep() -> Problem {
    Problem::new(format!("values are nested more than the limit of {MAX_DEPTH} levels deep"))
}
