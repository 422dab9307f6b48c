//! Which changes each trace reaches, closely enough to order tests by.

use rustc_hash::FxHashMap;
use testsift_trace::owner_of;

use super::Changes;
use crate::fingerprint::{Input, LOCAL_MARK};
use crate::store::{FactId, History, Trace};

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

/// The changes that a test depends on.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reached {
    pub all: ChangeSet,
    /// Those that come through no shared scope.
    pub own: ChangeSet,
    /// The methods of changed classes that it executes itself, numbered apart from the changes.
    pub near: ChangeSet,
}

impl Reached {
    pub fn with(self, other: Self) -> Self {
        Self {
            all: self.all.with(other.all),
            own: self.own.with(other.own),
            near: self.near.with(other.near),
        }
    }
}

pub struct Reach<'a> {
    by_scope: Vec<Reached>,
    /// The changed methods of each top-level class, by its simple name.
    by_class: FxHashMap<&'a str, ChangeSet>,
}

impl<'a> Reach<'a> {
    pub fn new(history: &'a History, changes: &Changes) -> Self {
        let (mut numbers, mut by_class) = (FxHashMap::default(), FxHashMap::<_, ChangeSet>::default());
        let inputs = || history.facts.iter().map(|fact| &fact.input);
        for (input, _) in inputs().zip(0..).filter(|&(_, fact)| changes.is_changed(fact)) {
            let next = numbers.len();
            let number = *numbers.entry(input).or_insert(next);
            if let Input::Method { class, .. } = input {
                let changed = by_class.entry(simple_name(class)).or_default();
                *changed = changed.with(ChangeSet::of(number));
            }
        }
        let mut neighbours = FxHashMap::default();
        let number = |(input, fact): (&'a Input, FactId)| {
            let is_near =
                matches!(input, Input::Method { class, .. } if by_class.contains_key(simple_name(class)));
            let next = neighbours.len();
            let near = is_near.then(|| *neighbours.entry(input).or_insert(next));
            (changes.is_changed(fact).then(|| numbers[input]), near)
        };
        let by_fact: Vec<_> = inputs().zip(0..).map(number).collect();

        let mut by_scope = Vec::<Reached>::with_capacity(history.scopes.len());
        for scope in &history.scopes {
            let facts = scope.facts.iter().map(|&fact| by_fact[fact as usize]);
            let own = facts.filter(|&numbers| numbers != (None, None)).map(|(change, near)| {
                let [own, near] = [change, near].map(|number| number.map(ChangeSet::of).unwrap_or_default());
                Reached { all: own, own, near }
            });
            let inherited = scope.inherits.iter().map(|&id| by_scope[id as usize]);
            let reached = own.chain(inherited).fold(Reached::default(), Reached::with);
            let is_shared = scope.label.is_some();
            by_scope.push(if is_shared {
                Reached { all: reached.all, ..Reached::default() }
            } else {
                reached
            });
        }
        Self { by_scope, by_class }
    }

    pub fn of(&self, trace: &Trace) -> Reached {
        self.by_scope[trace.scope as usize]
    }

    /// Whether a test class is named after a class in which it reaches a change, as `OrderTest` or `TestOrder` is.
    pub fn is_namesake(&self, owner: &str, reached: Reached) -> bool {
        let name = simple_name(owner);
        let starts = (1..=name.len()).filter_map(|end| name.get(..end));
        let mut changed = starts.chain(name.strip_prefix("Test")).filter_map(|name| self.by_class.get(name));
        changed.any(|changed| changed.without(reached.all).len() < changed.len())
    }
}

fn simple_name(stable_class: &str) -> &str {
    let owner = owner_of(stable_class.split(LOCAL_MARK).next().unwrap_or_default());
    owner.rsplit('/').next().unwrap_or_default()
}
