//! The core scenarios on other versions. Each version of each part is in some row.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};

use self::Tool::{Gradle, Maven};
use crate::{check, shell, tools};

/// The build tool, the JUnit flavour and the test JVM.
struct Row(Tool, &'static str, u32);

enum Tool {
    /// The versions of Maven and Surefire.
    Maven(&'static str, &'static str),
    Gradle(&'static str),
}

const ROWS: [Row; 12] = [
    Row(Maven("3.8", "2.22.2"), "junit4", 8),
    Row(Maven("3.8", "2.22.2"), "junit5", 11),
    Row(Maven("3.8", "3.2.5"), "vintage", 17),
    Row(Maven("3.9", "3.5.6"), "junit5", 8),
    Row(Maven("3.9", "3.6.1"), "junit4", 21),
    Row(Maven("3.9", "3.6.1"), "junit6", 25),
    Row(Gradle("8.11.1"), "junit4", 8),
    Row(Gradle("8.11.1"), "junit5", 11),
    Row(Gradle("8.11.1"), "junit6", 21),
    Row(Gradle(tools::GRADLE), "vintage", 11),
    Row(Gradle(tools::GRADLE), "junit6", 17),
    Row(Gradle(tools::GRADLE), "junit5", 25),
];

/// The JDK that the toolchain cases ask for.
const TOOLCHAIN: u32 = 25;

pub fn run(word: &str) -> Result<()> {
    let rows: Vec<_> = ROWS.iter().filter(|row| row.to_string().contains(word)).collect();
    let has_toolchains = "toolchains".contains(word);
    ensure!(has_toolchains || !rows.is_empty(), "no row holds `{word}`");
    let binary = check::prepare()?;
    let mut failures = Vec::new();
    for row in rows {
        shell::status("Playing", &row.to_string());
        if let Err(error) = row.play(&binary) {
            failures.push(format!("{row}: {error:#}"));
        }
    }
    if has_toolchains && let Err(error) = play_toolchains(&binary) {
        failures.push(format!("toolchains: {error:#}"));
    }
    ensure!(failures.is_empty(), "some rows failed\n{}", failures.join("\n"));
    Ok(())
}

fn play_toolchains(binary: &Path) -> Result<()> {
    shell::status("Playing", "toolchains");
    let mut command =
        check::cargo_test(binary, &["--workspace", "--test", "e2e", "plugin::another_toolchain"]);
    shell::run(command.env("E2E_TOOLCHAIN", tools::jdk(TOOLCHAIN)?).env("GRADLE", tools::any_gradle()?))
}

impl Row {
    fn play(&self, binary: &Path) -> Result<()> {
        let Row(tool, junit, jdk) = self;
        let mut command = check::cargo_test(binary, &["--workspace", "--test", "e2e"]);
        command.env("E2E_JUNIT", junit).env("E2E_JDK", tools::jdk(*jdk)?);
        match tool {
            Maven(maven, surefire) => command
                .env("MAVEN", tools::maven(maven)?)
                .env("E2E_SUREFIRE", surefire)
                .arg(format!("maven::{junit}::core/")),
            Gradle(gradle) => {
                command.env("GRADLE", tools::gradle(gradle)?).arg(format!("gradle::{junit}::core/"))
            }
        };
        shell::run(&mut command)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Row(tool, junit, jdk) = self;
        match tool {
            Maven(maven, surefire) => {
                write!(f, "maven-{maven} surefire-{surefire} {junit} jdk-{jdk}")
            }
            Gradle(gradle) => write!(f, "gradle-{gradle} {junit} jdk-{jdk}"),
        }
    }
}
