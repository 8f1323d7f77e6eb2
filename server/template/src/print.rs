//! Go's `fmt`: how values print.

use std::io::Write;

use values::{Data, Result, Value};

/// Appends `value` as an action prints it.
pub fn write_action(out: &mut Vec<u8>, value: &Value) -> Result<()> {
    match &value.data {
        Data::Missing | Data::Nil => out.extend_from_slice(b"<no value>"),
        Data::Str(text) | Data::Number(text) => out.extend_from_slice(text),
        Data::Bool(flag) => drop(write!(out, "{flag}")),
        Data::Int(int) => drop(write!(out, "{int}")),
        Data::Float(float) => out.extend_from_slice(values::float::shortest(*float).as_bytes()),
        _ => return Err(format!("cannot print {}", value.type_name()).into()),
    }
    Ok(())
}

/// `value` as `%v` prints it.
pub fn to_text(value: &Value) -> Result<Vec<u8>> {
    let mut out = Vec::new();
    write_action(&mut out, value).map(|()| out)
}
