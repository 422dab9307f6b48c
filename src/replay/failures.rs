//! Compares the two sides' failures.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::build::Build;
use super::junit::TestName;

/// Stands for a failure that no report shows, such as a JVM that died.
const WHOLE_BUILD: &str = "the build";

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Failures {
    /// On both sides.
    pub caught: Vec<TestName>,
    /// In two plain builds, and not with selection.
    pub missed: Vec<TestName>,
    /// In the first plain build alone.
    pub flaky: Vec<TestName>,
    pub only_with_selection: Vec<TestName>,
}

impl Failures {
    /// `repeat_plain` is called only if there may be a miss.
    pub fn compare(
        plain: &Build,
        selected: &Build,
        repeat_plain: impl FnOnce() -> Result<Build>,
    ) -> Result<Self> {
        let caught = Vec::from_iter(&plain.reports.failed & &selected.reports.failed);
        let (plain, selected) = (failures(plain), failures(selected));
        let suspects = &plain - &selected;
        let mut cleared = BTreeSet::new();
        if !suspects.is_empty() {
            let again = repeat_plain()?;
            // A build that broke may not have reached them.
            if !again.is_broken() {
                cleared = &suspects - &again.reports.failed;
            }
        }
        Ok(Self {
            caught,
            missed: Vec::from_iter(&suspects - &cleared),
            flaky: Vec::from_iter(cleared),
            only_with_selection: Vec::from_iter(&selected - &plain),
        })
    }
}

fn failures(build: &Build) -> BTreeSet<TestName> {
    let whole = build.is_broken().then(|| TestName { test: WHOLE_BUILD.into(), ..TestName::default() });
    build.reports.failed.iter().cloned().chain(whole).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failing(tests: &[&str]) -> Build {
        let mut build = Build { succeeded: tests.is_empty(), ..Build::default() };
        build
            .reports
            .failed
            .extend(tests.iter().map(|&test| TestName { test: test.into(), ..TestName::default() }));
        build
    }

    fn names(tests: &[TestName]) -> Vec<&str> {
        tests.iter().map(|name| name.test.as_str()).collect()
    }

    #[test]
    fn only_a_failure_that_repeats_is_a_miss() {
        let (plain, selected) = (failing(&["both", "once", "twice"]), failing(&["both", "own"]));
        let found = Failures::compare(&plain, &selected, || Ok(failing(&["both", "twice"]))).unwrap();
        let lists = [&found.caught, &found.missed, &found.flaky, &found.only_with_selection];
        assert_eq!(lists.map(|list| names(list)), [["both"], ["twice"], ["once"], ["own"]]);
    }

    #[test]
    fn a_crash_that_selection_avoids_is_a_miss() {
        let crashed = Build::default();
        let found = Failures::compare(&crashed, &failing(&[]), || Ok(crashed.clone())).unwrap();
        assert_eq!(names(&found.missed), [WHOLE_BUILD]);
    }
}
