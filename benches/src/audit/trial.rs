//! Holds one mutant's selection against its failures.

use std::fs;

use anyhow::{Result, ensure};

use super::log::{Outcome, Selection, Trial};
use super::names::Verdict;
use super::oracle::Oracle;
use super::recording::Recording;
use crate::mutant::{Mutant, Patched};
use crate::protocol::Answer;
use crate::report::{Test, failures, without};

/// The oracle runs unless the mutant selects nothing and `check_idle` is false.
pub fn run(recording: &Recording, oracle: &Oracle, mutant: &Mutant, check_idle: bool) -> Result<Trial> {
    let original = hash_of_class(mutant)?;
    let (patched, answer, selection) = select(recording, mutant)?;
    let (outcome, failures, oracle_seconds) =
        if selection.idle && !check_idle { (Outcome::Unchecked, Vec::new(), 0.0) } else { oracle.run()? };
    let mut trial = Trial {
        mutant: mutant.id.clone(),
        stratum: mutant.stratum,
        original,
        outcome,
        oracle_seconds,
        build_failures: oracle.is_the_build().then(|| failures.clone()),
        failures,
        flaky: Vec::new(),
        selection,
    };
    find_misses(recording, &answer, &mut trial)?;
    if !trial.selection.misses.is_empty() {
        confirm(oracle, patched, &mut trial)?;
    }
    Ok(trial)
}

/// Selects anew, and keeps the oracle's old results.
pub fn reselect(recording: &Recording, mutant: &Mutant, logged: &Trial) -> Result<Trial> {
    ensure!(
        hash_of_class(mutant)? == logged.original,
        "{} is not the class that was logged",
        mutant.file.display()
    );
    let (_patched, answer, selection) = select(recording, mutant)?;
    let mut trial = Trial { selection, ..logged.clone() };
    find_misses(recording, &answer, &mut trial)?;
    Ok(trial)
}

fn hash_of_class(mutant: &Mutant) -> Result<String> {
    Ok(blake3::hash(&fs::read(&mutant.file)?).to_hex()[..12].to_owned())
}

fn select<'a>(recording: &Recording<'a>, mutant: &Mutant) -> Result<(Patched<'a>, Answer, Selection)> {
    let class_level_share = recording.class_level_share(&mutant.file)?;
    let patched = Patched::new(recording.checkout, &mutant.file, |class| mutant.edit.apply(class))?;
    let answer = recording.select()?;
    let selection = Selection {
        binary: recording.binary.clone(),
        idle: answer.selects_same_as(&recording.idle),
        share: recording.share(&answer),
        class_level_share,
        ..Selection::default()
    };
    Ok((patched, answer, selection))
}

fn find_misses(recording: &Recording, answer: &Answer, trial: &mut Trial) -> Result<()> {
    let judged = |verdict| -> Vec<Test> {
        trial.failures.iter().filter(|test| recording.verdict(answer, test) == verdict).cloned().collect()
    };
    let (mut misses, unknown) = (judged(Verdict::Skipped), judged(Verdict::Unknown));
    if !unknown.is_empty() {
        misses.extend(settle(recording, &unknown, &misses, &mut trial.build_failures)?);
        trial.selection.settled_by_build = true;
    }
    trial.selection.misses = misses;
    Ok(())
}

/// Returns what fails in a full build, but not in a build with selection, in the classes of `unknown`.
fn settle(
    recording: &Recording,
    unknown: &[Test],
    known: &[Test],
    full: &mut Option<Vec<Test>>,
) -> Result<Vec<Test>> {
    let (checkout, limit) = (recording.checkout, Some(recording.limit));
    // The console launcher names tests differently, so a build is only compared with a build.
    let full = match full {
        Some(full) => full,
        None => full.insert(failures(&checkout.plain(limit)?.cases)),
    };
    let selected = checkout.on_copy_of_store(|| checkout.with_testsift("select", limit))?;
    let mut misses = without(&without(full, &failures(&selected.cases)), known);
    misses.retain(|miss| unknown.iter().any(|test| test.owner == miss.owner));
    // Where the full build does not show the failure either, nothing is settled.
    misses.extend(unknown.iter().filter(|test| full.iter().all(|other| other.owner != test.owner)).cloned());
    Ok(misses)
}

/// A miss stands unless its test is shown to be flaky.
fn confirm(oracle: &Oracle, patched: Patched, trial: &mut Trial) -> Result<()> {
    let (outcome, again, _) = oracle.run()?;
    drop(patched);
    if matches!(outcome, Outcome::Killed | Outcome::Survived) {
        trial.flaky = without(&trial.failures, &again);
    }
    // An earlier mutant may have left files behind that break a test.
    let (_, unmutated, _) = oracle.run()?;
    trial.flaky.extend(unmutated);
    for tests in
        [&mut trial.failures, &mut trial.selection.misses].into_iter().chain(&mut trial.build_failures)
    {
        *tests = without(tests, &trial.flaky);
    }
    if trial.failures.is_empty() {
        (trial.outcome, trial.selection.misses) = (Outcome::Survived, Vec::new());
    }
    Ok(())
}
