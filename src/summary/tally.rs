//! The figures of one test task, or the sum of a build's.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::{Audit, Offered};
use crate::words::{count, duration, number, some_of};

/// How many changes a summary names.
const NAMED_CHANGES: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    /// What has changed for the tests that run.
    pub changed: Vec<String>,
    pub tasks: usize,
    /// Those with any class to run.
    pub selected_tasks: usize,
    /// Those of them that found no test in it.
    pub empty_tasks: usize,
    pub tasks_without_traces: usize,
    /// Their tests run, and no figure counts them.
    pub untraced_tasks: usize,
    pub savings: Savings,
    pub offered: Option<Offered>,
    pub ran: Ran,
    pub audit: Option<Audit>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Savings {
    pub tests: usize,
    pub micros: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Ran {
    pub tests: usize,
    pub new: usize,
    pub failed_last_time: usize,
    pub flaky: usize,
}

impl Tally {
    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            changed: IndexSet::<_>::from_iter([self.changed, other.changed].concat()).into_iter().collect(),
            selected_tasks: self.selected_tasks + other.selected_tasks,
            empty_tasks: self.empty_tasks + other.empty_tasks,
            tasks: self.tasks + other.tasks,
            tasks_without_traces: self.tasks_without_traces + other.tasks_without_traces,
            untraced_tasks: self.untraced_tasks + other.untraced_tasks,
            savings: Savings {
                tests: self.savings.tests + other.savings.tests,
                micros: self.savings.micros + other.savings.micros,
            },
            offered: self.offered.into_iter().chain(other.offered).reduce(Offered::plus),
            ran: Ran {
                tests: self.ran.tests + other.ran.tests,
                new: self.ran.new + other.ran.new,
                failed_last_time: self.ran.failed_last_time + other.ran.failed_last_time,
                flaky: self.ran.flaky + other.ran.flaky,
            },
            audit: self.audit.into_iter().chain(other.audit).reduce(Audit::plus),
        }
    }

    pub fn is_any_selected(&self) -> bool {
        self.selected_tasks > self.empty_tasks
    }

    pub fn is_first_run(&self) -> bool {
        self.is_any_selected() && self.tasks_without_traces == self.tasks && self.offered.is_none()
    }

    /// Why tests run, or that none does.
    pub fn cause(&self) -> Option<String> {
        if !self.is_any_selected() {
            let skipped = count(self.savings.tests, "test");
            return (self.savings.tests > 0).then(|| {
                format!("no test is affected: skipping {skipped}{}{}", self.saving(), self.caveat())
            });
        }
        (!self.changed.is_empty()).then(|| format!("changed: {}", some_of(&self.changed, NAMED_CHANGES)))
    }

    /// How many tests ran.
    pub fn outcome(&self) -> Option<String> {
        let Ran { tests: ran, new, failed_last_time, flaky } = self.ran;
        if self.savings.tests == 0 || !self.is_any_selected() {
            return (ran > 0).then(|| format!("recorded {}{}", count(ran, "test"), self.caveat()));
        }
        let kinds = [(new, "new"), (failed_last_time, "failed last time"), (flaky, "flaky")];
        let kinds: Vec<_> =
            kinds.iter().filter(|(n, _)| *n > 0).map(|(n, kind)| format!("{} {kind}", number(*n))).collect();
        let kinds = if kinds.is_empty() { String::new() } else { format!(" ({})", kinds.join(", ")) };
        let all = count(ran + self.savings.tests, "test");
        Some(format!("ran {} of {all}{kinds}{}{}", number(ran), self.saving(), self.caveat()))
    }

    fn saving(&self) -> String {
        match self.savings.micros {
            ..1_000_000 => String::new(),
            micros => format!(", saving about {}", duration(micros)),
        }
    }

    fn caveat(&self) -> String {
        match self.untraced_tasks {
            0 => String::new(),
            tasks => format!(", not counting {}", count(tasks, "untraced task")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn task(changed: &[&str], ran: usize, skipped: usize) -> Tally {
        Tally {
            changed: changed.iter().map(|&change| change.into()).collect(),
            selected_tasks: ran.min(1),
            tasks: 1,
            savings: Savings { tests: skipped, micros: 600_000 },
            ran: Ran { tests: ran, new: ran.min(1), ..Ran::default() },
            ..Tally::default()
        }
    }

    #[test]
    fn forty_tasks_add_up_and_name_each_change_once() {
        let idle = (0..38).map(|_| task(&[], 0, 100));
        let sum = idle.fold(task(&["a", "b"], 2, 0).plus(task(&["b", "c", "d"], 3, 5)), Tally::plus);
        assert_eq!(sum.cause().unwrap(), "changed: a; b; c; and 1 more");
        assert_eq!(sum.outcome().unwrap(), "ran 5 of 3,810 tests (2 new), saving about 24s");
    }

    #[test]
    fn a_sum_owns_up_to_the_tasks_that_it_cannot_count() {
        let sum = task(&[], 0, 2).plus(Tally { untraced_tasks: 1, ..Tally::default() });
        assert_eq!(
            sum.cause().unwrap(),
            "no test is affected: skipping 2 tests, not counting 1 untraced task"
        );
        assert_eq!(sum.outcome(), None);
    }
}
