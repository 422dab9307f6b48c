//! Baselines: the outlines of earlier builds, which reports compare with. See `docs/reports.md`.

mod latest_build;
mod layout;
mod observe;
mod project;
mod since;
mod unbuilt;

pub use latest_build::LatestBuild;
pub use layout::{is_left_behind, module_of};
pub use observe::{observe, observe_folders};
pub use project::{Module, Project};
pub use since::{Earlier, describe};
pub use unbuilt::unbuilt;
