//! Which changes each trace reaches, closely enough to order tests by.

use rustc_hash::FxHashMap;

use super::Changes;
use crate::store::{History, Trace};

const WORDS: usize = 8;

/// Changes by number. Past the 512th they share numbers, which keeps a set small.
#[derive(Debug, Clone, Copy, Default)]
pub struct ChangeSet([u64; WORDS]);

impl ChangeSet {
    pub fn of(change: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == change / 64 % WORDS) << (change % 64)))
    }

    pub fn with(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }

    pub fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// By scope.
pub struct Reach(Vec<ChangeSet>);

impl Reach {
    pub fn new(history: &History, changes: &Changes) -> Self {
        let mut numbers = FxHashMap::default();
        let mut sets = Vec::<ChangeSet>::with_capacity(history.scopes.len());
        for scope in &history.scopes {
            let own = scope.facts.iter().filter(|&&fact| changes.is_changed(fact)).map(|&fact| {
                let next = numbers.len();
                ChangeSet::of(*numbers.entry(&history.facts[fact as usize].input).or_insert(next))
            });
            let inherited = scope.inherits.iter().map(|&id| sets[id as usize]);
            sets.push(own.chain(inherited).fold(ChangeSet::default(), ChangeSet::with));
        }
        Self(sets)
    }

    pub fn of(&self, trace: &Trace) -> ChangeSet {
        self.0[trace.scope as usize]
    }
}
