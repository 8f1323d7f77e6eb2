//! Tolerations that are invalid, or that open no node.

use super::Check;

pub const CHECKS: &[Check] = &[];
