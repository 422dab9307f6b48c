//! Compares the objects below a root with how they last looked.

use std::collections::hash_map::Entry;
use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHashSet, FxHasher};
use testsift_trace::ScopeId;

use super::Look;
use super::layout::{Layout, Layouts};
use crate::classes::Classes;
use crate::jvm::{Env, Object, Value};

/// The most references that one walk follows. 256 bytes of an array count as one.
const BUDGET: usize = 8_000;
/// The local references that a walk can make.
pub const CAPACITY: i32 = 3 * BUDGET as i32;

/// A reference, by the identity hashes of its holder and its target.
type Edge = (u32, u32);

struct Seen {
    digest: u64,
    writer: Option<ScopeId>,
    visited: u32,
    changed: u32,
}

pub struct Walk {
    pub changed: bool,
    /// Nothing that was reached can ever change.
    pub immutable: bool,
    pub complete: bool,
}

#[derive(Default)]
pub struct Heap {
    pub layouts: Layouts,
    pub round: u32,
    /// By class and identity hash. A collision looks like a change, which is the safe side.
    seen: FxHashMap<(usize, u32), Seen>,
    /// The references below which nothing can ever change.
    frozen: FxHashSet<Edge>,
}

impl Heap {
    /// Credits each changed object to the look's writer, unless the root only counts.
    pub fn walk(&mut self, env: Env, root: Object, counts: bool, look: &mut Look) -> Walk {
        let Look { classes, writer, ran, threads, finding } = look;
        let (writer, writers) = ((!counts).then_some(*writer), &mut finding.writers);
        let mut walk = Walk { changed: false, immutable: true, complete: false };
        let mut pending = vec![(root, None, root.identity_hash())];
        let (mut spent, mut gated) = (0, Vec::new());
        while let Some((object, holder, identity)) = pending.pop() {
            let edge = holder.map(|holder| (holder, identity));
            let (class, layout) = self.layouts.of(classes, object);
            let children = pending.len();
            spent += match *layout {
                Layout::Opaque => {
                    self.frozen.extend(edge);
                    continue;
                }
                Layout::Hidden => BUDGET,
                Layout::Primitives(width) => object.length() * width / 256,
                Layout::Objects => object.length(),
                Layout::Fields { ref fields, .. } => fields.len(),
                Layout::ThreadLocal => 32 * (1 + threads.len()),
            };
            if spent >= BUDGET {
                return walk;
            }
            if let Some(seen) = self.seen.get(&(class, identity)).filter(|seen| seen.visited == self.round) {
                walk.changed |= seen.changed == self.round;
                walk.immutable = false;
                continue;
            }
            let mut digest = FxHasher::default();
            let mut add = |value, is_reached| match value {
                Value::Bits(bits) => digest.write_u64(bits),
                Value::Reference(None) => digest.write_u64(0),
                Value::Reference(Some(child)) => {
                    let target = Object::identity_hash(child);
                    digest.write_u32(target);
                    if !self.frozen.contains(&(identity, target)) {
                        if is_reached { &mut pending } else { &mut gated }.push((
                            child,
                            Some(identity),
                            target,
                        ));
                    }
                }
            };
            walk.immutable &= match &*layout {
                Layout::Fields { fields, all_final } => {
                    for (field, gate) in fields {
                        add(
                            field.read(object),
                            gate.is_none_or(|gate| self.layouts.gates.is_open(gate, *ran)),
                        );
                    }
                    *all_final
                }
                Layout::Objects => {
                    object.elements().for_each(|element| add(Value::Reference(element), true));
                    object.length() == 0
                }
                Layout::Primitives(width) => {
                    object.with_memory(*width, |bytes| digest.write(bytes));
                    object.length() == 0
                }
                _ => {
                    for thread in
                        threads.iter().filter_map(|thread| thread.get(env)).chain(env.current_thread())
                    {
                        let value = thread_local_value(&mut self.layouts, classes, object, thread);
                        value.into_iter().for_each(|value| add(Value::Reference(Some(value)), true));
                    }
                    false
                }
            };
            if matches!(*layout, Layout::Fields { all_final: true, .. })
                && pending.len() == children
                && gated.is_empty()
            {
                self.frozen.extend(edge);
                continue;
            }
            let is_new = !self.seen.contains_key(&(class, identity));
            let changed = self.compare((class, identity), digest.finish(), writer, writers);
            walk.changed |= changed;
            // What has only just been put there is seen once in any case, to have something to compare with.
            if is_new || changed {
                pending.append(&mut gated);
            }
            walk.immutable &= gated.is_empty();
            gated.clear();
        }
        Walk { complete: true, ..walk }
    }

    /// A new object is no change in itself: whatever came to hold it has changed.
    fn compare(
        &mut self,
        key: (usize, u32),
        digest: u64,
        writer: Option<ScopeId>,
        writers: &mut FxHashSet<ScopeId>,
    ) -> bool {
        let seen = match self.seen.entry(key) {
            Entry::Occupied(seen) => seen.into_mut(),
            Entry::Vacant(new) => new.insert(Seen { digest, writer: None, visited: 0, changed: 0 }),
        };
        seen.visited = self.round;
        writers.extend(seen.writer);
        let changed = std::mem::replace(&mut seen.digest, digest) != digest;
        if changed {
            (seen.writer, seen.changed) = (writer, self.round);
        }
        changed
    }
}

fn thread_local_value<'a>(
    layouts: &mut Layouts,
    classes: &mut Classes,
    local: Object,
    thread: Object<'a>,
) -> Option<Object<'a>> {
    let mut read = |object, field| layouts.read(classes, object, field);
    ["threadLocals", "inheritableThreadLocals"].into_iter().find_map(|map| {
        let table = read(thread, map).and_then(|map| read(map, "table"))?;
        let mut entries = table.elements().flatten();
        let entry = entries.find(|&entry| read(entry, "referent").is_some_and(|key| key.is_same(local)))?;
        read(entry, "value")
    })
}
