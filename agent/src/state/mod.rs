//! Notices when work changes state that outlives it, so that later readers can inherit that work.
//!
//! Static fields and shared objects are roots. When a scope ends, the objects below the roots that
//! its code could reach are compared with how they last looked. This needs no knowledge of how a
//! cache is written: a lazy field, a map and Caffeine all look the same.

mod gates;
mod heap;
mod layout;

use std::collections::HashSet;

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_classfile::flag;
use testsift_trace::ScopeId;

use crate::classes::{Class, Classes};
use crate::jvm::{Env, Field, Object, Value, Weak};
use crate::origin::{self, Origin};
use gates::{Gates, Ran};
use heap::Heap;

/// A static field as code names it, or a group of shared objects.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    pub class: String,
    pub field: String,
}

impl Slot {
    /// The instances of a class that a container hands to many tests.
    pub fn shared_instances(class: &str) -> Self {
        Self { class: class.to_owned(), field: String::new() }
    }
}

pub type SlotId = u32;

struct Root {
    /// The object itself, or the class of `field`.
    holder: Weak,
    field: Option<Field>,
    value: u64,
    /// The scope that last gave the field its value.
    assigner: Option<ScopeId>,
    /// All that changed anything below it, for when it grows too large to tell who wrote what.
    writers: Vec<ScopeId>,
    nature: Nature,
}

#[derive(Clone, Copy, PartialEq)]
enum Nature {
    Mutable,
    Immutable,
    Counter,
    /// Too large to compare, so every reader counts as a writer.
    Unbounded,
}

/// What a look at one slot found.
#[derive(Default)]
pub struct Finding {
    pub changed: bool,
    /// More changed than the value of the field itself.
    pub changed_below: bool,
    /// A counter changed, or what may have changed cannot be seen.
    pub counted: bool,
    /// The scopes that wrote what is there.
    pub writers: FxHashSet<ScopeId>,
}

/// A look at some state, on behalf of a scope.
pub struct Look<'a> {
    pub classes: &'a mut Classes,
    /// Is credited with any change.
    pub writer: ScopeId,
    pub ran: Ran<'a>,
    /// Those besides the current one whose thread-local values count.
    pub threads: &'a [&'a Weak],
    pub finding: Finding,
}

#[derive(Default)]
pub struct State {
    ids: FxHashMap<Slot, SlotId>,
    slots: Vec<(Slot, Vec<Root>)>,
    /// Of each watched class: its supertypes, and the slots of its static fields.
    classes: FxHashMap<String, (Vec<String>, Vec<SlotId>)>,
    aliases: FxHashMap<SlotId, SlotId>,
    /// For each slot: it is a static field below which nothing can change.
    constant: Vec<bool>,
    heap: Heap,
}

impl State {
    pub fn id(&mut self, slot: Slot) -> SlotId {
        *self.ids.entry(slot).or_insert_with_key(|slot| {
            self.slots.push((slot.clone(), Vec::new()));
            self.constant.push(false);
            (self.slots.len() - 1) as SlotId
        })
    }

    pub fn slot(&self, id: SlotId) -> &Slot {
        &self.slots[id as usize].0
    }

    /// What its fields held at the last look, without what is below that.
    pub fn value(&self, id: SlotId) -> u64 {
        self.slots[id as usize].1.iter().fold(0, |all, root| all.rotate_left(7) ^ root.value)
    }

    pub fn is_constant(&self, id: SlotId) -> bool {
        self.constant[id as usize]
    }

    pub fn exempt(&mut self, class: &str, counters: HashSet<String>) {
        self.heap
            .layouts
            .counters
            .extend(counters.into_iter().map(|field| Slot { class: class.to_owned(), field }));
    }

    pub fn statics_of(&self, class: &str) -> &[SlotId] {
        self.classes.get(class).map_or(&[], |(_, statics)| statics)
    }

    pub fn watch_statics(&mut self, name: &str, class: Object, supertypes: Vec<String>) {
        let mut statics = Vec::new();
        for field in class.fields().into_iter().filter(|field| field.is(flag::STATIC)) {
            let constant = field.is(flag::FINAL)
                && (field.descriptor.len() == 1 || field.descriptor == "Ljava/lang/String;");
            // Compilers and JaCoCo keep their own tables in synthetic fields.
            if constant || field.is(flag::SYNTHETIC) && !field.name.ends_with("$VALUES") {
                continue;
            }
            let slot = Slot { class: name.to_owned(), field: field.name.clone() };
            let nature =
                if self.heap.layouts.counters.contains(&slot) { Nature::Counter } else { Nature::Mutable };
            let id = self.id(slot);
            self.slots[id as usize].1.push(Root::new(class, Some(field), nature));
            self.constant[id as usize] = false;
            statics.push(id);
        }
        self.classes.insert(name.to_owned(), (supertypes, statics));
    }

    /// Watches an object under `slot`, unless it is watched there already. Says whether it is new.
    pub fn watch_object(&mut self, env: Env, slot: SlotId, object: Object) -> bool {
        let roots = &mut self.slots[slot as usize].1;
        if roots.iter().any(|root| root.holder.get(env).is_some_and(|known| known.is_same(object))) {
            return false;
        }
        roots.push(Root::new(object, None, Nature::Mutable));
        true
    }

    /// The slot that holds the roots, if any can change. Code can name a static field through a subtype.
    pub fn resolve(&mut self, named: SlotId) -> Option<SlotId> {
        let (slot, roots) = &self.slots[named as usize];
        let id = match self.aliases.get(&named) {
            _ if !roots.is_empty() || slot.field.is_empty() => named,
            Some(&id) => id,
            None => {
                // Until the class is linked, its supertypes are not known.
                self.classes.get(&slot.class)?;
                let id = self.inherited(&slot.class, &slot.field).unwrap_or(named);
                *self.aliases.entry(named).or_insert(id)
            }
        };
        self.slots[id as usize].1.iter().any(|root| root.nature != Nature::Immutable).then_some(id)
    }

    fn inherited(&self, class: &str, field: &str) -> Option<SlotId> {
        self.classes.get(class)?.0.iter().find_map(|supertype| {
            let own = self.statics_of(supertype).iter().find(|&&id| self.slot(id).field == field);
            own.copied().or_else(|| self.inherited(supertype, field))
        })
    }

    /// Starts a round of looks, within which each object is visited once.
    pub fn next_round(&mut self) {
        self.heap.round += 1;
    }

    pub fn gates(&mut self) -> &mut Gates {
        &mut self.heap.layouts.gates
    }

    /// Compares a slot with how it last looked.
    pub fn look(&mut self, env: Env, id: SlotId, mut look: Look) -> Finding {
        let is_gone = |root: &mut Root| {
            root.nature != Nature::Immutable
                && env.scoped(heap::CAPACITY, |env| root.look(env, &mut self.heap, &mut look).is_none())
        };
        let roots = &mut self.slots[id as usize].1;
        roots.extract_if(.., is_gone).for_each(|root| root.holder.release(env));
        self.constant[id as usize] = !roots.is_empty()
            && roots.iter().all(|root| root.field.is_some() && root.nature == Nature::Immutable);
        look.finding
    }
}

impl Root {
    fn new(holder: Object, field: Option<Field>, nature: Nature) -> Self {
        let value = if field.is_some() { 0 } else { holder.identity_hash().into() };
        Self { holder: holder.downgrade(), field, value, assigner: None, writers: Vec::new(), nature }
    }

    /// `None` once the root has been collected.
    fn look(&mut self, env: Env, heap: &mut Heap, look: &mut Look) -> Option<()> {
        let holder = self.holder.get(env)?;
        let (value, object) =
            match self.field.as_ref().map_or(Value::Reference(Some(holder)), |field| field.read(holder)) {
                Value::Bits(bits) => (bits, None),
                Value::Reference(object) => {
                    (object.map_or(0, |object| object.identity_hash().into()), object)
                }
            };
        let assigned = std::mem::replace(&mut self.value, value) != value;
        let mut changed_below = false;
        if let (Some(object), Nature::Mutable | Nature::Counter) = (object, self.nature) {
            let walk = heap.walk(env, object, self.nature == Nature::Counter, look);
            changed_below = walk.changed;
            let hides_state = hides_state(look.classes.describe(object.class()).1);
            look.finding.counted |= hides_state;
            if !walk.complete {
                self.nature = Nature::Unbounded;
            } else if walk.immutable
                && !hides_state
                && self.field.as_ref().is_none_or(|field| field.is(flag::FINAL))
            {
                self.nature = Nature::Immutable;
            }
        }
        look.finding.writers.extend(self.assigner);
        if self.nature == Nature::Counter {
            look.finding.counted |= assigned || changed_below;
            return Some(());
        }
        if self.nature == Nature::Unbounded {
            look.finding.writers.extend(self.writers.drain(..));
            changed_below = true;
        }
        let changed = assigned || changed_below;
        self.assigner = assigned.then_some(look.writer).or(self.assigner);
        self.writers.extend(changed.then_some(look.writer));
        look.finding.changed |= changed;
        look.finding.changed_below |= changed_below;
        Some(())
    }
}

pub fn is_watched(origin: Origin) -> bool {
    matches!(origin, Origin::Project | Origin::Library)
}

/// Whether tests can leave something in such an object for each other, as in a mock or a context.
fn hides_state(class: &Class) -> bool {
    matches!(class.origin, Origin::Framework(name) if !origin::STATELESS.contains(&name))
        || class.name.contains("$MockitoMock$")
}
