//! What recording costs, and what an unchanged build costs.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::checkout::{Checkout, TestRun, remove_folder};
use crate::process::Cost;

const SELECT_RUNS: usize = 21;

#[derive(clap::Args)]
pub struct Options {
    /// The root of a compiled build. Its .testsift folder is replaced
    checkout: PathBuf,
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    pairs: u32,
    /// Start each recorded run with an empty store, as a first build does
    #[arg(long)]
    cold: bool,
    /// A command that only runs tests, such as `mvn -o -q surefire:test`
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn run(testsift: &Path, options: &Options) -> Result<bool> {
    let checkout = Checkout::open(&options.checkout, testsift, &options.command)?;
    let record = |cold: bool| {
        if cold {
            remove_folder(&checkout.store())?;
        }
        checkout.with_testsift("all", None)
    };
    // Untimed: it fills the system's file cache, and unpacks the agent.
    let first = record(true)?;
    ensure!(!first.cases.is_empty(), "the build reported no test; see {}", checkout.output().display());

    let (mut costs, mut same_results) = (Vec::new(), true);
    for pair in 1..=options.pairs {
        // Alternating the order cancels a drift in the machine's speed.
        let (plain, recorded) = if pair % 2 == 1 {
            (checkout.plain(None)?, record(options.cold)?)
        } else {
            let recorded = record(options.cold)?;
            (checkout.plain(None)?, recorded)
        };
        let (before, after) = (plain.process.cost, recorded.process.cost);
        println!(
            "pair {pair:<9} CPU {:.2} s plain, {:.2} s recorded: {:.3}; wall {:.2} s, {:.2} s: {:.3}",
            before.cpu,
            after.cpu,
            after.cpu / before.cpu,
            before.wall,
            after.wall,
            after.wall / before.wall
        );
        same_results &= compare(&plain, &recorded);
        costs.push((before, after));
    }
    let ratio = |of: fn(&Cost) -> f64| spread(costs.iter().map(|(plain, recorded)| of(recorded) / of(plain)));
    println!("CPU ratio      {}", ratio(|cost| cost.cpu));
    println!("wall ratio     {}", ratio(|cost| cost.wall));
    println!(
        "forks' ratio   {}: test JVMs and testsift, without the build tool",
        ratio(|cost| cost.children_cpu)
    );
    println!(
        "forks' share   {} of a plain run's CPU",
        spread(costs.iter().map(|(plain, _)| plain.children_cpu / plain.cpu))
    );
    println!(
        "results        {} tests, {}",
        first.cases.len(),
        if same_results { "the same" } else { "DIFFERENT" }
    );
    Ok(unchanged_build(&checkout)? && same_results)
}

fn compare(plain: &TestRun, recorded: &TestRun) -> bool {
    for (label, these, those) in [("plain", plain, recorded), ("recorded", recorded, plain)] {
        for case in these.cases.iter().filter(|case| those.cases.binary_search(case).is_err()).take(10) {
            println!("  only {label}: {} {:?}", case.test, case.status);
        }
    }
    plain.cases == recorded.cases && plain.process.passed == recorded.process.passed
}

/// Returns whether it runs nothing.
fn unchanged_build(checkout: &Checkout) -> Result<bool> {
    let (second, requests) = checkout.capture()?;
    println!("second run     {} tests, CPU {:.2} s", second.cases.len(), second.process.cost.cpu);
    let mut is_idle = second.cases.is_empty();
    for request in requests {
        let answers: Vec<_> =
            (0..SELECT_RUNS).map(|_| request.select(&checkout.testsift)).collect::<Result<_>>()?;
        let milliseconds = spread(answers.iter().map(|answer| 1000.0 * answer.seconds));
        let (module, classes) = (request.module.file_name().unwrap_or_default(), &answers[0].run_classes);
        println!(
            "select, ms     {milliseconds} in {}; runClasses: {:?}",
            module.display(),
            Vec::from_iter(classes)
        );
        is_idle &= classes.is_empty();
    }
    Ok(is_idle)
}

pub fn spread(values: impl Iterator<Item = f64>) -> String {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    let last = values.len() - 1;
    let median = values[last / 2].midpoint(values[last.div_ceil(2)]);
    format!("median {median:.3} ({:.3} to {:.3})", values[0], values[last])
}
