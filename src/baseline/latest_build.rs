//! Puts a build's baseline together from the class paths of its test tasks, as they come.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::layout::is_deleted;
use super::observe::Sighting;
use crate::fingerprint::{Fingerprint, of};
use crate::git;
use crate::store::{Baseline, Known, OutlineId, Store};

/// A module arrives as folders and as a jar, and each has its own stamp.
const STAMPS_KEPT: usize = 4;

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub struct LatestBuild {
    /// By folder. It includes those that only earlier builds reached.
    pub(super) modules: BTreeMap<String, ModuleState>,
    pub tasks: BTreeSet<String>,
    tasks_before: BTreeSet<String>,
    commit: Option<String>,
    /// Whether the sources were the commit's when git was last asked, after a stamp of the checkout.
    is_clean: Option<(Fingerprint, bool)>,
    /// Of the latest build that differed from the one before.
    number: u64,
    differs: bool,
}

#[derive(Default, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ModuleState {
    /// Relative to the root.
    pub classes: Vec<PathBuf>,
    pub outline: OutlineId,
    /// Of class files that are known to have this outline.
    pub stamps: Vec<Fingerprint>,
    /// A commit whose baseline has this outline.
    pub filed_under: Option<String>,
    pub is_reached: bool,
}

impl LatestBuild {
    /// Whether the code has changed with this build, and it has got as far as the one before.
    pub fn has_changed_and_ended(&self) -> bool {
        self.differs && self.number > 1 && self.tasks.is_superset(&self.tasks_before)
    }

    pub(super) fn add(&mut self, store: &Store, root: &Path, task: &str, seen: &[Sighting]) -> Result<()> {
        let (mut has_changed, mut is_next_build) = (false, self.tasks.contains(task));
        for Sighting { folder, stamp, read } in seen {
            let Some((classes, outline)) = read else { continue };
            let outline = store.save_outline(outline)?;
            let module = self.modules.entry(folder.clone()).or_default();
            if module.outline != outline {
                has_changed = true;
                is_next_build |= module.is_reached;
                *module = ModuleState { outline, ..ModuleState::default() };
            }
            module.classes.clone_from(classes);
            module.stamps.insert(0, *stamp);
            module.stamps.truncate(STAMPS_KEPT);
            self.is_clean = None;
        }
        // No tool says where a build starts. It is where something happens that no build does twice.
        let (commit, count) = (git::head(root), self.modules.len());
        let is_seen = |folder: &String| seen.iter().any(|it| it.folder == *folder);
        if is_next_build || self.commit != commit {
            (self.tasks_before, self.commit, self.differs) = (std::mem::take(&mut self.tasks), commit, false);
            self.modules.retain(|folder, _| is_seen(folder) || !is_deleted(&root.join(folder)));
            self.modules.values_mut().for_each(|module| module.is_reached = false);
        }
        self.tasks.insert(task.to_owned());
        self.modules.iter_mut().for_each(|(folder, module)| module.is_reached |= is_seen(folder));
        if has_changed || self.modules.len() < count {
            self.number += u64::from(!std::mem::replace(&mut self.differs, true));
            let modules =
                self.modules.iter().map(|(folder, module)| (folder.clone(), module.outline)).collect();
            store.save_baseline(Known::AsBuild, &self.number.to_string(), &self.baseline(modules))?;
        }
        self.file_under_commit(store, root, seen)
    }

    /// A build of edited sources must not stand for the commit that they started from.
    fn file_under_commit(&mut self, store: &Store, root: &Path, seen: &[Sighting]) -> Result<()> {
        let is_filed =
            |it: &Sighting| self.modules.get(&it.folder).is_none_or(|it| it.filed_under == self.commit);
        let Some(commit) = self.commit.as_ref().filter(|_| !seen.iter().all(is_filed)) else { return Ok(()) };
        let checkout = of(&(commit, git::touched(root)));
        self.is_clean.take_if(|(stamp, _)| *stamp != checkout);
        if !self.is_clean.get_or_insert_with(|| (checkout, git::is_clean(root))).1 {
            return Ok(());
        }
        let mut filed = store.baseline(Known::ByCommit, commit)?.unwrap_or_default().modules;
        for Sighting { folder, .. } in seen {
            if let Some(module) = self.modules.get_mut(folder) {
                module.filed_under = Some(commit.clone());
                filed.insert(folder.clone(), module.outline);
            }
        }
        store.save_baseline(Known::ByCommit, commit, &self.baseline(filed))
    }

    fn baseline(&self, modules: BTreeMap<String, OutlineId>) -> Baseline {
        Baseline { unix_seconds: jiff::Timestamp::now().as_second(), commit: self.commit.clone(), modules }
    }
}
