//! Tolerations that are invalid, or that open no node.

mod invalid;
mod placement;
#[cfg(test)]
mod tests;

use super::Check;

pub const CHECKS: &[Check] = &[invalid::CHECK, placement::CHECK];
