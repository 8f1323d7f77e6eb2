//! Manifests that the API server would refuse.

use super::Check;

pub const CHECKS: &[Check] = &[];
