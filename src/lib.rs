//! testsift runs only the JUnit tests that a change can affect. `docs/architecture.md` shows how.
#![forbid(unsafe_code)]

mod baseline;
mod build_tool;
mod bundle;
pub mod cli;
mod diff;
mod fingerprint;
mod git;
mod jacoco;
mod os;
mod outline;
mod protocol;
mod record;
mod replay;
pub mod report;
mod select;
mod settings;
mod shard;
mod share;
mod store;
mod summary;
mod target;
mod words;

/// The readers that `tests/fuzz` tries.
#[doc(hidden)]
pub use fingerprint::{Class, Jar, References};
