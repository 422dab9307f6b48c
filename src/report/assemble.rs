//! Puts a report together from the project, a baseline and every task's traces.

use std::path::Path;

use anyhow::Result;
use fixedbitset::FixedBitSet;

use super::changes::{Changes, groups};
use super::fewest::fewest;
use super::model::{Change, Report, SelectionTotals, Share, Status, Test, VERSION};
use super::task::TaskTest;
use super::{Targets, Task};
use crate::baseline::{Earlier, Project, unbuilt};
use crate::store::{Store, Trace};
use crate::words;

pub struct Findings {
    pub report: Report,
    /// The change coverage without any prediction.
    pub proven: Share,
    /// The notes which say that changes may be missing from the report.
    pub gaps: Vec<String>,
}

pub fn findings(store: &Store, root: &Path, since: Option<&str>) -> Result<Findings> {
    let project = Project::read(store, root)?;
    let earlier = Earlier::find(store, root, &project, since)?;
    let commit = earlier.as_ref().and_then(|earlier| earlier.commit.as_deref());
    let gaps = unbuilt(store, root, &project, commit)?;
    assemble(store, root, &project, earlier, gaps)
}

/// For the end of a build, which has just compiled what it tests, and should not wait for a look at sources.
pub fn findings_of_build(store: &Store, root: &Path) -> Result<Findings> {
    let project = Project::read(store, root)?;
    assemble(store, root, &project, Earlier::find(store, root, &project, None)?, Vec::new())
}

fn assemble(
    store: &Store,
    root: &Path,
    project: &Project,
    earlier: Option<Earlier>,
    unbuilt: Vec<String>,
) -> Result<Findings> {
    let tasks = Task::all(store, root)?;
    let Changes { mut methods, targets, mut gaps } = Changes::new(project, earlier.as_ref());
    gaps.extend(unbuilt);
    let mut tests: Vec<_> = tasks.iter().flat_map(|task| tests_of(task, &targets)).collect();
    tests.sort_by(|a, b| skipped_name(a).cmp(&skipped_name(b)));

    let (mut so_far, mut proven) = (FixedBitSet::with_capacity(methods.len()), FixedBitSet::new());
    let mut cumulative = 0;
    for test in &mut tests {
        for method in test.covers.iter().map(|&method| method as usize) {
            methods[method].tests += 1;
            cumulative += usize::from(!so_far.put(method));
            if test.status != Status::Pending {
                proven.grow_and_insert(method);
            }
        }
        test.cumulative = (test.status != Status::Skipped).then_some(cumulative);
    }
    let candidates: Vec<_> = tests.iter().map(|test| (&test.covers[..], test.micros)).collect();
    fewest(&candidates, methods.len()).into_iter().for_each(|at| tests[at].essential = true);

    let uncompiled = project.uncompiled.iter().map(|folder| words::module(folder));
    gaps.extend(uncompiled.map(|module| format!("{module} is left out, because it is not compiled")));
    gaps.extend(earlier.iter().flat_map(|earlier| earlier.gaps.clone()));
    let mut notes = gaps.clone();
    notes.extend(earlier.iter().flat_map(|earlier| earlier.notes.clone()));
    let unseen = project.unseen(root).into_iter().map(|folder| words::module(&folder));
    notes.extend(
        unseen.map(|module| format!("{module} is left out: no build has run its tests with testsift")),
    );
    let total = methods.iter().filter(|method| method.change != Change::Removed).count();
    let report = Report {
        version: VERSION,
        baseline: earlier.as_ref().map(|earlier| earlier.description.clone()),
        predicted: tasks.iter().any(|task| task.has_unknown_tests)
            || tests.iter().any(|test| test.status == Status::Pending),
        change_coverage: Share { covered: cumulative, total },
        method_coverage: method_coverage(project, &tasks),
        selection: totals(&tests),
        packages: groups(&methods, false),
        classes: groups(&methods, true),
        notes,
        methods,
        tests,
    };
    Ok(Findings { report, proven: Share { covered: proven.count_ones(..), total }, gaps })
}

fn skipped_name(test: &Test) -> Option<&str> {
    (test.status == Status::Skipped).then_some(&test.name)
}

/// The passes of the tests that are yet to run, or those of the others.
fn passes(task: &Task, pending: bool) -> Vec<Option<&Trace>> {
    task.tests
        .iter()
        .map(|test| test.pass().filter(|_| (test.status == Status::Pending) == pending))
        .collect()
}

fn tests_of(task: &Task, changed: &Targets) -> Vec<Test> {
    let execution = changed.in_task(task);
    let mut covers = execution.in_current_form().by_each(&passes(task, false));
    if task.tests.iter().any(|test| test.status == Status::Pending) {
        let predicted = execution.by_each(&passes(task, true));
        covers.iter_mut().zip(predicted).for_each(|(covers, predicted)| covers.extend(predicted));
    }
    let test = |(test, covers): (&TaskTest, _)| Test {
        name: test.name.clone(),
        owner: words::dotted(&test.owner),
        task: task.name.clone(),
        status: test.status,
        reason: test.decision.explain(&task.history),
        micros: test.trace.map_or(0, |trace| trace.micros),
        invocations: test.trace.map_or(1, |trace| trace.invocations),
        covers,
        cumulative: None,
        essential: false,
    };
    task.tests.iter().zip(covers).map(test).collect()
}

fn method_coverage(project: &Project, tasks: &[Task]) -> Share {
    let mut all = Targets::new(project);
    for (folder, module) in &project.modules {
        let methods = module.outline.values().flat_map(|class| class.methods.values());
        methods.filter(|method| method.is_testable).for_each(|method| all.add_whole(folder, method));
    }
    let mut covered = FixedBitSet::new();
    for task in tasks {
        let execution = all.in_task(task);
        covered.union_with(&execution.in_current_form().by_any(&passes(task, false)));
        covered.union_with(&execution.by_any(&passes(task, true)));
    }
    Share { covered: covered.count_ones(..), total: all.count() }
}

fn totals(tests: &[Test]) -> SelectionTotals {
    let (selected, skipped) = tests.split_at(tests.partition_point(|test| test.status != Status::Skipped));
    let micros = |tests: &[Test]| tests.iter().map(|test| test.micros).sum();
    SelectionTotals {
        selected: selected.len(),
        total: tests.len(),
        selected_micros: micros(selected),
        skipped_micros: micros(skipped),
    }
}
