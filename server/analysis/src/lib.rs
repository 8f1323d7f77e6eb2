//! The questions that people ask of a workspace, each a function from a [`Snapshot`] to plain data.
//! Nothing here knows of LSP or of the terminal.

pub mod explain;
pub mod show;
mod snapshot;
pub mod usage;

pub use snapshot::{Settings, Snapshot};
