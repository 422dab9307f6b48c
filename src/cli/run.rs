//! `testsift run`: starts a build with the plugin added from outside.

use std::env;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context, Error, Result, anyhow};
use clap::ValueEnum;

use crate::build_tool::Tool;
use crate::protocol::Mode;

/// Becomes the build, so that signals and the exit status are the build's own. Returns only if it cannot.
pub fn replace_with_build(mode: Option<Mode>, command: &[OsString]) -> Error {
    match build_command(mode, command) {
        Ok(mut build) => Error::new(build.exec()).context(format!("cannot start {}", command[0].display())),
        Err(error) => error,
    }
}

fn build_command(mode: Option<Mode>, command: &[OsString]) -> Result<Command> {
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
