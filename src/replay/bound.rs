//! The class-level bound: what a selector with no overhead would take, if it ran each test class that
//! touched a changed class.

use std::collections::BTreeMap;
use std::iter::Sum;

use serde::{Deserialize, Serialize};

use super::impact::TracedClass;

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bound {
    pub classes: usize,
    pub tests: usize,
    /// The classes' share of the plain test phase.
    pub micros: u64,
    /// The same, but a task that runs any class pays all of its time outside classes.
    pub with_start_up_micros: u64,
}

impl Bound {
    /// `phase` is the task's time in the plain build, and `reported` has each class's time there.
    pub fn of_task(classes: &[TracedClass], phase: u64, reported: &BTreeMap<String, u64>) -> Self {
        if classes.is_empty() {
            // Without traces, no selector could skip anything.
            return Self { micros: phase, with_start_up_micros: phase, ..Self::default() };
        }
        let time = |class: &TracedClass| reported.get(&class.owner).copied().unwrap_or(class.micros).max(1);
        let chosen = || classes.iter().filter(|class| class.touches_a_change);
        let (part, whole) = (chosen().map(time).sum::<u64>(), classes.iter().map(time).sum::<u64>());
        // A share, because classes that run in parallel add up to more than the phase.
        let share = |of: u64| (u128::from(of) * u128::from(part) / u128::from(whole)) as u64;
        let start_up = phase.saturating_sub(whole);
        Self {
            classes: chosen().count(),
            tests: chosen().map(|class| class.tests).sum(),
            micros: share(phase),
            with_start_up_micros: if part == 0 { 0 } else { start_up + share(phase - start_up) },
        }
    }
}

impl Sum for Bound {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self {
            classes: a.classes + b.classes,
            tests: a.tests + b.tests,
            micros: a.micros + b.micros,
            with_start_up_micros: a.with_start_up_micros + b.with_start_up_micros,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of two classes that take 100 and 300, the first touches a change, or neither does.
    fn bound(touches_a_change: bool, phase: u64) -> Bound {
        let classes = [
            TracedClass { owner: "Reported".into(), touches_a_change, tests: 2, micros: 9999 },
            TracedClass { owner: "OnlyTraced".into(), touches_a_change: false, tests: 5, micros: 300 },
        ];
        Bound::of_task(&classes, phase, &[("Reported".into(), 100)].into())
    }

    #[test]
    fn a_class_costs_its_share_of_the_plain_phase() {
        assert_eq!(bound(true, 1000), Bound { classes: 1, tests: 2, micros: 250, with_start_up_micros: 700 });
    }

    #[test]
    fn parallel_classes_cost_less_than_their_own_time() {
        assert_eq!(bound(true, 200), Bound { classes: 1, tests: 2, micros: 50, with_start_up_micros: 50 });
    }

    #[test]
    fn a_task_with_no_class_to_run_costs_nothing() {
        assert_eq!(bound(false, 1000), Bound::default());
    }
}
