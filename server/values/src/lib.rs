//! Values, and where each one came from.
//!
//! A [`Node`] is a frozen value that layers and threads share; it knows its [`Origin`] and what it
//! beat in merges. A [`Value`] is what a template works with: Go's value model, thawed from nodes.

pub mod access;
pub mod cause;
pub mod characters;
pub mod contest;
mod cycles;
mod dialect;
mod draft;
pub mod float;
pub mod formats;
mod int;
mod list;
mod map;
pub mod merge;
mod node;
pub mod numeral;
mod path;
mod problem;
mod record;
mod span;
mod table;
mod text;
mod value;
pub mod work;

pub use cause::Cause;
pub use cycles::Cycles;
pub use dialect::Dialect;
pub use draft::Draft;
pub use int::{Int, IntType};
pub use list::{List, ListType};
pub use map::{Map, MapType};
pub use node::{Content, Node, Origin, Route};
pub use path::{Step, ValuePath};
pub use problem::{Problem, ProblemKind, Quotation, Result};
pub use record::{Field, Record, Struct};
pub use span::{FileId, Span};
pub use table::Table;
pub use text::Text;
pub use value::{Data, Kind, Value};

/// How deeply values may nest. It bounds every recursion over them, also in a map that holds itself.
pub const MAX_DEPTH: usize = 500;

/// Runs one level of a recursion that the input controls, on a larger stack if this one runs low.
#[inline]
pub fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, work)
}
