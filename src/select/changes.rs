//! Which recorded facts no longer hold, and which scopes that spoils.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::fingerprint::{Fingerprint, Input, UNSETTLED, World, of};
use crate::store::{Fact, FactId, History, LastCheck, ScopeId, Trace};

/// One changed input of a trace.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    pub input: Input,
    /// The shared scope that it came through.
    pub through: Option<String>,
}

/// The nearest changed fact that a scope holds or inherits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Spoiler {
    /// Method changes say the most, so they come first.
    is_not_method: bool,
    distance: u32,
    fact: FactId,
    through: Option<ScopeId>,
}

pub struct Changes<'a> {
    history: &'a History,
    changed: Vec<bool>,
    spoilers: Vec<Option<Spoiler>>,
}

fn check_key(world: &World) -> Fingerprint {
    of(&(env!("CARGO_PKG_VERSION"), world.class_path.all_code()))
}

impl<'a> Changes<'a> {
    /// Whether [`Self::new`] needs the world's classes loaded.
    pub fn need_classes(history: &History, world: &World) -> bool {
        history.last_check.key != check_key(world)
    }

    pub fn into_check(self, world: &World) -> LastCheck {
        LastCheck { key: check_key(world), changed: self.changed }
    }

    pub fn new(history: &'a History, world: &World) -> Self {
        let checked = (history.last_check.key == check_key(world)).then_some(&history.last_check.changed);
        Self::knowing(history, world, |at, fact| Some(checked.filter(|_| fact.input.is_code())?[at]))
    }

    /// `fresh` marks the facts that recording has just worked out.
    pub fn after_run(history: &'a History, world: &World, fresh: &[bool]) -> Self {
        Self::knowing(history, world, |at, _| fresh[at].then_some(false))
    }

    /// `known` says whether a fact has changed, if that needs no look.
    fn knowing(
        history: &'a History,
        world: &World,
        known: impl Fn(usize, &Fact) -> Option<bool> + Sync,
    ) -> Self {
        let other_salts = world.under_other_salts();
        let has_changed = |(at, fact): (usize, &Fact)| {
            known(at, fact).unwrap_or_else(|| {
                let now = || world.fingerprint(&fact.input, &history.foreign_types);
                fact.fingerprint == UNSETTLED
                    || !world.class_path.code.acts_alike(&fact.input, fact.fingerprint, now())
                        && !other_salts.hold(fact)
            })
        };
        let changed: Vec<_> = history.facts.par_iter().enumerate().map(has_changed).collect();
        let mut spoilers = Vec::<Option<Spoiler>>::with_capacity(history.scopes.len());
        for (id, scope) in history.scopes.iter().enumerate() {
            let own = scope.facts.iter().filter(|&&fact| changed[fact as usize]).map(|&fact| {
                let is_not_method = !matches!(history.facts[fact as usize].input, Input::Method { .. });
                Spoiler { is_not_method, distance: 0, fact, through: None }
            });
            let inherited = scope.inherits.iter().filter_map(|&id| spoilers[id as usize]);
            let nearest = own
                .chain(inherited.map(|spoiler| Spoiler { distance: spoiler.distance + 1, ..spoiler }))
                .min();
            let label = scope.label.as_ref().map(|_| id as ScopeId);
            spoilers.push(nearest.map(|spoiler| Spoiler { through: label.or(spoiler.through), ..spoiler }));
        }
        Self { history, changed, spoilers }
    }

    /// Whether every input of the trace is as it was.
    pub fn holds(&self, trace: &Trace) -> bool {
        self.spoilers[trace.scope as usize].is_none()
    }

    pub fn is_changed(&self, fact: FactId) -> bool {
        self.changed[fact as usize]
    }

    /// Whether the trace itself holds this input, and that has changed.
    pub fn has_changed(&self, trace: &Trace, input: &Input) -> bool {
        let facts = self.history.scopes[trace.scope as usize].facts.iter();
        facts.copied().any(|fact| self.is_changed(fact) && self.history.facts[fact as usize].input == *input)
    }

    /// For each scope, whether every input is as it was.
    pub fn holding(&self) -> Vec<bool> {
        self.spoilers.iter().map(Option::is_none).collect()
    }

    pub fn cause(&self, trace: &Trace) -> Option<Cause> {
        let spoiler = self.spoilers[trace.scope as usize]?;
        let through = spoiler.through.and_then(|scope| self.history.scopes[scope as usize].label.clone());
        Some(Cause { input: self.history.facts[spoiler.fact as usize].input.clone(), through })
    }

    /// Every changed input of these traces.
    pub fn inputs_of(&self, traces: impl IntoIterator<Item = &'a Trace>) -> BTreeSet<&'a Input> {
        let facts = self.history.facts.iter().zip(self.history.facts_of(traces)).zip(&self.changed);
        facts
            .filter(|&((_, reached), &changed)| reached && changed)
            .map(|((fact, _), _)| &fact.input)
            .collect()
    }
}
