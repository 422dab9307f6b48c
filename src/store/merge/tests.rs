//! Stores that run one test in made-up worlds, crash, and merge with each other, all at random.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use testsift_trace::Outcome;

use super::*;
use crate::fingerprint::Input;
use crate::store::{Fact, Stamp, Trace, pack, unpack};

const STORES: usize = 4;
/// A world is a bit for each input, and so is the set of inputs that a run reads.
const INPUTS: u8 = 3;
const WORLDS: std::ops::Range<u8> = 0..1 << INPUTS;

#[derive(Debug, Clone)]
enum Step {
    Run { store: usize, world: u8, reads: u8, passes: bool },
    Crash { store: usize },
    Merge { into: usize, from: usize },
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let run = (0..STORES, WORLDS, WORLDS, prop::bool::weighted(0.8));
    let step = prop_oneof![
        20 => run.prop_map(|(store, world, reads, passes)| Step::Run { store, world, reads, passes }),
        1 => (0..STORES).prop_map(|store| Step::Crash { store }),
        6 => (0..STORES, 0..STORES).prop_map(|(into, from)| Step::Merge { into, from }),
    ];
    prop::collection::vec(step, 0..80)
}

fn fact(input: u8, world: u8) -> Fact {
    Fact { input: Input::Property(input.to_string()), fingerprint: u64::from(world >> input & 1) + 2 }
}

fn position<T: PartialEq>(items: &mut Vec<T>, item: T) -> u32 {
    let known = items.iter().position(|it| *it == item);
    items.extend(known.is_none().then_some(item));
    known.unwrap_or(items.len() - 1) as u32
}

fn holding(history: &History, world: u8) -> Vec<bool> {
    let holds = |&id: &u32| (0..INPUTS).any(|input| history.facts[id as usize] == fact(input, world));
    history.scopes.iter().map(|scope| scope.facts.iter().all(holds)).collect()
}

/// The stamps of the passes, or of the failures, that hold in a world.
fn stamps(history: &History, world: u8, failed: bool) -> Vec<Stamp> {
    let holding = holding(history, world);
    let traces = history.traces().filter(|it| holding[it.scope as usize] && it.failed() == failed);
    traces.map(|trace| history.runs[&trace.run].stamp).collect()
}

fn run(history: &mut History, world: u8, reads: u8, passes: bool) {
    let read = (0..INPUTS).filter(|input| reads >> input & 1 == 1);
    let mut facts: Vec<_> = read.map(|input| position(&mut history.facts, fact(input, world))).collect();
    facts.sort_unstable();
    let scope = position(&mut history.scopes, Scope { facts, ..Scope::default() });
    history.add_run(Run {
        stamp: history.next_stamp(),
        unix_seconds: 0,
        commit: None,
        all_code: world.into(),
        salt: 0,
    });
    let outcome = if passes { Outcome::Passed } else { Outcome::Failed };
    let trace = Trace { scope, outcome, micros: 0, invocations: 1, run: 0, passes_since: 0, fills: false };
    history.add_trace("T".into(), "T#t".into(), trace, &holding(history, world));
    history.collect_garbage();
}

fn copy(history: &History) -> History {
    unpack(&pack(history).unwrap()).unwrap()
}

fn union<'a>(histories: impl IntoIterator<Item = &'a History>) -> History {
    let mut all = History::default();
    histories.into_iter().for_each(|history| all.merge(copy(history)));
    all
}

/// What a history says, without its own numbering.
fn meaning(history: &History) -> impl PartialEq + std::fmt::Debug + use<> {
    let worlds = WORLDS.map(|world| [false, true].map(|failed| stamps(history, world, failed)));
    let counts = history.traces().map(|trace| trace.passes_since);
    (Vec::from_iter(worlds), Vec::from_iter(counts), history.retractions.clone())
}

/// Also gives the passes that some store has seen disproved, by a failure or a crash.
fn play(steps: &[Step]) -> ([History; STORES], Vec<Stamp>) {
    let (mut stores, mut disproved) = (<[History; STORES]>::default(), Vec::new());
    for step in steps {
        match *step {
            Step::Run { store, world, reads, passes } => {
                disproved.extend(stamps(&stores[store], world, false).into_iter().filter(|_| !passes));
                run(&mut stores[store], world, reads, passes);
            }
            Step::Crash { store } => {
                disproved.extend(WORLDS.flat_map(|world| stamps(&stores[store], world, false)));
                stores[store].distrust_class("T");
            }
            Step::Merge { into, from } => stores[into].merge(copy(&stores[from])),
        }
    }
    (stores, disproved)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn order_grouping_and_repetition_change_nothing(
        steps in steps(),
        order in Just(Vec::from_iter(0..STORES)).prop_shuffle(),
    ) {
        let (stores, _) = play(&steps);
        let mut all = union(&stores);
        prop_assert!(all.is_well_formed());
        let pairs: Vec<_> = order.chunks(2).map(|pair| union(pair.iter().map(|&at| &stores[at]))).collect();
        prop_assert_eq!(meaning(&union(&pairs)), meaning(&all));
        let before = pack(&all).unwrap();
        stores.iter().for_each(|store| all.merge(copy(store)));
        prop_assert_eq!(pack(&all).unwrap(), before);
    }

    #[test]
    fn a_union_keeps_every_failure_and_revives_no_disproved_pass(steps in steps()) {
        let (stores, disproved) = play(&steps);
        let all = union(&stores);
        let is_cleared = |stamp| all.retractions.cleared.contains(&("T#t".into(), stamp));
        for world in WORLDS {
            for failure in stores.iter().flat_map(|store| stamps(store, world, true)) {
                prop_assert_ne!(stamps(&all, world, true).contains(&failure), is_cleared(failure));
            }
            for pass in stamps(&all, world, false) {
                prop_assert!(!disproved.contains(&pass));
                prop_assert!(stores.iter().any(|store| stamps(store, world, false).contains(&pass)));
            }
        }
    }
}

#[test]
fn a_cleared_failure_does_not_come_back() {
    let mut history = History::default();
    run(&mut history, 0, 1, false);
    let stale = copy(&history);
    for left in [1, 1, 0] {
        run(&mut history, 0, 1, true);
        history.merge(copy(&stale));
        assert_eq!(stamps(&history, 0, true).len(), left);
    }
}

#[test]
fn a_failure_disproves_a_pass_from_a_clock_that_is_ahead() {
    let (mut ahead, mut here) = (History::default(), History::default());
    run(&mut ahead, 0, 1, true);
    ahead.runs.values_mut().for_each(|run| run.stamp *= 2);
    here.merge(copy(&ahead));
    run(&mut here, 0, 3, false);
    assert!(stamps(&union([&ahead, &here]), 2, false).is_empty());
}

#[test]
fn a_failure_disproves_another_stores_pass_on_the_same_classes_only() {
    let (mut passing, mut failing) = (History::default(), History::default());
    run(&mut passing, 0, 1, true);
    run(&mut passing, 1, 1, true);
    run(&mut failing, 0, 3, false);
    // The second input, which only the failure read, changes.
    let all = union([&passing, &failing]);
    assert_eq!([2, 3].map(|world| stamps(&all, world, false).len()), [0, 1]);
}

#[test]
fn a_pass_does_not_outlive_the_failure_that_cancels_it() {
    let mut history = History::default();
    run(&mut history, 0, 1, false);
    let failure = stamps(&history, 0, true)[0];
    run(&mut history, 0, 1, true);
    let mut passes_only = copy(&history);
    passes_only
        .classes
        .values_mut()
        .flat_map(|it| it.tests.values_mut())
        .for_each(|it| it.retain(|it| !it.failed()));
    history.forget_until(failure);
    assert_eq!(union([&history, &passes_only]).traces().count(), 0);
}
