//! One build of one commit, on one side.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::copy::ScratchCopy;
use super::junit::Reports;
use super::model::Figures;
use super::stopwatch::{Lap, Side, Stopwatch, Task};
use super::workspace::{Workspace, empty_folder};

/// How a shell or a JVM exits on SIGHUP, SIGINT, SIGKILL and SIGTERM.
const SIGNALLED: [i32; 4] = [129, 130, 137, 143];

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Build {
    pub succeeded: bool,
    pub figures: Figures,
    pub reports: Reports,
    /// Each test task's share of the test phase.
    pub task_micros: BTreeMap<String, u64>,
    /// What testsift printed.
    pub said: Vec<String>,
    pub log: PathBuf,
}

impl Build {
    pub fn run(
        mut command: Command,
        side: Side,
        copy: &ScratchCopy,
        workspace: &Workspace,
        log: PathBuf,
    ) -> Result<(Self, Vec<Task>)> {
        let laps = workspace.folder.join(&copy.side).join(".laps");
        empty_folder(&laps)?;
        Stopwatch::attach(&mut command, side, &laps);
        let started = Instant::now();
        let succeeded = wait_for(command.stdin(workspace.shared_lock()?), &log)?.success();
        let build_micros = started.elapsed().as_micros() as u64;
        let laps = Lap::read_all(&laps)?;

        let reports = Reports::read(copy)?;
        let figures = Figures { tests: reports.ran, build_micros, ..Figures::default() };
        let (mut build, mut tasks) =
            (Self { succeeded, figures, reports, log, ..Self::default() }, Vec::new());
        for lap in laps {
            let figures = &mut build.figures;
            figures.test_phase_micros += lap.between_calls;
            match side {
                // A plain build would not have made the calls.
                Side::Plain => figures.build_micros = figures.build_micros.saturating_sub(lap.own),
                Side::Selected => {
                    figures.test_phase_micros += lap.own;
                    figures.testsift_micros += lap.own;
                }
            }
            if let Some(task) = lap.task {
                *build.task_micros.entry(task.key(copy)).or_default() += lap.between_calls;
                tasks.push(task);
            }
            build.said.extend(lap.said);
        }
        Ok((build, tasks))
    }

    /// Whether it failed, and no failing test explains that.
    pub fn is_broken(&self) -> bool {
        !self.succeeded && self.reports.failed.is_empty()
    }
}

impl Task {
    /// The same on both sides.
    pub fn key(&self, copy: &ScratchCopy) -> String {
        self.root.strip_prefix(&copy.top).unwrap_or(&self.root).join(&self.name).display().to_string()
    }
}

fn wait_for(command: &mut Command, log: &Path) -> Result<ExitStatus> {
    log.parent().map_or(Ok(()), fs::create_dir_all)?;
    let output = File::create(log)?;
    let status = command.stdout(output.try_clone()?).stderr(output).status();
    let status = status.with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(
        status.code().is_some_and(|code| !SIGNALLED.contains(&code)),
        "the build was interrupted ({status}); repeat the command to resume"
    );
    Ok(status)
}
