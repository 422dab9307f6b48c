//! What changed, which tests cover it, and what no test covers. See `docs/reports.md`.

mod assemble;
pub(crate) mod call_path;
mod changes;
mod execution;
mod fewest;
mod gate;
pub mod html;
pub mod junit;
pub mod markdown;
pub mod model;
pub mod summary;
mod task;
pub mod text;

use std::path::Path;

use anyhow::Result;
pub(crate) use assemble::{Findings, findings};
pub(crate) use execution::Targets;
use model::{Status, Test};
pub(crate) use task::Task;

use crate::baseline::LatestBuild;
use crate::store::Store;

/// How many uncovered methods a build's last line names.
const NAMED_METHODS: usize = 3;

/// The line that ends a build which changed methods. It waits for the build's last test task, because
/// any module's tests can cover a change.
pub(crate) fn closing_line(store: &Store, root: &Path) -> Option<String> {
    let line = || -> Result<_> {
        let build: LatestBuild = store.latest_build()?;
        if !build.has_changed_and_ended() {
            return Ok(None);
        }
        let Findings { report, proven, gaps } = assemble::findings_of_build(store, root)?;
        let uncovered = report.methods.iter().filter(|method| summary::is_uncovered(method));
        let uncovered: Vec<_> = uncovered.map(|method| method.signature.as_str()).collect();
        let is_running = |test: &Test| test.status == Status::Pending && build.tasks.contains(&test.task);
        let is_final =
            gaps.is_empty() && !report.tests.iter().any(is_running) && proven == report.change_coverage;
        Ok((is_final && proven.total > 0).then(|| match &uncovered[..] {
            [] => format!("change coverage {}", summary::fraction(proven)),
            names => format!(
                "change coverage {}; no test runs {}",
                summary::fraction(proven),
                crate::words::some_of(names, NAMED_METHODS)
            ),
        }))
    };
    // The traces are safe by now, and a report's trouble is no reason to call the run unrecorded.
    line().unwrap_or_else(|error| Some(format!("change coverage is not known: {error:#}")))
}
