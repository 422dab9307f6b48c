//! Which of the files and resources that a JVM used are inputs.

use std::path::{Component, Path, PathBuf};

use rustc_hash::FxHashMap;
use testsift_trace::{Access, Asker, Scope, Use, UseId};

use super::graph::Vertex;
use super::jvm::Jvm;
use crate::fingerprint::{
    ABSENT, FileAspect, Fingerprint, Input, ResourceAspect, UNSETTLED, World, is_build_stamp,
};
use crate::target::real;

const NOT_FILES: [&str; 3] = ["/dev", "/proc", "/sys"];

pub enum FileInput {
    Current(Input),
    /// It was there when it was used, so if it is gone now, what it held is not known.
    Present(Input),
    Observed(Input, Fingerprint),
}

/// A path that the JVM created or replaced.
struct Written {
    first: UseId,
    by: Vec<Vertex>,
}

pub struct FileUses<'a> {
    world: &'a World<'a>,
    paths: FxHashMap<UseId, (PathBuf, Access)>,
    written: FxHashMap<PathBuf, Written>,
    /// Whether scanners accept only annotated classes and subtypes.
    scans_are_usual: bool,
}

impl<'a> FileUses<'a> {
    pub fn new(jvm: &Jvm, world: &'a World<'a>) -> Self {
        let resolve = |path| resolve(&world.target.working_dir, path);
        let paths = jvm.uses.iter().filter_map(|(&id, what)| match what {
            Use::File { path, access, .. } => Some((id, (resolve(path), *access))),
            Use::JarEntry { jar, .. } => Some((id, (resolve(jar), Access::Read))),
            Use::LoaderPath(path) => Some((id, (resolve(path), Access::Tree))),
            _ => None,
        });
        let paths: FxHashMap<_, _> = paths.collect();
        let mut written = FxHashMap::<PathBuf, Written>::default();
        for (scope, vertex) in jvm.scopes.iter().zip(0..) {
            for (&id, (path, _)) in scope
                .uses
                .iter()
                .filter_map(|id| paths.get_key_value(id))
                .filter(|(_, (_, how))| *how == Access::Write)
            {
                let entry = written.entry(path.clone()).or_insert(Written { first: id, by: Vec::new() });
                entry.first = entry.first.min(id);
                entry.by.push(vertex);
            }
        }
        Self { world, paths, written, scans_are_usual: !jvm.scans_openly }
    }

    /// The scopes that wrote the files which this one reads and did not write itself.
    pub fn writers_for(&self, scope: &Scope) -> Vec<Vertex> {
        let own = || scope.uses.iter().filter_map(|id| self.paths.get(id));
        let read = own().filter(|(path, how)| {
            *how == Access::Read && !own().any(|(other, how)| *how == Access::Write && other == path)
        });
        read.filter_map(|(path, _)| self.written.get(path))
            .flat_map(|written| written.by.iter().copied())
            .collect()
    }

    /// The pairs of scopes of which the first reads a file that the second wrote.
    pub fn handovers(&self, jvm: &'a Jvm) -> impl Iterator<Item = (&'a Scope, &'a Scope)> {
        let writers = move |reader| {
            self.writers_for(reader).into_iter().map(move |writer| (reader, &jvm.scopes[writer as usize]))
        };
        jvm.scopes.iter().flat_map(writers)
    }

    pub fn input(&self, id: UseId, what: &Use) -> Option<FileInput> {
        let by = match what {
            // The class path's root is found in folders only, and listing those is traced by itself.
            Use::Resource { name, .. } if name.is_empty() => return None,
            Use::Resource { name, all, by } => return self.resource(name, *all, *by).map(FileInput::Current),
            Use::File { by, .. } | Use::JarEntry { by, .. } => *by,
            _ => Asker::Library,
        };
        let (path, access) = self.paths.get(&id)?;
        let target = self.world.target;
        if NOT_FILES.iter().any(|folder| path.starts_with(folder)) || path.starts_with(&target.java_home) {
            return None;
        }
        let aspect = match access {
            Access::Size => FileAspect::Size,
            Access::Read => FileAspect::Content,
            Access::List => FileAspect::Listing,
            Access::Tree => FileAspect::Tree,
            // The JDK checks that a native library is there, and then loads it unseen.
            _ if path.extension().is_some_and(|extension| extension == "so" || extension == "dylib") => {
                FileAspect::Content
            }
            _ => FileAspect::Kind,
        };
        let file = Input::File { path: self.world.portable(path), aspect };
        if self.world.ignores(&self.world.portable(path)) {
            // The fact stays, so that the test runs again once the file is no longer ignored.
            return Some(FileInput::Current(file));
        }
        if let Some(written) = path.ancestors().find_map(|path| self.written.get(path)) {
            return match access {
                _ if id > written.first => None,
                // What it held before it was overwritten is lost.
                Access::Read => Some(FileInput::Observed(file, UNSETTLED)),
                // A test that writes a file only if it is missing, such as a golden file, reads it next time.
                Access::Missing if path.is_file() && self.world.is_source(path) => {
                    let file = Input::File { path: self.world.portable(path), aspect: FileAspect::Content };
                    Some(FileInput::Observed(file, self.world.content_left(path)))
                }
                _ => None,
            };
        }
        let mut entries = self.world.class_path.entries.iter();
        if let Some((entry, inside)) =
            entries.find_map(|entry| Some((entry, path.strip_prefix(&entry.path).ok()?.to_str()?)))
        {
            match (what, access) {
                // Classes are traced by name, whichever loader defines them.
                (Use::LoaderPath(_), _) => return None,
                (Use::JarEntry { entry, .. }, _) => {
                    return self.resource(entry, true, by).map(FileInput::Current);
                }
                (_, Access::Read | Access::Tree) if entry.jar.is_some() => {
                    return Some(FileInput::Current(Input::AllJars));
                }
                _ if entry.jar.is_some() => return None,
                _ if self.is_scan(by) && *access == Access::List => {
                    return Some(FileInput::Current(Input::Package(inside.into())));
                }
                _ if self.is_scan(by) && *access != Access::Read => return None,
                _ if self.is_scan(by) && inside.ends_with(".class") || is_build_stamp(inside) => {
                    return self.resource(inside, true, by).map(FileInput::Current);
                }
                _ => {}
            }
        }
        if is_added_by_surefire(path) {
            return None;
        }
        // The test runner looks for the folders that it writes its reports to.
        let is_output = path.starts_with(&target.root) && !self.world.is_source(path);
        if by == Asker::JUnit && aspect == FileAspect::Kind && is_output && path.extension().is_none() {
            return None;
        }
        Some(match (what, access) {
            (_, Access::Missing) => FileInput::Observed(file, ABSENT),
            (Use::File { .. }, _) => FileInput::Present(file),
            _ => FileInput::Current(file),
        })
    }

    fn is_scan(&self, by: Asker) -> bool {
        by == Asker::Scanner && self.scans_are_usual
    }

    fn resource(&self, name: &str, all: bool, by: Asker) -> Option<Input> {
        let class_path = &self.world.class_path;
        let class = name.strip_suffix(".class").filter(|class| class_path.code.get(class).is_some());
        let is_scratch = class_path.folders().any(|folder| self.written.contains_key(&folder.join(name)));
        let aspect = match class {
            _ if is_scratch => return None,
            Some(class) if self.is_scan(by) => return Some(Input::Scanned(class.into())),
            _ if self.is_scan(by) && name.ends_with('/') => {
                return Some(Input::Package(name.trim_matches('/').into()));
            }
            _ if is_build_stamp(name) && by != Asker::Project => ResourceAspect::Unstamped,
            _ if all => ResourceAspect::All,
            _ => ResourceAspect::First,
        };
        Some(Input::Resource { name: name.into(), aspect })
    }

    /// Whether a container image may hold the project: it has a moving tag, or a module's name.
    pub fn may_be_built_here(&self, image: &str) -> bool {
        let last_part = image.rsplit('/').next().unwrap_or(image);
        let (name, tag) = last_part.split_once(':').unwrap_or((last_part, "latest"));
        let root = &self.world.target.root;
        let is_module =
            root.file_name().is_some_and(|folder| folder == name) || root.join(name).join("src").is_dir();
        !image.contains('@')
            && (is_module
                || !tag.starts_with(|c: char| c.is_ascii_digit() || c == 'v')
                || tag.contains("SNAPSHOT"))
    }
}

/// Surefire adds its provider and JUnit's launcher to the class path, and may download them only
/// as the tests start. Scanners then read them like any other jar.
fn is_added_by_surefire(path: &Path) -> bool {
    let is_tools =
        |folder: &Path| folder.ends_with("org/junit") || folder.ends_with("org/apache/maven/surefire");
    path.extension().is_some_and(|extension| extension == "jar") && path.ancestors().any(is_tools)
}

/// Makes a path absolute, so that two spellings of one file are equal. Links stay as they are,
/// because they can be changed to lead elsewhere.
fn resolve(working_dir: &Path, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in working_dir.join(path).components() {
        if component == Component::ParentDir {
            resolved = real(&resolved);
            resolved.pop();
        } else {
            resolved.push(component);
        }
    }
    resolved
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_jars_of_surefire_and_junit_count_as_its_additions() {
        for (path, added) in [
            (
                "/m2/org/junit/platform/junit-platform-launcher/1.14.4/junit-platform-launcher-1.14.4.jar",
                true,
            ),
            ("/m2/org/apache/maven/surefire/surefire-api/3.6.1/surefire-api-3.6.1.jar", true),
            ("/m2/org/junit-pioneer/junit-pioneer/2.3.0/junit-pioneer-2.3.0.jar", false),
            ("/project/src/org/junit/data.txt", false),
        ] {
            assert_eq!(is_added_by_surefire(Path::new(path)), added, "{path}");
        }
    }
}
