//! `--fail-under`. It passes only on proof, as selection skips only on proof.

use anyhow::{Result, bail, ensure};

use super::Findings;
use super::summary::covered;

impl Findings {
    pub fn require(&self, percent: f64) -> Result<()> {
        const UNKNOWN: &str = "change coverage cannot be judged";
        ensure!(
            self.report.baseline.is_some(),
            "{UNKNOWN}: no earlier build differs from this one; name a baseline with --since"
        );
        if let Some(gap) = self.gaps.first() {
            bail!("{UNKNOWN}: {gap}");
        }
        let pending =
            if self.report.predicted { "; some selected tests have not run on this code" } else { "" };
        ensure!(
            self.proven.total == 0
                || 100.0 * self.proven.covered as f64 / self.proven.total as f64 >= percent,
            "change coverage is under {percent}%: {}{pending}",
            covered(self.proven)
        );
        Ok(())
    }
}
