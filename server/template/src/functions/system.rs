//! Functions on versions, times, paths, URLs, randomness and cryptography.

use super::Family;

pub const FAMILIES: &[Family] = &[];
