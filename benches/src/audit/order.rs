//! How soon an order of the selected tests meets a mutant's first failure.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::log::Log;
use super::names::method_of;
use super::recording::Recording;
use crate::checkout::{Checkout, remove_folder};
use crate::mutant::{self, Patched};
use crate::report::{Test, top_level};

const ORDERS: [&str; 4] = ["testsift", "build's own", "fastest class first", "fastest test first"];

#[derive(clap::Args)]
pub struct Options {
    /// The root of a compiled build. Its .testsift folder is replaced
    checkout: PathBuf,
    /// An audit's log of this checkout, which has the mutants and their failures
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    /// A command that only runs one module's tests, such as `mvn -o -q surefire:test`
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

/// A test in `testsift report`.
#[derive(Deserialize)]
struct Reported {
    owner: String,
    name: String,
    status: String,
    micros: u64,
}

/// Owner, class and method, on which the build's reports and testsift's agree.
type Key = (String, String, String);

impl Reported {
    fn key(&self) -> Key {
        let (class, method) = self.name.split_once('#').unwrap_or((&self.name, ""));
        (self.owner.clone(), top_level(class).into(), method_of(method).into())
    }
}

fn key(test: &Test) -> Key {
    (test.owner.clone(), top_level(&test.class).into(), method_of(&test.name).into())
}

fn report(checkout: &Checkout) -> Result<Vec<Reported>> {
    #[derive(Deserialize)]
    struct Report {
        tests: Vec<Reported>,
    }
    let mut command = Command::new(&checkout.testsift);
    let output = command.args(["report", "--format", "json"]).current_dir(&checkout.root).output()?;
    ensure!(output.status.success(), "report failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(serde_json::from_slice::<Report>(&output.stdout).context("cannot read the report")?.tests)
}

pub fn run(testsift: &Path, options: &Options) -> Result<bool> {
    let checkout = Checkout::open(&options.checkout, testsift, &options.command)?;
    // Orders are timed by another run than the one that they were chosen from.
    remove_folder(&checkout.store())?;
    let run = checkout.with_testsift("all", None)?;
    let durations: HashMap<_, _> =
        report(&checkout)?.into_iter().map(|it| ((it.owner, it.name), it.micros)).collect();
    let positions: HashMap<_, _> =
        run.sequence.iter().enumerate().rev().map(|(at, test)| (key(test), at)).collect();

    let (recording, log) = (Recording::new(&checkout)?, Log::open(&options.log)?);
    let mut times = Vec::new();
    for mutant in mutant::find_all(&recording.main_classes()?)? {
        let Some(trial) = log.trials.get(&mutant.id).filter(|trial| !trial.failures.is_empty()) else {
            continue;
        };
        let _patched = Patched::new(&checkout, &mutant.file, |class| mutant.edit.apply(class))?;
        let mut selected = report(&checkout)?;
        selected.retain(|test| test.status == "pending");
        let failing: HashSet<_> = trial.failures.iter().map(key).collect();
        let time = |order: Vec<&Reported>| {
            let first = order.iter().position(|test| failing.contains(&test.key()))?;
            let duration = |test: &&Reported| durations.get(&(test.owner.clone(), test.name.clone()));
            Some(order[..=first].iter().filter_map(duration).sum::<u64>().max(1) as f64 / 1000.0)
        };
        times.push(orders(&selected, &positions).map(time).into_iter().collect::<Option<Vec<_>>>());
    }
    Ok(summarise(&times))
}

/// As [`ORDERS`] names them.
fn orders<'a>(selected: &'a [Reported], positions: &HashMap<Key, usize>) -> [Vec<&'a Reported>; 4] {
    let mut classes = BTreeMap::<&str, u64>::new();
    selected.iter().for_each(|test| *classes.entry(&test.owner).or_default() += test.micros);
    let [ours, mut own, mut by_class, mut by_test] = ORDERS.map(|_| Vec::from_iter(selected));
    own.sort_by_cached_key(|test| positions.get(&test.key()).copied().unwrap_or(usize::MAX));
    by_class.sort_by_key(|test| (classes[&*test.owner], &test.owner, test.micros));
    by_test.sort_by_key(|test| test.micros);
    [ours, own, by_class, by_test]
}

/// Returns whether testsift takes at most half the time of the build's order, and no more than fastest-first.
fn summarise(times: &[Option<Vec<f64>>]) -> bool {
    let timed: Vec<_> = times.iter().flatten().collect();
    println!(
        "mutants    {} timed; {} fail under no name that testsift gives",
        timed.len(),
        times.len() - timed.len()
    );
    let mean =
        |of: &dyn Fn(&[f64]) -> f64| timed.iter().map(|times| of(times)).sum::<f64>() / timed.len() as f64;
    let ratios: Vec<_> = (0..ORDERS.len())
        .map(|at| {
            let (milliseconds, typical) = (mean(&|times| times[at]), mean(&|times| (times[0] / times[at]).ln()).exp());
            let ratio = mean(&|times| times[0]) / milliseconds;
            println!("{:<20} mean {milliseconds:7.2} ms; testsift takes {ratio:.2} of that, geometric mean {typical:.2}", ORDERS[at]);
            ratio
        })
        .collect();
    ratios[1] <= 0.5 && ratios[2] <= 1.0
}
