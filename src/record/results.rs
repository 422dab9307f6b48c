//! Gathers a run's outcomes over all its JVMs, and adds them to the history as traces.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use testsift_trace::{Node, Outcome, Role, owner_of};

use super::Evidence;
use super::graph::Interner;
use super::jvm::Jvm;
use crate::fingerprint::{Code, Input};
use crate::select::Plan;
use crate::store::{History, Roster, Scope, ScopeId, Trace};

/// All the runs of one test, or of one class's containers.
#[derive(Default)]
struct Runs {
    scopes: Vec<ScopeId>,
    outcome: Option<Outcome>,
    micros: u64,
    invocations: u32,
    /// Its last run passed, after one had failed.
    recovered: bool,
    fills: bool,
}

#[derive(Default)]
struct ClassResult {
    containers: Runs,
    /// In the order of running.
    tests: IndexMap<String, Runs>,
    whole: bool,
    overwrites: bool,
    /// Of its outermost container.
    micros: u64,
}

#[derive(Default)]
pub struct Results {
    classes: BTreeMap<String, ClassResult>,
    /// Each JVM's own scope.
    jvms: Vec<ScopeId>,
}

/// The traces of one run.
#[derive(Default)]
pub struct NewTraces {
    tests: Vec<(String, String, Trace)>,
    rosters: Vec<(String, Roster)>,
    overwriters: Vec<String>,
}

impl Runs {
    fn add(&mut self, node: &Node, scope: ScopeId) {
        self.scopes.push(scope);
        self.recovered = self.failed() && node.outcome == Outcome::Passed && !node.has_arguments;
        self.outcome = self.outcome.max(Some(node.outcome));
        self.fills |= node.fills;
        self.micros += node.micros;
        self.invocations += node.invocations;
    }

    fn failed(&self) -> bool {
        self.outcome == Some(Outcome::Failed)
    }
}

impl Results {
    /// `stored` has the stored scope for each of the JVM's scopes.
    pub fn add(&mut self, jvm: &Jvm, code: &Code, stored: &[ScopeId]) {
        for (scope, &stored) in jvm.scopes.iter().zip(stored) {
            let (Role::Test(node) | Role::Container(node)) = &scope.role else {
                self.jvms.extend(matches!(scope.role, Role::Jvm).then_some(stored));
                continue;
            };
            let class = self.classes.entry(node.owner.clone()).or_default();
            let is_own = |name: &String| {
                owner_of(name) == node.owner || code.lineage(&node.class).contains(&name.as_str())
            };
            class.whole |= node.whole || node.wrote.iter().any(is_own);
            class.overwrites |= node.overwrites;
            if matches!(scope.role, Role::Test(_)) {
                class.tests.entry(node.name.clone()).or_default().add(node, stored);
            } else {
                class.whole |= jvm.ordered.contains(&node.class) || code.declares_order(&node.class);
                class.containers.add(node, stored);
                class.micros = class.micros.max(node.micros);
            }
        }
    }

    pub fn keep_whole(&mut self, owner: &str) {
        self.classes.entry(owner.to_owned()).or_default().whole = true;
    }

    /// Whether a test that failed also passed in this run, with the same arguments.
    pub fn passed_on_retry(&self, owner: &str, name: &str) -> bool {
        self.classes.get(owner).and_then(|class| class.tests.get(name)).is_some_and(|runs| runs.recovered)
    }

    /// Each test's owner, name and own outcome.
    pub fn tests(&self) -> impl Iterator<Item = (&String, &String, Outcome)> {
        let classes = self.classes.iter();
        classes.flat_map(|(owner, class)| {
            class.tests.iter().filter_map(move |(name, runs)| Some((owner, name, runs.outcome?)))
        })
    }

    pub fn failed_classes(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().filter(|(_, class)| class.containers.failed()).map(|(owner, _)| owner.as_str())
    }

    pub(super) fn traces(&self, plan: &Plan, evidence: Evidence, interner: &mut Interner) -> NewTraces {
        let any_failed = self.failed_classes().next().is_some()
            || self.tests().any(|(_, _, outcome)| outcome == Outcome::Failed);
        // A run that may have been cut short reports the tests that it never reached as skipped, or not at all.
        let finished =
            evidence.complete && (evidence.passed && !any_failed || any_failed && !evidence.stops_early);
        let mut new = NewTraces::default();
        let trace = |scope, outcome, micros| Trace {
            scope,
            outcome,
            micros,
            invocations: 0,
            run: 0,
            passes_since: 0,
            fills: false,
        };
        for (owner, class) in &self.classes {
            new.overwriters.extend(class.overwrites.then(|| owner.clone()));
            for (name, runs) in &class.tests {
                let (mut inherits, mut outcome) =
                    (runs.scopes.clone(), runs.outcome.unwrap_or(Outcome::Failed));
                if class.containers.failed() {
                    inherits.extend(&class.containers.scopes);
                    outcome = Outcome::Failed;
                }
                if finished || outcome != Outcome::Skipped {
                    let scope = interner.scope(Scope { inherits, ..Scope::default() });
                    new.tests.push((
                        owner.clone(),
                        name.clone(),
                        Trace {
                            invocations: runs.invocations,
                            fills: runs.fills && self.jvms.len() == 1,
                            ..trace(scope, outcome, runs.micros)
                        },
                    ));
                }
            }
        }

        let all_jvms = interner.scope(Scope { inherits: self.jvms.clone(), ..Scope::default() });
        let lists_tests = finished && !plan.target.has(crate::protocol::Flag::Named);
        let silent = ClassResult::default();
        for (owner, selected) in plan.selection.iter().filter(|(_, selected)| selected.runs()) {
            let class = self.classes.get(owner).unwrap_or(&silent);
            let failed = class.containers.failed();
            // Only a run without any failure shows that a silent class holds no test.
            if !failed
                && (!lists_tests || !self.classes.contains_key(owner) && (any_failed || !evidence.passed))
            {
                continue;
            }
            let mut inherits = class.containers.scopes.clone();
            if failed || inherits.is_empty() {
                inherits.extend(class.tests.values().flat_map(|runs| &runs.scopes));
            }
            inherits.extend(inherits.is_empty().then_some(all_jvms));
            let code = &interner.world.class_path.code;
            let foreign = code
                .test_family(owner)
                .into_iter()
                .filter(|name| code.get(name).is_none() && !name.starts_with("java/"));
            let inputs = [Input::Roster(owner.clone()), Input::Filter]
                .into_iter()
                .chain(foreign.map(|name| Input::Class(name.into())));
            let facts = inputs.map(|input| interner.fact(input)).collect();
            let scope = interner.scope(Scope { label: None, facts, inherits });
            let tests: IndexSet<_> =
                selected.skipped().map(|(name, _)| name).chain(class.tests.keys()).cloned().collect();
            let set_up = class.micros.saturating_sub(class.tests.values().map(|runs| runs.micros).sum());
            let trace = trace(scope, if failed { Outcome::Failed } else { Outcome::Passed }, set_up);
            new.rosters
                .push((owner.clone(), Roster { trace, tests: Vec::from_iter(tests), whole: class.whole }));
        }
        new
    }
}

impl NewTraces {
    /// Adds them as part of the history's latest run. `holding` says of each scope whether its inputs
    /// are the same now.
    pub fn add_to(self, history: &mut History, holding: &[bool]) {
        for (owner, name, trace) in self.tests {
            history.add_trace(owner, name, trace, holding);
        }
        self.overwriters
            .into_iter()
            .for_each(|owner| history.classes.entry(owner).or_default().overwrites = true);
        for (owner, roster) in self.rosters {
            history.add_roster(owner, roster, holding);
        }
    }
}
