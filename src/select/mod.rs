//! Decides which tests run. A test is skipped only on proof: a recorded pass whose every input is
//! the same now.

mod answer;
mod changes;
mod order;
mod plan;
mod reach;
mod request;
mod salts;
mod secrets;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

pub use changes::{Cause, Changes};
pub use order::Turn;
pub use plan::Plan;
pub use request::plan;
pub use secrets::Read;
use serde::{Deserialize, Serialize};

use crate::settings::Settings;
use crate::store::{History, TestClass, Trace};
use crate::words;

const SECONDS_A_DAY: i64 = 24 * 3600;

/// Why a test runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    /// No pass of it is recorded.
    New,
    Changed(Cause),
    Failed,
    /// It has both passed and failed on these inputs.
    Flaky,
    /// Its class failed outside its tests.
    ClassFailed,
    /// It cannot run apart from the other tests of its class, and one of those runs.
    WithItsClass,
    /// Selection is off for this run, for the reason given.
    Forced(String),
    /// `always-run` names it.
    Always,
    /// Its proof is older than `max-age-days`.
    Expired {
        days: i64,
    },
    /// JaCoCo is on, and other tests run that may use what it filled.
    FillsState,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Decision {
    Run(Reason),
    /// With its proof.
    Skip(Trace),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ClassSelection {
    /// The tests that the class is known to hold.
    pub tests: BTreeMap<String, Decision>,
    /// Why it may hold others. They run, being unknown.
    pub open: Option<Reason>,
    /// The proof for all that the class does outside its tests.
    pub set_up: Option<Trace>,
    /// It falls to another shard, so this run neither runs it nor learns anything of it.
    pub elsewhere: bool,
}

impl ClassSelection {
    pub fn runs(&self) -> bool {
        !self.elsewhere && self.is_selected()
    }

    pub fn is_selected(&self) -> bool {
        self.open.is_some() || self.tests.values().any(|decision| matches!(decision, Decision::Run(_)))
    }

    pub fn skips(&self, test: &str) -> bool {
        matches!(self.tests.get(test), Some(Decision::Skip(_)))
    }

    pub fn skipped(&self) -> impl Iterator<Item = (&String, &Trace)> {
        self.tests.iter().filter_map(|(name, decision)| match decision {
            Decision::Skip(proof) => Some((name, proof)),
            Decision::Run(_) => None,
        })
    }

    pub fn run_all(&mut self, reason: &Reason) {
        for decision in self.tests.values_mut().filter(|decision| matches!(decision, Decision::Skip(_))) {
            *decision = Decision::Run(reason.clone());
        }
    }
}

/// By top-level class.
pub type Selection = BTreeMap<String, ClassSelection>;

/// `now` is in seconds since 1970.
pub fn select(
    history: &History,
    changes: &Changes,
    owners: BTreeSet<&str>,
    settings: &Settings,
    now: i64,
) -> Selection {
    let unknown = TestClass::default();
    let overrule = |name: &str, proof: &Trace| {
        let days =
            history.runs.get(&proof.run).map_or(i64::MAX, |run| (now - run.unix_seconds) / SECONDS_A_DAY);
        let expired = (days >= settings.max_age_days.into()).then_some(Reason::Expired { days });
        settings.always_runs(name).then_some(Reason::Always).or(expired)
    };
    let select = |overrule: &dyn Fn(&str, &Trace) -> Option<Reason>| -> Selection {
        let class = |owner| history.classes.get(owner).unwrap_or(&unknown);
        owners
            .iter()
            .map(|&owner| (owner.to_owned(), select_class(owner, class(owner), changes, overrule)))
            .collect()
    };
    let selection = select(&overrule);
    if !selection.values().any(ClassSelection::runs) || !history.traces().any(|trace| trace.fills) {
        return selection;
    }
    // Alone, a test would find every cache empty, and never take the branch for a hit.
    select(&|name, proof| overrule(name, proof).or(proof.fills.then_some(Reason::FillsState)))
}

/// `overrule` can have a test run in spite of its proof.
fn select_class(
    owner: &str,
    class: &TestClass,
    changes: &Changes,
    overrule: impl Fn(&str, &Trace) -> Option<Reason>,
) -> ClassSelection {
    let verdict = decide(class.rosters.iter().map(|roster| &roster.trace), changes);
    let current = class.rosters.iter().rfind(|roster| changes.holds(&roster.trace));
    let Some(roster) = current.or(class.rosters.last()) else {
        return ClassSelection { open: Some(Reason::New), ..ClassSelection::default() };
    };
    let decide_test = |name: &String| match decide(class.tests.get(name).into_iter().flatten(), changes) {
        Decision::Skip(proof) => {
            (name.clone(), overrule(name, &proof).map_or(Decision::Skip(proof), Decision::Run))
        }
        run => (name.clone(), run),
    };
    let mut selection =
        ClassSelection { tests: roster.tests.iter().map(decide_test).collect(), ..ClassSelection::default() };
    match verdict {
        Decision::Skip(proof) => {
            selection.set_up = Some(proof);
            // A class that is disabled or assumed away lists no test that could be overruled.
            selection.open =
                roster.tests.is_empty().then(|| overrule(&words::dotted(owner), &proof)).flatten();
        }
        Decision::Run(Reason::Failed | Reason::Flaky) => {
            selection.open = Some(Reason::ClassFailed);
            selection.run_all(&Reason::ClassFailed);
        }
        Decision::Run(reason) => selection.open = Some(reason),
    }
    if roster.whole && selection.runs() {
        selection.run_all(&Reason::WithItsClass);
    }
    selection
}

fn decide<'a>(traces: impl DoubleEndedIterator<Item = &'a Trace> + Clone, changes: &Changes) -> Decision {
    let mut holding = traces.clone().rev().filter(|trace| changes.holds(trace));
    let failure = holding.clone().any(Trace::failed);
    match (holding.find(|trace| !trace.failed()), failure) {
        (Some(&proof), false) => Decision::Skip(proof),
        (Some(_), true) => Decision::Run(Reason::Flaky),
        (None, true) => Decision::Run(Reason::Failed),
        (None, false) => Decision::Run(
            traces.rev().find_map(|trace| changes.cause(trace)).map_or(Reason::New, Reason::Changed),
        ),
    }
}
