//! The Node.js tools that check and test the HTML report. Building needs none of them.

use std::process::Command;

use anyhow::Result;

use crate::build::unless_fresh;
use crate::shell::{self, root};

pub fn install() -> Result<()> {
    let sources = ["package.json", "package-lock.json"].map(|name| root().join(name));
    unless_fresh("node-modules", &sources, &[root().join("node_modules")], || {
        shell::status("Fetching", "the tools in package.json");
        shell::run(&mut npm(&["ci", "--ignore-scripts", "--no-audit", "--no-fund"]))
    })
}

pub fn lint() -> Result<()> {
    install()?;
    shell::status("Checking", "the HTML report's script and styles");
    shell::run(&mut npm(&["run", "--silent", "lint"]))
}

fn npm(arguments: &[&str]) -> Command {
    let mut command = Command::new("npm");
    command.args(arguments).current_dir(root());
    command
}
