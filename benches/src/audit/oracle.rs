//! The truth about a mutant: a run of every test, without testsift.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use super::console::Console;
use super::log::Outcome;
use super::recording::Recording;
use crate::checkout::{Checkout, TestRun};
use crate::report::{Case, Test, failures};

pub struct Oracle<'a> {
    checkout: &'a Checkout,
    console: Option<Console<'a>>,
    owners: BTreeSet<String>,
    limit: Duration,
    /// The tests that failed in any run without a mutant.
    pub excluded: BTreeSet<Test>,
}

pub fn owners(cases: &[Case]) -> BTreeSet<String> {
    cases.iter().map(|case| case.test.owner.clone()).collect()
}

impl<'a> Oracle<'a> {
    /// Runs the unmutated tests twice.
    pub fn prepare(
        recording: &'a Recording,
        launcher: Option<&Path>,
        limit: Option<Duration>,
    ) -> Result<Self> {
        let (checkout, owners) = (recording.checkout, owners(&recording.cases));
        let (console, first) = match launcher {
            Some(jar) => Console::prepare(checkout, &recording.request, jar, owners.clone())
                .map(|(console, run)| (Some(console), run))?,
            None => (None, checkout.plain(None)?),
        };
        let second = console.as_ref().map_or_else(|| checkout.plain(None), |console| console.run(None))?;
        let (ran, expected, cost) = (second.cases.len(), recording.cases.len(), second.process.cost);
        ensure!(
            self::owners(&second.cases) == owners,
            "the oracle runs other classes than the build; see {}",
            checkout.output().display()
        );
        let limit = limit.unwrap_or(Duration::from_secs_f64(2.0 + 3.0 * cost.wall));
        println!(
            "oracle     {ran} tests (the build: {expected}), CPU {:.1} s, time limit {limit:.0?}",
            cost.cpu
        );
        let excluded = [first, second].iter().flat_map(|run| failures(&run.cases)).collect();
        Ok(Self { checkout, console, owners, limit, excluded })
    }

    pub fn is_the_build(&self) -> bool {
        self.console.is_none()
    }

    /// The outcome, the failing tests and the CPU seconds.
    pub fn run(&self) -> Result<(Outcome, Vec<Test>, f64)> {
        let TestRun { process, cases, .. } = match &self.console {
            Some(console) => console.run(Some(self.limit))?,
            None => self.checkout.plain(Some(self.limit))?,
        };
        let mut failed = failures(&cases);
        let crashed = !owners(&cases).is_superset(&self.owners) || !process.passed && failed.is_empty();
        failed.retain(|test| !self.excluded.contains(test));
        let (outcome, failed) = match () {
            () if process.timed_out => (Outcome::TimedOut, Vec::new()),
            () if crashed => (Outcome::Crashed, Vec::new()),
            () if failed.is_empty() => (Outcome::Survived, failed),
            () => (Outcome::Killed, failed),
        };
        // A process that is killed has not yet collected its children's times.
        Ok((outcome, failed, if process.timed_out { process.cost.wall } else { process.cost.cpu }))
    }
}
