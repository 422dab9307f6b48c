//! Numbers every distinct use. A probe's number is that of the use that it stands for.

use rustc_hash::FxHashMap;
use testsift_trace::{Use, UseId};

use super::Recorder;
use crate::state::{Slot, SlotId};

#[derive(Clone, Copy)]
pub enum Meaning {
    Use,
    /// The method with this probe is returning, and may have stored something.
    Check(UseId),
}

struct Symbol {
    meaning: Meaning,
    /// Until it has been written to the file.
    unwritten: Option<Use>,
    /// The state that the probed code can reach.
    slots: Vec<SlotId>,
}

#[derive(Default)]
pub struct Symbols {
    ids: FxHashMap<Use, UseId>,
    checks: FxHashMap<UseId, UseId>,
    all: Vec<Symbol>,
    /// The class of each probe that an initialiser can have.
    initialised: FxHashMap<UseId, String>,
}

impl Symbols {
    pub fn intern(&mut self, what: Use) -> UseId {
        *self.ids.entry(what).or_insert_with_key(|what| {
            self.all.push(Symbol { meaning: Meaning::Use, unwritten: Some(what.clone()), slots: Vec::new() });
            (self.all.len() - 1) as UseId
        })
    }

    pub fn find(&self, what: &Use) -> Option<UseId> {
        self.ids.get(what).copied()
    }

    pub fn meaning(&self, id: UseId) -> Meaning {
        self.all[id as usize].meaning
    }

    pub fn slots(&self, id: UseId) -> &[SlotId] {
        &self.all[id as usize].slots
    }

    pub fn take_unwritten(&mut self, id: UseId) -> Option<Use> {
        self.all[id as usize].unwritten.take()
    }

    pub fn initialised_class(&self, probe: UseId) -> &str {
        &self.initialised[&probe]
    }
}

impl Recorder {
    /// The number of the probe for `what`, whose code can reach `slots`.
    pub fn probe(&mut self, what: Use, slots: impl IntoIterator<Item = Slot>) -> UseId {
        let initialised = match &what {
            Use::Method { class, method } if method.starts_with("<clinit>") => Some(class.clone()),
            Use::Class(class) => Some(class.clone()),
            _ => None,
        };
        let id = self.symbols.intern(what);
        self.symbols.initialised.extend(initialised.map(|class| (id, class)));
        self.symbols.all[id as usize].slots = slots.into_iter().map(|slot| self.state.id(slot)).collect();
        id
    }

    /// The number of the probe before the returns of the method that has `probe`.
    pub fn check_probe(&mut self, probe: UseId) -> UseId {
        let Symbols { checks, all, .. } = &mut self.symbols;
        *checks.entry(probe).or_insert_with(|| {
            all.push(Symbol { meaning: Meaning::Check(probe), unwritten: None, slots: Vec::new() });
            (all.len() - 1) as UseId
        })
    }
}
