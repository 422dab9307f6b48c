//! Moves traces and baselines between stores: as one file, and through a remote. See `docs/ci.md`.

mod export;
mod location;
mod remote;
mod sync;
mod trouble;

pub use export::Export;
pub use location::Location;
pub use sync::{pull, pull_for_build, push, push_for_build};
