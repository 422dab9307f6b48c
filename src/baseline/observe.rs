//! Finds the project's modules on a test task's class path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::LatestBuild;
use super::layout::{class_folders, module_of};
use crate::fingerprint::{ClassPath, Fingerprint, of};
use crate::outline::{Outline, outline, read_code};
use crate::store::{Cache, Store};
use crate::target::real;

/// A module as one task sees it.
pub struct Sighting {
    pub folder: String,
    pub stamp: Fingerprint,
    /// Its classes and their outline, if the stamp is new.
    pub read: Option<(Vec<PathBuf>, Outline)>,
}

/// Takes note of the modules on a task's class path. While their class files and git's state stay the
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
        let places: Vec<_> = entries.iter().map(|entry| relative(root, entry)).collect();
        let (stamp, mut read) = (of(&(places, stamps)), None);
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
        build.add(store, root, task, &sightings)?;
        if build == before { Ok(()) } else { store.save_latest_build(&build) }
    })
}

/// The same for a task that is not traced, or has no tests. Gives the store, unless there are no classes.
pub fn observe_folders(root: &Path, task: &str, paths: &[PathBuf]) -> Result<Option<Store>> {
    let folders: Vec<_> = paths.iter().filter(|path| path.is_dir()).map(|path| real(path)).collect();
    let class_path = ClassPath::scan(&folders, |_| true, &Cache::NONE)?;
    if !class_path.entries.iter().any(|entry| entry.has_project_classes()) {
        return Ok(None);
    }
    let store = Store::open(root)?;
    observe(&store, &real(root), task, &class_path, &[])?;
    Ok(Some(store))
}

fn relative(root: &Path, path: &Path) -> PathBuf {
    path.strip_prefix(root).unwrap_or(path).to_owned()
}
