//! A replay's results. As JSON they are a contract: see `docs/replay.md`.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::bound::Bound;
use super::failures::Failures;
use super::peer::PeerBuild;
use super::progress::Progress;
use super::source::Commit;
use super::totals::Totals;
use crate::words::count;

const VERSION: u32 = 1;

#[derive(Serialize)]
pub struct Report {
    version: u32,
    command: Vec<String>,
    /// Whether every commit has its row.
    complete: bool,
    pub commits: Vec<Row>,
    pub totals: Totals,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub commit: Commit,
    pub status: Status,
    /// Why it is not counted.
    pub cause: Option<String>,
    pub plain: Option<Figures>,
    pub selected: Option<Figures>,
    pub bound: Option<Bound>,
    /// In the order of their commands, unless the commit is not counted.
    pub peers: Vec<PeerBuild>,
    pub failures: Failures,
    pub said: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// The first commit that builds.
    Recorded,
    Measured,
    /// Its plain figures are an earlier commit's.
    Reused,
    DoesNotBuild,
    BreaksWithSelection,
    RunsNoTests,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Figures {
    pub tests: usize,
    pub test_phase_micros: u64,
    pub build_micros: u64,
    pub testsift_micros: u64,
}

impl Status {
    pub fn is_compared(self) -> bool {
        matches!(self, Self::Measured | Self::Reused)
    }
}

impl Row {
    pub fn new(commit: &Commit, status: Status) -> Self {
        Self {
            commit: commit.clone(),
            status,
            cause: None,
            plain: None,
            selected: None,
            bound: None,
            peers: Vec::new(),
            failures: Failures::default(),
            said: Vec::new(),
        }
    }
}

impl Report {
    pub fn of(progress: &Progress) -> Self {
        Self {
            version: VERSION,
            command: progress.order.command.clone(),
            complete: progress.rows.len() == progress.order.commits.len(),
            commits: progress.rows.clone(),
            totals: Totals::of(&progress.rows, &progress.order.peers),
        }
    }

    pub fn json(&self) -> Result<String> {
        Ok(serde_json::to_string_pretty(self)?)
    }

    /// An error if the replay speaks against selection, or shows nothing.
    pub fn verdict(&self) -> Result<()> {
        ensure!(self.totals.missed == 0, "selection missed {}", count(self.totals.missed, "failure"));
        let broken = self.commits.iter().filter(|row| row.status == Status::BreaksWithSelection).count();
        ensure!(broken == 0, "{} built only without selection", count(broken, "commit"));
        ensure!(self.totals.compared > 0, "nothing was compared: fewer than 2 commits built and ran tests");
        Ok(())
    }
}
