//! A stored plan keeps the fingerprints of only those variables and properties that a test has read. With the
//! salt beside it, the fingerprint of a short secret could be guessed.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::Plan;
use crate::fingerprint::{Fingerprint, Input, binds};
use crate::store::{History, Store};
use crate::target::Target;

/// The inputs that are variables or properties.
#[derive(PartialEq)]
pub struct Read(FxHashSet<Input>);

impl Read {
    pub fn by(history: &History) -> Self {
        use Input::{AllProperties, AllVariables, Property, Variable, VariablePrefix};
        let inputs = history.facts.iter().map(|fact| &fact.input);
        let is_setting = |it: &&Input| {
            matches!(it, Property(_) | AllProperties | Variable(_) | VariablePrefix(_) | AllVariables)
        };
        Self(inputs.filter(is_setting).cloned().collect())
    }

    fn hide_others(&self, target: &mut Target) {
        let keep = |values: &mut BTreeMap<String, Fingerprint>, is_read_by: fn(&String, &Input) -> bool| {
            values.retain(|name, _| self.0.iter().any(|input| is_read_by(name, input)))
        };
        keep(&mut target.properties, |name, input| match input {
            Input::Property(key) => key == name,
            other => *other == Input::AllProperties,
        });
        keep(&mut target.variables, |name, input| match input {
            Input::Variable(read) => read == name,
            Input::VariablePrefix(prefix) => binds(prefix, name),
            other => *other == Input::AllVariables,
        });
        target.twins.iter_mut().for_each(|twin| self.hide_others(twin));
    }
}

impl Plan {
    /// For `why`, `status` and reports.
    pub fn save_as_last(&mut self, store: &Store, read: &Read) -> Result<()> {
        let whole = self.target.clone();
        read.hide_others(&mut self.target);
        let saved = store.save_last_plan(&whole.name, self);
        self.target = whole;
        saved
    }
}
