//! The user's checkout, which a replay only reads.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::git;
use crate::target::real;
use crate::words::count;

pub struct Source {
    pub top: PathBuf,
    /// Where the build starts, relative to the top.
    pub build_folder: PathBuf,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub commit: String,
    pub subject: String,
}

impl Source {
    pub fn around(folder: &Path) -> Result<Self> {
        let top = git::run(folder, &["rev-parse", "--show-toplevel"])
            .with_context(|| format!("{} is not in a git checkout", folder.display()))?;
        let top = real(Path::new(&top));
        Ok(Self { build_folder: real(folder).strip_prefix(&top)?.to_owned(), top })
    }

    /// The first-parent history that ends at `until`, oldest first.
    pub fn commits(&self, until: &str, wanted: usize) -> Result<Vec<Commit>> {
        let last = git::commit_of(&self.top, until)
            .with_context(|| format!("`{until}` names no commit in {}", self.top.display()))?;
        let limit = format!("--max-count={wanted}");
        let log = ["log", "--first-parent", "--no-show-signature", "--format=%H %s", &limit, &last, "--"];
        let commit = |line: &str| {
            let (commit, subject) = line.split_once(' ').unwrap_or((line, ""));
            Commit { commit: commit.into(), subject: subject.into() }
        };
        let commits: Vec<_> = git::run(&self.top, &log)?.lines().rev().map(commit).collect();
        let (found, held) = (commits.len(), count(commits.len(), "commit"));
        match found {
            _ if found == wanted => Ok(commits),
            _ if git::is_shallow(&self.top) => {
                bail!(
                    "this clone is shallow, with {held} of the {wanted}; run `git fetch --deepen={}`",
                    wanted - found
                )
            }
            1 => bail!("the history has only {held}, and a replay needs 2"),
            _ => bail!("the first-parent history has only {held}; use `--commits {found}`"),
        }
    }
}
