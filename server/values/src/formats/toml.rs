//! TOML as Helm's `toToml` and `fromToml` have it.

mod emit;
mod item;
mod parse;
#[cfg(test)]
mod tests;

pub use emit::write;
pub use parse::{Moment, read};

/// The names of the zones that mark a time as lacking a zone, a time of day or a date.
const LOCAL_DATETIME: &str = "datetime-local";
const LOCAL_DATE: &str = "date-local";
const LOCAL_TIME: &str = "time-local";
