//! Paths, files and commands.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

pub const MAVEN: &str = if cfg!(windows) { "mvn.cmd" } else { "mvn" };

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

/// A path under the repository's `target/`.
pub fn target(name: &str) -> PathBuf {
    root().join("target").join(name)
}

pub fn home() -> Result<PathBuf> {
    env::home_dir().context("HOME is not set")
}

pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    search_path().iter().map(|folder| folder.join(program)).find(|path| path.is_file())
}

/// A line in Cargo's style.
pub fn status(verb: &str, text: &str) {
    eprintln!("{verb:>12} {text}");
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.args(arguments).current_dir(root());
    // Build scripts watch these, so xtask's own values would rebuild what plain Cargo has built.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command
}

/// Maven on this repository's own reactor.
pub fn maven(goal: &str) -> Command {
    let mut command = Command::new(MAVEN);
    command.args(["--batch-mode", "--quiet", goal]).current_dir(root());
    command
}

pub fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot start `{program}`; is it installed?"))?;
    ensure!(status.success(), "`{program}` failed ({status})");
    Ok(())
}

pub fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn write(path: &Path, text: &str) -> Result<()> {
    create_parent(path)?;
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

/// Leaves an equal file untouched, so that Cargo rebuilds nothing, and replaces another
/// atomically, since it may be running.
pub fn copy_if_changed(from: &Path, to: &Path) -> Result<()> {
    if fs::read(to).ok() == Some(read(from)?) {
        return Ok(());
    }
    create_parent(to)?;
    let partial = to.with_extension("partial");
    fs::copy(from, &partial)
        .and_then(|_| fs::rename(&partial, to))
        .with_context(|| format!("cannot write {}", to.display()))
}

fn create_parent(path: &Path) -> Result<()> {
    let folder = path.parent().context("a file has a folder")?;
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))
}
