//! `testsift replay`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, value_parser};

use crate::replay::{self, Order, Source};

#[derive(Args)]
pub struct Options {
    /// How many commits to replay. The first only records
    #[arg(long, default_value_t = 50, value_parser = value_parser!(u32).range(2..))]
    commits: u32,
    /// The last commit to replay
    #[arg(long, default_value = "HEAD", value_name = "COMMIT")]
    until: String,
    /// Run all tests at every commit, also where their inputs are unchanged
    #[arg(long)]
    measure_all: bool,
    /// Also build each commit with another selector, by this command line. Can be repeated
    #[arg(long = "peer", value_name = "COMMAND")]
    peers: Vec<String>,
    /// Print the report as JSON
    #[arg(long)]
    json: bool,
    /// Where to keep the scratch copies, logs and results [default: in ~/.cache/testsift]
    #[arg(long, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Discard the earlier replay instead of resuming it
    #[arg(long)]
    restart: bool,
    /// The build's command line
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<String>,
}

pub fn replay(options: Options) -> Result<()> {
    let source = Source::around(&std::env::current_dir()?)?;
    let order = Order {
        command: options.command,
        peers: options.peers,
        folder: source.build_folder.clone(),
        commits: source.commits(&options.until, options.commits as usize)?,
        measure_all: options.measure_all,
    };
    let report = replay::replay(&source, order, options.dir, options.restart)?;
    super::print(&if options.json { vec![report.json()?] } else { report.text() })?;
    report.verdict()
}
