//! Builds in the one order that works: the binary embeds the plugins and the agent, and the native jar
//! holds the binary.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::shell::{self, cargo, copy_if_changed, root, target};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
pub const PLUGINS: [&str; 2] = ["maven-plugin", "gradle-plugin"];

/// Returns the binary.
pub fn all() -> Result<PathBuf> {
    plugin_jars()?;
    let agent = release("testsift-agent", &format!("{DLL_PREFIX}testsift_agent{DLL_SUFFIX}"))?;
    copy_if_changed(&agent, &target("bundle/agent"))?;
    let binary = release("testsift", &executable())?;
    pack_native_jar(&binary)?;
    Ok(binary)
}

pub fn executable() -> String {
    format!("testsift{EXE_SUFFIX}")
}

/// This machine's, as the plugins spell it.
pub fn classifier() -> String {
    format!("{OS}-{ARCH}{}", if cfg!(target_env = "musl") { "-musl" } else { "" })
}

pub fn plugin_jar(plugin: &str) -> PathBuf {
    target(&format!("bundle/{plugin}.jar"))
}

pub fn native_jar() -> PathBuf {
    target("testsift-native.jar")
}

fn plugin_jars() -> Result<()> {
    let mut sources = vec![root().join("pom.xml")];
    for module in PLUGINS.into_iter().chain(["plugin-common"]).map(|name| root().join(name)) {
        sources.push(module.join("pom.xml"));
        sources.extend(shell::files(&module.join("src")));
    }
    unless_fresh("plugin-jars", &sources, &PLUGINS.map(plugin_jar), || {
        shell::status("Compiling", "the Maven and Gradle plugins");
        // Maven would keep the resources of sources that are gone.
        shell::run(shell::maven("clean").arg("package"))?;
        PLUGINS.iter().try_for_each(|plugin| {
            let built = root().join(format!("{plugin}/target/maven/testsift-{plugin}/testsift-{plugin}.jar"));
            copy_if_changed(&built, &plugin_jar(plugin))
        })
    })
}

fn release(package: &str, file: &str) -> Result<PathBuf> {
    let folder = root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
    let mut command = cargo(&["build", "--release", "--package", package, "--target-dir"]);
    shell::run(command.arg(&folder).env("TESTSIFT_PREBUILT", "1"))?;
    Ok(folder.join("release").join(file))
}

fn pack_native_jar(binary: &Path) -> Result<()> {
    unless_fresh("native-jar", &[binary.to_owned()], &[native_jar()], || {
        let mut jar = Command::new("jar");
        jar.arg("cfM").arg(native_jar()).arg("-C").arg(binary.with_file_name("")).arg(executable());
        shell::run(jar.arg("LICENSE").current_dir(root()))
    })
}

/// Runs `make`, unless it has made the outputs from these same sources.
pub fn unless_fresh(
    step: &str,
    sources: &[PathBuf],
    outputs: &[PathBuf],
    make: impl FnOnce() -> Result<()>,
) -> Result<()> {
    let mut hash = Sha256::new();
    for source in sources {
        hash.update(source.as_os_str().as_encoded_bytes());
        hash.update(shell::read(source)?);
    }
    let digest = format!("{:x}", hash.finalize());
    let stamp = target("stamps").join(step);
    if fs::read_to_string(&stamp).is_ok_and(|last| last == digest)
        && outputs.iter().all(|output| output.exists())
    {
        return Ok(());
    }
    shell::write(&stamp, "")?;
    make()?;
    shell::write(&stamp, &digest)
}
