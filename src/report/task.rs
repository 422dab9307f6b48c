//! A test task's tests, each with the trace that speaks for it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashMap;
use testsift_trace::{NEW_TEST_RANK, Outcome};

use super::model::Status;
use crate::baseline::{is_left_behind, module_of};
use crate::fingerprint::World;
use crate::select::{ClassSelection, Decision, Plan, Reason};
use crate::store::{History, Store, TestClass, Trace};

pub struct Task {
    pub name: String,
    pub history: History,
    /// The folders of the modules on its class path, in that order.
    pub modules: Vec<String>,
    /// The selected ones in their order of running.
    pub tests: Vec<TaskTest>,
    /// Some of its classes may hold tests that are not known yet.
    pub has_unknown_tests: bool,
}

pub struct TaskTest {
    pub owner: String,
    pub name: String,
    pub status: Status,
    pub decision: Decision,
    /// From this build; the proof of a skipped test; or the latest of a test that is yet to run.
    pub trace: Option<Trace>,
}

impl Task {
    /// Each task's latest build, or what the next would select if classes have changed since.
    pub fn all(store: &Store, root: &Path) -> Result<Vec<Self>> {
        let plans = store.last_plans::<Plan>()?.into_iter().filter(|plan| plan.is_compiled_in(root));
        let plans = plans.filter(|plan| !plan.target.test_class_dirs.iter().all(|it| is_left_behind(it)));
        plans.map(|plan| Self::read(store, plan)).collect()
    }

    fn read(store: &Store, plan: Plan) -> Result<Self> {
        let (target, history) = (&plan.target, store.history(&plan.target.name)?);
        let mut world = World::scan(target, &store.cache(), None)?;
        let is_built = world.class_path.all_code() == plan.all_code;
        let (selection, order, last_run) = if is_built {
            (plan.selection, plan.order, plan.last_run)
        } else {
            let next = world.select(&history, &store.cache())?;
            (next.selection, next.order, history.last_run())
        };
        let has_unknown_tests = (!is_built || last_run == history.last_run())
            && selection.values().any(|class| class.open.is_some());
        let unknown = TestClass::default();
        let mut tests = Vec::new();
        let turns: FxHashMap<_, _> =
            order.iter().enumerate().map(|(at, turn)| (&turn.owner, (at, turn))).collect();
        let mut classes = Vec::from_iter(selection);
        classes.sort_by_key(|(owner, _)| turns.get(owner).map(|&(at, _)| at));
        for (owner, selected) in classes {
            let mut own =
                class_tests(&owner, history.classes.get(&owner).unwrap_or(&unknown), selected, last_run);
            if let Some((_, turn)) = turns.get(&owner) {
                let ranks = turn.ranks();
                own.sort_by_key(|test| ranks.get(&test.name).copied().unwrap_or(NEW_TEST_RANK));
            }
            tests.extend(own);
        }
        let entries = world.class_path.entries.iter().filter(|entry| entry.has_project_classes());
        let modules = entries.filter_map(|entry| module_of(&target.root, &entry.path)).collect();
        Ok(Self { name: target.name.clone(), history, modules, tests, has_unknown_tests })
    }
}

/// Traces from runs after `last_run` are what came of the selection.
fn class_tests(owner: &str, class: &TestClass, mut selected: ClassSelection, last_run: u32) -> Vec<TaskTest> {
    let has_run = |trace: &&Trace| trace.run > last_run;
    for (name, _) in class.tests.iter().filter(|(_, traces)| traces.last().filter(has_run).is_some()) {
        selected.tests.entry(name.clone()).or_insert(Decision::Run(Reason::New));
    }
    if let Some(roster) = class.rosters.last().filter(|it| it.trace.run > last_run && !it.trace.failed()) {
        let listed: BTreeSet<_> = roster.tests.iter().collect();
        selected.tests.retain(|name, _| listed.contains(name));
    }
    let test = |(name, decision): (String, Decision)| {
        let traces = class.tests.get(&name).map_or(&[][..], Vec::as_slice);
        let (status, trace) = match (&decision, traces.last().filter(has_run)) {
            (Decision::Run(_), Some(trace)) => (status_of(trace.outcome), Some(trace)),
            (Decision::Run(_), None) => (Status::Pending, traces.last()),
            // Recording renumbers scopes, so the plan's copy of the proof is out of date.
            (Decision::Skip(proof), fresh) => {
                (Status::Skipped, fresh.or(traces.iter().rfind(|trace| trace.run == proof.run)))
            }
        };
        TaskTest { owner: owner.into(), name, status, decision, trace: trace.copied() }
    };
    selected.tests.into_iter().map(test).collect()
}

fn status_of(outcome: Outcome) -> Status {
    match outcome {
        Outcome::Passed => Status::Passed,
        Outcome::Failed => Status::Failed,
        Outcome::Skipped => Status::Disabled,
    }
}

impl TaskTest {
    /// Its trace, if that is a pass.
    pub fn pass(&self) -> Option<&Trace> {
        self.trace.as_ref().filter(|trace| trace.outcome == Outcome::Passed)
    }
}
