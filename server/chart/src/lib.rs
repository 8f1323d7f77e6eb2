//! Charts, the layers of values over them, and what they render to.
//!
//! A [`Workspace`] finds [`Target`]s, [`resolve`] merges a target's layers, and [`render`] runs its
//! templates. Every file is read through [`Sources`].

pub mod declared;
mod fields;
mod glob;
pub mod groups;
pub mod helm;
mod helmignore;
mod layer;
mod load;
mod metadata;
mod overrides;
pub mod render;
mod resolve;
pub mod sources;
mod target;
pub mod workspace;

pub use layer::{Layer, LayerKind};
pub use load::{Chart, ChartFile, Loading, LocalDependencies};
pub use metadata::{Dependency, Metadata};
pub use overrides::Overrides;
pub use render::render;
pub use resolve::{Resolved, resolve};
pub use sources::{File, Sources};
pub use target::{Environment, Options, Target, TargetKind};
pub use workspace::Workspace;
