//! A scratch copy of the checkout. Each side has its own.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Source;
use super::workspace::{empty_folder, remove_if_there};
use crate::git;

pub struct ScratchCopy {
    /// The side's name.
    pub side: String,
    pub top: PathBuf,
}

impl ScratchCopy {
    /// Holds the commit's files and nothing else, so that every build compiles from scratch.
    pub fn at_commit(source: &Source, folder: &Path, side: &str, commit: &str) -> Result<Self> {
        let home = &folder.join(side);
        // Gradle names a project after its folder.
        let top = home.join(source.top.file_name().unwrap_or("checkout".as_ref()));
        if !top.exists() {
            clone(source, home, &top).with_context(|| format!("cannot clone {}", source.top.display()))?;
        }
        // A killed git leaves its locks, and the workspace's lock shows that no other is at work.
        ["index.lock", "HEAD.lock"]
            .iter()
            .try_for_each(|lock| remove_if_there(&top.join(".git").join(lock)))?;
        git::run(
            &top,
            &["-c", "core.hooksPath=/dev/null", "checkout", "--quiet", "--force", "--detach", commit],
        )
        .and_then(|_| git::run(&top, &["clean", "--quiet", "-ffdx"]))
        .with_context(|| format!("cannot check out {commit} in {}", top.display()))?;
        Ok(Self { side: side.into(), top })
    }

    /// The files that the build wrote and that match a pattern, relative to the top.
    pub fn written(&self, pattern: &str) -> Result<Vec<PathBuf>> {
        let listed =
            git::run(&self.top, &["ls-files", "-z", "--others", "--", &format!(":(glob){pattern}")])?;
        Ok(listed.split_terminator('\0').map(PathBuf::from).collect())
    }
}

/// Borrows the source's objects, and appears only when it is complete.
fn clone(source: &Source, home: &Path, top: &Path) -> Result<()> {
    let unfinished = home.join(".cloning");
    empty_folder(&unfinished)?;
    let options = ["clone", "--quiet", "--shared", "--no-checkout", "--"].map(OsStr::new);
    git::run(home, &[&options[..], &[source.top.as_os_str(), unfinished.as_os_str()]].concat())?;
    Ok(fs::rename(unfinished, top)?)
}
