//! The command line.

mod baseline;
mod diff;
mod names;
mod plugins;
mod replay;
mod report;
mod run;
mod setup;
mod share;
mod split;
mod status;
mod who;
mod why;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use crate::store::{self, Store};
use crate::words;

/// Runs only the JUnit tests that a change can affect
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a Maven or Gradle build with test selection: testsift run -- mvn verify
    Run(run::Options),
    /// Split the tests over shards by duration: testsift split --shards 8 -o shards.json -- mvn test
    Split(split::Options),
    /// Replay recent commits with and without selection: testsift replay --commits 50 -- mvn test
    Replay(replay::Options),
    /// Say why a test ran or was skipped
    Why {
        /// A class or a method: FooTest, FooTest.adds or com.example.FooTest#adds
        test: String,
        /// Also list every input of its latest trace
        #[arg(long)]
        inputs: bool,
    },
    /// List the tests that execute a method
    Who {
        /// A method or a class: Invoice.refund, Invoice#refund(Money) or com.example.Invoice
        method: String,
    },
    /// Report what changed, which tests cover it, and what no test covers
    Report(report::Options),
    /// Manage the builds that reports compare with
    #[command(subcommand)]
    Baseline(baseline::Action),
    /// List the methods that differ between two class folders, jars or wars
    Diff { old: PathBuf, new: PathBuf },
    /// Show what is recorded, and what the next build would run
    Status,
    /// Delete all traces and baselines, so that the next build runs every test
    Clean,
    #[command(flatten)]
    Share(share::Command),
    #[command(flatten)]
    Setup(setup::Command),
    #[command(flatten)]
    Plugins(plugins::Command),
}

pub fn main() -> ExitCode {
    match execute(Cli::parse().command).and_then(|lines| print(&lines)) {
        Err(error) => {
            eprintln!("error: {}", words::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
        Ok(()) => ExitCode::SUCCESS,
    }
}

/// A reader that has had enough, as `head` does, is no error.
fn print(lines: &[String]) -> Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match lines.iter().try_for_each(|line| writeln!(out, "{line}")).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Gives the lines to print.
fn execute(command: Command) -> Result<Vec<String>> {
    let root = || anyhow::Ok(Store::find_root(&std::env::current_dir()?)?.to_owned());
    let lines = match command {
        Command::Setup(command) => return setup::execute(command),
        Command::Plugins(command) => return Ok(vec![serde_json::to_string(&plugins::answer(command)?)?]),
        Command::Replay(options) => return replay::replay(options).map(|()| Vec::new()),
        Command::Report(options) => return report::report(&root()?, &options).map(|()| Vec::new()),
        Command::Baseline(action) => baseline::baseline(&root()?, action)?,
        Command::Who { method } => who::who(&root()?, &method)?,
        Command::Run(options) => return Err(run::replace_with_build(options)),
        Command::Split(options) => split::split(options)?,
        Command::Share(command) => share::execute(command)?,
        Command::Why { test, inputs } => why::why(&root()?, &test, inputs)?,
        Command::Diff { old, new } => diff::diff(&old, &new)?,
        Command::Status => status::status(&root()?)?,
        Command::Clean => match root().map(|root| root.join(store::FOLDER)) {
            Err(_) => vec!["there are no traces here".into()],
            Ok(folder) => {
                std::fs::remove_dir_all(&folder)
                    .with_context(|| format!("cannot remove {}", folder.display()))?;
                vec![format!("removed {}", folder.display())]
            }
        },
    };
    Ok(lines.iter().map(|line| words::printable(line)).collect())
}
