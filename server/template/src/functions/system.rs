//! Functions on versions, times, paths, URLs, randomness and cryptography.

mod methods;
mod versions;

use super::Family;

pub const FAMILIES: &[Family] = &[Family { title: "Versions", functions: versions::FUNCTIONS }];
