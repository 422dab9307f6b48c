//! The project's modules as they are compiled now.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::LatestBuild;
use super::layout::{compiled_modules, is_deleted};
use crate::fingerprint::Code;
use crate::outline::{Outline, outline, read_code};
use crate::select::Plan;
use crate::store::Store;

pub struct Module {
    pub code: Code,
    pub outline: Outline,
}

pub struct Project {
    /// By folder.
    pub modules: BTreeMap<String, Module>,
    /// The folders of modules that a build has seen, and whose classes are gone.
    pub uncompiled: Vec<String>,
}

impl Project {
    pub fn read(store: &Store, root: &Path) -> Result<Self> {
        let known = store.latest_build::<LatestBuild>()?.modules;
        // A project may consist of tests alone.
        let is_built = !known.is_empty() || !store.last_plans::<Plan>()?.is_empty();
        ensure!(is_built, "no build has shown its classes yet; run `testsift run -- mvn test`");
        let mut project = Self { modules: BTreeMap::new(), uncompiled: Vec::new() };
        for (folder, state) in
            known.into_iter().filter(|(folder, it)| it.is_reached || !is_deleted(&root.join(folder)))
        {
            let paths: Vec<_> = state.classes.iter().map(|path| root.join(path)).collect();
            let code = read_code(&paths, &store.cache())?;
            if code.iter().next().is_none() {
                project.uncompiled.push(folder);
            } else {
                project.modules.insert(folder, Module { outline: outline(&code), code });
            }
        }
        ensure!(
            !project.modules.is_empty() || project.uncompiled.is_empty(),
            "the project's classes are gone; compile it first"
        );
        Ok(project)
    }

    /// The folders of modules that are compiled, and that no build has shown.
    pub fn unseen(&self, root: &Path) -> Vec<String> {
        compiled_modules(root).into_iter().filter(|folder| !self.modules.contains_key(folder)).collect()
    }
}
