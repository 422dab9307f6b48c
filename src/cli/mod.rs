//! The command line.

mod diff;
mod run;
mod status;
mod why;

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand, ValueEnum};

use crate::protocol::{Answer, Mode};
use crate::store::{self, Store};
use crate::{record, select, words};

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
    Run {
        /// Overrides TESTSIFT_MODE [default: select]
        #[arg(long, ignore_case = true)]
        mode: Option<Mode>,
        /// The build's command line
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    /// Say why a test ran or was skipped
    Why {
        /// A class or a method: FooTest, FooTest.adds or com.example.FooTest#adds
        test: String,
        /// Also list every input of its latest trace
        #[arg(long)]
        inputs: bool,
    },
    /// List the methods that differ between two class folders or jars
    Diff { old: PathBuf, new: PathBuf },
    /// Show what is recorded, and what the next build would run
    Status,
    /// Delete all traces, so that the next build runs every test
    Clean,
    /// For the plugins: read a request from stdin, and answer which tests to run, as JSON
    Select,
    /// For the plugins: move a finished run's traces into the store
    Record {
        run: PathBuf,
        #[arg(long)]
        outcome: TaskOutcome,
    },
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum TaskOutcome {
    Passed,
    Failed,
}

pub fn main() -> ExitCode {
    let printed = execute(Cli::parse().command).and_then(|lines| {
        let mut out = io::BufWriter::new(io::stdout().lock());
        lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        Ok(out.flush()?)
    });
    match printed {
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_none_or(|error| error.kind() != io::ErrorKind::BrokenPipe) =>
        {
            eprintln!("error: {}", words::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Gives the lines to print.
fn execute(command: Command) -> Result<Vec<String>> {
    let root = || anyhow::Ok(Store::find_root(&std::env::current_dir()?)?.to_owned());
    let json = |answer: Answer| Ok(vec![serde_json::to_string(&answer)?]);
    let lines = match command {
        Command::Select => {
            let request = serde_json::from_str(&io::read_to_string(io::stdin())?);
            return json(select::plan(&request.context("stdin holds no plugin's request")?)?);
        }
        Command::Record { run, outcome } => {
            return json(Answer::saying(record::record(&run, outcome == TaskOutcome::Passed)?));
        }
        Command::Run { mode, command } => return Err(run::replace_with_build(mode, &command)),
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
