//! Finds Gradle, other versions of Maven and the JDK, and the tests' other tools, or installs them under target/tools.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

use crate::shell::{self, on_path, target};

pub const GRADLE: &str = "9.3.1";
const SEAWEEDFS: &str = "4.18";
const ACTIONLINT: &str = "1.7.12";

/// The user's Gradle, or else ours.
pub fn any_gradle() -> Result<PathBuf> {
    match env::var_os("GRADLE").map(PathBuf::from).or_else(|| on_path("gradle")) {
        Some(gradle) => Ok(gradle),
        None => gradle(GRADLE).context("cannot get Gradle; install it, or set GRADLE to its `gradle` script"),
    }
}

pub fn gradle(version: &str) -> Result<PathBuf> {
    let folder = provide("gradle", version, |folder| match on_path("micromamba") {
        // Without its dependencies, which are a second JDK.
        Some(_) => shell::run(micromamba(folder, "gradle", version).arg("--no-deps")),
        None => download_gradle(folder, version),
    })?;
    Ok(folder.join("bin/gradle"))
}

pub fn maven(version: &str) -> Result<PathBuf> {
    let folder = provide("maven", version, |folder| {
        shell::run(micromamba(folder, "maven", version).arg("--no-deps"))
    })?;
    Ok(folder.join("bin/mvn"))
}

/// SeaweedFS, the S3 server that the tests start.
pub fn weed() -> Result<PathBuf> {
    program("weed", "seaweedfs", SEAWEEDFS)
}

pub fn actionlint() -> Result<PathBuf> {
    program("actionlint", "actionlint", ACTIONLINT)
}

/// The user's own, or else the one in a conda-forge package.
fn program(name: &str, package: &str, version: &str) -> Result<PathBuf> {
    on_path(name).map(Ok).unwrap_or_else(|| {
        provide(package, version, |folder| shell::run(&mut micromamba(folder, package, version)))
            .map(|folder| folder.join("bin").join(name))
            .with_context(|| format!("cannot get {package}; put `{name}` or `micromamba` on the PATH"))
    })
}

/// A JDK's home: `JAVA_<version>_HOME` if that is set.
pub fn jdk(version: u32) -> Result<PathBuf> {
    let variable = format!("JAVA_{version}_HOME");
    if let Some(home) = env::var_os(&variable) {
        return Ok(home.into());
    }
    let version = version.to_string();
    let folder =
        provide("openjdk", &version, |folder| shell::run(&mut micromamba(folder, "openjdk", &version)))
            .with_context(|| format!("cannot get JDK {version}; set {variable}"))?;
    let nested = folder.join("lib/jvm");
    Ok(if nested.is_dir() { nested } else { folder })
}

fn provide(name: &str, version: &str, install: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let folder = target(&format!("tools/{name}-{version}"));
    if !folder.join("bin").is_dir() {
        shell::status("Fetching", &format!("{name} {version}"));
        fs::create_dir_all(target("tools"))?;
        install(&folder).inspect_err(|_| drop(fs::remove_dir_all(&folder)))?;
    }
    Ok(folder)
}

fn micromamba(folder: &Path, name: &str, version: &str) -> Command {
    let mut command = Command::new("micromamba");
    command.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]).arg(folder);
    command.arg(format!("{name}={version}"));
    command
}

fn download_gradle(folder: &Path, version: &str) -> Result<()> {
    let stage = tempfile::tempdir_in(target("tools"))?;
    let download = |name: &str| {
        let url = format!("https://services.gradle.org/distributions/{name}");
        shell::run(
            Command::new("curl")
                .args(["--fail", "--location", "--silent", "--show-error", "--output", name, &url])
                .current_dir(&stage),
        )?;
        shell::read(&stage.path().join(name))
    };
    let zip = format!("gradle-{version}-bin.zip");
    let actual = format!("{:x}", Sha256::digest(download(&zip)?));
    let expected = download(&format!("{zip}.sha256"))?;
    ensure!(expected.trim_ascii() == actual.as_bytes(), "{zip} does not match its checksum");

    shell::run(Command::new("jar").args(["xf", &zip]).current_dir(&stage))?;
    let unpacked = stage.path().join(format!("gradle-{version}"));
    #[cfg(unix)]
    fs::set_permissions(unpacked.join("bin/gradle"), std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(fs::rename(unpacked, folder)?)
}
