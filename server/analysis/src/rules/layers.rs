//! Mistakes in the values of any chart.

use super::Check;

pub const CHECKS: &[Check] = &[];
