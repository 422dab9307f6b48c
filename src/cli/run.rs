//! `testsift run`: starts a build with the plugin added from outside.

use std::env;
use std::ffi::{OsStr, OsString};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Error, Result, bail};
use clap::ValueEnum;

use crate::bundle;
use crate::protocol::Mode;

const EXTENSIONS: &str = "-Dmaven.ext.class.path=";

#[derive(Clone, Copy)]
enum Tool {
    Maven,
    Gradle,
}

/// Becomes the build, so that signals and the exit status are the build's own. Returns only if it cannot.
pub fn replace_with_build(mode: Option<Mode>, command: &[OsString]) -> Error {
    match build_command(mode, command) {
        Ok(mut build) => Error::new(build.exec()).context(format!("cannot start {}", command[0].display())),
        Err(error) => error,
    }
}

fn build_command(mode: Option<Mode>, command: &[OsString]) -> Result<Command> {
    // The tool need not come first: `nice ./gradlew test`.
    let Some((at, tool)) = command.iter().enumerate().find_map(|(at, word)| Some((at, tool_named(word)?)))
    else {
        bail!(
            "`{}` is not Maven or Gradle; run mvn, mvnw, gradle or gradlew, or add the plugin to the build",
            command[0].display()
        );
    };
    let (program, arguments) = command.split_at(at + 1);
    let mut arguments = arguments.to_vec();
    let typed = mode.and_then(|mode| Some(mode.to_possible_value()?.get_name().to_owned()));
    let is_off =
        typed.clone().or(env::var("TESTSIFT_MODE").ok()).is_some_and(|mode| mode.eq_ignore_ascii_case("off"));
    let is_overridden =
        arguments.iter().any(|argument| argument.to_string_lossy().contains("testsift.mode="));
    if (!is_off || is_overridden)
        && let Err(error) = add_plugin(tool, &mut arguments)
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

fn tool_named(word: &OsStr) -> Option<Tool> {
    match Path::new(word).file_name()?.to_str()? {
        "mvn" | "mvnw" | "mvnd" => Some(Tool::Maven),
        "gradle" | "gradlew" => Some(Tool::Gradle),
        _ => None,
    }
}

fn add_plugin(tool: Tool, arguments: &mut Vec<OsString>) -> Result<()> {
    match tool {
        Tool::Maven => {
            let plugin = bundle::MAVEN_PLUGIN.unpack()?;
            match arguments.iter_mut().rfind(|argument| argument.to_string_lossy().starts_with(EXTENSIONS)) {
                Some(own) => own.extend([OsStr::new(":"), plugin.as_os_str()]),
                None => {
                    arguments.insert(0, [OsStr::new(EXTENSIONS), plugin.as_os_str()].into_iter().collect())
                }
            }
        }
        Tool::Gradle => {
            bundle::GRADLE_PLUGIN.unpack()?;
            arguments.splice(..0, ["--init-script".into(), bundle::GRADLE_INIT_SCRIPT.unpack()?.into()]);
        }
    }
    Ok(())
}
