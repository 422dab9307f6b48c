//! Times a replayed build's test tasks from inside the plugins' calls, so that one clock serves both
//! sides. On the plain side the calls do nothing else: no agent, no store, no filter.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::protocol::{Answer, Request};
use crate::summary::News;
use crate::target::Target;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Plain,
    Selected,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Selected => "selected",
        }
    }

    /// Holds the folder for the laps.
    fn variable(self) -> String {
        format!("TESTSIFT_REPLAY_{}", self.name().to_uppercase())
    }
}

/// The calls for one test task. Times are in microseconds.
#[derive(Default, Serialize, Deserialize)]
pub struct Lap {
    /// `None` for a module without tests.
    pub task: Option<Task>,
    /// In the plugin's gathering, and in the binary.
    pub own: u64,
    /// From the answer of `select` to the call of `record`.
    pub between_calls: u64,
    pub said: Vec<String>,
    answered_at: u64,
    awaits_record: bool,
    run: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct Task {
    pub root: PathBuf,
    pub name: String,
    /// Whether the store's latest plan for it is this build's.
    pub is_planned: bool,
}

pub struct Stopwatch {
    side: Side,
    laps: PathBuf,
    called_at: u64,
}

impl Stopwatch {
    pub fn attach(build: &mut Command, side: Side, laps: &Path) {
        build.env(side.variable(), laps);
    }

    /// `None` unless a replay started the build.
    pub fn of_this_build() -> Option<Self> {
        [Side::Plain, Side::Selected].into_iter().find_map(|side| {
            // Gradle's daemon empties an earlier build's variables instead of removing them.
            let laps = env::var_os(side.variable()).filter(|laps| !laps.is_empty())?;
            Some(Self { side, laps: laps.into(), called_at: now() })
        })
    }

    /// Always names a run, so that the plugin calls again when the task ends, even if no test runs.
    pub fn select(&self, request: &Request, select: impl FnOnce() -> Result<Answer>) -> Result<Answer> {
        let mut answer = match self.side {
            Side::Plain => Answer::saying([]),
            Side::Selected => {
                select().unwrap_or_else(|error| Answer::saying([format!("running all tests: {error:#}")]))
            }
        };
        let Target { root, name, .. } = Target::new(request, 0);
        let is_planned = answer.run.is_some() || !answer.skip_classes.is_empty();
        let lap = Lap {
            task: Some(Task { root, name, is_planned }),
            own: request.gathering_micros,
            said: answer.lines.clone(),
            awaits_record: true,
            run: answer.run.take(),
            ..Lap::default()
        };
        let file = self.new_file()?;
        self.save(lap, &file)?;
        answer.run = Some(file);
        Ok(answer)
    }

    pub fn record(&self, file: &Path, record: impl FnOnce(&Path) -> Result<News>) -> Result<News> {
        let mut lap = Lap::read(file, self.called_at)?;
        let news = lap.run.as_deref().map_or(Ok(News::default()), record);
        let said = match &news {
            Ok(news) => news.lines.clone(),
            Err(error) => vec![format!("this run was not recorded: {error:#}")],
        };
        lap.said.extend(Answer::saying(said).lines);
        self.save(lap, file)?;
        news
    }

    pub fn observe(&self, observe: impl FnOnce() -> Result<Option<String>>) -> Result<Option<String>> {
        let line = if self.side == Side::Selected { observe() } else { Ok(None) };
        self.save(Lap::default(), &self.new_file()?)?;
        line
    }

    fn new_file(&self) -> Result<PathBuf> {
        let order = format!("{}-", self.called_at);
        Ok(tempfile::Builder::new().prefix(&order).tempfile_in(&self.laps)?.keep()?.1)
    }

    fn save(&self, mut lap: Lap, file: &Path) -> Result<()> {
        lap.answered_at = now();
        lap.own += lap.answered_at.saturating_sub(self.called_at);
        Ok(fs::write(file, serde_json::to_vec(&lap)?)?)
    }
}

impl Lap {
    /// If its task is still open, that ends at the given time.
    fn read(file: &Path, ended_at: u64) -> Result<Self> {
        let mut lap: Self = serde_json::from_slice(&fs::read(file)?)?;
        if std::mem::take(&mut lap.awaits_record) {
            lap.between_calls = ended_at.saturating_sub(lap.answered_at);
        }
        Ok(lap)
    }

    /// Those of a build that has just ended, in the order in which the tasks started.
    pub fn read_all(folder: &Path) -> Result<Vec<Self>> {
        let files = walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name();
        files.into_iter().map(|file| Self::read(file?.path(), now())).collect()
    }
}

/// The wall clock, as the calls are separate processes.
fn now() -> u64 {
    jiff::Timestamp::now().as_microsecond() as u64
}
