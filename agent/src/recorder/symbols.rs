//! Numbers every distinct use, and the probes that stand for some of them.

use rustc_hash::FxHashMap;
use testsift_trace::{Use, UseId};

use super::Recorder;
use crate::bridge::Probe;
use crate::state::{Slot, SlotId};

#[derive(Default)]
struct Symbol {
    /// Until it has been written to the file.
    unwritten: Option<Box<Use>>,
    is_project_code: bool,
    counted: u32,
    /// The state that the probed code can reach.
    slots: Box<[SlotId]>,
    /// On entry, and before returns. A class that is loaded again gets the same ones.
    probes: [Option<Probe>; 2],
}

#[derive(Default)]
pub struct Symbols {
    ids: FxHashMap<Use, UseId>,
    all: Vec<Symbol>,
    /// What each probe stands for.
    pub probes: Vec<UseId>,
    /// The class of each use that an initialiser can report.
    pub initialised: FxHashMap<UseId, String>,
}

/// Where in a method a probe is.
#[derive(Clone, Copy)]
pub enum Site {
    Entry,
    Return,
}

impl Symbols {
    pub fn intern(&mut self, what: Use) -> UseId {
        *self.ids.entry(what).or_insert_with_key(|what| {
            self.all.push(Symbol {
                unwritten: Some(what.clone().into()),
                is_project_code: matches!(what, Use::Method { .. }),
                ..Symbol::default()
            });
            (self.all.len() - 1) as UseId
        })
    }

    pub fn find(&self, what: &Use) -> Option<UseId> {
        self.ids.get(what).copied()
    }

    pub fn slots(&self, id: UseId) -> &[SlotId] {
        &self.all[id as usize].slots
    }

    pub fn is_project_code(&self, id: UseId) -> bool {
        self.all[id as usize].is_project_code
    }

    pub fn take_unwritten(&mut self, id: UseId) -> Option<Use> {
        self.all[id as usize].unwritten.take().map(|what| *what)
    }
}

impl Recorder {
    /// Numbers a use of code that can reach `slots`.
    pub fn code(&mut self, what: Use, slots: impl IntoIterator<Item = Slot>) -> UseId {
        let id = self.symbols.intern(what);
        self.symbols.all[id as usize].slots = slots.into_iter().map(|slot| self.state.id(slot)).collect();
        id
    }

    /// How often this has been called for the use, this time included.
    pub fn count(&mut self, what: Use) -> u32 {
        let id = self.symbols.intern(what);
        let counted = &mut self.symbols.all[id as usize].counted;
        *counted = counted.saturating_add(1);
        *counted
    }

    pub fn name_initialiser(&mut self, code: UseId, class: &str) {
        self.symbols.initialised.insert(code, class.to_owned());
    }

    pub fn probe(&mut self, code: UseId, site: Site) -> Probe {
        let Symbols { all, probes, .. } = &mut self.symbols;
        *all[code as usize].probes[site as usize].get_or_insert_with(|| {
            probes.push(code);
            (probes.len() - 1) as Probe
        })
    }

    /// How many probes have been given out.
    pub fn probes(&self) -> Probe {
        self.symbols.probes.len() as Probe
    }
}
