//! The questions that people ask of a workspace, each a function from a [`Snapshot`] to plain data.
//! Nothing here knows of LSP or of the terminal.

pub mod blame;
mod choices;
mod definition;
pub mod destinations;
mod diagnostics;
pub mod explain;
mod hover;
mod preview;
mod reads;
pub mod show;
mod sightings;
mod snapshot;
mod symbol;
#[cfg(test)]
mod testing;
pub mod usage;

pub use choices::{Choices, choices};
pub use definition::{definition, winner};
pub use diagnostics::{Diagnostic, Severity, diagnostics};
pub use hover::{Hover, hover, of_output as hover_of_output};
pub use preview::{LastGood, Preview, preview};
pub use snapshot::{Settings, Snapshot};
