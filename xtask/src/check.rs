//! The tests and the lints.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::shell::{self, cargo, target};
use crate::{build, node, repository, tools};

pub fn test(arguments: &[&str]) -> Result<()> {
    let binary = prepare()?;
    node::install()?;
    let mut command = cargo_test(&binary, &["--workspace", "--no-fail-fast"]);
    // Few tests need these, and they are ignored without them.
    for (variable, tool) in [("WEED", tools::weed()), ("ACTIONLINT", tools::actionlint())] {
        match tool {
            Ok(tool) => drop(command.env(variable, tool)),
            Err(error) if std::env::var_os("CI").is_some() => return Err(error),
            Err(error) => shell::status("Skipping", &format!("some tests: {error:#}")),
        }
    }
    shell::run(command.args(arguments).env("GRADLE", tools::any_gradle()?))
}

pub fn lint() -> Result<()> {
    shell::run(&mut cargo(&["fmt", "--all", "--check"]))?;
    shell::run(&mut cargo(&["clippy", "--workspace", "--all-targets", "--", "--deny", "warnings"]))?;
    node::lint()?;
    shell::status("Checking", "the format of the Java sources");
    shell::run(&mut shell::maven("spotless:check"))
}

/// Builds what the end-to-end tests need, and returns the binary. Their repository is their own,
/// so that testing never replaces the plugins that the user has installed.
pub fn prepare() -> Result<PathBuf> {
    let binary = build::all()?;
    repository::install(&target("repository"))?;
    Ok(binary)
}

pub fn cargo_test(binary: &Path, arguments: &[&str]) -> Command {
    let mut command = cargo(&["test"]);
    command.args(arguments).env("E2E_BINARY", binary).env("E2E_REPOSITORY", target("repository"));
    command
}
