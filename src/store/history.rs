//! The traces of one test task. This is the stored format: see `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};
use testsift_trace::Outcome;

use super::retention::Retractions;
use crate::fingerprint::{Fingerprint, ForeignTypes, Input};

pub type FactId = u32;
pub type ScopeId = u32;
/// Names a run in every store, and orders it among the others: about the nanoseconds since 1970.
pub type Stamp = u64;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct History {
    pub facts: Vec<Fact>,
    /// Each comes after those that it inherits. Equal scopes are stored once.
    pub scopes: Vec<Scope>,
    /// By the internal name of a top-level class.
    pub classes: BTreeMap<String, TestClass>,
    /// Numbered as they reached this store.
    pub runs: BTreeMap<u32, Run>,
    pub retractions: Retractions,
    pub foreign_types: ForeignTypes,
    pub last_check: LastCheck,
}

/// Which facts did not hold after the latest run. While the class path stays the same, those about
/// code need no second look.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LastCheck {
    /// Of the class path, and of the release that checked.
    pub key: Fingerprint,
    pub changed: Vec<bool>,
}

/// An input, and the fingerprint that it had.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fact {
    pub input: Input,
    #[serde(with = "postcard::fixint::le")]
    pub fingerprint: Fingerprint,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Scope {
    /// What the work was, if it was done once for many tests.
    pub label: Option<String>,
    pub facts: Vec<FactId>,
    pub inherits: Vec<ScopeId>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct TestClass {
    /// Oldest first, as are each test's traces.
    pub rosters: Vec<Roster>,
    pub tests: BTreeMap<String, Vec<Trace>>,
    /// In some run it left shared state changed, or read such state. Its place in the build's order matters.
    pub overwrites: bool,
}

/// Which tests a class held. Without that, only a JVM could tell that there is no new one.
#[derive(Debug, Serialize, Deserialize)]
pub struct Roster {
    /// It failed if one of the class's containers did. Its duration is the time outside the tests.
    pub trace: Trace,
    /// Those that ran are in their order of running.
    pub tests: Vec<String>,
    /// The tests cannot run apart.
    pub whole: bool,
}

/// One run of one test.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// Holds or inherits all its inputs.
    pub scope: ScopeId,
    pub outcome: Outcome,
    pub micros: u64,
    /// How many tests a build's report counts it as.
    pub invocations: u32,
    /// A key of the history's runs.
    pub run: u32,
    /// For a failure: how many later runs have passed on the same inputs.
    pub passes_since: u8,
    /// Under JaCoCo, it was the first to change some shared state of a main class.
    pub fills: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Run {
    pub stamp: Stamp,
    pub unix_seconds: i64,
    pub commit: Option<String>,
    /// Of the whole class path.
    pub all_code: Fingerprint,
    /// In the fingerprints of its properties and variables.
    pub salt: u64,
}

impl Run {
    pub fn when(&self) -> String {
        crate::words::when(self.unix_seconds, self.commit.as_deref())
    }
}

impl Trace {
    pub fn failed(&self) -> bool {
        self.outcome == Outcome::Failed
    }
}

impl History {
    pub fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.classes.values().flat_map(|class| {
            class.rosters.iter().map(|roster| &roster.trace).chain(class.tests.values().flatten())
        })
    }

    pub(super) fn traces_mut(&mut self) -> impl Iterator<Item = &mut Trace> {
        self.classes.values_mut().flat_map(|class| {
            class.rosters.iter_mut().map(|roster| &mut roster.trace).chain(class.tests.values_mut().flatten())
        })
    }

    pub fn last_run(&self) -> u32 {
        self.runs.keys().next_back().copied().unwrap_or(0)
    }

    /// Gives its number.
    pub fn add_run(&mut self, run: Run) -> u32 {
        self.runs.insert(self.last_run() + 1, run);
        self.last_run()
    }

    /// Later than all that this history knows of, also if that came from a clock that is ahead.
    pub fn next_stamp(&self) -> Stamp {
        let now = jiff::Timestamp::now().as_nanosecond() as Stamp;
        let known = self.runs.values().map(|run| run.stamp).chain(self.retractions.doubts.values().copied());
        // Two stores that are behind the same clock must not count up to the same stamp.
        known
            .max()
            .filter(|&latest| latest >= now)
            .map_or(now, |latest| latest.saturating_add(1 + now % 1_000_000_000))
    }

    /// For each scope, whether one of these traces holds or inherits it.
    fn reached<'a>(&self, traces: impl IntoIterator<Item = &'a Trace>) -> Vec<bool> {
        let mut reached = vec![false; self.scopes.len()];
        traces.into_iter().for_each(|trace| reached[trace.scope as usize] = true);
        for (id, scope) in self.scopes.iter().enumerate().rev() {
            if reached[id] {
                scope.inherits.iter().for_each(|&id| reached[id as usize] = true);
            }
        }
        reached
    }

    /// For each fact, whether it is an input of one of these traces.
    pub fn facts_of<'a>(&self, traces: impl IntoIterator<Item = &'a Trace>) -> Vec<bool> {
        let mut facts = vec![false; self.facts.len()];
        for (scope, _) in self.scopes.iter().zip(self.reached(traces)).filter(|&(_, reached)| reached) {
            scope.facts.iter().for_each(|&id| facts[id as usize] = true);
        }
        facts
    }

    /// A trace's facts, each with the shared scope that it first comes through, if it is not the test's own.
    pub fn facts_with_sources(&self, trace: &Trace) -> Vec<(&Fact, Option<&str>)> {
        let (mut seen, mut facts) = (BTreeSet::new(), BTreeMap::new());
        let mut pending = VecDeque::from([(trace.scope, None)]);
        while let Some((id, through)) = pending.pop_front() {
            let scope = &self.scopes[id as usize];
            let through = through.or(scope.label.as_deref());
            for &fact in &scope.facts {
                facts.entry(fact).or_insert(through);
            }
            pending.extend(scope.inherits.iter().filter(|&&id| seen.insert(id)).map(|&id| (id, through)));
        }
        facts.into_iter().map(|(id, through)| (&self.facts[id as usize], through)).collect()
    }

    /// Drops the scopes, facts and runs that no trace needs.
    pub fn collect_garbage(&mut self) {
        let traces: Vec<Trace> = self.traces().copied().collect();
        let (scopes, facts) = (self.reached(&traces), self.facts_of(&traces));
        keep(&mut self.last_check.changed, &facts);
        let (scopes, facts) = (keep(&mut self.scopes, &scopes), keep(&mut self.facts, &facts));
        let runs: BTreeSet<_> = traces.iter().map(|trace| trace.run).chain([self.last_run()]).collect();
        self.runs.retain(|run, _| runs.contains(run));
        for scope in &mut self.scopes {
            scope.inherits.iter_mut().for_each(|id| *id = scopes[*id as usize]);
            scope.facts.iter_mut().for_each(|id| *id = facts[*id as usize]);
        }
        self.traces_mut().for_each(|trace| trace.scope = scopes[trace.scope as usize]);
    }
}

/// Keeps the wanted items, and gives the new index of each.
fn keep<T>(items: &mut Vec<T>, wanted: &[bool]) -> Vec<u32> {
    let mut flags = wanted.iter();
    items.retain(|_| flags.next() == Some(&true));
    wanted.iter().scan(0, |next, &wanted| Some(std::mem::replace(next, *next + u32::from(wanted)))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Postcard stores fields and variants by position, so a store written before any such change
    /// would be misread. If this fails, raise `FORMAT` and migrate.
    #[test]
    fn the_stored_form_is_that_of_this_format() {
        let trace = Trace {
            scope: 1,
            outcome: Outcome::Failed,
            micros: 2,
            invocations: 3,
            run: 4,
            passes_since: 5,
            fills: true,
        };
        let roster = Roster { trace, tests: vec!["t".into()], whole: true };
        let history = History {
            facts: vec![Fact { input: Input::Filter, fingerprint: 6 }],
            scopes: vec![Scope { label: Some("l".into()), facts: vec![7], inherits: vec![8] }],
            classes: [(
                "C".into(),
                TestClass {
                    rosters: vec![roster],
                    tests: [("t".into(), vec![trace])].into(),
                    overwrites: true,
                },
            )]
            .into(),
            runs: [(
                9,
                Run { stamp: 13, unix_seconds: 10, commit: Some("c".into()), all_code: 11, salt: 14 },
            )]
            .into(),
            retractions: Retractions {
                doubts: [("d".into(), 15)].into(),
                cleared: [("e".into(), 16)].into(),
            },
            foreign_types: [("F".into(), Default::default())].into(),
            last_check: LastCheck { key: 12, changed: vec![true] },
        };
        let expected: [&[u8]; 7] = [
            &[1, 24, 6, 0, 0, 0, 0, 0, 0, 0],
            &[1, 1, 1, b'l', 1, 7, 1, 8],
            &[1, 1, b'C', 1, 1, 2, 2, 3, 4, 5, 1, 1, 1, b't', 1, 1, 1, b't', 1, 1, 2, 2, 3, 4, 5, 1, 1],
            &[1, 9, 13, 20, 1, 1, b'c', 11, 14],
            &[1, 1, b'd', 15, 1, 1, b'e', 16],
            &[1, 1, b'F', 0, 0],
            &[12, 1, 1],
        ];
        assert_eq!((crate::store::FORMAT, postcard::to_stdvec(&history).unwrap()), (3, expected.concat()));
    }
}
