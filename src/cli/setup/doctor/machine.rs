//! Checks of the machine and its environment.

use std::env;
use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::ValueEnum;
use testsift_classfile::NEWEST_VERSION;

use crate::cli::setup::VERSION;
use crate::protocol::Mode;
use crate::{bundle, fingerprint};

/// Java's numbers are 44 behind those of its class files.
const NEWEST_JAVA: u16 = NEWEST_VERSION - 44;

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.trim().is_empty())
}

pub fn platform() -> Result<String> {
    bundle::platform_doubt().map_or(Ok(format!("{OS} on {ARCH}")), |doubt| bail!("all tests run: {doubt}"))
}

/// The JDK that Maven and Gradle start with.
pub fn java() -> Result<String> {
    let java = variable("JAVA_HOME").map_or(PathBuf::from("java"), |home| Path::new(&home).join("bin/java"));
    let output = Command::new(&java).args(["-XshowSettings:properties", "-version"]).output();
    let output = output
        .map_err(|error| anyhow!("cannot start {}: {error}; set JAVA_HOME to a JDK", java.display()))?;
    let settings = String::from_utf8_lossy(&output.stderr);
    let property = |name| {
        let value = settings.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "));
        value.with_context(|| format!("{} names no {name}; set JAVA_HOME to a JDK", java.display()))
    };
    let home = property("java.home")?;
    let version: u16 = property("java.specification.version")?.trim_start_matches("1.").parse()?;
    ensure!(
        (8..=NEWEST_JAVA).contains(&version),
        "tests on Java {version} all run; run them on Java 8 to {NEWEST_JAVA}"
    );
    bundle::agent_for(Path::new(home), fingerprint::of(&(home, property("java.version")?))).map_err(
        |error| {
            anyhow!("{error:#}; use this platform's binary, and an XDG_CACHE_HOME that can hold programs")
        },
    )?;
    Ok(format!("Java {version} in {home} loads the agent"))
}

pub fn mode() -> Result<String> {
    let Some(typed) = variable("TESTSIFT_MODE") else { return Ok("select".into()) };
    match Mode::from_str(typed.trim(), true) {
        Ok(Mode::Off) => bail!("TESTSIFT_MODE turns testsift off; unset it"),
        Ok(_) => Ok(format!("{typed}, from TESTSIFT_MODE")),
        Err(_) => bail!("there is no mode `{typed}`; set TESTSIFT_MODE to select, all, audit or off"),
    }
}

pub fn binary() -> Result<String> {
    let Some(named) = variable("TESTSIFT_BINARY") else { return Ok(format!("testsift {VERSION}")) };
    let output = Command::new(&named).arg("--version").output();
    let output =
        output.map_err(|error| anyhow!("cannot start {named}: {error}; mend or unset TESTSIFT_BINARY"))?;
    ensure!(
        output.stdout.trim_ascii() == format!("testsift {VERSION}").as_bytes(),
        "{named} is not testsift {VERSION}; mend or unset TESTSIFT_BINARY"
    );
    Ok(format!("{named}, from TESTSIFT_BINARY"))
}
