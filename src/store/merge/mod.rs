//! The union of two histories. It is idempotent, and its traces do not depend on the order of merging.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::mem::take;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::retention::{Retractions, TRACES_KEPT, Traced};
use super::{History, LastCheck, Run, Scope, ScopeId};

impl History {
    /// Whether all its numbers lead somewhere. One from outside is asked before it is merged.
    pub fn is_well_formed(&self) -> bool {
        let is_sound = |(id, scope): (usize, &Scope)| {
            scope.facts.iter().all(|&fact| (fact as usize) < self.facts.len())
                && scope.inherits.iter().all(|&inherited| (inherited as usize) < id)
        };
        self.scopes.iter().enumerate().all(is_sound)
            && self
                .traces()
                .all(|it| (it.scope as usize) < self.scopes.len() && self.runs.contains_key(&it.run))
    }

    /// This history's runs keep their numbers, which the last plan cites. New ones follow.
    pub fn merge(&mut self, mut other: Self) {
        let own_last_run = self.last_run();
        let (scopes, runs) = (self.adopt_scopes(&mut other), self.adopt_runs(take(&mut other.runs)));
        other.traces_mut().for_each(|it| (it.scope, it.run) = (scopes[it.scope as usize], runs[&it.run]));
        for (owner, theirs) in other.classes {
            let class = self.classes.entry(owner).or_default();
            class.overwrites |= theirs.overwrites;
            class.rosters.extend(theirs.rosters);
            theirs.tests.into_iter().for_each(|(name, it)| class.tests.entry(name).or_default().extend(it));
        }
        self.retractions.add(other.retractions);
        self.settle();

        let cited: FxHashSet<_> = self.traces().map(|trace| trace.run).collect();
        self.runs.retain(|number, _| *number <= own_last_run || cited.contains(number));
        self.collect_garbage();
        let mut has_news = self.last_check.changed.len() != self.facts.len();
        for (name, theirs) in other.foreign_types {
            let known = self.foreign_types.entry(name).or_default();
            theirs.supertypes.into_iter().for_each(|it| has_news |= known.supertypes.insert(it));
            theirs.methods.into_iter().for_each(|it| has_news |= known.methods.insert(it));
        }
        if has_news {
            self.last_check = LastCheck::default();
        }
    }

    /// Gives the number here of each of the other's scopes.
    fn adopt_scopes(&mut self, other: &mut Self) -> Vec<ScopeId> {
        let mut facts = IndexSet::<_, FxBuildHasher>::from_iter(take(&mut self.facts));
        let fact_ids: Vec<_> = other.facts.drain(..).map(|fact| facts.insert_full(fact).0 as u32).collect();
        let mut scopes = IndexSet::<_, FxBuildHasher>::from_iter(take(&mut self.scopes));
        let mut scope_ids = Vec::with_capacity(other.scopes.len());
        for mut scope in other.scopes.drain(..) {
            for (ids, renumbered) in [(&mut scope.facts, &fact_ids), (&mut scope.inherits, &scope_ids)] {
                ids.iter_mut().for_each(|id| *id = renumbered[*id as usize]);
                ids.sort_unstable();
            }
            scope_ids.push(scopes.insert_full(scope).0 as u32);
        }
        (self.facts, self.scopes) = (Vec::from_iter(facts), Vec::from_iter(scopes));
        scope_ids
    }

    /// Gives the number here of each of the other's runs.
    fn adopt_runs(&mut self, runs: BTreeMap<u32, Run>) -> HashMap<u32, u32> {
        let mut numbers: HashMap<_, _> = self.runs.iter().map(|(&number, run)| (run.stamp, number)).collect();
        let mut runs = Vec::from_iter(runs);
        runs.sort_by_key(|(_, run)| run.stamp);
        let adopt = |(theirs, run): (u32, Run)| {
            (theirs, *numbers.entry(run.stamp).or_insert_with(|| self.add_run(run)))
        };
        runs.into_iter().map(adopt).collect()
    }

    fn settle(&mut self) {
        let Self { classes, runs, retractions, .. } = self;
        classes.retain(|owner, class| {
            settle(&mut class.rosters, [owner, owner], runs, retractions);
            class.tests.retain(|name, traces| {
                settle(traces, [owner, name], runs, retractions);
                !traces.is_empty()
            });
            !class.rosters.is_empty() || !class.tests.is_empty()
        });
    }
}

/// Leaves every failure once, and the latest passes on different inputs, unless they are taken back.
fn settle<T: Traced>(
    items: &mut Vec<T>,
    [owner, name]: [&String; 2],
    runs: &BTreeMap<u32, Run>,
    retractions: &Retractions,
) {
    let key = |mut item: T| (Reverse((runs[&item.trace().run].stamp, item.trace().passes_since)), item);
    let mut newest_first: Vec<_> = items.drain(..).map(key).collect();
    newest_first.sort_by_key(|&(key, _)| key);
    let (mut failures, mut passes) = (FxHashSet::default(), FxHashSet::default());
    for (Reverse((stamp, _)), mut item) in newest_first {
        let trace = item.trace();
        let stays = match trace.failed() {
            _ if retractions.cover(owner, name, trace, &runs[&trace.run]) => false,
            true => failures.insert((stamp, trace.scope)),
            false => passes.len() < TRACES_KEPT && passes.insert(trace.scope),
        };
        items.extend(stays.then_some(item));
    }
    items.reverse();
}
