//! Hands work that was done once to the scopes that use its result.

use rustc_hash::FxHashSet;
use testsift_trace::{Role, ScopeId, Use, UseId};

use super::{JVM_SCOPE, OpenScope, Recorder};
use crate::bridge::Probe;
use crate::jvm::{Env, Object};
use crate::origin::Origin;
use crate::state::{Finding, Look, Slot, SlotId};

/// What a cached result is asked for by. Numbers are hash codes: a collision only shares too much.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Key {
    /// What is prepared for a test class before any test runs: a runner, an instance, a suite's members.
    Runner(String),
    Bundle(String),
    Property(String),
    SpringContext(i32),
    BeanFactory(u32),
    CachedMethod(i32),
    /// A framework fills a cache of its own, and may call the project to do so.
    Framework(&'static str),
    /// A key in JUnit's store, and the identity of its value.
    Stored(i32, u32),
}

/// All the work done under a key so far.
pub struct Shared {
    /// It inherits the earlier ones.
    latest: ScopeId,
    uses: FxHashSet<UseId>,
    inherits: FxHashSet<ScopeId>,
}

impl Recorder {
    /// Files a closing scope under its key. Gives the scope that stands for its work, which is an
    /// earlier one if it only asked a cache.
    pub(super) fn share(&mut self, scope: &mut OpenScope) -> ScopeId {
        let Some(key) = scope.key.take() else { return scope.id };
        if let Key::Framework(name) = key {
            let called = scope.uses.iter().filter(|&&id| self.symbols.is_project_code(id));
            self.frameworks.entry(name).or_default().extend(called);
            return scope.id;
        }
        let new = || Shared { latest: scope.id, uses: FxHashSet::default(), inherits: FxHashSet::default() };
        let shared = self.shared.entry(key).or_insert_with(new);
        let known = shared.latest != scope.id
            && scope.uses.is_subset(&shared.uses)
            && scope.inherits.is_subset(&shared.inherits);
        if !known || scope.is_cited {
            scope.inherits.insert(std::mem::replace(&mut shared.latest, scope.id));
            shared.uses.extend(&scope.uses);
            shared.inherits.extend(scope.inherits.iter().chain([&scope.id]));
        }
        shared.latest
    }

    /// The running scopes receive the work done under `key`. Says whether there was any.
    pub fn receive(&mut self, key: &Key) -> bool {
        let Some(latest) = self.shared.get(key).map(|shared| shared.latest) else { return false };
        self.active().for_each(|scope| scope.inherits.extend([latest]));
        true
    }

    /// Whether this thread is building a context or a bean, whose users will inherit all that it reads.
    pub fn is_starting_spring(&self) -> bool {
        let is_spring =
            |scope: &OpenScope| matches!(scope.key, Some(Key::SpringContext(_) | Key::BeanFactory(_)));
        self.open.iter().any(|scope| is_spring(scope) && scope.is_on_this_thread())
    }

    /// For what every test depends on that asks one of a framework's caches for this name.
    pub fn add_to_cache(&mut self, name: &str, what: Use) {
        let known = self.frameworks.get_key_value(name).map(|(&name, _)| name);
        self.add_to_framework(known.unwrap_or_else(|| name.to_owned().leak()), what);
    }

    pub fn is_loading_bundle(&self) -> bool {
        self.innermost().is_some_and(|scope| matches!(scope.key, Some(Key::Bundle(_))))
    }

    /// Files what the running scopes have done so far under `key`.
    pub fn publish(&mut self, env: Env, key: Key, label: String) {
        self.collect_hits(env, false);
        let latest = self.new_scope_id();
        self.write_progress(latest, label, FxHashSet::default());
        self.shared
            .insert(key, Shared { latest, uses: FxHashSet::default(), inherits: FxHashSet::default() });
    }

    /// Writes a copy of the running scopes and those that wait for them.
    fn write_progress(&mut self, id: ScopeId, label: String, mut inherits: FxHashSet<ScopeId>) {
        let mut uses = FxHashSet::default();
        for active in self.open.iter().filter(|scope| scope.children == 0 && scope.id != JVM_SCOPE) {
            uses.extend(&active.uses);
            inherits.extend(&active.inherits);
        }
        self.write_scope(id, Role::Shared(label), &uses, &inherits);
    }

    /// Watches an object that the running code reads and may fill, such as a cache.
    pub fn touch_object(&mut self, env: Env, object: Object) {
        let class = self.classes.describe(object.class()).1.name.clone();
        let slot = self.state.id(Slot { class, field: format!("@{:x}", object.identity_hash()) });
        self.watch(env, slot, object);
        for scope in self.active() {
            scope.slots.insert(slot);
            scope.unchecked = true;
        }
    }

    /// Watches an object for whoever runs one of its project methods.
    pub fn watch_instance(&mut self, env: Env, object: Object) {
        for class in std::iter::successors(Some(object.class()), |class| class.superclass()) {
            let (_, class) = self.classes.describe(class);
            if class.origin == Origin::Project {
                let slot = self.state.id(Slot::shared_instances(&class.name));
                self.watch(env, slot, object);
            }
        }
    }

    fn watch(&mut self, env: Env, slot: SlotId, object: Object) {
        if self.state.watch_object(env, slot, object) {
            self.check(env, self.open.len() - 1, vec![slot], Credit::Whole);
        }
    }

    /// A method that may have stored something is returning.
    pub fn check_after_method(&mut self, env: Env, probe: Probe) {
        self.collect_hits(env, false);
        let method = self.symbols.probes[probe as usize];
        let running = self.innermost().map(|scope| scope.id);
        if let Some(index) = self.open.iter().position(|scope| Some(scope.id) == running && scope.is_test()) {
            self.check(env, index, self.symbols.slots(method).to_vec(), Credit::SoFar);
        }
    }

    /// What a container's set-up wrote is not the work of its first test.
    pub(super) fn check_before_child(&mut self, env: Env, parent: ScopeId) {
        if let Some(index) = self.open.iter().position(|scope| scope.id == parent && scope.unchecked) {
            self.check(env, index, Vec::from_iter(self.open[index].slots.clone()), Credit::Whole);
            self.open[index].unchecked = false;
        }
    }

    pub(super) fn check_at_close(&mut self, env: Env, index: usize) {
        let scope = &self.open[index];
        let mut slots = scope.slots.clone();
        if scope.is_test() {
            // A test can reach what its containers fetched.
            self.ancestors(scope).for_each(|ancestor| slots.extend(&ancestor.slots));
        } else if let Role::Initialiser { class } = &scope.role {
            let (id, own) = (scope.id, self.state.statics_of(class).to_vec());
            self.state.next_round();
            // It may have left work to another thread, which the running test must be seen to finish.
            self.open.iter_mut().filter(|open| open.is_test()).for_each(|test| test.slots.extend(&own));
            for slot in own {
                slots.remove(&slot);
                let finding = self.look(env, index, slot, id);
                self.open[index].inherits.extend(finding.writers);
            }
        }
        self.check(env, index, Vec::from_iter(slots), Credit::Whole);
    }

    fn look(&mut self, env: Env, index: usize, slot: SlotId, writer: ScopeId) -> Finding {
        // Any open scope but the JVM's may have fetched what this one works on.
        let ran: Vec<_> = self.open.iter().skip(index.min(1)).map(|scope| &scope.uses).collect();
        let (ran, threads) = ((!self.open[index].has_stored).then_some(&ran[..]), &self.workers.threads());
        self.state.look(
            env,
            slot,
            Look { classes: &mut self.classes, writer, ran, threads, finding: Finding::default() },
        )
    }

    /// Looks at `slots` for the scope at `index`, which inherits their writers and may become one.
    fn check(&mut self, env: Env, index: usize, mut slots: Vec<SlotId>, credit: Credit) {
        slots.sort_unstable();
        self.state.next_round();
        for named in slots {
            let Some(slot) = self.state.resolve(named) else { continue };
            let (writer, before) = (self.last_scope + 1, self.state.value(slot));
            let finding = self.look(env, index, slot, writer);
            if self.open[index].node().is_some() && !self.state.slot(slot).field.is_empty() {
                self.note_look(index, slot, before, &finding);
            }
            let Slot { class, field } = self.state.slot(slot);
            if let (true, Role::Test(node)) = (finding.changed || finding.counted, &mut self.open[index].role)
                && !field.is_empty()
                && !node.wrote.contains(class)
            {
                node.wrote.push(class.clone());
            }
            if let (true, Role::Test(node)) = (finding.changed, &mut self.open[index].role) {
                node.fills |= self.classes.brief.covered_classes.contains(class) && self.filled.insert(slot);
            }
            let mut sources = finding.writers;
            self.open[index].inherits.extend(&sources);
            if !finding.changed {
                continue;
            }
            self.last_scope = writer;
            self.open.iter_mut().filter(|open| open.is_test()).for_each(|test| test.has_stored = true);
            let holder = class.replace('/', ".");
            let label = match field.chars().next() {
                None | Some('@') => format!("the work that filled a shared {holder}"),
                _ => format!("the work that filled {holder}.{field}"),
            };
            if credit == Credit::SoFar {
                self.write_progress(writer, label, sources);
                continue;
            }
            // The change may as well be the work of an overlapping scope, or of one that waits.
            let scope = &self.open[index];
            let waiting = self.ancestors(scope).filter(|ancestor| ancestor.slots.contains(&named));
            sources.extend(
                self.open
                    .iter()
                    .filter(|open| open.children == 0)
                    .chain(waiting)
                    .chain([scope])
                    .map(|s| s.id),
            );
            self.open.iter_mut().for_each(|open| open.is_cited |= sources.contains(&open.id));
            self.write_scope(writer, Role::Shared(label), &FxHashSet::default(), &sources);
        }
    }
}

/// How much of a scope's work a change is credited to.
#[derive(Clone, Copy, PartialEq)]
enum Credit {
    SoFar,
    Whole,
}
