//! A copy of fixtures/demo outside the checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::shell;

const EDITED: &str = "src/main/java/shop/Discount.java";
pub const OLD: &str = "cents * percent / 100";
pub const NEW: &str = "Math.floorDiv(cents * percent, 100)";

pub struct Sample(TempDir);

impl Sample {
    pub fn new() -> Result<Self> {
        let (copy, original) = (tempfile::tempdir()?, shell::root().join("fixtures/demo"));
        for file in shell::files(&original) {
            shell::copy_if_changed(&file, &copy.path().join(file.strip_prefix(&original)?))?;
        }
        Ok(Self(copy))
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn replace(&self, name: &str, old: &str, new: &str) -> Result<()> {
        let text = fs::read_to_string(self.path(name))?;
        ensure!(text.contains(old), "{name} does not hold `{old}`");
        shell::write(&self.path(name), &text.replacen(old, new, 1))
    }

    pub fn edit_one_method(&self) -> Result<()> {
        self.replace(EDITED, OLD, NEW)
    }

    /// What a command that must succeed printed.
    pub fn run(&self, command: &mut Command) -> Result<String> {
        let output = command.current_dir(&self.0).output();
        let output = output.with_context(|| format!("cannot start {}", command.get_program().display()))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        ensure!(output.status.success(), "the sample's build failed\n{log}");
        Ok(log)
    }
}

/// testsift's own lines in a build's output.
pub fn lines(log: &str) -> impl Iterator<Item = &str> {
    log.lines().filter_map(|line| Some(&line[line.find("testsift  ")?..]))
}
