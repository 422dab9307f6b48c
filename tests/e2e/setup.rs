//! What is under test and with which tools, as the environment says.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::libraries::JUnit;

pub static SETUP: LazyLock<Setup> = LazyLock::new(Setup::from_env);

/// Survives between runs, for what is slow to make.
pub const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Tool {
    Maven,
    Gradle,
}

impl Tool {
    pub const BOTH: [Tool; 2] = [Tool::Maven, Tool::Gradle];

    pub fn name(self) -> &'static str {
        match self {
            Tool::Maven => "maven",
            Tool::Gradle => "gradle",
        }
    }
}

#[derive(PartialEq, Eq)]
pub enum Selector {
    Binary(PathBuf),
    /// Plain builds, which check a scenario itself.
    None,
    NotBuilt,
}

pub struct Setup {
    pub selector: Selector,
    /// A local Maven repository that holds the freshly built plugins.
    pub repository: PathBuf,
    pub maven: String,
    pub gradle: String,
    pub surefire: String,
    pub junit: Option<JUnit>,
    /// The test JVM's `java`, when it is not the build tool's own.
    pub java: Option<PathBuf>,
    /// The home of a JDK that is newer than the build tool's own.
    pub toolchain: Option<PathBuf>,
    /// The Java release to compile for.
    pub release: u32,
}

impl Setup {
    pub const USUAL_RELEASE: u32 = 17;

    fn from_env() -> Setup {
        let or = |name, default: &str| env::var(name).unwrap_or_else(|_| default.to_owned());
        let jdk = env::var_os("E2E_JDK").map(PathBuf::from);
        Setup {
            selector: match env::var_os("E2E_BINARY") {
                None => Selector::NotBuilt,
                Some(name) if name == "none" => Selector::None,
                Some(path) => Selector::Binary(path.into()),
            },
            repository: or("E2E_REPOSITORY", "").into(),
            maven: or("MAVEN", "mvn"),
            gradle: or("GRADLE", "gradle"),
            surefire: or("E2E_SUREFIRE", "3.5.6"),
            junit: env::var("E2E_JUNIT")
                .ok()
                .map(|name| JUnit::named(&name).expect("E2E_JUNIT is junit4, junit5, junit6 or vintage")),
            release: jdk.as_deref().map_or(u32::MAX, java_version).min(Self::USUAL_RELEASE),
            toolchain: env::var_os("E2E_TOOLCHAIN").map(PathBuf::from),
            java: jdk.map(|home| home.join("bin/java")),
        }
    }

    /// Makes a test JVM leave `fork.log` in its module.
    pub fn fork_mark(&self) -> &'static str {
        if self.release == 8 { "-Xloggc:fork.log" } else { "-Xlog:gc:file=fork.log" }
    }
}

/// Asks the JDK, since not every one has a `release` file.
pub fn java_version(home: &Path) -> u32 {
    let output = Command::new(home.join("bin/java")).arg("-version").output().expect("it is a JDK's home");
    String::from_utf8_lossy(&output.stderr)
        .split_once(" version \"")
        .and_then(|(_, version)| version.trim_start_matches("1.").split(['.', '"', '-']).next())
        .and_then(|major| major.parse().ok())
        .expect("`java -version` names a version")
}
