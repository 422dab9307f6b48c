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

const AGENT: Part = Part { name: "testsift-agent.so", bytes: embedded!("agent") };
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
        ensure!(!self.bytes.is_empty(), "this binary lacks {}; build it with `cargo xtask build`", self.name);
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
