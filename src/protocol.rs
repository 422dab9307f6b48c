//! The contract with the plugins: see `docs/plugin-protocol.md`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::summary::{News, Tally};

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Mode {
    /// Run the tests that a change can affect
    Select,
    /// Run every test, and record it
    All,
    /// Run every test, and name any failure that `select` would have hidden
    Audit,
    /// Leave the build alone
    Off,
}

/// How a test task ended.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Verdict {
    Passed,
    Failed,
    /// It passed, and found no test to run
    Empty,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Flag {
    Named,
    Ide,
    Rerun,
    Debug,
    NoFork,
    NotJunit,
    FailFast,
    CoverageGate,
    LooseClassPath,
    OwnOrder,
    SeveralTasks,
    Cacheable,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub version: u32,
    pub root: PathBuf,
    pub module: PathBuf,
    pub task: String,
    pub mode: Option<String>,
    pub build: Option<String>,
    pub shard: Option<String>,
    pub shard_plan: Option<String>,
    pub test_class_dirs: Vec<PathBuf>,
    pub class_path: Vec<PathBuf>,
    pub java_home: PathBuf,
    pub working_dir: PathBuf,
    pub jvm_args: Vec<String>,
    pub properties: BTreeMap<String, String>,
    pub environment: BTreeMap<String, String>,
    pub filter: BTreeMap<String, String>,
    pub settings: BTreeMap<String, String>,
    #[serde(default)]
    pub flags: Vec<Flag>,
    #[serde(default)]
    pub gathering_micros: u64,
}

/// The part of a request that is known before the build tool looks into its cache.
#[derive(Deserialize)]
pub struct Inquiry {
    version: u32,
    root: PathBuf,
    module: PathBuf,
    task: String,
    mode: Option<String>,
    build: Option<String>,
    shard: Option<String>,
    flags: Vec<Flag>,
}

impl From<Inquiry> for Request {
    fn from(Inquiry { version, root, module, task, mode, build, shard, flags }: Inquiry) -> Self {
        Self { version, root, module, task, mode, build, shard, flags, ..Self::default() }
    }
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    version: u32,
    pub lines: Vec<String>,
    pub jvm_arg: Option<String>,
    pub run: Option<PathBuf>,
    pub skip_classes: Vec<String>,
    pub run_classes: Vec<String>,
    pub skip_tests: Vec<String>,
    pub narrowed: bool,
    pub ordered: usize,
    pub push: bool,
    pub tally: Option<Tally>,
    pub cacheable: bool,
}

impl From<News> for Answer {
    fn from(News { lines, tally }: News) -> Self {
        Self { tally, ..Self::saying(lines) }
    }
}

impl Answer {
    /// An answer that leaves the task as it is.
    pub fn saying(lines: impl IntoIterator<Item = String>) -> Self {
        let lines =
            lines.into_iter().map(|line| format!("testsift  {}", crate::words::printable(&line))).collect();
        Self { version: VERSION, lines, ..Self::default() }
    }
}
