//! Runs every test through JUnit's console launcher, which saves the build tool's start.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::checkout::{Checkout, TestRun, remove_folder};
use crate::process;
use crate::protocol::Request;

/// A short run never earns back the optimising compiler or a parallel collector.
const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

pub struct Console<'a> {
    checkout: &'a Checkout,
    request: &'a Request,
    classes: BTreeSet<String>,
    jars: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl<'a> Console<'a> {
    /// Runs the tests once, to archive the library classes that they load.
    pub fn prepare(
        checkout: &'a Checkout,
        request: &'a Request,
        launcher: &Path,
        classes: BTreeSet<String>,
    ) -> Result<(Self, TestRun)> {
        let (mut jars, folders): (Vec<_>, _) =
            request.class_path.iter().cloned().partition(|path| path.is_file());
        jars.push(launcher.canonicalize().with_context(|| format!("cannot find {}", launcher.display()))?);
        let console = Self { checkout, request, classes, jars, folders };
        let run = console.launch(console.file_option("DumpLoadedClassList", "classes.txt"), None)?;
        // The archive is made from jars alone, so it can never hide a mutant.
        let mut dump = console.java();
        dump.arg("-Xshare:dump").arg("-cp").arg(env::join_paths(&console.jars)?);
        dump.arg(console.file_option("SharedClassListFile", "classes.txt"));
        dump.arg(console.file_option("SharedArchiveFile", "classes.jsa"));
        let output = checkout.scratch.join("archive.log");
        ensure!(
            process::run(&mut dump, &output, None)?.passed,
            "cannot archive classes; see {}",
            output.display()
        );
        Ok((console, run))
    }

    pub fn run(&self, limit: Option<Duration>) -> Result<TestRun> {
        self.launch(self.file_option("SharedArchiveFile", "classes.jsa"), limit)
    }

    fn launch(&self, sharing: OsString, limit: Option<Duration>) -> Result<TestRun> {
        let reports = self.checkout.scratch.join("reports");
        remove_folder(&reports)?;
        let mut java = self.java();
        java.args(["-ea".into(), sharing]).args(&self.request.jvm_args);
        java.args(self.request.properties.iter().map(|(key, value)| format!("-D{key}={value}")));
        // An archive's class path must be a prefix of the run's.
        java.arg("-cp").arg(env::join_paths(self.jars.iter().chain(&self.folders))?);
        java.args([
            "org.junit.platform.console.ConsoleLauncher",
            "execute",
            "--details=none",
            "--include-classname=.*",
        ]);
        java.arg("--reports-dir").arg(&reports);
        java.args(self.classes.iter().map(|class| format!("--select-class={class}")));
        self.checkout.test(&mut java, &reports, limit)
    }

    fn java(&self) -> Command {
        let mut java = Command::new(self.request.java_home.join("bin/java"));
        java.current_dir(&self.request.working_dir)
            .env_clear()
            .envs(&self.request.environment)
            .args(QUICK_START);
        java
    }

    fn file_option(&self, option: &str, file: &str) -> OsString {
        [format!("-XX:{option}=").into(), self.checkout.scratch.join(file).into_os_string()]
            .into_iter()
            .collect()
    }
}
