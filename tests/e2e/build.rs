//! One build of a project, and what came of it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};
use std::{env, thread};

use anyhow::{Context, Result, bail};

use crate::project::{Project, files};
use crate::reports::Reports;
use crate::setup::{SCRATCH, SETUP, Selector, Tool};
use crate::warm_up::Turn;
use crate::{gradle, maven};

const LIMIT: Duration = Duration::from_secs(600);

/// How testsift gets into a build.
#[derive(Clone, Copy)]
pub enum Via<'a> {
    /// `testsift run OPTIONS --`.
    Cli(&'a [&'a str]),
    /// The build tool alone, with the freshly built plugins in its local repository.
    Repository,
    Nothing,
}

pub struct Build {
    pub number: usize,
    pub passed: bool,
    pub log: String,
    pub tests: Reports,
    /// Whether a test JVM started.
    pub forked: bool,
}

impl Project {
    pub fn build(&mut self, via: Via, arguments: &[&str], variables: &[(&str, &str)]) -> Result<Build> {
        self.write_build_files()?;
        self.builds += 1;
        let log = self.folder.join(format!("run-{}.log", self.builds));

        let mut command = self.command(via)?;
        command.args(arguments).envs(variables.iter().copied());
        let turn = Turn::take(self, via, arguments);
        command.env("MAVEN_OPTS", turn.maven_options());
        let started = SystemTime::now();
        let passed = run(&mut command, &log)?;
        drop(turn);

        Ok(Build {
            number: self.builds,
            passed,
            log: String::from_utf8_lossy(&fs::read(log)?).into_owned(),
            tests: Reports::read(&self.root, started)?,
            forked: self.take_fork_marks()?,
        })
    }

    pub fn write_build_files(&self) -> Result<()> {
        let vendor = self.build_vendor_jar()?;
        match self.tool {
            Tool::Maven => maven::write_poms(self, vendor),
            Tool::Gradle => gradle::write_scripts(self, vendor),
        }
    }

    pub fn command(&self, via: Via) -> Result<Command> {
        let (tool, options): (_, &[_]) = match self.tool {
            Tool::Maven => (&SETUP.maven, &["-B", "-ntp", "-fae"]),
            Tool::Gradle => (&SETUP.gradle, &["--continue", "--configuration-cache", "--warning-mode=fail"]),
        };
        let mut command = Command::new(tool);
        match (via, &SETUP.selector) {
            (Via::Cli(options), Selector::Binary(binary)) => {
                command = Command::new(binary);
                command.arg("run").args(options).args(["--", tool]);
            }
            (Via::Cli(_), _) => bail!("E2E_BINARY names no binary"),
            (Via::Repository, _) => {
                command.arg(format!("-Dmaven.repo.local={}", SETUP.repository.display()));
            }
            (Via::Nothing, _) => {}
        }
        command
            .args(options)
            .current_dir(&self.root)
            .env_remove("TESTSIFT_MODE")
            .env_remove("TESTSIFT_BINARY")
            .env("XDG_CACHE_HOME", Path::new(SCRATCH).join("cache"))
            // Otherwise a JVM cannot open a path that is not ASCII.
            .env("LC_ALL", if env::consts::OS == "macos" { "en_US.UTF-8" } else { "C.UTF-8" });
        Ok(command)
    }

    fn take_fork_marks(&self) -> Result<bool> {
        let is_mark = |name: &OsStr| name.to_string_lossy().starts_with("fork.log");
        let marks: Vec<_> = files(&self.root).filter(|file| file.file_name().is_some_and(is_mark)).collect();
        marks.iter().try_for_each(fs::remove_file)?;
        Ok(!marks.is_empty())
    }
}

fn run(command: &mut Command, log: &Path) -> Result<bool> {
    let log = File::create(log)?;
    command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let mut child =
        command.spawn().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    let started = Instant::now();
    while started.elapsed() < LIMIT {
        if let Some(status) = child.try_wait()? {
            return Ok(status.success());
        }
        thread::sleep(Duration::from_millis(20));
    }
    child.kill()?;
    child.wait()?;
    bail!("the build did not end in {LIMIT:?}")
}
