//! The project under measurement, and the ways to run its tests.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rustix::fs::{FlockOperation, flock};
use walkdir::WalkDir;

use crate::mutant::Patched;
use crate::process::{self, Finished};
use crate::protocol::Request;
use crate::report::{self, Case, Test};

/// Stands in for the binary, and keeps each request.
const SHIM: &str = r#"#!/bin/sh
here=$(dirname "$0")
[ "$1" = select ] || exec "$here/testsift" "$@"
tee "$here/requests/$$.json" | "$here/testsift" "$@"
"#;

pub struct Checkout {
    pub root: PathBuf,
    /// Holds requests, which hold the environment: it is ignored by Git and private to the user.
    pub scratch: PathBuf,
    /// A copy, so that rebuilding testsift does not disturb a measurement.
    pub testsift: PathBuf,
    command: Vec<String>,
    _lock: File,
}

pub struct TestRun {
    pub process: Finished,
    /// Sorted.
    pub cases: Vec<Case>,
    /// In the order of running.
    pub sequence: Vec<Test>,
}

impl Checkout {
    pub fn open(root: &Path, testsift: &Path, command: &[String]) -> Result<Self> {
        let root = root.canonicalize().with_context(|| format!("cannot find {}", root.display()))?;
        let scratch = root.join(".testsift-bench");
        fs::create_dir_all(&scratch)?;
        fs::set_permissions(&scratch, fs::Permissions::from_mode(0o700))?;
        let lock = File::create(scratch.join("lock"))?;
        flock(&lock, FlockOperation::NonBlockingLockExclusive)
            .context("another measurement is using this checkout; use a copy")?;
        Patched::restore(&root, &scratch)?;
        fs::write(scratch.join(".gitignore"), "*\n")?;
        fs::write(scratch.join("shim"), SHIM)?;
        fs::set_permissions(scratch.join("shim"), fs::Permissions::from_mode(0o755))?;
        let copy = scratch.join("testsift");
        fs::copy(testsift, &copy).with_context(|| format!("cannot copy {}", testsift.display()))?;
        Ok(Self { root, scratch, testsift: copy, command: command.to_vec(), _lock: lock })
    }

    pub fn store(&self) -> PathBuf {
        self.root.join(".testsift")
    }

    /// What the latest run printed.
    pub fn output(&self) -> PathBuf {
        self.scratch.join("output.log")
    }

    pub fn plain(&self, limit: Option<Duration>) -> Result<TestRun> {
        self.build(Command::new(&self.command[0]).args(&self.command[1..]).env("TESTSIFT_MODE", "off"), limit)
    }

    pub fn with_testsift(&self, mode: &str, limit: Option<Duration>) -> Result<TestRun> {
        self.build(&mut self.testsift_run(mode), limit)
    }

    /// A build in the mode `select`, and the request of each of its test tasks.
    pub fn capture(&self) -> Result<(TestRun, Vec<Request>)> {
        let folder = self.scratch.join("requests");
        remove_folder(&folder)?;
        fs::create_dir(&folder)?;
        let run =
            self.build(self.testsift_run("select").env("TESTSIFT_BINARY", self.scratch.join("shim")), None)?;
        let requests: Vec<_> = files(&folder).map(Request::read).collect::<Result<_>>()?;
        ensure!(!requests.is_empty(), "the build never called testsift; see {}", self.output().display());
        let root = requests[0].root.canonicalize()?;
        ensure!(root == self.root, "name the build's root, {}, as the checkout", root.display());
        Ok((run, requests))
    }

    /// Runs a build that records, and then puts the store back as it was.
    pub fn on_copy_of_store<T>(&self, action: impl FnOnce() -> Result<T>) -> Result<T> {
        let (store, original) = (self.store(), self.scratch.join("store"));
        remove_folder(&original)?;
        fs::rename(&store, &original)?;
        ensure!(
            Command::new("cp").arg("-Rp").args([&original, &store]).status()?.success(),
            "cannot copy the store"
        );
        let result = action();
        remove_folder(&store)?;
        fs::rename(original, store)?;
        result
    }

    fn testsift_run(&self, mode: &str) -> Command {
        let mut command = Command::new(&self.testsift);
        command.args(["run", "--mode", mode, "--"]).args(&self.command).env_remove("TESTSIFT_BINARY");
        command
    }

    fn build(&self, command: &mut Command, limit: Option<Duration>) -> Result<TestRun> {
        self.test(command.current_dir(&self.root), &self.root, limit)
    }

    /// Runs a command that writes JUnit XML reports somewhere under `reports`.
    pub fn test(&self, command: &mut Command, reports: &Path, limit: Option<Duration>) -> Result<TestRun> {
        // The file system's clock lags the system's, and reports are dated by it.
        let stamp = self.scratch.join("started");
        fs::write(&stamp, "now")?;
        let started = fs::metadata(stamp)?.modified()?;
        let process = process::run(command, &self.output(), limit)?;
        let mut cases = report::read_since(reports, started);
        let sequence = cases.iter().map(|case| case.test.clone()).collect();
        cases.sort();
        Ok(TestRun { process, cases, sequence })
    }
}

/// In a fixed order, without hidden folders.
pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .flatten()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
}

pub fn class_files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    files(folder).filter(|file| file.extension().is_some_and(|extension| extension == "class"))
}

pub fn remove_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
    }
    Ok(())
}
