//! What a replay is to do, and how far it has come.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::build::Build;
use super::impact::Snapshot;
use super::model::Row;
use super::source::Commit;
use crate::words;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub command: Vec<String>,
    /// The command lines of other selectors.
    pub peers: Vec<String>,
    /// Where the build starts, relative to the checkout's top.
    pub folder: PathBuf,
    /// Oldest first.
    pub commits: Vec<Commit>,
    pub measure_all: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Progress {
    pub order: Order,
    /// One for each finished commit.
    pub rows: Vec<Row>,
    pub last_built: Option<LastBuilt>,
}

/// What the next commit is compared with.
#[derive(Serialize, Deserialize)]
pub struct LastBuilt {
    /// Its position, which names the checkpoint of its stores.
    pub index: usize,
    /// By task.
    pub snapshots: BTreeMap<String, Snapshot>,
    /// Its own, or the one that it reused.
    pub plain: Build,
}

impl Order {
    /// What an earlier order had that `new` has not. Figures of the two must not be mixed.
    pub fn conflict(&self, new: &Self) -> Option<String> {
        if self.command != new.command {
            Some(format!("another command, `{}`", self.command.join(" ")))
        } else if self.peers != new.peers {
            Some(format!("other peers, {:?}", self.peers))
        } else if self.folder != new.folder {
            Some(format!("the build in another folder, ./{}", self.folder.display()))
        } else if self.commits != new.commits {
            let last = words::commit(&self.commits.last()?.commit);
            Some(format!("other commits, `--commits {} --until {last}`", self.commits.len()))
        } else if self.measure_all != new.measure_all {
            Some(format!(
                "these commits {} `--measure-all`",
                if self.measure_all { "with" } else { "without" }
            ))
        } else {
            None
        }
    }
}

impl Progress {
    pub fn current(&self) -> &Commit {
        &self.order.commits[self.rows.len()]
    }

    pub fn position(&self) -> String {
        let commit = words::commit(&self.current().commit);
        format!("[{}/{}] {commit}", self.rows.len() + 1, self.order.commits.len())
    }
}
