//! Moves the agent's trace files into the store.

mod audit;
mod code;
mod files;
mod graph;
mod inputs;
mod jvm;
mod links;
mod results;

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::fingerprint::World;
use crate::protocol::{Flag, Verdict};
use crate::select::{Changes, Decision, Plan, Read, Reason};
use crate::store::{History, Run, Stamp, Store};
use crate::summary::{Audit, News, Ran, Tally};
use crate::{git, report};
use graph::Interner;
use jvm::Jvm;
use results::Results;

/// Records a finished run, and removes its folder.
pub fn record(run: &Path, verdict: Verdict) -> Result<News> {
    let (plan, started) = Plan::load(run)?;
    let had_jvm = plan.selection.values().any(|class| class.runs());
    plan.target.jacoco.iter().try_for_each(|jacoco| jacoco.deliver(run, had_jvm))?;
    if !had_jvm {
        fs::remove_dir_all(run)?;
        return Ok(News::default());
    }
    Store::healing(&plan.target.root, |store, mishap| {
        let mut news = record_in(store, &plan, started, run, verdict)?;
        news.lines.splice(..0, mishap);
        Ok(news)
    })
}

fn record_in(store: &Store, plan: &Plan, started: SystemTime, run: &Path, verdict: Verdict) -> Result<News> {
    let mut jvms = Jvm::read_all(run, &plan.target)?;
    let mut world = World::scan(&plan.target, &store.cache(), Some(started))?;
    world.class_path.load_classes(&store.cache())?;
    if world.class_path.all_code() != plan.all_code {
        jvms.iter_mut().for_each(|jvm| jvm.fault = Some("classes changed while the tests ran".into()));
    }
    if let Some(stray) =
        jvms.iter().flat_map(Jvm::nodes).find(|node| !plan.selection.contains_key(&node.owner))
    {
        // No class stands for such a test, so nothing could make it run once all classes are skipped.
        let line = format!("nothing was recorded: {} is not in the module's test classes", stray.name);
        store.update_history(&plan.target.name, |history| {
            history.distrust_all();
            history.collect_garbage();
            Ok(())
        })?;
        fs::remove_dir_all(run)?;
        return Ok(News { lines: vec![line], tally: None });
    }
    let references = inputs::references(&world, &jvms)?;
    let commit = git::head(&plan.target.root);
    let (results, newly_read) = store.update_history(&plan.target.name, |history| {
        let read_before = Read::by(history);
        jvms.iter().for_each(|jvm| jvm.describe_foreign_types(&mut history.foreign_types));
        let mut results = Results::default();
        let mut interner = Interner::new(history, &world);
        for jvm in jvms.iter().filter(|jvm| jvm.fault.is_none()) {
            inputs::add_jvm(jvm, &references, &mut interner, &mut results);
        }
        let complete = !jvms.is_empty() && jvms.iter().all(|jvm| jvm.fault.is_none());
        let traces = results.traces(
            plan,
            Evidence {
                complete,
                passed: verdict != Verdict::Failed,
                stops_early: plan.target.has(Flag::FailFast),
            },
            &mut interner,
        );
        let fresh = interner.finish(history);
        let now = jiff::Timestamp::now();
        history.add_run(Run {
            stamp: history.next_stamp(),
            unix_seconds: now.as_second(),
            commit,
            all_code: plan.all_code,
            salt: plan.target.salt,
        });
        let changes = Changes::after_run(history, &world, &fresh);
        let holding = changes.holding();
        history.last_check = changes.into_check(&world);
        traces.add_to(history, &holding);
        jvms.iter().flat_map(Jvm::unproven_owners).for_each(|owner| history.distrust_class(owner));
        if jvms.iter().any(|jvm| jvm.gave_up) {
            history.distrust_all();
        }
        forget_old_classes(history, plan);
        let max_age = Duration::from_secs(u64::from(world.settings.max_age_days) * 24 * 3600);
        history.retractions.forget_before((now.as_nanosecond() - max_age.as_nanos() as i128).max(0) as Stamp);
        history.collect_garbage();
        Ok((results, Some(Read::by(history)).filter(|read| *read != read_before)))
    })?;
    newly_read.map_or(Ok(()), |read| Plan::load(run)?.0.save_as_last(store, &read))?;
    let is_alone = !plan.target.has(Flag::SeveralTasks);
    let closing_line = is_alone.then(|| report::closing_line(store, &plan.target.root)).flatten();
    let collected = store.collect_to(world.settings.max_size_mb.get())?;
    fs::remove_dir_all(run)?;
    let fault = jvms
        .iter()
        .find_map(|jvm| jvm.fault.as_ref())
        .map(|fault| format!("some tests were not recorded, and will run again: {fault}"));
    let silence =
        (jvms.is_empty() && expects_jvm(plan)).then(|| "nothing was recorded: no test JVM reported".into());
    let tally = Tally { ran: ran(plan, &results), audit: audit::of(plan, &results), ..Tally::default() };
    if !is_alone {
        // An execution that a parent POM declares finds no test in many modules.
        let is_empty = verdict == Verdict::Empty && tally.ran.tests == 0;
        let lines = silence.filter(|_| !is_empty).into_iter().chain(fault).chain(collected).collect();
        return Ok(News { lines, tally: Some(Tally { empty_tasks: is_empty.into(), ..tally }) });
    }
    let tally = Tally { selected_tasks: 1, savings: plan.savings(), ..tally };
    let audit = tally.audit.iter().flat_map(Audit::lines);
    let lines = silence.or(tally.outcome()).into_iter().chain(fault).chain(audit);
    Ok(News { lines: lines.chain(collected).chain(closing_line).collect(), tally: None })
}

/// How far a run shows which tests exist.
#[derive(Clone, Copy)]
struct Evidence {
    /// Every JVM was traced to its end.
    complete: bool,
    passed: bool,
    stops_early: bool,
}

/// A class that is gone may be back with the next branch, so its traces stay for this many runs.
const RUNS_TO_KEEP_MISSING_CLASSES: u32 = 20;

fn forget_old_classes(history: &mut History, plan: &Plan) {
    let oldest_kept = history.last_run().saturating_sub(RUNS_TO_KEEP_MISSING_CLASSES);
    history.classes.retain(|owner, class| {
        plan.selection.contains_key(owner)
            || class.rosters.iter().any(|roster| roster.trace.run >= oldest_kept)
    });
}

/// Classes that may hold no test are no reason to.
fn expects_jvm(plan: &Plan) -> bool {
    plan.savings().tests == 0 && plan.selection.values().all(|class| !class.elsewhere)
        || plan.selection.values().any(|class| class.runs() && class.skipped().count() < class.tests.len())
}

fn ran(plan: &Plan, results: &Results) -> Ran {
    let decisions: Vec<_> =
        results.tests().map(|(owner, name, _)| plan.selection[owner].tests.get(name)).collect();
    let having = |reason: Reason| {
        decisions.iter().filter(|&&decision| decision == Some(&Decision::Run(reason.clone()))).count()
    };
    Ran {
        tests: decisions.len(),
        new: decisions.iter().filter(|decision| decision.is_none()).count() + having(Reason::New),
        failed_last_time: having(Reason::Failed),
        flaky: having(Reason::Flaky),
    }
}
