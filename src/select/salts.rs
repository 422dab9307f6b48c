//! Stores start with different salts, so a merged history can hold one value under several.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::fingerprint::{ForeignTypes, Input, World};
use crate::protocol::Request;
use crate::store::{Cache, Fact, History, Store};
use crate::target::Target;

/// It takes the least of the history's salts, so stores that merge come to agree on one.
pub fn target_for(request: &Request, history: &History, store: &Store) -> Result<Target> {
    let mut salts: BTreeSet<_> = history.runs.values().map(|run| run.salt).collect();
    let salt = salts.pop_first().map_or_else(|| store.salt(), Ok)?;
    let twin =
        |salt| Target { class_path: Vec::new(), test_class_dirs: Vec::new(), ..Target::new(request, salt) };
    Ok(Target { twins: salts.into_iter().map(twin).collect(), ..Target::new(request, salt) })
}

pub struct OtherSalts<'a>(Vec<World<'a>>);

impl<'a> World<'a> {
    pub(super) fn under_other_salts(&self) -> OtherSalts<'a> {
        OtherSalts(self.target.twins.iter().flat_map(|twin| World::scan(twin, &Cache::NONE, None)).collect())
    }
}

impl OtherSalts<'_> {
    pub fn hold(&self, fact: &Fact) -> bool {
        let is_salted = matches!(
            fact.input,
            Input::Property(_)
                | Input::AllProperties
                | Input::Variable(_)
                | Input::VariablePrefix(_)
                | Input::AllVariables
                | Input::Runtime(_)
                | Input::Filter
        );
        is_salted
            && self.0.iter().any(|it| it.fingerprint(&fact.input, &ForeignTypes::new()) == fact.fingerprint)
    }
}
