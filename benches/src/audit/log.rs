//! The audit's results as JSON lines. Lines are only added, and a mutant's last line counts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::mutant::Stratum;
use crate::report::Test;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It selects nothing and is not in the sample, so the oracle did not run.
    Unchecked,
    Survived,
    Killed,
    TimedOut,
    Crashed,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    pub mutant: String,
    pub stratum: Stratum,
    /// A hash of the unmutated class file, which an id is only good for.
    pub original: String,
    pub outcome: Outcome,
    pub oracle_seconds: f64,
    pub failures: Vec<Test>,
    /// Failures that a second run did not repeat, or that also happen without the mutant.
    pub flaky: Vec<Test>,
    /// The failures under the build tool's names, once they are known.
    pub build_failures: Option<Vec<Test>>,
    pub selection: Selection,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub binary: String,
    /// It is the same as without the mutant.
    pub idle: bool,
    pub share: f64,
    pub class_level_share: f64,
    /// Names did not tell, so a real build with selection did.
    pub settled_by_build: bool,
    pub misses: Vec<Test>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Line {
    Trial(Box<Trial>),
    Excluded { excluded: BTreeSet<Test> },
}

pub struct Log {
    file: PathBuf,
    pub trials: BTreeMap<String, Trial>,
    pub excluded: BTreeSet<Test>,
}

impl Log {
    pub fn open(file: &Path) -> Result<Self> {
        let mut log = Self { file: file.to_owned(), trials: BTreeMap::new(), excluded: BTreeSet::new() };
        let context = || format!("cannot use the log {}", file.display());
        let mut handle = OpenOptions::new().create(true).append(true).open(file).with_context(context)?;
        let text = fs::read(file).with_context(context)?;
        for line in text.split(|byte| *byte == b'\n') {
            match serde_json::from_slice(line) {
                Ok(line) => log.remember(line),
                // Being killed can cut a line short. Its mutant is tried again.
                Err(error) if error.is_eof() => {}
                Err(error) => return Err(error).with_context(context),
            }
        }
        if text.last().is_some_and(|last| *last != b'\n') {
            handle.write_all(b"\n")?;
        }
        Ok(log)
    }

    pub fn add(&mut self, trial: Trial) -> Result<()> {
        self.append(Line::Trial(Box::new(trial)))
    }

    pub fn exclude(&mut self, excluded: BTreeSet<Test>) -> Result<()> {
        self.append(Line::Excluded { excluded })
    }

    pub fn killed(&self) -> impl Iterator<Item = &Trial> {
        self.trials.values().filter(|trial| trial.outcome == Outcome::Killed)
    }

    fn append(&mut self, line: Line) -> Result<()> {
        // One write, so that an audit and a reselection can share the file.
        let text = serde_json::to_string(&line)? + "\n";
        OpenOptions::new().append(true).open(&self.file)?.write_all(text.as_bytes())?;
        self.remember(line);
        Ok(())
    }

    fn remember(&mut self, line: Line) {
        match line {
            Line::Trial(trial) => drop(self.trials.insert(trial.mutant.clone(), *trial)),
            Line::Excluded { excluded } => self.excluded.extend(excluded),
        }
    }
}
