//! The agent and the plugins, which travel inside the binary.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::fingerprint::Fingerprint;

pub struct Part {
    name: &'static str,
    bytes: &'static [u8],
}

macro_rules! embedded {
    ($name:literal) => {
        include_bytes!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

const AGENT_FILE: &str = if cfg!(windows) { "testsift-agent.dll" } else { "testsift-agent.so" };
const AGENT: Part = Part { name: AGENT_FILE, bytes: embedded!("agent") };
pub const MAVEN_PLUGIN: Part = Part { name: "maven-plugin.jar", bytes: embedded!("maven-plugin.jar") };
pub const GRADLE_PLUGIN: Part = Part { name: "gradle-plugin.jar", bytes: embedded!("gradle-plugin.jar") };
/// Applies the Gradle plugin, which must have been unpacked beside it.
pub const GRADLE_INIT_SCRIPT: Part =
    Part { name: "testsift.gradle", bytes: include_bytes!("testsift.gradle") };

/// testsift's part of the user's cache folder.
pub fn cache_folder() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache"))).context("there is no home folder")?;
    Ok(cache.join("testsift"))
}

impl Part {
    /// Its path in the user's cache folder.
    pub fn unpack(&self) -> Result<PathBuf> {
        ensure!(
            !self.bytes.is_empty(),
            "this binary lacks {}; build it in release mode, with Maven installed",
            self.name
        );
        let folder = cache_folder()?.join(env!("TESTSIFT_BUNDLE_ID"));
        let path = folder.join(self.name);
        // A JVM will not start with a damaged agent.
        if !fs::read(&path).is_ok_and(|bytes| bytes == self.bytes) {
            let write = || -> Result<()> {
                fs::create_dir_all(&folder)?;
                let mut file = tempfile::NamedTempFile::new_in(&folder)?;
                file.write_all(self.bytes)?;
                file.persist(&path)?;
                Ok(())
            };
            write().with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(path)
    }
}

/// Why no test is traced on this platform, if that is so. Where the agent has never been run, a hook
/// that misses would skip tests wrongly.
pub fn platform_doubt() -> Option<&'static str> {
    let is_tested = cfg!(all(target_os = "linux", target_arch = "x86_64", target_env = "gnu"));
    doubt(is_tested, cfg!(unix), env::var_os("TESTSIFT_TRY_PLATFORM").is_some_and(|value| value == "1"))
}

fn doubt(is_tested: bool, is_unix: bool, is_tried: bool) -> Option<&'static str> {
    match (is_tested || is_tried, is_unix) {
        // Its paths, sockets and file hooks are known not to fit.
        (_, false) => Some("testsift does not select tests on Windows"),
        (false, _) => Some("testsift has not been tested on this platform; TESTSIFT_TRY_PLATFORM=1 tries it"),
        _ => None,
    }
}

/// The agent's path, once this JDK has been seen to load it. A JVM that cannot load an agent does
/// not start, as when it is for another processor or C library, or the cache allows no programs.
pub fn agent_for(java_home: &Path, jdk: Fingerprint) -> Result<PathBuf> {
    let agent = AGENT.unpack()?;
    let proof = agent.with_file_name(format!("loads-in-{jdk:016x}"));
    if !proof.exists() {
        let java = java_home.join("bin/java");
        let tried =
            Command::new(&java).arg(format!("-agentpath:{}", agent.display())).arg("-version").output();
        let tried = tried.with_context(|| format!("cannot start {}", java.display()))?;
        let said = String::from_utf8_lossy(&[tried.stdout, tried.stderr].concat()).trim().replace('\n', " ");
        ensure!(tried.status.success(), "{} cannot load the agent: {said}", java.display());
        fs::write(proof, "")?;
    }
    Ok(agent)
}

#[cfg(test)]
mod tests {
    use super::doubt;

    #[test]
    fn an_untested_unix_selects_only_on_request_and_windows_never() {
        assert_eq!(doubt(true, true, false), None);
        assert!(doubt(false, true, false).is_some());
        assert_eq!(doubt(false, true, true), None);
        assert!(doubt(false, false, true).is_some());
    }
}
