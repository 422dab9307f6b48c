//! Runs the instruments in `benches/` on a fresh build.

use std::env;

use anyhow::Result;

use crate::build;
use crate::shell::{self, cargo};

pub fn run(arguments: &[&str]) -> Result<()> {
    let binary = build::all()?;
    let mut command =
        cargo(&["run", "--quiet", "--release", "--package", "testsift-bench", "--manifest-path"]);
    command.arg(shell::root().join("Cargo.toml")).args(["--", "--testsift"]).arg(binary).args(arguments);
    // Paths in the arguments are relative to where the user stands.
    shell::run(command.current_dir(env::current_dir()?))
}
