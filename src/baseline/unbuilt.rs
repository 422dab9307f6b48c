//! Finds changes to sources that the classes do not show, so that a report does not pass for complete.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use walkdir::WalkDir;

use super::{LatestBuild, Project};
use crate::store::{Store, outline_id};
use crate::{git, words};

const LANGUAGES: [(&str, &str); 4] =
    [("java", "java"), ("kotlin", "kt"), ("groovy", "groovy"), ("scala", "scala")];

/// One sentence for each module that has such changes. `since` is the baseline's commit.
pub fn unbuilt(store: &Store, root: &Path, project: &Project, since: Option<&str>) -> Result<Vec<String>> {
    let mut gaps = Vec::new();
    for (folder, state) in store.latest_build::<LatestBuild>()?.modules {
        let Some(module) = project.modules.get(&folder) else { continue };
        let classes = files(state.classes.iter().map(|path| root.join(path)));
        let compiled = classes.filter(|(path, _)| is_compiled(path)).map(|(_, time)| time).max();
        let is_newer = |time| Some(time) > compiled && time <= SystemTime::now();
        let sources = sources(&root.join(&folder));
        let newer = files(&sources).find(|(path, time)| is_source(path) && is_newer(*time));
        let Some((newer, _)) = newer else { continue };
        // Gradle does not compile a file that was only touched, as by a checkout.
        let built_from = state.filed_under.filter(|_| state.outline == outline_id(&module.outline));
        if built_from.is_none_or(|commit| git::differs(root, &commit, &sources)) {
            let file = newer.strip_prefix(root).unwrap_or(&newer).display();
            gaps.push(format!("{file} is newer than its classes; compile it, if need be after a clean"));
        }
    }
    for folder in project.unseen(root) {
        if since.is_some_and(|commit| git::differs(root, commit, &sources(&root.join(&folder)))) {
            let module = words::module(&folder);
            gaps.push(format!("{module} has changed, and no build has run its tests with testsift"));
        }
    }
    Ok(gaps)
}

fn sources(module: &Path) -> [PathBuf; 4] {
    LANGUAGES.map(|(language, _)| module.join("src/main").join(language))
}

/// A package's description compiles to nothing.
fn is_source(path: &Path) -> bool {
    !path.ends_with("package-info.java")
        && path.extension().is_some_and(|found| LANGUAGES.iter().any(|(_, extension)| found == *extension))
}

fn is_compiled(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "class" || extension == "jar")
}

/// Each with the time of its last change.
fn files(folders: impl IntoIterator<Item: AsRef<Path>>) -> impl Iterator<Item = (PathBuf, SystemTime)> {
    let entries = folders.into_iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()).flatten();
    entries.filter_map(|entry| Some((entry.path().to_owned(), entry.metadata().ok()?.modified().ok()?)))
}
