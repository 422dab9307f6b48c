//! Judges a build against what a `run` step expects.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use crate::build::Build;
use crate::scenario::Directives;
use crate::setup::{SETUP, Selector};

impl Build {
    /// Checks directives, written as in a `run` step with `; ` between them.
    pub fn expect(&self, directives: &str) -> Result<&Build> {
        let faults = self.faults(&Directives::parse_run(&directives.replace("; ", "\n"))?);
        ensure!(faults.is_empty(), "{}", faults.join("\n"));
        Ok(self)
    }

    pub fn faults(&self, want: &Directives) -> Vec<String> {
        let mut faults = self.wrong_results(want);
        if self.passed || !self.tests.failed.is_empty() {
            faults.extend(if SETUP.selector == Selector::None {
                self.missing_tests(want)
            } else {
                self.wrong_selection(want)
            });
        }
        faults.iter().map(|fault| format!("{fault} (run {})", self.number)).collect()
    }

    fn wrong_results(&self, want: &Directives) -> Vec<String> {
        let failed = &self.tests.failed;
        if want.is("fails", "crash") {
            return when(self.passed || !self.forked, "UNSAFE a test JVM should start and die").collect();
        }
        if !self.passed && failed.is_empty() {
            return vec!["BROKEN the build failed with no failing test".to_owned()];
        }
        if want.is("fails", "build") {
            return when(self.passed, "UNSAFE the build should fail").collect();
        }
        let (fails, runs) = (names(want, "fails"), names(want, "runs"));
        let not_failed = fails.difference(failed).map(|name| format!("UNSAFE {name} should fail"));
        not_failed
            .chain(runs.difference(&self.tests.ran).map(|name| format!("UNSAFE {name} should run")))
            .chain(failed.difference(&fails).map(|name| format!("BROKEN {name} should pass")))
            .chain(when(self.passed && !failed.is_empty(), "BROKEN a test failed and the build passed"))
            .collect()
    }

    fn wrong_selection(&self, want: &Directives) -> Vec<String> {
        let (all, skips) = (want.is("skips", "all"), names(want, "skips"));
        let needless = self.tests.ran.iter().filter(|name| all || skips.contains(*name));
        let unsaid = want.texts("says").filter(|text| !self.log.contains(text));
        needless
            .map(|name| format!("WASTE {name} should be skipped"))
            .chain(when(all && self.forked, "WASTE no test JVM should start"))
            .chain(unsaid.map(|text| format!("BROKEN the output should say {text:?}")))
            .collect()
    }

    /// With no selector, every test that a scenario names must exist and run.
    fn missing_tests(&self, want: &Directives) -> Vec<String> {
        let missing = want.words("skips").filter(|name| *name != "all" && !self.tests.ran.contains(*name));
        missing
            .map(|name| format!("BROKEN there is no test {name}"))
            .chain(when(!self.forked, "BROKEN no test JVM started"))
            .collect()
    }
}

fn names(want: &Directives, key: &'static str) -> BTreeSet<String> {
    want.words(key).map(str::to_owned).collect()
}

fn when(condition: bool, fault: &str) -> impl Iterator<Item = String> {
    condition.then(|| fault.to_owned()).into_iter()
}
