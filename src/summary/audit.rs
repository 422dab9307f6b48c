//! The verdict of an audit.

use serde::{Deserialize, Serialize};

use crate::words::count;

/// The failed tests that `select` would have skipped.
#[derive(Default, Serialize, Deserialize)]
pub struct Audit {
    pub misses: Vec<String>,
    pub passed_on_retry: Vec<String>,
    pub failed_on_same_code: Vec<String>,
}

impl Audit {
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.misses.extend(other.misses);
        self.passed_on_retry.extend(other.passed_on_retry);
        self.failed_on_same_code.extend(other.failed_on_same_code);
        self
    }

    pub fn lines(&self) -> Vec<String> {
        let retried =
            self.passed_on_retry.iter().map(|name| format!("{name} failed, then passed on a retry"));
        let unchanged = self.failed_on_same_code.iter().map(|name| {
            format!(
                "{name} would have been skipped, and fails on the same classes and inputs that it passed on"
            )
        });
        let flaky: Vec<_> = retried.chain(unchanged).map(|line| format!("audit: flaky: {line}")).collect();
        let verdict = match self.misses.len() {
            0 if flaky.is_empty() => Some("audit: selection would have hidden no failure".into()),
            0 => None,
            n => Some(format!(
                "audit: miss: selection would have hidden {}: {}",
                count(n, "failure"),
                self.misses.join(", ")
            )),
        };
        verdict.into_iter().chain(flaky).collect()
    }
}
