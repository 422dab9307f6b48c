//! The programs and jars that the tests use.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use libtest_mimic::Trial;

const SCRATCH: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/direct");

/// For JVMs that live a second or two.
pub const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

pub static JUNIT: LazyLock<[PathBuf; 2]> =
    LazyLock::new(|| [fetch("junit", "junit", "4.13.2"), fetch("org.hamcrest", "hamcrest-core", "1.3")]);

pub static JAVA_HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let settings = Printed::by(Command::new("java").args(["-XshowSettings:properties", "-version"])).stderr;
    let home = settings.lines().find_map(|line| line.trim().strip_prefix("java.home = "));
    home.expect("java names its home").into()
});

/// The binary that holds the agent.
pub fn release_binary() -> Option<PathBuf> {
    env::var_os("E2E_BINARY").filter(|path| path != "none").map(PathBuf::from)
}

pub fn testsift() -> Command {
    let mut command = Command::new(release_binary().unwrap_or(env!("CARGO_BIN_EXE_testsift").into()));
    command.env("XDG_CACHE_HOME", SCRATCH).env_remove("TESTSIFT_MODE");
    // No test may reach the user's own bucket, or go through a proxy.
    for (name, _) in env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("AWS_") || upper.ends_with("_PROXY") || upper == "TESTSIFT_PUSH" {
            command.env_remove(name);
        }
    }
    command
}

/// Trials that need the program which `cargo xtask test` names in this variable.
pub fn needing(variable: &str, trials: Vec<Trial>) -> Vec<Trial> {
    trials.into_iter().map(|trial| trial.with_ignored_flag(env::var_os(variable).is_none())).collect()
}

fn fetch(group: &str, artifact: &str, version: &str) -> PathBuf {
    let jar = Path::new(SCRATCH).join(format!("{artifact}-{version}.jar"));
    if !jar.exists() {
        fs::create_dir_all(SCRATCH).unwrap();
        let mut maven = Command::new(env::var_os("MAVEN").unwrap_or("mvn".into()));
        maven.current_dir(SCRATCH).args(["--batch-mode", "--quiet", "dependency:copy"]);
        maven.arg(format!("-Dartifact={group}:{artifact}:{version}"));
        Printed::by(maven.arg(format!("-DoutputDirectory={SCRATCH}"))).success();
    }
    jar
}

#[derive(Debug)]
pub struct Printed {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Printed {
    pub fn by(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// What a command that must succeed printed.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The one line of a command that must fail.
    #[track_caller]
    pub fn error(self) -> String {
        assert_eq!((self.code, &*self.stdout, self.stderr.lines().count()), (Some(1), "", 1), "{self:?}");
        self.stderr
    }
}

#[track_caller]
pub fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "expected `{phrase}` in:\n{text}");
}
