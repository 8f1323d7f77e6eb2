//! The questions that people ask of a workspace, each a function from a [`Snapshot`] to plain data.
//! Nothing here knows of LSP or of the terminal.

mod actions;
pub mod blame;
mod choices;
pub mod cluster;
mod completion;
mod controls;
mod definition;
pub mod destinations;
mod diagnostics;
pub mod diff;
mod documentation;
mod edit;
mod effective_values;
mod embedded;
pub mod explain;
mod fields;
mod flow;
#[cfg(test)]
mod half_typed;
mod hints;
mod hover;
pub mod images;
mod keys;
mod layout;
mod lenses;
pub mod manifests;
mod mend;
mod nodes;
mod outline;
pub mod owners;
pub mod page;
mod preview;
mod references;
mod rename;
#[cfg(test)]
mod reruns;
pub mod rules;
mod salvage;
mod schema;
pub mod show;
mod sightings;
mod signature;
mod snapshot;
mod structure;
mod subject;
mod symbol;
mod symbols;
#[cfg(test)]
mod testing;
mod tokens;
pub mod usage;

pub use actions::{Action, actions};
pub use choices::{Choices, choices, environments, file_that_shows, target_named};
pub use cluster::prepare_schemas;
pub use completion::{Completion, CompletionKind, completions};
pub use controls::is_control;
pub use definition::{definition, winner};
pub use diagnostics::{
    Diagnostic, SecretValues, check, diagnostics, merged, of_failure, without_rendering,
};
pub use edit::Edit;
pub use effective_values::{ValuesLine, values_lines};
pub use hints::{Hint, hints};
pub use hover::{Hover, hover, markdown, of_output as hover_of_output};
pub use lenses::{Lens, LensKind, lenses};
pub use preview::{LastGood, Preview, preview};
pub use references::{Reference, references};
pub use rename::{renamable, rename};
pub use signature::{Signature, signature};
pub use snapshot::{Settings, Snapshot};
pub use structure::{folds, highlights, selections};
pub use symbols::{DocumentSymbol, SymbolKind, document_symbols, workspace_symbols};
pub use tokens::{TokenKind, tokens};
