//! Turns a plugin's request into a plan for the run, and the answer that carries it out.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use testsift_trace::Brief;

use super::plan::{Choice, Proof};
use super::salts::target_for;
use super::{Plan, Read, Reason, Selection, Turn};
use crate::fingerprint::{Fingerprint, Runtime, World};
use crate::jacoco::Jacoco;
use crate::protocol::{Answer, Flag, Mode, Request};
use crate::shard::Portion;
use crate::store::{History, Store, Trace};
use crate::summary::{News, Tally};
use crate::target::Target;
use crate::{baseline, bundle, jacoco, report, words};

fn forced(target: &Target, mode: Mode, selection: &Selection, history: &History) -> Option<&'static str> {
    let any_runs = selection.values().any(|class| class.runs());
    [
        (target.has(Flag::Named), "they were asked for by name"),
        (mode == Mode::All, "the mode is `all`"),
        (mode == Mode::Audit, "the mode is `audit`"),
        (target.has(Flag::Ide), "an IDE started the build"),
        (target.has(Flag::Rerun), "the build was told to rerun its tasks"),
        // Another build has recorded the task since this one asked.
        (target.has(Flag::Cacheable) && !history.classes.is_empty(), "the build cache may keep this run"),
        (
            target.has(Flag::CoverageGate) && target.jacoco.is_none() && any_runs,
            "JaCoCo's coverage check needs every test",
        ),
    ]
    .into_iter()
    .find_map(|(applies, reason)| applies.then_some(reason))
}

pub fn plan_with_store(
    store: &Store,
    request: &Request,
    mode: Mode,
    portion: Option<&Portion>,
    mishap: Option<String>,
) -> Result<Answer> {
    let history = store.history(&Target::name_of(request))?;
    let target = target_for(request, &history, store)?;
    let mut world = World::scan(&target, &store.cache(), None)?;
    let Choice { mut selection, mut order, changed } = world.select(&history, &store.cache())?;
    baseline::observe(store, &target.root, &target.name, &world.class_path, &target.test_class_dirs)?;

    let forced = forced(&target, mode, &selection, &history);
    let all_code = world.class_path.all_code();
    let audited = (mode == Mode::Audit).then(|| would_skip(&selection, &history, all_code));
    if let Some(reason) = forced.map(|reason| Reason::Forced(reason.into())) {
        order.clear();
        for class in selection.values_mut() {
            class.run_all(&reason);
            class.open.get_or_insert_with(|| reason.clone());
        }
    }
    let selected = selection.iter().filter(|(_, class)| class.runs()).map(|(owner, _)| owner.as_str());
    let mut tally = Tally { tasks: 1, selected_tasks: selected.clone().take(1).count(), ..Tally::default() };
    let shard_line =
        portion.filter(|_| tally.is_any_selected()).and_then(|it| tally.offer(request, it, selected));
    if let Some(portion) = portion {
        selection.iter_mut().for_each(|(owner, class)| class.elsewhere = !portion.holds(owner));
        order.retain(|turn| portion.holds(&turn.owner));
        target.jacoco.iter().filter(|_| matches!(portion, Portion::Planning)).for_each(Jacoco::discard_data);
    }
    let (running, skipping): (Vec<_>, Vec<_>) = selection.iter().partition(|(_, class)| class.runs());
    let names =
        |classes: &[(&String, _)]| classes.iter().map(|(owner, _)| words::dotted(owner)).collect::<Vec<_>>();
    let (mut run_classes, skip_classes) = (names(&running), names(&skipping));
    if !order.is_empty() {
        run_classes = order.iter().map(|turn| words::dotted(&turn.owner)).collect();
    }
    if !running.is_empty() {
        world.class_path.load_classes(&store.cache())?;
    }
    let brief = (!running.is_empty()).then(|| brief(&world, &selection, &order));
    let mut plan = Plan { target, all_code, selection, audited, last_run: history.last_run(), order };

    tally.savings = plan.savings();
    let narrowed = tally.savings.tests > 0 || plan.selection.values().any(|class| class.elsewhere);
    let notice = mishap.as_deref().or(forced).map(|reason| match plan.target.has(Flag::Named) {
        true => format!("skipping no tests: {reason}"),
        false => format!("running all tests: {reason}"),
    });
    if notice.is_none() {
        (tally.changed, tally.tasks_without_traces) = (changed, usize::from(history.classes.is_empty()));
    }
    plan.save_as_last(store, &Read::by(&history))?;
    let mut answer = if plan.target.has(Flag::SeveralTasks) {
        News { lines: notice.into_iter().chain(shard_line).collect(), tally: Some(tally) }.into()
    } else {
        let first = tally.is_first_run().then(|| "running all tests: there are no traces yet".into());
        // With no test to run, nothing is recorded afterwards.
        let coverage = brief.is_none().then(|| report::closing_line(store, &plan.target.root)).flatten();
        Answer::saying(notice.or(first).or(tally.cause()).into_iter().chain(shard_line).chain(coverage))
    };
    answer.narrowed = narrowed;
    (answer.run_classes, answer.skip_classes) = (run_classes, skip_classes);
    let kept = plan.target.jacoco.as_ref().and_then(|_| jacoco::of_skipped(&plan.selection, &history));
    if brief.is_none() && kept.is_none() {
        return Ok(answer);
    }
    let run = store.new_run()?;
    kept.map_or(Ok(()), |coverage| jacoco::keep(&run, &coverage))?;
    plan.save(&run)?;
    if let Some(brief) = brief {
        let agent = bundle::agent_for(&plan.target.java_home, plan.target.runtime[&Runtime::Jdk])?;
        brief.save(&run)?;
        answer.skip_tests = brief.skipped_tests.into_values().flatten().collect();
        answer.skip_tests.sort_unstable();
        answer.jvm_arg = Some(format!(
            "-agentpath:{}={}",
            agent.display(),
            percent_encode(run.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC)
        ));
        answer.ordered = brief.class_ranks.len();
    }
    answer.run = Some(run);
    Ok(answer)
}

/// What the agent is told. The world's classes must be loaded.
fn brief(world: &World, selection: &Selection, order: &[Turn]) -> Brief {
    let running = selection.iter().filter(|(_, class)| class.runs());
    let skipped = running
        .map(|(owner, class)| (owner.clone(), class.skipped().map(|(name, _)| name.clone()).collect()));
    let classes = || world.class_path.code.iter().map(|(name, _)| name);
    let tests: HashSet<_> = world.class_path.classes_in(&world.target.test_class_dirs).collect();
    let covered = classes().filter(|name| world.target.jacoco.is_some() && !tests.contains(name));
    let reordered = order.iter().filter(|turn| !turn.keeps_order);
    Brief {
        project_classes: classes().map(str::to_owned).collect(),
        covered_classes: covered.map(str::to_owned).collect(),
        skipped_tests: skipped.filter(|(_, tests): &(_, HashSet<_>)| !tests.is_empty()).collect(),
        class_ranks: order
            .iter()
            .filter(|turn| !turn.waits)
            .map(|turn| turn.owner.clone())
            .zip(0..)
            .collect(),
        test_ranks: reordered.map(|turn| (turn.owner.clone(), turn.ranks())).collect(),
    }
}

fn would_skip(selection: &Selection, history: &History, all_code: Fingerprint) -> HashMap<String, Proof> {
    let proof = |trace: &Trace| Proof {
        on_same_code: history.runs.get(&trace.run).is_some_and(|run| run.all_code == all_code),
    };
    let mut skipped = HashMap::new();
    for (owner, class) in selection {
        skipped.extend(class.skipped().map(|(name, trace)| (name.clone(), proof(trace))));
        skipped.extend(
            class
                .skipped()
                .next()
                .filter(|_| !class.runs())
                .map(|(_, trace)| (words::dotted(owner), proof(trace))),
        );
    }
    skipped
}
