//! Puts a build's baseline together from the class paths of its test tasks, as they come.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::layout::{class_folders, is_deleted, module_of};
use crate::fingerprint::{ClassPath, Fingerprint, of};
use crate::git;
use crate::outline::{Outline, outline, read_code};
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
    stamps: Vec<Fingerprint>,
    /// The commit whose baseline has been offered this outline.
    offered_to: Option<String>,
    pub is_reached: bool,
}

/// A module as one task sees it.
struct Sighting {
    folder: String,
    stamp: Fingerprint,
    /// Its classes and their outline, if the stamp is new.
    read: Option<(Vec<PathBuf>, Outline)>,
}

/// Takes note of the modules on a task's class path. While their class files and the commit stay the
/// same, this reads no class and starts no process.
pub fn observe(
    store: &Store,
    root: &Path,
    task: &str,
    class_path: &ClassPath,
    test_class_dirs: &[PathBuf],
) -> Result<()> {
    let mut modules = BTreeMap::<String, (Vec<PathBuf>, Vec<Fingerprint>)>::new();
    for entry in class_path.entries.iter().filter(|entry| !test_class_dirs.contains(&entry.path)) {
        if let Some((stamp, folder)) = entry.project_classes().zip(module_of(root, &entry.path)) {
            let (entries, stamps) = modules.entry(folder).or_default();
            entries.push(entry.path.clone());
            stamps.push(stamp);
        }
    }
    let known: LatestBuild = store.latest_build()?;
    let mut sightings = Vec::new();
    for (folder, (entries, stamps)) in modules {
        let (stamp, mut read) =
            (of(&(entries.iter().map(|it| relative(root, it)).collect::<Vec<_>>(), stamps)), None);
        if !known.modules.get(&folder).is_some_and(|module| module.stamps.contains(&stamp)) {
            let classes = class_folders(&root.join(&folder), &entries);
            let outline = outline(&read_code(&classes, &store.cache())?);
            read = Some((classes.iter().map(|path| relative(root, path)).collect(), outline));
        }
        sightings.push(Sighting { folder, stamp, read });
    }
    store.exclusively(|| {
        let before: LatestBuild = store.latest_build()?;
        let mut build = before.clone();
        build.add(store, root, task, sightings)?;
        if build == before { Ok(()) } else { store.save_latest_build(&build) }
    })
}

fn relative(root: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).to_owned()
}

impl LatestBuild {
    /// Whether the code has changed with this build, and it has got as far as the one before.
    pub fn has_changed_and_ended(&self) -> bool {
        self.differs && self.number > 1 && self.tasks.is_superset(&self.tasks_before)
    }

    fn add(&mut self, store: &Store, root: &Path, task: &str, sightings: Vec<Sighting>) -> Result<()> {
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
