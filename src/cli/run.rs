//! `testsift run`: starts a build with the plugin added from outside.

use std::env;
use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Context, Error, Result, anyhow};
use clap::{Args, ValueEnum};

use crate::build_tool::Tool;
use crate::protocol::Mode;
use crate::shard::{self, Shard};

#[derive(Args)]
pub struct Options {
    /// Overrides TESTSIFT_MODE [default: select]
    #[arg(long, ignore_case = true)]
    mode: Option<Mode>,
    /// Run only this job's part of the tests, such as 2/8; overrides TESTSIFT_SHARD
    #[arg(long)]
    shard: Option<Shard>,
    /// The file from `testsift split` that all shards follow; overrides TESTSIFT_SHARD_PLAN
    #[arg(long, value_name = "FILE")]
    shard_plan: Option<PathBuf>,
    /// The build's command line
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// Becomes the build, so that signals and the exit status are the build's own. Returns only if it cannot.
pub fn replace_with_build(Options { mode, shard, shard_plan, command }: Options) -> Error {
    let build = || {
        let mut build = build_command(mode, &command)?;
        build.envs(shard.map(|it| (shard::VARIABLE, it.to_string())));
        build.envs(shard_plan.map(path::absolute).transpose()?.map(|it| (shard::PLAN_VARIABLE, it)));
        anyhow::Ok(build)
    };
    match build() {
        Ok(mut build) => Error::new(crate::os::replace_process(&mut build))
            .context(format!("cannot start {}", command[0].display())),
        Err(error) => error,
    }
}

pub fn build_command(mode: Option<Mode>, command: &[OsString]) -> Result<Command> {
    let (at, tool) =
        Tool::find(command).map_err(|error| anyhow!("{error}, or add the plugin to the build"))?;
    let (program, arguments) = command.split_at(at + 1);
    let mut arguments = arguments.to_vec();
    let typed = mode.and_then(|mode| Some(mode.to_possible_value()?.get_name().to_owned()));
    let is_off =
        typed.clone().or(env::var("TESTSIFT_MODE").ok()).is_some_and(|mode| mode.eq_ignore_ascii_case("off"));
    let is_overridden =
        arguments.iter().any(|argument| argument.to_string_lossy().contains("testsift.mode="));
    if (!is_off || is_overridden)
        && let Err(error) = tool.add_plugin(&mut arguments)
    {
        eprintln!("testsift  running all tests: {error:#}");
    }
    let mut build = Command::new(&program[0]);
    build.args(&program[1..]).args(arguments).envs(typed.map(|mode| ("TESTSIFT_MODE", mode)));
    if env::var_os("TESTSIFT_BINARY").is_none() {
        build.env("TESTSIFT_BINARY", env::current_exe().context("cannot find this binary")?);
    }
    Ok(build)
}
