//! Mistakes in the values of any chart.

mod defines;
mod documents;
mod nulls;
mod numbers;
mod own;
mod readers;
mod scalars;
mod shapes;
#[cfg(test)]
mod tests;
mod unread;

use super::Check;

pub const CHECKS: &[Check] = &[
    unread::CHECK,
    nulls::CHECK,
    shapes::CHECK,
    scalars::CHECK,
    numbers::CHECK,
    documents::CHECK,
    defines::CHECK,
];
