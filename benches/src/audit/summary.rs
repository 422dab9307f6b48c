//! What the audit prints.

use std::collections::{BTreeMap, BTreeSet};

use super::log::{Log, Outcome, Trial};

/// How many of one mutant's misses are named. The log has all.
const NAMED_MISSES: usize = 10;

pub fn progress(trial: &Trial) {
    let Trial { mutant, outcome, failures, selection, .. } = trial;
    let outcome = if selection.misses.is_empty() { format!("{outcome:?}") } else { "MISS".into() };
    let (share, class_level) = (100.0 * selection.share, 100.0 * selection.class_level_share);
    println!("{outcome:<10} {:>4} fail {share:>5.1}% {class_level:>5.1}%  {mutant}", failures.len());
}

/// Returns whether there is no miss.
pub fn print(log: &Log) -> bool {
    let all: Vec<_> = log.trials.values().collect();
    let mut strata = BTreeMap::<_, Vec<_>>::new();
    for trial in &all {
        strata.entry(trial.stratum).or_default().push(*trial);
    }
    println!("\n{:<18} mutants  killed  missed  selected  class-level  ratio", "stratum");
    for (stratum, trials) in &strata {
        row(&format!("{stratum:?}"), trials);
    }
    row("all", &all);
    println!("Shares are means over killed mutants.\n");

    let count = |is: &dyn Fn(&Trial) -> bool| all.iter().filter(|trial| is(trial)).count();
    let ended = |outcome| count(&|trial| trial.outcome == outcome);
    let (idle, unchecked) = (count(&|trial| trial.selection.idle), ended(Outcome::Unchecked));
    let sampled = count(&|trial| trial.selection.idle && trial.outcome != Outcome::Unchecked);
    let seconds: f64 = all.iter().map(|trial| trial.oracle_seconds).sum();
    let (survived, timed_out, crashed) =
        (ended(Outcome::Survived), ended(Outcome::TimedOut), ended(Outcome::Crashed));
    println!(
        "not killed {survived} survived, {timed_out} timed out, {crashed} crashed, {unchecked} unchecked"
    );
    println!("idle       {idle} mutants select nothing; the oracle checked {sampled} of them");
    println!("failures   {} checked", all.iter().map(|trial| trial.failures.len()).sum::<usize>());
    println!(
        "settled    {} mutants by a build with selection",
        count(&|trial| trial.selection.settled_by_build)
    );
    println!("oracle     CPU {seconds:.0} s in {} runs", all.len() - unchecked);
    println!("binaries   {:?}", BTreeSet::from_iter(all.iter().map(|trial| &trial.selection.binary)));
    for test in &log.excluded {
        println!("excluded   {test} fails without a mutant");
    }
    for test in BTreeSet::from_iter(all.iter().flat_map(|trial| &trial.flaky)) {
        println!("flaky      {test}");
    }
    println!("misses     {}", all.iter().map(|trial| trial.selection.misses.len()).sum::<usize>());
    for trial in all.iter().filter(|trial| !trial.selection.misses.is_empty()) {
        println!("  {}: {} missed", trial.mutant, trial.selection.misses.len());
        for test in trial.selection.misses.iter().take(NAMED_MISSES) {
            println!("    {test}");
        }
    }
    all.iter().all(|trial| trial.selection.misses.is_empty())
}

fn row(label: &str, trials: &[&Trial]) {
    let killed: Vec<_> = trials
        .iter()
        .filter(|trial| trial.outcome == Outcome::Killed)
        .map(|trial| &trial.selection)
        .collect();
    let missed = killed.iter().filter(|selection| !selection.misses.is_empty()).count();
    print!("{label:<18} {:>7} {:>7} {missed:>7}", trials.len(), killed.len());
    if !killed.is_empty() {
        let percent = |sum: f64| 100.0 * sum / killed.len() as f64;
        let share = percent(killed.iter().map(|selection| selection.share).sum());
        let class_level = percent(killed.iter().map(|selection| selection.class_level_share).sum());
        print!(" {share:>8.1}% {class_level:>11.1}% {:>6.2}", share / class_level);
    }
    println!();
}
