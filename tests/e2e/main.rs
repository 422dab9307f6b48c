//! End-to-end tests: real Maven and Gradle builds of small generated projects.
//! `cargo xtask test` runs them; fixtures/scenarios/README.md has the format and the settings.

mod build;
mod cases;
mod gradle;
mod libraries;
mod maven;
mod play;
mod project;
mod reports;
mod scenario;
mod setup;
mod verdict;
mod warm_up;

use std::process::ExitCode;

use libtest_mimic::Arguments;

use crate::setup::{SETUP, Selector};

fn main() -> anyhow::Result<ExitCode> {
    let mut arguments = Arguments::from_args();
    // Each build keeps more than one core busy, and each thread costs a Gradle daemon.
    arguments.test_threads.get_or_insert(2);

    let mut trials = play::trials()?;
    if SETUP.selector != Selector::None {
        trials.extend(cases::trials());
    }
    if SETUP.selector == Selector::NotBuilt {
        eprintln!("note: `cargo xtask test` builds what the end-to-end tests need, and runs them");
        trials = trials.into_iter().map(|trial| trial.with_ignored_flag(true)).collect();
    }
    Ok(libtest_mimic::run(&arguments, trials).exit_code())
}
