//! Runs the instruments in `benches/` on a fresh build.

use std::env;
use std::process::Command;

use anyhow::Result;

use crate::shell::{self, cargo, root, target};
use crate::{build, node};

pub fn run(arguments: &[&str]) -> Result<()> {
    let binary = build::all()?;
    let mut command =
        cargo(&["run", "--quiet", "--release", "--package", "testsift-bench", "--manifest-path"]);
    command.arg(root().join("Cargo.toml")).args(["--", "--testsift"]).arg(binary).args(arguments);
    // Paths in the arguments are relative to where the user stands.
    shell::run(command.current_dir(env::current_dir()?))
}

/// Writes the page of a made-up suite, and times how long a browser takes to open it.
pub fn html(tests: &str) -> Result<()> {
    node::install()?;
    let page = target("large-report.html");
    shell::run(cargo(&["run", "--quiet", "--example", "large_report", "--", tests]).arg(&page))?;
    shell::run(Command::new("node").arg(root().join("benches/open-report.js")).arg(page))
}
