//! A test task's tests, each with the trace that speaks for it.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use testsift_trace::Outcome;

use super::model::Status;
use crate::baseline::{is_left_behind, module_of};
use crate::fingerprint::World;
use crate::select::{ClassSelection, Decision, Plan, Reason, Selection};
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
        let (selection, last_run): (Selection, _) = match is_built {
            true => (plan.selection, plan.last_run),
            false => (world.select(&history, &store.cache())?.0, history.last_run()),
        };
        let has_unknown_tests = (!is_built || last_run == history.last_run())
            && selection.values().any(|class| class.open.is_some());
        let unknown = TestClass::default();
        let mut tests = Vec::new();
        for (owner, selected) in selection {
            tests.extend(class_tests(history.classes.get(&owner).unwrap_or(&unknown), selected, last_run));
        }
        let entries = world.class_path.entries.iter().filter(|entry| entry.has_project_classes());
        let modules = entries.filter_map(|entry| module_of(&target.root, &entry.path)).collect();
        Ok(Self {
            name: target.name.clone(),
            history,
            modules,
            tests: in_running_order(tests),
            has_unknown_tests,
        })
    }
}

fn in_running_order(mut tests: Vec<TaskTest>) -> Vec<TaskTest> {
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    tests
}

/// Traces from runs after `last_run` are what came of the selection.
fn class_tests(class: &TestClass, mut selected: ClassSelection, last_run: u32) -> Vec<TaskTest> {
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
        TaskTest { name, status, decision, trace: trace.copied() }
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
