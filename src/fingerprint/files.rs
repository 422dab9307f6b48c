//! Fingerprints of files and folders.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use walkdir::WalkDir;

use super::{ABSENT, FileAspect, Fingerprint, UNSETTLED, of, shorten};
use crate::os;

const BUILD_STAMPS: [&str; 4] = ["git.properties", "build-info.properties", "MANIFEST.MF", "pom.properties"];
const TOOL_FOLDERS: [&str; 5] = [".git", ".testsift", ".gradle", ".idea", ".kotlin"];

/// Whether a build writes this resource anew each time, with a date or a commit in it.
pub fn is_build_stamp(resource: &str) -> bool {
    resource.rsplit('/').next().is_some_and(|name| BUILD_STAMPS.contains(&name))
}

/// Whether a build or a tool writes this folder.
pub fn is_output(path: &Path) -> bool {
    match path.file_name().and_then(|name| name.to_str()) {
        Some("target") => path.with_file_name("pom.xml").exists(),
        Some("build") => ["build.gradle", "build.gradle.kts", "src"]
            .iter()
            .any(|sibling| path.with_file_name(sibling).exists()),
        name => name.is_some_and(|name| TOOL_FOLDERS.contains(&name)),
    }
}

/// A view of the file system.
#[derive(Clone, Copy)]
pub struct Files {
    /// When recording: the start of the run. What has changed since is not what the tests saw.
    pub settled_before: Option<SystemTime>,
}

impl Files {
    pub fn fingerprint(self, path: &Path, aspect: FileAspect) -> Fingerprint {
        self.try_fingerprint(path, aspect).unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ABSENT,
            io::ErrorKind::PermissionDenied => of(&"denied"),
            _ => UNSETTLED,
        })
    }

    fn try_fingerprint(self, path: &Path, aspect: FileAspect) -> io::Result<Fingerprint> {
        let found = fs::metadata(path)?;
        let kind = (found.is_dir(), found.is_file(), os::execute_bit(&found));
        Ok(match aspect {
            FileAspect::Listing if found.is_dir() => of(&self.names(path, 1)?),
            FileAspect::Tree if found.is_dir() => self.contents(path, self.names(path, usize::MAX)?),
            FileAspect::Kind | FileAspect::Listing => of(&kind),
            _ if !found.is_file() => of(&kind),
            _ if self.is_fresh(&found) => UNSETTLED,
            FileAspect::Size => of(&(kind, found.len())),
            _ => shorten(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize()),
        })
    }

    fn is_fresh(self, found: &Metadata) -> bool {
        self.settled_before.is_some_and(|start| os::changed_at(found) >= start)
    }

    /// What is below a folder, sorted, without what the run itself created.
    pub fn names(self, folder: &Path, depth: usize) -> io::Result<Vec<PathBuf>> {
        let is_new = |entry: &walkdir::DirEntry| {
            let born = |start| {
                entry
                    .metadata()
                    .is_ok_and(|found| found.created().map_or(self.is_fresh(&found), |born| born >= start))
            };
            self.settled_before.is_some_and(born)
        };
        let walk = WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
        let entries = walk.filter_entry(|entry| entry.file_name() != ".testsift" && !is_new(entry));
        entries
            .map(|entry| Ok(entry?.path().strip_prefix(folder).map_err(io::Error::other)?.to_owned()))
            .collect()
    }

    fn contents(self, folder: &Path, names: Vec<PathBuf>) -> Fingerprint {
        let content = |name: &PathBuf| {
            (name.to_string_lossy().into_owned(), self.fingerprint(&folder.join(name), FileAspect::Content))
        };
        let contents: Vec<_> = names.par_iter().map(content).collect();
        if contents.iter().any(|&(_, content)| content == UNSETTLED) { UNSETTLED } else { of(&contents) }
    }

    /// Every file of the project that git does not ignore and no build wrote.
    pub fn project(self, root: &Path, ignores: impl Fn(&Path) -> bool) -> Fingerprint {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.standard_filters(false).git_ignore(true).require_git(false).sort_by_file_name(Ord::cmp);
        let entries =
            walk.filter_entry(move |entry| entry.depth() == 0 || !is_output(entry.path())).build().flatten();
        // A file that changed during the run is left out, and so differs at the next selection.
        let files = entries.filter(|entry| {
            entry.path().metadata().is_ok_and(|found| found.is_file() && !self.is_fresh(&found))
        });
        let names = files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()));
        self.contents(root, names.filter(|name| !ignores(name)).collect())
    }
}
