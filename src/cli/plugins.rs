//! The commands that serve the plugins: see `docs/plugin-protocol.md`.

use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};
use clap::Subcommand;
use serde::de::DeserializeOwned;

use crate::baseline::observe_folders;
use crate::protocol::{Answer, Flag, Inquiry, Request, Verdict};
use crate::replay::Stopwatch;
use crate::report::closing_line;
use crate::summary::{self, Tally};
use crate::{record, select, share};

#[derive(Subcommand)]
pub enum Command {
    /// For the plugins: answer whether a task may come from the build cache
    Inquire,
    /// For the plugins: read a request from stdin, and answer which tests to run, as JSON
    Select,
    /// For the plugins: move a finished run's traces into the store
    Record {
        run: PathBuf,
        #[arg(long)]
        outcome: Verdict,
    },
    /// For the plugins: add the classes of a module without tests to the build's baseline
    Observe {
        /// Leave the change coverage to `finish`
        #[arg(long)]
        several_tasks: bool,
        task: String,
        folders: Vec<PathBuf>,
    },
    /// For the plugins: read the tallies of a build's tasks from stdin, and sum them up
    Summarise,
    /// For the plugins: push to the remote at the end of a build
    Finish,
}

pub fn answer(command: Command) -> Result<Answer> {
    let stopwatch = Stopwatch::of_this_build();
    match command {
        // A replay compares runs, and a cached task has none.
        Command::Inquire if stopwatch.is_some() => Ok(Answer::saying([])),
        Command::Inquire => Request::from(read::<Inquiry>()?).inquire(),
        Command::Select => {
            let mut request: Request = read()?;
            let Some(stopwatch) = stopwatch else { return select::plan(&request) };
            // A replay measures one machine from an empty store, task by task.
            (request.build, request.shard) = (None, None);
            request.flags.retain(|&flag| flag != Flag::SeveralTasks);
            stopwatch.select(&request, || select::plan(&request))
        }
        Command::Record { run, outcome } => {
            let record = |run: &Path| record::record(run, outcome);
            Ok(stopwatch.map_or_else(|| record(&run), |watch| watch.record(&run, record))?.into())
        }
        Command::Observe { several_tasks, task, folders } => {
            let root = env::current_dir()?;
            let observe = || observe_folders(&root, &task, &folders);
            if several_tasks && stopwatch.is_none() {
                let mut answer = Answer::saying([]);
                answer.tally = observe()?.map(|_| Tally::default());
                return Ok(answer);
            }
            let close = || Ok(observe()?.and_then(|store| closing_line(&store, &root)));
            Ok(Answer::saying(stopwatch.map_or_else(close, |watch| watch.observe(close))?))
        }
        Command::Summarise => Ok(Answer::saying(summary::of_build(&env::current_dir()?, read()?)?)),
        Command::Finish => Ok(Answer::saying(share::push_for_build(&env::current_dir()?)?)),
    }
}

fn read<T: DeserializeOwned>() -> Result<T> {
    serde_json::from_str(&io::read_to_string(io::stdin())?).context("stdin holds no plugin's request")
}
