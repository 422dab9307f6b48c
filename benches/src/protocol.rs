//! Speaks to `testsift select` as a plugin does: see `docs/plugin-protocol.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::process;

/// A request that a plugin really sent.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    #[serde(skip)]
    file: PathBuf,
    pub root: PathBuf,
    pub module: PathBuf,
    pub test_class_dirs: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    pub java_home: PathBuf,
    pub working_dir: PathBuf,
    pub jvm_args: Vec<String>,
    pub properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub lines: Vec<String>,
    pub jvm_arg: Option<String>,
    pub run: Option<PathBuf>,
    pub skip_classes: BTreeSet<String>,
    pub run_classes: BTreeSet<String>,
    pub skip_tests: BTreeSet<String>,
    #[serde(skip)]
    pub seconds: f64,
}

impl Answer {
    pub fn selects_same_as(&self, other: &Self) -> bool {
        self.run_classes == other.run_classes && self.skip_tests == other.skip_tests
    }
}

impl Request {
    pub fn read(file: PathBuf) -> Result<Self> {
        let request =
            serde_json::from_slice(&fs::read(&file)?).context("cannot read the plugin's request")?;
        Ok(Self { file, ..request })
    }

    /// Nothing is recorded afterwards, so the traces stay as they are.
    pub fn select(&self, testsift: &Path) -> Result<Answer> {
        let answer = self.start_run(testsift)?;
        answer.run.iter().try_for_each(fs::remove_dir_all)?;
        Ok(answer)
    }

    pub fn start_run(&self, testsift: &Path) -> Result<Answer> {
        let mut command = Command::new(testsift);
        command.arg("select").current_dir(&self.module).stdin(File::open(&self.file)?);
        let start = Instant::now();
        let output = command.output().context("cannot start testsift")?;
        let seconds = start.elapsed().as_secs_f64();
        process::ensure_not_interrupted()?;
        ensure!(output.status.success(), "select failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        let answer: Answer = serde_json::from_slice(&output.stdout).context("cannot read select's answer")?;
        // Such an answer runs everything, but would read as one that runs nothing.
        let is_untraced = answer.run_classes.is_empty() && answer.skip_classes.is_empty();
        ensure!(!is_untraced, "select names no test class: {}", answer.lines.join("; "));
        Ok(Answer { seconds, ..answer })
    }
}
