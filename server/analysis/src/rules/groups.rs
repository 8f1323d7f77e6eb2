//! Mistakes in groups of global.yaml, service files, modules and deploy.yaml.

use super::Check;

pub const CHECKS: &[Check] = &[];
