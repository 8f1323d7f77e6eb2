//! Go's `text/template` with Helm's functions. This crate knows nothing of charts.
//!
//! One error-tolerant parser serves both the renderer and the editor, and one evaluator renders
//! with or without a trace.

mod evaluate;
pub mod function;
pub mod functions;
mod library;
pub mod print;
mod regex;
mod runtime;
pub mod semver;
pub mod source_map;
mod spelling;
pub mod syntax;
#[cfg(test)]
mod testing;
mod time;

pub use evaluate::{Addressed, Evaluator, Host, Sighting, Trace, apply};
pub use library::{Definition, Library};
pub use regex::{Search, respell_pattern};
pub use runtime::{Chance, Runtime};
pub use spelling::closest;
pub use syntax::Template;
pub use time::Duration;
