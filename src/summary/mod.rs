//! What a build says of its tests. A single test task speaks for itself. Each of several hands its plugin
//! a tally, and the sum is said when the build ends.

mod audit;
mod shard;
mod tally;

use std::path::Path;

use anyhow::Result;
pub use audit::Audit;
use shard::Offered;
pub use tally::{Ran, Savings, Tally};

use crate::report::closing_line;
use crate::store::Store;

/// What a call has to say now, and what it leaves for the end of the build.
#[derive(Default)]
pub struct News {
    pub lines: Vec<String>,
    pub tally: Option<Tally>,
}

/// The lines that end a build with several test tasks.
pub fn of_build(root: &Path, tallies: Vec<Tally>) -> Result<Vec<String>> {
    let Some(sum) = tallies.into_iter().reduce(Tally::plus) else { return Ok(Vec::new()) };
    let first = sum.is_first_run().then(|| "ran all tests: there were no traces yet".into());
    let cause = first.or(sum.cause());
    let shard = sum.offered.as_ref().map(|offered| offered.line(root)).transpose()?.flatten();
    let audit = sum.audit.iter().flat_map(Audit::lines);
    // A task has already said why the store does not open.
    let coverage = Store::open(root).ok().and_then(|store| closing_line(&store, root));
    Ok(cause.into_iter().chain(shard).chain(sum.outcome()).chain(audit).chain(coverage).collect())
}
