//! Functions that read and write YAML, JSON and TOML.

use super::Family;

pub const FAMILIES: &[Family] = &[];

/// `value` as a YAML document, with its final newline.
pub fn yaml_document(value: &values::Value) -> values::Result<values::Value> {
    Err(format!("cannot write {} as YAML", value.type_name()).into())
}
