//! The mutation audit: every test that a mutant breaks must have been selected.

mod console;
mod log;
mod names;
mod oracle;
pub mod order;
mod recording;
mod summary;
mod trial;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use self::log::{Log, Outcome, Trial};
use self::oracle::Oracle;
use self::recording::Recording;
use crate::checkout::Checkout;
use crate::mutant::{self, Mutant};

#[derive(clap::Args)]
pub struct Options {
    /// The root of a compiled build. Its .testsift folder is replaced
    checkout: PathBuf,
    /// Stop once the log holds this many killed mutants. If it does already, only print the summary
    #[arg(long, value_name = "N", required_unless_present = "reselect")]
    killed: Option<usize>,
    /// Select anew for the logged mutants with this binary, without the oracle
    #[arg(long)]
    reselect: bool,
    /// Where results go, as JSON lines. An audit resumes from it
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The classes to mutate, relative to the checkout [default: the module's main classes]
    #[arg(long, value_name = "DIR")]
    classes: Option<PathBuf>,
    /// Run the oracle through this junit-platform-console-standalone jar, of the project's JUnit version
    #[arg(long, value_name = "JAR")]
    console: Option<PathBuf>,
    /// The limit for one oracle run [default: about three times an unmutated run]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<u64>,
    /// Of the mutants that select nothing, run the oracle for one in N
    #[arg(long, value_name = "N", default_value_t = 10)]
    idle_sample: usize,
    /// A command that only runs one module's tests, such as `mvn -o -q surefire:test`
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn run(testsift: &Path, options: &Options) -> Result<bool> {
    let mut log = Log::open(&options.log)?;
    let goal = options.killed.unwrap_or_default();
    if options.reselect || log.killed().count() < goal {
        let checkout = Checkout::open(&options.checkout, testsift, &options.command)?;
        let recording = Recording::new(&checkout)?;
        let classes = options.classes.clone().map_or_else(|| recording.main_classes(), Ok)?;
        let classes = checkout.root.join(classes).canonicalize().context("cannot find the classes")?;
        let mutants = mutant::shuffle(mutant::find_all(&classes)?, options.seed);
        println!("mutants    {} in {}", mutants.len(), classes.display());
        if options.reselect {
            reselect(&recording, &mutants, &mut log)?;
        } else {
            try_mutants(&recording, &mutants, &mut log, goal, options)?;
        }
    }
    Ok(summary::print(&Log::open(&options.log)?))
}

fn try_mutants(
    recording: &Recording,
    mutants: &[Mutant],
    log: &mut Log,
    goal: usize,
    options: &Options,
) -> Result<()> {
    let mut oracle =
        Oracle::prepare(recording, options.console.as_deref(), options.timeout.map(Duration::from_secs))?;
    log.exclude(oracle.excluded.clone())?;
    oracle.excluded.clone_from(&log.excluded);
    // A reselection can find tests for a mutant that was left unchecked.
    let is_done = |trial: &Trial| trial.outcome != Outcome::Unchecked || trial.selection.idle;
    for mutant in mutants {
        if log.trials.get(&mutant.id).is_some_and(is_done) {
            continue;
        }
        let idle = log.trials.values().filter(|trial| trial.selection.idle).count();
        let trial = trial::run(recording, &oracle, mutant, idle.is_multiple_of(options.idle_sample))
            .with_context(|| format!("at the mutant {}", mutant.id))?;
        summary::progress(&trial);
        log.add(trial)?;
        if log.killed().count() >= goal {
            return Ok(());
        }
    }
    println!("no mutant is left");
    Ok(())
}

fn reselect(recording: &Recording, mutants: &[Mutant], log: &mut Log) -> Result<()> {
    let is_stale = |trial: &&Trial| trial.selection.binary != recording.binary;
    for mutant in mutants {
        if let Some(logged) = log.trials.get(&mutant.id).filter(is_stale) {
            let trial = trial::reselect(recording, mutant, logged)
                .with_context(|| format!("at the mutant {}", mutant.id))?;
            summary::progress(&trial);
            log.add(trial)?;
        }
    }
    let unknown = log.trials.values().filter(is_stale).count();
    ensure!(unknown == 0, "{unknown} logged mutants are not in these classes");
    Ok(())
}
