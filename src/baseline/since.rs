//! Finds the baseline that `--since` means.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::Project;
use crate::outline::{Outline, read_release};
use crate::store::{Baseline, Known, Store, outline_id};
use crate::{git, words};

/// The code that a report compares the project with.
pub struct Earlier {
    pub description: String,
    pub commit: Option<String>,
    /// Has exactly the modules that are to be compared.
    pub modules: BTreeMap<String, Outline>,
    pub notes: Vec<String>,
    /// What it should hold and does not.
    pub gaps: Vec<String>,
}

pub fn describe(baseline: &Baseline) -> String {
    words::when(baseline.unix_seconds, baseline.commit.as_deref())
}

impl Earlier {
    /// `None` if nothing is asked for, and no build has differed yet.
    pub fn find(store: &Store, root: &Path, project: &Project, since: Option<&str>) -> Result<Option<Self>> {
        let stored =
            |description, baseline| Self::stored(store, root, project, description, baseline).map(Some);
        let Some(since) = since else {
            let Some(previous) = previous_that_differed(store, project)? else { return Ok(None) };
            return stored(format!("the build of {}", describe(&previous)), previous);
        };
        ensure!(
            !since.is_empty() && !since.starts_with('-'),
            "`{since}` is no baseline's name, git ref or path; write a path that starts with `-` as `./-`"
        );
        if let Some(named) = store.baseline(Known::ByName, since)? {
            return stored(format!("the baseline {since}"), named);
        }
        if let Some(commit) = git::commit_of(root, since) {
            let base = git::merge_base(root, &commit, since)?;
            let description = format!("commit {}, the merge base with {since}", words::commit(&base));
            let built = store.baseline(Known::ByCommit, &base)?.with_context(|| {
                format!(
                    "there is no baseline for {description}; check that commit out and run its tests with \
                     testsift, or give --since its jar or class folder"
                )
            })?;
            return stored(description, built);
        }
        if !Path::new(since).exists() {
            let fetch = if git::is_shallow(root) {
                ". This clone is shallow, so a ref may need a `git fetch`"
            } else {
                ""
            };
            bail!(
                "there is no baseline, git ref or file named {since}; build the earlier code, then run \
                 `testsift baseline save {since}`{fetch}"
            );
        }
        Self::release(project, since).map(Some)
    }

    fn stored(
        store: &Store,
        root: &Path,
        project: &Project,
        description: String,
        baseline: Baseline,
    ) -> Result<Self> {
        let mut earlier = Self {
            description,
            commit: baseline.commit.clone(),
            modules: BTreeMap::new(),
            notes: Vec::new(),
            gaps: Vec::new(),
        };
        for (folder, &id) in
            baseline.modules.iter().filter(|(folder, _)| !project.uncompiled.contains(folder))
        {
            earlier.modules.insert(folder.clone(), store.outline(id)?);
        }
        for folder in project.modules.keys().filter(|folder| !baseline.modules.contains_key(*folder)) {
            earlier.modules.insert(folder.clone(), Outline::new());
            let existed = baseline.commit.as_ref().is_some_and(|commit| git::holds(root, commit, folder));
            let (list, why) = match existed {
                true => (&mut earlier.gaps, "the baseline's build did not reach"),
                false => (&mut earlier.notes, "the baseline lacks"),
            };
            list.push(format!("{why} {}, so all its methods count as added", words::module(folder)));
        }
        earlier.follow_moved_classes(project);
        Ok(earlier)
    }

    /// A jar is often one module of many, so only the modules that share a class with it are compared.
    fn release(project: &Project, path: &str) -> Result<Self> {
        let outline = read_release(Path::new(path))?;
        let (compared, others): (Vec<_>, Vec<_>) = project
            .modules
            .iter()
            .partition(|(_, module)| module.outline.keys().any(|class| outline.contains_key(class)));
        let (first, _) =
            compared.first().with_context(|| format!("{path} holds no class of this project"))?;
        let mut modules: BTreeMap<_, _> =
            compared.iter().map(|(folder, _)| (folder.to_string(), Outline::new())).collect();
        modules.insert(first.to_string(), outline);
        let left_out = others.iter().map(|(folder, _)| words::module(folder));
        let notes = left_out.map(|module| format!("{module} is left out: {path} holds none of its classes"));
        let mut earlier = Self {
            description: path.to_owned(),
            commit: None,
            modules,
            notes: notes.collect(),
            gaps: Vec::new(),
        };
        earlier.follow_moved_classes(project);
        if earlier.shares_no_declaration(project) {
            earlier.notes.push(format!(
                "every class of {path} differs, as if it were compiled for another Java version; if so, some \
                 methods count as changed whose source is the same"
            ));
        }
        Ok(earlier)
    }

    /// A class file's version is part of its header.
    fn shares_no_declaration(&self, project: &Project) -> bool {
        self.modules.iter().all(|(folder, outline)| {
            let now = |name| project.modules.get(folder)?.outline.get(name);
            outline.iter().all(|(name, old)| now(name).is_none_or(|new| new.declaration != old.declaration))
        })
    }

    /// A class that is now in another module has not changed by that.
    fn follow_moved_classes(&mut self, project: &Project) {
        let mut moves = Vec::new();
        for (from, outline) in &self.modules {
            let stayed =
                |class: &String| project.modules.get(from).is_some_and(|it| it.outline.contains_key(class));
            for class in outline.keys().filter(|class| !stayed(class)) {
                let gained = |to: &&String| {
                    !self.modules[*to].contains_key(class)
                        && project.modules.get(*to).is_some_and(|now| now.outline.contains_key(class))
                };
                moves.extend(
                    self.modules.keys().find(gained).map(|to| (class.clone(), from.clone(), to.clone())),
                );
            }
        }
        for (class, from, to) in moves {
            let moved = self.modules.entry(from).or_default().remove_entry(&class);
            self.modules.entry(to).or_default().extend(moved);
        }
    }
}

fn previous_that_differed(store: &Store, project: &Project) -> Result<Option<Baseline>> {
    let now: Vec<_> = project.modules.iter().map(|(folder, it)| (folder, outline_id(&it.outline))).collect();
    let differs = |build: &Baseline| {
        let compiled = build.modules.iter().filter(|(folder, _)| !project.uncompiled.contains(folder));
        !compiled.map(|(folder, &id)| (folder, id)).eq(now.iter().copied())
    };
    Ok(store.baselines(Known::AsBuild)?.into_iter().map(|(_, build)| build).find(differs))
}
