//! Other selectors, which a replay builds side by side with testsift.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Source;
use super::build::Build;
use super::command::BuildCommand;
use super::junit::TestName;
use super::model::Figures;

/// Selectors keep their records in hidden folders, such as `.ekstazi`.
pub const RECORDS: &str = "**/.*/**";

pub struct Peer {
    /// Names its clone and its logs.
    pub name: String,
    pub command: BuildCommand,
}

impl Peer {
    pub fn all(lines: &[String], source: &Source) -> Result<Vec<Self>> {
        let peer = |(line, number): (&String, usize)| {
            let words = shlex::split(line).filter(|words| !words.is_empty());
            let words = words.with_context(|| format!("`--peer {line}` is no command line"))?;
            Ok(Self { name: format!("peer-{number}"), command: BuildCommand::new(&words, source)? })
        };
        lines.iter().zip(1..).map(peer).collect()
    }
}

/// A peer's build of one commit.
#[derive(Clone, Serialize, Deserialize)]
pub struct PeerBuild {
    #[serde(flatten)]
    pub figures: Figures,
    /// If not, its figures are the plain build's.
    pub built: bool,
    /// Failures that both other sides had.
    pub missed: Vec<TestName>,
}

impl PeerBuild {
    pub fn of(own: &Build, plain: &Build, caught: &[TestName]) -> Self {
        let built = !own.is_broken();
        let missed = caught.iter().filter(|test| built && !own.reports.failed.contains(test));
        Self { figures: if built { own } else { plain }.figures, built, missed: missed.cloned().collect() }
    }
}
