//! Drives the binary and real JVMs as a plugin does, with no Maven or Gradle build in between.
//! `cargo xtask test` runs all of these; plain `cargo test` ignores those that need the agent.

/// One trial for each function, named after it.
macro_rules! trials {
    ($($test:ident),* $(,)?) => {
        vec![$(libtest_mimic::Trial::test(
            concat!(module_path!(), "::", stringify!($test)).trim_start_matches("direct::"),
            || {
                $test();
                Ok(())
            },
        )),*]
    };
}

mod agent;
mod baselines;
mod commands;
mod coverage;
mod diff;
mod faults;
mod hierarchies;
mod odd_classes;
mod project;
mod recipes;
mod replay;
mod report;
mod sample;
mod several_tasks;
mod shards;
mod sharing;
mod store;
mod tools;
mod why;

use std::process::ExitCode;

use libtest_mimic::Arguments;

fn main() -> ExitCode {
    let is_built = tools::release_binary().is_some();
    if !is_built {
        eprintln!("note: `cargo xtask test` builds the agent, and runs the tests that need it");
    }
    let traced = [
        hierarchies::trials(),
        agent::trials(),
        commands::traced_trials(),
        baselines::trials(),
        coverage::trials(),
        replay::bundled_trials(),
        report::trials(),
        odd_classes::trials(),
        store::trials(),
        faults::trials(),
        several_tasks::trials(),
        shards::trials(),
        sharing::trials(),
        why::trials(),
    ];
    let traced = traced
        .into_iter()
        .flatten()
        .map(|trial| if is_built { trial } else { trial.with_ignored_flag(true) });
    let trials = traced
        .chain(commands::trials())
        .chain(diff::trials())
        .chain(replay::trials())
        .chain(recipes::trials())
        .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
