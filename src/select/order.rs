//! The order that finds a failure soonest: recent failures, new tests, then the most changes not
//! yet covered per second. Build tools run a class at a time, so classes are ordered, and then the
//! tests of each.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use testsift_trace::NEW_TEST_RANK;

use super::reach::{ChangeSet, Reach, Reached};
use super::{Changes, ClassSelection, Decision, Reason, Selection};
use crate::fingerprint::{Code, Input};
use crate::store::{History, TestClass};

/// A failure is recent for this many runs.
const RECENT_RUNS: u32 = 5;
/// Shorter durations are mostly noise.
const LEAST_MICROS: u64 = 500;
/// A change counts this many times over in a test that executes it, against one that only inherits
/// it; and again in a class that is named after the changed one.
const CLOSER: u64 = 8;
/// Running a change again is worth this much less than running another method of its class for the first time.
const FRESHER: u64 = 4;

/// A class's turn in a run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Turn {
    pub owner: String,
    /// Its known tests that run.
    pub tests: Vec<String>,
    /// How many of those come before any new test.
    recent_failures: usize,
    /// The class decides the order of its tests.
    pub keeps_order: bool,
    /// It runs after the others, wherever the build puts it among its like.
    pub waits: bool,
}

impl Turn {
    pub fn ranks(&self) -> HashMap<String, u32> {
        let rank = |at| at as u32 + if at < self.recent_failures { 0 } else { NEW_TEST_RANK + 1 };
        self.tests.iter().cloned().zip((0..).map(rank)).collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    FailedRecently,
    New,
    Affected,
    /// It could break a test that used to run before it.
    Overwrites,
}

/// A test, or a class.
#[derive(Debug, Clone)]
struct Candidate<T> {
    item: T,
    urgency: Urgency,
    changes: Reached,
    /// How many of its tests reach a change.
    tries: u64,
    micros: u64,
    is_namesake: bool,
}

impl<T> Candidate<T> {
    /// What it adds per hour, as whole numbers that can be compared: first in changes that are not yet covered,
    /// and then in chances that a covered one shows.
    fn rates(&self, covered: Reached) -> [u64; 2] {
        let gain = |covered| {
            let count = |changes: ChangeSet| u64::from(changes.without(covered).len());
            self.tries * (count(self.changes.all) + (CLOSER - 1) * count(self.changes.own))
        };
        let fresh = FRESHER * CLOSER * u64::from(self.changes.near.without(covered.near).len());
        let weight = if self.is_namesake { CLOSER } else { 1 } * 3_600_000_000;
        [gain(covered.all), gain(ChangeSet::default()) + fresh]
            .map(|gain| gain.saturating_mul(weight) / self.micros.max(LEAST_MICROS))
    }
}

/// Also adds all their changes to `covered`.
fn prioritise<T>(candidates: Vec<Candidate<T>>, covered: &mut Reached) -> Vec<Candidate<T>> {
    let key = |at: usize, covered| {
        let candidate = &candidates[at];
        (Reverse(candidate.urgency), candidate.rates(covered), Reverse(candidate.micros), Reverse(at))
    };
    let mut waiting: BinaryHeap<_> = (0..candidates.len()).map(|at| key(at, *covered)).collect();
    let mut ranks = vec![0; candidates.len()];
    // A rate only ever falls, so only the best needs another look.
    while let Some(best @ (.., Reverse(at))) = waiting.pop() {
        if key(at, *covered) < best {
            waiting.push(key(at, *covered));
        } else {
            ranks[at] = candidates.len() - waiting.len();
            *covered = covered.with(candidates[at].changes);
        }
    }
    let mut ranked: Vec<_> = ranks.into_iter().zip(candidates).collect();
    ranked.sort_unstable_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|(_, candidate)| candidate).collect()
}

/// Those that run, in the order in which they last did.
fn tests_of<'a>(
    selected: &'a ClassSelection,
    class: &TestClass,
    reach: &Reach,
    last_run: u32,
) -> Vec<Candidate<&'a String>> {
    let candidate = |(name, decision): (&'a String, &Decision)| {
        let Decision::Run(reason) = decision else { return None };
        let traces = class.tests.get(name).map_or(&[][..], Vec::as_slice);
        let urgency = match reason {
            _ if traces.iter().any(|trace| trace.failed() && trace.run + RECENT_RUNS > last_run) => {
                Urgency::FailedRecently
            }
            Reason::Failed | Reason::Flaky | Reason::ClassFailed => Urgency::FailedRecently,
            Reason::New => Urgency::New,
            _ => Urgency::Affected,
        };
        let (changes, micros) =
            traces.last().map(|trace| (reach.of(trace), trace.micros)).unwrap_or_default();
        Some(Candidate { item: name, urgency, changes, tries: 1, micros, is_namesake: false })
    };
    let listed = class.rosters.last().into_iter().flat_map(|roster| &roster.tests);
    let positions: FxHashMap<_, _> = listed.zip(0..).collect();
    let mut tests: Vec<_> = selected.tests.iter().filter_map(candidate).collect();
    tests.sort_by_key(|test| positions.get(test.item).copied().unwrap_or(u32::MAX));
    tests
}

/// The classes that run.
pub fn order(selection: &Selection, history: &History, changes: &Changes, code: &Code) -> Vec<Turn> {
    let (reach, unknown) = (Reach::new(history, changes), TestClass::default());
    let classes = selection.iter().filter(|(_, selected)| selected.runs()).map(|(owner, selected)| {
        let class = history.classes.get(owner).unwrap_or(&unknown);
        let tests = tests_of(selected, class, &reach, history.last_run());
        let roster = class.rosters.last();
        let gains_tests =
            roster.is_none_or(|roster| changes.has_changed(&roster.trace, &Input::Roster(owner.clone())));
        let own_urgency = match selected.open {
            Some(Reason::ClassFailed) => Urgency::FailedRecently,
            Some(_) if gains_tests => Urgency::New,
            _ => Urgency::Affected,
        };
        let keeps_order = class.overwrites
            || class.rosters.iter().any(|roster| roster.whole)
            || code.test_family(owner).into_iter().any(|name| code.declares_order(name));
        let changes = tests.iter().map(|test| test.changes).fold(Reached::default(), Reached::with);
        let micros: u64 = tests
            .iter()
            .map(|test| test.micros.max(LEAST_MICROS))
            .chain(roster.map(|roster| roster.trace.micros))
            .sum();
        Candidate {
            urgency: if class.overwrites {
                Urgency::Overwrites
            } else {
                tests.iter().map(|test| test.urgency).fold(own_urgency, Ord::min)
            },
            changes,
            tries: tests.iter().filter(|test| test.changes.all.len() > 0).count() as u64,
            micros,
            is_namesake: reach.is_namesake(owner, changes),
            item: (owner, tests, keeps_order),
        }
    });
    let mut covered = Reached::default();
    let turn = |Candidate { item: (owner, mut tests, keeps_order), urgency, .. }: Candidate<(
        &String,
        Vec<Candidate<&String>>,
        bool,
    )>| {
        if !keeps_order {
            tests = prioritise(tests, &mut covered);
            // JUnit runs nested classes after the tests of the class around them.
            tests.sort_by_key(|test| test.item.as_bytes().get(owner.len()) != Some(&b'#'));
        }
        Turn {
            owner: owner.clone(),
            recent_failures: tests.iter().take_while(|test| test.urgency == Urgency::FailedRecently).count(),
            tests: tests.into_iter().map(|test| test.item.clone()).collect(),
            keeps_order,
            waits: urgency == Urgency::Overwrites,
        }
    };
    prioritise(classes.collect(), &mut Reached::default()).into_iter().map(turn).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn candidate<T>(item: T, urgency: Urgency, changes: &[usize], micros: u64) -> Candidate<T> {
        let changes =
            changes.iter().map(|&change| ChangeSet::of(change)).fold(ChangeSet::default(), ChangeSet::with);
        Candidate {
            item,
            urgency,
            changes: Reached { all: changes, own: changes, ..Reached::default() },
            tries: 1,
            micros,
            is_namesake: false,
        }
    }

    #[test]
    fn failures_come_first_then_new_tests_then_what_covers_most_per_second() {
        let candidates = vec![
            candidate("repeats", Urgency::Affected, &[0], 1_500),
            candidate("slow but alone", Urgency::Affected, &[2], 900_000),
            candidate("broad", Urgency::Affected, &[0, 1], 2_000),
            candidate("new", Urgency::New, &[], 0),
            candidate("failed", Urgency::FailedRecently, &[], 5_000_000),
        ];
        let order: Vec<_> =
            prioritise(candidates, &mut Reached::default()).iter().map(|it| it.item).collect();
        assert_eq!(order, ["failed", "new", "broad", "slow but alone", "repeats"]);
    }

    #[test]
    fn once_a_change_is_covered_other_methods_of_its_class_come_before_repeats() {
        let running = |item, method, micros| {
            let mut candidate = candidate(item, Urgency::Affected, &[0], micros);
            candidate.changes.near = ChangeSet::of(method);
            candidate
        };
        let candidates =
            vec![running("repeats", 0, 2_000), running("other", 1, 3_000), running("quick", 0, 1_000)];
        let order: Vec<_> =
            prioritise(candidates, &mut Reached::default()).iter().map(|it| it.item).collect();
        assert_eq!(order, ["quick", "other", "repeats"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn each_pick_covers_the_most_per_second_of_those_left(
            tests in prop::collection::vec((prop::collection::vec(0..12usize, 0..4), 0..50_000u64), 0..25)
        ) {
            let candidates = tests.iter().enumerate().map(|(at, (changes, micros))| candidate(at, Urgency::Affected, changes, *micros));
            let order = prioritise(candidates.collect(), &mut Reached::default());
            let mut covered = Reached::default();
            for (at, pick) in order.iter().enumerate() {
                prop_assert!(order[at..].iter().all(|later| later.rates(covered) <= pick.rates(covered)));
                covered = covered.with(pick.changes);
            }
            let mut items: Vec<_> = order.iter().map(|it| it.item).collect();
            items.sort_unstable();
            prop_assert_eq!(items, Vec::from_iter(0..tests.len()));
        }
    }
}
