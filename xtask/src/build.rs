//! Builds in the one order that works: the binary embeds the thin plugin jars and the agent, and
//! the published plugin jars embed the binary.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::Result;
use sha2::{Digest, Sha256};

use crate::shell::{self, cargo, copy_if_changed, root, target};

pub const PLUGINS: [&str; 2] = ["maven-plugin", "gradle-plugin"];

/// Returns the binary.
pub fn all() -> Result<PathBuf> {
    thin_jars()?;
    let agent = release("testsift-agent", &format!("{DLL_PREFIX}testsift_agent{DLL_SUFFIX}"))?;
    copy_if_changed(&agent, &target("bundle/agent"))?;
    let binary = release("testsift", "testsift")?;
    published_jars(&binary)?;
    Ok(binary)
}

pub fn published_jar(plugin: &str) -> PathBuf {
    target(&format!("published/testsift-{plugin}.jar"))
}

fn thin_jar(plugin: &str) -> PathBuf {
    target(&format!("bundle/{plugin}.jar"))
}

fn thin_jars() -> Result<()> {
    let mut sources = vec![root().join("pom.xml")];
    for module in PLUGINS.into_iter().chain(["plugin-common"]).map(|name| root().join(name)) {
        sources.push(module.join("pom.xml"));
        sources.extend(shell::files(&module.join("src")));
    }
    unless_fresh("thin-jars", &sources, &PLUGINS.map(thin_jar), || {
        shell::status("Compiling", "the Maven and Gradle plugins");
        // Maven would keep the resources of sources that are gone.
        shell::run(shell::maven("clean").arg("package"))?;
        PLUGINS.iter().try_for_each(|plugin| {
            let built = root().join(format!("{plugin}/target/maven/testsift-{plugin}.jar"));
            copy_if_changed(&built, &thin_jar(plugin))
        })
    })
}

fn release(package: &str, file: &str) -> Result<PathBuf> {
    let folder = root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()));
    shell::run(cargo(&["build", "--release", "--package", package, "--target-dir"]).arg(&folder))?;
    Ok(folder.join("release").join(file))
}

fn published_jars(binary: &Path) -> Result<()> {
    let sources = [&PLUGINS.map(thin_jar)[..], &[binary.to_owned()]].concat();
    unless_fresh("published-jars", &sources, &PLUGINS.map(published_jar), || {
        let stage = tempfile::tempdir()?;
        let resource = format!("dev/testsift/bin/{OS}-{ARCH}/testsift");
        copy_if_changed(binary, &stage.path().join(&resource))?;
        PLUGINS.iter().try_for_each(|plugin| {
            copy_if_changed(&thin_jar(plugin), &published_jar(plugin))?;
            shell::run(
                Command::new("jar").arg("uf").arg(published_jar(plugin)).arg(&resource).current_dir(&stage),
            )
        })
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
