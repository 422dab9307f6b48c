//! Which traces a history keeps, and what it has taken back. Another store may still hold what this one
//! dropped, so a drop that matters leaves a retraction, which travels with the traces.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{History, Roster, Run, Stamp, Trace};

/// Enough to go back and forth between a few branches.
pub(super) const TRACES_KEPT: usize = 8;
/// After this many passes in a row on the same inputs, a failure is put down to chance.
const PASSES_THAT_CLEAR_A_FAILURE: u8 = 3;
/// The name that stands for every test of a task.
const EVERY_TEST: &str = "";

/// Each is by the name of a test, or of a top-level class.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Retractions {
    /// Passes from before this are no proof.
    pub(super) doubts: BTreeMap<String, Stamp>,
    /// The failure in this run was put down to chance.
    pub(super) cleared: BTreeSet<(String, Stamp)>,
}

impl Retractions {
    pub(super) fn doubt(&mut self, name: &str, before: Stamp) {
        let known = self.doubts.entry(name.to_owned()).or_default();
        *known = before.max(*known);
    }

    pub(super) fn add(&mut self, other: Self) {
        other.doubts.iter().for_each(|(name, &before)| self.doubt(name, before));
        self.cleared.extend(other.cleared);
    }

    /// Whether a trace from this run is taken back. A roster's `name` is its `owner`.
    pub(super) fn cover(&self, owner: &str, name: &str, trace: &Trace, run: &Run) -> bool {
        if trace.failed() {
            return self.cleared.contains(&(name.to_owned(), run.stamp));
        }
        let is_doubted = |name: &str| self.doubts.get(name).is_some_and(|&it| run.stamp < it);
        !self.doubts.is_empty() && [EVERY_TEST, owner, name, &on_code(name, run)].into_iter().any(is_doubted)
    }

    /// For when the passes from before `stamp` have expired anyway.
    pub fn forget_before(&mut self, stamp: Stamp) {
        self.doubts.retain(|_, before| *before >= stamp);
        self.cleared.retain(|(_, run)| *run >= stamp);
    }
}

/// Stands for a test's passes on the classes of this run, which other stores may hold.
fn on_code(name: &str, run: &Run) -> String {
    format!("{name} on {:x}", run.all_code)
}

/// An item in a list of traces.
pub(super) trait Traced {
    fn trace(&mut self) -> &mut Trace;
}

impl Traced for Trace {
    fn trace(&mut self) -> &mut Trace {
        self
    }
}

impl Traced for Roster {
    fn trace(&mut self) -> &mut Trace {
        &mut self.trace
    }
}

impl History {
    /// Adds a trace of the latest run. `holding` says of each scope whether its inputs are the same now.
    pub fn add_trace(&mut self, owner: String, name: String, trace: Trace, holding: &[bool]) {
        let traces = self.classes.entry(owner).or_default().tests.entry(name.clone()).or_default();
        append(traces, trace, &name, holding, &self.runs, &mut self.retractions);
    }

    /// Call it after [`Self::add_trace`] for the class's tests.
    pub fn add_roster(&mut self, owner: String, roster: Roster, holding: &[bool]) {
        let class = self.classes.entry(owner.clone()).or_default();
        append(&mut class.rosters, roster, &owner, holding, &self.runs, &mut self.retractions);
        let listed: BTreeSet<_> = class.rosters.iter().flat_map(|roster| &roster.tests).collect();
        class.tests.retain(|name, traces| listed.contains(name) || traces.iter().any(Trace::failed));
    }

    /// No pass of the class so far is proof, here or in any store that this one merges with.
    pub fn distrust_class(&mut self, owner: &str) {
        self.retractions.doubt(owner, self.next_stamp());
        self.classes.remove(owner);
    }

    pub fn distrust_all(&mut self) {
        self.retractions.doubt(EVERY_TEST, self.next_stamp());
        self.classes.clear();
    }

    /// Drops every pass but the latest of each test and class.
    pub(super) fn forget_earlier_passes(&mut self) {
        fn thin<T: Traced>(items: &mut Vec<T>) {
            let latest = items.pop();
            items.retain_mut(|item| item.trace().failed());
            items.extend(latest);
        }
        for class in self.classes.values_mut() {
            thin(&mut class.rosters);
            class.tests.values_mut().for_each(thin);
        }
        self.collect_garbage();
    }

    /// Drops the traces of runs up to this one.
    pub(super) fn forget_until(&mut self, until: Stamp) {
        let after_all = self.next_stamp();
        let Self { classes, runs, retractions, .. } = self;
        let is_old = |trace: &Trace| runs[&trace.run].stamp <= until;
        // A pass must not outlive a failure that cancels it.
        let mut loses_failure = |name: &str, trace: &Trace| {
            (trace.failed() && is_old(trace)).then(|| retractions.doubt(name, after_all)).is_some()
        };
        classes.retain(|owner, class| {
            if class.rosters.iter().any(|roster| loses_failure(owner, &roster.trace)) {
                return false;
            }
            class.rosters.retain(|roster| !is_old(&roster.trace));
            class.tests.retain(|name, traces| {
                let is_void = traces.iter().any(|trace| loses_failure(name, trace));
                traces.retain(|trace| !is_void && !is_old(trace));
                !traces.is_empty()
            });
            !class.rosters.is_empty() || !class.tests.is_empty()
        });
        self.collect_garbage();
    }
}

/// A new trace replaces the passes on the same inputs. A failure on them lasts until it is cleared.
fn append<T: Traced>(
    items: &mut Vec<T>,
    mut new: T,
    name: &str,
    holding: &[bool],
    runs: &BTreeMap<u32, Run>,
    retractions: &mut Retractions,
) {
    let (&number, run) = runs.last_key_value().expect("a run comes before its traces");
    new.trace().run = number;
    let fails = new.trace().failed();
    if fails {
        retractions.doubt(&on_code(name, run), run.stamp);
    }
    items.retain_mut(|item| {
        let old = item.trace();
        if !holding[old.scope as usize] {
            return true;
        }
        old.passes_since = old.passes_since.saturating_add(1);
        match (old.failed(), fails) {
            // The failure may have more inputs than this pass, and so cancel it only until one changes.
            (false, true) => retractions.doubt(name, run.stamp),
            (true, false) if old.passes_since < PASSES_THAT_CLEAR_A_FAILURE => return true,
            (true, false) => drop(retractions.cleared.insert((name.to_owned(), runs[&old.run].stamp))),
            _ => {}
        }
        false
    });
    let surplus = (items.len() + 1).saturating_sub(TRACES_KEPT);
    if items.drain(..surplus).any(|mut item| item.trace().failed()) {
        retractions.doubt(name, run.stamp);
        items.retain_mut(|item| item.trace().failed());
    }
    items.push(new);
}
