//! Notices when work changes state that outlives it, so that later readers can inherit that work.
//!
//! Static fields and shared objects are roots. When a scope ends, the objects below the roots that
//! its code could reach are compared with how they last looked. This needs no knowledge of how a
//! cache is written: a lazy field, a map and Caffeine all look the same.

mod heap;
mod layout;

use std::collections::HashSet;

use rustc_hash::{FxHashMap, FxHashSet};
use testsift_classfile::flag;
use testsift_trace::ScopeId;

use crate::classes::Classes;
use crate::jvm::{Env, Field, Object, Value, Weak};
use crate::origin::Origin;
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
    writer: Option<ScopeId>,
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
    /// Only a counter changed.
    pub counted: bool,
    /// The scopes that wrote what is there.
    pub writers: FxHashSet<ScopeId>,
}

#[derive(Default)]
pub struct State {
    ids: FxHashMap<Slot, SlotId>,
    slots: Vec<(Slot, Vec<Root>)>,
    /// Of each watched class: its supertypes, and the slots of its static fields.
    classes: FxHashMap<String, (Vec<String>, Vec<SlotId>)>,
    heap: Heap,
}

impl State {
    pub fn id(&mut self, slot: Slot) -> SlotId {
        *self.ids.entry(slot).or_insert_with_key(|slot| {
            self.slots.push((slot.clone(), Vec::new()));
            (self.slots.len() - 1) as SlotId
        })
    }

    pub fn slot(&self, id: SlotId) -> &Slot {
        &self.slots[id as usize].0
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
            self.slots[id as usize].1.push(Root {
                holder: class.downgrade(),
                field: Some(field),
                value: 0,
                writer: None,
                nature,
            });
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
        let value = object.identity_hash().into();
        roots.push(Root {
            holder: object.downgrade(),
            field: None,
            value,
            writer: None,
            nature: Nature::Mutable,
        });
        true
    }

    /// The slot that holds the roots: code can name a static field through a subtype.
    pub fn resolve(&self, id: SlotId) -> Option<SlotId> {
        let (slot, roots) = &self.slots[id as usize];
        if !roots.is_empty() {
            return roots.iter().any(|root| root.nature != Nature::Immutable).then_some(id);
        }
        (!slot.field.is_empty()).then(|| self.inherited(&slot.class, &slot.field))?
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

    /// Compares a slot with how it last looked, and credits any change to `writer`.
    pub fn look(&mut self, env: Env, classes: &mut Classes, id: SlotId, writer: ScopeId) -> Finding {
        let mut finding = Finding::default();
        let roots = &mut self.slots[id as usize].1;
        for root in roots.extract_if(.., |root| {
            env.scoped(heap::CAPACITY, |env| {
                root.look(env, classes, &mut self.heap, writer, &mut finding).is_none()
            })
        }) {
            root.holder.release(env);
        }
        finding
    }
}

impl Root {
    /// `None` once the root has been collected.
    fn look(
        &mut self,
        env: Env,
        classes: &mut Classes,
        heap: &mut Heap,
        writer: ScopeId,
        finding: &mut Finding,
    ) -> Option<()> {
        let holder = self.holder.get(env)?;
        let (value, object) =
            match self.field.as_ref().map_or(Value::Reference(Some(holder)), |field| field.read(holder)) {
                Value::Bits(bits) => (bits, None),
                Value::Reference(object) => {
                    (object.map_or(0, |object| object.identity_hash().into()), object)
                }
            };
        let mut changed = std::mem::replace(&mut self.value, value) != value;
        if let (Some(object), Nature::Mutable | Nature::Counter) = (object, self.nature) {
            let writer = (self.nature == Nature::Mutable).then_some(writer);
            let walk = heap.walk(env, classes, object, writer, &mut finding.writers);
            changed |= walk.changed;
            if !walk.complete {
                self.nature = Nature::Unbounded;
            } else if walk.immutable && self.field.as_ref().is_none_or(|field| field.is(flag::FINAL)) {
                self.nature = Nature::Immutable;
            }
        }
        finding.writers.extend(self.writer);
        if self.nature == Nature::Counter {
            finding.counted |= changed;
        } else if changed || self.nature == Nature::Unbounded {
            finding.changed = true;
            self.writer = Some(writer);
        }
        Some(())
    }
}

pub fn is_watched(origin: Origin) -> bool {
    matches!(origin, Origin::Project | Origin::Library)
}
