//! A folder of Java sources, and the steps that a plugin takes for it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;
use walkdir::WalkDir;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::tools::{self, JAVA_HOME, JUNIT, Printed, QUICK_START};

pub struct Project {
    folder: TempDir,
    pub mode: &'static str,
    pub jvm_args: Vec<String>,
    pub environment: BTreeMap<&'static str, String>,
    /// What the test JVM finds on its standard input.
    pub stdin: &'static str,
    /// More fields of the request, or other values for them.
    pub request: BTreeMap<&'static str, Value>,
    /// The binary's own.
    pub variables: BTreeMap<&'static str, String>,
    pub libraries: Vec<PathBuf>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    pub lines: Vec<String>,
    pub jvm_arg: Option<String>,
    pub run: Option<PathBuf>,
    pub run_classes: Vec<String>,
    pub skip_tests: Vec<String>,
    pub narrowed: bool,
    pub push: bool,
}

/// What JUnit reported.
#[derive(Debug, Default)]
pub struct Report {
    pub ran: usize,
    /// As `method(package.Class)`.
    pub failed: BTreeSet<String>,
    pub output: String,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("direct-").tempdir().unwrap();
        let environment = BTreeMap::from([("PATH", env::var("PATH").unwrap())]);
        Self {
            folder,
            mode: "select",
            jvm_args: Vec::new(),
            environment,
            stdin: "",
            request: BTreeMap::new(),
            variables: BTreeMap::new(),
            libraries: Vec::new(),
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.folder.path().join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        write(&self.path(relative), content);
    }

    /// Replaces text in a source, and compiles.
    pub fn edit(&self, source: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(source)).unwrap();
        tools::assert_says(&text, old);
        self.write(source, text.replacen(old, new, 1));
        self.compile();
    }

    /// Compiles `src` into `classes`, but for classes with `Test` in their name.
    pub fn compile(&self) {
        for stale in ["classes", "test-classes"].map(|name| self.path(name)) {
            fs::create_dir_all(&stale).and_then(|()| fs::remove_dir_all(stale)).unwrap();
        }
        self.javac("src", "classes", &JUNIT[..]);
        for file in files_in(&self.path("classes")) {
            let relative = file.strip_prefix(self.path("classes")).unwrap();
            if relative.to_string_lossy().contains("Test") {
                write(&self.path("test-classes").join(relative), fs::read(&file).unwrap());
                fs::remove_file(&file).unwrap();
            }
        }
    }

    pub fn javac(&self, sources: &str, classes: &str, libraries: &[PathBuf]) {
        fs::create_dir_all(self.path(classes)).unwrap();
        let mut javac = Command::new("javac");
        javac.args(QUICK_START.map(|option| format!("-J{option}"))).args(["-g", "-proc:none", "-d"]);
        javac.arg(self.path(classes)).arg("-cp").arg(env::join_paths(libraries).unwrap());
        Printed::by(javac.args(files_in(&self.path(sources))).current_dir(self.folder.path())).success();
    }

    /// Zips a folder, with `prefix` before each name.
    pub fn pack(&self, folder: &str, prefix: &str, archive: &str) {
        let mut zip = ZipWriter::new(File::create(self.path(archive)).unwrap());
        for file in files_in(&self.path(folder)) {
            let name = file.strip_prefix(self.path(folder)).unwrap().display();
            zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default()).unwrap();
            zip.write_all(&fs::read(&file).unwrap()).unwrap();
        }
        zip.finish().unwrap();
    }

    fn class_path(&self) -> Vec<PathBuf> {
        let libraries = if self.libraries.is_empty() { &JUNIT[..] } else { &self.libraries };
        [&[self.path("test-classes"), self.path("classes")], libraries].concat()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = tools::testsift();
        command.args(arguments).envs(&self.variables).current_dir(self.folder.path());
        command
    }

    pub fn testsift(&self, arguments: &[&str]) -> Printed {
        Printed::by(&mut self.command(arguments))
    }

    pub fn try_select(&self) -> Printed {
        Printed::by(self.command(&["select"]).stdin(self.request()))
    }

    /// Each is from a new build, unless `request` names one.
    pub fn request(&self) -> File {
        let root = self.folder.path();
        let mut request = json!({
            "version": 1, "root": root, "module": root, "workingDir": root, "task": "test",
            "mode": self.mode, "testClassDirs": [self.path("test-classes")], "classPath": self.class_path(),
            "javaHome": *JAVA_HOME, "jvmArgs": self.jvm_args, "environment": self.environment,
            "properties": {}, "filter": {}, "settings": {}, "build": jiff::Timestamp::now().to_string(),
        });
        self.request.iter().for_each(|(&field, value)| request[field] = value.clone());
        input(&request.to_string())
    }

    pub fn select(&self) -> Answer {
        serde_json::from_str(&self.try_select().success()).unwrap()
    }

    pub fn junit(&self, agents: &[&String], classes: &[String]) -> Report {
        Report::of(Printed::by(&mut self.junit_command(agents, classes)))
    }

    pub fn junit_command(&self, agents: &[&String], classes: &[String]) -> Command {
        let mut java = Command::new(JAVA_HOME.join("bin/java"));
        java.current_dir(self.folder.path()).env_clear().envs(&self.environment);
        java.args(QUICK_START).args(&self.jvm_args).args(agents).stdin(input(self.stdin));
        java.arg("-cp").arg(env::join_paths(self.class_path()).unwrap());
        java.arg("org.junit.runner.JUnitCore").args(classes);
        java
    }

    /// Selects and runs tests, and leaves their traces in the run's folder.
    pub fn run_unrecorded(&self) -> (Report, Option<PathBuf>) {
        self.follow(&self.select())
    }

    fn follow(&self, answer: &Answer) -> (Report, Option<PathBuf>) {
        match &answer.jvm_arg {
            Some(agent) => (self.junit(&[agent], &answer.run_classes), answer.run.clone()),
            None => {
                assert!(answer.run_classes.is_empty(), "tests are to run untraced: {answer:?}");
                (Report::default(), None)
            }
        }
    }

    pub fn record(&self, run: &Path, report: &Report) -> Printed {
        let outcome = if report.failed.is_empty() { "passed" } else { "failed" };
        self.testsift(&["record", run.to_str().unwrap(), "--outcome", outcome])
    }

    /// Selects, runs and records. The report's output ends with the answer of `record`.
    pub fn build(&self) -> Report {
        self.finish(&self.select())
    }

    /// The rest of a build, after `select`.
    pub fn finish(&self, answer: &Answer) -> Report {
        let (mut report, run) = self.follow(answer);
        if let Some(run) = run {
            report.output += &self.record(&run, &report).success();
        }
        if answer.push {
            report.output += &self.testsift(&["finish"]).success();
        }
        report
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if thread::panicking() {
            self.folder.disable_cleanup(true);
            eprintln!("note: the project is kept in {}", self.folder.path().display());
        }
    }
}

impl Report {
    pub fn of(printed: Printed) -> Self {
        let output = printed.stdout + &printed.stderr;
        let total = |line: &str| {
            let rest = line.strip_prefix("OK (").or(line.strip_prefix("Tests run: "))?;
            rest.split([' ', ',']).next()?.parse().ok()
        };
        let ran = output.lines().find_map(total).unwrap_or_else(|| panic!("JUnit did not end:\n{output}"));
        let numbered = output.lines().filter_map(|line| line.split_once(") "));
        let failures = numbered.filter(|(number, _)| number.parse::<usize>().is_ok());
        Self { ran, failed: failures.map(|(_, test)| test.to_owned()).collect(), output }
    }

    /// `failed` holds method names, sorted.
    #[track_caller]
    pub fn assert(&self, ran: usize, failed: &[&str]) {
        let methods: Vec<_> = self.failed.iter().filter_map(|test| test.split('(').next()).collect();
        assert_eq!((self.ran, &methods[..]), (ran, failed), "{}", self.output);
    }
}

pub fn input(text: &str) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(text.as_bytes()).and_then(|()| file.rewind()).unwrap();
    file
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, content)).unwrap();
}

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect()
}
