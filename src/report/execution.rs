//! Which methods each test executed, from one pass over a history's scopes.

use std::rc::Rc;

use fixedbitset::FixedBitSet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Task;
use crate::baseline::Project;
use crate::fingerprint::{Fingerprint, Input};
use crate::outline::{Part, SourceMethod};
use crate::store::{Fact, History, Scope, Trace};

/// How the labels of the shared scopes start that hold what some other test did.
const BORROWED_WORK: &str = "the work that ";

/// Numbers the methods of the source that are asked about.
pub struct Targets<'a> {
    project: &'a Project,
    /// By module and part.
    numbers: FxHashMap<(&'a str, Fingerprint), u32>,
    count: u32,
}

/// A target that a fact shows to have run.
#[derive(Clone, Copy)]
struct Hit {
    target: u32,
    is_current: bool,
}

/// What a task's traces show of some targets.
pub struct Execution<'a> {
    history: &'a History,
    /// By fact.
    hits: Vec<Option<Hit>>,
    count: usize,
}

impl<'a> Targets<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, numbers: FxHashMap::default(), count: 0 }
    }

    /// The next number goes to a method that counts as run when one of these parts is.
    pub fn add(&mut self, module: &'a str, parts: impl IntoIterator<Item = Fingerprint>) {
        self.numbers.extend(parts.into_iter().map(|part| ((module, part), self.count)));
        self.count += 1;
    }

    pub fn add_whole(&mut self, module: &'a str, method: &SourceMethod) {
        self.add(module, method.parts.iter().copied());
    }

    pub fn count(&self) -> usize {
        self.count as usize
    }

    pub fn in_task<'t>(&self, task: &'t Task) -> Execution<'t> {
        let modules: Vec<_> =
            task.modules.iter().filter_map(|it| self.project.modules.get_key_value(it)).collect();
        let hit = |fact: &Fact| {
            let Input::Method { class, key } = &fact.input else { return None };
            let (folder, module) =
                modules.iter().find(|(_, it)| it.code.get(it.code.actual(class)).is_some())?;
            let (code, name) = (&module.code, module.code.actual(class));
            let member = code.method(name, key)?;
            let target = *self.numbers.get(&(folder.as_str(), Part::of(code, name, member)?.fingerprint))?;
            let is_current = code.acts_alike(&fact.input, fact.fingerprint, code.resolve(&member.body));
            Some(Hit { target, is_current })
        };
        Execution {
            history: &task.history,
            hits: task.history.facts.par_iter().map(hit).collect(),
            count: self.count(),
        }
    }
}

impl Execution<'_> {
    /// Forgets the runs of methods that have changed since.
    pub fn in_current_form(&self) -> Self {
        let hits = self.hits.iter().map(|hit| hit.filter(|hit| hit.is_current)).collect();
        Self { hits, ..*self }
    }

    fn own_targets(&self, scope: &Scope) -> impl Iterator<Item = usize> {
        scope.facts.iter().filter_map(|&fact| Some(self.hits[fact as usize]?.target as usize))
    }

    /// For each scope, the scopes that ran on its behalf: initialisers, set-up, a Spring context. It
    /// also depends on other tests' work, but that test may have failed, and may be gone.
    fn served_by(&self, traces: &[Option<&Trace>]) -> Vec<Vec<usize>> {
        let History { facts, scopes, .. } = self.history;
        let is_borrowed = |scope: &Scope| match &scope.label {
            Some(label) => label.starts_with(BORROWED_WORK),
            None => scope.facts.iter().any(|&id| matches!(facts[id as usize].input, Input::Test { .. })),
        };
        let borrowed: Vec<_> = scopes.iter().map(is_borrowed).collect();
        // The trace of a test that ran several times only joins the scopes of those runs.
        let mut joins = vec![false; scopes.len()];
        for id in traces.iter().flatten().map(|trace| trace.scope as usize) {
            joins[id] = scopes[id].facts.is_empty() && scopes[id].label.is_none();
        }
        let served_by = |(scope, joins): (&Scope, bool)| {
            scope.inherits.iter().map(|&id| id as usize).filter(|&id| joins || !borrowed[id]).collect()
        };
        scopes.iter().zip(joins).map(served_by).collect()
    }

    /// For each trace, the targets that it executed, in order.
    pub fn by_each(&self, traces: &[Option<&Trace>]) -> Vec<Vec<u32>> {
        if self.hits.iter().all(Option::is_none) {
            return vec![Vec::new(); traces.len()];
        }
        // Most scopes add nothing to what they inherit, and share that set.
        let mut sets = Vec::<Option<Rc<FixedBitSet>>>::with_capacity(self.history.scopes.len());
        for (scope, served_by) in self.history.scopes.iter().zip(self.served_by(traces)) {
            let mut set: Option<Rc<FixedBitSet>> = None;
            for other in served_by.iter().filter_map(|&id| sets[id].as_ref()) {
                match &mut set {
                    Some(set) if Rc::ptr_eq(set, other) || other.is_subset(set) => {}
                    Some(set) => Rc::make_mut(set).union_with(other),
                    None => set = Some(other.clone()),
                }
            }
            for target in self.own_targets(scope) {
                let set = set.get_or_insert_with(|| FixedBitSet::with_capacity(self.count).into());
                if !set.contains(target) {
                    Rc::make_mut(set).insert(target);
                }
            }
            sets.push(set);
        }
        let set_of = |trace: &Option<&Trace>| sets[(*trace)?.scope as usize].as_ref();
        traces
            .iter()
            .map(|trace| set_of(trace).iter().flat_map(|set| set.ones()).map(|at| at as u32).collect())
            .collect()
    }

    /// The targets that any of the traces executed.
    pub fn by_any(&self, traces: &[Option<&Trace>]) -> FixedBitSet {
        let mut reached = FixedBitSet::with_capacity(self.history.scopes.len());
        reached.extend(traces.iter().flatten().map(|trace| trace.scope as usize));
        let mut executed = FixedBitSet::with_capacity(self.count);
        for (id, served_by) in self.served_by(traces).into_iter().enumerate().rev() {
            if reached.contains(id) {
                reached.extend(served_by);
                executed.extend(self.own_targets(&self.history.scopes[id]));
            }
        }
        executed
    }
}
