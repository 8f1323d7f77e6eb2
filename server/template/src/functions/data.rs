//! Functions on strings, numbers, lists and maps.

use super::Family;

pub const FAMILIES: &[Family] = &[];
