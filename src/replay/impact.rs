//! What a commit changed for one test task, by class. Read from the store after the selected build.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use testsift_trace::Outcome;

use crate::fingerprint::{Class, Code, Fingerprint, Input, Member, UNSETTLED, World, of};
use crate::select::{Changes, Decision, Plan, Reason};
use crate::store::{History, Store, TestClass, Trace};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    /// By stable name.
    project: BTreeMap<String, Fingerprint>,
    /// Those that a trace names.
    library: BTreeMap<String, Fingerprint>,
    /// The libraries, the JVM, its arguments and the task's filter.
    surroundings: Fingerprint,
}

pub struct Impact {
    pub snapshot: Snapshot,
    pub classes: Vec<TracedClass>,
    /// Whether the tests have the same inputs as at the commit before.
    pub is_unchanged: bool,
}

/// A top-level test class.
pub struct TracedClass {
    pub owner: String,
    pub touches_a_change: bool,
    pub tests: usize,
    pub micros: u64,
}

impl Impact {
    pub fn of(plan: &Plan, store: &Store, before: Option<&Snapshot>) -> Result<Self> {
        let history = store.history(&plan.target.name)?;
        let mut world = World::scan(&plan.target, &store.cache(), None)?;
        world.class_path.load_classes(&store.cache())?;
        let snapshot = Snapshot::of(&world, &history);
        let touching =
            scopes_touching(&history, |class| before.is_none_or(|before| snapshot.differs(before, class)));
        let changes = Changes::new(&history, &world);
        let traced =
            |owner: &String| TracedClass::of(owner, history.classes.get(owner)?, &changes, &touching);
        let classes = plan.selection.keys().filter_map(traced).collect();
        let has_same_code = before.is_some_and(|before| {
            (&before.project, before.surroundings) == (&snapshot.project, snapshot.surroundings)
        });
        Ok(Self { is_unchanged: has_same_code && !saw_a_change(plan, &history), snapshot, classes })
    }
}

impl Snapshot {
    fn of(world: &World, history: &History) -> Self {
        let (class_path, code) = (&world.class_path, &world.class_path.code);
        let project: BTreeMap<_, _> = code
            .iter()
            .map(|(name, class)| (code.stable(name).to_owned(), whole_class(code, name, class)))
            .collect();
        let named = history.facts.iter().filter_map(|fact| class_of(&fact.input));
        let library = named
            .filter(|&name| !project.contains_key(name))
            .filter_map(|name| Some((name.to_owned(), class_path.library_class(name)?)))
            .collect();
        let libraries: Vec<_> = class_path.libraries().map(|jar| jar.content).collect();
        Self { project, library, surroundings: of(&(libraries, &world.target.runtime, world.target.filter)) }
    }

    fn differs(&self, before: &Self, class: &str) -> bool {
        self.project.get(class) != before.project.get(class)
            || before.library.get(class).is_some_and(|old| self.library.get(class) != Some(old))
    }
}

impl TracedClass {
    fn of(owner: &str, class: &TestClass, changes: &Changes, touching: &[bool]) -> Option<Self> {
        let roster = current(&class.rosters, |roster| changes.holds(&roster.trace))?;
        let tests = roster.tests.iter().filter_map(|name| class.tests.get(name));
        let tests: Vec<&Trace> = tests.filter_map(|all| current(all, |trace| changes.holds(trace))).collect();
        let traces = || tests.iter().copied().chain([&roster.trace]);
        let ran = tests.iter().filter(|trace| trace.outcome != Outcome::Skipped);
        Some(Self {
            owner: owner.to_owned(),
            touches_a_change: traces().any(|trace| touching[trace.scope as usize]),
            tests: ran.map(|trace| trace.invocations as usize).sum(),
            micros: traces().map(|trace| trace.micros).sum(),
        })
        .filter(|_| !tests.is_empty())
    }
}

/// The latest that holds for this commit, or else the latest.
fn current<T>(all: &[T], holds: impl Fn(&T) -> bool) -> Option<&T> {
    all.iter().rfind(|item| holds(item)).or(all.last())
}

/// Without debug tables, the order of members, or the numbers that a compiler gives.
fn whole_class(code: &Code, name: &str, class: &Class) -> Fingerprint {
    let member =
        |it: &Member| of(&(code.key(name, it), code.resolve(&it.declaration), code.resolve(&it.body)));
    let members: BTreeSet<_> = class.fields.iter().chain(&class.methods).map(member).collect();
    let nested: BTreeSet<_> = class.member_classes.iter().map(|nested| code.stable(nested)).collect();
    of(&(code.resolve(&class.header), members, nested))
}

fn class_of(input: &Input) -> Option<&str> {
    match input {
        Input::Method { class, .. }
        | Input::Field { class, .. }
        | Input::Dispatch { class, .. }
        | Input::Members { class, .. }
        | Input::Test { class, .. }
        | Input::Class(class)
        | Input::Overrides(class)
        | Input::ClassName(class)
        | Input::Fixture(class)
        | Input::Roster(class) => Some(class),
        _ => None,
    }
}

/// For each scope, whether it or one that it inherits touched such a class.
fn scopes_touching(history: &History, is_changed: impl Fn(&str) -> bool) -> Vec<bool> {
    let facts: Vec<_> =
        history.facts.iter().map(|fact| class_of(&fact.input).is_some_and(&is_changed)).collect();
    let mut scopes = Vec::<bool>::with_capacity(history.scopes.len());
    for scope in &history.scopes {
        let own = scope.facts.iter().any(|&fact| facts[fact as usize]);
        scopes.push(own || scope.inherits.iter().any(|&id| scopes[id as usize]));
    }
    scopes
}

/// An input that never settles reruns its tests at every commit, and says nothing about this one.
fn saw_a_change(plan: &Plan, history: &History) -> bool {
    let unsettled: BTreeSet<_> =
        history.facts.iter().filter(|fact| fact.fingerprint == UNSETTLED).map(|fact| &fact.input).collect();
    let is_change =
        |reason: &Reason| matches!(reason, Reason::Changed(cause) if !unsettled.contains(&cause.input));
    plan.selection.values().any(|class| {
        class.open.as_ref().is_some_and(is_change)
            || class
                .tests
                .values()
                .any(|decision| matches!(decision, Decision::Run(reason) if is_change(reason)))
    })
}
