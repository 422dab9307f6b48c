//! Baselines: the outlines of earlier builds, which reports compare with. See `docs/reports.md`.

mod latest_build;
mod layout;
mod project;
mod since;

pub use latest_build::{LatestBuild, observe};
pub use layout::module_of;
pub use project::{Module, Project};
pub use since::{Earlier, describe};
