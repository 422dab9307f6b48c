//! Measures testsift from outside, as a black box, on any compiled checkout.

mod audit;
mod checkout;
mod mutant;
mod overhead;
mod process;
mod protocol;
mod report;
mod scale;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The binary to measure
    #[arg(long, global = true, value_name = "PATH")]
    testsift: Option<PathBuf>,
    #[command(subcommand)]
    instrument: Instrument,
}

#[derive(Subcommand)]
enum Instrument {
    /// Compare recorded runs with plain ones, and time an unchanged build's selection
    Overhead(overhead::Options),
    /// Check that every test that a mutant breaks is selected
    Audit(audit::Options),
    /// Compare orders of the selected tests by their time to an audited mutant's first failure
    Order(audit::order::Options),
    /// Time the binary on a made-up project of any size
    Scale(scale::Options),
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}

/// Returns whether testsift passed the instrument's checks.
fn run(arguments: Arguments) -> Result<bool> {
    let testsift =
        arguments.testsift.context("name the binary with --testsift, or use `cargo xtask bench`")?;
    process::stop_on_signals()?;
    match arguments.instrument {
        Instrument::Overhead(options) => overhead::run(&testsift, &options),
        Instrument::Audit(options) => audit::run(&testsift, &options),
        Instrument::Order(options) => audit::order::run(&testsift, &options),
        Instrument::Scale(options) => scale::run(&testsift, &options),
    }
}
