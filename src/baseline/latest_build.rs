//! Puts a build's baseline together from the class paths of its test tasks, as they come.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::layout::is_deleted;
use super::observe::Sighting;
use crate::fingerprint::Fingerprint;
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
    /// Whether the sources are the commit's, once git has been asked.
    is_clean: Option<bool>,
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
    /// The commit whose baseline has been offered this outline.
    offered_to: Option<String>,
    pub is_reached: bool,
}

impl LatestBuild {
    /// Whether the code has changed with this build, and it has got as far as the one before.
    pub fn has_changed_and_ended(&self) -> bool {
        self.differs && self.number > 1 && self.tasks.is_superset(&self.tasks_before)
    }

    pub(super) fn add(
        &mut self,
        store: &Store,
        root: &Path,
        task: &str,
        sightings: Vec<Sighting>,
    ) -> Result<()> {
        let mut changed = Vec::new();
        for Sighting { folder, stamp, read } in &sightings {
            let Some((classes, outline)) = read else { continue };
            let outline = store.save_outline(outline)?;
            let module = self.modules.entry(folder.clone()).or_default();
            if module.outline != outline {
                changed.push(module.is_reached);
                *module = ModuleState { outline, ..ModuleState::default() };
            }
            module.classes.clone_from(classes);
            module.stamps.insert(0, *stamp);
            module.stamps.truncate(STAMPS_KEPT);
        }
        // No tool says where a build starts. It is where something happens that no build does twice.
        let (commit, count) = (git::head(root), self.modules.len());
        if self.tasks.contains(task) || self.commit != commit || changed.contains(&true) {
            self.tasks_before = std::mem::take(&mut self.tasks);
            (self.commit, self.is_clean, self.differs) = (commit, None, false);
            self.modules.values_mut().for_each(|module| module.is_reached = false);
            let is_sighted = |folder: &String| sightings.iter().any(|it| it.folder == *folder);
            self.modules.retain(|folder, _| is_sighted(folder) || !is_deleted(&root.join(folder)));
        }
        self.tasks.insert(task.to_owned());
        if !changed.is_empty() || self.modules.len() < count {
            self.number += u64::from(!std::mem::replace(&mut self.differs, true));
            let modules = self.modules.iter().map(|(folder, module)| (folder.clone(), module.outline));
            store.save_baseline(
                Known::AsBuild,
                &self.number.to_string(),
                &self.baseline(modules.collect()),
            )?;
        }
        let mut offered = BTreeMap::new();
        for Sighting { folder, .. } in sightings {
            let Some(module) = self.modules.get_mut(&folder) else { continue };
            module.is_reached = true;
            if std::mem::replace(&mut module.offered_to, self.commit.clone()) != self.commit {
                offered.insert(folder, module.outline);
            }
        }
        if let Some(commit) = self.commit.as_ref().filter(|_| !offered.is_empty())
            && *self.is_clean.get_or_insert_with(|| git::is_clean(root))
        {
            let mut modules = store.baseline(Known::ByCommit, commit)?.unwrap_or_default().modules;
            modules.extend(offered);
            store.save_baseline(Known::ByCommit, commit, &self.baseline(modules))?;
        }
        Ok(())
    }

    fn baseline(&self, modules: BTreeMap<String, OutlineId>) -> Baseline {
        Baseline { unix_seconds: jiff::Timestamp::now().as_second(), commit: self.commit.clone(), modules }
    }
}
