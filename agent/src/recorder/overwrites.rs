//! Finds the test classes whose place in the build's order matters: those that leave shared state changed, and
//! those that then read it.

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_trace::ScopeId;

use super::{JVM_SCOPE, OpenScope, Recorder};
use crate::state::{Finding, SlotId};

#[derive(Default)]
pub struct Overwrites {
    /// The test or container that first reached each static field.
    first_readers: FxHashMap<SlotId, ScopeId>,
    /// The static fields that a test assigned after an earlier one had read them, and did not put back.
    left_changed: FxHashSet<SlotId>,
    /// By class: the default locale or time zone before the running class set one, and now.
    defaults: FxHashMap<String, [String; 2]>,
}

impl Recorder {
    pub fn note_overwrite(&mut self) {
        self.open.iter_mut().for_each(OpenScope::note_overwrite);
    }

    pub fn note_new_default(&mut self, class: String, old: String, new: String) {
        self.overwrites.defaults.entry(class).or_insert([old, String::new()])[1] = new;
    }

    /// The scope at `index` has reached a static field, which held `before` at the last look.
    pub(super) fn note_look(&mut self, index: usize, slot: SlotId, before: u64, finding: &Finding) {
        let (scope, known) = (&mut self.open[index], &mut self.overwrites);
        let was_read = *known.first_readers.entry(slot).or_insert(scope.id) != scope.id;
        let is_projects = || self.classes.brief.project_classes.contains(&self.state.slot(slot).class);
        let displaces = was_read && finding.changed && is_projects();
        if displaces {
            scope.displaced.entry(slot).or_insert(before);
        }
        if displaces && finding.changed_below || known.left_changed.contains(&slot) {
            scope.note_overwrite();
        }
    }

    pub(super) fn note_leftovers(&mut self, closed: &mut OpenScope) {
        let left = closed.displaced.iter().filter(|&(&slot, &before)| self.state.value(slot) != before);
        let left: Vec<_> = left.map(|(&slot, _)| slot).collect();
        let ends_class = closed.node().is_some() && closed.parent == Some(JVM_SCOPE);
        let keeps_default = ends_class && self.overwrites.defaults.drain().any(|(_, [old, new])| old != new);
        if keeps_default || !left.is_empty() {
            closed.note_overwrite();
        }
        self.overwrites.left_changed.extend(left);
    }
}
